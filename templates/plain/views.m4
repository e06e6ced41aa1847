<|
Views, their closures, and chains of those. wrappers.m4 has the checks of their arguments.

vfm_view_prototypes, vfm_view_definitions  of vfm_op
vfm_closure_declarations                   the type of the module's closures, and the functions on chains
vfm_chain_definitions

vfm_each_view(BODY)  in which vfm_op and vfm_own read each view
vfm_if_list(TEXT)    for a view that returns a list. Its functions take `piece` last
|>
m4_define(<|vfm_each_view|>, <|vfm_each(op, vfm_plain(views), <|vfm_view_or_op(<|$1|>)|>)|>)
m4_define(<|vfm_if_list|>, <|vfm_if(vfm_op(list), <|$1|>)|>)
m4_define(<|vfm_base|>, <|vfm_op(self, c_name)|>)
m4_define(<|vfm_view_result|>, <|vfm_op(results, 1, name)|>)

<|
vfm_view_signature(ROLE, TYPE)  of the function on a geometry, or on the user's tensor
|>
m4_define(<|vfm_view_signature|>,
<|int vfm_own(names, $1)($2 *vfm_view_result, vfm_own_inputs(<|$2|>)vfm_if_list(<|, int64_t piece|>))|>)
m4_define(<|vfm_pieces_signature|>, <|int vfm_own(names, pieces)(int64_t *count, vfm_own_inputs(<|vfm_geometry|>))|>)
m4_define(<|vfm_closure_signature|>,
<|vfm_public(closure) vfm_own(names, closure)(vfm_if(vfm_own(captured),
  <|vfm_each(param, vfm_own(captured), <|vfm_own_type<||>vfm_it|>, <|, |>)|>, void))|>)

m4_define(<|vfm_view_prototypes|>,
<|vfm_own_choices<||>vfm_own_doc
vfm_if(vfm_plain(tensor), <|vfm_view_signature(wrapper, <|vfm_tensor_type|>);
|>)vfm_view_signature(view, <|vfm_geometry|>);
vfm_if_list(<|vfm_pieces_signature;
|>)vfm_closure_signature;
vfm_if(vfm_own(stock)vfm_op(formula), , <|/* Yours to write. It changes g from the base's geometry to the view's. Axes count from 0. */
int vfm_op(symbols, geometry)(vfm_geometry *g<||>vfm_if_list(<|, int64_t piece|>)vfm_own_params);
vfm_if_list(<|int vfm_op(symbols, count)(int64_t *count, const vfm_geometry *g<||>vfm_own_params);
|>)|>)|>)

<|
The geometry of a formula. Each named axis of the base has a stride, and a position that is linear in
the view's axes turns those into strides for the view's.
|>
m4_define(<|vfm_base_stride|>,
<|  vfm_axis(name).base_stride = vfm_if(vfm_axis(is_placed), , <|vfm_axis(name).stride = |>)vfm_if(vfm_axis(inner),
  <|vfm_(wrapping_times)(vfm_axis(inner, name).base_stride, vfm_axis(inner, name).size)|>,
  <|vfm_self_shape.strides[vfm_self_shape.rank - vfm_axis(from_end)]|>);
|>)

m4_define(<|vfm_place_spot|>,
<|vfm_if(vfm_spot(slopes), <|  const vfm_(term) vfm_spot(terms)[] = {vfm_each(slope, vfm_spot(slopes),
  <|{&vfm_axis_name(vfm_slope(number)), vfm_whole(vfm_slope(value))}|>, <|, |>)};
|>)vfm_try(<|vfm_(place_axis)(&vfm_variable(offset), &vfm_axis_name(vfm_spot(number)), vfm_whole(vfm_spot(start)), m4_dnl
vfm_if(vfm_spot(slopes), <|vfm_spot(terms), vfm_spot(slopes, count)|>, <|NULL, 0|>))|>)|>)

m4_define(<|vfm_formula_geometry|>,
<|vfm_formula_comment
static int vfm_own(names, formula)(vfm_geometry *g<||>vfm_own_params) {
  const vfm_geometry vfm_self_shape = *g;
  int64_t vfm_variable(offset) = g->offset;
vfm_declare_axes<||>vfm_unused(vfm_own(brackets, unused))m4_dnl
vfm_try(<|vfm_(leading_axes)(g, &vfm_self_shape, vfm_own(operands, 1, entries))|>)m4_dnl
vfm_length_steps<||>vfm_test_maxima
vfm_each(axis, vfm_own(brackets, base), <|vfm_base_stride|>)m4_dnl
vfm_each(spot, vfm_own(brackets, spots), <|vfm_place_spot|>)
vfm_if(vfm_own(brackets, result), <|  const vfm_(part) vfm_variable(parts)[] = {vfm_each(axis, vfm_own(brackets, result),
  <|{&vfm_axis(name), vfm_if(vfm_axis(joins), true, false)}|>, <|, |>)};
|>)  return vfm_(append_axes)(g, vfm_variable(offset), vfm_if(vfm_own(brackets, result),
  <|vfm_variable(parts), vfm_own(brackets, result, count)|>, <|NULL, 0|>));
}|>)

<|
vfm_view_function(ROLE)  the view's geometry or count, whoever wrote it
|>
m4_define(<|vfm_view_function|>,
<|vfm_if(vfm_op(formula), <|vfm_own(names, formula)|>, <|vfm_if(vfm_own(stock), <|vfm_(vfm_own(stock)_$1)|>, <|vfm_op(symbols, $1)|>)|>)|>)
m4_define(<|vfm_rule_arguments|>, <|vfm_each(param, vfm_own(params), <|vfm_if(vfm_param(is_beyond_stock), , <|, vfm_it|>)|>)|>)
m4_define(<|vfm_geometry_call|>, <|vfm_view_function(geometry)(&g<||>vfm_if_list(<|, piece|>)vfm_rule_arguments)|>)

m4_define(<|vfm_start_view|>,
<|  vfm_geometry g;
vfm_each(param, vfm_own(params), <|vfm_if(vfm_param(is_beyond_stock), <|  (void)vfm_it;
|>)|>)vfm_try(<|vfm_(copy_checked)(&g, vfm_base)|>)vfm_test_arguments(g.rank)vfm_if(vfm_op(formula), , <|vfm_test_maxima|>)|>)

m4_define(<|vfm_unless_copy|>,
<|  const int vfm_variable(status) = vfm_geometry_call;
  if (vfm_variable(status) == vfm_status(ERR_SHAPE)) { /* may_copy = true: would a copy allow it? */
    g = *vfm_base;
    vfm_public(row_major)(&g);
    if (vfm_geometry_call == vfm_status(OK)) return vfm_status(ERR_UNSUPPORTED);
  }
vfm_try(<|vfm_variable(status)|>)|>)

m4_define(<|vfm_view_definitions|>,
<|/* ---- vfm_op(name) ---- */

vfm_if(vfm_op(formula), <|vfm_formula_geometry|>)

vfm_if_list(<|vfm_pieces_signature {
vfm_reject(!count, ERR_ARGUMENT)vfm_start_view  return vfm_view_function(count)(count, &g<||>vfm_rule_arguments);
}|>)

vfm_view_signature(view, <|vfm_geometry|>) {
vfm_start_view<||>vfm_if_list(<|  int64_t count = 0;
vfm_try(<|vfm_view_function(count)(&count, &g<||>vfm_rule_arguments)|>)vfm_reject(<|piece < 0 || piece >= count|>, ERR_INDEX)|>)m4_dnl
vfm_if(vfm_op(may_copy), <|vfm_unless_copy|>, <|vfm_try(<|vfm_geometry_call|>)|>)m4_dnl
  return vf_copy_checked(vfm_view_result, &g);
}

vfm_if(vfm_plain(tensor), <|vfm_view_signature(wrapper, <|vfm_tensor_type|>) {
  vfm_geometry g;
vfm_reject(<|!vfm_view_result|>, ERR_ARGUMENT)vfm_try(<|vfm_(describe)(&g, vfm_base)|>)m4_dnl
vfm_try(<|vfm_own(names, view)(&g, &g<||>vfm_forward(vfm_own(captured)))|>)m4_dnl
  return vfm_public(view_of)(vfm_view_result, vfm_base, &g);
}|>)

vfm_closure_signature {
  vfm_public(closure) vfm_variable(closure) = vfm_(closure_of)(vfm_own(names, kind));
vfm_each(param, vfm_own(captured), <|  vfm_variable(closure).as.vfm_own(member).vfm_it = vfm_it;
|>)  return vfm_variable(closure);
}
|>)

<|
Closures and chains.
|>
m4_define(<|vfm_chain|>, <|const vfm_public(closure) *chain, size_t count|>)
m4_define(<|vfm_chain_signature|>, <|int vfm_public(chain_$1)(vfm_geometry *$2, const vfm_geometry *base, vfm_chain)|>)
m4_define(<|vfm_print_signature|>, <|size_t vfm_public(chain_print)(char *buffer, size_t size, vfm_chain)|>)

m4_define(<|vfm_closure_members|>,
<|vfm_each_view(<|vfm_if(vfm_own(captured),
  <|    struct {
vfm_each(param, vfm_own(captured), <|      vfm_own_type<||>vfm_it;
|>)    } vfm_own(member);
|>)|>)|>)

m4_define(<|vfm_closure_declarations|>,
<|enum { vfm_public(NO_VIEW)vfm_each_view(<|, vfm_own(names, kind)|>) };

/* A view's arguments, without a base. It owns no memory, so copy it and keep it as you like.
 * A chain is an array of closures, of which the first is applied to the base. */
typedef struct vfm_public(closure) {
  int kind;
vfm_if(vfm_plain(has_captures), <|  union {
vfm_closure_members  } as;
|>)} vfm_public(closure);

/* The view that a chain gives of a base. */
vfm_chain_signature(replay, view);

/* Where in the base that view's elements go when it is written back. No two share a place. */
vfm_chain_signature(invert, places);

/* Spells a chain. As snprintf does, it returns the length that the whole text has. */
vfm_print_signature;|>)

m4_define(<|vfm_held|>, <|closure->as.vfm_own(member).vfm_it|>)
m4_define(<|vfm_print_held|>,
<|vfm_case(vfm_param(form),
  choice, <|vfm_(print_str)(text, $1, vfm_each(choice, vfm_param(choices), <|vfm_held == vfm_choice(symbol) ? vfm_c_string(vfm_choice(text))
                 : |>)NULL)|>,
  dtype, <|vfm_(print_int)(text, $1, vfm_held)|>,
  <|vfm_(print_<||>vfm_param(form))(text, $1, vfm_held)|>)|>)

m4_define(<|vfm_chain_definitions|>,
<|/* ---- Chains of closures ---- */

static int vf_apply_closure(vfm_geometry *g, const vfm_public(closure) *closure) {
  switch (closure->kind) {
vfm_each_view(<|  case vfm_own(names, kind):
    return vfm_own(names, view)(g, g<||>vfm_each(param, vfm_own(captured), <|, vfm_held|>));
|>)  default:
    return vfm_status(ERR_ARGUMENT);
  }
}

vfm_chain_signature(replay, view) {
  vfm_geometry g;
  if (!chain && count > 0) return vfm_status(ERR_ARGUMENT);
  VF_TRY(vf_copy_checked(&g, base));
  for (size_t i = 0; i < count; i++) VF_TRY(vf_apply_closure(&g, &chain[i]));
  return vf_copy_checked(view, &g);
}

vfm_chain_signature(invert, places) {
  vfm_geometry g;
  VF_TRY(vfm_public(chain_replay)(&g, base, chain, count));
  return vfm_(overlaps_itself)(&g) ? vfm_status(ERR_OVERLAP) : vf_copy_checked(places, &g);
}

static void vf_print_closure(vfm_(text) *text, const vfm_public(closure) *closure) {
  switch (closure->kind) {
vfm_each_view(<|  case vfm_own(names, kind):
    vfm_(print)(text, "vfm_own(printed_name)<||>(");
vfm_each(param, vfm_own(params), <|    vfm_print_held(<|"vfm_if(vfm_param(first), , <|, |>)vfm_param(name)="|>);
|>)    vf_print(text, vfm_if(vfm_op(list), <|")[%lld]", (long long)closure->as.vfm_own(member).piece|>, <|")"|>));
    break;
|>)  default:
    vf_print(text, "?");
  }
}

vfm_print_signature {
  vf_text text = {buffer, buffer ? size : 0, 0};
  if (text.size > 0) buffer[0] = '\0';
  for (size_t i = 0; chain && i < count; i++) {
    if (i > 0) vf_print(&text, ".");
    vf_print_closure(&text, &chain[i]);
  }
  return text.length;
}|>)

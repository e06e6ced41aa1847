<|
An op's plan: a step for each thing that its description says. <viewfold/detail/plan.h> has the steps.

vfm_plan              the plan's variable
vfm_try(CALL, CAUSE)  a step that may fail, and the field that it comes from
vfm_bound(CONSTANT)   a vf_scalar, which is VF_NONE if there is no constant
|>
m4_define(<|vfm_plan|>, <|vfm_op(names, variable)|>)
m4_define(<|vfm_cause|>, <|m4_ifelse(<|$1|>,,,<| /* $1 */|>)|>)
m4_define(<|vfm_try|>, <|  VF_TRY($1);vfm_cause(<|$2|>)
|>)
m4_define(<|vfm_bound|>,
<|vfm_if($1, <|vfm_case(vfm_get($1, kind), float, vf_scalar_float, vf_scalar_int)(vfm_get($1, literal))|>, VF_NONE)|>)
m4_define(<|vfm_dtype|>, <|vfm_if($1, $1, VF_AUTO)|>)

<|
vfm_integer(ARITHMETIC)  a length or a bound
|>
m4_define(<|vfm_integer|>,
<|vfm_case(vfm_get($1, op),
  literal, <|vfm_get($1, literal)|>,
  size, <|vfm_plan->n|>,
  axis, <|vfm_plan->lengths.items[vfm_get($1, number)]|>,
  param, <|vfm_get($1, name)|>,
  count, <|vfm_get($1, name).count|>,
  <|vf_integer_<||>vfm_get($1, op)(vfm_integer(vfm_get($1, a)), vfm_integer(vfm_get($1, b)))|>)|>)

<|
The steps for one argument, which read vfm_param.
|>
m4_define(<|vfm_checked|>, <|&args[vfm_param(index)]|>)
m4_define(<|vfm_named|>, <|"vfm_param(name)", vfm_param(c_name)|>)
m4_define(<|vfm_room|>, <|&vfm_plan->args.lists[vfm_param(axis_list)]|>)
m4_define(<|vfm_rank|>,
<|vfm_plan->vfm_if(vfm_op(is_view), g->rank, input.rank)vfm_if(vfm_param(added_axes), <| + vfm_param(added_axes)|>)|>)
m4_define(<|vfm_bounds|>, <|vfm_bound(vfm_param(min)), vfm_bound(vfm_param(max))|>)
m4_define(<|vfm_choices|>,
<|(const char *const[]){vfm_each(choice, vfm_param(choices), <|vfm_c_string(vfm_choice(text)), |>)NULL}|>)

m4_define(<|vfm_check_given|>,
<|vfm_try(<|vf_check_given("vfm_param(name)", vfm_param(c_name)vfm_case(vfm_param(given, member),
  scalar, <|.kind != VF_SCALAR_NONE|>, text, <| != NULL|>, dtype, <| != VF_AUTO|>, <|.count != -1|>))|>)|>)

m4_define(<|vfm_take|>,
<|vfm_case(vfm_param(taking),
  axis, <|vfm_try(<|vf_plan_single_dim(vfm_plan, vfm_checked, dim)|>, <|single_dim = true|>)|>,
  entry, <|vfm_try(<|vf_plan_entry_dim(vfm_plan, vfm_checked, dim)|>, <|single_dim = true|>)|>,
  axes, <|vfm_try(<|vf_plan_dims(vfm_plan, vfm_checked, vfm_room, dim)|>, <|single_dim = false|>)|>,
  dim, <|vfm_try(<|vf_take_dim(vfm_checked, vfm_named, vfm_rank)|>)|>,
  optionaldim, <|vfm_try(<|vf_take_optional_dim(vfm_checked, vfm_named, vfm_rank)|>)|>,
  dims, <|vfm_try(<|vf_take_dims(vfm_checked, vfm_room, vfm_named, vfm_rank, vfm_if(vfm_param(repeats), true, false))|>)|>,
  scalar, <|vfm_try(<|vf_take_scalar(vfm_checked, vfm_named, vfm_param(type_enumerator))|>)|>,
  choice, <|vfm_try(<|vf_take_choice(vfm_checked, vfm_named, (vfm_choices))|>)|>,
  copy, <|  vfm_resolved = vfm_param(c_name);
|>)|>)

m4_define(<|vfm_check_range|>,
<|vfm_if(vfm_param(min)vfm_param(max), <|vfm_try(<|vf_check_range("vfm_param(name)", $1, vfm_bounds)|>)|>)|>)

m4_define(<|vfm_check_value|>,
<|vfm_case(vfm_param(given, member),
  integer, <|vfm_check_range(<|vf_scalar_int(vfm_param(c_name))|>)|>,
  real, <|vfm_check_range(<|vf_scalar_float(vfm_param(c_name))|>)|>,
  scalar, <|vfm_check_range(<|vfm_resolved|>)|>,
  ints, <|vfm_try(<|vf_check_ints(vfm_named, vfm_bounds)|>)|>,
  floats, <|vfm_try(<|vf_check_floats(vfm_named, vfm_bounds)|>)|>,
  dtype, <|vfm_try(<|vf_check_dtype_argument(vfm_param(c_name))|>)|>)|>)

m4_define(<|vfm_take_arguments|>,
<|vfm_each(param, vfm_op(params), <|vfm_if(vfm_param(required), <|vfm_check_given|>)vfm_take<||>vfm_check_value|>)|>)

m4_define(<|vfm_check_maxima|>,
<|vfm_each(param, vfm_op(params), <|vfm_if(vfm_param(computed_max),
  <|vfm_try(<|vf_check_at_most(vfm_named, vfm_integer(vfm_param(computed_max)), vfm_c_string(vfm_param(max_text)))|>)|>)|>)|>)

m4_define(<|vfm_declare_args|>, <|vfm_if(vfm_op(has_values), <|  vf_value *args = vfm_plan->args.values;
|>)|>)

<|
The other steps of an op.
|>
m4_define(<|vfm_plan_operands|>,
<|vfm_each(operand, vfm_op(operands),
  <|vfm_try(<|vfm_if(vfm_operand(optional), vf_plan_optional, vf_plan_operand)(vfm_plan, "vfm_operand(name)", vfm_operand(c_name), vfm_operand(role), vfm_dtype(vfm_operand(dtype_enumerator))m4_dnl
vfm_if(vfm_operand(optional), <|, vfm_bound(vfm_operand(absent))|>))|>)|>)|>)

<|
The target standalone redefines this.
|>
m4_define(<|vfm_check_shape|>, <|vf_plan_check_shape|>)

m4_define(<|vfm_plan_lanes|>,
<|vfm_if(vfm_op(refuses_empty), <|vfm_try(<|vf_plan_refuse_empty(vfm_plan)|>, <|allow_empty = false|>)|>)m4_dnl
vfm_find_lengths(vf_plan_axes, <|vf_plan_entry(vfm_plan, vfm_step(operand), vfm_step(entry))|>)m4_dnl
vfm_check_maxima<||>m4_dnl
vfm_if(vfm_op(length_amount), <|vfm_with(param, vfm_op(length_amount),
  <|vfm_try(<|vf_check_range("vfm_param(name)", vf_scalar_int(vfm_param(c_name)), vf_scalar_int(0), VF_NONE)|>)|>)|>)m4_dnl
vfm_if(vfm_op(length),
  <|vfm_try(<|vf_plan_length(vfm_plan, vfm_integer(vfm_op(computed_length)), vfm_c_string(vfm_op(length)))|>)|>)m4_dnl
vfm_each(operand, vfm_op(operands), <|vfm_if(vfm_operand(checks_shape),
  <|vfm_try(<|vfm_check_shape<||>(vfm_plan, vfm_operand(index))|>, <|vfm_operand(name)|>)|>)|>)|>)

m4_define(<|vfm_rules|>,
<|vfm_if(vfm_op(integers), VF_WIDEN_INTEGERS, <|vfm_if(vfm_op(allow_bool), 0, VF_REFUSE_BOOL)|>)vfm_if(vfm_op(compares), <| | vfm_op(compares)|>)|>)

m4_define(<|vfm_plan_dtypes|>,
<|vfm_try(<|vf_plan_dtypes(vfm_plan, vfm_dtype(vfm_op(requested)), vfm_rules)|>)m4_dnl
vfm_if(vfm_op(counts_lane), <|vfm_try(<|vf_plan_exact(vfm_plan, "the length of a lane", vfm_plan->n)|>)|>)m4_dnl
vfm_if(vfm_op(always_wide), <|vfm_try(<|vf_plan_exact(vfm_plan, "a constant", INT64_MAX)|>)|>)m4_dnl
vfm_exact_lengths<||>m4_dnl
vfm_each(param, vfm_op(exact_params), <|vfm_try(<|vf_plan_exact(vfm_plan, vfm_named)|>)|>)|>)

m4_define(<|vfm_lane_result|>,
<|vf_plan_result(vfm_plan, vfm_if(vfm_result(per_lane), VF_PER_LANE, VF_PER_ELEMENT), vfm_dtype(vfm_result(dtype_enumerator)));m4_dnl
vfm_cause(<|vfm_result(name)vfm_if(vfm_op(dim_offset), <|: reduce = vfm_if(vfm_op(reduce), true, false)|>)|>)|>)

m4_define(<|vfm_bracketed_result|>,
<|VF_TRY(vf_plan_bracketed_result(vfm_plan, vfm_dtype(vfm_result(dtype_enumerator))));vfm_cause(<|vfm_result(name)vfm_result(brackets)|>)|>)

m4_define(<|vfm_plan_results|>,
<|vfm_if(vfm_op(plans_keepdim), <|  vf_plan_keepdim(vfm_plan, vfm_if(vfm_op(keepdim_offset),
  <|keepdim|>, <|vfm_if(vfm_op(reduce), false, true)|>));vfm_cause(<|vfm_if(vfm_op(reduce),
  <|keepdim_offset = vfm_if(vfm_op(keepdim_offset), <|vfm_op(keepdim_offset)|>, false)|>, <|reduce = false|>)|>)
|>)vfm_each(result, vfm_op(results), <|  vfm_if(vfm_result(gradient_of),
  <|vf_plan_gradient(vfm_plan, vfm_result(operand));vfm_cause(<|vfm_result(name)|>)|>,
  <|vfm_if(vfm_result(brackets), <|vfm_bracketed_result|>, <|vfm_lane_result|>)|>)
vfm_if(vfm_result(reach), <|  vf_plan_reach(vfm_plan, vfm_result(reach, factor), vfm_result(reach, degree), vfm_if(vfm_result(reach, signed), true, false));
|>)|>)|>)

<|
With the field stock, the library's op makes the plan. The library hides its functions, so they are
reached through its table.
|>
m4_define(<|vfm_find_stock|>, <|  const vf_op *stock;
  VF_TRY(vf_find_op(&stock, &vfm_op(stock_module), "vfm_op(stock)"));|>)

m4_define(<|vfm_stock_plan|>,
<|vfm_if(vfm_op(stock), <|static vf_status vfm_op(names, stock)(m4_dnl
vfm_if(vfm_op(is_view), <|vf_view_plan *plan|>, <|vf_plan *plan, const vf_tensor *self|>), const vf_value *args) {
vfm_find_stock
  return stock->vfm_if(vfm_op(is_view), <|view.plan(plan, args)|>, <|plan(plan, self, args)|>);
}
|>)|>)

m4_define(<|vfm_stock_steps|>,
<|vfm_if(vfm_op(beyond_stock), <|vfm_declare_args|>)vfm_each(param, vfm_op(beyond_stock), <|vfm_take|>)m4_dnl
  return vfm_op(names, stock)(vfm_plan, vfm_op(self, c_name), vfm_packed);|>)

m4_define(<|vfm_own_steps|>,
<|vfm_declare_args<||>vfm_plan_operands<||>vfm_take_arguments<||>vfm_plan_lanes<||>vfm_plan_dtypes<||>vfm_plan_results<||>m4_dnl
  return vfm_if(vfm_op(shape), <|vf_plan_shape(vfm_plan, vfm_op(id)_run_shape)|>, VF_OK);|>)

m4_define(<|vfm_refuse|>,
<|vfm_if(vfm_op(refusal),
  <|vfm_try(<|vf_fail(NULL, VF_ERR_UNSUPPORTED, "%s", vfm_c_string(vfm_op(refusal)))|>)|>)|>)

m4_define(<|vfm_op_plan|>,
<|vfm_if(vfm_op(shape), <|vfm_shape_adapter|>)vfm_stock_plan<||>vfm_axes_table

vfm_if(vfm_op(formula), <|vfm_formula_comment
|>)static vf_status vfm_op(names, plan)(vf_plan *vfm_plan, const vfm_inputs) {
vfm_refuse<||>vfm_if(vfm_op(stock), <|vfm_stock_steps|>, <|vfm_own_steps|>)
}|>)

<|
A view's plan ends in its kernel or, for a list, in the count of its pieces.
|>
m4_define(<|vfm_view_plan|>,
<|vfm_stock_plan<||>vfm_axes_table
vfm_if(vfm_op(formula), <|vfm_formula_comment
|>)static vf_status vfm_op(names, plan)(vf_view_plan *vfm_plan<||>vfm_declare(given, vfm_op(params))) {
vfm_declare_args<||>vfm_take_arguments<||>m4_dnl
vfm_find_lengths(vf_view_axes, <|vf_view_entry(vfm_plan, vfm_step(entry))|>)vfm_check_maxima<||>m4_dnl
  return vfm_if(vfm_op(formula), <|vfm_view_at|>, <|vfm_if(vfm_op(stock), <|vfm_op(names, stock)(vfm_plan, vfm_packed)|>,
  <|vfm_if(vfm_op(geometry), <|vfm_if(vfm_op(list),
    <|vfm_op(symbols, count)(&vfm_plan->call, &vfm_plan->pieces, |>,
    <|vfm_op(symbols, geometry)(&vfm_plan->call, |>)vfm_plan->g<||>vfm_kernel_arguments)|>, VF_OK)|>)|>);
}|>)

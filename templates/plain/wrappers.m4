<|
The wrappers of ops on the user's own tensors, and the checks of arguments that views share with them.

vfm_view_or_op(VIEW, OP)  expands one of the two for vfm_op. In it, vfm_own reads the op's wrapper
vfm_wrapper_prototypes
vfm_wrapper_definition

vfm_variable(ROLE)                    the name of a local variable
vfm_try(CALL, CAUSE)                  a line that may fail, and the field that it comes from
vfm_reject(CONDITION, STATUS, CAUSE)  the same for a test
|>
m4_define(<|vfm_view_or_op|>, <|vfm_with(own, vfm_op(plain, wrapper), <|vfm_if(vfm_op(is_view), <|$1|>, <|$2|>)|>)|>)
m4_define(<|vfm_variable|>, <|vfm_own(variables, $1)|>)
m4_define(<|vfm_try|>, <|  vfm_(TRY)($1);vfm_cause(<|$2|>)
|>)
m4_define(<|vfm_reject|>, <|  if ($1) return vfm_status($2);vfm_cause(<|$3|>)
|>)

<|
vfm_own_type(TENSOR)    the type of vfm_param, ready for a name. TENSOR is that of a tensor
vfm_own_params(TENSOR)  ", type name" for each parameter
vfm_own_arguments       ", name" for each
|>
m4_define(<|vfm_own_type|>,
<|vfm_case(vfm_param(form), int, <|int64_t |>, float, <|double |>, bool, <|bool |>, choice, <|int |>, dtype, <|int |>,
  str, <|const char *|>, tensor, <|const $1 *|>, <|vfm_public(vfm_param(form)) |>)|>)
m4_define(<|vfm_own_params|>, <|vfm_each(param, vfm_own(params), <|, vfm_own_type(<|$1|>)vfm_param(c_name)|>)|>)
m4_define(<|vfm_own_arguments|>, <|vfm_forward(vfm_own(params))|>)

m4_define(<|vfm_own_choices|>,
<|vfm_each(param, vfm_own(params), <|vfm_if(vfm_param(choices),
  <|enum { vfm_each(choice, vfm_param(choices), <|vfm_choice(symbol)|>, <|, |>) };
|>)|>)|>)

<|
vfm_whole(ARITHMETIC)  a length, a bound or a position
vfm_axis_name(NUMBER)  the variable of a named axis
|>
m4_define(<|vfm_axis_name|>, <|vfm_own(brackets, axes, m4_incr($1), name)|>)
m4_define(<|vfm_whole|>,
<|vfm_case(vfm_get($1, op),
  literal, <|vfm_get($1, literal)|>,
  size, <|vfm_variable(lanes).size|>,
  axis, <|vfm_axis_name(vfm_get($1, number)).size|>,
  param, <|vfm_get($1, name)|>,
  count, <|vfm_get($1, name).count|>,
  <|vfm_(integer_<||>vfm_get($1, op))(vfm_whole(vfm_get($1, a)), vfm_whole(vfm_get($1, b)))|>)|>)

<|
The checks of one argument, which read vfm_param.

vfm_resolve(RANK)                          makes an axis count from 0
vfm_own_bound(FIELD, ABSENT)               min or max
vfm_test_bounds(BEFORE, BELOW, ABOVE, AFTER)  refuses a number for each bound that it has
vfm_test_within(HELPER, LOWEST, HIGHEST)   the same through a helper
|>
m4_define(<|vfm_it|>, <|vfm_param(c_name)|>)
m4_define(<|vfm_added|>, <|vfm_if(vfm_param(added_axes), <| + vfm_param(added_axes)|>)|>)
m4_define(<|vfm_dim_cause|>, <|single_dim = vfm_if(vfm_op(single_dim), true, false), dim_offset = vfm_op(dim_offset)|>)

m4_define(<|vfm_resolve|>,
<|vfm_case(vfm_param(taking),
  axis, <|vfm_try(<|vfm_(single_dim)(&vfm_variable(lanes), &dim, &vfm_variable(input))|>, <|vfm_dim_cause|>)|>,
  axes, <|vfm_try(<|vfm_(several_dims)(&vfm_variable(lanes), &dim, &vfm_variable(input))|>, <|vfm_dim_cause|>)|>,
  dim, <|vfm_try(<|vfm_(take_dim)(&vfm_it, $1<||>vfm_added)|>)|>,
  optionaldim, <|  if (vfm_it != vfm_public(NONE)) vfm_(TRY)(vfm_(take_dim)(&vfm_it, $1<||>vfm_added));
|>,
  dims, <|vfm_try(<|vfm_(take_dims)(&vfm_it, $1<||>vfm_added, vfm_if(vfm_param(repeats), true, false))|>)|>,
  <|vfm_test_value|>)|>)

m4_define(<|vfm_own_bound|>, <|vfm_if(vfm_param($1), <|vfm_param($1, literal)|>, $2)|>)
m4_define(<|vfm_test_bounds|>,
<|vfm_if(vfm_param(min), <|vfm_reject(<|$1<||>vfm_it $2 vfm_own_bound(min)$4|>, ERR_ARGUMENT)|>)m4_dnl
vfm_if(vfm_param(max), <|vfm_reject(<|$1<||>vfm_it $3 vfm_own_bound(max)$4|>, ERR_ARGUMENT)|>)|>)
m4_define(<|vfm_test_within|>,
<|vfm_if(vfm_param(min)vfm_param(max), <|vfm_reject(<|!vfm_($1)(&vfm_it, vfm_own_bound(min, $2), vfm_own_bound(max, $3))|>, ERR_ARGUMENT)|>)|>)
m4_define(<|vfm_least|>, <|vfm_if(vfm_param(optional), -1, 0)|>)
m4_define(<|vfm_test_count|>, <|vfm_reject(<|vfm_it.count < vfm_least || vfm_it.count > vfm_public(MAX_ITEMS)|>, ERR_ARGUMENT)|>)

<|
A float that is NaN is out of every range, unless it stands for none.
|>
m4_define(<|vfm_test_value|>,
<|vfm_case(vfm_param(form),
  int, <|vfm_test_bounds(<|vfm_if(vfm_param(optional), <|vfm_it != vfm_public(NONE) && |>)|>, <, >)|>,
  float, <|vfm_if(vfm_param(optional), <|vfm_test_bounds(, <, >)|>, <|vfm_test_bounds(<|!(|>, >=, <=, <|)|>)|>)|>,
  choice, <|vfm_reject(<|vfm_it < vfm_least || vfm_it >= vfm_param(choices, count)|>, ERR_ARGUMENT)|>,
  str, <|vfm_if(vfm_param(required), <|vfm_reject(<|!vfm_it|>, ERR_ARGUMENT)|>)|>,
  ints, <|vfm_test_count<||>vfm_test_within(ints_within, INT64_MIN, INT64_MAX)|>,
  floats, <|vfm_test_count<||>vfm_test_within(floats_within, -INFINITY, INFINITY)|>,
  scalar, <|vfm_reject(<|vfm_it.kind < vfm_public(vfm_if(vfm_param(optional), SCALAR_NONE, SCALAR_INT)) || vfm_it.kind > vfm_public(SCALAR_FLOAT)|>,
    ERR_ARGUMENT)vfm_test_within(scalar_within, -INFINITY, INFINITY)|>)|>)

m4_define(<|vfm_test_arguments|>, <|vfm_each(param, vfm_own(params), <|vfm_resolve($1)|>)|>)

<|
A bound that overflows is VF_NO_INTEGER, which every argument but that one exceeds.
|>
m4_define(<|vfm_test_maxima|>,
<|vfm_each(param, vfm_own(params), <|vfm_if(vfm_param(computed_max),
  <|vfm_reject(<|vfm_it > vfm_whole(vfm_param(computed_max))|>, ERR_ARGUMENT)|>)|>)|>)

<|
The lengths of the named axes, for an op or a view with brackets.
|>
m4_define(<|vfm_declare_axes|>,
<|vfm_if(vfm_own(brackets, axes), <|  vfm_(axis) vfm_each(axis, vfm_own(brackets, axes), <|vfm_axis(name) = {-1, 0, 0}|>, <|, |>);
|>)|>)
m4_define(<|vfm_entry_size|>, <|vfm_step(operand, shape).sizes[vfm_step(operand, shape).rank - vfm_step(from_end)]|>)
m4_define(<|vfm_if_given|>, <|vfm_if(vfm_get($1, optional), <|vfm_get($1, c_name) && |>)|>)

m4_define(<|vfm_length_step|>,
<|vfm_if(vfm_step(rule),
  <|vfm_if(vfm_step(amount), <|vfm_reject(<|vfm_step(amount, c_name) < 0|>, ERR_ARGUMENT)|>)m4_dnl
vfm_try(<|vfm_(set_size)(&vfm_step(axis, name), vfm_whole(vfm_step(rule)))|>)|>,
  <|vfm_if(vfm_step(found),
    <|vfm_if(vfm_step(is_split), <|vfm_try(<|vfm_(split_size)(&vfm_step(found, name), vfm_entry_size, vfm_whole(vfm_step(others)))|>)|>,
      <|  vfm_step(found, name).size = vfm_entry_size;
|>)|>,
    <|vfm_reject(<|vfm_if_given(vfm_step(operand))vfm_entry_size != vfm_whole(vfm_step(others))|>, ERR_SHAPE)|>)|>)|>)
m4_define(<|vfm_length_steps|>, <|vfm_each(step, vfm_own(brackets, steps), <|vfm_length_step|>)|>)

<|
The operands of an op. `input` gets the shape to which they broadcast, or with brackets that of their
leading axes.
|>
m4_define(<|vfm_describe_operand|>,
<|vfm_try(<|vfm_(vfm_if(vfm_operand(optional), describe_optional, describe))(&vfm_operand(shape), vfm_operand(c_name))|>)|>)
m4_define(<|vfm_describe_operands|>, <|vfm_each(operand, vfm_own(operands), <|vfm_describe_operand|>)|>)

m4_define(<|vfm_broadcast_operands|>,
<|vfm_each(operand, vfm_own(operands), <|vfm_describe_operand<||>vfm_if(vfm_operand(is_self),
<|  vfm_geometry vfm_variable(input) = vfm_operand(shape);
|>, <|vfm_case(vfm_operand(rule), broadcast, <|vfm_try(<|vfm_(broadcast)(&vfm_variable(input), &vfm_operand(shape))|>)|>)|>)|>)|>)

m4_define(<|vfm_take_leading|>, <|vfm_try(<|vfm_(leading_axes)(&vfm_variable($1), &vfm_operand(shape), vfm_operand(entries))|>)|>)
m4_define(<|vfm_broadcast_leading|>,
<|  vfm_geometry vfm_variable(input)m4_ifelse(vfm_own(operands, count), 1, , <|, vfm_variable(leading)|>);
vfm_each(operand, vfm_own(operands), <|vfm_if(vfm_operand(is_self), <|vfm_take_leading(input)|>,
  <|vfm_case(vfm_operand(rule), broadcast, <|vfm_take_leading(leading)vfm_try(<|vfm_(broadcast)(&vfm_variable(input), &vfm_variable(leading))|>)|>)|>)|>)m4_dnl
vfm_each(operand, vfm_own(operands), <|vfm_case(vfm_operand(rule), likeresult,
  <|vfm_take_leading(leading)vfm_reject(<|!vfm_(same_sizes)(&vfm_variable(leading), vfm_variable(input))|>, ERR_SHAPE)|>)|>)|>)

m4_define(<|vfm_in_lanes|>, <|&vfm_variable(input), &vfm_variable(lanes)|>)
m4_define(<|vfm_whole_lanes|>, <|vfm_if(vfm_op(dim_offset), <|vfm_(per_element)(vfm_in_lanes)|>, <|vfm_variable(input)|>)|>)
m4_define(<|vfm_test_operand|>, <|vfm_reject(<|vfm_if(vfm_operand(optional), <|vfm_operand(c_name) && |>)!$1|>, ERR_SHAPE)|>)

m4_define(<|vfm_measure_lanes|>,
<|vfm_if(vfm_op(dim_offset), <|vfm_if(vfm_op(refuses_empty), <|vfm_reject(<|vfm_variable(lanes).size == 0|>, ERR_SHAPE, <|allow_empty = false|>)|>)|>)m4_dnl
vfm_test_maxima<||>m4_dnl
vfm_if(vfm_op(length_amount), <|vfm_reject(<|vfm_op(length_amount, c_name) < 0|>, ERR_ARGUMENT)|>)m4_dnl
vfm_if(vfm_op(length), <|  vfm_variable(lanes).length = vfm_(length_of)(vfm_whole(vfm_op(computed_length)));
vfm_reject(<|vfm_variable(lanes).length < 0|>, ERR_ARGUMENT)|>)m4_dnl
vfm_each(operand, vfm_own(operands), <|vfm_case(vfm_operand(rule),
  perlane, <|vfm_test_operand(<|vfm_(is_per_lane)(&vfm_operand(shape), vfm_in_lanes)|>)|>,
  likeresult, <|vfm_test_operand(<|vfm_(same_sizes)(&vfm_operand(shape), vfm_whole_lanes)|>)|>)|>)|>)

<|
The shapes of the results, which read vfm_result.
|>
m4_define(<|vfm_its_shape|>, <|vfm_variable(shapes)[vfm_result(index)]|>)
m4_define(<|vfm_keepdim|>, <|vfm_if(vfm_op(keepdim_offset), keepdim, <|vfm_if(vfm_op(reduce), false, true)|>)|>)
m4_define(<|vfm_reduce_cause|>,
<|vfm_if(vfm_op(dim_offset), <|vfm_cause(<|reduce = vfm_if(vfm_op(reduce),
  <|true, keepdim_offset = vfm_if(vfm_op(keepdim_offset), <|vfm_op(keepdim_offset)|>, false)|>, false)|>)|>)|>)

m4_define(<|vfm_shape_result|>,
<|vfm_if(vfm_result(gradient_of), <|  vfm_its_shape = vfm_result(gradient_of, shape);
|>, <|vfm_if(vfm_own(brackets), <|  vfm_its_shape = vfm_variable(input);
vfm_each(size, vfm_result(sizes), <|vfm_try(<|vfm_(insert_axis)(&vfm_its_shape, vfm_its_shape.rank, vfm_whole(vfm_size(value)), 0)|>)|>)|>,
  <|  vfm_its_shape = vfm_if(vfm_result(per_lane), <|vfm_(per_lane)(vfm_in_lanes, vfm_keepdim)|>, <|vfm_whole_lanes|>);vfm_reduce_cause
|>)|>)|>)

<|
A shape function sees a flattened self as 1-D, along dim 0. A stock backward op has its forward op's,
whose answer is the shape that the gradient must come in.

vfm_shape_call(FUNCTION, IS_THE_USERS)
|>
m4_define(<|vfm_self_shape|>, <|vfm_own(operands, 1, shape)|>)
m4_define(<|vfm_shape_argument|>,
<|vfm_if(vfm_param(operand), <|vfm_if(vfm_param(optional), <|vfm_it ? &vfm_param(operand, shape) : NULL|>, <|&vfm_param(operand, shape)|>)|>,
  <|vfm_case(vfm_param(taking), axis, <|vfm_variable(lanes).is_flat ? 0 : dim|>, <|vfm_it|>)|>)|>)
m4_define(<|vfm_shape_call|>,
<|vfm_try(<|$1(&g, &vfm_self_shape<||>vfm_each(param, vfm_own(params), <|vfm_if(vfm_if($2, , <|vfm_param(is_seed)vfm_param(is_beyond_stock)|>), , <|, vfm_shape_argument|>)|>))|>)|>)

m4_define(<|vfm_forward_shape|>,
<|vfm_shape_call(<|vfm_(vfm_op(gradient_of)_shape)|>)m4_dnl
vfm_each(param, vfm_own(params), <|vfm_if(vfm_param(is_seed), <|vfm_reject(<|!vfm_(same_sizes)(&vfm_param(operand, shape), g)|>, ERR_SHAPE)|>)|>)|>)

m4_define(<|vfm_run_shape_function|>,
<|vfm_if(vfm_op(single_dim), <|  if (vfm_variable(lanes).is_flat) vfm_(flatten_sizes)(&vfm_self_shape);
|>)  vfm_geometry g = vfm_if(vfm_op(gradient_of), <|vfm_self_shape|>, <|vfm_variable(shapes)[0]|>);
vfm_if(vfm_own(stock), <|vfm_if(vfm_op(gradient_of), <|vfm_forward_shape|>, <|vfm_shape_call(<|vfm_(vfm_own(stock)_shape)|>)|>)|>,
  <|vfm_shape_call(<|vfm_op(symbols, shape)|>, 1)|>)m4_dnl
vfm_each(result, vfm_own(results), <|vfm_if(vfm_result(gradient_of), , <|  vfm_its_shape = g;
|>)|>)|>)

<|
The wrapper, and what its user writes.
|>
m4_define(<|vfm_own_results|>, <|vfm_results(<|vfm_tensor_type *|>)|>)
m4_define(<|vfm_own_inputs|>, <|const $1 *vfm_op(self, c_name)vfm_own_params(<|$1|>)|>)
m4_define(<|vfm_own_signature|>, <|int vfm_own(names, wrapper)(vfm_own_results, vfm_own_inputs(<|vfm_tensor_type|>))|>)
m4_define(<|vfm_own_kernel_signature|>,
<|int vfm_own(names, kernel)(vfm_own_results, const vfm_geometry *vfm_variable(shapes), vfm_own_inputs(<|vfm_tensor_type|>))|>)
m4_define(<|vfm_own_doc|>, <|vfm_c_comment(<|vfm_op(signature)

vfm_op(doc)vfm_if(vfm_op(may_copy), <|
The copy is yours to make, when the status is vfm_status(ERR_UNSUPPORTED).|>)|>)|>)

m4_define(<|vfm_wrapper_prototypes|>,
<|vfm_own_choices<||>vfm_own_doc
vfm_own_signature;
vfm_c_comment(<|Yours to write. It makes each result in its shape, and fills it.vfm_if(vfm_op(dim_offset), <| Axes count from 0.|>)m4_dnl
vfm_if(vfm_op(single_dim), <| If dim is vfm_public(NONE), all elements are one lane.|>)|>)
vfm_own_kernel_signature;
vfm_if(vfm_own(stock), , <|vfm_if(vfm_op(shape), <|/* Yours to write. It checks the arguments, and changes the rank and sizes of g to the results'. */
int vfm_op(symbols, shape)(vfm_geometry *g, vfm_own_inputs(<|vfm_geometry|>));
|>)|>)|>)

m4_define(<|vfm_wrapper_definition|>,
<|/* ---- vfm_op(name) ---- */

vfm_own_signature {
vfm_if(vfm_op(refusal), <|vfm_unconfirmed_body|>, <|vfm_wrapper_body|>)}
|>)

m4_define(<|vfm_unconfirmed_body|>,
<|  vfm_c_comment(<|To call this, vfm_op(refusal).|>)
vfm_unused(vfm_own(results))  (void)vfm_op(self, c_name);
vfm_each(param, vfm_own(params), <|  (void)vfm_it;
|>)  return vfm_status(ERR_UNSUPPORTED);
|>)

m4_define(<|vfm_wrapper_body|>,
<|  vfm_geometry vfm_each(operand, vfm_own(operands), <|vfm_operand(shape), |>)vfm_variable(shapes)[vfm_own(results, count)];
vfm_if(vfm_op(dim_offset), <|  vfm_(lanes) vfm_variable(lanes);
|>)vfm_reject(<|vfm_each(result, vfm_own(results), <|!vfm_result(name)|>, <| || |>)|>, ERR_ARGUMENT)m4_dnl
vfm_if(vfm_own(brackets), <|vfm_describe_operands<||>vfm_broadcast_leading<||>vfm_declare_axes|>,
  <|vfm_if(vfm_own(reads_input), <|vfm_broadcast_operands|>, <|vfm_describe_operands|>)|>)m4_dnl
vfm_test_arguments(<|vfm_variable(input).rank|>)m4_dnl
vfm_if(vfm_own(brackets), <|vfm_length_steps<||>vfm_test_maxima|>, <|vfm_measure_lanes|>)m4_dnl
vfm_each(result, vfm_own(results), <|vfm_shape_result|>)m4_dnl
vfm_if(vfm_op(shape)vfm_op(stock), <|vfm_run_shape_function|>)m4_dnl
vfm_each(result, vfm_own(results), <|vfm_try(<|vfm_(lay_out)(&vfm_its_shape)|>)|>)m4_dnl
  return vfm_own(names, kernel)(vfm_results(), vfm_variable(shapes), vfm_op(self, c_name)vfm_own_arguments);
|>)

<|
What joins the engine, which has arrays of arguments, to the functions that take them one by one.

vfm_given     an argument as the caller gave it, in `args`
vfm_resolved  the same as the kernel gets it
|>
m4_define(<|vfm_given|>, <|args[vfm_param(index)].vfm_param(given, member)|>)
m4_define(<|vfm_resolved|>, <|args[vfm_param(index)].vfm_param(resolved, member)|>)
m4_define(<|vfm_all_given|>, <|vfm_each(param, vfm_op(params), <|, vfm_given|>)|>)

<|
vfm_kernel_arguments(TENSOR)  what follows a kernel's fixed arguments; TENSOR may read vfm_operand
|>
m4_define(<|vfm_kernel_arguments|>,
<|vfm_each(param, vfm_op(kernel_params),
  <|, vfm_if(vfm_param(operand), <|vfm_with(operand, vfm_param(operand), <|$1|>)|>, <|vfm_resolved|>)|>)|>)

<|
vfm_lane_adapter(START, KERNEL, ELEMENT)
|>
m4_define(<|vfm_lane_adapter|>,
<|$1(vf_call *call, void *const *lanes, const int64_t *lengths, const vf_value *args) {
  return $2(call, vfm_each(result, vfm_op(results), <|lanes[vfm_result(stream)], |>)lanes[0], lengths[0]vfm_kernel_arguments(
    <|vfm_if(vfm_operand(per_lane), <|*(const vfm_operand_type(<|$3|>) *)|>)lanes[vfm_operand(index)]m4_dnl
vfm_if(vfm_operand(has_length), <|, lengths[vfm_operand(index)]|>)|>));
}
|>)

m4_define(<|vfm_whole_arguments|>, <|inputs[0]vfm_kernel_arguments(<|inputs[vfm_operand(index)]|>)|>)

m4_define(<|vfm_shape_adapter|>,
<|static vf_status vfm_op(id)_run_shape(vf_call *call, vf_geometry *g, const vf_tensor *const *inputs, const vf_value *args) {
  return vfm_op(symbols, shape)(call, g, vfm_whole_arguments);
}|>)

m4_define(<|vfm_tensor_adapter|>,
<|static vf_status vfm_op(id)_run(vf_call *call, vf_tensor *const *results, const vf_tensor *const *inputs, const vf_value *args) {
  return vfm_op(symbols, kernel)(call, vfm_each(result, vfm_op(results), <|results[vfm_result(index)], |>)vfm_whole_arguments);
}|>)

m4_define(<|vfm_row_loops|>,
<|vfm_if(vfm_op(numbers),
  <|, .loops = vfm_if(vfm_row(scalar), <|{&vfm_op(id)_kernel_loops_extended_scalar}|>,
    <|VF_PER_ISA(vfm_op(id)_kernel_loops_<||>vfm_row(number))|>)|>,
  <|vfm_case(vfm_op(kernel), lane, <|, .loops = {&(const vf_loops){.lane = vfm_op(id)_<||>vfm_row(dtype)}}|>)|>)|>)

m4_define(<|vfm_kernel_table|>,
<|vfm_if(vfm_is_apart, <||>, <|static |>)const vf_kernel vfm_kernels_name[] = {
vfm_each(row, vfm_op(rows), <|    {.dtype = vfm_row(enumerator)vfm_row_loops<||>m4_dnl
vfm_if(vfm_op(form), <|, .integer_limit = vfm_if(vfm_row(integer_limit), <|vfm_row(integer_limit)|>, INT64_MAX)|>)m4_dnl
vfm_if(vfm_row(watches_range), <|, .watches_range = true|>)m4_dnl
vfm_if(vfm_row(wider), <|, .wider = &vfm_kernels_name[vfm_row(wider)]|>)m4_dnl
vfm_if(vfm_row(narrower), <|, .narrower = &vfm_kernels_name[vfm_row(narrower)]|>)},
|>)};|>)

m4_define(<|vfm_op_adapters|>,
<|static vf_status vfm_op(names, unpack)(vf_plan *plan, const vf_tensor *self, const vf_value *args) {
  return vfm_op(names, plan)(plan, self<||>vfm_all_given);
}

vfm_kernels|>)

m4_define(<|vfm_kernels|>,
<|vfm_case(vfm_op(kernel), tensor, <|vfm_tensor_adapter|>,
  lane, <|vfm_if(vfm_op(header), <||>, <|vfm_each(kernel, vfm_op(kernels),
    <|vfm_lane_adapter(<|static vf_status vfm_op(id)_<||>vfm_kernel(dtype)|>, <|vfm_kernel(symbol)|>, <|vfm_kernel(element)|>)
|>)|>)|>)

vfm_if(vfm_is_apart, <|extern const vf_kernel vfm_kernels_name[];|>, <|vfm_kernel_table|>)|>)

m4_define(<|vfm_piece_adapter|>,
<|static vf_status vfm_op(id)_run(vf_call *call, vf_geometry *g, int64_t piece, const vf_value *args) {
vfm_if(vfm_op(stock), <|vfm_find_stock
  return stock->view.piece(call, g, piece, args);|>,
<|  return vfm_op(symbols, geometry)(call, g, piece<||>vfm_kernel_arguments);|>)
}|>)

m4_define(<|vfm_view_adapters|>,
<|static vf_status vfm_op(names, unpack)(vf_view_plan *plan, const vf_value *args) {
  return vfm_op(names, plan)(plan<||>vfm_all_given);
}

vfm_if(vfm_op(list), <|vfm_piece_adapter|>)

vfm_if(vfm_op(params), <|static void vfm_op(names, arguments)(const void *closure, vf_value *args) {
  const vfm_op(id)_closure *c = closure;
vfm_each(param, vfm_op(params), <|  vfm_given = vfm_captured;
|>)}|>)|>)

m4_define(<|vfm_adapters|>, <|vfm_if(vfm_op(is_view), <|vfm_view_adapters|>, <|vfm_op_adapters|>)|>)

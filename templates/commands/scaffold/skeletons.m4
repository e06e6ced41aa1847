<|
Kernels that compile, and fail until they are filled in. The C functions read vfm_op.

vfm_skeleton(SIGNATURE, SYMBOL, HINT, UNUSED)  UNUSED is what the signature has beside the parameters
|>
m4_define(<|vfm_skeleton|>,
<|$1 {
  /* $3 */
  $4<||>vfm_each(param, vfm_op(kernel_params), <|, (void)vfm_param(c_name)vfm_unused_length|>);
  return vf_fail(call, VF_ERR_UNSUPPORTED, "$2 is not written yet");
}

|>)

m4_define(<|vfm_unused_length|>,
<|vfm_if(vfm_param(operand), <|vfm_if(vfm_param(operand, has_length), <|, (void)vfm_param(c_name)_n|>)|>)|>)

m4_define(<|vfm_lane_length|>, <|vfm_if(vfm_operand(has_length), <|vfm_operand(c_name)_n|>, n) elements|>)

m4_define(<|vfm_lane_hint|>,
<|Read the n elements of x, and write vfm_if(vfm_op(gradient_of), <|each gradient for as many as its tensor has|>,
  <|vfm_if(vfm_op(reduce), <|one element|>, <|vfm_if(vfm_op(length), <|the described length|>, <|n elements|>)|>) to each result|>).m4_dnl
vfm_each(param, vfm_op(kernel_params), <|vfm_if(vfm_param(operand), <|vfm_with(operand, vfm_param(operand), <|
   * vfm_operand(c_name) vfm_if(vfm_operand(per_lane), <|is this lane's one value|>, <|has vfm_lane_length<||>m4_dnl
vfm_if(vfm_operand(optional), <|vfm_if(vfm_operand(absent), <||>, <|, or is NULL|>)|>)|>).|>)|>)|>)|>)

<|
vfm_lane_skeleton(SIGNATURE, SYMBOL)
|>
m4_define(<|vfm_lane_skeleton|>,
<|vfm_skeleton(<|$1|>, <|$2|>, <|vfm_lane_hint|>, <|vfm_results(<|(void)|>), (void)x, (void)n|>)|>)

m4_define(<|vfm_lane_skeletons|>,
<|vfm_each(kernel, vfm_op(kernels), <|vfm_lane_skeleton(<|vfm_lane_signature|>, <|vfm_kernel(symbol)|>)|>)|>)

m4_define(<|vfm_tensor_skeletons|>,
<|vfm_if(vfm_op(shape), <|vfm_skeleton(<|vfm_shape_signature|>, <|vfm_op(symbols, shape)|>,
  <|Check the arguments' shapes, and give g the result's rank, sizes and origins.|>,
  <|(void)g, (void)vfm_op(self, c_name)|>)|>)m4_dnl
vfm_skeleton(<|vfm_tensor_signature|>, <|vfm_op(symbols, kernel)|>,
  <|Write every element of each result. Any of these tensors may have any strides.|>,
  <|vfm_results(<|(void)|>), (void)vfm_op(self, c_name)|>)|>)

m4_define(<|vfm_view_skeletons|>,
<|vfm_if(vfm_op(list), <|vfm_skeleton(<|vfm_count_signature|>, <|vfm_op(symbols, count)|>,
  <|Set count to the number of pieces.|>, <|(void)count, (void)g|>)|>)m4_dnl
vfm_skeleton(<|vfm_geometry_signature|>, <|vfm_op(symbols, geometry)|>,
  <|Turn g into the view's geometry, with vf_geometry_slice and its like.|>,
  <|(void)g<||>vfm_if(vfm_op(list), <|, (void)piece|>)|>)|>)

<|
The functions in a header. They read vfm_entry, which is an op and the names of its arguments.
|>
m4_define(<|vfm_operands|>,
<|vfm_each(operand, vfm_entry(operands), <|vf_vec vfm_operand(c_name), |>)|>)
m4_define(<|vfm_context|>, <|vf_context vfm_entry(context)|>)
m4_define(<|vfm_state|>, <|vfm_entry(state)|>)
m4_define(<|vfm_vector_of_result|>, <|vfm_if(vfm_result(integers), <|vf_ivec|>, <|vf_vec|>)|>)

m4_define(<|vfm_fold_skeleton|>,
<|/* From 1 to 16 vectors. */
typedef struct {
  vf_vec value;
} vf_state;

/* Start a state. `first` is only a peek: step gets that element too. */
VF_INLINE void VF_FN(init)(vf_state *vfm_state, vf_vec first, vfm_context) {
  vfm_state->value = vf_vec_of(0);
}

/* Absorb one element into each slot of the state. */
VF_INLINE void VF_FN(step)(vf_state *vfm_state, vfm_operands<||>vfm_context) {
}

/* Absorb a state that saw other elements of the same lane. */
VF_INLINE void VF_FN(merge)(vf_state *vfm_state, const vf_state *other, vfm_context) {
}

/* Give the vfm_case(vfm_op(form), MAP, <|result for one element, once the whole lane is absorbed|>,
  SCAN, <|result for the elements absorbed so far|>, <|lane's result|>). */
VF_INLINE void VF_FN(finish)(vfm_results(<|vfm_vector_of_result *|>), const vf_state *vfm_state, vfm_case(vfm_op(form), MAP, <|vfm_operands|>)vfm_context) {
vfm_each(result, vfm_op(results),
<|  *vfm_result(name) = vfm_if(vfm_result(integers), <|vf_ivec_of(0)|>, <|vfm_state->value|>);
|>)}|>)

m4_define(<|vfm_pointwise_skeleton|>,
<|vfm_if(vfm_op(several_results),
<|VF_INLINE void VF_FN(vfm_op(id))(vfm_results(<|vfm_vector_of_result *|>), vfm_operands<||>vfm_context) {
vfm_each(result, vfm_op(results), <|  *vfm_result(name) = vfm_vector_of_result<||>_of(0);
|>)}|>,
<|vfm_with(result, vfm_op(results, 1),
<|VF_INLINE vfm_vector_of_result VF_FN(vfm_op(id))(vfm_operands<||>vfm_context) {
  return vfm_vector_of_result<||>_of(0);
}|>)|>)|>)

m4_define(<|vfm_header_skeleton|>,
<|/* This file is compiled once per dtype and instruction set, so it has no include guard.
 * <viewfold/vector.h> lists the operations on vectors, and what the context holds. */

vfm_if(vfm_header(has_vectors), <|/* Calls fail until this line is deleted. */
#define VF_UNWRITTEN|>)

vfm_each(entry, vfm_header(entries), <|vfm_with(op, vfm_entry(op),
<|vfm_c_comment(<|vfm_op(name): vfm_op(doc)vfm_if(vfm_op(defines), <|
Defines: vfm_each(define, vfm_op(defines), <|vfm_define(name) = vfm_define(value)|>, <|, |>).|>)|>)
vfm_case(vfm_op(kernel), pointwise, <|vfm_pointwise_skeleton|>,
  lane, <|vfm_lane_skeleton(<|vfm_header_lane_signature|>, <|its kernel|>)|>, <|vfm_if(vfm_entry(last_fold), <|
vfm_fold_skeleton|>)|>)

|>)|>)|>)

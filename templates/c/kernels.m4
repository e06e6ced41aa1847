<|
What joins the engine to an op's handwritten code, by the kind of kernel.
|>
m4_define(<|vfm_result_slots|>, <|vfm_each(result, vfm_op(results), <|, results[vfm_result(index)]|>)|>)
m4_define(<|vfm_kernel_args|>, <|vfm_unpack(vfm_op(kernel_params))|>)

<|
vfm_kernel_table(MEMBERS)  an entry per dtype; MEMBERS may read vfm_kernel
|>
m4_define(<|vfm_kernel_table|>,
<|static const vf_kernel vfm_op(id)_kernels[] = {
vfm_each(kernel, vfm_op(kernels), <|    {.dtype = vfm_kernel(enumerator)$1},
|>)};|>)

m4_define(<|vfm_lane_kernels|>,
<|vfm_each(kernel, vfm_op(kernels),
<|static vf_status vfm_op(id)_<||>vfm_kernel(dtype)(vf_call *call, void *const *results, const void *x, int64_t n, const vf_value *args) {
  return vfm_kernel(symbol)(call<||>vfm_result_slots, x, n<||>vfm_kernel_args);
}

|>)vfm_kernel_table(<|, .lane = vfm_op(id)_<||>vfm_kernel(dtype)|>)|>)

m4_define(<|vfm_tensor_kernels|>,
<|static vf_status vfm_op(id)_run(vf_call *call, vf_tensor *const *results, const vf_tensor *self, const vf_value *args) {
  return vfm_op(symbols, kernel)(call<||>vfm_result_slots, self<||>vfm_kernel_args);
}

vfm_if(vfm_op(shape),
<|static vf_status vfm_op(id)_run_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, const vf_value *args) {
  return vfm_op(symbols, shape)(call, g, self<||>vfm_kernel_args);
}|>)

vfm_kernel_table()|>)

<|
A fold or a pointwise op. <viewfold/detail/instance.h> explains these definitions.
|>
m4_define(<|vfm_vector_kernels|>,
<|#define VF_HEADER <<||>vfm_op(header)>
#define VF_FORM VF_FORM_<||>vfm_op(form)
#define VF_OPERANDS vfm_op(operand_count)
#define VF_RESULTS(X)vfm_each(result, vfm_op(results), <| X(vfm_result(index), vfm_if(vfm_result(integers), ivec, vec))|>)
#define VF_PARAMS(X)vfm_each(param, vfm_op(kernel_params), <| X(vfm_param(resolved, c), vfm_param(c_name), vfm_resolved)|>)
#define VF_INDEXED vfm_if(vfm_op(indexed), 1, 0)
vfm_case(vfm_op(kernel), pointwise, <|#define VF_APPLY vfm_op(id)
|>)vfm_each(define, vfm_op(defines), <|#define vfm_define(name) vfm_define(value)
|>)
vfm_each(kernel, vfm_op(kernels),
<|#define VF_KERNEL (vfm_op(id)_<||>vfm_kernel(dtype), vfm_kernel(element), vfm_kernel(arithmetic), vfm_kernel(result))
#include <viewfold/detail/kernel.h>
|>)vfm_if(vfm_op(extended_range), <|#define VF_KERNEL (vfm_op(id)_extended, double, extended, double)
#include <viewfold/detail/extended_kernel.h>
|>)
vfm_each(define, vfm_op(defines), <|#undef vfm_define(name)
|>)#include <viewfold/detail/end_op.h>

vfm_kernel_table(<|, .loops = VF_PER_ISA(vfm_op(id)_<||>vfm_kernel(dtype)_loops)|>)|>)

m4_define(<|vfm_view_kernels|>,
<|vfm_if(vfm_op(geometry),
<|static vf_status vfm_op(id)_run(vf_call *call, vf_geometry *g, int64_t piece, const vf_value *args) {
  return vfm_op(symbols, geometry)(call, g<||>vfm_if(vfm_op(list), <|, piece|>)vfm_kernel_args);
}|>)

vfm_if(vfm_op(list),
<|static vf_status vfm_op(id)_run_count(vf_call *call, int64_t *count, const vf_geometry *g, const vf_value *args) {
  return vfm_op(symbols, count)(call, count, g<||>vfm_kernel_args);
}|>)

vfm_if(vfm_op(params), <|vfm_closure|>)|>)

m4_define(<|vfm_kernels|>,
<|vfm_case(vfm_op(kernel), lane, <|vfm_lane_kernels|>, tensor, <|vfm_tensor_kernels|>,
  view, <|vfm_view_kernels|>, <|vfm_vector_kernels|>)|>)

<|
Back ends' own kernels: their type, their setter, and the engine's way to call one.
|>
m4_define(<|vfm_native_type|>,
<|typedef vf_status vfm_op(symbols, native)(vf_call *call, void *context, vfm_results(<|const struct vf_buffer *|>), const struct vf_buffer *vfm_op(self, c_name)vfm_if(vfm_op(list), <|, int64_t piece|>)vfm_each(param, vfm_op(params),
  <|, vfm_case(vfm_param(type), tensor, <|const struct vf_buffer *|>, <|vfm_param(resolved, c)|>)vfm_param(c_name)|>));|>)

m4_define(<|vfm_native_caller|>,
<|static vf_status vfm_op(id)_call_native(vf_native_fn kernel, vf_call *call, void *context, const struct vf_buffer *results, const struct vf_buffer *const *inputs, int64_t piece, const vf_value *args) {
  return ((vfm_op(symbols, native) *)kernel)(call, context, vfm_each(result, vfm_op(results), <|&results[vfm_result(index)], |>)inputs[0]vfm_if(vfm_op(list), <|, piece|>)vfm_each(param, vfm_op(params),
    <|, vfm_case(vfm_param(type), tensor, <|inputs[vfm_param(operand, index)]|>, <|vfm_resolved|>)|>));
}|>)

m4_define(<|vfm_setter|>,
<|static inline vf_status vfm_op(symbols, setter)(vf_backend *backend, vfm_if(vfm_op(is_view),
  <|vfm_op(symbols, native) *forward, vfm_op(symbols, native) *inverse|>,
  <|vfm_op(symbols, native) *kernel|>)) {
  return vf_backend_set_native(backend, &vfm_module(symbol), "vfm_op(name)", vfm_if(vfm_op(is_view),
    <|VF_ANY_KERNEL(forward), VF_ANY_KERNEL(inverse)|>, <|VF_ANY_KERNEL(kernel), NULL|>));
}|>)

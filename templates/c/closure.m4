<|
A view's closure: a struct of its arguments, and the functions that replay, capture and free it. The
engine inverts a closure by writing through what it replays, or by a back end's inverse.
|>
m4_define(<|vfm_captured|>, <|c->vfm_param(c_name)|>)

m4_define(<|vfm_replay|>,
<|static vf_status vfm_op(id)_replay(vf_tensor **view, const void *closure, int64_t piece, const vf_tensor *base) {
vfm_if(vfm_op(params), <|  const vfm_op(id)_closure *c = closure;
|>)  return vfm_if(vfm_op(list), <|vf_engine_piece(view, &vfm_op(id)_op, base, vfm_packed(c->), piece)|>,
    <|vfm_op(symbols, wrapper)(view, base<||>vfm_each(param, vfm_op(params), <|, vfm_captured|>))|>);
}|>)

m4_define(<|vfm_capture|>,
<|static vf_status vfm_op(id)_capture(void *closure, const vf_value *args) {
  vfm_op(id)_closure *c = closure;
vfm_each(param, vfm_op(params), <|vfm_if(vfm_param(owns_memory),
<|  VF_TRY(vf_engine_capture_<||>vfm_param(given, member)(&vfm_captured, vfm_given));|>,
<|  vfm_captured = vfm_given;|>)
|>)  return VF_OK;
}|>)

m4_define(<|vfm_free|>,
<|static void vfm_op(id)_free(void *closure) {
  vfm_op(id)_closure *c = closure;
vfm_each(param, vfm_op(owning_params), <|  vf_engine_free_captured(vfm_captured<||>vfm_case(vfm_param(type), str, <||>, <|.items|>));
|>)}|>)

m4_define(<|vfm_closure|>,
<|vfm_if(vfm_op(params), <|typedef struct {
vfm_each(param, vfm_op(params), <|  vfm_param(given, c)vfm_param(c_name);
|>)} vfm_op(id)_closure;|>)

vfm_replay

vfm_if(vfm_op(params), <|vfm_capture|>)

vfm_if(vfm_op(owning_params), <|vfm_free|>)|>)

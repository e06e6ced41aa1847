<|
A view's closure: a struct of its arguments, and the functions that capture, replay, print and free
it. The engine inverts a closure by writing through what it replays, or by a back end's inverse.
|>
m4_define(<|vfm_given|>, <|args[vfm_param(index)].vfm_param(given, member)|>)
m4_define(<|vfm_captured|>, <|closure->vfm_param(c_name)|>)

m4_define(<|vfm_closure|>,
<|typedef struct {
vfm_each(param, vfm_op(params), <|  vfm_param(given, c)vfm_param(c_name);
|>)} vfm_op(id)_closure;

static vf_status vfm_op(id)_capture(void *memory, const vf_value *args) {
  vfm_op(id)_closure *closure = memory;
vfm_each(param, vfm_op(params), <|vfm_if(vfm_param(owns_memory),
<|  if (vf_engine_capture_<||>vfm_param(given, member)(&vfm_captured, vfm_given) != VF_OK) return VF_ERR_NOMEM;|>,
<|  vfm_captured = vfm_given;|>)
|>)  return VF_OK;
}

static void vfm_op(id)_replay(const void *memory, vf_value *args) {
  const vfm_op(id)_closure *closure = memory;
vfm_each(param, vfm_op(params), <|  vfm_given = vfm_captured;
|>)}

static void vfm_op(id)_print(const void *memory, vf_text *text) {
  const vfm_op(id)_closure *closure = memory;
vfm_each(param, vfm_op(params),
<|  vf_engine_print_argument(text, "vfm_if(vfm_param(first), <||>, <|, |>)vfm_param(name)=", vfm_param(given, enumerator), (vf_value){.vfm_param(given, member) = vfm_captured});
|>)}

vfm_if(vfm_op(owning_params), <|static void vfm_op(id)_free(void *memory) {
  vfm_op(id)_closure *closure = memory;
vfm_each(param, vfm_op(owning_params), <|  vf_engine_free_captured(vfm_captured<||>vfm_case(vfm_param(type), str, <||>, <|.items|>));
|>)}|>)|>)

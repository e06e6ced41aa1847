<|
The wrappers themselves. Each packs its arguments and hands them to the engine.

vfm_wrapper(SIGNATURE, ENGINE_CALL, LEADING_ARGUMENTS, DECLARATION)
|>
m4_define(<|vfm_wrapper|>,
<|$1 {
vfm_if(vfm_op(params),
<|  const vf_value args[] = {vfm_each(param, vfm_op(params), <|{.vfm_param(given, member) = vfm_param(c_name)}|>, <|, |>)};
|>)vfm_if(<|$4|>, <|  $4
|>)  return $2(&vfm_op(id)_op, $3<||>vfm_op(self, c_name), vfm_if(vfm_op(params), args, NULL));
}
|>)

m4_define(<|vfm_wrappers|>,
<|vfm_if(vfm_op(several_results),
  <|vfm_wrapper(<|vfm_wrapper_signature|>, vf_engine_call, <|results, |>,
    <|vf_tensor **const results[] = {vfm_results()};|>)|>,
  <|vfm_wrapper(<|vfm_wrapper_signature|>, vfm_if(vfm_op(list), vf_op_call_list, vf_op_call),
    <|vfm_results(), |>)|>)
vfm_if(vfm_op(is_view), <||>, <|vfm_if(vfm_op(several_results),
  <|vfm_wrapper(<|vfm_out_signature|>, vf_op_call_out, <|out, |>, <|vf_tensor *const out[] = {vfm_results()};|>)|>,
  <|vfm_wrapper(<|vfm_out_signature|>, vf_op_call_out, <|&vfm_results(), |>)|>)|>)
vfm_if(vfm_op(inplace), <|vfm_wrapper(<|vfm_inplace_signature|>, vf_op_call_inplace)|>)|>)

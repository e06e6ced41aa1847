<|
The wrappers. A plain call goes straight to its plan. One on a tensor with names or dims, or on
another back end, takes the way through the op's table, and arrives at the same plan.

vfm_packed(PREFIX)  the arguments as an array of vf_value; PREFIX goes before each name
|>
m4_define(<|vfm_packed|>,
<|vfm_if(vfm_op(params),
  <|(vf_value[]){vfm_each(param, vfm_op(params), <|{.vfm_param(given, member) = $1<||>vfm_param(c_name)}|>, <|, |>)}|>,
  NULL)|>)

m4_define(<|vfm_arguments|>, <|vfm_op(self, c_name)vfm_forward(vfm_op(params))|>)

<|
vfm_wrapper(SIGNATURE, TARGETS)
|>
m4_define(<|vfm_wrapper|>,
<|$1 {
  return vfm_op(names, call)($2, vfm_arguments);
}
|>)

m4_define(<|vfm_op_wrappers|>,
<|static vf_status vfm_op(names, call)(const vf_targets *results, const vfm_inputs) {
  vf_plan vfm_plan;
  vf_touch_stack(&vfm_plan, sizeof vfm_plan);
  if (vf_plan_start(&vfm_plan, &vfm_op(id)_op, results, VF_TENSORS(vfm_each(operand, vfm_op(operands), <|vfm_operand(c_name)|>, <|, |>))))
    return vf_plan_run(&vfm_plan, results, vfm_op(names, plan)(&vfm_plan, vfm_arguments));
  return vf_engine_call(&vfm_op(id)_op, results, vfm_op(self, c_name), vfm_packed);
}

vfm_wrapper(<|vfm_wrapper_signature|>, <|VF_NEW(vfm_results())|>)
vfm_wrapper(<|vfm_out_signature|>, <|VF_INTO(vfm_results())|>)
vfm_if(vfm_op(inplace), <|vfm_wrapper(<|vfm_inplace_signature|>, <|VF_IN_PLACE(vfm_op(self, c_name))|>)|>)|>)

m4_define(<|vfm_view_wrapper|>,
<|vfm_wrapper_signature {
vfm_if(vfm_op(is_plain_view), <|  vf_view_plan vfm_plan;
  if (vf_view_start(&vfm_plan, &vfm_op(id)_op, result, self))
    return vf_view_finish(&vfm_plan, result, self, vfm_op(names, plan)(&vfm_plan<||>vfm_forward(vfm_op(params))));
|>)  return vfm_if(vfm_op(list), vf_op_call_list, vf_op_call)(&vfm_op(id)_op, result, self, vfm_packed);
}|>)

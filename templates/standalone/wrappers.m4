<|
The wrappers of a module that stands alone, and the little that the engine needs to know of each op.

vfm_converted(VALUE)  an argument of the caller's as the plan takes it
vfm_wrapper(ROLE, PARAMETERS, ARGUMENTS, DEPTH, WORK)
  a wrapper that probes the stack for PLANNING or for RUNNING, and then does its work in a host
|>
m4_define(<|vfm_converted|>, <|vfm_if(vfm_param(own, converted), <|vf_own_<||>vfm_param(given, member)($1)|>, <|$1|>)|>)

m4_define(<|vfm_wrapper|>,
<|static VF_NOINLINE vfm_public(status) vf_hosted_<||>vfm_op(own, $1)(vfm_public(context) *context, $2) {
  vf_host vf_frame;
  vf_enter(&vf_frame, context, &vfm_op(id)_op);
  return vf_leave($5);
}

vfm_signature($1, <|$2|>) {
  vf_probe_stack(VF_$4_STACK_BYTES);
  return vf_hosted_<||>vfm_op(own, $1)(context, $3);
}
|>)

<|
Ops.
|>
m4_define(<|vfm_check_shape|>, <|vfm_if(vfm_alone(adapter), vf_plan_check_padded, vf_plan_check_shape)|>)

m4_define(<|vfm_op_entry|>,
<|vfm_kernels

static const vf_op vfm_op(id)_op = {
    .info.name = "vfm_op(name)",
    .info.kind = vfm_op(kind_enumerator),
    .info.result_names = {vfm_each(result, vfm_op(results), <|"vfm_result(name)"|>, <|, |>)},
    .kernel_count = vfm_op(kernels, count),
    .kernels = vfm_op(id)_kernels,vfm_if(vfm_op(named_axes), <|
    .axes = &vfm_op(names, axes),|>)
};|>)

m4_define(<|vfm_planned_call|>,
<|$1((vf_own_tensor *[]){vfm_results()},
                  vfm_op(names, call)(vf_start_plan($2), vfm_arguments))|>)

m4_define(<|vfm_op_wrappers|>,
<|static vf_status vfm_op(names, call)(vf_plan *vfm_plan, vfm_own_inputs) {
  vf_tensor *args[vfm_op(operands, count)];
vfm_each(operand, vfm_op(operands), <|vfm_try(<|vf_take_tensor(&args[vfm_operand(index)], "vfm_operand(name)", vfm_operand(c_name))|>)|>)m4_dnl
vfm_if(vfm_alone(adapter), <|vfm_if(vfm_op(self, brackets), <|  vf_drop_leading_padding(args, vfm_op(operands, count), vfm_op(results, count));
|>)|>)m4_dnl
  return vfm_op(names, plan)(vfm_plan, args[0]vfm_each(param, vfm_op(params),
    <|, vfm_if(vfm_param(operand), <|args[vfm_param(operand, index)]|>, <|vfm_converted(vfm_param(c_name))|>)|>));
}

vfm_wrapper(wrapper, <|vfm_op_parameters|>, <|vfm_results(), vfm_arguments|>, RUNNING, <|vfm_planned_call(vf_run_into, false)|>)
vfm_wrapper(shape, <|vfm_op_parameters|>, <|vfm_results(), vfm_arguments|>, PLANNING, <|vfm_planned_call(vf_give_shapes, true)|>)|>)

<|
Views.

vfm_own_packed(VALUE)  the arguments as an array of vf_value; VALUE reads vfm_param
|>
m4_define(<|vfm_own_packed|>,
<|vfm_if(vfm_op(params),
  <|(vf_value[]){vfm_each(param, vfm_op(params), <|{.vfm_param(given, member) = vfm_converted(<|$1|>)}|>, <|, |>)}|>,
  NULL)|>)
m4_define(<|vfm_direct|>, <|vfm_own_packed(<|vfm_param(c_name)|>)|>)
m4_define(<|vfm_held|>,
<|vfm_own_packed(<|vfm_if(vfm_param(own, item), <|VF_HELD(vfm_param(own, list), closure.vfm_param(c_name))|>,
  <|closure.vfm_param(c_name)|>)|>), vfm_if(vfm_op(list), closure.piece, 0)|>)

m4_define(<|vfm_view_entry|>,
<|static vf_status vfm_op(names, unpack)(vf_view_plan *plan, const vf_value *args) {
  return vfm_op(names, plan)(plan<||>vfm_all_given);
}

vfm_if(vfm_op(list), <|vfm_piece_adapter|>)

static const vf_op vfm_op(id)_op = {
    .info.name = "vfm_op(name)",
    .view.plan = vfm_op(names, unpack),
    .view.geometry = true,vfm_if(vfm_op(named_axes), <|
    .axes = &vfm_op(names, axes),|>)vfm_if(vfm_op(may_copy), <|
    .view.may_copy = true,|>)vfm_if(vfm_op(list), <|
    .info.list = true,
    .view.piece = vfm_op(id)_run,|>)
};|>)

m4_define(<|vfm_view_wrappers|>,
<|vfm_wrapper(wrapper, <|vfm_view_parameters|>, <|result, vfm_arguments<||>vfm_if(vfm_op(list), <|, piece|>)|>, PLANNING,
  <|vf_give_view(result, self, vfm_direct, vfm_if(vfm_op(list), piece, 0))|>)
vfm_if(vfm_op(list), <|vfm_wrapper(pieces, <|vfm_pieces_parameters|>, <|count, vfm_arguments|>, PLANNING,
  <|vf_give_count(count, self, vfm_direct)|>)|>)
vfm_wrapper(replay, <|vfm_replay_parameters|>, <|result, closure, base|>, PLANNING,
  <|vf_give_view(result, base, vfm_held)|>)
vfm_wrapper(inverse, <|vfm_inverse_parameters|>, <|result, closure, base, values|>, RUNNING,
  <|vf_invert_view(result, base, values, vfm_held)|>)|>)

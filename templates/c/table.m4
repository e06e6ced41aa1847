<|
An op's entry in the table: a vf_op and its array of vf_param, as <viewfold/engine.h> declares them.

vfm_member(NAME, VALUE)                      the line ".NAME = VALUE," of an initialiser
vfm_member_if(CONDITION, NAME, VALUE)        the same, or nothing
vfm_param_member_if(CONDITION, NAME, VALUE)  the same within a vf_param, with the comma before it

Write each call on a line of its own. It ends in m4_dnl, which removes the line break after it.
|>
m4_define(<|vfm_member|>, <|    .$1 = $2,
m4_dnl|>)
m4_define(<|vfm_member_if|>, <|vfm_if(<|$1|>, <|    .$2 = $3,
|>)m4_dnl|>)
m4_define(<|vfm_param_member_if|>, <|vfm_if(<|$1|>, <|,
     .$2 = $3|>)m4_dnl|>)

<|
The vf_param of vfm_param.
|>
m4_define(<|vfm_param_entry|>,
<|    {.info.name = "vfm_param(name)",
     .info.type = vfm_param(type_enumerator)m4_dnl
vfm_param_member_if(vfm_param(optional), info.optional, true)
vfm_param_member_if(vfm_param(dtype), info.dtype, <|vfm_param(dtype_enumerator)|>)
vfm_param_member_if(vfm_param(default), info.default_text, <|vfm_c_string(vfm_param(default_text))|>)
vfm_param_member_if(vfm_param(default), info.default_value, <|vfm_default|>)
vfm_param_member_if(vfm_param(choices), info.choices, <|vfm_choices|>)
vfm_param_member_if(vfm_param(operand), role, <|vfm_param(operand, role)|>)
vfm_param_member_if(vfm_case(vfm_param(role), axes, 1), is_own_dim, true)
vfm_param_member_if(vfm_case(vfm_param(role), keepdim, 1), is_keepdim, true)
vfm_param_member_if(vfm_param(seed_bit), seeds, <|vfm_param(seed_bit)|>)
vfm_param_member_if(vfm_param(min), min, <|vfm_scalar(vfm_param(min))|>)
vfm_param_member_if(vfm_param(max), max, <|vfm_scalar(vfm_param(max))|>)
vfm_param_member_if(vfm_param(added_axes), added_axes, <|vfm_param(added_axes)|>)
},
|>)

<|
The members of a vf_op: those that all have, those of an op that computes, and those of a view.
|>
m4_define(<|vfm_info_members|>,
<|vfm_member(info.name, <|"vfm_op(name)"|>)
vfm_member(info.doc, <|vfm_c_string(vfm_op(doc))|>)
vfm_member(info.kind, <|vfm_op(kind_enumerator)|>)
vfm_member(info.self_name, <|"vfm_op(self, name)"|>)
vfm_member_if(vfm_op(self, dtype_enumerator), info.self_dtype, <|vfm_op(self, dtype_enumerator)|>)
vfm_member_if(vfm_op(params), info.param_count, <|vfm_op(params, count)|>)
vfm_member(info.result_count, <|vfm_op(results, count)|>)
vfm_member(info.result_names, <|{vfm_each(result, vfm_op(results), <|"vfm_result(name)"|>, <|, |>)}|>)
vfm_member_if(vfm_op(inplace), info.inplace, true)
vfm_member_if(vfm_op(list), info.list, true)
vfm_member_if(vfm_op(named_axes), axes, <|&vfm_op(names, axes)|>)
vfm_member_if(vfm_op(params), params, <|vfm_op(id)_params|>)
|>)

m4_define(<|vfm_op_members|>,
<|vfm_member(plan, <|vfm_op(names, unpack)|>)
vfm_member(kernel_count, <|vfm_op(kernels, count)|>)
vfm_member(kernels, <|vfm_kernels_name|>)
vfm_member_if(vfm_case(vfm_op(kernel), tensor, 1), tensor, <|vfm_op(id)_run|>)
vfm_member_if(vfm_op(device), device_code, <|&vfm_device_name|>)
vfm_member_if(vfm_op(graph), graph, <|&vfm_op(names, graph)|>)
vfm_member_if(vfm_op(backward), backward, <|"vfm_op(backward)"|>)
vfm_member_if(vfm_op(gradient_of), gradient_of, <|"vfm_op(gradient_of)"|>)
|>)

m4_define(<|vfm_view_members|>,
<|vfm_member(view.plan, <|vfm_op(names, unpack)|>)
vfm_member_if(vfm_op(list), view.piece, <|vfm_op(id)_run|>)
vfm_member_if(vfm_op(geometry), view.geometry, true)
vfm_member_if(vfm_op(relative_to_storage), view.relative_to_storage, true)
vfm_member_if(vfm_op(may_copy), view.may_copy, true)
vfm_member_if(vfm_op(params), view.closure_bytes, <|sizeof(vfm_op(id)_closure)|>)
vfm_member_if(vfm_op(params), view.capture, <|vfm_op(id)_capture|>)
vfm_member(view.replay, <|vfm_op(id)_replay|>)
vfm_member_if(vfm_op(params), view.arguments, <|vfm_op(names, arguments)|>)
vfm_member_if(vfm_op(owning_params), view.free, <|vfm_op(id)_free|>)
|>)

m4_define(<|vfm_table_entry|>,
<|vfm_if(vfm_op(params), <|static const vf_param vfm_op(id)_params[] = {
vfm_each(param, vfm_op(params), <|vfm_param_entry|>)};|>)

vfm_if(vfm_op(device), <|vfm_if(vfm_is_apart, extern, static) const vf_device_code vfm_device_name;|>)

static const vf_op vfm_op(id)_op = {
vfm_info_members<||>m4_dnl
vfm_if(vfm_op(is_view), <|vfm_view_members|>, <|vfm_op_members|>)m4_dnl
vfm_member(call_native, <|vfm_op(id)_call_native|>)
vfm_member_if(vfm_op(shapes), shapes, <|vfm_c_string(vfm_op(shapes))|>)
};|>)

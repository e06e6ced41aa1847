<|
An op's entry in the table: what the engine and the bindings know about it.

vfm_line(CONDITION, NAME, VALUE)  a line ".NAME = VALUE,", if the condition holds
vfm_more(CONDITION, NAME, VALUE)  the same within an element of an array
|>
m4_define(<|vfm_more|>, <|m4_ifelse($1,,,<|,
     .$2 = $3|>)<||>|>)
m4_define(<|vfm_line|>, <|m4_ifelse($1,,,<|
    .$2 = $3,|>)<||>|>)

<|
vfm_scalar(CONSTANT)  the initialiser of a vf_scalar
|>
m4_define(<|vfm_scalar|>,
<|vfm_case(vfm_get($1, kind),
  none, <|{.kind = VF_SCALAR_NONE}|>,
  float, <|{VF_SCALAR_FLOAT, .real = vfm_get($1, literal)}|>,
  bool, <|{VF_SCALAR_BOOL, .integer = vfm_get($1, literal)}|>,
  <|{VF_SCALAR_INT, .integer = vfm_get($1, literal)}|>)|>)

<|
vfm_list(TYPE, ITEM)  the initialiser of a default list; ITEM may read vfm_item
|>
m4_define(<|vfm_list|>,
<|vfm_case(vfm_param(default, kind), none, <|{NULL, -1}|>,
  <|vfm_if(vfm_param(default, items),
    <|{(const $1[]){vfm_each(item, vfm_param(default, items), <|$2|>, <|, |>)}, vfm_param(default, count)}|>,
    <|{NULL, 0}|>)|>)|>)

<|
vfm_unless_none(NONE, OTHERWISE)
|>
m4_define(<|vfm_unless_none|>, <|vfm_case(vfm_param(default, kind), none, <|$1|>, <|$2|>)|>)

m4_define(<|vfm_default|>,
<|{.vfm_param(given, member) = vfm_case(vfm_param(given, member),
  scalar, <|vfm_scalar(vfm_param(default))|>,
  ints, <|vfm_list(int64_t, <|vfm_item(literal)|>)|>,
  floats, <|vfm_list(double, <|vfm_item(literal)|>)|>,
  axes, <|vfm_list(vf_axis, <|{.position = vfm_item(literal)}|>)|>,
  axis, <|vfm_unless_none(<|{.kind = VF_AXIS_FLATTEN}|>, <|{.position = vfm_param(default, literal)}|>)|>,
  text, <|vfm_unless_none(NULL, <|vfm_c_string(vfm_param(default, literal))|>)|>,
  dtype, <|vfm_unless_none(VF_AUTO, <|vfm_param(default, literal)|>)|>,
  <|vfm_unless_none(NULL, <|vfm_param(default, literal)|>)|>)}|>)

m4_define(<|vfm_param_entry|>,
<|    {.info.name = "vfm_param(name)"m4_dnl
vfm_more(1, info.type, <|vfm_param(type_enumerator)|>)m4_dnl
vfm_more(vfm_param(optional), info.optional, true)m4_dnl
vfm_more(vfm_param(dtype), info.dtype, <|vfm_param(dtype_enumerator)|>)m4_dnl
vfm_more(vfm_param(default), info.default_text, <|vfm_c_string(vfm_param(default_text))|>)m4_dnl
vfm_more(vfm_param(default), info.default_value, <|vfm_default|>)m4_dnl
vfm_more(vfm_param(choices), info.choices, <|vfm_choices|>)m4_dnl
vfm_more(vfm_param(operand), role, <|vfm_param(operand, role)|>)m4_dnl
vfm_more(vfm_case(vfm_param(role), axes, 1), is_own_dim, true)m4_dnl
vfm_more(vfm_case(vfm_param(role), keepdim, 1), is_keepdim, true)m4_dnl
vfm_more(vfm_param(min), min, <|vfm_scalar(vfm_param(min))|>)m4_dnl
vfm_more(vfm_param(max), max, <|vfm_scalar(vfm_param(max))|>)m4_dnl
vfm_more(vfm_param(added_axes), added_axes, <|vfm_param(added_axes)|>)},
|>)

m4_define(<|vfm_info_members|>,
<|vfm_line(1, info.name, <|"vfm_op(name)"|>)m4_dnl
vfm_line(1, info.doc, <|vfm_c_string(vfm_op(doc))|>)m4_dnl
vfm_line(1, info.kind, <|vfm_op(kind_enumerator)|>)m4_dnl
vfm_line(1, info.self_name, <|"vfm_op(self, name)"|>)m4_dnl
vfm_line(vfm_op(self, dtype_enumerator), info.self_dtype, <|vfm_op(self, dtype_enumerator)|>)m4_dnl
vfm_line(vfm_op(params), info.param_count, <|vfm_op(params, count)|>)m4_dnl
vfm_line(1, info.result_count, <|vfm_op(results, count)|>)m4_dnl
vfm_line(1, info.result_names, <|{vfm_each(result, vfm_op(results), <|"vfm_result(name)"|>, <|, |>)}|>)m4_dnl
vfm_line(vfm_op(inplace), info.inplace, true)m4_dnl
vfm_line(vfm_op(list), info.list, true)m4_dnl
vfm_line(vfm_op(params), params, <|vfm_op(id)_params|>)|>)

m4_define(<|vfm_op_members|>,
<|vfm_line(1, plan, <|vfm_op(names, unpack)|>)m4_dnl
vfm_line(1, kernel_count, <|vfm_op(kernels, count)|>)m4_dnl
vfm_line(1, kernels, <|vfm_op(id)_kernels|>)m4_dnl
vfm_line(vfm_case(vfm_op(kernel), tensor, 1), tensor, <|vfm_op(id)_run|>)m4_dnl
vfm_line(vfm_op(device), device_code, <|&vfm_op(names, device)|>)m4_dnl
vfm_line(vfm_op(backward), backward, <|"vfm_op(backward)"|>)m4_dnl
vfm_line(vfm_op(gradient_of), gradient_of, <|"vfm_op(gradient_of)"|>)|>)

m4_define(<|vfm_view_members|>,
<|vfm_line(1, view.plan, <|vfm_op(names, unpack)|>)m4_dnl
vfm_line(vfm_op(list), view.piece, <|vfm_op(id)_run|>)m4_dnl
vfm_line(vfm_op(geometry), view.geometry, true)m4_dnl
vfm_line(vfm_op(relative_to_storage), view.relative_to_storage, true)m4_dnl
vfm_line(vfm_op(may_copy), view.may_copy, true)m4_dnl
vfm_line(vfm_op(params), view.closure_bytes, <|sizeof(vfm_op(id)_closure)|>)m4_dnl
vfm_line(vfm_op(params), view.capture, <|vfm_op(id)_capture|>)m4_dnl
vfm_line(1, view.replay, <|vfm_op(id)_replay|>)m4_dnl
vfm_line(vfm_op(params), view.arguments, <|vfm_op(names, arguments)|>)m4_dnl
vfm_line(vfm_op(owning_params), view.free, <|vfm_op(id)_free|>)|>)

m4_define(<|vfm_table_entry|>,
<|vfm_if(vfm_op(params), <|static const vf_param vfm_op(id)_params[] = {
vfm_each(param, vfm_op(params), <|vfm_param_entry|>)};|>)

vfm_if(vfm_op(device), <|static const vf_device_code vfm_op(names, device);|>)

static const vf_op vfm_op(id)_op = {vfm_info_members<||>m4_dnl
vfm_if(vfm_op(is_view), <|vfm_view_members|>, <|vfm_op_members|>)m4_dnl
vfm_line(1, call_native, <|vfm_op(id)_call_native|>)
};|>)

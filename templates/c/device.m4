<|
An op's text for devices, which a back end compiles as OpenCL C or as CUDA. It has the functions of the
op's section among the vector kernels. Here they load and store their own elements, at a cursor.
|>
m4_define(<|vfm_device_loads|>,
<|vfm_each(item, vfm_body(reads), <|  const vf_<||>vfm_item(kind) vfm_item(name) = vf_load_<||>vfm_item(kind)(vf_at, vfm_item(stream));
|>)|>)

m4_define(<|vfm_device_stores|>,
<|vfm_each(item, vfm_body(writes), <|  vf_store_<||>vfm_item(kind)(vf_at, vfm_item(stream), vfm_value(vfm_item(value)));
|>)|>)

m4_define(<|vfm_device_absorbing|>,
<|typedef struct {
vfm_members(vfm_pass(step, fields))} vf_state;
VF_INLINE vf_state VF_FN(start)(const vf_cursor *vf_at, vf_context c) {
  vf_state s;
vfm_assign(vfm_pass(start, fields), s.)  return s;
}
VF_INLINE void VF_FN(step)(vf_state *s, const vf_lane *lane, const vf_cursor *vf_at, vf_context c) {
vfm_with(body, vfm_pass(step), <|vfm_device_loads<||>vfm_statements<||>vfm_assign(vfm_body(fields), s->)|>)}
VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
vfm_with(body, vfm_pass(merge), <|vfm_statements<||>vfm_assign(vfm_body(fields), s->)|>)}
|>)

m4_define(<|vfm_device_pass|>,
<|#define VF_PART pass<||>vfm_pass(number)
vfm_if(vfm_pass(absorbs), <|vfm_device_absorbing|>, <|#define VF_PREPARES
|>)VF_INLINE void VF_FN(finish)(vf_lane *lane, vfm_if(vfm_pass(absorbs), <|const vf_state *s, |>)const vf_cursor *vf_at, vf_context c) {
vfm_with(body, vfm_pass(finish), <|vfm_device_loads<||>vfm_statements<||>vfm_assign(vfm_body(kept), lane->)vfm_device_stores|>)}
#undef VF_PART
|>)

<|
vfm_device_context(INDEXED, MEMBERS, ASSIGNMENTS)
|>
m4_define(<|vfm_device_context|>,
<|vfm_flag(<|$1|>, VF_INDEXED)typedef struct {
  int64_t seen;
vfm_if(<|$1|>, <|  vf_ivec index;
|>)$2} vf_context;
VF_INLINE vf_context vf_make_context(int64_t n, const VF_GLOBAL vf_value *args) {
  vf_context c = {0};
$3  return c;
}
|>)

<|
A device's number may be a struct, so it has a function for each operator.
|>
m4_define(<|vfm_device_infix|>, <|vfm_case(vfm_get($1,of),vec,<|vfm_spell_wrapping($1)|>,<|$2|>)|>)

m4_define(<|vfm_device_formula|>,
<|m4_pushdef(<|vfm_infix|>, m4_defn(<|vfm_device_infix|>))vfm_with(code, vfm_op(code), <|m4_dnl
vfm_device_context(vfm_code(indexed), <|vfm_members(vfm_code(context, members))|>, <|vfm_fill_context|>)m4_dnl
typedef struct {
vfm_if(vfm_code(kept), <|vfm_members(vfm_code(kept))|>, <|  char nothing;
|>)} vf_lane;
vfm_each(pass, vfm_code(passes), <|vfm_device_pass|>)m4_dnl
vfm_if(vfm_code(emit), <|VF_INLINE void vf_emit(const vf_lane *lane, const vf_cursor *vf_at, vf_context c) {
vfm_with(body, vfm_code(emit), <|vfm_device_loads<||>vfm_statements<||>vfm_device_stores|>)}
|>)|>)m4_popdef(<|vfm_infix|>)|>)

m4_define(<|vfm_device_header|>,
<|vfm_choice_enums<||>m4_dnl
vfm_device_context(vfm_op(indexed), <|  int64_t n;
vfm_argument_members|>, <|  c.n = n;
vfm_each(param, vfm_op(kernel_params), <|  c.vfm_param(c_name) = vfm_resolved;
|>)|>)m4_dnl
#define VF_PART header
vfm_with_defines(<|vfm_op(device, header)|>)vfm_handwritten_streams<||>m4_dnl
vfm_case(vfm_op(form), MAP, <|#define VF_MAP
|>, POINTWISE, <|vfm_pointwise_macros|>)|>)

m4_define(<|vfm_device_code|>,
<|static const vf_device_code vfm_op(names, device) = {
vfm_member_if(vfm_op(device, pass_count), pass_count, <|vfm_op(device, pass_count)|>)
vfm_member_if(vfm_op(device, emits), emits, true)
vfm_member_if(vfm_op(scan), scans, true)
vfm_member_if(vfm_op(device, header), handwritten, true)
    .text =
        vfm_escape(<|c_lines|>, <|vfm_if(vfm_op(formula), <|vfm_device_formula|>, <|vfm_device_header|>)|>),
};|>)

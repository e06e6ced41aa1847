<|
An op's section among the vector kernels. <viewfold/detail/instance.h> explains its macros.

What goes around a handwritten header, here and in the text for devices.

vfm_with_defines(TEXT)  TEXT, with the op's defines in force
|>
m4_define(<|vfm_with_defines|>,
<|vfm_each(define, vfm_op(defines), <|#define vfm_define(name) vfm_define(value)
|>)$1<||>vfm_each(define, vfm_op(defines), <|#undef vfm_define(name)
|>)|>)

m4_define(<|vfm_argument_members|>,
<|vfm_each(param, vfm_op(kernel_params), <|  vfm_param(resolved, c)vfm_param(c_name);
|>)|>)

m4_define(<|vfm_context|>,
<|typedef struct {
  int64_t n, seen;
vfm_if(vfm_op(indexed), <|  vf_ivec index;
|>)vfm_argument_members} vf_context;

VF_INLINE vf_context VF_OWN(context)(int64_t n, const $1<||>vf_value *args) {
  vf_context c = {0};
  c.n = n;
vfm_each(param, vfm_op(kernel_params), <|  c.vfm_param(c_name) = vfm_resolved;
|>)  return c;
}
|>)

m4_define(<|vfm_included_header|>, <|vfm_with_defines(<|#include <<||>vfm_op(header)>
|>)|>)

m4_define(<|vfm_formula_comment|>,
<|vfm_c_comment(<|vfm_if(vfm_op(derived), <|The gradient of:
|>)vfm_each(source, vfm_op(formula_lines), <|vfm_source(text)|>, <|
|>)|>)|>)

<|
The loops, which read vfm_loops.

vfm_loop(RECORD)  a vf_loop
|>
m4_define(<|vfm_functions|>,
<|vfm_if(vfm_loops(carries), <|VF_INLINE VF_OWN(lane) VF_OWN(lane_of)(const vf_block *block, int64_t row) {
  VF_OWN(lane) lane;
  vf_spread_lane(&lane, sizeof lane, block, row);
  return lane;
}

|>)vfm_each(function, vfm_loops(functions), <|vfm_if(vfm_op(formula), VF_FORMULA_LOOP, VF_LOOP) void VF_OWN(vfm_function(name))(m4_dnl
vfm_case(vfm_function(role), merge, <|void *into, void *from, int64_t count, |>)const vf_block *block) {
vfm_statements(vfm_function(body))}

|>)|>)

m4_define(<|vfm_loop|>,
<|{vfm_if(vfm_get($1, rows), <|VF_OWN(vfm_get($1, rows))|>, NULL), VF_OWN(vfm_get($1, columns)), m4_dnl
{vfm_get($1, computing), vfm_get($1, keeping)}, vfm_get($1, writes)}|>)

m4_define(<|vfm_passes|>,
<|static const vf_pass VF_OWN(passes)[] = {
vfm_each(pass, vfm_loops(passes), <|    {vfm_if(vfm_pass(absorb), <|.state_bytes = sizeof(VF_OWN(vfm_pass(state))),
     .group = vf_group(vfm_pass(group)),
     .absorb = vfm_loop(vfm_pass(absorb)),
     .collapse = VF_OWN(vfm_pass(collapse)),
     .merge = VF_OWN(vfm_pass(merge)),
     |>)vfm_if(vfm_pass(settles), <|.any_members = vfm_pass(settles, any), .all_members = vfm_pass(settles, all),
     |>).finish = vfm_loop(vfm_pass(finish))},
|>)};
|>)

m4_define(<|vfm_loops_members|>,
<|vfm_member(converts, VF_CONVERTS)
vfm_member(integer_streams, <|vfm_loops(integer_streams)|>)
vfm_member(mask_streams, <|vfm_loops(mask_streams)|>)
vfm_member_if(vfm_loops(passes), pass_count, <|vfm_loops(passes, count)|>)
vfm_member_if(vfm_loops(passes), passes, <|VF_OWN(passes)|>)
vfm_member_if(vfm_loops(carries), lane_bytes, <|sizeof(VF_OWN(lane))|>)
vfm_member_if(vfm_loops(emit), emit, <|vfm_loop(vfm_loops(emit))|>)
vfm_member_if(vfm_loops(kept), kept_count, <|vfm_loops(kept, count)|>)
vfm_member_if(vfm_loops(kept), homes, <|{vfm_each(kept, vfm_loops(kept), <|vfm_kept(home)|>, <|, |>)}|>)
vfm_member_if(vfm_op(scan), scan_bytes, <|sizeof(vf_state)|>)
vfm_member_if(vfm_op(regroups), regroups, true)
vfm_member_if(vfm_loops(indexed), indexed, true)
|>)

<|
vfm_loops_entry(MEMBERS)  the op's vf_loops. A skeleton that is not filled in yet defines VF_UNWRITTEN.
|>
m4_define(<|vfm_loops_entry|>,
<|static const vf_loops VF_OWN(loops) = {
vfm_if(vfm_op(header), <|#ifndef VF_UNWRITTEN
|>)    .width = VF_WIDTH,
vfm_if(vfm_op(header), <|#endif
#undef VF_UNWRITTEN
|>)    .numbers = VF_PLAIN_DTYPE,
    .integers = VF_INTEGERS_DTYPE,
$1};
|>)

m4_define(<|vfm_lane_section|>,
<|vfm_included_header

vfm_lane_adapter(<|static VF_TARGET vf_status VF_OWN(lane)|>, <|VF_FN(vfm_op(id))|>, vf_number)
vfm_loops_entry(<|    .lane = VF_OWN(lane),
|>)|>)

m4_define(<|vfm_vector_section|>,
<|#define VF_CONVERTS vfm_if(vfm_op(is_wide), <|vfm_if(vfm_op(scan), VF_HALF_WIDTH, <|(VF_HALF_WIDTH | VF_SHORT_FLOATS)|>)|>,
  <|vfm_if(vfm_op(scan), 0, <|vfm_if(vfm_op(stores_bytes), <|(VF_SHORT_FLOATS | VF_BYTE_RESULTS)|>, VF_SHORT_FLOATS)|>)|>)

vfm_if(vfm_op(formula), <|VF_BEGIN_FORMULA|>, <|vfm_context
vfm_included_header<||>vfm_case(vfm_op(kernel), fold, <|VF_CHECK_STATE(vf_state);|>)|>)

vfm_with(loops, vfm_op(loops), <|vfm_shared_parts<||>vfm_functions<||>vfm_if(vfm_loops(passes), <|vfm_passes|>)
vfm_loops_entry(<|vfm_loops_members|>)|>)
vfm_if(vfm_op(formula), <|VF_END_FORMULA
|>)#undef VF_CONVERTS
|>)

<|
The loops of a formula that needs more than passes, which read vfm_nests.
|>
m4_define(<|vfm_nest_function|>,
<|VF_FORMULA_LOOP void VF_OWN(vfm_function(name))(vf_nest *nest) {
vfm_statements(vfm_function(body))}

vfm_if(vfm_function(buffers), <|static const vf_nest_buffer VF_OWN(vfm_function(name)_buffers)[] = {
vfm_each(buffer, vfm_function(buffers), <|    {vfm_buffer(factor) * sizeof(vfm_type(vfm_buffer(type))), vfm_buffer(axes), vfm_buffer(blocks)}, m4_dnl
/* vfm_buffer(name)[vfm_buffer(whole)] */
|>)};

|>)|>)

m4_define(<|vfm_nests_section|>,
<|VF_BEGIN_FORMULA

vfm_with(nests, vfm_op(nests), <|vfm_each(function, vfm_nests(functions), <|vfm_nest_function|>)m4_dnl
static const vf_nests VF_OWN(nests) = {
vfm_each(function, vfm_nests(functions), <|    .vfm_function(name) = {VF_OWN(vfm_function(name)), m4_dnl
vfm_if(vfm_function(buffers), <|vfm_function(buffers, count), VF_OWN(vfm_function(name)_buffers)|>, <|0, NULL|>)},
|>)m4_dnl
vfm_member(split, <|vfm_nests(split)|>)
vfm_member(busiest, <|vfm_nests(busiest)|>)
vfm_if(vfm_nests(favours_across), <|    .favours_across = true,
|>)m4_dnl
vfm_if(vfm_nests(loose_operands), <|    .loose_dtypes = VF_SHORT_FLOATS,
vfm_member(loose_operands, <|vfm_nests(loose_operands)|>)
|>)m4_dnl
vfm_member(narrow_operands, <|vfm_nests(narrow_operands)|>)
vfm_member(integer_results, <|vfm_nests(integer_results)|>)
vfm_member(scattered_results, <|vfm_nests(scattered_results)|>)
};|>)

vfm_loops_entry(<|    .nests = &VF_OWN(nests),
|>)
VF_END_FORMULA
|>)

m4_define(<|vfm_section|>,
<|/* ---- vfm_op(name) ---- */

vfm_if(vfm_op(formula), <|vfm_formula_comment
|>)#if vfm_each(number, vfm_op(numbers), <|VF_NUMBER_IS(vfm_number(name))|>, <| || |>)
#define VF_OP vfm_op(id)_kernel
vfm_case(vfm_op(kernel), lane, <|vfm_lane_section|>,
  <|vfm_if(vfm_op(nests), <|vfm_nests_section|>, <|vfm_vector_section|>)|>)#undef VF_OP
#endif
|>)

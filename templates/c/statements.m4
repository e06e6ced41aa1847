<|
The statements of the loop IR, which gen/viewfold/loops/ir.lua lists. Each kind has a macro vfm_do_KIND,
which reads vfm_statement and writes whole lines, each after vfm_indent.

vfm_statements(LIST)  spells them, one level further in
vfm_declared(RECORD)  its type and its name
|>
m4_define(<|vfm_indent|>, <||>)
m4_define(<|vfm_statements|>,
<|m4_pushdef(<|vfm_indent|>, m4_defn(<|vfm_indent|>)<|  |>)m4_dnl
vfm_each(statement, $1, <|vfm_indent<||>m4_indir(<|vfm_do_|>vfm_statement(does))
|>)m4_popdef(<|vfm_indent|>)|>)

m4_define(<|vfm_type|>,
<|vfm_case($1, vec, vf_vec, int, int64_t, port, vf_port, ivec, vf_ivec, mask, vf_mask, real, double,
  bool, bool, context, vf_context, item, vf_item, offset, vf_offset, slots, unsigned, total, vf_total,
  element, vf_element, shorts, vf_shorts, int8s, vf_int8s, dots, vf_dots, number, vf_number,
  dtype, vf_dtype,
  <|m4_ifelse(m4_regexp($1, <|^u?int|>), 0, $1_t, <|VF_OWN($1)|>)|>)|>)
m4_define(<|vfm_declared|>, <|vfm_type($1(type)) vfm_if($1(pointer), *)$1(name)|>)
m4_define(<|vfm_part|>, <|vfm_value(vfm_statement($1))|>)
m4_define(<|vfm_body|>,
<|vfm_if(vfm_statement(one_line), <|vfm_each(statement, vfm_statement(body), <|m4_indir(<|vfm_do_|>vfm_statement(does))|>)|>,
  <|vfm_braced(body)|>)|>)
m4_define(<|vfm_braced|>, <|{
vfm_statements(vfm_statement($1))vfm_indent}|>)

<|
The size of a group is a constant, so that it can size an array.
|>
m4_define(<|vfm_do_let|>,
<|m4_ifelse(vfm_statement(type), group, <|enum { vfm_statement(name) = vfm_part(value) };|>,
  <|vfm_if(vfm_statement(varies), <||>, <|const |>)vfm_declared(<|vfm_statement|>) = vfm_part(value);|>)|>)

m4_define(<|vfm_do_buffer|>,
<|vfm_if(vfm_statement(shared), <|VF_SHARED |>)vfm_declared(<|vfm_statement|>)vfm_if(vfm_statement(count), <|[vfm_part(count)]|>);|>)

m4_define(<|vfm_do_zeroed|>, <|vfm_declared(<|vfm_statement|>)[vfm_part(count)] = {0};|>)

m4_define(<|vfm_do_assign|>, <|vfm_part(target) = vfm_part(value);|>)

<|
vfm_access(VERB)  the function that moves a group, a vector or an element, and its first arguments
|>
m4_define(<|vfm_access|>,
<|vf_$1_<||>vfm_if(vfm_statement(kept), kept_)vfm_statement(type)vfm_if(vfm_statement(single), _element)vfm_if(vfm_statement(count), s)|>)
m4_define(<|vfm_place|>, <|vfm_part(port), vfm_values(vfm_statement(at))|>)

m4_define(<|vfm_do_load|>,
<|vfm_if(vfm_statement(count), <|vfm_access(load)(vfm_statement(name), vfm_part(count), vfm_place);|>,
  <|vfm_if(vfm_statement(declares), <|const vfm_type(vfm_statement(type)) |>)vfm_statement(name) = vfm_access(load)(vfm_place);|>)|>)

m4_define(<|vfm_do_store|>,
<|vfm_access(store)(vfm_place, vfm_statement(name)vfm_if(vfm_statement(count), <|, vfm_part(count)|>));|>)

m4_define(<|vfm_do_for|>,
<|vfm_case(vfm_statement(kind), unrolled, <|VF_UNROLL for (int|>, <|for (int64_t|>) vfm_statement(name) = vfm_part(first); m4_dnl
vfm_statement(name) < vfm_part(bound); m4_dnl
vfm_statement(name)vfm_if(vfm_statement(step), <| += vfm_part(step)|>, <|vfm_if(vfm_statement(doubles), <| *= 2|>, ++)|>)) vfm_body|>)

m4_define(<|vfm_do_if|>,
<|if (vfm_part(value)) vfm_body<||>vfm_if(vfm_statement(otherwise), <| else vfm_braced(otherwise)|>)|>)

m4_define(<|vfm_do_block|>, <|vfm_braced(body)|>)
m4_define(<|vfm_do_call|>, <|vfm_part(value);|>)
m4_define(<|vfm_do_return|>, <|return vfm_part(value);|>)
m4_define(<|vfm_do_stop|>, <|return;|>)
m4_define(<|vfm_do_break|>, <|break;|>)
m4_define(<|vfm_do_barrier|>, <|VF_BARRIER();|>)

<|
What the host's loops and a device's have in common, which reads vfm_loops: the structs, and the function
that merges two states.
|>
m4_define(<|vfm_shared_parts|>,
<|vfm_each(struct, vfm_loops(structs), <|typedef vfm_if(vfm_struct(members), <|struct {
vfm_each(field, vfm_struct(members), <|  vfm_declared(<|vfm_field|>);
|>)}|>, vf_state) VF_OWN(vfm_struct(name));

|>)vfm_if(vfm_op(formula), <||>, <|vfm_if(vfm_loops(merges), <|VF_INLINE vf_state VF_OWN(zeroed)(void) {
  const vf_state state = {0};
  return state;
}

|>)|>)vfm_each(function, vfm_loops(merges), <|VF_INLINE void VF_OWN(vfm_function(name))(m4_dnl
vfm_each(param, vfm_function(params), <|vfm_declared(<|vfm_param|>)|>, <|, |>)) {
vfm_statements(vfm_function(body))}

|>)|>)

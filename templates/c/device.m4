<|
An op's text for devices, which a back end compiles as OpenCL C or as CUDA. It reads vfm_loops.

A device's number may be a struct, so it has a function for each operator.
|>
m4_define(<|vfm_device_infix|>, <|vfm_case(m4_indir($1.of),vec,<|vfm_spell_wrapping($1)|>,<|$2|>)|>)

m4_define(<|vfm_device_text|>,
<|m4_pushdef(<|vfm_infix|>, m4_defn(<|vfm_device_infix|>))m4_dnl
vfm_if(vfm_loops(header), <|vfm_choice_enums<||>vfm_context(<|VF_GLOBAL |>)vfm_with_defines(<|vfm_loops(header)|>)|>)m4_dnl
vfm_shared_parts<||>m4_dnl
VF_KERNEL vf_run(VF_CALL<||>vfm_each(stream, vfm_loops(streams), <|, VF_BUFFER(vfm_stream(index))|>)) {
vfm_statements(vfm_loops(body))}
m4_popdef(<|vfm_infix|>)|>)

m4_define(<|vfm_device_code|>,
<|vfm_with(loops, vfm_op(device), <|vfm_if(vfm_is_apart, <||>, <|static |>)const vf_device_code vfm_device_name = {
vfm_member_if(vfm_loops(pass_count), pass_count, <|vfm_loops(pass_count)|>)
vfm_member_if(vfm_loops(emits), emits, true)
vfm_member_if(vfm_op(scan), scans, true)
vfm_member_if(vfm_loops(header), handwritten, true)
    .lines = (const char *const[]){
        vfm_escape(<|c_lines|>, <|vfm_device_text|>)
        NULL},
};|>)|>)

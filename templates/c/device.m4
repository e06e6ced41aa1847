<|
An op's texts for devices, which a back end compiles as OpenCL C or as CUDA. There is one for each
stage. They read vfm_loops.

A device's number may be a struct, so it has a function for each operator.
|>
m4_define(<|vfm_device_infix|>, <|vfm_case(m4_indir($1.of),vec,<|vfm_spell_wrapping($1)|>,<|$2|>)|>)
m4_define(<|vfm_spell_global|>, <|VF_AS(vfm_type(m4_indir($1.type)), vfm_a($1))|>)
m4_define(<|vfm_spell_shared|>, <|VF_SHARED_AS(vfm_type(m4_indir($1.type)), vfm_a($1))|>)
m4_define(<|vfm_spell_pointing|>, <|&vfm_spell_global($1)|>)

m4_define(<|vfm_device_text|>,
<|m4_pushdef(<|vfm_infix|>, m4_defn(<|vfm_device_infix|>))m4_dnl
vfm_if(vfm_loops(header), <|vfm_choice_enums<||>vfm_context(<|VF_GLOBAL |>)vfm_with_defines(<|vfm_loops(header)|>)vfm_shared_parts|>)m4_dnl
VF_KERNEL vf_run(VF_CALL<||>vfm_each(stream, vfm_loops(streams), <|, VF_BUFFER(vfm_stream(index))|>)) {
m4_pushdef(<|vfm_declared|>, m4_defn(<|vfm_declared_on_device|>))vfm_statements(vfm_stage(body))m4_popdef(<|vfm_declared|>)}
m4_popdef(<|vfm_infix|>)|>)
m4_define(<|vfm_declared_on_device|>, <|vfm_if($1(pointer), <|VF_GLOBAL vfm_type($1(type)) *|>, <|vfm_type($1(type)) |>)$1(name)|>)

m4_define(<|vfm_stage_member|>, <|vfm_if($1, <|
         .$2 = $3,|>)|>)

m4_define(<|vfm_device_stage|>,
<|        {.rows = vfm_stage(rows), .shared = vfm_stage(shared), .results = vfm_stage(results), .gradient = vfm_stage(gradient),m4_dnl
vfm_stage_member(vfm_stage(guide), guide, <|{vfm_stage(guide, stream), vfm_stage(guide, row), vfm_stage(guide, along)}|>)m4_dnl
vfm_stage_member(vfm_stage(has_parts), has_parts, true)m4_dnl
vfm_stage_member(vfm_stage(pass_count), pass_count, <|vfm_stage(pass_count)|>)m4_dnl
vfm_stage_member(vfm_stage(cells), cells, <|vfm_stage(cells)|>)m4_dnl
vfm_stage_member(vfm_stage(emits), emits, true)
         .lines = (const char *const[]){
            vfm_escape(<|c_lines|>, <|vfm_device_text|>)
            NULL}},
|>)

m4_define(<|vfm_device_buffer|>,
<|        {vfm_buffer(axes), vfm_buffer(stage), vfm_buffer(gradient), vfm_if(vfm_buffer(of_integers), true, false)},
|>)

m4_define(<|vfm_device_code|>,
<|vfm_with(loops, vfm_op(device), <|vfm_if(vfm_is_apart, <||>, <|static |>)const vf_device_code vfm_device_name = {
vfm_member_if(vfm_op(scan), scans, true)
vfm_member_if(vfm_loops(header), handwritten, true)
vfm_member_if(vfm_loops(checks_positions), checks_positions, true)
vfm_member_if(vfm_loops(integer_operands), integer_operands, <|vfm_loops(integer_operands)|>)
vfm_member_if(vfm_loops(buffers), buffer_count, <|vfm_loops(buffers, count)|>)
vfm_member_if(vfm_loops(buffers), buffers, <|(const vf_device_buffer[]){
vfm_each(buffer, vfm_loops(buffers), <|vfm_device_buffer|>)    }|>)
    .stage_count = vfm_loops(stages, count),
    .stages = (const vf_device_stage[]){
vfm_each(stage, vfm_loops(stages), <|vfm_device_stage|>)    },
};|>)|>)

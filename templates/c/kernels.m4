<|
How a module's kernels are declared and compiled, for the library and where it stands alone.

vfm_choice_enums          the numbers that the kernels of vfm_op get for its choices
vfm_kernel_declarations   the functions of vfm_op that are written by hand
vfm_sections              the end of NAME_kernels.h
vfm_compile_sections      the part of NAME.c that includes those
|>
m4_define(<|vfm_choice_enums|>,
<|vfm_each(param, vfm_op(params), <|vfm_if(vfm_param(choices),
<|enum { vfm_each(choice, vfm_param(choices), <|vfm_choice(symbol)|>, <|, |>) };
|>)|>)|>)

m4_define(<|vfm_kernel_declarations|>,
<|vfm_case(vfm_op(kernel),
lane, <|vfm_if(vfm_op(header), <||>, <|vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_each(kernel, vfm_op(kernels), <|vfm_lane_signature;
|>)|>)|>,
tensor, <|vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_if(vfm_op(shape), <|vfm_shape_signature;
|>)vfm_tensor_signature;
|>,
view, <|vfm_if(vfm_op(geometry), <|vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_if(vfm_op(list), <|vfm_count_signature;
|>)vfm_geometry_signature;
|>)|>)|>)

m4_define(<|vfm_sections|>,
<|vfm_if(vfm_module(numbers), <|
vfm_c_comment(<|The vector kernels. vfm_module(name).c includes this file again for each type of number and instruction set, and <viewfold/detail/instance.h> explains the macros.|>)
#ifdef VF_NUMBER
#include <viewfold/detail/begin_kernels.h>

vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(numbers), <|vfm_section|>)
|>)

#include <viewfold/detail/end_kernels.h>
#endif
|>)|>)

m4_define(<|vfm_compile_sections|>,
<|vfm_if(vfm_module(numbers), <|/* ==== The vector kernels, for each type of number and instruction set ==== */
vfm_each(number, vfm_module(numbers), <|
#define VF_NUMBER vfm_number(name)
vfm_case(vfm_number(name), extended, <|vfm_compile(scalar)|>, <|vfm_compile(baseline)vfm_compile(avx2)vfm_compile(avx512)|>)#undef VF_NUMBER
|>)|>)|>)

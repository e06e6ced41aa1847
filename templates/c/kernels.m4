<|
How a module's kernels are declared and compiled, for the library and where it stands alone.

vfm_choice_enums          the numbers that the kernels of vfm_op get for its choices
vfm_kernel_declarations   the functions of vfm_op that are written by hand
vfm_sections              the end of NAME_kernels.h
vfm_compile_sections      the part of NAME.c that includes those
vfm_stock_files           what takes their place in the library's own modules
|>
m4_define(<|vfm_choice_enums|>,
<|vfm_each(param, vfm_op(params), <|vfm_if(vfm_param(choices),
<|enum { vfm_each(choice, vfm_param(choices), <|vfm_choice(symbol)|>, <|, |>) };
|>)|>)|>)

<|
A module that stands alone may have the stock lane kernels and views, and keeps them to itself.
|>
m4_define(<|vfm_linkage|>, <|vfm_if(vfm_module(stock), <|VF_INTERNAL |>)|>)

m4_define(<|vfm_kernel_declarations|>,
<|vfm_case(vfm_op(kernel),
lane, <|vfm_if(vfm_op(header), <||>, <|vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_each(kernel, vfm_op(kernels), <|vfm_linkage<||>vfm_lane_signature;
|>)|>)|>,
tensor, <|vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_if(vfm_op(shape), <|vfm_shape_signature;
|>)vfm_tensor_signature;
|>,
view, <|vfm_if(vfm_op(geometry), <|vfm_if(vfm_op(formula)vfm_op(stock), <||>, <|vfm_c_comment(<|vfm_op(name): vfm_op(doc)|>)
vfm_if(vfm_op(list), <|vfm_linkage<||>vfm_count_signature;
|>)vfm_linkage<||>vfm_geometry_signature;
|>)|>)|>)|>)

m4_define(<|vfm_sections|>,
<|vfm_if(vfm_module(numbers), <|
vfm_c_comment(<|The vector kernels. vfm_module(name).c includes this file again for each type of number and instruction set, and <viewfold/detail/instance.h> explains the macros.|>)
#ifdef VF_NUMBER
vfm_if(vfm_module(has_nests), <|#define VF_HAS_NESTS
|>)#include <viewfold/detail/begin_kernels.h>

vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(numbers), <|vfm_section|>)
|>)

#include <viewfold/detail/end_kernels.h>
#endif
|>)|>)

<|
vfm_instances(NUMBERS, FILE)  includes FILE for each of those types of number, and each instruction set
|>
m4_define(<|vfm_instances|>,
<|vfm_each(number, $1, <|
#define VF_NUMBER vfm_number(name)
vfm_case(vfm_number(name), extended, <|vfm_compile(scalar, <|$2|>)|>,
  <|vfm_compile(baseline, <|$2|>)vfm_compile(avx2, <|$2|>)vfm_compile(avx512, <|$2|>)|>)#undef VF_NUMBER
|>)|>)

m4_define(<|vfm_compile|>, <|#define VF_ISA $1
#include "$2"
|>)

m4_define(<|vfm_compile_sections|>,
<|vfm_if(vfm_module(numbers), <|/* ==== The vector kernels, for each type of number and instruction set ==== */
vfm_instances(vfm_module(numbers), <|vfm_module(name)_kernels.h|>)|>)|>)

m4_define(<|vfm_quiet_warnings|>,
<|/* The engine calls each kind of function with the same arguments, needed or not. A formula
 * may test x ~= x, which is pointless only in its kernels of integers. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#endif
vfm_quiet_masks|>)

m4_define(<|vfm_quiet_masks|>,
<|#if defined(__clang__) && __clang_major__ >= 14 /* Masks are joined by & also where they are bools. */
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif
|>)

<|
Each stock op has its kernels in two files of its own, so that a change to one op compiles no other's.

vfm_file(NAME)      starts another output
vfm_is_apart        whether the kernels of vfm_op are in such files
vfm_linked(NAME)    the name of one of its objects, which those files export
|>
m4_define(<|vfm_file|>, <|
$1
vfm_banner(NAME_kernels.h.m4)|>)
m4_define(<|vfm_is_apart|>, <|vfm_if(vfm_module(stock), <|vfm_op(numbers)|>)|>)
m4_define(<|vfm_linked|>, <|vfm_if(vfm_is_apart, vf_stock_)$1|>)
m4_define(<|vfm_kernels_name|>, <|vfm_linked(<|vfm_op(id)_kernels|>)|>)
m4_define(<|vfm_device_name|>, <|vfm_linked(<|vfm_op(names, device)|>)|>)

m4_define(<|vfm_stock_files|>,
<|vfm_each(op, vfm_module(ops), <|vfm_if(vfm_is_apart, <|vfm_file(<|kernels/vfm_op(id).h|>)
vfm_if(vfm_op(nests), <|#define VF_HAS_NESTS
|>)#include <viewfold/detail/begin_kernels.h>

vfm_section
#include <viewfold/detail/end_kernels.h>
vfm_file(<|kernels/vfm_op(id).c|>)
#include <viewfold/engine.h>

vfm_quiet_warnings
vfm_choice_enums
vfm_instances(vfm_op(numbers), <|vfm_op(id).h|>)
vfm_kernel_table

vfm_if(vfm_op(device), <|vfm_device_code|>)
|>)|>)|>)

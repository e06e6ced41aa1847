vfm_banner(NAME_kernels.h.m4)
#ifndef vfm_module(kernels_guard)
#define vfm_module(kernels_guard)

#include <viewfold/kernel.h>

#include "vfm_module(name).h"

VF_BEGIN_DECLS

vfm_each(op, vfm_module(ops), <|
vfm_case(vfm_op(kernel),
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

VF_END_DECLS

#endif
vfm_if(vfm_module(numbers), <|
vfm_c_comment(<|The vector kernels. vfm_module(name).c includes this file again for each type of number and instruction set, and <viewfold/detail/instance.h> explains the macros.|>)
#ifdef VF_NUMBER
#include <viewfold/detail/begin_kernels.h>

vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(numbers), <|vfm_section|>)
|>)

#include <viewfold/detail/end_kernels.h>
#endif
|>)

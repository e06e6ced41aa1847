m4_divert(1)m4_dnl
vfm_each_launch(<|vfm_launch_kernels<||>vfm_plan_definition<||>vfm_launcher|>, <|vfm_op_heading|>)
m4_divert(0)m4_dnl
vfm_banner(NAME.cu.m4)
#include "vfm_module(name)_cuda.h"

#include <math.h>

#ifdef __USE_FAST_MATH__
#error "these kernels need IEEE arithmetic: compile this file without --use_fast_math"
#endif

vfm_group_size(1024)

#define VF_INLINE static __host__ __device__ inline

vfm_used_helpers

m4_undivert(1)

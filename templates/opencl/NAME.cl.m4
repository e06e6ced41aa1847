m4_divert(1)m4_dnl
vfm_each_launch(<|vfm_launch_kernels|>, <|vfm_op_heading|>)
m4_divert(0)m4_dnl
vfm_banner(NAME.cl.m4)

/* Each value must be rounded as it is written, or two passes could disagree about it. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef __FAST_RELAXED_MATH__
#error "these kernels need IEEE arithmetic: build this file without -cl-fast-relaxed-math"
#endif

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

vfm_group_size(256, <|. vfm_module(name)_opencl.c must have the same|>)

typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define vfm_status(ERR_INDEX) 2

#define VF_INLINE static inline

vfm_used_helpers

m4_undivert(1)

/* All that differs between OpenCL C and CUDA, and what kernels expect of C's own headers. The
 * library defines a few macros before this file: see "source.c". */

#ifdef __CUDACC__
#define VF_KERNEL extern "C" __global__ void __launch_bounds__(VF_GROUP_SIZE)
#define VF_INLINE static __device__ __forceinline__
#define VF_OUT_OF_LINE static __device__ __noinline__
#define VF_GLOBAL
#define VF_LOCAL
#define VF_SHARED __shared__
#define VF_GROUP_ID ((int64_t)blockIdx.x)
#define VF_ITEM_ID ((int)threadIdx.x)
#define VF_ITEM_COUNT ((int)blockDim.x)
#define VF_BARRIER() __syncthreads()

/* nvcc has the C library's headers, and NVRTC has none. */
#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#else
#include <float.h>
#include <stdint.h>
#endif

/* A product that is rounded before its next use. CUDA never fuses these into a multiply-add. */
VF_INLINE float vf_unfused_product(float a, float b) { return __fmul_rn(a, b); }
VF_INLINE double vf_unfused_product(double a, double b) { return __dmul_rn(a, b); }

#else
#pragma OPENCL FP_CONTRACT OFF
#if VF_HAS_FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef char int8_t;
typedef long int64_t;
typedef unsigned long uint64_t;

#define VF_KERNEL __kernel void
#define VF_INLINE static inline
#define VF_OUT_OF_LINE static __attribute__((noinline))
#define VF_GLOBAL __global
#define VF_LOCAL __local
#define VF_SHARED __local
#define VF_GROUP_ID ((int64_t)get_group_id(0))
#define VF_ITEM_ID ((int)get_local_id(0))
#define VF_ITEM_COUNT ((int)get_local_size(0))
#define VF_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define vf_unfused_product(a, b) ((a) * (b))

VF_INLINE void vf_copy_bytes(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; i++) ((char *)to)[i] = ((const char *)from)[i];
}
#define memcpy vf_copy_bytes

/* A driver may define the built-in function `step` as a macro, which would break VF_FN(step). */
#undef step

/* Keywords of OpenCL that are ordinary names in C, and so in a formula or a header. */
#define constant vf_word_constant
#define generic vf_word_generic
#define global vf_word_global
#define half vf_word_half
#define kernel vf_word_kernel
#define local vf_word_local
#define pipe vf_word_pipe
#define read_only vf_word_read_only
#define read_write vf_word_read_write
#define write_only vf_word_write_only
#define vec_step vf_word_vec_step
#endif

/* From here on, `double` is the widest float that the device has. */
#if !VF_HAS_FLOAT64
#define double float
#undef DBL_MAX
#define DBL_MAX FLT_MAX
#endif

#ifndef INT64_MAX
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;

#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MAX 0x7fffffffffffffff
#define INT64_MIN (-INT64_MAX - 1)
#endif

#define VF_ALWAYS_INLINE VF_INLINE
#define VF_JOIN(a, b) VF_PASTE(a, b)
#define VF_PASTE(a, b) a##_##b

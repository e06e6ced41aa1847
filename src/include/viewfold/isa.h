/* Compiling a piece of code once per instruction set, and picking the copy for the set in use.
 * Each set is reached through a function attribute, so one source file holds them all and needs no
 * compiler flag. <viewfold/each_isa.h> does the compiling, and docs/kernels.md has an example. */
#ifndef VIEWFOLD_ISA_H
#define VIEWFOLD_ISA_H

#include <viewfold/base.h>

VF_BEGIN_DECLS

/* The rank of the set in use, which vf_isa_name names: 0 for the baseline, and on x86-64 1 for AVX2
 * and 2 for AVX-512. Each set includes those before it, and a later release may add higher ones. */
VF_API int vf_isa(void);

VF_END_DECLS

/* Pastes `a`, an underscore and `b`, after expanding them. */
#define VF_JOIN(a, b) VF_JOIN_EXPANDED(a, b)
#define VF_JOIN_EXPANDED(a, b) a##_##b

/* In code that is compiled per set, this names the set's own copy of a function, object or type. */
#define VF_ISA_NAME(name) VF_JOIN(name, VF_ISA)

/* VF_ISA_PICK(name) is the address of the copy for the set in use. VF_X86 is 1 if there are copies
 * for AVX2 and AVX-512. The baseline needs no attribute: it has 16-byte vectors, which are SSE2 on
 * x86-64 and NEON on AArch64. VF_BASELINE_ONLY makes a test build quick to compile: the library,
 * or a module, then has the baseline alone. */
#define VF_TARGET_baseline
#if defined(__GNUC__) && defined(__x86_64__) && !defined(VF_BASELINE_ONLY)
#define VF_X86 1
#define VF_ISA_PICK(name)                                           \
  (VF_DETAIL_PICKS_AVX512 && vf_isa() >= 2 ? &VF_JOIN(name, avx512) \
   : vf_isa() >= 1                         ? &VF_JOIN(name, avx2)   \
                                           : &VF_JOIN(name, baseline))
#ifndef VF_DETAIL_PICKS_AVX512
#define VF_DETAIL_PICKS_AVX512 1 /* a module that stands alone saves room with 0 */
#endif
#define VF_TARGET_avx2 __attribute__((target("avx2,fma,f16c,bmi,bmi2,popcnt")))
#define VF_TARGET_avx512 \
  __attribute__((target("avx2,fma,f16c,bmi,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")))
#else
#define VF_X86 0
#define VF_ISA_PICK(name) (&VF_JOIN(name, baseline))
#endif

#ifdef __GNUC__
#define VF_ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define VF_NOINLINE __attribute__((noinline))
#else
#define VF_ALWAYS_INLINE static inline
#define VF_NOINLINE
#endif

/* Stands before a loop of up to 16 steps. VF_NO_UNROLL is for builds under a sanitizer, whose loops
 * would take minutes to unroll. */
#if defined(__GNUC__) && !defined(VF_NO_UNROLL)
#define VF_UNROLL _Pragma("GCC unroll 16")
#else
#define VF_UNROLL
#endif

/* Picks slots of two vectors by constant indices. `integers` is a vector type of their shape. */
#ifdef __clang__
#define VF_SHUFFLE(integers, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define VF_SHUFFLE(integers, a, b, ...) __builtin_shuffle(a, b, (integers){__VA_ARGS__})
#endif

#endif

/* The instruction sets that loops are compiled for. Each is reached through a function attribute,
 * so one source file holds them all and needs no compiler flag. */
#ifndef VIEWFOLD_DETAIL_ISA_H
#define VIEWFOLD_DETAIL_ISA_H

#ifdef __GNUC__
#define VF_ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define VF_UNROLL _Pragma("GCC unroll 16")
#define VF_PREFETCH(address) __builtin_prefetch((const void *)(address))
#else
#define VF_ALWAYS_INLINE static inline
#define VF_UNROLL
#define VF_PREFETCH(address) (void)(address)
#endif

/* The processor's own prefetcher stops at each page, and falls behind a busy loop. So loops ask for
 * each cache line this many bytes before they read it. */
#define VF_AHEAD 4096

/* Picks lanes of two vectors by constant indices. `integers` is a vector type of their shape. */
#ifdef __clang__
#define VF_SHUFFLE(integers, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define VF_SHUFFLE(integers, a, b, ...) __builtin_shuffle(a, b, (integers){__VA_ARGS__})
#endif

/* VF_EACH_ISA(X, a) is X(a, isa) for each set, from the weakest. The first needs no attribute: it
 * has 16-byte vectors, which are SSE2 on x86-64 and NEON on AArch64. VF_BASELINE_ONLY makes a
 * test build quick to compile; the library and its modules must agree on it. */
#define VF_TARGET_baseline
#if defined(__GNUC__) && defined(__x86_64__) && !defined(VF_BASELINE_ONLY)
#define VF_X86 1
#define VF_ISA_COUNT 3
#define VF_EACH_ISA(X, a) X(a, baseline) X(a, avx2) X(a, avx512)
#define VF_TARGET_avx2 __attribute__((target("avx2,fma,f16c,bmi,bmi2,popcnt")))
#define VF_TARGET_avx512 \
  __attribute__((target("avx2,fma,f16c,bmi,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")))
#else
#define VF_X86 0
#define VF_ISA_COUNT 1
#define VF_EACH_ISA(X, a) X(a, baseline)
#endif

/* For builds under a sanitizer, whose loops would take minutes to unroll. */
#ifdef VF_NO_UNROLL
#undef VF_UNROLL
#define VF_UNROLL
#endif

#define VF_JOIN(a, b) VF_JOIN_EXPANDED(a, b)
#define VF_JOIN_EXPANDED(a, b) a##_##b

/* An initialiser that holds name_baseline, name_avx2 and so on. */
#define VF_PER_ISA(name) \
  { VF_EACH_ISA(VF_ISA_ENTRY, name) }
#define VF_ISA_ENTRY(name, isa) &VF_JOIN(name, isa),

#endif

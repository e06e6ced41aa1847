/* What the processor can run. */
#ifndef VF_CORE_CPU_H
#define VF_CORE_CPU_H

#include <fenv.h>
#include <viewfold/isa.h>

/* The flags that arithmetic raises when it leaves the range of its type. WebAssembly has none. */
#if defined(FE_OVERFLOW) && defined(FE_UNDERFLOW)
#define VF_RANGE_FLAGS (FE_OVERFLOW | FE_UNDERFLOW)
#else
#define VF_RANGE_FLAGS 0
#endif

/* The rank of the best instruction set, from the features that the compiler's runtime noted when
 * the program started. These are all that the VF_TARGET attributes enable but F16C, for which not
 * every compiler has a name, and which every processor with AVX2 has. */
static inline int vf_best_isa(void) {
#if VF_X86
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("popcnt");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return !avx2 ? 0 : avx512 ? 2 : 1;
#else
  return 0;
#endif
}

/* Whether an overflow raises a flag. Under an emulator such as valgrind it does not. */
VF_INTERNAL bool vf_keeps_range_flags(void);

#endif

/* What the processor can do. */
#include <fenv.h>
#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <viewfold/runtime.h>

#include "core/cpu.h"

#if VF_X86
#include <cpuid.h>

static const char *const names[] = {"baseline", "avx2", "avx512"};

/* A hypervisor may hide F16C. Asking for it is slow, but is done only once. */
static int best_supported(void) {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __builtin_cpu_init();
  const bool f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
  return f16c ? vf_best_isa() : 0;
}
#else
#ifdef __aarch64__
static const char *const names[] = {"neon"};
#else
static const char *const names[] = {"baseline"};
#endif

static int best_supported(void) { return 0; }
#endif

static int choose(void) {
  const char *cap = getenv("VIEWFOLD_ISA");
  const int best = best_supported();
  for (int isa = 0; cap && isa < best; isa++)
    if (strcmp(cap, names[isa]) == 0) return isa;
  return best;
}

int vf_isa(void) {
  static atomic_int chosen = -1;
  int isa = atomic_load_explicit(&chosen, memory_order_relaxed);
  if (isa < 0) {
    isa = choose();
    atomic_store_explicit(&chosen, isa, memory_order_relaxed);
  }
  return isa;
}

const char *vf_isa_name(void) { return names[vf_isa()]; }

static VF_NOINLINE bool raises_overflow(void) {
  fenv_t saved;
  (void)feholdexcept(&saved);
  volatile float huge = FLT_MAX;
  huge *= huge;
  const bool raised = fetestexcept(VF_RANGE_FLAGS);
  (void)fesetenv(&saved);
  return raised;
}

bool vf_keeps_range_flags(void) {
  static atomic_int known = -1;
  if (atomic_load_explicit(&known, memory_order_relaxed) < 0)
    atomic_store_explicit(&known, raises_overflow(), memory_order_relaxed);
  return atomic_load_explicit(&known, memory_order_relaxed);
}

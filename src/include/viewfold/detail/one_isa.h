/* Included before a module's NAME.c, this leaves it with the kernels of one instruction set, whose
 * rank is VF_ONLY_ISA. That is quick to compile, but the module runs only where vf_isa() is at
 * least that rank. Python's compile() uses it for the processor that it runs on. */
#ifndef VIEWFOLD_DETAIL_ONE_ISA_H
#define VIEWFOLD_DETAIL_ONE_ISA_H

#if VF_ONLY_ISA == 0
#define VF_BASELINE_ONLY 1
#else
#include <viewfold/detail/instance.h>

/* The engine falls back on the first entry of a kernel's table, so the one set goes there. */
#undef VF_PER_ISA
#define VF_PER_ISA(name) \
  { &VF_JOIN(name, VF_THE_ISA) }

#undef VF_BYTES_baseline
#define VF_BYTES_baseline (-1)
#if VF_ONLY_ISA == 1
#define VF_THE_ISA avx2
#undef VF_BYTES_avx512
#define VF_BYTES_avx512 (-1)
#else
#define VF_THE_ISA avx512
#undef VF_BYTES_avx2
#define VF_BYTES_avx2 (-1)
#endif
#endif

#endif

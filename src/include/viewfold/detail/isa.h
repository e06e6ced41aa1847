/* What generated code and the library's own loops need beyond <viewfold/isa.h>. */
#ifndef VIEWFOLD_DETAIL_ISA_H
#define VIEWFOLD_DETAIL_ISA_H

#include <viewfold/isa.h>

#ifdef __GNUC__
#define VF_PREFETCH(address) __builtin_prefetch((const void *)(address))
#else
#define VF_PREFETCH(address) (void)(address)
#endif

/* The processor's own prefetcher stops at each page, and falls behind a busy loop. So loops ask for
 * each cache line this many bytes before they read it. */
#define VF_AHEAD 4096

/* The same for a strip of columns. A block usually has eight rows, which together make a run. */
#define VF_STRIP_AHEAD (VF_AHEAD / 8)

/* VF_PER_ISA(name) initialises a table with the address of each set's copy. vf_isa indexes it. */
#if VF_X86
#define VF_PER_ISA(name) \
  { &VF_JOIN(name, baseline), &VF_JOIN(name, avx2), &VF_JOIN(name, avx512) }
#else
#define VF_PER_ISA(name) \
  { &VF_JOIN(name, baseline) }
#endif

#endif

/* Includes the file VF_ISA_BODY once per instruction set, with VF_ISA naming the set and
 * VF_ISA_BYTES the size of its vectors. It has no include guard. */
#include <viewfold/detail/isa.h>

#define VF_TARGET VF_JOIN(VF_TARGET, VF_ISA)

#define VF_ISA baseline
#ifdef __GNUC__
#define VF_ISA_BYTES 16
#else
#define VF_ISA_BYTES 0
#endif
#include VF_ISA_BODY
#undef VF_ISA
#undef VF_ISA_BYTES

#if VF_X86
#define VF_ISA avx2
#define VF_ISA_BYTES 32
#include VF_ISA_BODY
#undef VF_ISA
#undef VF_ISA_BYTES

#define VF_ISA avx512
#define VF_ISA_BYTES 64
#include VF_ISA_BODY
#undef VF_ISA
#undef VF_ISA_BYTES
#endif

#undef VF_TARGET
#undef VF_ISA_BODY

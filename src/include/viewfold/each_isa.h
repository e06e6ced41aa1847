/* Includes the file VF_ISA_BODY once per instruction set, and then undefines that macro. The file
 * must be on the include path. In it:
 *   VF_TARGET          must stand before each function
 *   VF_ISA_NAME(name)  names what it defines, for VF_ISA_PICK(name) to find
 *   VF_ISA_BYTES       is the size of the set's vectors, or 0 if the compiler has no vector types
 *   VF_ISA             is the word baseline, avx2 or avx512
 * This header has no include guard. */
#include <viewfold/isa.h>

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

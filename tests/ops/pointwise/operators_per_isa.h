/* Includes operators.h for each instruction set, with one VF_NUMBER. */
#define VF_ISA baseline
#include "operators.h"
#if VF_X86
#define VF_ISA avx2
#include "operators.h"
#define VF_ISA avx512
#include "operators.h"
#endif
#undef VF_NUMBER

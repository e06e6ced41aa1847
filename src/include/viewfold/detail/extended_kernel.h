/* Compiles the kernel VF_KERNEL once, without vectors. It has no include guard. */
#include <viewfold/vector.h>

#define VF_TARGET
#define VF_ISA scalar
#define VF_ISA_BYTES 0
#include <viewfold/detail/kernel_body.h>
#undef VF_TARGET
#undef VF_ISA
#undef VF_ISA_BYTES

#undef VF_KERNEL

/* Compiles the kernel VF_KERNEL for every instruction set. It has no include guard. */
#include <viewfold/vector.h>

#define VF_ISA_BODY "viewfold/detail/kernel_body.h"
#include <viewfold/each_isa.h>

#undef VF_KERNEL

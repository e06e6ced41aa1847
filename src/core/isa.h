/* The choice of instruction set. */
#ifndef VF_CORE_ISA_H
#define VF_CORE_ISA_H

#include <viewfold/detail/isa.h>

/* An index into a VF_PER_ISA table. */
int vf_isa(void);

#endif

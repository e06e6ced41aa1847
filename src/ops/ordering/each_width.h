/* The routines for one instruction set. routines.c includes this once for each. */

/* A name of this instruction set, for the size of key in force and for 32 bits. */
#define OWN(name) VF_ISA_NAME(VF_JOIN(name, KEY_BITS))
#define NARROW(name) VF_ISA_NAME(VF_JOIN(name, 32))
#define INLINE VF_ALWAYS_INLINE VF_TARGET

#define KEY_BITS 32
#include "ordering/one_width.h"
#undef KEY_BITS

#define KEY_BITS 64
#include "ordering/one_width.h"
#undef KEY_BITS

/* The routines for one instruction set. routines.c includes this once for each. */

/* Each function and type exists once per instruction set and size of key. OWN(sort) names the copy
 * that is being compiled, such as sort_64_avx2, and NARROW(sort) that set's copy for 32-bit keys.
 */
#define OWN(name) VF_ISA_NAME(VF_JOIN(name, KEY_BITS))
#define NARROW(name) VF_ISA_NAME(VF_JOIN(name, 32))
#define INLINE VF_ALWAYS_INLINE VF_TARGET

#define KEY_BITS 32
#include "ordering/one_width.h"
#undef KEY_BITS

#define KEY_BITS 64
#include "ordering/one_width.h"
#undef KEY_BITS

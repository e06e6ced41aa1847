/* The routines for one instruction set. routines.c includes this once for each. */

/* A name of this instruction set, for the size of key in force and for 32 bits. */
#define OWN(name) VF_JOIN(VF_JOIN(name, KEY_BITS), VF_ISA)
#define NARROW(name) VF_JOIN(VF_JOIN(name, 32), VF_ISA)
#define INLINE VF_ALWAYS_INLINE VF_TARGET
#define ROUTINES \
  { OWN(select), OWN(count_nans), OWN(standing), OWN(leaders), OWN(sort) }

/* Each part builds on those before it. */
/* clang-format off */
#define KEY_BITS 32
#include "ordering/key_vectors.h"
#include "ordering/network.h"
#include "ordering/selection.h"
#include "ordering/sorting.h"
static const vf_key_routines OWN(routines) = ROUTINES;
#undef KEY_BITS

#define KEY_BITS 64
#include "ordering/key_vectors.h"
#include "ordering/network.h"
#include "ordering/selection.h"
#include "ordering/sorting.h"
static const vf_key_routines OWN(routines) = ROUTINES;
#undef KEY_BITS
/* clang-format on */

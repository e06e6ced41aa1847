/* The kernels that a back end was given through the generated setters. */
#ifndef VF_BACKENDS_NATIVES_H
#define VF_BACKENDS_NATIVES_H

#include "backends/place.h"

/* The most ops that one back end knows of. A fixed table needs no lock, and counting a fallback
 * allocates nothing that would outlive the call. */
#define VF_MAX_NATIVES 4096

typedef struct vf_natives {
  _Atomic(const vf_op *) op; /* NULL while the entry is free */
  vf_native_fn forward, inverse;
  atomic_int_fast64_t fallbacks;
} vf_natives;

/* Never NULL: an op that the back end does not know has no kernels. */
const vf_natives *vf_natives_of(const vf_backend *backend, const vf_op *op);

/* The op's entry, which is made if need be; NULL if the table is full. */
vf_natives *vf_claim_natives(vf_backend *backend, const vf_op *op);

#endif

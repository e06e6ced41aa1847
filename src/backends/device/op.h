/* Running an op on a device's tensors: by its native kernel, by a compiled program, or else on the
 * host. */
#ifndef VF_BACKENDS_DEVICE_OP_H
#define VF_BACKENDS_DEVICE_OP_H

#include "engine/plan.h"

/* The `op` of a vf_place. */
vf_status vf_run_on_device(vf_tensor **results, const vf_plan *plan);

#endif

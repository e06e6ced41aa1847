/* Giving a call of an op to a device's own code: the op's typed kernel, and then the table's `run`.
 */
#ifndef VF_BACKENDS_DEVICE_NATIVE_H
#define VF_BACKENDS_DEVICE_NATIVE_H

#include "engine/plan.h"

/* No tensor of the call is empty. If neither takes it, this gives VF_OK and leaves *done false.
 * Otherwise the caller releases the results, even on failure. */
vf_status vf_try_natives(bool *done, vf_tensor **results, const vf_plan *plan);

#endif

/* Casts, fills and copies by a device's own `copy`. Where it has none, cannot take the geometries
 * or declines, these give VF_OK and leave *done false. */
#ifndef VF_BACKENDS_DEVICE_COPY_H
#define VF_BACKENDS_DEVICE_COPY_H

#include "backends/device/buffer.h"

/* From the elements at `from` in the buffer of `source` to those at `to` in that of `target`. The
 * two geometries have one shape, and the buffers differ. */
vf_status vf_try_copy_at(bool *done, const vf_tensor *target, const vf_geometry *to,
                         const vf_tensor *source, const vf_geometry *from);

/* Broadcasts `source` into `target`, which does not overlap itself. It takes the target's lock. */
vf_status vf_try_copy(bool *done, vf_tensor *target, const vf_tensor *source);

#endif

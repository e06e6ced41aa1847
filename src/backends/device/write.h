/* Writing to tensors on a device. */
#ifndef VF_BACKENDS_DEVICE_WRITE_H
#define VF_BACKENDS_DEVICE_WRITE_H

#include "core/tensor/tensor.h"

/* The `write` of vf_device_place: see vf_placed_write. */
vf_status vf_write_to_device(vf_tensor *target, const vf_tensor *source);

/* A new root with `source`, which is on a device, converted. */
vf_status vf_cast_on_device(vf_tensor **result, const vf_tensor *source, vf_dtype dtype);

/* A new root on the device, with `source`, from any back end, converted and broadcast on the host.
 * For a source on that same device, this is a fallback. */
vf_status vf_send_to_device(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                            vf_dtype dtype, vf_ints sizes);

#endif

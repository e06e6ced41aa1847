/* Reading a tensor on a device. A view caches a copy of its elements, on the host or the device or
 * both, until its root is written. A stale copy is replaced and not overwritten, so a reader that
 * has retained one needs no lock. */
#ifndef VF_BACKENDS_DEVICE_READ_H
#define VF_BACKENDS_DEVICE_READ_H

#include "core/tensor/tensor.h"

/* The elements on the host, for reading only. */
vf_status vf_read_to_host(vf_tensor **result, const vf_tensor *source);

/* A root on the device whose buffer holds `source` broadcast to `sizes`, which are not empty. It is
 * for reading only, may have another shape, and may be the root of `source`. */
vf_status vf_read_to_buffer(vf_tensor **result, const vf_tensor *source, vf_ints sizes);

/* The same without writing out any element twice: `source`, broadcast to `sizes`, lies at `g` in
 * the buffer of the result. On a strided device nothing moves. */
vf_status vf_read_in_place(vf_tensor **result, vf_geometry *g, const vf_tensor *source,
                           vf_ints sizes);

/* A view that has the size 1 along each axis on which the tensor has the stride 0. */
vf_status vf_drop_repeats(vf_tensor **result, const vf_tensor *tensor);

/* A new root on the device, with the elements of `source`. */
vf_status vf_read_to_new_buffer(vf_tensor **result, const vf_tensor *source);

#endif

/* Moving the elements of any geometry between a buffer and the host, by byte ranges alone. What
 * moves is in proportion to those elements, and not to the buffer. */
#ifndef VF_BACKENDS_DEVICE_TRANSFER_H
#define VF_BACKENDS_DEVICE_TRANSFER_H

#include "backends/device/buffer.h"

/* The elements at `g` in `root`, as a new tensor on the host. It is a row-major root if `g` is
 * row-major, and may otherwise have any strides. */
vf_status vf_fetch(vf_tensor **result, const vf_tensor *root, const vf_geometry *g);

/* Broadcasts and converts `source`, which is on the host, into the elements at `g`. */
vf_status vf_store(const vf_tensor *root, const vf_geometry *g, const vf_tensor *source);

/* vf_fetch and vf_store for all the elements of a root or a view. */
vf_status vf_fetch_tensor(vf_tensor **result, const vf_tensor *tensor);
vf_status vf_store_tensor(const vf_tensor *target, const vf_tensor *source);

/* Whether vf_fetch and vf_store move no more than a gather or a scatter and one transfer would. `g`
 * is not empty. */
bool vf_transfers_well(const vf_geometry *g, vf_dtype dtype);

#endif

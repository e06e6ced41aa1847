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

/* vf_store into all of a root. */
vf_status vf_store_whole(const vf_tensor *root, const vf_tensor *source);

/* Whether those two move no more than a gather or a scatter and one transfer would. */
bool vf_transfers_well(const vf_geometry *g, vf_dtype dtype);

#endif

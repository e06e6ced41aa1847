/* Following a route forwards and backwards. The caller holds the root's lock, and the view that the
 * route leads to is not empty. */
#ifndef VF_BACKENDS_DEVICE_REPLAY_H
#define VF_BACKENDS_DEVICE_REPLAY_H

#include "backends/device/route.h"

/* A new root on the device, with the view's elements. */
vf_status vf_follow_route(vf_tensor **result, const vf_route *route, const vf_tensor *root);

/* Writes `values` into the view's elements in `root`. `values` is another root on the device, of
 * the same dtype and with as many elements as the view. */
vf_status vf_invert_route(const vf_route *route, const vf_tensor *root, const vf_tensor *values);

#endif

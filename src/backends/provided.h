/* Views without a geometry, such as the values of a sparse tensor. The back end's kernel passes a
 * tensor to vf_provide, and the view shares all of that tensor's elements. */
#ifndef VF_BACKENDS_PROVIDED_H
#define VF_BACKENDS_PROVIDED_H

#include "backends/place.h"

/* Whether the view has no geometry, and the back end of `self` has a kernel for it. */
bool vf_is_provided(const vf_op *op, const vf_tensor *self);

/* Whether a tensor has the shape and the elements of its root, in the same order. It may be the
 * root, or an alias that differs only in its names or dims. */
bool vf_is_whole(const vf_tensor *tensor);

/* As vf_make_view. The kernel gets `context`, and `handle` as the buffer of `self`. */
vf_status vf_provided_view(vf_tensor **result, vf_geometry *g, const vf_op *op,
                           const vf_tensor *self, const vf_value *args, void *context,
                           void *handle);

#endif

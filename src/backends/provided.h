/* Views without a geometry. The back end's kernel names a tensor, and the view is all of that. */
#ifndef VF_BACKENDS_PROVIDED_H
#define VF_BACKENDS_PROVIDED_H

#include "backends/place.h"

/* Whether the view has no geometry, and the back end of `self` has a kernel for it. */
bool vf_is_provided(const vf_op *op, const vf_tensor *self);

/* Whether a tensor is its root all over again, as an alias with other labels is. */
bool vf_is_whole(const vf_tensor *tensor);

/* As vf_make_view. The kernel gets `context`, and `handle` as the buffer of `self`. */
vf_status vf_provided_view(vf_tensor **result, vf_geometry *g, const vf_op *op,
                           const vf_tensor *self, const vf_value *args, void *context,
                           void *handle);

#endif

/* The shape function of a backward op asks that of its op what the result was, and checks grad
 * against it. */
#ifndef VF_OPS_GRADIENTS_SHAPES_H
#define VF_OPS_GRADIENTS_SHAPES_H

#include "indexing/parts.h"

/* The geometry that the op's shape function starts from. */
static inline vf_geometry *vf_start_from(vf_geometry *g, const vf_tensor *self) {
  vf_outline(g, self);
  g->rank = vf_rank(self);
  return g;
}

static inline vf_status vf_check_grad_shape(vf_call *call, const vf_tensor *grad,
                                            const vf_geometry *result) {
  bool same = vf_rank(grad) == result->rank;
  for (int axis = 0; same && axis < result->rank; axis++)
    same = vf_size(grad, axis) == result->sizes[axis];
  if (same) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "grad has shape %s, but must have the result's, %s",
                 vf_show_ints(vf_sizes(grad)).text,
                 vf_show_ints(vf_ints_of(result->sizes, result->rank)).text);
}

#endif

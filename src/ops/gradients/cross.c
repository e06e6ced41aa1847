/* The gradient of cross. */
#include "indexing/cross.h"

#include <viewfold/gradients_kernels.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/reductions.h>

#include "gradients/shapes.h"

/* Writes a x b, summed over the axes along which the gradient's tensor was broadcast. The terms of
 * such a sum are float64, since in float32 they might overflow where the sum does not. */
static vf_status sum_crosses(vf_call *call, vf_tensor *gradient, const vf_tensor *a,
                             const vf_tensor *b, vf_ints shape, int64_t dim) {
  vf_axis axes[VF_MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < shape.count; axis++)
    if (vf_size(gradient, axis) != shape.items[axis]) axes[count++] = VF_AXIS(axis);
  if (count == 0) return vf_cross_vectors(call, gradient, a, b, dim, true);
  vf_part terms, wide_a, wide_b;
  VF_TRY(vf_borrow_scratch(call, &terms, VF_FLOAT64, shape));
  VF_TRY(vf_borrow_converted(call, &wide_a, a, VF_FLOAT64));
  VF_TRY(vf_borrow_converted(call, &wide_b, b, VF_FLOAT64));
  VF_TRY(vf_cross_vectors(call, terms.tensor, wide_a.tensor, wide_b.tensor, dim, true));
  return vf_sum_out(gradient, terms.tensor, vf_axes_of(axes, count), true, VF_FLOAT64);
}

vf_status vf_cross_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                  const vf_tensor *grad, const vf_tensor *other, int64_t dim) {
  VF_TRY(vf_cross_shape(call, vf_start_from(g, self), self, other, dim));
  return vf_check_grad_shape(call, grad, g);
}

/* grad . (self x other) = self . (other x grad) = other . (grad x self) */
vf_status vf_cross_backward_kernel(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_other,
                                   const vf_tensor *self, const vf_tensor *grad,
                                   const vf_tensor *other, int64_t dim) {
  VF_TRY(sum_crosses(call, grad_self, other, grad, vf_sizes(grad), dim));
  return sum_crosses(call, grad_other, grad, self, vf_sizes(grad), dim);
}

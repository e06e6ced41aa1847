/* The gradients of cross and renorm. */
#include <viewfold/gradients.h>
#include <viewfold/gradients_kernels.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/pointwise.h>
#include <viewfold/reductions.h>

#include "gradients/shapes.h"

/* Sums `terms` over the axes along which `gradient` was broadcast. */
static vf_status sum_repeats(vf_tensor *gradient, const vf_tensor *terms) {
  vf_axis axes[VF_MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < vf_rank(terms); axis++)
    if (vf_size(gradient, axis) != vf_size(terms, axis)) axes[count++] = VF_AXIS(axis);
  if (count == 0) return vf_copy_(gradient, terms);
  return vf_sum_out(gradient, terms, vf_axes_of(axes, count), true, VF_FLOAT64);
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
  vf_part terms;
  VF_TRY(vf_borrow_scratch(call, &terms, vf_dtype_of(grad), vf_sizes(grad)));
  VF_TRY(vf_cross_kernel(call, terms.tensor, other, grad, dim));
  VF_TRY(sum_repeats(grad_self, terms.tensor));
  VF_TRY(vf_cross_kernel(call, terms.tensor, grad, self, dim));
  return sum_repeats(grad_other, terms.tensor);
}

/* The gradient of unit = self / norm, times norm, is grad - (grad . unit) * d norm / d self. */
static vf_status project(vf_call *call, vf_tensor *result, const vf_tensor *self,
                         const vf_tensor *grad, const vf_tensor *norms, double p, vf_axes within) {
  vf_part along;
  VF_TRY(vf_borrow_scratch(call, &along, VF_FLOAT64, vf_sizes(norms)));
  VF_TRY(vf_div_out(result, self, norms));
  VF_TRY(vf_vecdot_out(along.tensor, grad, result, within, true));
  VF_TRY(vf_vector_norm_backward_out(result, self, along.tensor, p, within, true));
  return vf_sub_out(result, grad, result);
}

vf_status vf_renorm_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                   const vf_tensor *grad, double p, int64_t dim, double maxnorm) {
  VF_TRY(vf_renorm_shape(call, vf_start_from(g, self), self, p, dim, maxnorm));
  return vf_check_grad_shape(call, grad, g);
}

/* A slice whose norm is above maxnorm becomes maxnorm * unit, and any other stays as it is. */
vf_status vf_renorm_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                    const vf_tensor *grad, double p, int64_t dim, double maxnorm) {
  if (vf_numel(self) == 0) return VF_OK;
  int64_t sizes[VF_MAX_RANK];
  vf_axis items[VF_MAX_RANK];
  vf_axes within = vf_axes_of(items, 0);
  for (int axis = 0; axis < vf_rank(self); axis++) {
    sizes[axis] = axis == dim ? vf_size(self, dim) : 1;
    if (axis != dim) items[within.count++] = VF_AXIS(axis);
  }
  vf_part wide, scaled, norms, above, limit;
  double element;
  VF_TRY(vf_borrow_converted(call, &wide, self, VF_FLOAT64));
  VF_TRY(vf_borrow_scratch(call, &scaled, VF_FLOAT64, vf_sizes(self)));
  VF_TRY(vf_borrow_scratch(call, &norms, VF_FLOAT64, vf_ints_of(sizes, vf_rank(self))));
  VF_TRY(vf_borrow_scratch(call, &above, VF_BOOL, vf_sizes(norms.tensor)));
  VF_TRY(vf_borrow_number(&limit, &element, VF_FLOAT64, VF_SCALAR(maxnorm)));
  VF_TRY(vf_vector_norm_out(norms.tensor, wide.tensor, p, within, true));
  VF_TRY(vf_gt_out(above.tensor, norms.tensor, limit.tensor));
  VF_TRY(project(call, scaled.tensor, wide.tensor, grad, norms.tensor, p, within));
  VF_TRY(vf_div_out(norms.tensor, limit.tensor, norms.tensor));
  VF_TRY(vf_mul_out(scaled.tensor, scaled.tensor, norms.tensor));
  return vf_where_out(grad_self, above.tensor, scaled.tensor, grad);
}

/* The gradient of renorm. A slice whose norm is above maxnorm becomes self * maxnorm / norm, and
 * any other stays as it is. Elements are measured in a unit near the largest, so that their powers
 * fit.
 */
#include <math.h>
#include <viewfold/gradients_kernels.h>
#include <viewfold/indexing_kernels.h>

#include "gradients/shapes.h"
#include "unbounded.h"

/* Up to p = 2 the unit is a power of two. Dividing by that is exact, so a norm such as that of
 * (5, 12) is not pushed past a maxnorm that it equals. */
static double choose_unit(const double *x, int64_t n, double p) {
  double peak = 0;
  for (int64_t i = 0; i < n; i++)
    if (fabs(x[i]) > peak || isnan(x[i])) peak = fabs(x[i]);
  return p <= 2 && peak > 0 && isfinite(peak) ? ldexp(1, ilogb(peak)) : peak;
}

/* The derivative of |x|^p, over p. It counts as 0 at 0. */
static double power_slope(double x, double p) {
  return x == 0 ? 0 : p == 2 ? x : copysign(p == 1 ? 1 : pow(fabs(x), p - 1), x);
}

/* Turns the gradient of one slice of the result into that of self, and overwrites x. */
static void undo_scaling(double *grad, double *x, int64_t n, double p, double maxnorm) {
  const double unit = choose_unit(x, n, p);
  if (unit == 0 || isnan(unit) || isinf(maxnorm)) return;
  if (isinf(unit)) {
    for (int64_t i = 0; i < n; i++) grad[i] = 0;
    return;
  }
  double total = 0;
  vf_unbounded along = vf_unbounded_of(0); /* grad . x, in units */
  for (int64_t i = 0; i < n; i++) {
    const double ratio = x[i] / unit;
    along = vf_unbounded_add(along,
                             vf_unbounded_weigh(vf_unbounded_of(grad[i]), vf_unbounded_of(ratio)));
    x[i] = power_slope(ratio, p);
    total += x[i] * ratio;
  }
  const double root = p == 2 ? sqrt(total) : pow(total, 1 / p);
  const vf_unbounded norm = vf_unbounded_multiply(vf_unbounded_of(unit), vf_unbounded_of(root));
  const vf_unbounded factor = vf_unbounded_divide(vf_unbounded_of(maxnorm), norm);
  if (vf_unbounded_value(factor) >= 1) return;
  const vf_unbounded pull = vf_unbounded_divide(along, vf_unbounded_of(-total));
  for (int64_t i = 0; i < n; i++) {
    const vf_unbounded through_norm = vf_unbounded_weigh(pull, vf_unbounded_of(x[i]));
    const vf_unbounded both = vf_unbounded_add(vf_unbounded_of(grad[i]), through_norm);
    grad[i] = vf_unbounded_value(vf_unbounded_weigh(both, factor));
  }
}

/* Swaps `dim` with the first axis, so that in a row-major copy each slice is one run. */
static vf_status borrow_slices_first(vf_part *part, const vf_tensor *tensor, int64_t dim) {
  vf_geometry g;
  vf_outline(&g, tensor);
  const int64_t size = g.sizes[dim], stride = g.strides[dim];
  g.sizes[dim] = g.sizes[0];
  g.strides[dim] = g.strides[0];
  g.sizes[0] = size;
  g.strides[0] = stride;
  return vf_borrow_part(part, tensor, &g);
}

static vf_status copy_slices(vf_call *call, vf_part *copy, const vf_tensor *tensor, int64_t dim) {
  vf_part slices;
  VF_TRY(borrow_slices_first(&slices, tensor, dim));
  return vf_borrow_converted(call, copy, slices.tensor, VF_FLOAT64);
}

vf_status vf_renorm_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                   const vf_tensor *grad, double p, int64_t dim, double maxnorm) {
  VF_TRY(vf_renorm_shape(call, vf_start_from(g, self), self, p, dim, maxnorm));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_renorm_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                    const vf_tensor *grad, double p, int64_t dim, double maxnorm) {
  const int64_t count = vf_numel(self);
  if (count == 0) return VF_OK;
  vf_part elements, gradients, target;
  VF_TRY(copy_slices(call, &elements, self, dim));
  VF_TRY(copy_slices(call, &gradients, grad, dim));
  double *x = vf_data(elements.tensor), *gradient = vf_data(gradients.tensor);
  const int64_t n = count / vf_size(self, dim);
  for (int64_t start = 0; start < count; start += n)
    undo_scaling(gradient + start, x + start, n, p, maxnorm);
  VF_TRY(borrow_slices_first(&target, grad_self, dim));
  return vf_copy_(target.tensor, gradients.tensor);
}

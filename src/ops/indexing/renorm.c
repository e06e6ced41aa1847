/* renorm. A slice's norm is held as peak * total^(1/p), so that no step overflows or underflows
 * where the result does not. */
#include <float.h>
#include <math.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/pointwise.h>
#include <viewfold/reductions.h>

#include "indexing/parts.h"

/* Float64 tensors with one element per slice, which broadcast to self. */
typedef struct slices {
  int64_t count;
  vf_axis items[VF_MAX_RANK];
  vf_axes within; /* the axes of one slice */
  vf_part peaks, totals;
} slices;

vf_status vf_renorm_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, double p,
                          int64_t dim, double maxnorm) {
  (void)g, (void)self, (void)dim, (void)maxnorm;
  return p > 0 ? VF_OK : vf_fail(call, VF_ERR_ARGUMENT, "p is %g, but must be above 0", p);
}

static vf_status start_slices(vf_call *call, slices *s, const vf_tensor *self, int64_t dim) {
  int64_t sizes[VF_MAX_RANK];
  s->count = vf_size(self, dim);
  s->within = vf_axes_of(s->items, 0);
  for (int axis = 0; axis < vf_rank(self); axis++) {
    sizes[axis] = axis == dim ? s->count : 1;
    if (axis != dim) s->items[s->within.count++] = VF_AXIS(axis);
  }
  VF_TRY(vf_borrow_zeros(call, &s->peaks, VF_FLOAT64, vf_ints_of(sizes, vf_rank(self))));
  return vf_borrow_zeros(call, &s->totals, VF_FLOAT64, vf_ints_of(sizes, vf_rank(self)));
}

/* The usual cases, p = 1 and p = 2, as a plain vectorised sum. It holds if nothing overflowed, and
 * if the squares that underflowed are nothing beside maxnorm. `spare` is a tensor like self that
 * may be overwritten. */
static vf_status try_plain_sum(bool *holds, slices *s, vf_tensor *spare, const vf_tensor *self,
                               double p, double maxnorm) {
  if (p == 1) VF_TRY(vf_abs_out(spare, self));
  VF_TRY(p == 1 ? vf_sum_out(s->totals.tensor, spare, s->within, true, VF_AUTO)
                : vf_vecdot_out(s->totals.tensor, self, self, s->within, true));
  const double *totals = vf_data(s->totals.tensor);
  *holds = maxnorm >= 0x1p-30;
  for (int64_t i = 0; i < s->count; i++) *holds &= totals[i] != INFINITY;
  return vf_fill_(s->peaks.tensor, VF_SCALAR(1));
}

/* The planes are the totals, the peaks and the magnitudes. */
static vf_status add_powers(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                            int64_t columns) {
  (void)call;
  const double p = *(const double *)context;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      double *total = vf_element_at(planes[0], sizeof *total, row, column);
      const double ratio = vf_real_at(planes[2], planes[2].dtype, row, column) /
                           vf_real_at(planes[1], VF_FLOAT64, row, column);
      *total += pow(ratio, p);
    }
  }
  return VF_OK;
}

static vf_status measure_with_care(vf_call *call, slices *s, vf_tensor *spare,
                                   const vf_tensor *self, double p) {
  VF_TRY(vf_abs_out(spare, self));
  VF_TRY(vf_amax_out(s->peaks.tensor, spare, s->within, true));
  VF_TRY(vf_fill_(s->totals.tensor, vf_scalar_int(p == INFINITY)));
  if (p == INFINITY) return VF_OK;
  return vf_visit_tiles(call, (const vf_tensor *[]){s->totals.tensor, s->peaks.tensor, spare}, 3,
                        add_powers, &p);
}

/* Replaces each total by the factor that scales its slice. A factor too small for the dtype is
 * applied in two steps, and the peak becomes the second; returns whether any was. A norm of NaN is
 * not above maxnorm. */
static bool turn_into_factors(slices *s, vf_dtype dtype, double p, double maxnorm) {
  double *peaks = vf_data(s->peaks.tensor), *totals = vf_data(s->totals.tensor);
  bool any_split = false;
  for (int64_t i = 0; i < s->count; i++) {
    const double root = isinf(peaks[i]) ? 1 : p == 2 ? sqrt(totals[i]) : pow(totals[i], 1 / p);
    const double factor = maxnorm / peaks[i] / root;
    const bool split = factor < (dtype == VF_FLOAT32 ? FLT_MIN : DBL_MIN);
    peaks[i] = split ? sqrt(maxnorm) / sqrt(peaks[i]) / sqrt(root) : 1;
    totals[i] = split ? peaks[i] : factor < 1 ? factor : 1;
    any_split |= split;
  }
  return any_split;
}

static vf_status scale(vf_tensor *result, const vf_tensor *x, const vf_tensor *factors) {
  vf_tensor *narrowed;
  VF_TRY(vf_cast(&narrowed, factors, vf_dtype_of(x)));
  const vf_status status = vf_mul_out(result, x, narrowed);
  vf_release(narrowed);
  return status;
}

vf_status vf_renorm_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, double p,
                           int64_t dim, double maxnorm) {
  if (vf_numel(self) == 0) return VF_OK;
  slices s;
  bool measured = false;
  VF_TRY(start_slices(call, &s, self, dim));
  if (p == 1 || p == 2) VF_TRY(try_plain_sum(&measured, &s, result, self, p, maxnorm));
  if (!measured) VF_TRY(measure_with_care(call, &s, result, self, p));
  const bool two_steps = turn_into_factors(&s, vf_dtype_of(self), p, maxnorm);
  VF_TRY(scale(result, self, s.totals.tensor));
  return two_steps ? scale(result, result, s.peaks.tensor) : VF_OK;
}

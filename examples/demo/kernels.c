/* All that is written by hand for demo.lua. Axes, strides, dtypes, threads, the ranges of the
 * parameters and the view's closure come from the description. */
#include <math.h>
#include <stdlib.h>

#include "demo_kernels.h"

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

vf_status demo_trimmed_mean_float64(vf_call *call, double *result, const double *x, int64_t n,
                                    double cut) {
  double *sorted = vf_scratch(call, (size_t)n * sizeof *sorted);
  if (!sorted) return VF_ERR_NOMEM;
  for (int64_t i = 0; i < n; i++) {
    if (isnan(x[i])) { /* It has no place in an order. */
      *result = NAN;
      return VF_OK;
    }
    sorted[i] = x[i];
  }
  qsort(sorted, (size_t)n, sizeof *sorted, ascending);

  const int64_t tail = (int64_t)(cut * (double)n);
  double sum = 0;
  for (int64_t i = tail; i < n - tail; i++) sum += sorted[i];
  *result = sum / (double)(n - 2 * tail);
  return VF_OK;
}

vf_status demo_every_nth_geometry(vf_call *call, vf_geometry *g, int64_t dim, int64_t n) {
  const int64_t size = g->sizes[dim];
  return vf_geometry_slice(call, g, dim, 0, size / n + (size % n != 0), n);
}

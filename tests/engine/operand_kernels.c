#include <stdlib.h>
#include <string.h>

#include "operands_kernels.h"

vf_status own_searchsorted_float64(vf_call *call, int64_t *positions, const double *x, int64_t n,
                                   const double *edges, int64_t edges_n) {
  (void)call;
  for (int64_t i = 0; i < n; i++) {
    int64_t low = 0, high = edges_n;
    while (low < high) {
      const int64_t middle = low + (high - low) / 2;
      if (edges[middle] < x[i])
        low = middle + 1;
      else
        high = middle;
    }
    positions[i] = low;
  }
  return VF_OK;
}

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

vf_status own_quantiles_float64(vf_call *call, double *result, const double *x, int64_t n,
                                vf_floats q) {
  double *sorted = vf_scratch(call, (size_t)n * sizeof *sorted);
  if (!sorted) return VF_ERR_NOMEM;
  memcpy(sorted, x, (size_t)n * sizeof *sorted);
  qsort(sorted, (size_t)n, sizeof *sorted, ascending);
  for (int64_t i = 0; i < q.count; i++) result[i] = sorted[(int64_t)(q.items[i] * (double)(n - 1))];
  return VF_OK;
}

vf_status own_window_sums_float64(vf_call *call, double *result, const double *x, int64_t n,
                                  int64_t window, int64_t step) {
  (void)call;
  for (int64_t start = 0; start + window <= n; start += step, result++) {
    *result = 0;
    for (int64_t i = 0; i < window; i++) *result += x[start + i];
  }
  return VF_OK;
}

vf_status own_pick_float64(vf_call *call, double *result, const double *x, int64_t n, int64_t at,
                           const double *weight) {
  if (at < 0 || at >= n) return vf_fail(call, VF_ERR_INDEX, "at is outside the lane");
  *result = weight ? x[at] * weight[at] : x[at];
  return VF_OK;
}

vf_status own_between_geometry(vf_call *call, vf_geometry *g, vf_floats ends) {
  if (ends.count != 2) return vf_fail(call, VF_ERR_ARGUMENT, "ends must be two numbers");
  const double size = (double)g->sizes[0];
  const int64_t start = (int64_t)(ends.items[0] * size), end = (int64_t)(ends.items[1] * size);
  return vf_geometry_slice(call, g, 0, start, end - start, 1);
}

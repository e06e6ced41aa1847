#include <math.h>

#include "ops_kernels.h"

vf_status old_peak_float32(vf_call *call, float *result, const float *x, int64_t n) {
  (void)call;
  *result = 0;
  for (int64_t i = 0; i < n; i++) *result = fmaxf(*result, fabsf(x[i]));
  return VF_OK;
}

vf_status old_bucketize_float64(vf_call *call, int64_t *buckets, const double *x, int64_t n,
                                const double *edges, int64_t edges_n) {
  (void)call;
  for (int64_t i = 0; i < n; i++) {
    buckets[i] = 0;
    for (int64_t k = 0; k < edges_n; k++) buckets[i] += edges[k] < x[i];
  }
  return VF_OK;
}

vf_status old_deinterleave_count(vf_call *call, int64_t *count, const vf_geometry *g,
                                 int64_t channels, int64_t dim) {
  *count = channels;
  if (g->sizes[dim] % channels == 0) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "the axis does not hold whole frames");
}

vf_status old_deinterleave_geometry(vf_call *call, vf_geometry *g, int64_t piece, int64_t channels,
                                    int64_t dim) {
  return vf_geometry_slice(call, g, dim, piece, g->sizes[dim] / channels, channels);
}

#include "ops_kernels.h"

vf_status old_smooth_float64(vf_call *call, double *result, const double *x, int64_t n,
                             double weight) {
  (void)call;
  for (int64_t i = 0; i < n; i++)
    result[i] = i ? weight * x[i] + (1 - weight) * result[i - 1] : x[0];
  return VF_OK;
}

vf_status old_pick_int32(vf_call *call, int32_t *values, int64_t *indices, const int32_t *x,
                         int64_t n, int64_t k, int64_t from) {
  (void)call;
  *indices = from == OLD_PICK_FROM_FRONT ? k - 1 : n - k;
  *values = x[*indices];
  return VF_OK;
}

vf_status old_lagged_int64(vf_call *call, int64_t *result, const int64_t *x, int64_t n, int64_t k,
                           vf_scalar factor) {
  int64_t *scaled = vf_scratch(call, (size_t)n * sizeof *scaled);
  if (!scaled) return VF_ERR_NOMEM;
  for (int64_t i = 0; i < n; i++)
    scaled[i] = factor.kind == VF_SCALAR_NONE ? x[i] : x[i] * factor.integer;
  for (int64_t i = k; i < n; i++) result[i - k] = scaled[i] - scaled[i - k];
  return VF_OK;
}

vf_status old_tile_shape(vf_call *call, vf_geometry *g, const vf_tensor *input, int64_t times,
                         vf_scalar plus) {
  (void)input, (void)plus;
  return vf_geometry_insert(call, g, 0, times, 0);
}

vf_status old_tile_kernel(vf_call *call, vf_tensor *result, const vf_tensor *input, int64_t times,
                          vf_scalar plus) {
  (void)call, (void)times;
  const vf_status status = vf_fill_(result, plus);
  return status == VF_OK ? vf_add_out(result, result, input) : status;
}

vf_status old_every_nth_geometry(vf_call *call, vf_geometry *g, int64_t dim, int64_t n) {
  return vf_geometry_slice(call, g, dim, 0, (g->sizes[dim] + n - 1) / n, n);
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

vf_status old_crop_geometry(vf_call *call, vf_geometry *g, vf_ints dims, vf_ints sizes) {
  vf_status status = VF_OK;
  for (int64_t i = 0; i < dims.count && i < sizes.count && status == VF_OK; i++)
    status = vf_geometry_slice(call, g, dims.items[i], 0, sizes.items[i], 1);
  return status;
}

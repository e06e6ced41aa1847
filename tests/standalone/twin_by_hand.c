/* The handwritten kernels of twin.lua, which are as they would be for the library. */
#include <math.h>
#include <string.h>

#include "twin.h"
#include "twin_kernels.h"

vf_status twin_reverse_float32(vf_call *call, float *result, const float *x, int64_t n,
                               int64_t failure) {
  if (isnan(*x) && failure == TWIN_REVERSE_FAILURE_SILENT) return VF_ERR_INDEX;
  if (isnan(*x)) return vf_fail(call, VF_ERR_SHAPE, "%s has NaN", vf_show_ints(VF_INTS(n)).text);
  float *copy = vf_scratch(call, (size_t)n * sizeof *copy);
  if (!copy) return VF_ERR_NOMEM;
  memcpy(copy, x, (size_t)n * sizeof *copy);
  for (int64_t i = 0; i < n; i++) result[i] = copy[n - 1 - i];
  return VF_OK;
}

vf_status twin_count_up_float32(vf_call *call, float *result, const float *x, int64_t n) {
  for (int64_t i = 0; i < n; i++) result[i] = x[i] + 1;
  twin_context inner = {0};
  if (twin_alias(&inner, NULL, NULL) == TWIN_OK ||
      strcmp(inner.message, "alias: self is NULL") != 0)
    return vf_fail(call, VF_ERR_ARGUMENT, "the inner call said \"%s\"", inner.message);
  return *x == 0 || vf_scratch(call, (size_t)*x) ? VF_OK : VF_ERR_NOMEM;
}

vf_status twin_every_nth_geometry(vf_call *call, vf_geometry *g, int64_t dim, int64_t n) {
  const int64_t size = g->sizes[dim];
  return vf_geometry_slice(call, g, dim, 0, size / n + (size % n != 0), n);
}

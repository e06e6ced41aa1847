#include <string.h>

#include "probes_kernels.h"

/* It reads the lane through two loans of scratch, which must not overlap. */
vf_status probe_digest_int32(vf_call *call, int64_t *sum, int32_t *length, int32_t *last,
                             const int32_t *x, int64_t n, int64_t poison) {
  int32_t *copy = vf_scratch(call, (size_t)n * sizeof *copy);
  int32_t *weights = copy ? vf_scratch(call, (size_t)n * sizeof *weights) : NULL;
  if (!weights) return VF_ERR_NOMEM;
  memcpy(copy, x, (size_t)n * sizeof *copy);
  for (int64_t i = 0; i < n; i++) weights[i] = (int32_t)i + 1;
  *sum = 0;
  for (int64_t i = 0; i < n; i++) {
    if (copy[i] == poison) return vf_fail(call, VF_ERR_ARGUMENT, "poison at %d", (int)i);
    *sum += (int64_t)copy[i] * weights[i];
  }
  *length = (int32_t)n;
  *last = n ? x[n - 1] : 0;
  return VF_OK;
}

/* It would go wrong if the result were the lane itself. */
vf_status probe_reversed_int32(vf_call *call, int32_t *result, const int32_t *x, int64_t n) {
  (void)call;
  for (int64_t i = 0; i < n; i++) result[i] = x[n - 1 - i];
  return VF_OK;
}

vf_status probe_padded_int32(vf_call *call, int32_t *result, const int32_t *x, int64_t n,
                             int64_t extra) {
  (void)call;
  for (int64_t i = 0; i < n + extra; i++) result[i] = i < n ? x[i] : (int32_t)(i - n + 1);
  return VF_OK;
}

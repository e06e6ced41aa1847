#include "testkit/outcome.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/tensor/scalar.h"
#include "core/tensor/tensor.h"
#include "core/text.h"

/* Relative, and absolute below 1. A float64 result may have come from a float32 kernel. */
static double tolerance_of(vf_dtype dtype, vf_likeness likeness) {
  if (likeness == VF_SAME_EXACTLY) return 0;
  return vf_item_bytes(dtype) == 2 ? 2e-2 : 1e-4;
}

static bool alike(vf_scalar a, vf_scalar b, vf_dtype dtype, vf_likeness likeness) {
  if (a.kind != VF_SCALAR_FLOAT) return a.integer == b.integer;
  if (isnan(b.real) && likeness == VF_SAME_WHERE_DEFINED) return true;
  if (!isfinite(a.real) || !isfinite(b.real))
    return a.real == b.real || (isnan(a.real) && isnan(b.real));
  return fabs(a.real - b.real) <= tolerance_of(dtype, likeness) * fmax(1, fabs(b.real));
}

static vf_status compare_elements(const char *actual, const char *expected, int64_t count,
                                  vf_dtype dtype, vf_likeness likeness) {
  const int64_t bytes = vf_item_bytes(dtype);
  if (memcmp(actual, expected, (size_t)(count * bytes)) == 0) return VF_OK;
  for (int64_t i = 0; i < count; i++) {
    const vf_scalar a = vf_load_scalar(actual + i * bytes, dtype);
    const vf_scalar b = vf_load_scalar(expected + i * bytes, dtype);
    if (!alike(a, b, dtype, likeness))
      return vf_error(VF_DIFFERENT, "element %" PRId64 " is %s, but should be %s", i,
                      vf_show_scalar(a).text, vf_show_scalar(b).text);
  }
  return VF_OK;
}

vf_status vf_compare_tensors(const vf_tensor *actual, const vf_tensor *expected,
                             vf_likeness likeness) {
  const vf_dtype dtype = expected->dtype;
  if (actual->dtype != dtype || !vf_same_ints(vf_sizes(actual), vf_sizes(expected)))
    return vf_error(VF_DIFFERENT, "it is %s%s, but should be %s%s", vf_dtype_name(actual->dtype),
                    vf_show_ints(vf_sizes(actual)).text, vf_dtype_name(dtype),
                    vf_show_ints(vf_sizes(expected)).text);
  if (likeness == VF_SAME_SHAPE || expected->numel == 0) return VF_OK;

  char *both = vf_allocate_array(expected->numel, 2 * (size_t)vf_item_bytes(dtype));
  if (!both) return VF_ERR_NOMEM;
  const size_t bytes = (size_t)(expected->numel * vf_item_bytes(dtype));
  vf_status status = vf_to_array(actual, both, bytes);
  if (status == VF_OK) status = vf_to_array(expected, both + bytes, bytes);
  if (status == VF_OK)
    status = compare_elements(both, both + bytes, expected->numel, dtype, likeness);
  vf_free(both);
  return status;
}

vf_status vf_compare_outcomes(vf_tensor_list actual, vf_tensor_list expected,
                              vf_likeness likeness) {
  if (actual.count != expected.count)
    return vf_error(VF_DIFFERENT, "there are %" PRId64 " results, but should be %" PRId64,
                    actual.count, expected.count);
  for (int64_t i = 0; i < expected.count; i++) {
    const vf_status status = vf_compare_tensors(actual.items[i], expected.items[i], likeness);
    if (status != VF_OK) return vf_error(status, "in result %" PRId64 ", %s", i, vf_last_error());
  }
  return VF_OK;
}

/* A position or a count must not round or wrap on its way into a result. Where the shapes leave
 * that open, it is computed as int64 and checked before it is stored. */
#include <inttypes.h>

#include "core/strided/convert.h"
#include "engine/execute.h"

#define BATCH 256

static vf_status check_held(const int64_t *values, int64_t count, vf_dtype dtype,
                            const char *name) {
  int64_t stored[BATCH], read[BATCH];
  for (; count > 0; count -= BATCH, values += BATCH) {
    const int64_t size = vf_lesser(count, BATCH);
    vf_convert(stored, dtype, values, VF_INT64, size);
    vf_convert(read, VF_INT64, stored, dtype, size);
    for (int64_t i = 0; i < size; i++)
      if (read[i] != values[i] || (values[i] < 0 && vf_kind_of(dtype) == VF_KIND_UNSIGNED))
        return vf_error(VF_ERR_DTYPE, "%s is %" PRId64 ", which %s cannot hold", name, values[i],
                        vf_dtype_name(dtype));
  }
  return VF_OK;
}

vf_status vf_check_positions(const vf_plan *plan, int result, const vf_tensor *computed,
                             vf_dtype out) {
  const int64_t *values = (const int64_t *)vf_array_of(computed).data;
  const char *name = plan->op->info.result_names[result];
  VF_TRY(check_held(values, computed->numel, plan->results[result].dtype, name));
  return check_held(values, computed->numel, out, name);
}

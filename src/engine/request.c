#include "engine/request.h"

#include "core/tensor/overlap.h"
#include "core/text.h"

/* A flattened op that works in place writes its 1-D result back in row-major order. */
static bool has_result_shape(const vf_plan *plan, const vf_result *result, const vf_tensor *out) {
  if (plan->inplace && plan->flatten)
    return vf_same_ints(vf_result_sizes(result), VF_INTS(out->numel));
  return vf_same_ints(vf_result_sizes(result), vf_all_sizes(out));
}

static vf_status check_out(const vf_plan *plan, vf_tensor *const *outs, int index) {
  const vf_tensor *out = outs[index];
  const vf_result *result = &plan->results[index];
  const char *const *names = plan->op->info.result_names;
  const char *what = plan->inplace ? "self" : plan->result_count > 1 ? names[index] : "out";
  if (!has_result_shape(plan, result, out))
    return vf_error(VF_ERR_SHAPE, "%s has shape %s, but the result has shape %s", what,
                    vf_show_ints(vf_all_sizes(out)).text,
                    vf_show_ints(vf_result_sizes(result)).text);
  if (!vf_can_cast(result->dtype, out->dtype, VF_CAST_SAME_KIND))
    return vf_error(VF_ERR_DTYPE, "%s is %s, which cannot take a %s result by same_kind casting",
                    what, vf_dtype_name(out->dtype), vf_dtype_name(result->dtype));
  VF_TRY(vf_check_writable(out, what));
  for (int earlier = 0; VF_WITH_SEVERAL_RESULTS && earlier < index; earlier++) {
    bool shared = false;
    if (outs[earlier]) VF_TRY(vf_overlaps_other(&shared, outs[earlier], out));
    if (shared) return vf_error(VF_ERR_OVERLAP, "%s and %s share elements", names[earlier], what);
  }
  return VF_OK;
}

vf_status vf_check_outs(const vf_plan *plan, vf_tensor *const *out) {
  for (int i = 0; out && i < plan->result_count; i++)
    if (out[i]) VF_TRY(check_out(plan, out, i));
  return VF_OK;
}

vf_status vf_plan_request(vf_plan *plan, const vf_request *request) {
  vf_begin_plan(plan, request->op, request->inplace);
  VF_TRY(request->op->plan(plan, request->self, request->args));
  return vf_check_outs(plan, request->out);
}

/* A tensor kernel writes every result whole, and a lane of its own length gets that from its shape.
 */
void vf_skip_unwanted(vf_plan *plan, const vf_request *request) {
  for (int r = 0; plan->op->info.kind != VF_OP_TENSOR && r < plan->result_count; r++) {
    vf_result *result = &plan->results[r];
    if (vf_is_wanted(request, r) || !result->shape_of || result->role == VF_OWN_LENGTH) continue;
    result->is_skipped = true;
    result->shape.rank = 0;
    result->shape.sizes[0] = 1;
  }
}

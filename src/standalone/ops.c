#include "standalone/ops.h"

#include "engine/execute.h"
#include "engine/request.h"

vf_plan *vf_start_plan(bool shapes_only) {
  vf_host *host = vf_current_host();
  host->shapes_only = shapes_only;
  vf_begin_plan(&host->plan, host->op, false);
  return &host->plan;
}

/* Whether an operand per lane has the shape of a result with keepdim. Its leading axes of size 1
 * are then no padding. */
static bool has_keepdim_shape(const vf_plan *plan, const vf_tensor *tensor) {
  if (tensor->rank != plan->input.rank) return false;
  for (int axis = 0; axis < tensor->rank; axis++)
    if (tensor->sizes[axis] != (vf_has_axis(plan->axes, axis) ? 1 : plan->input.items[axis]))
      return false;
  return true;
}

vf_status vf_plan_check_padded(const vf_plan *plan, int operand) {
  const vf_operand *checked = &plan->operands[operand];
  vf_tensor *tensor = (vf_tensor *)checked->tensor;
  if (tensor && checked->role != VF_PER_LANE && plan->flatten) vf_drop_padding(tensor, 1);
  if (tensor && checked->role == VF_PER_LANE && !has_keepdim_shape(plan, tensor)) {
    int others = 0;
    for (int axis = 0; axis < plan->input.rank; axis++) others += !vf_has_axis(plan->axes, axis);
    vf_drop_padding(tensor, others);
  }
  return vf_plan_check_shape(plan, operand);
}

vf_status vf_run_into(vf_own_tensor *const *results, vf_status planned) {
  const vf_plan *plan = &vf_current_host()->plan;
  vf_tensor *out[VF_MAX_RESULTS] = {NULL};
  VF_TRY(planned);
  VF_TRY(vf_check_part());
  for (int i = 0; i < plan->result_count; i++) {
    VF_TRY(vf_require_tensor(&out[i], plan->op->info.result_names[i], results[i]));
    vf_drop_padding(out[i], plan->results[i].shape.rank);
  }
  VF_TRY(vf_check_outs(plan, out));
  if (vf_current_host()->parts > 1 && !vf_is_one_step(plan, out) && !vf_work_alone()) return VF_OK;
  return vf_execute(plan, out);
}

vf_status vf_give_shapes(vf_own_tensor *const *results, vf_status planned) {
  const vf_plan *plan = &vf_current_host()->plan;
  VF_TRY(planned);
  for (int i = 0; i < plan->result_count; i++) {
    const vf_result *result = &plan->results[i];
    const vf_ints sizes = vf_result_sizes(result);
    int64_t numel, strides[VF_MAX_RANK];
    VF_TRY(vf_count_elements(&numel, sizes));
    vf_row_major_strides(strides, sizes);
    VF_TRY(vf_give_tensor(results[i], plan->op->info.result_names[i],
                          (vf_array){NULL, result->dtype, (int)sizes.count, sizes.items, strides}));
  }
  return VF_OK;
}

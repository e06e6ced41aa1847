#include "backends/placed.h"

#include "engine/execute.h"
#include "tensor/overlap.h"
#include "views/view.h"

vf_status vf_placed_empty(vf_tensor **result, vf_dtype dtype, vf_ints sizes,
                          const vf_tensor *beside) {
  (void)beside;
  return vf_new_root(result, dtype, sizes, NULL);
}

vf_status vf_placed_op(vf_tensor **results, vf_plan *plan, const vf_request *request) {
  VF_TRY(vf_plan_request(plan, request));
  if (request->out) return vf_execute(plan, request->out);
  const int count = plan->op->info.result_count;
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  vf_status status = VF_OK;
  for (int i = 0; i < count && status == VF_OK; i++)
    status = vf_new_root(&made[i], plan->result_dtypes[i], vf_result_sizes(plan), NULL);
  if (status == VF_OK) status = vf_execute_fresh(plan, made);
  if (status != VF_OK) vf_release_all(made, count);
  for (int i = 0; i < count && status == VF_OK; i++) results[i] = made[i];
  return status;
}

vf_status vf_placed_view(vf_tensor **result, vf_geometry *g, const vf_op *op, const vf_tensor *self,
                         const vf_value *args, int64_t piece, bool may_copy) {
  vf_status status = vf_make_view(result, g, op, self, args, piece);
  if (status != VF_ERR_SHAPE || !may_copy || !op->view.may_copy || vf_is_contiguous(self))
    return status;
  vf_tensor *copy;
  VF_TRY(vf_placed_copy(&copy, self, self->dtype));
  status = vf_make_view(result, g, op, copy, args, piece);
  vf_release(copy);
  return status;
}

vf_status vf_placed_copy(vf_tensor **result, const vf_tensor *source, vf_dtype dtype) {
  return vf_host_copy(result, source, dtype);
}

vf_status vf_placed_write(vf_tensor *target, const vf_tensor *source) {
  vf_tensor *copy = NULL;
  if (vf_same_elements(target, source)) return VF_OK;
  if (vf_may_overlap(target, source)) VF_TRY(vf_host_copy(&copy, source, source->dtype));
  vf_copy_array(vf_array_of(target), vf_array_of(copy ? copy : source));
  vf_release(copy);
  return VF_OK;
}

vf_status vf_placed_read(vf_tensor **result, const vf_tensor *source) {
  *result = vf_retain(source);
  return VF_OK;
}

#include "engine/execute.h"

#include "core/error.h"
#include "core/tensor/overlap.h"

/* Whether an engine can write over an operand's own elements as it reads them. A fold that may run
 * twice cannot, and a tensor kernel only if it was written for an in-place op. */
static bool can_overwrite_operands(const vf_plan *plan) {
  const vf_op *op = plan->op;
  if (op->reduce || op->length != VF_LENGTH_SAME || op->extended) return false;
  return op->info.kind != VF_OP_TENSOR || op->info.inplace;
}

static bool needs_temporary(const vf_plan *plan, const vf_tensor *result) {
  const vf_op *op = plan->op;
  if (result->rank != plan->result.rank) return true;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_tensor *operand = plan->operands[i];
    if (vf_may_overlap(result, operand) &&
        !(can_overwrite_operands(plan) && vf_same_elements(result, operand)))
      return true;
  }
  for (int i = 0; op->info.kind == VF_OP_TENSOR && i < op->info.param_count; i++) {
    if (op->params[i].info.type != VF_TYPE_TENSOR) continue;
    const vf_tensor *argument = plan->args.values[i].tensor;
    if (argument && vf_may_overlap(result, argument)) return true;
  }
  return false;
}

/* `temporary` is row-major, so it can be read in the shape of a result that was flattened. */
static void write_back(vf_tensor *result, const vf_tensor *temporary) {
  int64_t strides[VF_MAX_RANK];
  vf_row_major_strides(strides, vf_all_sizes(result));
  vf_copy_array(vf_array_of(result), (vf_array){temporary->storage->data, temporary->dtype,
                                                result->rank, result->sizes, strides});
}

vf_status vf_execute_fresh(const vf_plan *plan, vf_tensor *const *results) {
  const vf_op_kind kind = plan->op->info.kind;
  /* A tensor kernel runs even for an empty result, because it may have index values to check. */
  if (kind == VF_OP_TENSOR) return vf_run_whole(plan, results);
  if (results[0]->numel == 0) return VF_OK;
  if (kind == VF_OP_LANE) return vf_run_lanes(plan, results);
  if (plan->kernel->loops[0]->width == 0)
    return vf_error(VF_ERR_UNSUPPORTED,
                    "its kernel is not written yet: its header defines VF_UNWRITTEN");
  return kind == VF_OP_FOLD ? vf_run_fold(plan, results) : vf_run_pointwise(plan, results);
}

vf_status vf_execute(const vf_plan *plan, vf_tensor *const *results) {
  const int count = plan->op->info.result_count;
  vf_tensor *temporaries[VF_MAX_RESULTS] = {NULL}, *targets[VF_MAX_RESULTS] = {results[0]};
  vf_status status = VF_OK;
  for (int i = 0; i < count && status == VF_OK; i++) {
    if (needs_temporary(plan, results[i]))
      status = vf_new_root(&temporaries[i], plan->result_dtypes[i], vf_result_sizes(plan), NULL);
    targets[i] = temporaries[i] ? temporaries[i] : results[i];
  }
  if (status == VF_OK) status = vf_execute_fresh(plan, targets);
  for (int i = 0; i < count && status == VF_OK; i++)
    if (temporaries[i]) write_back(results[i], temporaries[i]);
  vf_release_all(temporaries, count);
  return status;
}

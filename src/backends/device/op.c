#include "backends/device/op.h"

#include "backends/compiled/op.h"
#include "backends/device/device.h"
#include "backends/device/native.h"
#include "backends/placed.h"
#include "core/memory.h"
#include "engine/execute.h"

enum { INPUTS = 1 + VF_MAX_PARAMS };

static bool is_empty(const vf_result *result) {
  for (int axis = 0; axis < result->shape.rank; axis++)
    if (result->shape.sizes[axis] == 0) return true;
  return false;
}

static bool has_empty_tensor(const vf_plan *plan) {
  for (int i = 0; i < plan->operand_count; i++)
    if (plan->operands[i].tensor && plan->operands[i].tensor->numel == 0) return true;
  for (int r = 0; r < plan->result_count; r++)
    if (is_empty(&plan->results[r])) return true;
  return false;
}

/* ---- On the host ---- */

/* A tensor that is given twice is read once. */
static vf_status fetch_inputs(vf_tensor **copies, vf_plan *plan) {
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_tensor *input = plan->operands[i].tensor;
    if (!input || !input->storage->backend) continue;
    VF_TRY(vf_placed_read(&copies[i], input));
    for (int other = i; other < plan->operand_count; other++)
      if (plan->operands[other].tensor == input) plan->operands[other].tensor = copies[i];
  }
  return VF_OK;
}

/* Runs a copy of the plan on the host. It is on the heap, since the kernel may need most of a small
 * stack. vf_is_flattened compares `shape_of` with the address of the operands, so that has to point
 * into the copy. */
static vf_status fall_back(vf_tensor **results, const vf_plan *plan) {
  vf_plan *on_host = vf_allocate(sizeof *on_host);
  if (!on_host) return VF_ERR_NOMEM;
  vf_copy_plan(on_host, plan);
  for (int r = 0; r < plan->result_count; r++)
    if (plan->results[r].shape_of)
      on_host->results[r].shape_of =
          on_host->operands + (plan->results[r].shape_of - plan->operands);
  vf_tensor *copies[INPUTS] = {NULL};
  vf_status status = fetch_inputs(copies, on_host);
  if (status == VF_OK) status = vf_new_results(results, plan, NULL);
  if (status == VF_OK) status = vf_execute_fresh(on_host, results);
  vf_release_all(copies, plan->operand_count);
  vf_free(on_host);
  return status;
}

/* ---- Calls with an empty tensor ---- */

static bool has_elements(const vf_operand *operand) {
  return operand->tensor && operand->tensor->numel > 0;
}

/* Results that are all empty need no kernel, unless it has positions to check. */
static bool has_nothing_to_do(const vf_plan *plan) {
  for (int r = 0; r < plan->result_count; r++)
    if (!is_empty(&plan->results[r])) return false;
  for (int i = 0; i < plan->operand_count; i++)
    if (plan->operands[i].typed && has_elements(&plan->operands[i])) return false;
  const vf_op *op = plan->op;
  return op->graph ? op->graph->inside < 0 : op->info.kind != VF_OP_TENSOR && !op->axes;
}

/* Such a call runs on the host, so that no kernel has to handle one. That is a fallback if it
 * downloads anything, except on a device that compiles. */
static vf_status run_with_empty_tensor(vf_tensor **results, const vf_plan *plan) {
  vf_device *device = vf_device_of(plan->operands[0].tensor);
  if (has_nothing_to_do(plan)) return vf_new_results(results, plan, &device->backend);
  bool downloads = false;
  for (int i = 0; i < plan->operand_count; i++) downloads |= has_elements(&plan->operands[i]);
  if (downloads && !device->table.compile)
    VF_TRY(vf_count_trip(&device->backend, "an op on tensors of which some are empty"));
  return fall_back(results, plan);
}

/* ---- Any call ---- */

vf_status vf_run_on_device(vf_tensor **results, const vf_plan *plan) {
  if (has_empty_tensor(plan)) return run_with_empty_tensor(results, plan);
  vf_device *device = vf_device_of(plan->operands[0].tensor);
  bool done = false;
  VF_TRY(vf_try_natives(&done, results, plan));
  if (done) return VF_OK;
  const char *obstacle = NULL;
  if (device->table.compile) {
    VF_TRY(vf_run_compiled(&obstacle, results, plan));
    if (!obstacle) return VF_OK;
  }
  VF_TRY(vf_count_fallback(device, plan->op, obstacle));
  return fall_back(results, plan);
}

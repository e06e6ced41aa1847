/* The engine for tensor kernels: it converts whole tensors to the kernel's dtypes and back. */
#include "core/call.h"
#include "core/error.h"
#include "engine/execute.h"

/* Tensors made for one call. Each input or result makes four at most. */
typedef struct made {
  int count;
  vf_tensor *tensors[4 * (1 + VF_MAX_PARAMS + VF_MAX_RESULTS)];
} made;

static vf_status convert(made *m, const vf_tensor **tensor, vf_dtype dtype) {
  if ((*tensor)->dtype == dtype) return VF_OK;
  VF_TRY(vf_host_copy(&m->tensors[m->count], *tensor, dtype));
  *tensor = m->tensors[m->count++];
  return VF_OK;
}

static vf_status make_flat(made *m, const vf_tensor **tensor) {
  if (!vf_is_contiguous(*tensor)) {
    VF_TRY(vf_host_copy(&m->tensors[m->count], *tensor, (*tensor)->dtype));
    *tensor = m->tensors[m->count++];
  }
  const vf_geometry line = {1, (*tensor)->offset, {(*tensor)->numel}, {1}, {VF_NEW_AXIS}};
  VF_TRY(vf_view_of(&m->tensors[m->count], *tensor, &line));
  *tensor = m->tensors[m->count++];
  return VF_OK;
}

static vf_status prepare_inputs(made *m, const vf_plan *plan, const vf_tensor **inputs) {
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_operand *operand = &plan->operands[i];
    inputs[i] = operand->tensor;
    if (!operand->tensor) continue;
    VF_TRY(convert(m, &inputs[i], operand->via));
    if (!operand->typed) VF_TRY(convert(m, &inputs[i], plan->kernel->dtype));
    if (i == 0 && plan->flatten) VF_TRY(make_flat(m, &inputs[0]));
  }
  return VF_OK;
}

static vf_status run(made *m, const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  const int count = plan->result_count;
  const vf_tensor *inputs[1 + VF_MAX_PARAMS], *written[VF_MAX_RESULTS], *targets[VF_MAX_RESULTS];
  VF_TRY(prepare_inputs(m, plan, inputs));
  for (int i = 0; i < count; i++) {
    const vf_result *result = &plan->results[i];
    const bool flat = vf_is_flattened(plan, result);
    written[i] = results[i];
    if (results[i]->dtype != result->written || result->dtype != result->written ||
        (flat && !vf_is_contiguous(results[i]))) {
      VF_TRY(vf_new_root(&m->tensors[m->count], result->written, vf_result_sizes(result), NULL));
      written[i] = m->tensors[m->count++];
    }
    targets[i] = written[i];
    if (flat) VF_TRY(make_flat(m, &targets[i]));
  }

  vf_call call = {.name = op->info.name};
  const unsigned serial = vf_message_serial();
  const vf_status status =
      op->tensor(&call, (vf_tensor *const *)targets, inputs, plan->args.values);
  vf_call_end(&call);
  VF_TRY(vf_explain(status, serial));

  for (int i = 0; i < count; i++) {
    if (written[i] == results[i]) continue;
    if (results[i]->dtype != plan->results[i].dtype)
      VF_TRY(convert(m, &written[i], plan->results[i].dtype));
    vf_copy_array(vf_array_of(results[i]), vf_array_of(written[i]));
  }
  return VF_OK;
}

vf_status vf_run_whole(const vf_plan *plan, vf_tensor *const *results) {
  made m;
  m.count = 0;
  const vf_status status = run(&m, plan, results);
  vf_release_all(m.tensors, m.count);
  return status;
}

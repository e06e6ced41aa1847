/* The inputs of a trial, on both sides. */
#include <viewfold/engine.h>

#include "core/error.h"
#include "testkit/conformance/trials.h"
#include "testkit/outcome.h"

static vf_status move(vf_tensor **result, const vf_tensor *tensor, void *backend) {
  return vf_to_backend(result, tensor, backend);
}

vf_status vf_move_inputs(vf_trial *trial) {
  trial->moment = "when its inputs are uploaded and downloaded";
  VF_TRY(vf_copy_sample(&trial->moved, trial->sample, move, trial->backend));
  return vf_compare_inputs(trial);
}

vf_status vf_compare_inputs(const vf_trial *trial) {
  const vf_sample *sample = trial->sample;
  const vf_op *op = sample->op;
  VF_TRY(vf_blame(op->info.self_name,
                  vf_compare_tensors(trial->moved.self, sample->self, VF_SAME_EXACTLY)));
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    if (param->type != VF_TYPE_TENSOR || !sample->args[i].tensor) continue;
    VF_TRY(vf_blame(param->name, vf_compare_tensors(trial->moved.args[i].tensor,
                                                    sample->args[i].tensor, VF_SAME_EXACTLY)));
  }
  return VF_OK;
}

/* An op must give the host's results, leave its inputs alone, and refuse a bad index. */
#include <viewfold/engine.h>

#include "backends/device/device.h"
#include "core/dtype.h"
#include "core/error.h"
#include "testkit/conformance/trials.h"
#include "testkit/outcome.h"

static bool holds_indices(const vf_param_info *param) {
  return param->type == VF_TYPE_TENSOR && param->dtype != VF_AUTO &&
         vf_kind_of(param->dtype) == VF_KIND_SIGNED;
}

static vf_status status_of(const vf_sample *sample) {
  vf_tensor_list results = {NULL, 0};
  const vf_status status = vf_run_sample(&results, sample);
  vf_tensor_list_release(&results);
  return status;
}

/* The index is barely out of range, so that a kernel which trusts it does little harm. Work that is
 * queued may report it as late as the next sync. */
static vf_status try_bad_index(vf_trial *trial, int param) {
  const vf_ints sizes = vf_sizes(trial->sample->self);
  int64_t beyond = 1;
  for (int64_t axis = 0; axis < sizes.count; axis++) beyond = vf_greater(beyond, sizes.items[axis]);
  vf_tensor *on_host = (vf_tensor *)trial->sample->args[param].tensor;
  if (vf_fill_(on_host, vf_scalar_int(beyond)) != VF_OK || status_of(trial->sample) != VF_ERR_INDEX)
    return VF_OK;

  trial->moment = "with an index out of range";
  VF_TRY(vf_fill_((vf_tensor *)trial->moved.args[param].tensor, vf_scalar_int(beyond)));
  vf_status status = status_of(&trial->moved);
  if (status == VF_OK) status = vf_backend_sync(trial->backend);
  if (status == VF_OK)
    return vf_error(VF_DIFFERENT, "it gives VF_OK, but should give VF_ERR_INDEX");
  return status == VF_ERR_INDEX ? VF_OK : status;
}

/* The host rearranges the sums of a gradient, and its graph does not. From a NaN or an infinite
 * slope, the host may so get NaN in terms that the graph never forms. */
static vf_likeness likeness_for(const vf_op *op, const vf_backend *backend) {
  const bool by_graph = op->graph && vf_as_device(backend)->table.run;
  return by_graph && op->gradient_of ? VF_SAME_WHERE_DEFINED : VF_SAME_BUT_ROUNDED;
}

vf_status vf_try_op(vf_trial *trial) {
  const vf_op *op = trial->sample->op;
  VF_TRY(vf_move_inputs(trial));
  trial->moment = "when it is run";
  VF_TRY(vf_run_sample(&trial->expected, trial->sample));
  VF_TRY(vf_run_sample(&trial->actual, &trial->moved));
  VF_TRY(vf_compare_outcomes(trial->actual, trial->expected, likeness_for(op, trial->backend)));
  trial->moment = "when its inputs are read afterwards";
  VF_TRY(vf_compare_inputs(trial));
  for (int i = 0; i < op->info.param_count; i++)
    if (holds_indices(&op->params[i].info) && trial->sample->args[i].tensor)
      return try_bad_index(trial, i);
  return VF_OK;
}

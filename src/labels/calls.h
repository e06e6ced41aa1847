/* Ops, views and writes on tensors with names or dims. Each turns its call into one on bare tensors
 * and positions, and labels what comes back, so nothing below this layer knows of labels. */
#ifndef VF_LABELS_CALLS_H
#define VF_LABELS_CALLS_H

#include "engine/request.h"

/* Whether any tensor of the call has labels. A call on bare tensors pays only for this test. */
static inline bool vf_is_labelled(const vf_request *request) {
  const vf_op *op = request->op;
  if (request->self->labels) return true;
  for (int p = 0; p < op->info.param_count; p++) {
    if (op->params[p].info.type != VF_TYPE_TENSOR) continue;
    if (request->args[p].tensor && request->args[p].tensor->labels) return true;
  }
  for (int i = 0; request->out && i < op->info.result_count; i++)
    if (request->out[i] && request->out[i]->labels) return true;
  return false;
}

/* These take the place of vf_placed_op and vf_placed_view when a tensor has labels. */
vf_status vf_labelled_op(vf_tensor **results, const vf_request *request);
vf_status vf_labelled_view(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                           const vf_value *args, int64_t piece, bool may_copy);

/* Lines `source` up with `self` by their labels, and passes both to `write` as bare tensors. */
typedef vf_status vf_write_fn(vf_tensor *self, const vf_tensor *source);
vf_status vf_labelled_write(vf_tensor *self, const vf_tensor *source, vf_write_fn *write);

#endif

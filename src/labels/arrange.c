#include "labels/arrange.h"

#include "engine/library/backward.h"

/* How far a step along an axis moves through memory; 0 if there is no such step. */
static uint64_t step_along(const vf_tensor *tensor, int axis) {
  return tensor->sizes[axis] > 1 ? vf_magnitude(tensor->strides[axis]) : 0;
}

/* The number of elements in memory, so an axis with a stride of 0 counts as one. */
static int64_t count_stored(const vf_tensor *tensor) {
  int64_t count = tensor->numel > 0;
  for (int axis = 0; axis < tensor->rank; axis++)
    if (step_along(tensor, axis)) count *= tensor->sizes[axis];
  return count;
}

static const vf_tensor *largest_operand(const vf_request *request) {
  const vf_tensor *largest = request->self;
  for (int p = 0; p < request->op->info.param_count; p++) {
    const vf_tensor *tensor = vf_tensor_at(request, p);
    if (tensor && count_stored(tensor) > count_stored(largest)) largest = tensor;
  }
  return largest;
}

/* Whether the dims may stand after the positional axes. That holds only for a pointwise op without
 * axis arguments or incoming gradients, since those are located by counting axes. */
static bool takes_dims_anywhere(const vf_op *op) {
  for (int p = 0; p < op->info.param_count; p++) {
    const vf_param *param = &op->params[p];
    if (param->seeds || param->info.type == VF_TYPE_DIM || param->info.type == VF_TYPE_DIMS)
      return false;
  }
  return op->info.kind == VF_OP_POINTWISE;
}

/* The given dims may not move where their order numbers the elements of a lane, or where a tensor
 * that does not broadcast may have a position in their place. */
static bool pins_given_dims(const vf_op *op, const vf_labels *given) {
  for (int p = 0; p < op->info.param_count; p++)
    if (op->params[p].role != VF_PER_ELEMENT) return true;
  return given->rank > 1;
}

/* The positional axes move as one, so that a result can still be viewed with them flattened. */
static uint64_t step_along_positions(const vf_tensor *tensor) {
  uint64_t least = 0;
  for (int axis = tensor->bound; axis < tensor->rank; axis++) {
    const uint64_t step = step_along(tensor, axis);
    if (step && (!least || step < least)) least = step;
  }
  return least;
}

/* An item to sort by its stride: one dim or, if `dim` is NULL, all the positional axes together. It
 * keeps its place if `step` is 0. */
typedef struct mover {
  vf_dim *dim;
  uint64_t step;
} mover;

/* A selection sort, with the longest step first. */
static void sort_by_step(mover *movers, int count) {
  for (int i = 0; i < count; i++) {
    for (int j = i + 1; j < count && movers[i].step; j++) {
      if (movers[j].step <= movers[i].step) continue;
      const mover longer = movers[j];
      movers[j] = movers[i];
      movers[i] = longer;
    }
  }
}

static void arrange(vf_labels *axes, const mover *movers, int dims) {
  const vf_labels before = *axes;
  axes->rank = 0;
  for (int i = 0; i <= dims; i++) {
    if (movers[i].dim) axes->items[axes->rank++] = (vf_label){movers[i].dim, NULL};
    for (int axis = dims; !movers[i].dim && axis < before.rank; axis++)
      axes->items[axes->rank++] = before.items[axis];
  }
}

void vf_follow_memory(vf_labels *axes, const vf_request *request, const vf_labels *given) {
  const int dims = vf_count_dims(axes);
  if (dims == 0 || request->out) return;
  const vf_tensor *leader = largest_operand(request);
  const bool pins = pins_given_dims(request->op, given);
  mover movers[VF_MAX_RANK + 1];
  vf_labels own;
  vf_labels_of(&own, leader);
  for (int i = 0; i < dims; i++) {
    vf_dim *dim = axes->items[i].dim;
    const int axis = vf_find_dim(&own, dim);
    const bool stays = axis == VF_NOT_FOUND || (pins && vf_find_dim(given, dim) != VF_NOT_FOUND);
    movers[i] = (mover){dim, stays ? 0 : step_along(leader, axis)};
  }
  movers[dims] = (mover){NULL, takes_dims_anywhere(request->op) ? step_along_positions(leader) : 0};
  sort_by_step(movers, dims + 1);
  arrange(axes, movers, dims);
}

void vf_list_dims_as(vf_labels *labels, const vf_labels *frame) {
  const vf_labels before = *labels;
  labels->rank = 0;
  for (int axis = 0; axis < frame->rank; axis++)
    if (frame->items[axis].dim && vf_find_dim(&before, frame->items[axis].dim) != VF_NOT_FOUND)
      labels->items[labels->rank++] = frame->items[axis];
  for (int axis = 0; axis < before.rank; axis++)
    if (!before.items[axis].dim) labels->items[labels->rank++] = before.items[axis];
}

#include "engine/layout.h"

#include "core/tensor/overlap.h"
#include "engine/dtypes.h"

static void describe_streams(vf_layout *layout, const vf_plan *plan, vf_tensor *const *results) {
  layout->operands = plan->operand_count;
  layout->results = plan->op->info.result_count;
  for (int i = 0; i < layout->operands; i++) {
    const vf_tensor *operand = plan->operands[i];
    bool aliased = false;
    for (int r = 0; r < layout->results && !plan->op->reduce; r++)
      aliased |= vf_array_of(results[r]).data == vf_array_of(operand).data;
    layout->streams[i] = (vf_stream){vf_array_of(operand).data, operand->dtype,
                                     plan->operand_dtypes[i], plan->kernel->dtype, aliased};
  }
  for (int r = 0; r < layout->results; r++)
    layout->streams[layout->operands + r] =
        (vf_stream){vf_array_of(results[r]).data, results[r]->dtype, plan->result_dtypes[r],
                    vf_kernel_result_dtype(plan, r), false};
}

/* A result's stride along the input's `axis`, which is its own axis `own`. `weight` is how far one
 * step along that axis moves through the lane. */
static int64_t result_stride(const vf_plan *plan, const vf_tensor *result, int axis, int own,
                             int64_t weight) {
  if (!vf_has_axis(plan->args.axes, axis)) return result->strides[own];
  if (plan->op->reduce || plan->op->length != VF_LENGTH_SAME) return 0;
  return plan->args.flatten ? result->strides[0] * weight : result->strides[own];
}

void vf_lay_out(vf_layout *layout, const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  const int rank = plan->input.rank;
  describe_streams(layout, plan, results);
  const int position = vf_position_stream(layout);
  vf_walk_start(&layout->lanes, position);
  vf_walk_start(&layout->run, position + op->indexed);

  int64_t weights[VF_MAX_RANK], weight = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    weights[axis] = vf_has_axis(plan->args.axes, axis) ? weight : 0;
    if (vf_has_axis(plan->args.axes, axis)) weight *= plan->input.items[axis];
  }
  for (int axis = 0, own = 0; axis < rank; axis++) {
    const bool in_lane = vf_has_axis(plan->args.axes, axis);
    vf_walk *walk = in_lane ? &layout->run : &layout->lanes;
    if (plan->input.items[axis] != 1) {
      vf_extent *extent = &walk->extents[walk->count++];
      *extent = (vf_extent){.size = plan->input.items[axis]};
      /* The strides of an empty input mean nothing. */
      for (int i = 0; i < layout->operands && plan->n > 0; i++)
        extent->strides[i] = vf_broadcast_stride(vf_array_of(plan->operands[i]), rank, axis);
      for (int r = 0; r < layout->results; r++)
        extent->strides[layout->operands + r] =
            result_stride(plan, results[r], axis, own, weights[axis]);
      extent->strides[position] = weights[axis];
    }
    own += !in_lane || !op->reduce || plan->args.keepdim;
  }
  vf_walk_sort(&layout->lanes, op->info.kind == VF_OP_POINTWISE ? layout->operands : 0);
  vf_walk_merge(&layout->lanes);
  vf_walk_merge(&layout->run);
}

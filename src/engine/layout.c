#include "engine/layout.h"

#include "core/strided/accumulate.h"

/* A stream's memory, and how its axes meet the input's. */
typedef struct placement {
  vf_array array;
  vf_role role;
} placement;

static placement place_operand(vf_stream *stream, const vf_plan *plan, const vf_operand *operand) {
  const vf_dtype raw = operand->typed ? operand->dtype : plan->kernel->dtype;
  if (operand->number.kind != VF_SCALAR_NONE) {
    char *number = (char *)&operand->number.integer;
    const vf_dtype own = vf_number_dtype(operand->number);
    *stream =
        (vf_stream){number, own, operand->tensor && !plan->compares_keys ? raw : own, raw, -1, 0};
    return (placement){{.rank = 0}, operand->role};
  }
  const vf_array array = operand->tensor ? vf_array_of(operand->tensor) : (vf_array){.dtype = raw};
  *stream = (vf_stream){array.data, array.dtype, operand->via, raw, -1, 0};
  /* An empty tensor may have no memory, but it is not absent. Its strides mean nothing. */
  if (!operand->tensor || operand->tensor->numel > 0) return (placement){array, operand->role};
  static const int64_t no_strides[VF_MAX_RANK];
  stream->data = (char *)no_strides;
  return (placement){{NULL, array.dtype, array.rank, array.sizes, no_strides}, operand->role};
}

static placement place_result(vf_stream *stream, const vf_result *result, vf_array array) {
  const vf_dtype via = result->reach > 0 && array.dtype == VF_INT64 ? VF_INT64 : result->dtype;
  *stream = (vf_stream){
      vf_is_absent(result) ? NULL : array.data, array.dtype, via, result->written, -1, 0};
  const bool like_input = result->role == VF_PER_ELEMENT && !result->shape_of;
  return (placement){array, like_input ? VF_LIKE_RESULT : result->role};
}

/* Notes the length and the stride of a lane that does not follow the input's. */
static void measure_own_lane(vf_stream *stream, const vf_plan *plan, placement *p) {
  const bool like_result = p->role == VF_LIKE_RESULT;
  if (like_result && plan->resized) p->role = VF_OWN_LENGTH;
  if (p->role == VF_PER_LANE) stream->length = 1;
  if (p->role != VF_OWN_LENGTH) return;
  int own = p->array.rank - 1;
  for (int axis = plan->input.rank - 1; axis > 0 && !vf_has_axis(plan->axes, axis); axis--) own--;
  stream->length = own >= 0      ? p->array.sizes[own]
                   : like_result ? plan->length
                                 : stream->data != NULL;
  stream->stride = own < 0 ? 0 : p->array.strides[own];
}

/* What one axis of the input is to the streams. */
typedef struct input_axis {
  int index;
  int among_others; /* its index among the axes that are not the lanes' */
  int64_t weight;   /* how far a step along it moves through a lane; 0 if it is none of theirs */
} input_axis;

static inline int64_t stride_along(const placement *p, const vf_plan *plan, input_axis axis) {
  const int rank = plan->input.rank;
  if (p->array.rank == 0) return 0;
  if (p->role == VF_LIKE_RESULT && plan->flatten) return p->array.strides[0] * axis.weight;
  if (axis.weight && (p->role == VF_PER_LANE || p->role == VF_OWN_LENGTH)) return 0;
  if (p->role == VF_PER_LANE && p->array.rank < rank) return p->array.strides[axis.among_others];
  return vf_broadcast_stride(p->array, rank, axis.index);
}

static void add_loops(vf_layout *layout, const vf_plan *plan, const placement *placements) {
  int64_t weights[VF_MAX_RANK], weight = 1;
  for (int axis = plan->input.rank - 1; axis >= 0; axis--) {
    weights[axis] = vf_has_axis(plan->axes, axis) ? weight : 0;
    if (weights[axis]) weight *= vf_greater(plan->input.items[axis], 1);
  }
  for (int axis = 0, others = 0; axis < plan->input.rank; others += !weights[axis++]) {
    if (plan->input.items[axis] == 1) continue;
    vf_walk *walk = weights[axis] ? &layout->steps.outer : &layout->lanes.outer;
    vf_extent *extent = &walk->extents[walk->count++];
    extent->size = plan->input.items[axis];
    for (int s = 0; s < layout->count; s++)
      extent->strides[s] =
          stride_along(&placements[s], plan, (input_axis){axis, others, weights[axis]});
    extent->strides[layout->count] = weights[axis];
  }
}

static unsigned find_aliased(const vf_layout *layout) {
  unsigned aliased = 0;
  for (int r = layout->operands; r < layout->count; r++)
    for (int i = 0; i < layout->operands; i++)
      aliased |= (unsigned)(layout->streams[i].data == layout->streams[r].data) << i;
  return aliased;
}

/* The stream whose order in memory the loops follow. That is self, except in a pointwise op. There
 * the innermost loop should be the one along which the most streams are adjacent, so that the
 * fewest are transposed. A stream that is written counts a little more. */
static int leading_stream(const vf_layout *layout, const vf_plan *plan) {
  const vf_walk *walk = &layout->lanes.outer;
  if (plan->op->info.kind != VF_OP_POINTWISE || walk->count < 2) return 0;
  int leader = layout->operands, best = 0;
  for (const vf_extent *loop = walk->extents; loop < walk->extents + walk->count; loop++) {
    int score = 0, last = 0;
    for (int s = 0; s < layout->count; s++) {
      if (loop->strides[s] != 1 || !vf_is_usable(layout, s)) continue;
      score += s < layout->operands ? 2 : 3;
      last = s;
    }
    if (score > best) leader = last;
    best = (int)vf_greater(best, score);
  }
  return leader;
}

void vf_lay_out(vf_layout *layout, vf_extent room[VF_MAX_RANK], const vf_plan *plan,
                const vf_outputs *outputs, bool indexed) {
  placement placements[VF_MAX_PORTS];
  const int operands = layout->operands = plan->operand_count;
  layout->count = operands + plan->result_count;
  layout->outputs = outputs;
  layout->summed = outputs->summed << operands;
  for (int s = 0; s < layout->count; s++) {
    vf_stream *stream = &layout->streams[s];
    placements[s] = s < operands ? place_operand(stream, plan, &plan->operands[s])
                                 : place_result(stream, &plan->results[s - operands],
                                                outputs->arrays[s - operands]);
    measure_own_lane(stream, plan, &placements[s]);
  }
  layout->aliased = find_aliased(layout);
  int others = 0;
  for (int axis = 0; axis < plan->input.rank; axis++) others += !vf_has_axis(plan->axes, axis);
  vf_walk_start(&layout->lanes.outer, room, layout->count);
  vf_walk_start(&layout->steps.outer, room + others, layout->count + indexed);
  add_loops(layout, plan, placements);
  vf_walk_sort(&layout->lanes.outer, leading_stream(layout, plan));
  vf_walk_merge(&layout->lanes.outer);
  vf_walk_merge(&layout->steps.outer);
}

void vf_deliver(const vf_layout *layout, int stream, vf_plane memory, vf_plane written,
                int64_t rows, int64_t columns) {
  if (vf_has_stream(layout->summed, stream))
    vf_accumulate(memory, written, rows, columns);
  else
    vf_move_via(memory, layout->streams[stream].via, written, rows, columns);
}

typedef struct shared_tasks {
  const vf_layout *layout;
  int64_t count;
  vf_tasks_fn *run;
  void *job;
} shared_tasks;

static vf_status run_range(vf_call *call, void *context, int64_t first, int64_t last) {
  static const int64_t origin[VF_MAX_STREAMS];
  const shared_tasks *tasks = context;
  return tasks->run(call, tasks->job, origin, first, last);
}

static vf_status run_chunks(vf_call *call, void *context, int64_t first, int64_t last) {
  const shared_tasks *tasks = context;
  const vf_outputs *outputs = tasks->layout->outputs;
  for (int64_t chunk = first; chunk < last; chunk++) {
    int64_t origin[VF_MAX_STREAMS];
    for (int s = 0; s < VF_MAX_STREAMS; s++)
      origin[s] = vf_has_stream(tasks->layout->summed, s) ? chunk * outputs->chunk_stride : 0;
    VF_TRY(tasks->run(call, tasks->job, origin, vf_share(tasks->count, outputs->chunks, chunk),
                      vf_share(tasks->count, outputs->chunks, chunk + 1)));
  }
  return VF_OK;
}

vf_status vf_share_tasks(const vf_layout *layout, const char *name, int64_t count, int64_t work,
                         vf_tasks_fn *run, void *job) {
  shared_tasks tasks = {layout, count, run, job};
  if (layout->summed) return vf_parallel(name, layout->outputs->chunks, work, run_chunks, &tasks);
  return vf_parallel(name, count, work, run_range, &tasks);
}

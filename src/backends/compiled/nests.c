#include "backends/compiled/nests.h"

#include "core/memory.h"
#include "engine/nests/brackets.h"
#include "engine/nests/lengths.h"
#include "engine/nests/tensors.h"

/* ---- Axes ---- */

static void set_stride(vf_job_axis *axis, int stream, const vf_nest_tensor *t, int own) {
  const bool has = own < t->rank && t->own.sizes[own] > 1;
  axis->loop.strides[stream] = has ? t->own.strides[own] * vf_item_bytes(t->own.dtype) : 0;
  axis->broadcast |= (uint64_t)!has << stream;
}

/* A tensor may have the lane as one axis, where the input has several. */
static void set_lane_strides(vf_job *job, const vf_plan *plan, int stream,
                             const vf_nest_tensor *t) {
  int lane_rank = 0;
  for (int axis = 0; axis < plan->input.rank; axis++) lane_rank += vf_has_axis(plan->axes, axis);
  const bool is_flat = lane_rank > 1 && t->rank == t->leading + 1;
  for (int axis = 0, own = t->leading, next = job->leading; axis < plan->input.rank; axis++) {
    if (!vf_has_axis(plan->axes, axis)) continue;
    if (plan->input.items[axis] != 1) {
      vf_job_axis *made = &job->axes[next++];
      set_stride(made, stream, t, own);
      if (is_flat) made->loop.strides[stream] *= made->loop.strides[VF_POSITION];
    }
    own += !is_flat;
  }
}

/* With brackets, the axes of a lane are named ones, and the kernel has the loops over those. */
static void add_axes(vf_job *job, const vf_shape *leading, const vf_plan *plan) {
  const int64_t *sizes = plan->input.items;
  for (int i = 0; i < leading->rank; i++)
    job->axes[job->rank++] = (vf_job_axis){.loop.size = sizes[leading->items[i]]};
  job->leading = job->rank;
  for (int axis = 0; !job->has_brackets && axis < plan->input.rank; axis++)
    if (vf_has_axis(plan->axes, axis) && sizes[axis] != 1)
      job->axes[job->rank++] = (vf_job_axis){.loop.size = sizes[axis]};
  for (int64_t axis = job->rank - 1, stride = 1; axis >= job->leading; axis--) {
    job->axes[axis].loop.strides[VF_POSITION] = stride;
    stride *= job->axes[axis].loop.size;
  }
}

static vf_status line_up(vf_job *job, const vf_plan *plan, const vf_shape *leading, int stream,
                         vf_nest_tensor *t) {
  VF_TRY(vf_line_up(t, plan, leading, stream, vf_array_without_data(job->tensors[stream])));
  for (int axis = 0; axis < job->leading; axis++) set_stride(&job->axes[axis], stream, t, axis);
  if (t->brackets)
    vf_split_strides((vf_offset *)job->work.streams[stream].strides, &plan->lengths, t->brackets,
                     t->own.strides + t->leading);
  else
    set_lane_strides(job, plan, stream, t);
  return VF_OK;
}

vf_status vf_line_up_streams(vf_job *job, const vf_plan *plan) {
  vf_shape leading;
  vf_nest_tensor *t = vf_allocate(sizeof *t);
  if (!t) return VF_ERR_NOMEM;
  job->has_brackets = vf_has_brackets(plan->op);
  vf_find_leading_axes(&leading, plan);
  add_axes(job, &leading, plan);
  vf_status status = VF_OK;
  for (int s = 0; s < job->count && status == VF_OK; s++)
    if (job->tensors[s]) status = line_up(job, plan, &leading, s, t);
  vf_free(t);
  vf_order_lanes(job, 0);
  return status;
}

static uint64_t distance_in(const vf_job_axis *axis, int stream) {
  return vf_magnitude(axis->loop.strides[stream]) - 1; /* a stride of 0 is the farthest */
}

void vf_order_lanes(vf_job *job, int stream) {
  for (int sorted = 1; sorted < job->leading; sorted++) {
    const vf_job_axis moved = job->axes[sorted];
    int place = sorted;
    for (; place > 0 && distance_in(&job->axes[place - 1], stream) < distance_in(&moved, stream);
         place--)
      job->axes[place] = job->axes[place - 1];
    job->axes[place] = moved;
  }
  for (int64_t axis = job->leading - 1, stride = 1; axis >= 0; axis--) {
    job->axes[axis].loop.strides[VF_LANE_NUMBER] = stride;
    stride *= job->axes[axis].loop.size;
  }
}

/* ---- Nests ---- */

static bool continues(const vf_work_loop *outer, const vf_work_loop *inner) {
  for (int s = 0; s < VF_MAX_WORK_STREAMS; s++)
    if ((uint64_t)outer->strides[s] != (uint64_t)inner->strides[s] * (uint64_t)inner->size)
      return false;
  return true;
}

/* A nest begins as one loop of one iteration. */
static void begin_nest(vf_work *work, int nest) {
  work->loops[work->nests[nest]] = (vf_work_loop){.size = 1};
  work->nests[nest + 1] = work->nests[nest] + 1;
}

static void add_loop(vf_work *work, int nest, const vf_work_loop *loop) {
  vf_work_loop *last = &work->loops[work->nests[nest + 1] - 1];
  const int64_t outer = last->size;
  if (outer == 1 || continues(last, loop)) {
    *last = *loop;
    last->size *= outer;
  } else {
    work->loops[work->nests[nest + 1]++] = *loop;
  }
}

/* An axis of a lane moves only the gradient and the position. The operands follow that position. */
static int64_t make_outer_nest(vf_job *job, int nest, int gradient, int rank) {
  int64_t count = 1;
  begin_nest(&job->work, nest);
  for (int i = 0; i < rank; i++) {
    const vf_job_axis *axis = &job->axes[i];
    const bool repeats = gradient >= 0 && axis->broadcast >> gradient & 1;
    if (repeats != (nest == VF_REPEAT_NEST)) continue;
    vf_work_loop loop = axis->loop;
    for (int s = 0; s < job->count; s++) {
      const bool is_other_result = gradient >= 0 && s != gradient && s >= job->operand_count;
      if (is_other_result || (i >= job->leading && s != gradient)) loop.strides[s] = 0;
    }
    add_loop(&job->work, nest, &loop);
    count *= loop.size;
  }
  return count;
}

int64_t vf_make_nests(vf_job *job, int gradient, bool takes_positions) {
  vf_work *work = &job->work;
  const int rank = takes_positions ? job->rank : job->leading;
  const int64_t lanes = make_outer_nest(job, VF_LANE_NEST, gradient, rank);
  work->repeats = make_outer_nest(job, VF_REPEAT_NEST, gradient, rank);
  begin_nest(work, VF_STEP_NEST);
  for (int i = job->leading; i < job->rank; i++) add_loop(work, VF_STEP_NEST, &job->axes[i].loop);
  for (int s = 0; job->has_brackets && s < job->count; s++)
    if (job->tensors[s])
      work->loops[work->nests[VF_STEP_NEST]].strides[s] = vf_item_bytes(job->tensors[s]->dtype);
  return lanes;
}

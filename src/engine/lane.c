/* The engine for lane kernels. A lane that is not contiguous in the kernel's dtype is packed, along
 * with its neighbours, so that whole cache lines are used. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "engine/execute.h"
#include "engine/layout.h"

#define TILE_BYTES 32768
#define LARGEST_TILE_BYTES (8 << 20)
#define LINE_LANES 16

/* A lane kernel does a good deal more per element than a sum does. */
#define WORK_PER_ELEMENT 4

typedef struct lane_job {
  const vf_plan *plan;
  vf_layout layout; /* its `lanes` and `run` without the two loops below */
  vf_extent lane, step;
  int streams;
  int64_t tile, tiles_per_row;
  int64_t lengths[VF_MAX_STREAMS];      /* of one lane, in each stream */
  int64_t buffer_bytes[VF_MAX_STREAMS]; /* 0 for a stream that is used where it lies */
} lane_job;

/* Moves `count` lanes of one stream to or from a dense buffer. */
static void move_lanes(const lane_job *job, int s, const int64_t *offsets, int64_t count,
                       char *buffer) {
  const vf_stream *stream = &job->layout.streams[s];
  const bool is_result = s > 0;
  const bool one_run = is_result && (job->plan->op->reduce || job->plan->op->length);
  const int64_t length = job->lengths[s], columns = one_run ? length : job->step.size;
  for (int64_t done = 0, round = 0; done < length; done += columns, round++) {
    int64_t at[VF_MAX_STREAMS] = {0};
    vf_walk_seek(&job->layout.run, round, at);
    const vf_plane memory = {vf_stream_at(stream, offsets[s] + at[s]), stream->dtype,
                             job->lane.strides[s], job->step.strides[s]};
    const vf_plane packed = {buffer + done * vf_item_bytes(stream->raw), stream->raw, length, 1};
    vf_move_via(is_result ? memory : packed, stream->via, is_result ? packed : memory, count,
                columns);
  }
}

static vf_status run_tile(vf_call *call, const lane_job *job, int64_t tile, char *const *buffers) {
  const vf_plan *plan = job->plan;
  const int64_t first = tile % job->tiles_per_row * job->tile;
  const int64_t count = vf_lesser(job->tile, job->lane.size - first);
  int64_t offsets[VF_MAX_STREAMS] = {0}, pitches[VF_MAX_STREAMS] = {0};
  char *cursors[VF_MAX_STREAMS] = {NULL};
  vf_walk_seek(&job->layout.lanes, tile / job->tiles_per_row, offsets);
  for (int s = 0; s < job->streams; s++) {
    const vf_stream *stream = &job->layout.streams[s];
    offsets[s] += first * job->lane.strides[s];
    cursors[s] = buffers[s] ? buffers[s] : vf_stream_at(stream, offsets[s]);
    pitches[s] = (buffers[s] ? job->lengths[s] : job->lane.strides[s]) * vf_item_bytes(stream->raw);
  }

  if (buffers[0]) move_lanes(job, 0, offsets, count, buffers[0]);
  for (int64_t i = 0; i < count; i++) {
    void *results[VF_MAX_RESULTS];
    for (int s = 1; s < job->streams; s++) results[s - 1] = cursors[s] + i * pitches[s];
    VF_TRY(
        plan->kernel->lane(call, results, cursors[0] + i * pitches[0], plan->n, plan->args.values));
    vf_call_rewind(call);
  }
  for (int s = 1; s < job->streams; s++)
    if (buffers[s]) move_lanes(job, s, offsets, count, buffers[s]);
  return VF_OK;
}

static vf_status run_tiles(vf_call *call, void *context, int64_t first, int64_t last) {
  const lane_job *job = context;
  _Alignas(VF_ALIGNMENT) char small[TILE_BYTES + VF_MAX_STREAMS * VF_ALIGNMENT];
  int64_t bytes = 0;
  for (int s = 0; s < job->streams; s++) bytes += job->buffer_bytes[s];
  char *large = NULL, *buffers[VF_MAX_STREAMS] = {NULL};
  if (bytes > (int64_t)sizeof small && !(large = vf_allocate_array(bytes + VF_ALIGNMENT, 1)))
    return VF_ERR_NOMEM;
  char *next = large ? vf_align_pointer(large) : small;
  for (int s = 0; s < job->streams; next += job->buffer_bytes[s++])
    if (job->buffer_bytes[s]) buffers[s] = next;

  const unsigned serial = vf_message_serial();
  vf_status status = VF_OK;
  for (int64_t tile = first; tile < last && status == VF_OK; tile++)
    status = run_tile(call, job, tile, buffers);
  vf_free(large);
  return vf_explain(status, serial);
}

/* A result whose length is not the lane's has one axis, which the layout does not walk. */
static void take_result_steps(lane_job *job, vf_tensor *const *results) {
  const vf_plan *plan = job->plan;
  int axis = 0;
  while (axis + 1 < plan->result.rank && !vf_has_axis(plan->args.axes, axis)) axis++;
  for (int r = 0; r < job->layout.results; r++)
    job->step.strides[1 + r] = results[r]->rank ? results[r]->strides[axis] : 1;
}

static bool is_packed(const lane_job *job, int s) {
  const bool one_run = job->layout.run.count == 0 || (s > 0 && job->plan->op->length);
  const int64_t stride = job->lengths[s] == 1 ? 1 : one_run ? job->step.strides[s] : 0;
  return job->lengths[s] == 0 || !vf_is_direct(&job->layout.streams[s], stride);
}

/* There are enough tiles for each thread to have several, since lanes may differ in cost. */
static void choose_tile(lane_job *job) {
  int64_t lane_bytes = 1;
  for (int s = 0; s < job->streams; s++)
    if (is_packed(job, s))
      lane_bytes += job->lengths[s] * vf_item_bytes(job->layout.streams[s].raw);
  const bool interleaved = vf_magnitude(job->lane.strides[0]) < vf_magnitude(job->step.strides[0]);
  const int64_t least = interleaved ? vf_clamp(LARGEST_TILE_BYTES / lane_bytes, 1, LINE_LANES) : 1;
  const int64_t shared = vf_greater(job->lane.size / 8, 1);
  const int64_t fitting =
      vf_lesser(TILE_BYTES / lane_bytes, VF_WORK_PER_THREAD / (job->plan->n + 1));
  job->tile = vf_lesser(vf_greater(fitting, vf_lesser(least, shared)), job->lane.size);
  job->tiles_per_row = vf_divide_up(job->lane.size, job->tile);
  for (int s = 0; s < job->streams; s++) {
    const int64_t bytes = job->tile * job->lengths[s] * vf_item_bytes(job->layout.streams[s].raw);
    job->buffer_bytes[s] = is_packed(job, s) ? vf_align_up(vf_greater(bytes, 1), VF_ALIGNMENT) : 0;
  }
}

vf_status vf_run_lanes(const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  if (vf_greater(plan->n, plan->length) > PTRDIFF_MAX / 64)
    return vf_error(VF_ERR_NOMEM, "a lane of %lld elements does not fit in memory",
                    (long long)plan->n);
  lane_job job;
  job.plan = plan;
  vf_lay_out(&job.layout, plan, results);
  job.streams = 1 + job.layout.results;
  job.lane = vf_walk_take_inner(&job.layout.lanes, 4);
  job.step = vf_walk_take_inner(&job.layout.run, 0);
  if (op->length != VF_LENGTH_SAME) take_result_steps(&job, results);
  job.lengths[0] = plan->n;
  for (int s = 1; s < job.streams; s++) job.lengths[s] = op->reduce ? 1 : plan->length;
  choose_tile(&job);

  const int64_t tiles = vf_walk_length(&job.layout.lanes) * job.tiles_per_row;
  const int64_t work = vf_lesser(plan->operands[0]->numel, INT32_MAX) * WORK_PER_ELEMENT;
  return vf_parallel(op->info.name, tiles, work, run_tiles, &job);
}

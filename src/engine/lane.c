/* The engine for lane kernels. A lane that is not contiguous in the kernel's dtype is packed, along
 * with its neighbours, so that whole cache lines are used. */
#include <viewfold/runtime.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "engine/execute.h"
#include "engine/layout.h"

/* A tile is the lanes that are packed at once. It should stay in the first cache, but lanes that
 * share cache lines are worth taking together even if they are long. */
#define TILE_BYTES 32768
#define LARGEST_TILE_BYTES (16 << 20)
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
  int64_t pitches[VF_MAX_STREAMS];      /* from one packed lane to the next */
  int64_t buffer_bytes[VF_MAX_STREAMS]; /* 0 for a stream that is used where it lies */
} lane_job;

/* Moves `count` lanes of one stream to or from a dense buffer. */
static void move_lanes(const lane_job *job, int s, const int64_t *offsets, int64_t count,
                       void *buffer) {
  const vf_stream *stream = &job->layout.streams[s];
  const bool is_result = s > 0;
  const bool one_run = is_result && (job->plan->op->reduce || job->plan->op->length);
  const int64_t length = job->lengths[s], columns = one_run ? length : job->step.size;
  for (int64_t done = 0, round = 0; done < length; done += columns, round++) {
    int64_t at[VF_MAX_STREAMS] = {0};
    vf_walk_seek(&job->layout.run, round, at);
    const vf_plane memory = {vf_stream_at(stream, offsets[s] + at[s]), stream->dtype,
                             job->lane.strides[s], job->step.strides[s]};
    const vf_plane packed = {(char *)buffer + done * vf_item_bytes(stream->raw), stream->raw,
                             job->pitches[s], 1};
    vf_move_via(is_result ? memory : packed, stream->via, is_result ? packed : memory, count,
                columns);
  }
}

/* Where a tile's lanes are for the kernel, per stream. */
typedef struct cursors {
  void *lanes[1 + VF_MAX_RESULTS];
  int64_t pitches[1 + VF_MAX_RESULTS]; /* in bytes */
} cursors;

static inline vf_status call_kernel(vf_call *call, const vf_plan *plan, cursors *at, int streams,
                                    int64_t count) {
  vf_lane_fn *const kernel = plan->kernel->lane;
  for (;;) {
    VF_TRY(kernel(call, at->lanes + 1, at->lanes[0], plan->n, plan->args.values));
    vf_call_rewind(call);
    if (--count == 0) return VF_OK;
    for (int s = 0; s < streams; s++) at->lanes[s] = (char *)at->lanes[s] + at->pitches[s];
  }
}

/* With short lanes the loop costs as much as the kernel, so the usual cases get one each. */
static vf_status run_kernel(vf_call *call, const lane_job *job, cursors *at, int64_t count) {
  switch (job->streams) {
  case 2: return call_kernel(call, job->plan, at, 2, count);
  case 3: return call_kernel(call, job->plan, at, 3, count);
  default: return call_kernel(call, job->plan, at, job->streams, count);
  }
}

static vf_status run_tile(vf_call *call, const lane_job *job, int64_t tile, char *const *buffers) {
  const int64_t first = tile % job->tiles_per_row * job->tile;
  const int64_t count = vf_lesser(job->tile, job->lane.size - first);
  int64_t offsets[VF_MAX_STREAMS] = {0};
  cursors at = {{NULL}, {0}};
  vf_walk_seek(&job->layout.lanes, tile / job->tiles_per_row, offsets);
  for (int s = 0; s < job->streams; s++) {
    const vf_stream *stream = &job->layout.streams[s];
    offsets[s] += first * job->lane.strides[s];
    at.lanes[s] = buffers[s] ? buffers[s] : vf_stream_at(stream, offsets[s]);
    at.pitches[s] =
        (buffers[s] ? job->pitches[s] : job->lane.strides[s]) * vf_item_bytes(stream->raw);
  }

  if (buffers[0]) move_lanes(job, 0, offsets, count, buffers[0]);
  VF_TRY(run_kernel(call, job, &at, count));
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

/* Lanes that lie a large power of two apart would compete for one set of the cache. */
static int64_t packed_pitch(int64_t length, int64_t item_bytes) {
  const bool collides = length > 0 && length * item_bytes % 1024 == 0;
  return collides ? length + VF_ALIGNMENT / item_bytes : length;
}

static int64_t lanes_per_tile(const lane_job *job) {
  int64_t lane_bytes = 0;
  bool interleaved = false;
  for (int s = 0; s < job->streams; s++) {
    if (!is_packed(job, s)) continue;
    lane_bytes += job->pitches[s] * vf_item_bytes(job->layout.streams[s].raw);
    interleaved |= vf_magnitude(job->lane.strides[s]) < vf_magnitude(job->step.strides[s]);
  }
  if (lane_bytes == 0) return job->lane.size;
  const int64_t fitting = TILE_BYTES / lane_bytes;
  if (fitting >= LINE_LANES) return vf_align_down(fitting, LINE_LANES);
  return vf_clamp(interleaved ? LARGEST_TILE_BYTES / lane_bytes : fitting, 1, LINE_LANES);
}

/* Where there are few tiles, they are cut so that each thread gets as many lanes. */
static void choose_tile(lane_job *job, int64_t work) {
  const int64_t size = job->lane.size, useful = work / VF_WORK_PER_THREAD;
  const int64_t threads = useful < 2 ? 1 : vf_lesser(useful, vf_threads());
  job->tile = vf_lesser(lanes_per_tile(job), size);
  job->tiles_per_row = vf_divide_up(size, job->tile);
  if (threads == 1 || vf_walk_length(&job->layout.lanes) * job->tiles_per_row >= 8 * threads)
    return;
  job->tile = vf_divide_up(size, vf_divide_up(job->tiles_per_row, threads) * threads);
  job->tiles_per_row = vf_divide_up(size, job->tile);
}

static int64_t buffer_size(const lane_job *job, int s) {
  if (!is_packed(job, s)) return 0;
  const int64_t bytes = job->tile * job->pitches[s] * vf_item_bytes(job->layout.streams[s].raw);
  return vf_align_up(vf_greater(bytes, 1), VF_ALIGNMENT);
}

vf_status vf_run_lanes(const vf_plan *plan, vf_tensor *const *results) {
  const vf_op *op = plan->op;
  const int64_t longest = vf_greater(plan->n, plan->length);
  if (longest > PTRDIFF_MAX / 64)
    return vf_error(VF_ERR_NOMEM, "a lane of %lld elements does not fit in memory",
                    (long long)longest);
  lane_job job;
  job.plan = plan;
  vf_lay_out(&job.layout, plan, results);
  job.streams = 1 + job.layout.results;
  job.lane = vf_walk_take_inner(&job.layout.lanes, 4);
  job.step = vf_walk_take_inner(&job.layout.run, 0);
  if (op->length != VF_LENGTH_SAME) take_result_steps(&job, results);
  for (int s = 0; s < job.streams; s++) {
    job.lengths[s] = s == 0 ? plan->n : op->reduce ? 1 : plan->length;
    job.pitches[s] = packed_pitch(job.lengths[s], vf_item_bytes(job.layout.streams[s].raw));
  }
  const int64_t work = vf_lesser(plan->operands[0]->numel, INT32_MAX) * WORK_PER_ELEMENT;
  choose_tile(&job, work);
  for (int s = 0; s < job.streams; s++) job.buffer_bytes[s] = buffer_size(&job, s);

  const int64_t tiles = vf_walk_length(&job.layout.lanes) * job.tiles_per_row;
  return vf_parallel(op->info.name, tiles, work, run_tiles, &job);
}

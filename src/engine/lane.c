/* The engine for lane kernels. A lane that is not contiguous in the kernel's dtype is packed, along
 * with its neighbours, so that whole cache lines are used. */
#include "core/memory.h"
#include "engine/execute.h"

/* A tile is the lanes that are packed at once. It should stay in the first cache, but lanes that
 * share cache lines are worth taking together even if they are long. */
#define TILE_BYTES 32768
#define LARGEST_TILE_BYTES (16 << 20)
#define LINE_LANES 16

/* A lane kernel does a good deal more per element than a sum does. */
#define WORK_PER_ELEMENT 4

typedef struct lane_job {
  const vf_plan *plan;
  vf_lane_fn *kernel;
  vf_layout layout;                   /* its `lanes` are cut into tiles */
  int64_t lengths[VF_MAX_PORTS];      /* of one lane, in each stream */
  int64_t pitches[VF_MAX_PORTS];      /* from one packed lane to the next */
  int64_t buffer_bytes[VF_MAX_PORTS]; /* 0 for a stream that is used where it lies */
  bool rehearses;                     /* the results are thrown away */
} lane_job;

static int64_t step_of(const lane_job *job, int s) {
  const vf_stream *stream = &job->layout.streams[s];
  return stream->length < 0 ? job->layout.steps.loop.strides[s] : stream->stride;
}

/* Moves `count` lanes of one stream to or from a dense buffer. */
static void move_lanes(const lane_job *job, int s, int64_t offset, int64_t count, char *buffer) {
  const vf_layout *layout = &job->layout;
  const vf_stream *stream = &layout->streams[s];
  const int64_t length = job->lengths[s];
  const int64_t columns = stream->length < 0 ? layout->steps.loop.size : length;
  for (int64_t done = 0, round = 0; done < length; done += columns, round++) {
    int64_t at[VF_MAX_STREAMS] = {0};
    vf_walk_seek(&layout->steps.outer, round, at);
    const vf_plane memory = {vf_stream_at(stream, offset + at[s]), stream->dtype,
                             layout->lanes.loop.strides[s], step_of(job, s)};
    const vf_plane packed = {buffer + done * vf_item_bytes(stream->raw), stream->raw,
                             job->pitches[s], 1};
    if (s < layout->operands)
      vf_move_via(packed, stream->via, memory, job->pitches[s] ? count : 1, columns);
    else
      vf_deliver(layout, s, memory, packed, count, columns);
  }
}

/* Where a tile's lanes are for the kernel, per stream. */
typedef struct cursors {
  void *lanes[VF_MAX_PORTS];
  int64_t pitches[VF_MAX_PORTS]; /* in bytes */
} cursors;

static inline vf_status call_kernel(vf_call *call, const lane_job *job, cursors *at, int streams,
                                    int64_t count) {
  for (;;) {
    VF_TRY(job->kernel(call, at->lanes, job->lengths, job->plan->args.values));
    vf_call_rewind(call);
    if (--count == 0) return VF_OK;
    for (int s = 0; s < streams; s++)
      at->lanes[s] = (void *)((uintptr_t)at->lanes[s] + (uintptr_t)at->pitches[s]);
  }
}

/* With short lanes the loop costs as much as the kernel, so the usual cases get one each. */
static vf_status run_kernel(vf_call *call, const lane_job *job, cursors *at, int64_t count) {
  switch (job->layout.count) {
  case 2: return call_kernel(call, job, at, 2, count);
  case 3: return call_kernel(call, job, at, 3, count);
  default: return call_kernel(call, job, at, job->layout.count, count);
  }
}

static vf_status run_tile(vf_call *call, const lane_job *job, const int64_t *origin, int64_t tile,
                          char *const *buffers) {
  const vf_layout *layout = &job->layout;
  int64_t offsets[VF_MAX_STREAMS];
  cursors at = {{NULL}, {0}};
  for (int s = 0; s < VF_MAX_STREAMS; s++) offsets[s] = origin[s];
  const int64_t count = vf_seek_nth_piece(&layout->lanes, tile, offsets);
  for (int s = 0; s < layout->count; s++) {
    const vf_stream *stream = &layout->streams[s];
    if (!buffers[s] && !stream->data) continue;
    at.lanes[s] = buffers[s] ? buffers[s] : vf_stream_at(stream, offsets[s]);
    at.pitches[s] =
        (buffers[s] ? job->pitches[s] : layout->lanes.loop.strides[s]) * vf_item_bytes(stream->raw);
    if (buffers[s] && s < layout->operands) move_lanes(job, s, offsets[s], count, buffers[s]);
  }
  VF_TRY(run_kernel(call, job, &at, count));
  if (job->rehearses) return VF_OK;
  for (int s = layout->operands; s < layout->count; s++)
    if (buffers[s] && layout->streams[s].data) move_lanes(job, s, offsets[s], count, buffers[s]);
  return VF_OK;
}

static vf_status run_tiles(vf_call *call, void *context, const int64_t *origin, int64_t first,
                           int64_t last) {
  const lane_job *job = context;
  _Alignas(VF_ALIGNMENT) char small[TILE_BYTES + VF_MAX_PORTS * VF_ALIGNMENT];
  int64_t bytes = 0;
  for (int s = 0; s < job->layout.count; s++) bytes += job->buffer_bytes[s];
  char *large = NULL, *buffers[VF_MAX_PORTS] = {NULL};
  if (bytes > (int64_t)sizeof small && !(large = vf_allocate_array(bytes + VF_ALIGNMENT, 1)))
    return VF_ERR_NOMEM;
  char *next = large ? vf_align_pointer(large) : small;
  for (int s = 0; s < job->layout.count; next += job->buffer_bytes[s++])
    if (job->buffer_bytes[s]) buffers[s] = next;

  const unsigned serial = vf_message_serial();
  vf_status status = VF_OK;
  for (int64_t tile = first; tile < last && status == VF_OK; tile++)
    status = run_tile(call, job, origin, tile, buffers);
  vf_free(large);
  return vf_explain(status, serial);
}

/* A kernel may run out of scratch at any lane. To be tried again, a call in place must not have
 * replaced an operand by then, so it first runs every lane into the buffers alone. */
static bool needs_rehearsal(const lane_job *job) { return VF_WITH_RETRIES && job->layout.aliased; }

/* An absent operand stays NULL, but its gradient needs somewhere to be written. */
static bool is_packed(const lane_job *job, int s) {
  const vf_layout *layout = &job->layout;
  const vf_stream *stream = &layout->streams[s];
  if (!vf_is_usable(layout, s)) return s >= layout->operands;
  if (s >= layout->operands && needs_rehearsal(job)) return true;
  const bool one_run = layout->steps.outer.count == 0 || stream->length >= 0;
  const bool adjacent = job->lengths[s] == 1 || (one_run && step_of(job, s) == 1);
  return job->lengths[s] == 0 || !adjacent || stream->dtype != stream->raw ||
         stream->via != stream->raw || vf_has_stream(layout->aliased, s);
}

/* An operand that all lanes share is packed once. Lanes that lie a large power of two apart would
 * compete for one set of the cache. */
static int64_t packed_pitch(const lane_job *job, int s) {
  if (s < job->layout.operands && job->layout.lanes.loop.strides[s] == 0) return 0;
  const int64_t length = job->lengths[s], item_bytes = vf_item_bytes(job->layout.streams[s].raw);
  const bool collides = length > 0 && length * item_bytes % 1024 == 0;
  return collides ? length + VF_ALIGNMENT / item_bytes : length;
}

static int64_t lanes_per_tile(const lane_job *job) {
  const vf_extent *lane = &job->layout.lanes.loop;
  int64_t lane_bytes = 0;
  bool interleaved = false;
  for (int s = 0; s < job->layout.count; s++) {
    if (!is_packed(job, s) || job->pitches[s] == 0) continue;
    lane_bytes += job->pitches[s] * vf_item_bytes(job->layout.streams[s].raw);
    interleaved |= vf_magnitude(lane->strides[s]) < vf_magnitude(step_of(job, s));
  }
  if (lane_bytes == 0) return lane->size;
  const int64_t fitting = TILE_BYTES / lane_bytes;
  if (fitting >= LINE_LANES) return vf_align_down(fitting, LINE_LANES);
  return vf_clamped(interleaved ? LARGEST_TILE_BYTES / lane_bytes : fitting, 1, LINE_LANES);
}

/* Where there are few tiles, they are cut so that each thread, or each chunk of a sum, gets as many
 * lanes. */
static void cut_tiles(lane_job *job, int64_t work) {
  vf_cut *lanes = &job->layout.lanes;
  const int64_t shares =
      job->layout.summed ? job->layout.outputs->chunks : vf_team_size(INT64_MAX, work);
  vf_cut_loop(lanes, lanes_per_tile(job), 1);
  if (shares == 1 || vf_count_pieces_of(lanes) >= 8 * shares) return;
  vf_cut_loop(lanes, vf_divide_up(lanes->loop.size, vf_divide_up(lanes->pieces, shares) * shares),
              1);
}

static int64_t buffer_size(const lane_job *job, int s) {
  if (!is_packed(job, s)) return 0;
  const int64_t items = vf_greater(job->layout.lanes.piece * job->pitches[s], job->lengths[s]);
  return vf_align_up(vf_greater(items, 1) * vf_item_bytes(job->layout.streams[s].raw),
                     VF_ALIGNMENT);
}

static vf_status share_tiles(lane_job *job, int64_t work, bool rehearses) {
  job->rehearses = rehearses;
  return vf_share_tasks(&job->layout, job->plan->op->info.name,
                        vf_count_pieces_of(&job->layout.lanes), work, run_tiles, job);
}

vf_status vf_run_lanes(const vf_plan *plan, const vf_outputs *outputs) {
  lane_job job;
  vf_layout *layout = &job.layout;
  job.plan = plan;
  job.kernel = vf_widest_loops(plan->kernel, INT64_MAX)->lane;
  vf_extent room[VF_MAX_RANK];
  vf_lay_out(layout, room, plan, outputs, false);
  layout->lanes.loop = vf_walk_take_inner(&layout->lanes.outer, 4);
  layout->steps.loop = vf_walk_take_inner(&layout->steps.outer, 0);
  for (int s = 0; s < layout->count; s++) {
    job.lengths[s] = layout->streams[s].length < 0 ? plan->n : layout->streams[s].length;
    if (job.lengths[s] > PTRDIFF_MAX / 256)
      return vf_error(VF_ERR_NOMEM, "a lane of %lld elements does not fit in memory",
                      (long long)job.lengths[s]);
    job.pitches[s] = packed_pitch(&job, s);
  }
  const int64_t work = vf_lesser(vf_count_lanes(plan) * plan->n, INT32_MAX) * WORK_PER_ELEMENT;
  cut_tiles(&job, work);
  for (int s = 0; s < layout->count; s++) job.buffer_bytes[s] = buffer_size(&job, s);
  if (needs_rehearsal(&job)) VF_TRY(share_tiles(&job, work, true));
  return share_tiles(&job, work, false);
}

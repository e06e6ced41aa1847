/* The engine for vector kernels. It shares a schedule's tiles among threads, and gives a lane that
 * left the range of its type to a wider kernel. */
#include <stdatomic.h>
#include <viewfold/runtime.h>

#include "core/memory.h"
#include "engine/execute.h"
#include "engine/vector/passes.h"

/* A tile that left the range is searched for the lanes that did, in this many pieces at a time. */
#define SEARCH_PIECES 16

/* A gradient leaves the range more often than an op does, as its tails underflow. So its search
 * ends at a piece of this many elements, all of which go to the wider kernel. */
#define GRADIENT_PIECE 256

/* ---- One tile ---- */

typedef struct parts_job {
  const vf_tile *tile;
  const vf_pass *pass; /* NULL for the results per element */
  atomic_bool left_range;
  atomic_int settler;
} parts_job;

/* Where the range is watched, the elements that are read must not depend on the threads. */
static bool parts_may_settle(const vf_schedule *schedule, const vf_pass *pass) {
  return vf_settles(pass) && !schedule->kernel->watches_range;
}

static vf_status run_parts(vf_call *call, void *context, int64_t first, int64_t last) {
  (void)call;
  parts_job *job = context;
  const vf_schedule *schedule = job->tile->schedule;
  vf_range_watch watch;
  vf_stage stage;
  vf_start_watching(&watch, schedule->kernel->watches_range);
  vf_start_stage(&stage, job->tile, &watch);
  atomic_int *settler = job->pass && parts_may_settle(schedule, job->pass) ? &job->settler : NULL;
  for (int64_t index = first; index < last; index++) {
    const vf_part part = {(int)index, vf_share(schedule->leaves, schedule->parts, index),
                          vf_share(schedule->leaves, schedule->parts, index + 1), settler};
    if (job->pass)
      vf_absorb_part(&stage, job->pass, &part);
    else
      vf_emit_leaves(&stage, part.first, part.last);
  }
  if (!vf_stayed_in_range(&watch)) atomic_store(&job->left_range, true);
  vf_stop_watching(&watch);
  return VF_OK;
}

/* Returns the part that settled the tile, or VF_NO_PART. */
static int share_parts(const vf_tile *tile, const vf_pass *pass, vf_range_watch *watch) {
  const vf_schedule *schedule = tile->schedule;
  parts_job job = {tile, pass, false, VF_NO_PART};
  (void)vf_parallel(schedule->plan->op->info.name, schedule->parts,
                    schedule->plan->n * tile->window->columns, run_parts, &job);
  watch->left_range |= atomic_load(&job.left_range);
  return atomic_load(&job.settler);
}

/* What this thread does of a pass, or of the results per element if `pass` is NULL. The stage is in
 * a frame of its own, so that it is off the stack while the thread runs parts. */
static VF_NOINLINE void run_here(const vf_tile *tile, const vf_pass *pass, vf_range_watch *watch,
                                 int settler) {
  vf_stage stage;
  vf_start_stage(&stage, tile, watch);
  if (!pass)
    vf_emit_leaves(&stage, 0, tile->schedule->leaves);
  else if (tile->schedule->parts > 1 && pass->state_bytes)
    vf_finish_parts(&stage, pass, settler);
  else
    vf_run_pass(&stage, pass);
}

static VF_NOINLINE bool settle_here(const vf_tile *tile, const vf_pass *pass,
                                    vf_range_watch *watch) {
  vf_stage stage;
  vf_start_stage(&stage, tile, watch);
  return vf_settle_at_once(&stage, pass);
}

static void run_whole_pass(const vf_tile *tile, const vf_pass *pass, vf_range_watch *watch) {
  const bool has_parts = tile->schedule->parts > 1 && pass->state_bytes;
  if (has_parts && parts_may_settle(tile->schedule, pass) && vf_threads() > 1 &&
      settle_here(tile, pass, watch))
    return;
  run_here(tile, pass, watch, has_parts ? share_parts(tile, pass, watch) : VF_NO_PART);
}

typedef enum outcome {
  DONE,
  LEFT_RANGE, /* its arithmetic overflowed or underflowed, and it may run again */
  SPOILT_SUMS /* the same, but its terms have been added to a gradient's totals */
} outcome;

static bool emit_in_range(const vf_tile *tile, vf_range_watch *watch) {
  if (tile->schedule->parts > 1)
    (void)share_parts(tile, NULL, watch);
  else
    run_here(tile, NULL, watch, VF_NO_PART);
  return vf_stayed_in_range(watch);
}

/* A lane can run again only while its operands are as they were. So where the results replace
 * them, a rehearsal comes first. */
static VF_NOINLINE outcome run_tile(const vf_schedule *schedule, const vf_window *window,
                                    vf_range_watch *watch) {
  _Alignas(VF_ALIGNMENT) char room[VF_TILE_BYTES];
  const vf_tile tile = {schedule, window, room, false}, rehearsal = {schedule, window, room, true};
  const vf_loops *loops = schedule->loops;
  for (int p = 0; p < loops->pass_count; p++) run_whole_pass(&tile, &loops->passes[p], watch);
  if (loops->pass_count > 0 && !vf_stayed_in_range(watch)) return LEFT_RANGE;
  if (!vf_emits(loops)) return DONE;
  if (schedule->rehearses && !emit_in_range(&rehearsal, watch)) return LEFT_RANGE;
  if (emit_in_range(&tile, watch) || schedule->rehearses) return DONE;
  return schedule->layout.summed ? SPOILT_SUMS : LEFT_RANGE;
}

/* ---- Lanes that leave the range ---- */

static bool run_or_search(const vf_schedule *schedule, const vf_window *tile,
                          vf_range_watch *watch);

/* The recursion ends with the widest kernel, whose range is not watched. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static VF_NOINLINE void run_wider(const vf_schedule *narrow, const vf_window *lanes) {
  static const int64_t origin[VF_MAX_STREAMS];
  vf_extent room[2];
  vf_schedule wide;
  vf_range_watch watch;
  vf_make_wider_schedule(&wide, room, narrow, lanes);
  vf_start_watching(&watch, wide.kernel->watches_range);
  for (int64_t index = 0; index < wide.tiles; index++) {
    vf_window tile;
    vf_find_tile(&tile, &wide, origin, index);
    (void)run_or_search(&wide, &tile, &watch);
  }
  vf_stop_watching(&watch);
}

static bool ends_the_search(const vf_schedule *schedule, const vf_window *piece) {
  const int64_t lanes = piece->rows * piece->columns;
  const bool is_gradient = schedule->plan->results[0].shape_of;
  return lanes == 1 || (is_gradient && lanes * schedule->plan->n <= GRADIENT_PIECE);
}

/* The flags do not say which lanes of a tile raised them. So ever smaller pieces of it run again,
 * by the same schedule, which gives the lanes that are in range the same bits as before. False if
 * the sums are spoilt. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool run_or_search(const vf_schedule *schedule, const vf_window *tile,
                          vf_range_watch *watch) {
  const outcome ran = run_tile(schedule, tile, watch);
  if (!VF_WITH_WATCHED_RANGE || ran != LEFT_RANGE) return ran == DONE;
  if (ends_the_search(schedule, tile)) {
    run_wider(schedule, tile);
    (void)vf_lower_flags(watch);
    return true;
  }
  const vf_layout *layout = &schedule->layout;
  const bool by_rows = tile->rows > 1;
  const int64_t size = by_rows ? tile->rows : tile->columns;
  for (int64_t first = 0, step = vf_divide_up(size, SEARCH_PIECES); first < size; first += step) {
    vf_window piece = *tile;
    *(by_rows ? &piece.rows : &piece.columns) = vf_lesser(step, size - first);
    for (int s = 0; s < layout->count; s++)
      piece.offsets[s] += first * (by_rows ? &layout->steps : &layout->lanes)->loop.strides[s];
    if (!run_or_search(schedule, &piece, watch)) return false;
  }
  return true;
}

/* ---- All tiles ---- */

typedef struct tiles_job {
  const vf_schedule *schedule;
  atomic_bool sums_are_spoilt;
} tiles_job;

static vf_status run_tiles(vf_call *call, void *context, const int64_t *origin, int64_t first,
                           int64_t last) {
  (void)call;
  tiles_job *job = context;
  vf_range_watch watch;
  vf_start_watching(&watch, job->schedule->kernel->watches_range);
  for (int64_t index = first; index < last && !atomic_load(&job->sums_are_spoilt); index++) {
    vf_window tile;
    vf_find_tile(&tile, job->schedule, origin, index);
    if (!run_or_search(job->schedule, &tile, &watch)) atomic_store(&job->sums_are_spoilt, true);
  }
  vf_stop_watching(&watch);
  return VF_OK;
}

bool vf_run_vectors(const vf_plan *plan, const vf_kernel *kernel, const vf_outputs *outputs) {
  vf_extent room[VF_MAX_RANK];
  vf_schedule schedule;
  const vf_layout *layout = &schedule.layout;
  schedule.plan = plan;
  schedule.kernel = kernel;
  vf_lay_out(&schedule.layout, room, plan, outputs, vf_needs_positions(kernel->loops[0]));
  const int64_t elements = vf_walk_length(&layout->lanes.outer) * vf_greater(plan->n, 1);
  vf_make_schedule(&schedule);
  tiles_job job = {&schedule, false};
  (void)vf_share_tasks(layout, plan->op->info.name, schedule.tiles,
                       schedule.parts > 1 ? 0 : elements, run_tiles, &job);
  return !atomic_load_explicit(&job.sums_are_spoilt, memory_order_relaxed);
}

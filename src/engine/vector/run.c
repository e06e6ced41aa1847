/* The engine for vector kernels. It shares a schedule's tiles among threads, and gives a lane that
 * left the range of its type to a wider kernel. */
#include <stdatomic.h>

#include "core/memory.h"
#include "engine/execute.h"
#include "engine/vector/one_block.h"
#include "engine/vector/passes.h"

/* A tile that left the range is searched for the lanes that did, in this many pieces at a time. */
#define SEARCH_PIECES 16

/* ---- One tile, in parts ---- */

typedef struct parts_job {
  const vf_tile *tile;
  const vf_pass *pass; /* NULL for the results per element */
  char *states;
  atomic_bool left_range;
} parts_job;

static vf_status run_parts(vf_call *call, void *context, int64_t first, int64_t last) {
  (void)call;
  parts_job *job = context;
  const vf_schedule *schedule = job->tile->schedule;
  vf_range_watch watch;
  vf_start_watching(&watch, schedule->kernel->watches_range);
  for (int64_t part = first; part < last; part++) {
    const int64_t begin = vf_share(schedule->leaves, schedule->parts, part);
    const int64_t end = vf_share(schedule->leaves, schedule->parts, part + 1);
    if (job->pass)
      vf_absorb_part(job->tile, job->pass, &watch, begin, end,
                     job->states + part * vf_part_bytes(job->tile, job->pass));
    else
      vf_emit_leaves(job->tile, &watch, begin, end);
  }
  if (!vf_stayed_in_range(&watch)) atomic_store(&job->left_range, true);
  vf_stop_watching(&watch);
  return VF_OK;
}

static VF_NOINLINE void run_in_parts(const vf_tile *tile, const vf_pass *pass,
                                     vf_range_watch *watch) {
  const vf_schedule *schedule = tile->schedule;
  _Alignas(VF_ALIGNMENT) char states[VF_PARTS_BYTES];
  parts_job job = {tile, pass, states, false};
  (void)vf_parallel(schedule->plan->op->info.name, schedule->parts,
                    schedule->plan->n * tile->window->columns, run_parts, &job);
  watch->left_range |= atomic_load(&job.left_range);
  if (pass) vf_finish_parts(tile, pass, watch, states);
}

/* ---- One tile ---- */

/* False if the tile's arithmetic overflowed or underflowed. */
static VF_NOINLINE bool run_tile(const vf_schedule *schedule, const vf_window *window,
                                 vf_range_watch *watch) {
  _Alignas(VF_ALIGNMENT) char lanes[VF_LANE_VALUE_BYTES];
  const vf_tile tile = {schedule, window, lanes};
  const vf_loops *loops = schedule->loops;
  for (int p = 0; p < loops->pass_count; p++) {
    if (schedule->parts > 1 && loops->passes[p]->absorb)
      run_in_parts(&tile, loops->passes[p], watch);
    else
      vf_run_pass(&tile, loops->passes[p], watch);
  }
  if (loops->emit && schedule->parts > 1)
    run_in_parts(&tile, NULL, watch);
  else if (loops->emit)
    vf_emit_leaves(&tile, watch, 0, schedule->leaves);
  return vf_stayed_in_range(watch);
}

static bool run_schedule(vf_schedule *schedule);

static void start_schedule(vf_schedule *schedule, const vf_plan *plan, const vf_kernel *kernel,
                           const vf_outputs *outputs) {
  schedule->plan = plan;
  schedule->kernel = kernel;
  vf_lay_out(&schedule->layout, plan, outputs, kernel->loops[0]->indexed);
}

/* The recursion ends with the widest kernel, whose range is not watched. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static VF_NOINLINE void run_lane_wider(const vf_schedule *narrow, const vf_window *lane) {
  vf_schedule wide;
  start_schedule(&wide, narrow->plan, narrow->kernel->wider, narrow->layout.outputs);
  wide.layout.lanes.outer.count = 0;
  for (int s = 0; s < wide.layout.count; s++)
    if (wide.layout.streams[s].data)
      wide.layout.streams[s].data = vf_stream_at(&narrow->layout.streams[s], lane->offsets[s]);
  (void)run_schedule(&wide);
}

/* The flags do not say which lanes of a tile raised them. So ever smaller pieces of it run again,
 * by the same schedule, which gives the lanes that are in range the same bits as before. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void search_tile(const vf_schedule *schedule, const vf_window *tile, vf_range_watch *watch) {
  const vf_layout *layout = &schedule->layout;
  const bool by_rows = tile->rows > 1;
  const int64_t size = by_rows ? tile->rows : tile->columns,
                step = vf_divide_up(size, SEARCH_PIECES);
  if (size == 1) {
    run_lane_wider(schedule, tile);
    (void)vf_lower_flags(watch);
    return;
  }
  for (int64_t first = 0; first < size; first += step) {
    vf_window piece = *tile;
    *(by_rows ? &piece.rows : &piece.columns) = vf_lesser(step, size - first);
    for (int s = 0; s < layout->count; s++)
      piece.offsets[s] += first * (by_rows ? &layout->steps : &layout->lanes)->loop.strides[s];
    if (!run_tile(schedule, &piece, watch)) search_tile(schedule, &piece, watch);
  }
}

/* ---- All tiles ---- */

typedef struct tiles_job {
  const vf_schedule *schedule;
  atomic_bool sums_are_spoilt;
} tiles_job;

/* NOLINTNEXTLINE(misc-no-recursion) */
static vf_status run_tiles(vf_call *call, void *context, const int64_t *origin, int64_t first,
                           int64_t last) {
  (void)call;
  tiles_job *job = context;
  const vf_schedule *schedule = job->schedule;
  vf_range_watch watch;
  vf_start_watching(&watch, schedule->kernel->watches_range);
  for (int64_t index = first; index < last; index++) {
    vf_window tile;
    vf_find_tile(&tile, schedule, origin, index);
    if (run_tile(schedule, &tile, &watch)) continue;
    if (schedule->layout.summed)
      atomic_store(&job->sums_are_spoilt, true);
    else
      search_tile(schedule, &tile, &watch);
  }
  vf_stop_watching(&watch);
  return VF_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool run_schedule(vf_schedule *schedule) {
  const vf_layout *layout = &schedule->layout;
  const int64_t elements = vf_walk_length(&layout->lanes.outer) * vf_greater(schedule->plan->n, 1);
  vf_make_schedule(schedule);
  tiles_job job = {schedule, false};
  (void)vf_share_tasks(layout, schedule->plan->op->info.name, schedule->tiles,
                       schedule->parts > 1 ? 0 : elements, run_tiles, &job);
  return !atomic_load_explicit(&job.sums_are_spoilt, memory_order_relaxed);
}

/* Whether a narrower kernel holds the plain numbers that stand in for operands. */
static bool holds_the_numbers(vf_dtype narrow, const vf_plan *plan) {
  const int64_t span = (int64_t)1 << 8 * vf_item_bytes(narrow);
  const int64_t lowest = vf_kind_of(narrow) == VF_KIND_SIGNED ? -span / 2 : 0;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_scalar number = plan->operands[i].number;
    if (number.kind == VF_SCALAR_NONE || number.kind == VF_SCALAR_BOOL) continue;
    if (number.kind != VF_SCALAR_INT || number.integer < lowest || number.integer >= lowest + span)
      return false;
  }
  return true;
}

static const vf_kernel *narrowest_for(const vf_kernel *kernel, const vf_plan *plan) {
  for (const vf_kernel *narrow = kernel->narrower; narrow; narrow = narrow->narrower)
    if (narrow->dtype == plan->dtype && holds_the_numbers(narrow->dtype, plan)) return narrow;
  return kernel;
}

static VF_NOINLINE bool run_scheduled(const vf_plan *plan, const vf_kernel *kernel,
                                      const vf_outputs *outputs) {
  vf_schedule schedule;
  start_schedule(&schedule, plan, kernel, outputs);
  return run_schedule(&schedule);
}

/* One block is one task, so that only one of a standalone call's parts runs it. */
static vf_status run_small(vf_call *call, void *context, int64_t first, int64_t last) {
  (void)call, (void)first, (void)last;
  vf_one_block *small = context;
  if (!vf_run_one_block(small)) (void)run_scheduled(small->plan, small->kernel, small->outputs);
  return VF_OK;
}

bool vf_run_vectors(const vf_plan *plan, const vf_kernel *kernel, const vf_outputs *outputs) {
  vf_one_block small;
  small.plan = plan;
  small.kernel = narrowest_for(kernel, plan);
  small.outputs = outputs;
  if (!vf_find_one_block(&small)) return run_scheduled(plan, small.kernel, outputs);
  (void)vf_parallel(plan->op->info.name, 1, 0, run_small, &small);
  return true;
}

#include "engine/fold/schedule.h"

#include <viewfold/runtime.h>

#include "base/parallel.h"

/* Elements that one state absorbs in a row. Its rounding error grows with this. */
#define LEAF_STEPS 64

/* States that the loops keep in flight, to hide the latency of a step. */
#define INTERLEAVE 4

/* Rows that are read side by side when they lie far apart: as many as prefetchers follow. */
#define SWEEP_ROWS 8

#define BANK_BYTES 8192
#define TILE_ELEMENTS 16384
#define WANTED_TASKS 32

static bool steps_are_closer(const vf_fold *fold) {
  return vf_magnitude(fold->step.strides[0]) <= vf_magnitude(fold->lane.strides[0]);
}

/* A scan's steps depend on each other, so its vectors can only run across lanes. */
static void choose_direction(vf_fold *fold) {
  const int64_t width = fold->loops->width;
  const bool scan = fold->plan->op->scan;
  if (!scan) {
    vf_walk_sort(&fold->layout.run, 0);
    vf_walk_merge(&fold->layout.run);
  }
  fold->lane = vf_walk_take_inner(&fold->layout.lanes, width);
  fold->step = vf_walk_take_inner(&fold->layout.run, scan ? 0 : width);
  const bool few_lanes = fold->lane.size < width;
  if (scan)
    fold->along = few_lanes;
  else
    fold->along = fold->step.size >= width && (few_lanes || steps_are_closer(fold));
  if (fold->plan->n == 0) fold->along = false;
}

static void cut_leaves(vf_fold *fold, int64_t leaf) {
  fold->leaf = vf_clamp(fold->step.size, 1, leaf);
  fold->leaves_per_run = vf_divide_up(fold->step.size, fold->leaf);
  fold->leaves = fold->leaves_per_run * vf_walk_length(&fold->layout.run);
}

/* The tree needs a bank for each level, and one for the leaf at hand. */
static int64_t most_states(const vf_fold *fold) {
  unsigned banks = 2;
  for (int64_t left = fold->leaves; left >= VF_FOLD_RADIX; left /= VF_FOLD_RADIX) banks++;
  const unsigned bytes = banks <= VF_TREE_BYTES / BANK_BYTES ? BANK_BYTES : VF_TREE_BYTES / banks;
  return bytes / (unsigned)fold->loops->state_bytes;
}

/* Rounds a tile down to whole groups of states, or else to whole states, if it has one. */
static int64_t whole_states(int64_t lanes, int64_t width) {
  return vf_align_down(lanes, lanes >= INTERLEAVE * width ? INTERLEAVE * width
                              : lanes >= width            ? width
                                                          : 1);
}

static void tile_along(vf_fold *fold, int64_t capacity) {
  const vf_layout *layout = &fold->layout;
  const int64_t width = fold->loops->width;
  const bool staged = !vf_are_direct(layout, 0, layout->operands, &fold->step);
  const int64_t room = vf_stage_capacity(layout, 0, layout->operands);
  /* Lanes that are interleaved in memory are staged together, so that it is read once. */
  const int64_t together = steps_are_closer(fold) ? 1 : vf_lesser(fold->lane.size, width);
  int64_t leaf = LEAF_STEPS * INTERLEAVE * width;
  if (staged) leaf = vf_lesser(leaf, vf_align_down(room / together, width));
  cut_leaves(fold, fold->plan->op->scan ? INT64_MAX : leaf);

  int64_t tile = vf_clamp(TILE_ELEMENTS / fold->step.size, together, most_states(fold));
  if (staged && !fold->plan->op->scan) tile = vf_lesser(tile, room / fold->leaf);
  tile = vf_lesser(tile, vf_lesser(most_states(fold), capacity / (2 * width)));
  if (fold->plan->op->scan) tile = fold->lane.size;
  fold->tiling = vf_tile(fold->lane.size, whole_states(tile, width), 1);
  fold->bank_bytes = vf_lesser(fold->tiling.tile, fold->lane.size) * fold->loops->state_bytes;
}

static void tile_across(vf_fold *fold, int64_t capacity) {
  const vf_layout *layout = &fold->layout;
  const int64_t width = fold->loops->width;
  cut_leaves(fold, fold->plan->op->scan ? INT64_MAX : LEAF_STEPS);
  int64_t tile = vf_lesser(most_states(fold) * width, capacity);
  if (!vf_are_direct(layout, 0, layout->operands, &fold->lane)) {
    /* A transposed tile wants long runs of steps, and a converted one long runs of lanes. */
    const int64_t rows = vf_clamp(fold->step.size, 1, steps_are_closer(fold) ? 128 : 4);
    tile = vf_lesser(tile, vf_greater(capacity / rows, INTERLEAVE * width));
  }
  /* A scan has no parts, so its threads must share the lanes. Its bits do not depend on tiles. */
  if (fold->plan->op->scan && fold->layout.lanes.count == 0)
    tile = vf_lesser(
        tile, vf_greater(vf_divide_up(fold->lane.size, vf_threads()) + width - 1, 8 * width));
  fold->tiling = vf_tile(fold->lane.size, whole_states(tile, width), width);
  const int64_t lanes = vf_lesser(fold->tiling.tile, fold->lane.size);
  fold->sweep = lanes > INTERLEAVE * width ? SWEEP_ROWS : LEAF_STEPS;
  fold->bank_bytes = vf_states_for(fold, lanes) * fold->loops->state_bytes;
}

static int64_t count_parts(const vf_fold *fold) {
  if (fold->leaves < 2 || fold->tiles >= WANTED_TASKS / 2 || fold->plan->op->scan) return 1;
  const int64_t lanes = vf_lesser(fold->tiling.tile, fold->lane.size);
  const int64_t by_work = vf_lesser(fold->plan->n, INT32_MAX) * lanes / VF_WORK_PER_THREAD;
  const int64_t by_memory =
      VF_PARTS_BYTES / (vf_states_for(fold, lanes) * fold->loops->state_bytes);
  const int64_t by_tasks = vf_lesser(WANTED_TASKS, by_memory) / fold->tiles;
  return vf_clamp(vf_lesser(by_work, by_tasks), 1, fold->leaves);
}

void vf_schedule_fold(vf_fold *fold, const vf_plan *plan, vf_tensor *const *results, vf_dtype dtype,
                      const vf_loops *loops) {
  fold->plan = plan;
  fold->loops = loops;
  vf_lay_out(&fold->layout, plan, results);
  vf_use_loops(&fold->layout, plan->op, dtype, loops);
  choose_direction(fold);
  const int64_t capacity = vf_stage_capacity(&fold->layout, 0, vf_position_stream(&fold->layout));
  if (fold->along)
    tile_along(fold, capacity);
  else
    tile_across(fold, capacity);
  fold->tiles = fold->tiling.count * vf_walk_length(&fold->layout.lanes);
  fold->parts = count_parts(fold);
}

void vf_find_tile(vf_fold_tile *tile, const vf_fold *fold, int64_t index) {
  const int64_t outer = fold->layout.lanes.count ? index / fold->tiling.count : 0;
  const vf_span span = vf_tile_at(&fold->tiling, index - outer * fold->tiling.count);
  tile->lanes = span.count;
  for (int s = 0; s < VF_MAX_STREAMS; s++) tile->offsets[s] = span.first * fold->lane.strides[s];
  vf_walk_seek(&fold->layout.lanes, outer, tile->offsets);
}

void vf_find_leaf(vf_window *window, const vf_fold *fold, const vf_fold_tile *tile, int64_t leaf) {
  const int64_t width = fold->loops->width, least = fold->along ? width : 1;
  const int64_t outer = fold->layout.run.count ? leaf / fold->leaves_per_run : 0;
  const int64_t inner = leaf - outer * fold->leaves_per_run;
  const int64_t first = vf_boundary(fold->step.size, fold->leaf, least, inner);
  const int64_t steps = vf_boundary(fold->step.size, fold->leaf, least, inner + 1) - first;
  for (int s = 0; s < VF_MAX_STREAMS; s++)
    window->offsets[s] = tile->offsets[s] + first * fold->step.strides[s];
  vf_walk_seek(&fold->layout.run, outer, window->offsets);
  window->down = fold->along ? &fold->lane : &fold->step;
  window->right = fold->along ? &fold->step : &fold->lane;
  window->rows = fold->along ? tile->lanes : steps;
  window->columns = fold->along ? steps : tile->lanes;
  window->padded = fold->along ? steps : vf_align_up(tile->lanes, width);
}

#include "engine/fold/schedule.h"

#include <viewfold/runtime.h>

#include "core/parallel.h"

/* Rows that are read side by side when they lie far apart: as many as prefetchers follow. */
#define SWEEP_ROWS 8

/* Shorter runs are quicker to transpose than to start and finish one by one. */
#define SHORT_RUN_BYTES 160

#define BANK_BYTES 8192
#define TILE_ELEMENTS 16384
#define LEAST_TILE_ELEMENTS 128
#define SWEEP_ELEMENTS 2048
#define WANTED_TASKS 32

static bool steps_are_closer(const vf_fold *fold) {
  return vf_magnitude(fold->step.strides[0]) <= vf_magnitude(fold->lane.strides[0]);
}

/* As the channels of an image are. However few, they are best taken together, in one reading. */
static bool lanes_are_interleaved(const vf_fold *fold) {
  const vf_walk *lanes = &fold->layout.lanes;
  if (lanes->count < 2 || fold->step.size < fold->loops->width) return false;
  const vf_extent *inner = &lanes->extents[lanes->count - 1];
  return vf_magnitude(inner->strides[0]) < vf_magnitude(fold->step.strides[0]) &&
         inner->size * fold->step.size >= LEAST_TILE_ELEMENTS;
}

/* A scan would have to transpose a few interleaved lanes twice. Narrower vectors take them as they
 * lie. */
static void narrow_to_lanes(vf_fold *fold) {
  const bool costly_steps = fold->loops->regroups && !fold->loops->scans_along;
  const vf_loops *narrower = vf_widest_loops(fold->plan->kernel, fold->lane.size);
  if (!costly_steps && narrower->width <= fold->lane.size) fold->loops = narrower;
}

/* A scan's steps depend on each other, so most scans are quick only across lanes. */
static void choose_direction(vf_fold *fold) {
  const int64_t width = fold->loops->width;
  const bool scan = fold->plan->op->scan;
  if (!scan) {
    vf_walk_sort(&fold->layout.run, 0);
    vf_walk_merge(&fold->layout.run);
  }
  fold->step = vf_walk_take_inner(&fold->layout.run, scan ? 0 : width);
  fold->lane = vf_walk_take_inner(&fold->layout.lanes, lanes_are_interleaved(fold) ? 0 : width);
  if (scan && !steps_are_closer(fold)) narrow_to_lanes(fold);
  const bool few_lanes = fold->lane.size < fold->loops->width;
  const int64_t step_bytes =
      vf_lesser(fold->step.size, SHORT_RUN_BYTES) * vf_item_bytes(fold->layout.streams[0].raw);
  const bool long_runs = steps_are_closer(fold) && step_bytes >= SHORT_RUN_BYTES;
  if (scan)
    fold->along = few_lanes || (long_runs && fold->loops->scans_along);
  else
    fold->along = fold->step.size >= width && (few_lanes || long_runs);
  if (fold->plan->n == 0) fold->along = false;
}

static bool takes_single_steps(const vf_fold *fold) {
  return fold->plan->op->scan && fold->along && !fold->loops->regroups;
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
  return vf_align_down(lanes, lanes >= VF_INTERLEAVE * width ? VF_INTERLEAVE * width
                              : lanes >= width               ? width
                                                             : 1);
}

static void tile_along(vf_fold *fold, int64_t capacity) {
  const vf_layout *layout = &fold->layout;
  const int64_t width = fold->loops->width;
  const bool staged = !vf_are_direct(layout, 0, layout->operands, &fold->step);
  const int64_t room = vf_stage_capacity(layout, 0, layout->operands);
  /* Lanes that are interleaved in memory are staged together, so that it is read once. */
  const int64_t together = steps_are_closer(fold) ? 1 : vf_lesser(fold->lane.size, width);
  int64_t leaf = VF_LEAF_STEPS * VF_INTERLEAVE * width;
  if (staged) leaf = vf_lesser(leaf, vf_align_down(room / together, width));
  cut_leaves(fold, fold->plan->op->scan ? INT64_MAX : leaf);

  int64_t tile = vf_clamp(TILE_ELEMENTS / fold->step.size, together, most_states(fold));
  if (takes_single_steps(fold)) tile = vf_greater(tile, VF_INTERLEAVE);
  if (staged && !fold->plan->op->scan) tile = vf_lesser(tile, room / fold->leaf);
  tile = vf_lesser(tile, vf_lesser(most_states(fold), capacity / (2 * width)));
  fold->tile = vf_lesser(whole_states(tile, width), fold->lane.size);
  fold->bank_bytes = fold->tile * fold->loops->state_bytes;
}

static void tile_across(vf_fold *fold, int64_t capacity) {
  const vf_layout *layout = &fold->layout;
  const int64_t width = fold->loops->width;
  cut_leaves(fold, fold->plan->op->scan ? INT64_MAX : VF_LEAF_STEPS);
  int64_t tile = vf_lesser(most_states(fold) * width, capacity);
  if (!vf_are_direct(layout, 0, layout->operands, &fold->lane)) {
    /* A transposed tile wants long runs of steps, and a converted one long runs of lanes. Half the
     * stage leaves room in the first cache for what it is filled from. */
    const int64_t rows = vf_clamp(fold->step.size, 1, steps_are_closer(fold) ? 128 : 4);
    tile = vf_lesser(tile, vf_greater(capacity / 2 / rows, width));
  }
  /* A scan has no parts, so its threads must share the lanes. Its bits do not depend on tiles. */
  if (fold->plan->op->scan && fold->layout.lanes.count == 0)
    tile = vf_lesser(
        tile, vf_greater(vf_divide_up(fold->lane.size, vf_threads()) + width - 1, 8 * width));
  fold->tile = tile < fold->lane.size ? whole_states(tile, width) : fold->lane.size;
  fold->sweep = vf_greater(SWEEP_ELEMENTS / fold->tile, SWEEP_ROWS);
  fold->bank_bytes = vf_tile_state_bytes(fold);
}

static int64_t count_parts(const vf_fold *fold) {
  if (fold->leaves < 2 || fold->tiles >= WANTED_TASKS / 2 || fold->plan->op->scan) return 1;
  const int64_t by_work = vf_lesser(fold->plan->n, INT32_MAX) * fold->tile / VF_WORK_PER_THREAD;
  const int64_t by_memory = VF_PARTS_BYTES / vf_greater(vf_tile_state_bytes(fold), 1);
  const int64_t by_tasks = vf_lesser(WANTED_TASKS, by_memory) / vf_greater(fold->tiles, 1);
  return vf_clamp(vf_lesser(by_work, by_tasks), 1, fold->leaves);
}

void vf_schedule_fold(vf_fold *fold, const vf_plan *plan, vf_tensor *const *results, vf_dtype dtype,
                      const vf_loops *loops) {
  fold->plan = plan;
  fold->loops = loops;
  vf_lay_out(&fold->layout, plan, results);
  vf_use_loops(&fold->layout, plan->op, dtype, loops);
  choose_direction(fold);
  /* Steps of one element gain nothing from wide vectors, which can slow the clock. */
  if (takes_single_steps(fold)) fold->loops = plan->kernel->loops[0];
  const int64_t capacity = vf_stage_capacity(&fold->layout, 0, vf_position_stream(&fold->layout));
  if (fold->along)
    tile_along(fold, capacity);
  else
    tile_across(fold, capacity);
  fold->tiles_per_run = vf_divide_up(fold->lane.size, fold->tile);
  fold->tiles = fold->tiles_per_run * vf_walk_length(&fold->layout.lanes);
  fold->parts = count_parts(fold);
}

/* Whether the next loop out moves through memory more slowly than the tiled one does. */
static bool tiles_are_innermost(const vf_fold *fold) {
  const vf_walk *outer = &fold->layout.lanes;
  return vf_magnitude(outer->extents[outer->count - 1].strides[0]) >=
         vf_magnitude(fold->lane.strides[0]);
}

/* Tiles are numbered in the order of the input's memory. */
void vf_find_tile(vf_fold_tile *tile, const vf_fold *fold, int64_t index) {
  int64_t outer = 0, inner = index;
  if (fold->layout.lanes.count > 0 && tiles_are_innermost(fold)) {
    outer = index / fold->tiles_per_run;
    inner = index % fold->tiles_per_run;
  } else if (fold->layout.lanes.count > 0) {
    outer = index % (fold->tiles / fold->tiles_per_run);
    inner = index / (fold->tiles / fold->tiles_per_run);
  }
  const int64_t least = fold->along ? 1 : vf_lesser(fold->loops->width, fold->tile);
  const int64_t first = vf_boundary(fold->lane.size, fold->tile, least, inner);
  tile->lanes = vf_boundary(fold->lane.size, fold->tile, least, inner + 1) - first;
  for (int s = 0; s < VF_MAX_STREAMS; s++) tile->offsets[s] = first * fold->lane.strides[s];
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
  window->padded = fold->along ? steps : vf_greater(tile->lanes, width);
}

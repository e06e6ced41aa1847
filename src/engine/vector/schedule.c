/* A schedule is made in three steps. The first takes one loop of each nest as the innermost, the
 * second chooses whether vectors run along the lanes or across them, and the third cuts the two
 * loops into tiles and leaves. Stream 0 is self, whose strides decide the first two, unless that
 * would transpose another operand of a reduction for nothing. */
#include "engine/vector/schedule.h"

#include <viewfold/detail/isa.h>
#include <viewfold/runtime.h>

#include "engine/vector/kept.h"
#include "engine/vector/stage.h"

/* Across the lanes, rows lie far apart. A block has as many as prefetchers can follow at once, or
 * more if they are short. */
#define BLOCK_ROWS 8
#define BLOCK_ELEMENTS 2048

/* Shorter lanes are quicker to transpose than to start and finish one by one, unless the whole call
 * is small. */
#define SHORT_LANE_BYTES 160

/* The size of a tile. */
#define TILE_STATE_BYTES 8192     /* of its states, at one level of the tree */
#define TILE_BYTES 131072         /* of its numbers; four times that if they are read once */
#define USUAL_TILE_ELEMENTS 16384 /* it grows beyond this only if that leaves ENOUGH_TILES */
#define LEAST_TILE_ELEMENTS 128   /* a smaller one is not worth starting */

/* For threads to get even shares. */
#define ENOUGH_TILES 4
#define MANY_TILES 32
#define ENOUGH_LEAVES 16

/* Across the lanes, a narrower tile reads runs that are too short for the prefetcher. */
#define WIDE_TILE_LANES 512

/* The rows that a staged tile across the lanes leaves room for. Transposing wants long runs of
 * steps, whereas converting wants long runs of lanes, and so few rows. */
#define TRANSPOSED_ROWS 128
#define CONVERTED_ROWS 4

#define MOST_PARTS 32

/* A larger input is taken to come from memory, and not from a cache. */
#define CACHED_BYTES (24 << 20)

/* How far to prefetch, in bytes, where the processor looks further by itself. */
#define NEAR_AHEAD 768

/* ---- Along or across ---- */

static bool is_scan(const vf_schedule *s) { return s->loops->scan_bytes > 0; }

static int64_t count_elements(const vf_schedule *s) {
  return s->plan->n * s->layout.lanes.loop.size * vf_walk_length(&s->layout.lanes.outer);
}

/* Whether the next element of a lane is at least as near in memory as the next lane is. */
static bool steps_are_closer(const vf_layout *layout) {
  return vf_magnitude(layout->steps.loop.strides[0]) <= vf_magnitude(layout->lanes.loop.strides[0]);
}

/* Whether neighbouring lanes alternate in memory, as the channels of an image do. However few they
 * are, they then belong in one tile, so that their memory is read once. */
static bool lanes_are_interleaved(const vf_schedule *s) {
  const vf_walk *lanes = &s->layout.lanes.outer;
  const vf_extent *step = &s->layout.steps.loop;
  if (lanes->count < 2 || step->size < s->loops->width) return false;
  const vf_extent *inner = &lanes->extents[lanes->count - 1];
  return vf_magnitude(inner->strides[0]) < vf_magnitude(step->strides[0]) &&
         inner->size * step->size >= LEAST_TILE_ELEMENTS;
}

/* Prefers a loop that fills a vector. Only a scan must keep the order of a lane's elements. */
static void take_inner_steps(vf_schedule *s) {
  vf_cut *steps = &s->layout.steps;
  if (!is_scan(s) && steps->outer.count > 1) {
    vf_walk_sort(&steps->outer, 0);
    vf_walk_merge(&steps->outer);
  }
  steps->loop = vf_walk_take_inner(&steps->outer, is_scan(s) ? 0 : s->loops->width);
}

/* Switches to the widest vectors that fit in `size` elements. False if none do. */
static bool narrow_to(vf_schedule *s, int64_t size) {
  const vf_loops *narrower = vf_widest_loops(s->kernel, size);
  if (narrower->width <= size) s->loops = narrower;
  return narrower->width <= size;
}

/* A scan's steps depend on each other, so along a lane it is quick only if its state is one vector.
 * Where a vector of elements is scanned at once, the state may have a second, for their positions.
 */
static bool has_small_state(const vf_schedule *s) {
  const int64_t vectors = s->regroups && s->loops->indexed ? 2 : 1;
  return s->loops->scan_bytes <= vectors * s->loops->width * vf_item_bytes(s->loops->numbers);
}

/* A few interleaved lanes go across in narrower vectors, which saves transposing both the input and
 * the result. */
static bool scan_goes_along(vf_schedule *s, bool long_lanes) {
  const int64_t lanes = s->layout.lanes.loop.size;
  const bool small_state = has_small_state(s);
  if (!steps_are_closer(&s->layout) && (small_state || !s->regroups)) (void)narrow_to(s, lanes);
  return lanes < s->loops->width || (long_lanes && small_state);
}

/* Vectors follow the memory, if the loop that does so is long enough. This may narrow them. */
static bool goes_along(vf_schedule *s) {
  const vf_layout *layout = &s->layout;
  const int64_t steps = layout->steps.loop.size, lanes = layout->lanes.loop.size;
  if (s->plan->n == 0) return false;
  const bool closer = lanes == 1 || steps_are_closer(layout);
  if (count_elements(s) <= VF_SMALL_CALL_ELEMENTS && narrow_to(s, closer ? steps : lanes))
    return closer;
  const int64_t bytes = vf_lesser(steps, SHORT_LANE_BYTES) * vf_item_bytes(s->kernel->dtype);
  if (is_scan(s)) return scan_goes_along(s, closer && bytes >= SHORT_LANE_BYTES);
  /* Results per element would take two more transposes, in and out. */
  const bool long_lanes = closer && bytes * (vf_emits(s->loops) ? 3 : 1) >= SHORT_LANE_BYTES;
  return steps >= s->loops->width && (lanes < s->loops->width || long_lanes);
}

/* ---- Sizes ---- */

/* The streams that the passes read or, for an op without passes, those that `emit` uses. */
static unsigned absorbed_streams(const vf_loops *loops) {
  unsigned streams = loops->pass_count ? 0 : loops->emit.uses[0];
  for (int p = 0; p < loops->pass_count; p++) streams |= loops->passes[p].absorb.uses[0];
  return streams;
}

/* A scan has no tree, so its leaves are as long as they can be. */
static void cut_leaves(vf_schedule *s, int64_t leaf, int64_t least) {
  vf_cut_loop(&s->layout.steps, is_scan(s) ? INT64_MAX : leaf, least);
  s->leaves = vf_count_pieces_of(&s->layout.steps);
}

/* The stack that a state takes in the tree: a copy for each of its levels, and for the leaf at
 * hand. Along the lanes, a pass with a small group adds a leaf to the tree in several pieces. */
static int64_t tree_bytes(const vf_schedule *s) {
  int64_t levels = 2;
  for (uint64_t left = (uint64_t)s->leaves * (s->along ? VF_LARGEST_GROUP * VF_TREE_RADIX : 1);
       left >= VF_TREE_RADIX; left /= VF_TREE_RADIX)
    levels++;
  return levels * vf_largest_state(s->loops);
}

/* The stack that each lane of a tile takes. Along the lanes it has a state to itself. */
static int64_t bytes_per_lane(const vf_schedule *s) {
  const unsigned tree = (unsigned)tree_bytes(s), width = (unsigned)s->loops->width;
  const unsigned shared = (unsigned)s->loops->lane_bytes + (s->along ? 0 : tree);
  return (shared + width - 1) / width + (s->along ? tree : 0);
}

/* The most lanes of a tile. Their states must stay in cache, they must fit the tile's stack, and
 * their results must fit the stage, as one row. */
static int64_t most_lanes(const vf_schedule *s) {
  const int64_t state = vf_largest_state(s->loops);
  const int64_t cached = TILE_STATE_BYTES / (unsigned)state * (s->along ? 1 : s->loops->width);
  const unsigned room =
      VF_TILE_BYTES - (unsigned)(s->along ? s->loops->lane_bytes + VF_ALIGNMENT : VF_ALIGNMENT);
  return vf_lesser(vf_lesser(cached, room / (unsigned)bytes_per_lane(s)), vf_least_capacity(s));
}

/* Rounds a tile down to whole groups of vectors, or else to whole vectors, if it has one. */
static int64_t whole_vectors(int64_t lanes, int64_t width) {
  const int64_t group = VF_LARGEST_GROUP * width;
  return vf_align_down(lanes, lanes >= group ? group : lanes >= width ? width : 1);
}

/* Starting a tile takes as long as summing some thousands of elements, so tiles are as large as the
 * cache and the threads allow. */
static int64_t elements_in_a_tile(const vf_schedule *s) {
  const int64_t elements = count_elements(s),
                cached = TILE_BYTES / vf_item_bytes(s->loops->numbers);
  const bool reads_once = s->loops->pass_count + vf_emits(s->loops) < 2;
  if (reads_once && elements / MANY_TILES > cached)
    return vf_lesser(elements / MANY_TILES, 4 * cached);
  return vf_clamped(elements / ENOUGH_TILES, USUAL_TILE_ELEMENTS, cached);
}

/* A pass's loop cannot resume a row, so a leaf must fit one block. Two vectors always do. */
static int64_t leaf_along(const vf_schedule *s) {
  const vf_loops *loops = s->loops;
  const int64_t steps = s->layout.steps.loop.size;
  const int64_t stretch = (int64_t)VF_MOST_STEPS * VF_LARGEST_GROUP * loops->width;
  if (steps <= 2 * (int64_t)loops->width) return stretch;
  int64_t longest = stretch;
  for (int p = 0; p < loops->pass_count; p++)
    longest = vf_greater(longest, vf_leaf_length(&loops->passes[p], loops));
  if (steps >= 2 * VF_WORK_PER_THREAD)
    longest = vf_clamped(vf_align_down(steps / ENOUGH_LEAVES, stretch), stretch, longest);
  return vf_lesser(longest, vf_widest_block(s, absorbed_streams(loops), s->layout.lanes.loop.size));
}

/* The lanes of a tile: as many as stay in cache, then raised to those that a loop takes together,
 * and last lowered to what there is room for. */
static int64_t tile_along(const vf_schedule *s) {
  const int64_t width = s->loops->width, steps = s->layout.steps.loop.size;
  int64_t tile = s->layout.lanes.loop.size;
  if (tile <= 1) return tile;
  const int64_t interleaved = steps_are_closer(&s->layout) ? 1 : width;
  const int64_t elements = elements_in_a_tile(s);
  if (tile * steps > elements) tile = vf_greater(elements / steps, interleaved);
  if (is_scan(s) && !s->regroups) tile = vf_greater(tile, VF_LARGEST_GROUP);
  if (s->layout.summed) tile = vf_greater(tile, VF_SUMMED_ROWS);
  return vf_lesser(tile, most_lanes(s));
}

static void cut_along(vf_schedule *s) {
  vf_cut *lanes = &s->layout.lanes;
  const int64_t width = s->loops->width;
  cut_leaves(s, leaf_along(s), width);
  const int64_t tile = tile_along(s);
  vf_cut_loop(lanes, tile < lanes->loop.size ? whole_vectors(tile, width) : tile, 1);
  s->most_rows = INT64_MAX;
}

/* A scan or a summed gradient has no parts, so its threads need a tile each. Only a scan may ask
 * how many there are, because its results do not depend on its tiles. A gradient may well run on
 * one thread, so beyond two tiles it keeps them wide. */
static int64_t tiles_for_threads(const vf_schedule *s) {
  if (is_scan(s)) return vf_threads();
  const int64_t wide_tiles = s->layout.lanes.loop.size / WIDE_TILE_LANES;
  return vf_lesser(s->layout.outputs->chunks, vf_greater(wide_tiles, 2));
}

static void cut_across(vf_schedule *s) {
  vf_cut *lanes = &s->layout.lanes;
  const int64_t width = s->loops->width, size = lanes->loop.size;
  cut_leaves(s, VF_MOST_STEPS, 1);
  int64_t tile = size <= width ? size : vf_align_down(most_lanes(s), width);
  const int64_t capacity = vf_stage_capacity(s, absorbed_streams(s->loops), &lanes->loop);
  if (capacity < INT64_MAX) {
    /* Using half the stage leaves room in the first cache for the memory that fills it. */
    const int64_t wanted = steps_are_closer(&s->layout) ? TRANSPOSED_ROWS : CONVERTED_ROWS;
    const int64_t rows = vf_clamped(s->layout.steps.loop.size, 1, wanted);
    tile = vf_lesser(tile, vf_greater(capacity / 2 / rows, width));
  }
  const int64_t shares = tiles_for_threads(s);
  if (shares > 1 && lanes->outer.count == 0)
    tile = vf_lesser(tile, vf_greater(vf_divide_up(size, shares) + width - 1, 8 * width));
  tile = tile < size ? whole_vectors(tile, width) : size;
  vf_cut_loop(lanes, tile, tile >= 2 * width ? width : 1);
  s->most_rows = vf_greater(BLOCK_ELEMENTS / (unsigned)lanes->piece, BLOCK_ROWS);
}

/* Tiles are cut into parts only if there are too few of them for the threads. */
static int64_t count_parts(const vf_schedule *s) {
  if (s->leaves < 2 || s->tiles >= MOST_PARTS / 2 || is_scan(s) || s->layout.summed) return 1;
  const int64_t tile = s->layout.lanes.piece;
  const int64_t by_work = vf_lesser(s->plan->n, INT32_MAX) * tile / VF_WORK_PER_THREAD;
  const int64_t states = vf_states_for(s->loops, tile) * vf_largest_state(s->loops);
  const int64_t by_memory = vf_align_down((VF_TILE_BYTES - s->states_at) / states, 2);
  const int64_t parts = vf_lesser(vf_lesser(by_work, by_memory), vf_lesser(s->leaves, MOST_PARTS));
  return parts > s->tiles ? parts : 1;
}

/* Every axis of a pointwise op is in the nest `lanes`. That gives a grid its columns, and `steps`
 * takes one more loop from it for the rows. */
static void cut_grid(vf_schedule *s) {
  vf_cut *right = &s->layout.lanes;
  right->loop = vf_walk_take_inner(&right->outer, s->loops->width);
  if (right->loop.size < s->loops->width) (void)narrow_to(s, right->loop.size);
  vf_cut_grid(&s->layout.steps, right, elements_in_a_tile(s),
              vf_is_crossed(&s->layout, ~0U, &right->loop), s->loops->width);
  s->along = true;
  s->most_rows = INT64_MAX;
  s->tiles = vf_count_windows(&s->layout.steps, right);
  s->leaves = s->parts = 1;
  s->states_at = 0;
  s->homes.found = false;
}

#if VF_X86
/* Whether the call only reads one stream from memory, into a state of several vectors. */
static bool is_busy_with_a_lone_stream(const vf_schedule *s) {
  const vf_loops *loops = s->loops;
  const unsigned streams = absorbed_streams(loops);
  const int64_t elements = s->plan->n * vf_walk_length(&s->layout.lanes.outer);
  return loops->pass_count == 1 && !vf_emits(loops) && (streams & (streams - 1)) == 0 &&
         vf_largest_state(loops) > loops->width * vf_item_bytes(loops->numbers) &&
         elements > CACHED_BYTES / vf_item_bytes(s->layout.streams[0].dtype);
}
#endif

/* AMD's prefetcher follows a run of memory by itself, and a loop that asks far ahead of it is up to
 * a third slower. Without AVX-512, however, a busy loop has too few loads in flight. */
static int choose_distance_ahead(const vf_schedule *s) {
#if VF_X86
  if (__builtin_cpu_is("amd")) {
    const bool starves = is_busy_with_a_lone_stream(s) && !__builtin_cpu_supports("avx512f");
    return starves ? 2 * VF_AHEAD : NEAR_AHEAD;
  }
#endif
  (void)s;
  return VF_AHEAD;
}

/* In a product of matrices, self may be adjacent along the lanes while the other operand has gaps
 * there. If neither has gaps along some loop over the lanes, vectors go across that one. This gives
 * its index, or -1. */
static int find_gapless_lanes(const vf_schedule *s) {
  const vf_layout *layout = &s->layout;
  const vf_extent *steps = &layout->steps.loop;
  if (layout->operands < 2 || vf_emits(s->loops) || vf_magnitude(steps->strides[0]) > 1) return -1;
  const unsigned streams = absorbed_streams(s->loops);
  if (!vf_is_crossed(layout, streams, steps)) return -1;
  for (int i = layout->lanes.outer.count - 1; i >= 0; i--) {
    const vf_extent *loop = &layout->lanes.outer.extents[i];
    if (loop->size >= s->loops->width && !vf_is_crossed(layout, streams, loop)) return i;
  }
  return -1;
}

static void take_inner_lanes(vf_schedule *s) {
  vf_cut *lanes = &s->layout.lanes;
  const int gapless = find_gapless_lanes(s);
  lanes->loop = gapless >= 0 ? vf_walk_take(&lanes->outer, gapless)
                             : vf_walk_take_inner(&lanes->outer,
                                                  lanes_are_interleaved(s) ? 0 : s->loops->width);
  s->along = gapless < 0 && goes_along(s);
}

static void cut_up(vf_schedule *s) {
  vf_cut *lanes = &s->layout.lanes;
  s->regroups = vf_scan_regroups(s->loops);
  vf_choose_raw_dtypes(s);
  s->ahead = choose_distance_ahead(s);
  if (s->is_grid) {
    cut_grid(s);
    return;
  }
  take_inner_lanes(s);
  /* Steps of one element gain nothing from wide vectors, which can slow the clock. */
  if (is_scan(s) && s->along && !s->regroups) s->loops = s->kernel->loops[0];
  if (s->along)
    cut_along(s);
  else
    cut_across(s);
  s->homes.found = false;
  if (vf_kept_count(s->loops) > 0)
    vf_cut_loop(lanes, vf_find_homes(s, bytes_per_lane(s)), lanes->least);
  s->states_at =
      vf_align_up(vf_states_for(s->loops, lanes->piece) * s->loops->lane_bytes, VF_ALIGNMENT);
  s->tiles = vf_count_pieces_of(&s->layout.lanes);
  s->parts = count_parts(s);
}

void vf_make_schedule(vf_schedule *s) {
  const vf_layout *layout = &s->layout;
  s->loops = vf_widest_loops(s->kernel, INT64_MAX);
  s->is_grid = s->plan->op->info.kind == VF_OP_POINTWISE;
  s->rehearses = s->kernel->watches_range && (layout->aliased || layout->outputs->rehearses);
  if (!s->is_grid) take_inner_steps(s);
  cut_up(s);
}

/* It shares the narrow schedule's loops through a lane. */
void vf_make_wider_schedule(vf_schedule *wide, vf_extent room[2], const vf_schedule *narrow,
                            const vf_window *lanes) {
  *wide = *narrow;
  vf_layout *layout = &wide->layout;
  vf_extent rows = layout->steps.loop, columns = layout->lanes.loop;
  rows.size = lanes->rows;
  columns.size = lanes->columns;
  vf_walk_start(&layout->lanes.outer, room, layout->count);
  vf_walk_add(&layout->lanes.outer, &rows);
  vf_walk_add(&layout->lanes.outer, &columns);
  for (int s = 0; s < layout->count; s++)
    if (layout->streams[s].data)
      layout->streams[s].data = vf_stream_at(&layout->streams[s], lanes->offsets[s]);
  wide->kernel = narrow->kernel->wider;
  wide->loops = vf_widest_loops(wide->kernel, INT64_MAX);
  wide->rehearses = wide->kernel->watches_range && (layout->aliased || layout->summed);
  cut_up(wide);
}

/* ---- Finding the pieces ---- */

/* Tiles are numbered in the order of the input's memory. If the loop that was cut has a larger
 * stride than the next outer one, its pieces are therefore counted last. */
void vf_find_tile(vf_window *tile, const vf_schedule *s, const int64_t *origin, int64_t index) {
  const vf_cut *lanes = &s->layout.lanes;
  const vf_walk *outer = &lanes->outer;
  if (s->is_grid) vf_find_window(tile, &s->layout.steps, lanes, index);
  for (int i = 0; i < s->layout.count; i++)
    tile->offsets[i] = origin[i] + (s->is_grid ? tile->offsets[i] : 0);
  tile->offsets[s->layout.count] = 0;
  if (s->is_grid) return;
  tile->rows = 1;
  if (outer->count == 0 || vf_magnitude(outer->extents[outer->count - 1].strides[0]) >=
                               vf_magnitude(lanes->loop.strides[0])) {
    tile->columns = vf_seek_nth_piece(lanes, index, tile->offsets);
    return;
  }
  const int64_t rounds = vf_walk_length(outer);
  tile->columns = vf_seek_piece(lanes, index % rounds, index / rounds, tile->offsets);
}

void vf_find_leaf(vf_window *leaf, const vf_schedule *s, const vf_window *tile, int64_t index) {
  for (int i = 0; i <= s->layout.count; i++) leaf->offsets[i] = tile->offsets[i];
  const int64_t steps = vf_seek_nth_piece(&s->layout.steps, index, leaf->offsets);
  leaf->rows = s->along ? tile->columns : steps;
  leaf->columns = s->along ? steps : tile->columns;
}

/* How the call of a vector kernel is cut up: a fold, a scan, a pointwise op or a formula.
 *
 *            leaf 0   leaf 1   leaf 2   leaf 3
 *          +--------+--------+--------+--------+
 *   lane 0 |        |        |        |        |  \
 *   lane 1 |        |        |        |        |  / tile 0
 *          +--------+--------+--------+--------+
 *   lane 2 |        |        |        |        |  \
 *   lane 3 |        |        |        |        |  / tile 1
 *          +--------+--------+--------+--------+
 *           \____ part 0 ___/ \____ part 1 ___/
 *
 * A tile is the lanes that go through all of the kernel's passes together, while they are in cache.
 * A leaf is the piece of them that fresh states absorb. Leaves are merged as a tree, so rounding
 * error grows with the logarithm of the length. Threads share the tiles or, where there are few,
 * the parts of each.
 *
 * All three depend on shapes and strides alone. That is why a result is the same, bit for bit, on
 * any number of threads. A pointwise op has no lanes, and its tiles are the windows of a grid.
 *
 * <viewfold/detail/loops.h> defines lane, state, pass, block, along and across. */
#ifndef VF_ENGINE_VECTOR_SCHEDULE_H
#define VF_ENGINE_VECTOR_SCHEDULE_H

#include "engine/layout.h"

/* A call of up to this many elements takes narrower vectors rather than be transposed. */
#define VF_SMALL_CALL_ELEMENTS 4096

/* States are merged into one this many at a time. */
#define VF_TREE_RADIX 8

/* The stack for one tile: what its passes carry about its lanes, then its states at every level of
 * the tree or those of all its parts, and last the kept values. */
#define VF_TILE_BYTES 32768

/* Where the kept values lie. A home is a result that is not written yet, or else the tile's stack.
 */
typedef struct vf_homes {
  bool found;               /* otherwise nothing is kept */
  int results[VF_MAX_KEPT]; /* the stream of each home; 0 for one on the stack */
  int64_t at[VF_MAX_KEPT];  /* where those begin, in bytes */
  int64_t down;             /* bytes from one row of those to the next */
} vf_homes;

/* The layout's `lanes` are cut into tiles, and its `steps` into leaves. */
typedef struct vf_schedule {
  const vf_plan *plan;
  const vf_kernel *kernel;
  const vf_loops *loops;
  bool is_grid;      /* the op is pointwise */
  bool along;        /* vectors run along the lanes, and not across them */
  bool rehearses;    /* results per element are tried for their range before they are stored */
  bool regroups;     /* a scan takes a vector of a lane's elements at a time */
  int ahead;         /* how far to prefetch along a lane, in bytes */
  int64_t most_rows; /* of one block */
  int64_t tiles, leaves, parts;
  int64_t states_at; /* in the tile's stack, in bytes */
  vf_homes homes;
  vf_layout layout;
} vf_schedule;

/* Fills in the rest, once the plan, the kernel and the layout are set. */
VF_INTERNAL void vf_make_schedule(vf_schedule *schedule);

/* The schedule of some lanes of a tile, for the next wider kernel. `room` is for its loops. */
VF_INTERNAL void vf_make_wider_schedule(vf_schedule *wide, vf_extent room[2],
                                        const vf_schedule *narrow, const vf_window *lanes);

/* A tile's columns are its lanes. Only in a grid has it more than one row. */
VF_INTERNAL void vf_find_tile(vf_window *tile, const vf_schedule *schedule, const int64_t *origin,
                              int64_t index);

/* Along the lanes, the rows of a leaf's window are the tile's lanes; across, its columns are. */
VF_INTERNAL void vf_find_leaf(vf_window *leaf, const vf_schedule *schedule, const vf_window *tile,
                              int64_t index);

static inline bool vf_settles(const vf_pass *pass) {
  return VF_WITH_SETTLING && (pass->any_members | pass->all_members) != 0;
}

/* The most elements of a row that a pass takes in one call. With groups, its loop makes the lowest
 * level of the tree itself. A pass that settles is asked between calls whether it can stop. */
static inline int64_t vf_leaf_length(const vf_pass *pass, const vf_loops *loops) {
  const int64_t stretches = pass->group > 1 && !vf_settles(pass) ? VF_TREE_RADIX : 1;
  return stretches * VF_MOST_STEPS * pass->group * loops->width;
}

/* A scan of floats rounds as a plain loop would, unless its description lets it regroup. */
static inline bool vf_scan_regroups(const vf_loops *loops) {
  return loops->scan_bytes > 0 && (!vf_is_float(loops->numbers) || loops->regroups);
}

static inline int vf_kept_count(const vf_loops *loops) {
  return VF_WITH_KEPT_VALUES ? loops->kept_count : 0;
}

/* A kept value on the stack is found by its position. */
static inline bool vf_needs_positions(const vf_loops *loops) {
  return loops->indexed || vf_kept_count(loops) > 0;
}

static inline bool vf_emits(const vf_loops *loops) { return loops->emit.writes != 0; }

/* In bytes, of any pass or of a scan. It is never 0. */
static inline int64_t vf_largest_state(const vf_loops *loops) {
  int64_t bytes = vf_greater(loops->scan_bytes, 1);
  for (int p = 0; p < loops->pass_count; p++)
    bytes = vf_greater(bytes, loops->passes[p].state_bytes);
  return bytes;
}

/* How many states hold `lanes` lanes, with a slot for each. */
static inline int64_t vf_states_for(const vf_loops *loops, int64_t lanes) {
  const unsigned width = (unsigned)loops->width;
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): loops without a width are refused earlier. */
  return lanes <= width ? 1 : ((unsigned)lanes + width - 1) / width;
}

#endif

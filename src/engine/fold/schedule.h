/* How a fold is cut up.
 *
 * Lanes are taken a tile at a time. A lane is cut into leaves, each absorbed by fresh states, and
 * the leaves are merged as a tree, so rounding error grows with the logarithm of the length. Where
 * there are few tiles, their leaves are also shared out in parts, for threads to take.
 *
 * Leaves and parts depend on shapes and strides alone. That is why a result is the same, bit for
 * bit, on any number of threads. */
#ifndef VF_ENGINE_FOLD_SCHEDULE_H
#define VF_ENGINE_FOLD_SCHEDULE_H

#include "engine/stage.h"

/* Elements that one state absorbs in a row. Its rounding error grows with this. */
#define VF_LEAF_STEPS 64

/* States that the loops keep in flight, to hide the latency of a step. */
#define VF_INTERLEAVE 4

/* States are merged into one this many at a time. */
#define VF_FOLD_RADIX 8

/* Stack for the states of one tile at every level of its tree, and for those of all parts. */
#define VF_TREE_BYTES 32768
#define VF_PARTS_BYTES 32768

typedef struct vf_fold {
  const vf_plan *plan;
  const vf_loops *loops;
  bool along;           /* vectors run along the lanes, and not across them */
  vf_extent lane, step; /* the innermost loops: to the next lane, and to a lane's next element */
  int64_t tile, tiles_per_run, tiles;
  int64_t leaf, leaves_per_run, leaves;
  int64_t sweep; /* across: the most steps in one call of the loops */
  int64_t parts;
  int64_t bank_bytes; /* the states of one tile */
  vf_layout layout;   /* its `lanes` and `run` without the two loops above */
} vf_fold;

void vf_schedule_fold(vf_fold *fold, const vf_plan *plan, vf_tensor *const *results, vf_dtype dtype,
                      const vf_loops *loops);

/* The lanes of one tile, and each stream's offset at the first one's start. */
typedef struct vf_fold_tile {
  int64_t lanes;
  int64_t offsets[VF_MAX_STREAMS];
} vf_fold_tile;

void vf_find_tile(vf_fold_tile *tile, const vf_fold *fold, int64_t index);

/* The window of one leaf of a tile. Along, its rows are lanes; across, its columns are. */
void vf_find_leaf(vf_window *window, const vf_fold *fold, const vf_fold_tile *tile, int64_t leaf);

/* Cuts `size` elements into pieces of `piece`, and says where the i-th begins. The last piece
 * borrows from the one before it if it would be shorter than `least`. */
static inline int64_t vf_boundary(int64_t size, int64_t piece, int64_t least, int64_t i) {
  if (i == 0) return 0;
  return (i - 1) * piece >= size - piece ? size : vf_lesser(i * piece, size - least);
}

/* The widest loops whose vectors fit in `size` elements or, if none do, the narrowest. */
static inline const vf_loops *vf_widest_loops(const vf_kernel *kernel, int64_t size) {
  int isa = vf_isa();
  while (isa > 0 && kernel->loops[isa]->width > size) isa--;
  return kernel->loops[isa];
}

/* States for `lanes` lanes, once each lane has one element of a state. */
static inline int64_t vf_states_for(const vf_fold *fold, int64_t lanes) {
  return (int64_t)((unsigned)(lanes + fold->loops->width - 1) / (unsigned)fold->loops->width);
}

static inline int64_t vf_tile_state_bytes(const vf_fold *fold) {
  return vf_states_for(fold, fold->tile) * fold->loops->state_bytes;
}

/* Fills in what is the same for every block of the fold. */
static inline void vf_start_block(vf_block *block, const vf_fold *fold) {
  block->n = fold->plan->n;
  block->args = fold->plan->args.values;
  block->index = block->seen = 0;
  block->index_step = fold->step.strides[vf_position_stream(&fold->layout)];
}

#endif

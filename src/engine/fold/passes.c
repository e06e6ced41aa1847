#include "engine/fold/passes.h"

#include <string.h>

/* Enough for 2^63 leaves. */
#define MAX_LEVELS 22

/* The rows of a leaf that one call of the `across` or `finish` loop can take. */
static int64_t rows_per_call(const vf_fold *fold, const vf_window *leaf, int streams) {
  if (leaf->rows * leaf->padded <= VF_ALIGNMENT * 4) return leaf->rows;
  if (leaf->padded == leaf->columns && vf_are_direct(&fold->layout, 0, streams, leaf->right))
    return fold->sweep;
  return vf_stage_capacity(&fold->layout, 0, streams) / leaf->padded;
}

/* Runs a loop down a leaf whose columns are lanes, over the first `streams` streams. */
static void sweep_down(const vf_fold *fold, vf_stage *stage, vf_window *leaf, vf_block *block,
                       char *states, vf_block_fn *loop, int streams) {
  const vf_layout *layout = &fold->layout;
  const int position = vf_position_stream(layout);
  const int64_t most = rows_per_call(fold, leaf, streams);
  for (int64_t left = leaf->rows; left > 0; left -= leaf->rows) {
    leaf->rows = vf_lesser(left, most);
    block->index = leaf->offsets[position];
    vf_stage_block(block, stage, layout, leaf, 0, streams);
    loop(states, block);
    if (streams > layout->operands) vf_deliver_block(block, layout, leaf);
    block->seen += leaf->rows;
    if (left > leaf->rows) vf_shift_window(leaf, position + 1, leaf->rows, 0);
  }
}

/* The same for a leaf whose rows are lanes, and for results of the leaf's shape. */
static void emit_along(const vf_fold *fold, vf_stage *stage, vf_window *leaf, vf_block *block,
                       char *states) {
  const vf_layout *layout = &fold->layout;
  const int streams = vf_position_stream(layout);
  const int64_t size = leaf->columns, width = fold->loops->width;
  const int64_t piece =
      vf_are_direct(layout, 0, streams, leaf->right)
          ? size
          : vf_align_down(vf_stage_capacity(layout, 0, streams) / leaf->rows, width);
  for (int64_t i = 1, done = 0; done < size; i++) {
    leaf->columns = leaf->padded = vf_boundary(size, piece, width, i) - done;
    block->index = leaf->offsets[streams];
    vf_stage_block(block, stage, layout, leaf, 0, streams);
    fold->loops->finish_along(states, block);
    vf_deliver_block(block, layout, leaf);
    block->seen += leaf->columns;
    done += leaf->columns;
    if (done < size) vf_shift_window(leaf, streams + 1, 0, leaf->columns);
  }
}

static void absorb_leaf(const vf_fold *fold, vf_stage *stage, vf_block *block,
                        const vf_fold_tile *tile, int64_t index, char *states) {
  vf_window leaf;
  vf_find_leaf(&leaf, fold, tile, index);
  block->seen = 0;
  if (!fold->along) {
    sweep_down(fold, stage, &leaf, block, states, fold->loops->across, fold->layout.operands);
    return;
  }
  block->index = leaf.offsets[vf_position_stream(&fold->layout)];
  vf_stage_block(block, stage, &fold->layout, &leaf, 0, fold->layout.operands);
  fold->loops->along(states, block);
}

/* An empty lane's state is initialised from an element of zeros, and absorbs nothing. */
static void absorb_nothing(const vf_fold *fold, vf_fold_space *space, vf_block *block,
                           int64_t lanes) {
  block->rows = 0;
  block->columns = vf_align_up(lanes, fold->loops->width);
  memset(space->stage.bytes, 0,
         (size_t)(block->columns * vf_item_bytes(fold->layout.streams[0].raw)));
  for (int i = 0; i < fold->layout.operands; i++) {
    block->operands[i] = space->stage.bytes;
    block->operand_pitch[i] = 0;
  }
  fold->loops->across(space->tree, block);
}

/* Level i holds the merger of counts[i] subtrees, each of VF_FOLD_RADIX^i leaves. */
typedef struct tree {
  const vf_fold *fold;
  const vf_block *block;
  int64_t states;
  char *unused;
  int height;
  char *levels[MAX_LEVELS];
  int counts[MAX_LEVELS];
} tree;

/* Adds `bank` to a level, and returns a bank that is free again. */
static char *add_to_level(tree *t, int level, char *bank) {
  if (level == t->height) {
    t->levels[t->height] = t->unused;
    t->counts[t->height++] = 0;
    t->unused += t->fold->bank_bytes;
  }
  if (t->counts[level]++ > 0) {
    t->fold->loops->merge(t->levels[level], bank, t->states, t->block);
    return bank;
  }
  char *spare = t->levels[level];
  t->levels[level] = bank;
  return spare;
}

static char *absorb_tree(const vf_fold *fold, vf_fold_space *space, vf_block *block,
                         const vf_fold_tile *tile, int64_t first, int64_t last) {
  tree t;
  t.fold = fold;
  t.block = block;
  t.states = fold->along ? tile->lanes : vf_states_for(fold, tile->lanes);
  t.unused = space->tree + fold->bank_bytes;
  t.height = 0;
  char *bank = space->tree;
  for (int64_t leaf = first; leaf < last; leaf++) {
    absorb_leaf(fold, &space->stage, block, tile, leaf, bank);
    bank = add_to_level(&t, 0, bank);
    for (int level = 0; t.counts[level] == VF_FOLD_RADIX; level++) {
      t.counts[level] = 0;
      t.levels[level] = add_to_level(&t, level + 1, t.levels[level]);
    }
  }
  for (int level = 0; level + 1 < t.height; level++)
    if (t.counts[level] > 0) add_to_level(&t, level + 1, t.levels[level]);
  return t.levels[t.height - 1];
}

char *vf_absorb(const vf_fold *fold, vf_fold_space *space, const vf_fold_tile *tile, int64_t first,
                int64_t last) {
  char *states = space->tree;
  vf_block block;
  vf_start_block(&block, fold);
  if (fold->plan->n == 0)
    absorb_nothing(fold, space, &block, tile->lanes);
  else if (last - first == 1)
    absorb_leaf(fold, &space->stage, &block, tile, first, states);
  else
    states = absorb_tree(fold, space, &block, tile, first, last);
  block.rows = tile->lanes;
  if (fold->along) fold->loops->collapse(states, &block);
  return states;
}

void vf_emit_lanes(const vf_fold *fold, vf_stage *stage, const vf_fold_tile *tile, char *states) {
  const vf_layout *layout = &fold->layout;
  /* States that came from rows never overlap, so the last one is padded. */
  const int64_t width = fold->loops->width;
  const int64_t padded =
      fold->along ? vf_align_up(tile->lanes, width) : vf_greater(tile->lanes, width);
  vf_window window = {{0}, &fold->step, &fold->lane, 1, tile->lanes, padded};
  memcpy(window.offsets, tile->offsets, sizeof window.offsets);
  vf_block block;
  vf_start_block(&block, fold);
  vf_stage_block(&block, stage, layout, &window, layout->operands, vf_position_stream(layout));
  fold->loops->finish(states, &block);
  vf_deliver_block(&block, layout, &window);
}

void vf_emit_elements(const vf_fold *fold, vf_stage *stage, const vf_fold_tile *tile, char *states,
                      int64_t first, int64_t last) {
  vf_block block;
  vf_start_block(&block, fold);
  for (int64_t index = first; index < last; index++) {
    vf_window leaf;
    vf_find_leaf(&leaf, fold, tile, index);
    if (fold->along)
      emit_along(fold, stage, &leaf, &block, states);
    else
      sweep_down(fold, stage, &leaf, &block, states, fold->loops->finish,
                 vf_position_stream(&fold->layout));
  }
}

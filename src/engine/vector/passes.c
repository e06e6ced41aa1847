#include "engine/vector/passes.h"

#include <string.h>

/* Enough for 2^63 leaves. */
#define MAX_LEVELS 22

/* Rows that are shorter than a vector are padded to one, unless they are lanes, whose results that
 * would change. The schedule goes along lanes only if the loops can take them as they are. */
static void open_leaves(vf_stage *stage, const vf_loop *loop) {
  const vf_schedule *schedule = stage->schedule;
  const bool rows_are_lanes = schedule->along && !schedule->is_grid;
  const int64_t padding = vf_greater(schedule->loops->width - stage->tile->window->columns, 0);
  vf_open_stage(stage, loop, schedule->along, rows_are_lanes ? 0 : padding);
}

/* ---- Absorbing ---- */

/* Pairwise summation, with VF_TREE_RADIX for 2 and a merge for the sum. The levels work as the
 * digits of a counter: level i holds counts[i] merged subtrees of VF_TREE_RADIX^i leaves each, and
 * when it is full it carries into the next. */
typedef struct tree {
  const vf_pass *pass;
  const vf_block *block;
  int64_t states, bytes; /* of one level */
  char *unused;          /* room for the next level */
  int height;
  char *levels[MAX_LEVELS];
  int counts[MAX_LEVELS];
} tree;

/* Merges states into a level. An empty level takes over their memory instead, so this returns the
 * memory that the caller may use from now on. */
static char *add_to_level(tree *t, int level, char *states) {
  if (level == t->height) {
    t->levels[t->height] = t->unused;
    t->counts[t->height++] = 0;
    t->unused += t->bytes;
  }
  if (t->counts[level]++ > 0) {
    t->pass->merge(t->levels[level], states, t->states, t->block);
    return states;
  }
  char *spare = t->levels[level];
  t->levels[level] = states;
  return spare;
}

static char *add_leaf(tree *t, char *states) {
  char *spare = add_to_level(t, 0, states);
  for (int level = 0; t->counts[level] == VF_TREE_RADIX; level++) {
    t->counts[level] = 0;
    t->levels[level] = add_to_level(t, level + 1, t->levels[level]);
  }
  return spare;
}

static char *merge_levels(tree *t) {
  for (int level = 0; level + 1 < t->height; level++)
    if (t->counts[level] > 0) add_to_level(t, level + 1, t->levels[level]);
  return t->levels[t->height - 1];
}

/* Along the lanes, leaves are cut for the largest group. A smaller one takes each in pieces. */
static int64_t longest_absorbed(const vf_schedule *schedule, const vf_pass *pass) {
  return schedule->along ? vf_leaf_length(pass, schedule->loops) : INT64_MAX;
}

static void absorb_leaf(vf_stage *stage, tree *t, vf_window *leaf) {
  const vf_schedule *schedule = stage->schedule;
  const int64_t size = leaf->columns, longest = longest_absorbed(schedule, t->pass);
  for (int64_t piece = 1, done = 0; done < size; piece++) {
    leaf->columns = vf_boundary(size, longest, schedule->loops->width, piece) - done;
    stage->block.seen = 0;
    vf_run_window(stage, leaf);
    stage->block.states = add_leaf(t, stage->block.states);
    done += leaf->columns;
    for (int s = 0; done < size && s < schedule->layout.steps.outer.streams; s++)
      leaf->offsets[s] += leaf->columns * schedule->layout.steps.loop.strides[s];
  }
}

static VF_NOINLINE void absorb_tree(vf_stage *stage, const vf_pass *pass, int64_t first,
                                    int64_t last) {
  const vf_tile *tile = stage->tile;
  const vf_schedule *schedule = tile->schedule;
  const int64_t lanes = tile->window->columns;
  tree t;
  t.pass = pass;
  t.block = &stage->block;
  t.states = schedule->along ? lanes : vf_states_for(schedule, lanes);
  t.bytes = t.states * pass->state_bytes;
  t.unused = (char *)stage->block.states + t.bytes;
  t.height = 0;
  for (int64_t index = first; index < last; index++) {
    vf_window leaf;
    vf_find_leaf(&leaf, schedule, tile->window, index);
    absorb_leaf(stage, &t, &leaf);
  }
  stage->block.states = merge_levels(&t);
}

/* An empty lane's state is initialised from an element of zeros, and absorbs nothing. */
static VF_NOINLINE void absorb_nothing(vf_stage *stage, const vf_pass *pass) {
  static const double zero;
  vf_block *block = &stage->block;
  block->rows = block->seen = block->index = block->first_lane = 0;
  block->columns = vf_greater(stage->tile->window->columns, stage->schedule->loops->width);
  for (int s = 0; s < VF_MAX_PORTS; s++)
    block->ports[s] = (vf_port){(char *)&zero, 0, 0, VF_FORMAT_CONSTANT, 0};
  pass->absorb.columns(block);
}

/* Leaves the states somewhere in `room`, where the stage's block points at them. */
static void absorb_block(vf_stage *stage, const vf_pass *pass, int64_t first, int64_t last,
                         char *room) {
  const vf_schedule *schedule = stage->schedule;
  stage->block.states = room;
  if (schedule->plan->n == 0) {
    absorb_nothing(stage, pass);
    return;
  }
  open_leaves(stage, &pass->absorb);
  if (last - first == 1 && schedule->layout.steps.piece <= longest_absorbed(schedule, pass)) {
    vf_window leaf;
    vf_find_leaf(&leaf, schedule, stage->tile->window, first);
    vf_run_window(stage, &leaf);
  } else {
    absorb_tree(stage, pass, first, last);
  }
  stage->block.rows = stage->tile->window->columns;
  if (schedule->along) pass->collapse(&stage->block);
}

/* The loop expects its last state to overlap the one before, as states across the lanes do.
 * Collapsed states never overlap, so for those the row is padded to whole vectors. */
static void finish_states(vf_stage *stage, const vf_pass *pass) {
  const int64_t width = stage->schedule->loops->width, lanes = stage->tile->window->columns;
  const int64_t padded =
      stage->schedule->along ? vf_align_up(lanes, width) : vf_greater(lanes, width);
  vf_open_stage(stage, &pass->finish, false, padded - lanes);
  vf_run_window(stage, stage->tile->window);
}

static char *states_of(const vf_stage *stage) {
  return stage->tile->room + stage->schedule->states_at;
}

void vf_run_pass(vf_stage *stage, const vf_pass *pass) {
  if (pass->state_bytes) absorb_block(stage, pass, 0, stage->schedule->leaves, states_of(stage));
  finish_states(stage, pass);
}

static int64_t part_bytes(const vf_stage *stage, const vf_pass *pass) {
  return vf_states_for(stage->schedule, stage->tile->window->columns) * pass->state_bytes;
}

VF_NOINLINE void vf_absorb_part(vf_stage *stage, const vf_pass *pass, int64_t part, int64_t first,
                                int64_t last) {
  _Alignas(VF_ALIGNMENT) char room[VF_TILE_BYTES];
  const int64_t bytes = part_bytes(stage, pass);
  absorb_block(stage, pass, first, last, room);
  memcpy(states_of(stage) + part * bytes, stage->block.states, (size_t)bytes);
  stage->block.states = NULL;
}

/* Merges the parts pairwise into the first. */
void vf_finish_parts(vf_stage *stage, const vf_pass *pass) {
  const int64_t count = stage->schedule->parts, bytes = part_bytes(stage, pass);
  char *parts = stage->block.states = states_of(stage);
  for (int64_t gap = 1; gap < count; gap *= 2)
    for (int64_t part = 0; part + gap < count; part += 2 * gap)
      pass->merge(parts + part * bytes, parts + (part + gap) * bytes, bytes / pass->state_bytes,
                  &stage->block);
  finish_states(stage, pass);
}

/* ---- Emitting ---- */

void vf_emit_leaves(vf_stage *stage, int64_t first, int64_t last) {
  const vf_schedule *schedule = stage->schedule;
  open_leaves(stage, &schedule->loops->emit);
  if (schedule->is_grid) {
    vf_run_window(stage, stage->tile->window);
    return;
  }
  for (int64_t index = first; index < last; index++) {
    vf_window leaf;
    vf_find_leaf(&leaf, schedule, stage->tile->window, index);
    vf_run_window(stage, &leaf);
  }
}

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
  t.states = schedule->along ? lanes : vf_states_for(schedule->loops, lanes);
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

/* ---- Absorbing until the lanes are settled ---- */

/* Whether one mask of a state decides its lanes. A slot decides `any` if it holds, and `all` if it
 * does not. A state for one lane needs one such slot, and a state across lanes needs them all. */
static bool mask_decides(const char *mask, const vf_loops *loops, bool is_any, bool one_lane) {
  const int64_t slot = vf_item_bytes(loops->integers), bytes = slot * loops->width;
  static const char nothing[sizeof(int64_t)];
  const bool first_holds = memcmp(mask, nothing, (size_t)slot) != 0;
  const bool all_alike = memcmp(mask, mask + slot, (size_t)(bytes - slot)) == 0;
  return all_alike ? first_holds == is_any : one_lane;
}

bool vf_is_settled(const char *state, const vf_pass *pass, const vf_loops *loops, bool along) {
  uint32_t any = pass->any_members;
  for (uint32_t left = any | pass->all_members; left; left >>= 1, any >>= 1) {
    if (!mask_decides(state, loops, any & 1, along)) return false;
    state += vf_item_bytes(loops->integers) * loops->width;
  }
  return true;
}

static bool all_settled(const vf_stage *stage, const vf_pass *pass) {
  const vf_schedule *schedule = stage->schedule;
  const int64_t lanes = stage->tile->window->columns;
  const int64_t count = schedule->along ? lanes : vf_states_for(schedule->loops, lanes);
  const char *states = stage->block.states;
  for (int64_t i = 0; i < count; i++)
    if (!vf_is_settled(states + i * pass->state_bytes, pass, schedule->loops, schedule->along))
      return false;
  return true;
}

static bool is_overtaken(const vf_part *part) {
  return part->settler && atomic_load_explicit(part->settler, memory_order_relaxed) != VF_NO_PART;
}

/* Across the lanes a leaf is large, so the first block goes ahead of the rest. True if that
 * settles it. Otherwise the leaf is left with its other rows. */
static bool first_block_settles(vf_stage *stage, const vf_pass *pass, vf_window *leaf) {
  const vf_schedule *schedule = stage->schedule;
  const int64_t rest = leaf->rows - schedule->most_rows;
  if (rest <= 0) return false;
  leaf->rows = schedule->most_rows;
  vf_run_window(stage, leaf);
  for (int s = 0; s < schedule->layout.steps.outer.streams; s++)
    leaf->offsets[s] += leaf->rows * schedule->layout.steps.loop.strides[s];
  leaf->rows = rest;
  return all_settled(stage, pass);
}

/* Masks do not round, so one set of states goes through all the leaves, and needs no tree. True if
 * they are found settled. The tests thin out, at the price of an eighth more leaves than were
 * needed. It gives up once another part has settled the tile. */
static VF_NOINLINE bool absorb_until_settled(vf_stage *stage, const vf_pass *pass,
                                             const vf_part *part) {
  for (int64_t index = part->first, next_test = index; index < part->last; index++) {
    vf_window leaf;
    vf_find_leaf(&leaf, stage->schedule, stage->tile->window, index);
    if (index == part->first && first_block_settles(stage, pass, &leaf)) return true;
    vf_run_window(stage, &leaf);
    if (index < next_test || index + 1 == stage->schedule->leaves) continue;
    if (all_settled(stage, pass)) return true;
    if (is_overtaken(part)) break;
    next_test = index + 1 + (index - part->first) / 8;
  }
  return false;
}

/* ---- Whole passes and parts ---- */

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

static void collapse_states(vf_stage *stage, const vf_pass *pass) {
  stage->block.rows = stage->tile->window->columns;
  if (stage->schedule->along) pass->collapse(&stage->block);
}

/* Leaves the states somewhere in `room`, where the stage's block points at them. True if they are
 * known to be settled. */
static bool absorb_block(vf_stage *stage, const vf_pass *pass, const vf_part *part, char *room) {
  const vf_schedule *schedule = stage->schedule;
  bool settled = false;
  stage->block.states = room;
  if (schedule->plan->n == 0) {
    absorb_nothing(stage, pass);
    return false;
  }
  open_leaves(stage, &pass->absorb);
  if (vf_settles(pass)) {
    settled = absorb_until_settled(stage, pass, part);
  } else if (part->last - part->first == 1 &&
             schedule->layout.steps.piece <= longest_absorbed(schedule, pass)) {
    vf_window leaf;
    vf_find_leaf(&leaf, schedule, stage->tile->window, part->first);
    vf_run_window(stage, &leaf);
  } else {
    absorb_tree(stage, pass, part->first, part->last);
  }
  collapse_states(stage, pass);
  return settled;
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
  const vf_part whole = {.last = stage->schedule->leaves};
  if (pass->state_bytes) (void)absorb_block(stage, pass, &whole, states_of(stage));
  finish_states(stage, pass);
}

bool vf_settle_at_once(vf_stage *stage, const vf_pass *pass) {
  vf_window start;
  vf_find_leaf(&start, stage->schedule, stage->tile->window, 0);
  if (stage->schedule->along)
    start.columns = stage->schedule->loops->width;
  else
    start.rows = 1;
  open_leaves(stage, &pass->absorb);
  vf_run_window(stage, &start);
  if (!all_settled(stage, pass)) return false;
  collapse_states(stage, pass);
  finish_states(stage, pass);
  return true;
}

static int64_t part_bytes(const vf_stage *stage, const vf_pass *pass) {
  return vf_states_for(stage->schedule->loops, stage->tile->window->columns) * pass->state_bytes;
}

VF_NOINLINE void vf_absorb_part(vf_stage *stage, const vf_pass *pass, const vf_part *part) {
  _Alignas(VF_ALIGNMENT) char room[VF_TILE_BYTES];
  const int64_t bytes = part_bytes(stage, pass);
  if (is_overtaken(part)) return;
  if (absorb_block(stage, pass, part, room) && part->settler)
    atomic_store(part->settler, part->index);
  memcpy(states_of(stage) + part->index * bytes, stage->block.states, (size_t)bytes);
  stage->block.states = NULL;
}

/* Merges the parts pairwise into the first. One that settled the tile stands for them all. */
void vf_finish_parts(vf_stage *stage, const vf_pass *pass, int settler) {
  const int64_t count = settler == VF_NO_PART ? stage->schedule->parts : 1,
                bytes = part_bytes(stage, pass);
  char *parts = stage->block.states = states_of(stage) + vf_greater(settler, 0) * bytes;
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

/* A work item's row, part and place in its team, and what falls to it in this launch. "work.h"
 * explains those with a drawing. Passes count from 1. */

/* The parameters of a kernel: these, and one for each stream. `scratch` has the states of parts,
 * and `values` the op's buffers. */
#define VF_CALL                                                                   \
  const VF_GLOBAL vf_work *work, VF_GLOBAL char *scratch, VF_GLOBAL char *values, \
      VF_GLOBAL int *status
#define VF_BUFFER(i) VF_GLOBAL char *vf_buffer##i

typedef struct {
  const VF_GLOBAL vf_work *work;
  VF_GLOBAL char *scratch;
  int64_t slot; /* the number of its team, among those of its part */
  int64_t row, part;
  int64_t first, last; /* the part's positions, without `last` */
  int team, member;    /* the size of its team, and its place there */
  int distance;        /* from one member to the next, among the group's work items */
  bool idle;           /* it lies past the last row, but must still reach every barrier */
  bool leads;          /* it is the one that stores its row's results */
} vf_item;

VF_INLINE vf_item vf_find_item(const VF_GLOBAL vf_work *work, VF_GLOBAL char *scratch) {
  const int id = VF_ITEM_ID, team = (int)work->team, teams = VF_ITEM_COUNT / team;
  vf_item item;
  item.work = work;
  item.scratch = scratch;
  item.slot = VF_GROUP_ID % work->tiles * teams + (work->across ? id % teams : id / team);
  item.idle = item.slot >= work->rows;
  item.row = item.idle ? 0 : item.slot;
  item.part = VF_GROUP_ID / work->tiles;
  item.first = item.part * work->part_length;
  item.last = item.part + 1 < work->parts ? item.first + work->part_length : work->n;
  item.team = team;
  item.member = work->across ? id / teams : id % team;
  item.distance = work->across ? teams : 1;
  item.leads = !item.idle && item.part == 0 && item.member == 0;
  return item;
}

/* The pass has all of its row's elements by now, and can give its values per row. */
VF_INLINE bool vf_finishes(const vf_item *item, int pass) {
  return !item->idle && item->work->launch >= pass;
}

/* It takes the states that the parts left in an earlier launch. */
VF_INLINE bool vf_gathers(const vf_item *item, int pass) {
  return vf_finishes(item, pass) && item->work->parts > 1;
}

VF_INLINE int64_t vf_parts_to_gather(const vf_item *item, int pass) {
  return vf_gathers(item, pass) ? item->work->parts : 0;
}

VF_INLINE int64_t vf_end_if(const vf_item *item, bool works) { return works ? item->last : 0; }

/* It reads its part's elements. */
VF_INLINE bool vf_absorbs(const vf_item *item, int pass) {
  return vf_finishes(item, pass - 1) && !vf_gathers(item, pass);
}

/* It leaves its part's state for the next launch. */
VF_INLINE bool vf_hands_on(const vf_item *item, int pass) {
  return vf_absorbs(item, pass) && !vf_finishes(item, pass) && item->member == 0;
}

/* In this round of the tree, it takes in the state of the member `gap` further on, if that has one.
 */
VF_INLINE bool vf_merges(const vf_item *item, int pass, int64_t gap) {
  const int64_t states = vf_gathers(item, pass)   ? item->work->parts
                         : vf_absorbs(item, pass) ? item->last - item->first
                                                  : 0;
  return (item->member & (2 * gap - 1)) == 0 && item->member + gap < states;
}

VF_INLINE int64_t vf_end_of_leaf(const vf_item *item, int64_t first) {
  const int64_t end = first + item->team * VF_WORK_LEAF;
  return end < item->last ? end : item->last;
}

/* Where a part of the item's row leaves a state, or a field of one. Those count from 1. */
VF_INLINE VF_GLOBAL char *vf_part_state(const vf_item *item, int cell, int64_t part) {
  const int64_t state = ((cell - 1) * item->work->parts + part) * item->work->rows + item->row;
  return item->scratch + state * VF_STATE_BYTES;
}

/* Each work item of a group has room for a state in the memory that they share. */
#define VF_SHARED_WORDS (VF_GROUP_SIZE * VF_STATE_BYTES / 8)
#define VF_SHARED_AS(type, data) (*(VF_LOCAL type *)(data))

VF_INLINE VF_LOCAL int64_t *vf_member_state(const vf_item *item, VF_LOCAL int64_t *shared,
                                            int64_t member) {
  return shared + (VF_ITEM_ID + (member - item->member) * item->distance) * (VF_STATE_BYTES / 8);
}

/* The value of the member whose number differs from the item's in the bits of `gap`. The whole
 * group must ask. */
#define VF_DEFINE_PARTNER(name, type)                                                       \
  VF_INLINE type name(const vf_item *item, VF_LOCAL int64_t *shared, type x, int64_t gap) { \
    VF_SHARED_AS(type, vf_member_state(item, shared, item->member)) = x;                    \
    VF_BARRIER();                                                                           \
    x = VF_SHARED_AS(type, vf_member_state(item, shared, item->member ^ gap));              \
    VF_BARRIER();                                                                           \
    return x;                                                                               \
  }
VF_DEFINE_PARTNER(vf_vec_of_partner, vf_vec)
VF_DEFINE_PARTNER(vf_int_of_partner, int64_t)

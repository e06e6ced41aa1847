/* A work item's lane, part and place in its team, and what falls to it in this launch. "work.h"
 * explains those with a drawing. Passes count from 1. */

/* The parameters of a kernel: the first two, and one for each stream. */
#define VF_CALL const VF_GLOBAL vf_work *work, VF_GLOBAL char *scratch
#define VF_BUFFER(i) VF_GLOBAL char *vf_buffer##i

typedef struct {
  const VF_GLOBAL vf_work *work;
  VF_GLOBAL char *scratch;
  int64_t lane, part;
  int64_t first, last; /* the part's positions, without `last` */
  int team, member;    /* the size of its team, and its place there */
  int distance;        /* from one member to the next, among the group's work items */
  bool idle;           /* it lies past the last lane, but must still reach every barrier */
  bool leads;          /* it is the one that stores its lane's results */
} vf_item;

VF_INLINE vf_item vf_find_item(VF_CALL) {
  const int id = VF_ITEM_ID, team = (int)work->team, teams = VF_ITEM_COUNT / team;
  const int64_t lane = VF_GROUP_ID % work->tiles * teams + (work->across ? id % teams : id / team);
  vf_item item;
  item.work = work;
  item.scratch = scratch;
  item.idle = lane >= work->lanes;
  item.lane = item.idle ? 0 : lane;
  item.part = VF_GROUP_ID / work->tiles;
  item.first = item.part * work->part_length;
  item.last = item.part + 1 < work->parts ? item.first + work->part_length : work->n;
  item.team = team;
  item.member = work->across ? id / teams : id % team;
  item.distance = work->across ? teams : 1;
  item.leads = !item.idle && item.part == 0 && item.member == 0;
  return item;
}

/* The pass has all of its lane's elements by now, and can give its values per lane. */
VF_INLINE bool vf_finishes(const vf_item *item, int pass) {
  return !item->idle && item->work->launch >= pass;
}

/* It takes the states that the parts left in an earlier launch. */
VF_INLINE bool vf_gathers(const vf_item *item, int pass) {
  return vf_finishes(item, pass) && item->work->parts > 1;
}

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

/* Where a part of the item's lane leaves its state after a pass. */
VF_INLINE VF_GLOBAL char *vf_part_state(const vf_item *item, int pass, int64_t part) {
  const int64_t state = ((pass - 1) * item->work->parts + part) * item->work->lanes + item->lane;
  return item->scratch + state * VF_STATE_BYTES;
}

/* Each work item of a group has room for a state in the memory that they share. */
#define VF_SHARED_WORDS (VF_GROUP_SIZE * VF_STATE_BYTES / 8)
#define VF_SHARED_AS(type, data) (*(VF_LOCAL type *)(data))

VF_INLINE VF_LOCAL int64_t *vf_member_state(const vf_item *item, VF_LOCAL int64_t *shared,
                                            int64_t member) {
  return shared + (VF_ITEM_ID + (member - item->member) * item->distance) * (VF_STATE_BYTES / 8);
}

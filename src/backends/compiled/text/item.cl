/* A work item's lane, part and place in its team. "work.h" explains those with a drawing. */

typedef struct {
  int64_t lane, part;
  int64_t first, last; /* the part's positions, without `last` */
  int team, member;    /* the size of its team, and its place there */
  int distance;        /* from one member to the next, among the group's work items */
  bool idle;           /* it lies past the last lane, but must still reach every barrier */
  VF_GLOBAL char *scratch;
} vf_item;

VF_INLINE vf_item vf_find_item(const VF_GLOBAL vf_work *work, VF_GLOBAL char *scratch) {
  const int id = VF_ITEM_ID, team = (int)work->team, teams = VF_ITEM_COUNT / team;
  const int64_t lane = VF_GROUP_ID % work->tiles * teams + (work->across ? id % teams : id / team);
  vf_item item;
  item.idle = lane >= work->lanes;
  item.lane = item.idle ? 0 : lane;
  item.part = VF_GROUP_ID / work->tiles;
  item.first = item.part * work->part_length;
  item.last = item.part + 1 < work->parts ? item.first + work->part_length : work->n;
  item.team = team;
  item.member = work->across ? id / teams : id % team;
  item.distance = work->across ? teams : 1;
  item.scratch = scratch;
  return item;
}

/* Where a part of the item's lane leaves its state after a pass, counted from 0. */
VF_INLINE VF_GLOBAL char *vf_part_state(const vf_item *item, const VF_GLOBAL vf_work *work,
                                        int pass, int64_t part) {
  return item->scratch + ((pass * work->parts + part) * work->lanes + item->lane) * VF_STATE_BYTES;
}

VF_INLINE void vf_move_to(vf_cursor *at, vf_context *c, int64_t position) {
  at->position = position;
#ifdef VF_INDEXED
  c->index = (vf_ivec)position;
#endif
}

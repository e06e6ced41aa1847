/* One pass of a team over its part of a lane. The library repeats this file for each pass, which
 * VF_PART names and VF_PASS counts from 0. States merge in an order that depends only on the shapes
 * and the device, so the bits are the same in every run. */

/* A static assertion, which OpenCL C 1.2 has no keyword for. */
typedef char VF_FN(state_fits)[sizeof(vf_state) <= VF_STATE_BYTES ? 1 : -1];

/* A member takes every team-th element, so that neighbours read neighbouring memory. */
VF_INLINE void VF_FN(absorb)(vf_state *total, const vf_lane *lane, const vf_item *item,
                             vf_cursor *at, vf_context c) {
  const int64_t own = item->first + item->member;
  for (int64_t position = own; position < item->last;) {
    const bool is_first = position == own;
    vf_move_to(at, &c, position);
    vf_state leaf = VF_FN(start)(at, c);
    for (c.seen = 0; c.seen < VF_WORK_LEAF && position < item->last; c.seen++) {
      vf_move_to(at, &c, position);
      VF_FN(step)(&leaf, lane, at, c);
      position += item->team;
    }
    if (is_first)
      *total = leaf;
    else
      VF_FN(merge)(total, &leaf, c);
  }
}

/* A member merges every team-th of the states that the parts left in an earlier stage. */
VF_INLINE void VF_FN(gather)(vf_state *total, const vf_item *item, const VF_GLOBAL vf_work *work,
                             vf_context c) {
  for (int64_t part = item->member; part < work->parts; part += item->team) {
    const vf_state other = VF_AS(vf_state, vf_part_state(item, work, VF_PASS, part));
    if (part == item->member)
      *total = other;
    else
      VF_FN(merge)(total, &other, c);
  }
}

/* Merges the states of the first `count` members as a tree, and gives every member the result. */
VF_INLINE void VF_FN(combine)(vf_state *s, VF_LOCAL vf_state *own, const vf_item *item,
                              int64_t count, vf_context c) {
  *own = *s;
  VF_BARRIER();
  for (int gap = item->team / 2; gap > 0; gap /= 2) {
    if (item->member < gap && item->member + gap < count) {
      vf_state merged = *own;
      const vf_state other = own[gap * item->distance];
      VF_FN(merge)(&merged, &other, c);
      *own = merged;
    }
    VF_BARRIER();
  }
  *s = own[-item->member * item->distance];
  VF_BARRIER();
}

/* Every work item reaches every barrier, whether or not the pass has work for it in this stage. */
VF_INLINE void VF_FN(run)(vf_lane *lane, VF_LOCAL int64_t *shared, const vf_item *item,
                          vf_cursor *at, vf_context c) {
  const VF_GLOBAL vf_work *work = at->work;
  const bool ends = !item->idle && work->stage > VF_PASS;
  const bool gathers = ends && work->parts > 1;
  const bool absorbs = !item->idle && !gathers && work->stage >= VF_PASS;
  vf_state s = {0};
  if (absorbs) VF_FN(absorb)(&s, lane, item, at, c);
  if (gathers) VF_FN(gather)(&s, item, work, c);
  const int64_t count = gathers ? work->parts : absorbs ? item->last - item->first : 0;
  VF_FN(combine)(&s, (VF_LOCAL vf_state *)shared + VF_ITEM_ID, item, count, c);
  if (ends)
    VF_FN(finish)(lane, &s, at, c);
  else if (absorbs && item->member == 0)
    VF_AS(vf_state, vf_part_state(item, work, VF_PASS, item->part)) = s;
}

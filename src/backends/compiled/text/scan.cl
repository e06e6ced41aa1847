/* A scan, in which one work item goes through a part of a lane in order. With several parts, stage
 * 0 finds each one's state, and in stage 1 a part starts from the earlier parts' merged state. */

VF_INLINE void vf_scan(const vf_item *item, vf_cursor *at, vf_context c) {
  const VF_GLOBAL vf_work *work = at->work;
  const bool emits = work->stage > 0;
  vf_move_to(at, &c, item->first);
  vf_lane s = vf_pass1_start(at, c);
  for (int64_t part = 0; emits && part < item->part; part++) {
    const vf_lane earlier = VF_AS(vf_lane, vf_part_state(item, work, 0, part));
    if (part == 0)
      s = earlier;
    else
      vf_pass1_merge(&s, &earlier, c);
  }
  c.seen = emits ? item->first : 0;
  for (int64_t position = item->first; position < item->last; position++, c.seen++) {
    vf_move_to(at, &c, position);
    vf_pass1_step(&s, &s, at, c);
    if (emits) vf_emit(&s, at, c);
  }
  if (!emits) VF_AS(vf_lane, vf_part_state(item, work, 0, item->part)) = s;
}

/* The one kernel of a program. Without parts, all passes over a lane and its results are one
 * launch. A pointwise op has a lane, of one element, for each work item. */

#define VF_BUFFER(i) , VF_GLOBAL char *buffer##i
#define VF_FIND_LANE(i) at.data[i] = vf_find_lane(work, i, buffer##i, item.lane);
#define VF_RUN_PASS(i) vf_pass##i##_run(&lane, shared, &item, &at, c);

VF_KERNEL vf_run(const VF_GLOBAL vf_work *work, VF_GLOBAL char *scratch VF_EACH_STREAM(VF_BUFFER)) {
  const vf_item item = vf_find_item(work, scratch);
  vf_context c = vf_make_context(work->n, (const VF_GLOBAL vf_value *)work->args);
  vf_cursor at;
  at.work = work;
  VF_EACH_STREAM(VF_FIND_LANE)
#if VF_SCANS
  at.writes = true;
  if (!item.idle) vf_scan(&item, &at, c);
#else
  vf_lane lane = {0};
  at.position = 0;
  at.writes = !item.idle && item.part == 0 && item.member == 0;
#ifdef VF_PREPARES
  vf_pass0_finish(&lane, &at, c);
#endif
#if VF_PASS_COUNT > 0
  VF_SHARED int64_t shared[VF_GROUP_SIZE * VF_STATE_BYTES / 8];
  VF_EACH_PASS(VF_RUN_PASS)
#endif
#if VF_EMITS
  if (item.idle || work->stage < VF_PASS_COUNT) return;
  at.writes = true;
  for (int64_t position = item.first + item.member; position < item.last; position += item.team) {
    vf_move_to(&at, &c, position);
    vf_emit(&lane, &at, c);
  }
#endif
#endif
}

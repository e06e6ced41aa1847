/* The loop over a block, for a pass or for the results per element. It has no include guard.
 *
 * The block is cut into strips. A strip is a group of VF_GROUP vectors wide, or else one, and keeps
 * its states and its values per lane in registers while it takes its steps.
 *
 *   along the lanes: a strip is a row        across them, it is some columns
 *   +---------+---------+----+--+            +---------+---------+----+
 *   | step 0  | step 1  | 2  |3 | strip 0    | step 0  | step 0  | 0  |
 *   +---------+---------+----+--+            | step 1  | step 1  | 1  |
 *   | step 0  | step 1  | 2  |3 | strip 1    | step 2  | step 2  | 2  |
 *   +---------+---------+----+--+            +---------+---------+----+
 *                                              strip 0   strip 1   strip 2
 *
 * Each step loads the streams VF_READS(X). If VF_ABSORBS is defined it calls `step`, and if
 * VF_WRITES(X) is defined it calls `emit` and stores those streams. */

#ifdef VF_WRITES
#define VF_PORTS(X) VF_READS(X) VF_WRITES(X)
#else
#define VF_PORTS(X) VF_READS(X)
#endif

/* Whether a strip is a row. A loop with states must follow the lanes, to keep the states in
 * registers. One without goes by rows in any block, and so reads and writes memory in order. Across
 * the lanes, each of its steps then fetches the values of other lanes. */
#ifdef VF_ABSORBS
#define VF_BY_ROWS block->along
#else
#define VF_BY_ROWS true
#endif

/* An x86 without AVX2 is rare, so its loops are small rather than quick. */
#if VF_X86 && VF_ISA_BYTES <= 16
#undef VF_GROUP
#define VF_GROUP 1
#endif

/* A struct of vectors is handled as an array of them, whatever its members are called. */
#define VF_AS_VECTORS(type)                                    \
  union {                                                      \
    type whole;                                                \
    vf_ivec vectors[(sizeof(type) - 1) / sizeof(vf_ivec) + 1]; \
  }
#define VF_VECTORS_IN(type) (sizeof(type) / sizeof(vf_ivec))

#ifdef VF_ABSORBS
#define vf_state_vectors VF_FN(loop_state_vectors)
typedef VF_AS_VECTORS(vf_state) vf_state_vectors;
_Static_assert(VF_WIDTH == 1 ||
                   (sizeof(vf_state) % sizeof(vf_vec) == 0 && VF_VECTORS_IN(vf_state) <= 16),
               "a vf_state is a struct of 1 to 16 vectors");
#endif

#define vf_strip VF_FN(loop_strip)
typedef struct {
  vf_cursor at;
  vf_context c;
  int64_t ahead;   /* how far to prefetch, in bytes */
  vf_uvec gap;     /* of c.index, from one vector of a group to the next */
  vf_uvec advance; /* the same from one step to the next */
#ifdef VF_ABSORBS
  vf_state states[VF_GROUP];
#endif
#ifdef VF_KEEPS_LANES
  vf_lane lanes[VF_GROUP];
  const vf_lane *next_lanes; /* in a row across the lanes, those of the next step; otherwise NULL */
#endif
} vf_strip;

/* The context of a group's k-th vector. */
VF_INLINE vf_context VF_FN(loop_context)(const vf_strip *strip, int k) {
  vf_context c = strip->c;
#ifdef VF_INDEXED
  c.index = (vf_ivec)((vf_uvec)c.index + strip->gap * (VF_VEC(uint))k);
#endif
  return c;
}

/* Makes the steps from here on `count` vectors wide. */
VF_INLINE void VF_FN(loop_pace)(vf_strip *strip, const vf_block *block, int count) {
  vf_cursor *at = &strip->at;
  const bool by_rows = VF_BY_ROWS;
#define VF_SET_STEP(i, kind) \
  at->step[i] = by_rows ? block->ports[i].right * count * VF_WIDTH : block->ports[i].down;
  VF_PORTS(VF_SET_STEP);
#undef VF_SET_STEP
#ifdef VF_INDEXED
  const int64_t index_step = block->index_step;
  const int64_t gap = block->along ? VF_WIDTH * index_step : 0;
  strip->gap = (vf_uvec)vf_ivec_of(gap);
  strip->advance = (vf_uvec)vf_ivec_of(by_rows ? count * gap : index_step);
#endif
  (void)at, (void)by_rows;
}

/* Moves back along a row. */
VF_INLINE void VF_FN(loop_retreat)(vf_strip *strip, const vf_block *block, int64_t columns) {
#define VF_MOVE_BACK(i, kind) strip->at.data[i] -= columns * block->ports[i].right;
  VF_PORTS(VF_MOVE_BACK);
#undef VF_MOVE_BACK
#ifdef VF_INDEXED
  const vf_ivec lost = vf_ivec_of(block->along ? columns * block->index_step : 0);
  strip->c.index = (vf_ivec)((vf_uvec)strip->c.index - (vf_uvec)lost);
#endif
}

/* How far a strip of columns prefetches. A block usually has eight rows, so an eighth of VF_AHEAD
 * in each row makes the whole. Where that passes the end of a row, it goes on at the start of the
 * same row in the block below. The first stream in use stands for them all. */
VF_INLINE int64_t VF_FN(loop_strip_ahead)(const vf_block *block, int64_t column) {
#define VF_FIRST_PORT(i, kind) 1 ? (i): /* a list makes 1 ? first : 1 ? second : 0 */
  const vf_port *port = &block->ports[VF_PORTS(VF_FIRST_PORT) 0];
#undef VF_FIRST_PORT
  const int64_t ahead = VF_AHEAD / 8, row_bytes = block->columns * port->right;
  if (row_bytes - column * port->right > ahead) return ahead;
  return block->rows * port->down + (row_bytes > ahead ? ahead - row_bytes : 0);
}

/* Starts a strip. `entry` is its row or, if strips are columns, the index of its first vector. */
VF_INLINE void VF_FN(loop_begin)(vf_strip *strip, const vf_block *block, int64_t entry, int count) {
  const bool by_rows = VF_BY_ROWS;
  const int64_t row = by_rows ? entry : 0;
  const int64_t column = by_rows ? 0 : VF_VEC(fit)(entry * VF_WIDTH, block->columns);
  vf_cursor *at = &strip->at;
  VF_PORTS(VF_SEEK);
  VF_FN(loop_pace)(strip, block, count);
#ifdef VF_INDEXED
  strip->c.index = block->along ? VF_VEC(positions)(block->index, block->index_step)
                                : vf_ivec_of(block->index + row * block->index_step);
#endif
  strip->ahead = by_rows ? block->ahead : VF_FN(loop_strip_ahead)(block, column);
  strip->c.seen = block->seen;
  entry += block->first_lane;
  (void)at, (void)row, (void)entry;
#ifdef VF_KEEPS_LANES
  const vf_lane *lanes = block->lanes;
  strip->next_lanes = by_rows && !block->along ? lanes : NULL;
  if (block->along && VF_WIDTH > 1) {
    VF_AS_VECTORS(vf_lane) lane;
    const vf_lane *holder = lanes + (size_t)entry / VF_WIDTH;
    VF_VEC(broadcast_slot)(lane.vectors, holder, VF_VECTORS_IN(vf_lane), (size_t)entry % VF_WIDTH);
    VF_EACH(strip->lanes[k] = lane.whole);
  } else {
    VF_EACH(strip->lanes[k] = lanes[strip->next_lanes ? 0 : by_rows ? entry : entry + k]);
  }
#endif
#ifdef VF_ABSORBS
  if (block->seen > 0) {
    VF_EACH(strip->states[k] = ((const vf_state *)block->states)[entry + k]);
    return;
  }
#ifdef VF_PEEKS
  VF_DECLARE(0, vec);
  VF_LOAD(0, vec);
  VF_EACH(strip->states[k] = VF_FN(start)(stream0[k], VF_FN(loop_context)(strip, k)));
#else
  VF_EACH(strip->states[k] = VF_FN(start)(VF_FN(loop_context)(strip, k)));
#endif
#endif
}

#ifdef VF_KEEPS_LANES
#define VF_LANE_ARGUMENT(lane) lane,
#else
#define VF_LANE_ARGUMENT(lane)
#endif

/* The op's own work for a group's k-th vector. */
/* clang-format off */
#define VF_ABSORB(lane) \
  VF_FN(step)(&strip->states[k], VF_READS(VF_VALUE) VF_LANE_ARGUMENT(lane) VF_CONTEXT)
#define VF_EMIT(lane) \
  VF_FN(emit)(VF_WRITES(VF_ADDRESS) VF_READS(VF_VALUE) VF_LANE_ARGUMENT(lane) VF_CONTEXT)
#define VF_EMIT_FROM_STATE() VF_FN(emit)(VF_WRITES(VF_ADDRESS) &strip->states[k], VF_CONTEXT)
#define VF_CONTEXT VF_FN(loop_context)(strip, k)
/* clang-format on */

/* Takes one step of `count` vectors. */
VF_INLINE void VF_FN(loop_step)(vf_strip *strip, int count) {
  vf_cursor *at = &strip->at;
#define VF_PREFETCH_STREAM(i, kind)                           \
  VF_UNROLL                                                   \
  for (int line = 0; line < count * VF_ISA_BYTES; line += 64) \
    VF_PREFETCH((uintptr_t)at->data[i] + (uintptr_t)(strip->ahead + line));
#define VF_MOVE_ON(i, kind) at->data[i] = (char *)((uintptr_t)at->data[i] + (uintptr_t)at->step[i]);
  VF_PORTS(VF_DECLARE);
  VF_PORTS(VF_PREFETCH_STREAM);
  VF_READS(VF_LOAD);
#if defined(VF_ABSORBS) && defined(VF_WRITES)
  VF_EACH((VF_ABSORB(&strip->lanes[k]), VF_EMIT_FROM_STATE()));
#elif defined(VF_ABSORBS)
  VF_EACH(VF_ABSORB(&strip->lanes[k]));
#elif defined(VF_KEEPS_LANES)
  /* With two copies of the work, a group along the lanes holds their values in registers once. */
  if (count > 1 && strip->next_lanes) {
    VF_EACH(VF_EMIT(strip->next_lanes++));
  } else {
    if (strip->next_lanes) strip->lanes[0] = *strip->next_lanes++;
    VF_EACH(VF_EMIT(&strip->lanes[0]));
  }
#else
  VF_EACH(VF_EMIT(NULL));
#endif
#ifdef VF_WRITES
  VF_WRITES(VF_STORE);
#endif
  VF_PORTS(VF_MOVE_ON);
#undef VF_PREFETCH_STREAM
#undef VF_MOVE_ON
#ifdef VF_INDEXED
  strip->c.index = (vf_ivec)((vf_uvec)strip->c.index + strip->advance);
#endif
  strip->c.seen++;
  (void)at;
}

/* Puts the strip's states back in the block. */
VF_INLINE void VF_FN(loop_end)(const vf_strip *strip, const vf_block *block, int64_t entry,
                               int count) {
#ifdef VF_ABSORBS
  VF_EACH(((vf_state *)block->states)[block->first_lane + entry + k] = strip->states[k]);
#endif
}

/* Along a row, the states of a group become one, which has seen as much as they all have. */
VF_INLINE void VF_FN(loop_merge_group)(vf_strip *strip) {
#ifdef VF_ABSORBS
#if VF_GROUP > 1
  VF_FN(merge)(&strip->states[0], &strip->states[1], strip->c);
#endif
#if VF_GROUP > 2
  VF_FN(merge)(&strip->states[2], &strip->states[3], strip->c);
  VF_FN(merge)(&strip->states[0], &strip->states[2], strip->c);
#endif
  strip->c.seen *= VF_GROUP;
#endif
}

/* Takes `steps` steps of one vector. A row's last vector overlaps the one before it by `overlap`
 * slots, and those keep the state that they had. */
VF_INLINE void VF_FN(loop_single_steps)(vf_strip *strip, const vf_block *block, int64_t steps,
                                        int64_t overlap) {
  for (; steps > 0; steps--) {
    const bool overlaps = VF_WIDTH > 1 && steps == 1 && overlap > 0;
    if (overlaps) VF_FN(loop_retreat)(strip, block, overlap);
#ifdef VF_ABSORBS
    const vf_state_vectors before = {strip->states[0]};
#endif
    VF_FN(loop_step)(strip, 1);
#ifdef VF_ABSORBS
    (void)before;
    if (!overlaps) continue;
    const vf_ivec repeated = VF_VEC(positions)(0, 1) < vf_ivec_of(overlap);
    vf_state_vectors after = {strip->states[0]};
    VF_UNROLL
    for (size_t i = 0; i < VF_VECTORS_IN(vf_state); i++)
      after.vectors[i] = vf_ivec_select(repeated, before.vectors[i], after.vectors[i]);
    strip->states[0] = after.whole;
#endif
  }
}

/* A row takes whole groups for as long as they fit, and then single vectors. Columns are shared out
 * in the same way, but there each strip keeps one width. */
static VF_LOOP_TARGET void VF_FN(loop_strips)(const vf_block *block) {
  const bool by_rows = VF_BY_ROWS;
  const int64_t rows = block->rows, columns = block->columns;
  const int64_t vectors = (columns + VF_WIDTH - 1) / VF_WIDTH;
  const int64_t groups = columns / (VF_GROUP * VF_WIDTH);
  (void)groups;
  vf_strip strip;
  strip.at.formats = block->formats;
  strip.c = VF_OF_OP(context)(block->n, block->args);
  for (int64_t entry = 0; entry < (by_rows ? rows : vectors); entry++) {
    int64_t singles = by_rows ? vectors : rows;
    if (VF_GROUP > 1 && (by_rows ? 0 : entry) < groups * VF_GROUP) {
      VF_FN(loop_begin)(&strip, block, entry, VF_GROUP);
      for (int64_t steps = by_rows ? groups : rows; steps > 0; steps--)
        VF_FN(loop_step)(&strip, VF_GROUP);
      if (!by_rows) {
        VF_FN(loop_end)(&strip, block, entry, VF_GROUP);
        entry += VF_GROUP - 1;
        continue;
      }
      VF_FN(loop_merge_group)(&strip);
      singles -= groups * VF_GROUP;
      VF_FN(loop_pace)(&strip, block, 1);
    } else {
      VF_FN(loop_begin)(&strip, block, entry, 1);
    }
    VF_FN(loop_single_steps)(&strip, block, singles, by_rows ? vectors * VF_WIDTH - columns : 0);
    VF_FN(loop_end)(&strip, block, entry, 1);
  }
}

#undef VF_PORTS
#undef VF_BY_ROWS
#undef VF_LANE_ARGUMENT
#undef VF_ABSORB
#undef VF_EMIT
#undef VF_EMIT_FROM_STATE
#undef VF_CONTEXT

/* The loops that a fold's functions are inlined into, for one kernel and instruction set.
 * <viewfold/engine.h> says what each one does. */

/* States in flight, so that one's latency hides behind the others. */
#define VF_GROUP 4

/* Whether the k-th vector of a group is the first of a cache line's worth. */
#define VF_STARTS_LINE(k) ((k)*VF_WIDTH * sizeof(VF_ELEMENT_TYPE) % 64 == 0)

/* A state is handled as an array of vectors, whatever its members are called. */
#define VF_FIELDS (sizeof(vf_state) / sizeof(vf_vec))
#define vf_fields VF_FN(loop_fields)
typedef union {
  vf_state state;
  vf_vec vectors[VF_FIELDS];
} vf_fields;

_Static_assert(VF_WIDTH == 1 || (sizeof(vf_state) % sizeof(vf_vec) == 0 && VF_FIELDS <= 16),
               "a vf_state is a struct of 1 to 16 vectors");

/* ---- One element of each lane of a vector ---- */

/* A row's last vector moves back to fit, and so overlaps the one before it. */
VF_INLINE int64_t VF_FN(loop_fit)(int64_t column, int64_t columns) {
  return column < columns - VF_WIDTH ? column : columns - VF_WIDTH;
}

/* The vector's first element is at `first` in its lane, and each next one `lead` further on. */
VF_INLINE void VF_FN(loop_locate)(vf_context *c, int64_t first, int64_t lead) {
#if VF_INDEXED
  const vf_uvec lanes = {VF_EACH_LANE(VF_LANE_NUMBER, 0)};
  c->index = (vf_ivec)((vf_uvec)vf_ivec_of(first) + lanes * (vf_uvec)vf_ivec_of(lead));
#else
  (void)c, (void)first, (void)lead;
#endif
}

VF_INLINE void VF_FN(loop_advance)(vf_context *c, int64_t distance) {
#if VF_INDEXED
  c->index = (vf_ivec)((vf_uvec)c->index + (vf_uvec)vf_ivec_of(distance));
#else
  (void)c, (void)distance;
#endif
}

VF_INLINE vf_state VF_FN(loop_init)(const vf_cursor *at, int64_t row, int64_t column, bool single,
                                    vf_context c) {
  vf_state state = {0};
  VF_FN(init)(&state, VF_LOAD_OPERAND(0), c);
  return state;
}

VF_INLINE void VF_FN(loop_step)(vf_state *state, const vf_cursor *at, int64_t row, int64_t column,
                                bool single, vf_context c) {
  VF_FN(step)(state, VF_EACH_OPERAND(VF_LOAD_OPERAND), c);
}

VF_INLINE void VF_FN(loop_emit)(const vf_state *state, const vf_cursor *at, int64_t row,
                                int64_t column, bool single, vf_context c) {
#define VF_DECLARE_RESULT(i, kind) vf_##kind result##i;
#define VF_PASS_RESULT(i, kind) &result##i,
  VF_RESULTS(VF_DECLARE_RESULT)
#if VF_FORM == VF_FORM_MAP
  VF_FN(finish)(VF_RESULTS(VF_PASS_RESULT) state, VF_EACH_OPERAND(VF_LOAD_OPERAND), c);
#else
  VF_FN(finish)(VF_RESULTS(VF_PASS_RESULT) state, c);
#endif
  VF_RESULTS(VF_STORE_RESULT)
#undef VF_DECLARE_RESULT
#undef VF_PASS_RESULT
}

/* ---- Across lanes ---- */

/* How far it is from a strip to the one that will be read VF_AHEAD bytes later, if a block has
 * eight rows. After the block's last strip comes the first of the rows below. */
VF_INLINE int64_t VF_FN(loop_strip_ahead)(const vf_block *block, int64_t column) {
  const int64_t bytes = sizeof(VF_ELEMENT_TYPE), ahead = VF_AHEAD / 8;
  if ((block->columns - column) * bytes > ahead) return ahead;
  const int64_t below = block->rows * block->operand_pitch[0] * bytes;
  return block->columns * bytes > ahead ? below + ahead - block->columns * bytes : below;
}

/* Takes `count` states, in registers, down all the rows. */
VF_INLINE void VF_FN(loop_strip)(vf_state *states, const vf_block *block, const vf_cursor *at,
                                 vf_context c, int64_t column, int count, bool absorbs,
                                 bool emits) {
  const int64_t rows = block->rows, lead = block->index_step;
  const int64_t ahead = VF_FN(loop_strip_ahead)(block, column);
  vf_state group[VF_GROUP];
  VF_FN(loop_locate)(&c, block->index, 0);
  VF_UNROLL
  for (int k = 0; k < count; k++)
    group[k] = absorbs && c.seen == 0 ? VF_FN(loop_init)(at, 0, column + k * VF_WIDTH, false, c)
                                      : states[k];
  for (int64_t row = 0; row < rows; row++, c.seen++) {
    VF_UNROLL
    for (int k = 0; k < count; k++) {
      if (VF_STARTS_LINE(k)) VF_FN(block_prefetch)(at, row, column + k * VF_WIDTH, ahead);
      if (absorbs) VF_FN(loop_step)(&group[k], at, row, column + k * VF_WIDTH, false, c);
      if (emits) VF_FN(loop_emit)(&group[k], at, row, column + k * VF_WIDTH, false, c);
    }
    VF_FN(loop_advance)(&c, lead);
  }
  if (!absorbs) return;
  VF_UNROLL
  for (int k = 0; k < count; k++) states[k] = group[k];
}

VF_INLINE void VF_FN(loop_strips)(vf_state *states, const vf_block *block, bool absorbs,
                                  bool emits) {
  const vf_cursor at = VF_FN(block_start)(block, true, emits);
  const vf_context c = VF_FN(block_context)(block);
  const int64_t columns = block->columns;
  int64_t column = 0;
  /* Without a step there is no latency to hide. */
  for (; absorbs && column + VF_GROUP * VF_WIDTH <= columns;
       column += VF_GROUP * VF_WIDTH, states += VF_GROUP)
    VF_FN(loop_strip)(states, block, &at, c, column, VF_GROUP, absorbs, emits);
  for (; column < columns; column += VF_WIDTH, states++)
    VF_FN(loop_strip)(states, block, &at, c, VF_FN(loop_fit)(column, columns), 1, absorbs, emits);
}

static VF_TARGET void VF_FN(loop_finish)(void *states, const vf_block *block) {
#if VF_FORM == VF_FORM_REDUCE
  const vf_cursor at = VF_FN(block_start)(block, false, true);
  const vf_context c = VF_FN(block_context)(block);
  const vf_state *state = states;
  for (int64_t column = 0, columns = block->columns; column < columns; column += VF_WIDTH)
    VF_FN(loop_emit)(state++, &at, 0, VF_FN(loop_fit)(column, columns), false, c);
#else
  VF_FN(loop_strips)(states, block, VF_FORM == VF_FORM_SCAN, true);
#endif
}

/* ---- A result per element, along a lane ---- */

#if VF_FORM != VF_FORM_REDUCE
/* One lane's state, in every lane. */
VF_INLINE vf_state VF_FN(loop_spread)(const vf_state *states, int64_t lane) {
  const vf_fields *from = (const vf_fields *)states + lane / VF_WIDTH;
  vf_fields spread = *from;
  if (VF_WIDTH == 1) return spread.state;
  VF_UNROLL
  for (size_t i = 0; i < VF_FIELDS; i++)
    spread.vectors[i] = vf_vec_of(VF_LANE(from->vectors[i], lane % VF_WIDTH));
  return spread.state;
}
#endif

/* A scan may merge its elements in any grouping where no result can show that: in integers, or in
 * arithmetic that is wider than its elements. Otherwise it rounds as a plain loop would. */
#define VF_REGROUPS                           \
  (VF_FORM == VF_FORM_SCAN && VF_WIDTH > 1 && \
   (!VF_IS_FLOAT || sizeof(vf_number) > sizeof(VF_ELEMENT_TYPE)))

#if VF_FORM == VF_FORM_SCAN
/* Merges into each lane the one `distance` before it, or else a state that has absorbed nothing. */
#define VF_LANE_BEFORE(distance, i) ((i) < (distance) ? VF_WIDTH + (i) : (i) - (distance))
#define VF_MERGE_EARLIER(distance)                                                    \
  if ((distance) < VF_WIDTH) {                                                        \
    vf_fields earlier = fresh;                                                        \
    VF_UNROLL                                                                         \
    for (size_t i = 0; i < VF_FIELDS; i++)                                            \
      earlier.vectors[i] = VF_SHUFFLE(vf_ivec, prefixes.vectors[i], fresh.vectors[i], \
                                      VF_EACH_LANE(VF_LANE_BEFORE, distance));        \
    VF_FN(merge)(&earlier.state, &prefixes.state, c);                                 \
    prefixes = earlier;                                                               \
  }

/* Scans one vector of a row. `state` has the row so far, in every lane. */
VF_INLINE void VF_FN(loop_scan_vector)(vf_state *state, const vf_cursor *at, int64_t row,
                                       int64_t column, vf_context c) {
  c.seen = 0;
  const vf_fields fresh = {VF_FN(loop_init)(at, row, column, false, c)};
  vf_fields prefixes = fresh;
  VF_FN(loop_step)(&prefixes.state, at, row, column, false, c);
#if VF_WIDTH > 1
  VF_MERGE_EARLIER(1)
  VF_MERGE_EARLIER(2)
  VF_MERGE_EARLIER(4)
  VF_MERGE_EARLIER(8)
#endif
  VF_FN(merge)(state, &prefixes.state, c);
  VF_FN(loop_emit)(state, at, row, column, false, c);
  *state = VF_FN(loop_spread)(state, VF_WIDTH - 1);
}

/* Scans `count` rows side by side. What does not go a vector at a time goes an element at a time,
 * in every lane at once. */
VF_INLINE void VF_FN(loop_scan_rows)(vf_state *states, const vf_block *block, const vf_cursor *at,
                                     vf_context c, int64_t row, int count) {
  const int64_t columns = block->columns, index = block->index, lead = block->index_step;
  int64_t column = 0;
  vf_state group[VF_GROUP];
  VF_FN(loop_locate)(&c, index, 0);
  VF_UNROLL
  for (int k = 0; k < count; k++)
    group[k] = c.seen == 0 ? VF_FN(loop_init)(at, row + k, 0, true, c) : states[k];
  for (; VF_REGROUPS && column + VF_WIDTH <= columns; column += VF_WIDTH) {
    VF_FN(block_prefetch)(at, row, column, VF_AHEAD);
    VF_FN(block_prefetch_results)(at, row, column, VF_AHEAD);
    VF_FN(loop_locate)(&c, index + column * lead, lead);
    VF_FN(loop_scan_vector)(group, at, row, column, c);
  }
  VF_FN(loop_locate)(&c, index + column * lead, 0);
  for (c.seen += column; column < columns; column++, c.seen++) {
    VF_UNROLL
    for (int k = 0; k < count; k++) {
      VF_FN(loop_step)(&group[k], at, row + k, column, true, c);
      VF_FN(loop_emit)(&group[k], at, row + k, column, true, c);
    }
    VF_FN(loop_advance)(&c, lead);
  }
  VF_UNROLL
  for (int k = 0; k < count; k++) states[k] = group[k];
}

/* Single steps wait for each other, so rows go in groups if the step is a short one. */
static VF_TARGET void VF_FN(loop_finish_along)(void *states, const vf_block *block) {
  const vf_cursor at = VF_FN(block_start)(block, true, true);
  const vf_context c = VF_FN(block_context)(block);
  int64_t row = 0;
  for (; !VF_REGROUPS && VF_FIELDS == 1 && row + VF_GROUP <= block->rows; row += VF_GROUP)
    VF_FN(loop_scan_rows)((vf_state *)states + row, block, &at, c, row, VF_GROUP);
  for (; row < block->rows; row++)
    VF_FN(loop_scan_rows)((vf_state *)states + row, block, &at, c, row, 1);
}
#elif VF_FORM == VF_FORM_MAP
static VF_TARGET void VF_FN(loop_finish_along)(void *states, const vf_block *block) {
  const vf_cursor at = VF_FN(block_start)(block, true, true);
  const vf_context c = VF_FN(block_context)(block);
  const int64_t rows = block->rows, columns = block->columns;
  for (int64_t row = 0; row < rows; row++) {
    const vf_state state = VF_FN(loop_spread)(states, row);
    for (int64_t column = 0; column < columns; column += VF_WIDTH) {
      VF_FN(block_prefetch)(&at, row, column, VF_AHEAD);
      VF_FN(block_prefetch_results)(&at, row, column, VF_AHEAD);
      VF_FN(loop_emit)(&state, &at, row, VF_FN(loop_fit)(column, columns), false, c);
    }
  }
}
#endif

/* ---- Absorbing and merging whole lanes, which a scan never does ---- */

#if VF_FORM != VF_FORM_SCAN
static VF_TARGET void VF_FN(loop_across)(void *states, const vf_block *block) {
  VF_FN(loop_strips)(states, block, true, false);
}

/* Absorbs `rounds` groups of vectors into `state`, which is fresh. */
VF_INLINE void VF_FN(loop_groups)(vf_state *state, const vf_cursor *at, int64_t row, int64_t rounds,
                                  int64_t lead, vf_context c) {
  vf_state group[VF_GROUP] = {*state};
  vf_context ahead = c;
  VF_UNROLL
  for (int k = 1; k < VF_GROUP; k++) {
    VF_FN(loop_advance)(&ahead, lead * VF_WIDTH);
    group[k] = VF_FN(loop_init)(at, row, k * VF_WIDTH, false, ahead);
  }
  for (c.seen = 0; c.seen < rounds; c.seen++) {
    VF_UNROLL
    for (int k = 0; k < VF_GROUP; k++) {
      const int64_t column = (c.seen * VF_GROUP + k) * VF_WIDTH;
      if (VF_STARTS_LINE(k)) VF_FN(block_prefetch)(at, row, column, VF_AHEAD);
      VF_FN(loop_step)(&group[k], at, row, column, false, c);
      VF_FN(loop_advance)(&c, lead * VF_WIDTH);
    }
  }
  VF_FN(merge)(&group[0], &group[1], c);
  VF_FN(merge)(&group[2], &group[3], c);
  VF_FN(merge)(&group[0], &group[2], c);
  *state = group[0];
}

/* Steps all the lanes of a state but the first `skipped`. */
VF_INLINE void VF_FN(loop_step_some)(vf_state *state, const vf_cursor *at, int64_t row,
                                     int64_t column, int64_t skipped, vf_context c) {
  vf_fields after = {*state};
  VF_FN(loop_step)(&after.state, at, row, column, false, c);
#if VF_WIDTH > 1
  const vf_ivec skips = (vf_ivec){VF_EACH_LANE(VF_LANE_NUMBER, 0)} < vf_ivec_of(skipped);
  const vf_fields before = {*state};
  VF_UNROLL
  for (size_t i = 0; i < VF_FIELDS; i++)
    after.vectors[i] = vf_vec_select(skips, before.vectors[i], after.vectors[i]);
#else
  (void)skipped;
#endif
  *state = after.state;
}

/* The last vector of a row skips the elements that were absorbed already. */
static VF_TARGET void VF_FN(loop_along)(void *states, const vf_block *block) {
  const vf_cursor at = VF_FN(block_start)(block, true, false);
  const int64_t rows = block->rows, columns = block->columns;
  const int64_t rounds = columns / (VF_GROUP * VF_WIDTH), index = block->index,
                lead = block->index_step;
  vf_context start = VF_FN(block_context)(block);
  VF_FN(loop_locate)(&start, index, lead);
  for (int64_t row = 0; row < rows; row++) {
    vf_context c = start;
    vf_state state = VF_FN(loop_init)(&at, row, 0, false, c);
    if (rounds > 0) VF_FN(loop_groups)(&state, &at, row, rounds, lead, c);
    for (c.seen = rounds * VF_GROUP; c.seen * VF_WIDTH < columns; c.seen++) {
      const int64_t next = c.seen * VF_WIDTH, column = VF_FN(loop_fit)(next, columns);
      VF_FN(block_prefetch)(&at, row, next, VF_AHEAD);
      VF_FN(loop_locate)(&c, index + column * lead, lead);
      VF_FN(loop_step_some)(&state, &at, row, column, next - column, c);
    }
    ((vf_state *)states)[row] = state;
  }
}

/* Each round merges neighbouring lanes, and so packs two states into one. */
static VF_TARGET void VF_FN(loop_collapse)(void *states, const vf_block *block) {
#if VF_WIDTH > 1
  const vf_context c = VF_FN(block_context)(block);
  vf_fields *all = states;
  int64_t count = block->rows;
  for (int spread = VF_WIDTH; spread > 1; spread /= 2, count = (count + 1) / 2) {
    for (int64_t pair = 0; 2 * pair < count; pair++) {
      const vf_fields a = all[2 * pair], b = all[2 * pair + (2 * pair + 1 < count)];
      vf_fields even, odd;
      VF_UNROLL
      for (size_t i = 0; i < VF_FIELDS; i++) {
        even.vectors[i] =
            VF_SHUFFLE(vf_ivec, a.vectors[i], b.vectors[i], VF_EACH_LANE(VF_LANE_ALTERNATE, 0));
        odd.vectors[i] =
            VF_SHUFFLE(vf_ivec, a.vectors[i], b.vectors[i], VF_EACH_LANE(VF_LANE_ALTERNATE, 1));
      }
      VF_FN(merge)(&even.state, &odd.state, c);
      all[pair] = even;
    }
  }
#else
  (void)states, (void)block;
#endif
}

static VF_TARGET void VF_FN(loop_merge)(void *states, const void *others, int64_t count,
                                        const vf_block *block) {
  const vf_context c = VF_FN(block_context)(block);
  for (int64_t i = 0; i < count; i++)
    VF_FN(merge)((vf_state *)states + i, (const vf_state *)others + i, c);
}
#endif

static const vf_loops VF_FN(loops) = {
    .width = VF_WIDTH,
    .state_bytes = sizeof(vf_state),
    .integers = VF_INTEGERS_DTYPE,
    .scans_along = VF_FORM == VF_FORM_SCAN && VF_FIELDS == 1,
    .regroups = VF_REGROUPS,
    .finish = VF_FN(loop_finish),
#if VF_FORM != VF_FORM_REDUCE
    .finish_along = VF_FN(loop_finish_along),
#endif
#if VF_FORM != VF_FORM_SCAN
    .along = VF_FN(loop_along),
    .across = VF_FN(loop_across),
    .collapse = VF_FN(loop_collapse),
    .merge = VF_FN(loop_merge),
#endif
};

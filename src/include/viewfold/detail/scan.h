/* The loops of a scan. Across the lanes it runs in strips, as a pass does. Along a lane each step
 * waits for the one before it. There are two ways around that wait: to take several rows side by
 * side, and to scan a vector of elements at once. It has no include guard. */

#define VF_ABSORBS
#include <viewfold/detail/strips.h>
#undef VF_ABSORBS

/* One element of a stream, in all slots. A scan's formats are the plain one and half its width. */
VF_INLINE vf_vec VF_FN(loop_load_one)(const char *data, unsigned format) {
  if (format == VF_FORMAT_PLAIN || format == VF_FORMAT_CONSTANT)
    return vf_vec_of(*(const VF_PLAIN_TYPE *)data);
  return vf_vec_of(*(const VF_HALF_WIDTH_TYPE *)data);
}

VF_INLINE void VF_FN(loop_store_one_vec)(char *data, vf_vec x, unsigned format) {
  if (format == VF_FORMAT_PLAIN)
    *(VF_PLAIN_TYPE *)data = VF_LANE(x, 0);
  else
    *(VF_HALF_WIDTH_TYPE *)data = (VF_HALF_WIDTH_TYPE)VF_LANE(x, 0);
}

VF_INLINE void VF_FN(loop_store_one_ivec)(char *data, vf_ivec x, unsigned format) {
  *(VF_VEC(int) *)data = VF_LANE(x, 0);
}

/* Each is an X for a list of streams. VF_MOVE_ON goes `moved` elements along the row. */
#define VF_SET_STEP(i, kind) at->step[i] = block->ports[i].right;
#define VF_MOVE_ON(i, kind) at->data[i] += at->step[i] * moved;
#define VF_PREFETCH_STREAM(i, kind) VF_PREFETCH((uintptr_t)at->data[i] + VF_AHEAD);
#define VF_LOAD_ONE(i, kind) VF_FN(loop_load_one)(at->data[i], VF_FORMAT_OF(i)),
#define VF_STORE_ONE(i, kind) \
  VF_FN(loop_store_one_##kind)(at->data[i], stream##i[0], VF_FORMAT_OF(i));

/* Sets c->index for an element in all slots or, if `spread`, for a vector of elements. */
VF_INLINE void VF_FN(loop_locate)(vf_context *c, const vf_block *block, int64_t column,
                                  bool spread) {
#ifdef VF_INDEXED
  c->index =
      VF_VEC(positions)(block->index + column * block->index_step, spread ? block->index_step : 0);
#endif
}

/* Points a cursor at the start of a row, and gives the row's state so far, in all slots. */
VF_INLINE vf_state VF_FN(loop_begin_row)(vf_cursor *at, const vf_block *block, int64_t row,
                                         uint64_t formats, vf_context c) {
  const int64_t column = 0;
  at->formats = formats;
  VF_READS(VF_SEEK);
  VF_READS(VF_SET_STEP);
  VF_WRITES(VF_SEEK);
  VF_WRITES(VF_SET_STEP);
  if (block->seen > 0) return ((const vf_state *)block->states)[block->first_lane + row];
  VF_FN(loop_locate)(&c, block, 0, false);
  return VF_FN(start)(VF_FN(loop_load_one)(at->data[0], VF_FORMAT_OF(0)), c);
}

VF_INLINE void VF_FN(loop_scan_element)(vf_state *state, vf_cursor *at, vf_context c) {
  const int k = 0, moved = 1;
  VF_WRITES(VF_DECLARE);
  VF_FN(step)(state, VF_READS(VF_LOAD_ONE) c);
  VF_FN(emit)(VF_WRITES(VF_ADDRESS) state, c);
  VF_WRITES(VF_STORE_ONE);
  VF_READS(VF_MOVE_ON);
  VF_WRITES(VF_MOVE_ON);
}

/* The first way: several rows go side by side, an element at a time. */
VF_INLINE void VF_FN(loop_scan_rows)(const vf_block *block, int64_t row, vf_context c) {
  const int count = VF_LARGEST_GROUP;
  vf_cursor at[VF_LARGEST_GROUP];
  vf_state states[VF_LARGEST_GROUP];
  VF_EACH(states[k] = VF_FN(loop_begin_row)(&at[k], block, row + k, block->formats, c));
  for (int64_t column = 0, columns = block->columns; column < columns; column++, c.seen++) {
    VF_FN(loop_locate)(&c, block, column, false);
    VF_EACH(VF_FN(loop_scan_element)(&states[k], &at[k], c));
  }
  VF_EACH(((vf_state *)block->states)[block->first_lane + row + k] = states[k]);
}

/* Only these instances ever get a block that `regroups`. */
#if VF_WIDTH > 1 && (!VF_IS_FLOAT || defined(VF_REGROUPS))
#define VF_SCANS_VECTORS
_Static_assert(VF_WIDTH <= 16, "four rounds of shuffles scan a vector");

/* Merges into each slot the one `distance` before it, or else a state that has absorbed nothing. */
#define VF_MERGE_EARLIER(distance)                                                    \
  if ((distance) < VF_WIDTH) {                                                        \
    vf_state_vectors earlier = fresh;                                                 \
    VF_UNROLL                                                                         \
    for (size_t i = 0; i < VF_VECTORS_IN(vf_state); i++)                              \
      earlier.vectors[i] = VF_SHUFFLE(vf_ivec, prefixes.vectors[i], fresh.vectors[i], \
                                      VF_EACH_SLOT(VF_SLOT_BEFORE, distance));        \
    VF_FN(merge)(&earlier.whole, &prefixes.whole, c);                                 \
    prefixes = earlier;                                                               \
  }

/* The second way: a vector of one row's elements is scanned in rounds of shuffles, each reaching
 * twice as far as the one before. That is the prefix sum of Hillis and Steele. */
VF_INLINE void VF_FN(loop_scan_vector)(vf_state *state, vf_cursor *at, vf_context c) {
  const int count = 1, k = 0, moved = VF_WIDTH;
  VF_READS(VF_DECLARE);
  VF_READS(VF_PREFETCH_STREAM);
  VF_READS(VF_LOAD);
  VF_WRITES(VF_DECLARE);
  VF_WRITES(VF_PREFETCH_STREAM);
  c.seen = 0;
  const vf_state_vectors fresh = {VF_FN(start)(stream0[0], c)};
  vf_state_vectors prefixes = fresh;
  VF_FN(step)(&prefixes.whole, VF_READS(VF_VALUE) c);
  VF_MERGE_EARLIER(1);
  VF_MERGE_EARLIER(2);
  VF_MERGE_EARLIER(4);
  VF_MERGE_EARLIER(8);
  VF_FN(merge)(state, &prefixes.whole, c);
  VF_FN(emit)(VF_WRITES(VF_ADDRESS) state, c);
  VF_WRITES(VF_STORE);
  VF_READS(VF_MOVE_ON);
  VF_WRITES(VF_MOVE_ON);

  /* The next vector goes on from the state in this one's last slot. */
  vf_state_vectors last = {*state};
  VF_UNROLL
  for (size_t i = 0; i < VF_VECTORS_IN(vf_state); i++)
    last.vectors[i] = vf_ivec_of(VF_LANE(last.vectors[i], VF_WIDTH - 1));
  *state = last.whole;
}
#undef VF_MERGE_EARLIER
#endif

VF_INLINE void VF_FN(loop_scan_row)(const vf_block *block, int64_t row, vf_context c) {
  const int64_t columns = block->columns;
  int64_t column = 0;
  vf_cursor at;
  vf_state state = VF_FN(loop_begin_row)(&at, block, row, block->formats, c);
#ifdef VF_SCANS_VECTORS
  for (const int64_t last = block->regroups ? columns - VF_WIDTH : -1; column <= last;
       column += VF_WIDTH) {
    VF_FN(loop_locate)(&c, block, column, true);
    VF_FN(loop_scan_vector)(&state, &at, c);
  }
#endif
  for (c.seen += column; column < columns; column++, c.seen++) {
    VF_FN(loop_locate)(&c, block, column, false);
    VF_FN(loop_scan_element)(&state, &at, c);
  }
  ((vf_state *)block->states)[block->first_lane + row] = state;
}

/* Rows go side by side only if a state is one vector of floats, and every stream is plain. */
static VF_LOOP_TARGET void VF_FN(loop_scan)(const vf_block *block) {
  if (!block->along) {
    VF_FN(loop_strips)(block);
    return;
  }
  vf_context c = VF_OF_OP(context)(block->n, block->args);
  c.seen = block->seen;
  const bool grouped = VF_IS_FLOAT && sizeof(vf_state) == sizeof(vf_vec) && !block->regroups;
  int64_t row = 0;
  for (; grouped && row + VF_LARGEST_GROUP <= block->rows; row += VF_LARGEST_GROUP)
    VF_FN(loop_scan_rows)(block, row, c);
  for (; row < block->rows; row++) VF_FN(loop_scan_row)(block, row, c);
}

#undef VF_SET_STEP
#undef VF_MOVE_ON
#undef VF_PREFETCH_STREAM
#undef VF_LOAD_ONE
#undef VF_STORE_ONE
#undef VF_SCANS_VECTORS

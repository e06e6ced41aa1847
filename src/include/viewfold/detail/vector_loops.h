/* What generated loops need besides loads and stores, for one instance. */

/* ---- Finding vectors in a row ---- */

/* The columns that whole groups take. Groups of one are left to the loop over single vectors. */
VF_INLINE int64_t vf_whole_groups(int64_t columns, int group) {
  return group > 1 ? columns & -(int64_t)(group * VF_WIDTH) : 0;
}

/* Where whole pairs of groups end, among the groups from `first` up to `bound`. */
VF_INLINE int64_t vf_end_of_pairs(int64_t first, int64_t bound, int group) {
  return first + vf_whole_groups(bound - first, 2 * group);
}

/* The columns that one group of fresh states absorbs. */
VF_INLINE int64_t vf_stretch(int group) { return (int64_t)VF_MOST_STEPS * group * VF_WIDTH; }

VF_INLINE int64_t vf_end_of_stretch(int64_t first, int64_t grouped, int group) {
  return grouped - first < vf_stretch(group) ? grouped : first + vf_stretch(group);
}

/* A row's last vector moves back to fit, and so overlaps the one before it. */
VF_INLINE int64_t vf_fit(int64_t column, int64_t columns) {
  return column < columns - VF_WIDTH ? column : columns - VF_WIDTH;
}

/* Whether a row is worth asking if its lane is settled, which would slow a short one. */
VF_INLINE bool vf_is_long(int64_t columns) { return columns > (int64_t)8 * VF_WIDTH; }

VF_INLINE int64_t vf_vector_at(int64_t column) { return (int64_t)((uint64_t)column / VF_WIDTH); }

/* The positions in their lane of the elements from a column on. */
VF_INLINE vf_ivec vf_positions(const vf_block *block, int64_t column) {
  const vf_ivec slots = {VF_EACH_SLOT(VF_SLOT_NUMBER, 0)};
  return vf_ivec_add(vf_ivec_of(vf_position(block, column)),
                     vf_ivec_mul(slots, vf_ivec_of(block->index_step)));
}

/* The positions `count` vectors further on. */
VF_INLINE vf_ivec vf_positions_on(const vf_block *block, vf_ivec positions, int count) {
  return vf_ivec_add(positions, vf_ivec_of(count * VF_WIDTH * block->index_step));
}

/* The columns that a scan takes a vector at a time. */
VF_INLINE int64_t vf_whole_vectors(int64_t columns, bool regroups) {
  return regroups ? columns & -(int64_t)VF_WIDTH : 0;
}

/* The rows that it takes side by side instead, which pays if a state is one vector. */
VF_INLINE int64_t vf_rows_together(int64_t rows, bool regroups, size_t state_bytes) {
  return !regroups && state_bytes == sizeof(vf_vec) ? rows & -VF_LARGEST_GROUP : 0;
}

/* ---- Moving the slots of a struct of vectors ----
 * It is handled as an array of them, whatever its members are called. `bytes` is a constant. */

#undef VF_EACH_VECTOR
#if VF_WIDTH > 1
typedef vf_ivec VF_VEC(member) __attribute__((may_alias));
#define VF_EACH_VECTOR \
  VF_UNROLL            \
  for (size_t i = 0; i < bytes / sizeof(vf_ivec); i++)
#define VF_MEMBER(whole) ((VF_VEC(member) *)(whole))[i]

/* Gives the first `count` slots the values that they had before. */
VF_INLINE void vf_restore_slots(void *state, const void *before, size_t bytes, int64_t count) {
  const vf_ivec restored = (vf_ivec){VF_EACH_SLOT(VF_SLOT_NUMBER, 0)} < vf_ivec_of(count);
  VF_EACH_VECTOR VF_MEMBER(state) = vf_ivec_select(restored, VF_MEMBER(before), VF_MEMBER(state));
}

/* Deals the slots of `a`, and then those of `b`, out to `even` and `odd`. Shuffles are quickest
 * within 16 bytes. So while `span` is less than the slots of such a piece, each piece is dealt by
 * itself, and after that whole pieces are. */
VF_INLINE void vf_unzip_slots(void *even, void *odd, void *a, void *b, size_t bytes, int64_t span) {
  const bool within = VF_ISA_BYTES == 16 || span < VF_PIECE;
#define VF_DEALT(slot, first) ((vf_ivec)VF_SHUFFLE(vf_ivec, x, y, VF_EACH_SLOT(slot, first)))
  VF_EACH_VECTOR {
    const vf_vec x = (vf_vec)VF_MEMBER(a), y = (vf_vec)VF_MEMBER(b);
    VF_MEMBER(even) = within ? VF_DEALT(VF_SLOT_IN_PIECE, 0) : VF_DEALT(VF_SLOT_OF_PIECES, 0);
    VF_MEMBER(odd) = within ? VF_DEALT(VF_SLOT_IN_PIECE, 1) : VF_DEALT(VF_SLOT_OF_PIECES, 1);
  }
#undef VF_DEALT
}

/* Moves the slots of `from` up by a power of two, into `to`, whose lowest slots stay. A scan's
 * numbers have 32 bits or more, so a distance is at most 8. */
#define VF_SHIFTED(by) VF_SHUFFLE(vf_ivec, x, gap, VF_EACH_SLOT(VF_SLOT_BEFORE, by))
VF_INLINE void vf_shift_slots(void *to, void *from, size_t bytes, int distance) {
  VF_EACH_VECTOR {
    const vf_ivec x = VF_MEMBER(from), gap = VF_MEMBER(to);
    VF_MEMBER(to) = distance == 1   ? VF_SHIFTED(1)
                    : distance == 2 ? VF_SHIFTED(2)
                    : distance == 4 ? VF_SHIFTED(4)
                                    : VF_SHIFTED(8);
  }
}
#undef VF_SHIFTED

/* Copies one slot to all. */
VF_INLINE void vf_spread_slot(void *to, void *from, size_t bytes, int64_t slot) {
  VF_EACH_VECTOR VF_MEMBER(to) = vf_ivec_of(VF_MEMBER(from)[slot]);
}

VF_INLINE void vf_spread_last_slot(void *state, size_t bytes) {
  VF_EACH_VECTOR {
    const vf_ivec x = VF_MEMBER(state);
    VF_MEMBER(state) = VF_SHUFFLE(vf_ivec, x, x, VF_EACH_SLOT(VF_SLOT_SAME, VF_WIDTH - 1));
  }
}
#undef VF_MEMBER

#else
VF_INLINE void vf_restore_slots(void *state, const void *before, size_t bytes, int64_t count) {}
VF_INLINE void vf_unzip_slots(void *even, void *odd, void *a, void *b, size_t bytes, int64_t span) {
}
VF_INLINE void vf_shift_slots(void *to, void *from, size_t bytes, int distance) {}
VF_INLINE void vf_spread_last_slot(void *state, size_t bytes) {}
VF_INLINE void vf_spread_slot(void *to, void *from, size_t bytes, int64_t slot) {
  memmove(to, from, bytes);
}
#endif

/* The values that are carried for a row's lane, in every slot. */
VF_INLINE void vf_spread_lane(void *to, size_t bytes, const vf_block *block, int64_t row) {
  const size_t lane = (size_t)(block->first_lane + row);
  vf_spread_slot(to, (char *)block->lanes + lane / VF_WIDTH * bytes, bytes,
                 (int64_t)(lane % VF_WIDTH));
}

/* The loops of one pass, which make the vf_pass VF_FN(pass). It has no include guard, and forgets
 * these macros afterwards:
 *   VF_PART            the name of the pass
 *   VF_READS(X)        the streams that `step` takes; undefined if the pass absorbs nothing
 *   VF_GROUP           1, 2 or 4: how many states take their steps side by side
 *   VF_LANE_READS(X)   the streams per lane that `finish` takes, if any
 *   VF_LANE_WRITES(X)  the results per lane that it gives, if any
 *
 * The functions that it inlines are below. Each has `lane` only if the op keeps values per lane.
 *   vf_state start(c)
 *   step(state, streams..., lane, c)
 *   merge(state, other, c)
 *   finish(results..., lane, state, streams..., c) */

#ifndef VF_LANE_READS
#define VF_LANE_READS(X)
#endif
#ifndef VF_LANE_WRITES
#define VF_LANE_WRITES(X)
#endif

#ifdef VF_READS
#define VF_ABSORBS
#include <viewfold/detail/strips.h>
#undef VF_ABSORBS

/* At first each row has a state, and a partial result in every slot of it. Each round merges
 * neighbouring slots, and so packs two states into one, until a row has one slot. */
static VF_LOOP_TARGET void VF_FN(loop_collapse)(const vf_block *block) {
#if VF_WIDTH > 1
  const vf_context c = VF_OF_OP(context)(block->n, block->args);
  vf_state_vectors *all = block->states;
  int64_t count = block->rows;
  for (int slots = VF_WIDTH; slots > 1; slots /= 2, count = (count + 1) / 2) {
    for (int64_t pair = 0; 2 * pair < count; pair++) {
      const vf_state_vectors a = all[2 * pair], b = all[2 * pair + (2 * pair + 1 < count)];
      vf_state_vectors even, odd;
      VF_UNROLL
      for (size_t i = 0; i < VF_VECTORS_IN(vf_state); i++) {
        even.vectors[i] =
            VF_SHUFFLE(vf_ivec, a.vectors[i], b.vectors[i], VF_EACH_SLOT(VF_SLOT_ALTERNATE, 0));
        odd.vectors[i] =
            VF_SHUFFLE(vf_ivec, a.vectors[i], b.vectors[i], VF_EACH_SLOT(VF_SLOT_ALTERNATE, 1));
      }
      VF_FN(merge)(&even.whole, &odd.whole, c);
      all[pair] = even;
    }
  }
#endif
}

static VF_LOOP_TARGET void VF_FN(loop_merge)(void *states, const void *others, int64_t count,
                                             const vf_block *block) {
  const vf_context c = VF_OF_OP(context)(block->n, block->args);
  for (int64_t i = 0; i < count; i++)
    VF_FN(merge)((vf_state *)states + i, (const vf_state *)others + i, c);
}

#define VF_STATE_ARGUMENT (const vf_state *)block->states + entry,
#else
#define VF_STATE_ARGUMENT
#endif

#ifdef VF_KEEPS_LANES
#define VF_LANE_ARGUMENT (vf_lane *)block->lanes + entry,
#else
#define VF_LANE_ARGUMENT
#endif

static VF_LOOP_TARGET void VF_FN(loop_finish)(const vf_block *block) {
  const vf_context c = VF_OF_OP(context)(block->n, block->args);
  const int64_t row = 0, columns = block->columns;
  const int count = 1, k = 0;
  vf_cursor cursor, *at = &cursor;
  at->formats = block->formats;
  for (int64_t entry = 0; entry * VF_WIDTH < columns; entry++) {
    const int64_t column = VF_VEC(fit)(entry * VF_WIDTH, columns);
    VF_LANE_READS(VF_DECLARE);
    VF_LANE_READS(VF_SEEK);
    VF_LANE_READS(VF_LOAD);
    VF_LANE_WRITES(VF_DECLARE);
    VF_LANE_WRITES(VF_SEEK);
    /* clang-format off */
    VF_FN(finish)(VF_LANE_WRITES(VF_ADDRESS) VF_LANE_ARGUMENT VF_STATE_ARGUMENT
                  VF_LANE_READS(VF_VALUE) c);
    /* clang-format on */
    VF_LANE_WRITES(VF_STORE);
    (void)row, (void)column, (void)count, (void)k;
  }
}

static const vf_pass VF_FN(pass) = {
#ifdef VF_READS
    .state_bytes = sizeof(vf_state),
    .group = VF_GROUP,
    .absorbs = 0 VF_READS(VF_BIT),
    .absorb = VF_FN(loop_strips),
    .collapse = VF_FN(loop_collapse),
    .merge = VF_FN(loop_merge),
#endif
    .finishes = 0 VF_LANE_READS(VF_BIT) VF_LANE_WRITES(VF_BIT),
    .finish = VF_FN(loop_finish),
};

#undef VF_STATE_ARGUMENT
#undef VF_LANE_ARGUMENT
#undef VF_PART
#undef VF_READS
#undef VF_GROUP
#undef VF_LANE_READS
#undef VF_LANE_WRITES

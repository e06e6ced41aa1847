/* Selection and sorting for any dtype of four or eight bytes.
 *
 * The routines read each element as a key: a signed integer of the same size, whose order is the
 * one wanted. Both zeros have one key, and every NaN has the largest. They answer with indices, so
 * a result is always an element's own bits. */
#ifndef VF_OPS_ORDERING_ROUTINES_H
#define VF_OPS_ORDERING_ROUTINES_H

#include <viewfold/kernel.h>

/* At least one element, and how to turn each into a key. */
typedef struct vf_keyed_lane {
  const void *elements;
  int64_t n;
  bool is_float;
  int64_t flip; /* the bits to invert: the top one if unsigned, and then all if descending */
} vf_keyed_lane;

/* The place of one element's key in the sorted order. */
typedef struct vf_key_rank {
  int64_t before; /* how many keys are smaller */
  int64_t equal;  /* how many are the same, its own included */
  int64_t next;   /* the first index of the next larger key, if there is one */
} vf_key_rank;

typedef struct vf_key_routines {
  /* The first index of the key that sorting would put at `rank`. With `nan_wins`, that of the
   * first NaN if there is one; the lane must not be descending then. */
  vf_status (*select)(vf_call *call, int64_t *index, const vf_keyed_lane *lane, int64_t rank,
                      bool nan_wins);
  int64_t (*count_nans)(const vf_keyed_lane *lane);
  vf_key_rank (*rank_of)(const vf_keyed_lane *lane, int64_t index);
  /* The indices, ascending, of the `count` elements that sorting would put first. `last` is what
   * `select` gives for the rank count - 1. */
  void (*smallest)(int64_t *indices, const vf_keyed_lane *lane, int64_t count, int64_t last);
  /* The indices in the order of their keys. It is stable. */
  vf_status (*sort)(vf_call *call, int64_t *order, const vf_keyed_lane *lane);
} vf_key_routines;

/* Those for the instruction set in use. */
VF_INTERNAL const vf_key_routines *vf_key_routines_for(size_t element_bytes);

#endif

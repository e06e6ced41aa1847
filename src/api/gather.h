/* Reading and writing through tensor subscripts. */
#ifndef VF_API_GATHER_H
#define VF_API_GATHER_H

#include "labels/draft.h"

/* The tensor subscripts of an index, from left to right. Their axes are still whole in the draft.
 */
typedef struct vf_picks {
  int count;
  vf_tensor *indices[VF_MAX_RANK];
  int axes[VF_MAX_RANK];
} vf_picks;

/* A pick keeps a reference to its indices, until vf_drop_picks. */
static inline void vf_add_pick(vf_picks *picks, int axis, const vf_tensor *indices) {
  picks->indices[picks->count] = vf_retain(indices);
  picks->axes[picks->count++] = axis;
}

static inline void vf_drop_picks(vf_picks *picks) { vf_release_all(picks->indices, picks->count); }

/* Turns the draft into a copy of the elements that are picked. */
vf_status vf_gather_picks(vf_draft *draft, const vf_picks *picks);

/* vf_copy_, except that `values` may have further leading axes of size 1. */
vf_status vf_assign_values(vf_tensor *target, const vf_tensor *values);

/* Writes `values` to the elements that are picked. */
vf_status vf_scatter_picks(vf_draft *draft, const vf_picks *picks, const vf_tensor *values);

/* 0, step, 2 * step and so on, as a new int64 tensor of `count` elements on the back end of
 * `beside`. */
vf_status vf_multiples(vf_tensor **result, int64_t count, int64_t step, const vf_tensor *beside);

#endif

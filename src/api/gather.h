/* Reading and writing through tensor subscripts. */
#ifndef VF_API_GATHER_H
#define VF_API_GATHER_H

#include "labels/draft.h"

/* The tensor subscripts of an index, from left to right. Their axes are still whole in the draft.
 */
typedef struct vf_picks {
  int count;
  const vf_tensor *indices[VF_MAX_RANK];
  int axes[VF_MAX_RANK];
} vf_picks;

/* Turns the draft into a copy of the elements that are picked. */
vf_status vf_gather_picks(vf_draft *draft, const vf_picks *picks);

/* Writes `values` to those elements. */
vf_status vf_scatter_picks(vf_draft *draft, const vf_picks *picks, const vf_tensor *values);

#endif

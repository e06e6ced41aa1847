/* A bool tensor as a subscript. It stands for the integer subscripts that list where it is true. */
#ifndef VF_API_MASK_H
#define VF_API_MASK_H

#include "api/gather.h"

/* Applies `mask` to the draft's axes from *axis on, and moves *axis past them. `position` is the
 * first of them in the user's tensor, for messages. */
vf_status vf_pick_by_mask(vf_picks *picks, vf_draft *draft, int *axis, int position,
                          const vf_tensor *mask);

#endif

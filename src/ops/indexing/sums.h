/* Adding to the elements that an index names, in a dtype that is wide enough for its repeats. */
#ifndef VF_OPS_INDEXING_SUMS_H
#define VF_OPS_INDEXING_SUMS_H

#include "indexing/entries.h"

/* Dtypes of one or two bytes are summed in four, and floats in float64 if an entry repeats often.
 */
vf_status vf_choose_sum_dtype(vf_call *call, vf_dtype *dtype, const vf_tensor *target,
                              const vf_entries *entries);

/* As vf_write_entries, but it works in `dtype`, and narrows once at the end. */
vf_status vf_write_entries_as(vf_call *call, vf_dtype dtype, vf_tensor *target,
                              const vf_entries *entries, const vf_tensor *source, vf_update update,
                              vf_scalar alpha);

/* Adds alpha times `source`, in the dtype that vf_choose_sum_dtype gives. */
vf_status vf_add_entries(vf_call *call, vf_tensor *target, const vf_entries *entries,
                         const vf_tensor *source, vf_scalar alpha);

#endif

/* What the wrappers of views call. `piece` is 0 unless the view returns a list. */
#ifndef VF_STANDALONE_VIEWS_H
#define VF_STANDALONE_VIEWS_H

#include "standalone/arguments.h"

VF_INTERNAL vf_status vf_give_view(vf_own_tensor *result, const vf_own_tensor *self,
                                   const vf_value *args, int64_t piece);

/* The number of pieces of a view that returns a list. */
VF_INTERNAL vf_status vf_give_count(int64_t *count, const vf_own_tensor *self,
                                    const vf_value *args);

/* Copies `base` into `result`, unless that is `base`, and then `values` into its view. */
VF_INTERNAL vf_status vf_invert_view(vf_own_tensor *result, const vf_own_tensor *base,
                                     const vf_own_tensor *values, const vf_value *args,
                                     int64_t piece);

#endif

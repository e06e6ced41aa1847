/* Whether elements share memory. It is decided from geometry, so it is the same on every back end.
 */
#ifndef VF_CORE_TENSOR_OVERLAP_H
#define VF_CORE_TENSOR_OVERLAP_H

#include "core/tensor/tensor.h"

/* A quick test: true if the two ranges of memory intersect, even if no element is shared. */
VF_INTERNAL bool vf_may_overlap(const vf_tensor *a, const vf_tensor *b);

/* True if the two have the same element at every index. */
VF_INTERNAL bool vf_same_elements(const vf_tensor *a, const vf_tensor *b);

/* Exact. They fail only for want of memory. In the second, neither tensor may overlap itself. */
VF_INTERNAL vf_status vf_overlaps_itself(bool *overlaps, vf_ints sizes, const int64_t *strides);
VF_INTERNAL vf_status vf_overlaps_other(bool *overlaps, const vf_tensor *a, const vf_tensor *b);

/* Every write asks this first. It refuses a tensor that is read-only. `what` names it in the
 * message. */
VF_INTERNAL vf_status vf_check_mutable(const vf_tensor *tensor, const char *what);

/* Also refuses one that overlaps itself. */
VF_INTERNAL vf_status vf_check_writable(const vf_tensor *tensor, const char *what);

#endif

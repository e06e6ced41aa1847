/* The cross product, for its kernel and for that of its gradient. */
#ifndef VF_OPS_INDEXING_CROSS_H
#define VF_OPS_INDEXING_CROSS_H

#include <viewfold/kernel.h>

/* The three tensors have one dtype. With `is_gradient`, 0 times anything is 0. */
vf_status vf_cross_vectors(vf_call *call, vf_tensor *result, const vf_tensor *left,
                           const vf_tensor *right, int64_t dim, bool is_gradient);

#endif

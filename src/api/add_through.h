/* Writing through a view that may overlap itself, by adding up what meets. */
#ifndef VF_API_ADD_THROUGH_H
#define VF_API_ADD_THROUGH_H

#include "core/tensor/tensor.h"

/* Gives each element of `target` the sum of `source` over all indices that reach it. The storage of
 * `target` must hold zeros, and `source` broadcasts. Floats are added in float64 and rounded once,
 * and integers wrap. Names and dims are ignored. */
vf_status vf_add_through(vf_tensor *target, const vf_tensor *source);

#endif

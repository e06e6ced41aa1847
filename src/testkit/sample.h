/* Invented calls: making them, varying them, running them and naming them in a message. */
#ifndef VF_TESTKIT_SAMPLE_H
#define VF_TESTKIT_SAMPLE_H

#include <viewfold/detail/check.h>

#include "engine/request.h"

typedef vf_status vf_change_fn(vf_tensor **result, const vf_tensor *tensor, void *context);

/* The same call with every tensor changed, or shared if `change` is NULL. The copy's lists point
 * into the original. Only a copy that succeeded is to be released. */
vf_status vf_copy_sample(vf_sample *copy, const vf_sample *sample, vf_change_fn *change,
                         void *context);

/* For the sample of an op, and not of a view. */
vf_status vf_plan_sample(vf_plan *plan, const vf_sample *sample);

/* Self or, with brackets, the tensor that has the most elements. */
const vf_tensor *vf_largest_in_sample(const vf_sample *sample);

/* The op's results, or the pieces of a list. */
vf_status vf_run_sample(vf_tensor_list *results, const vf_sample *sample);

/* Passes a status on. A failure's message gets the call in front, as in
 * "sum(float32[2, 3], dim=(0,), keepdim=False) on other strides: ...". */
vf_status vf_blame_sample(const vf_sample *sample, const char *circumstance, vf_status status);

#endif

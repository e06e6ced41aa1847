/* Other ways to make the same call. */
#ifndef VF_TESTKIT_VARY_H
#define VF_TESTKIT_VARY_H

#include "testkit/random.h"
#include "testkit/sample.h"

/* A tensor of the same dtype and shape with arbitrary elements. Its axes lie in memory in any
 * order, with gaps or backwards. */
vf_status vf_noise_like(vf_tensor **result, const vf_tensor *tensor, vf_random *r);

/* The same with the elements of `tensor`. It is a vf_change_fn, whose context is a vf_random. */
vf_status vf_scatter_strides(vf_tensor **result, const vf_tensor *tensor, void *r);

/* A copy whose floats are a little smaller, and use every bit, so that the order of a sum shows in
 * its rounding. It is a vf_change_fn like the one above. */
vf_status vf_make_inexact(vf_tensor **result, const vf_tensor *tensor, void *r);

/* A copy in which each axis is counted from either end or given by name. */
vf_status vf_respell_axes(vf_sample *copy, const vf_sample *sample, vf_random *r);

#endif

/* Guessing the shapes of a call of an op or a view with brackets. */
#ifndef VF_TESTKIT_BRACKETS_H
#define VF_TESTKIT_BRACKETS_H

#include <viewfold/detail/axes.h>

#include "testkit/guess.h"

typedef struct vf_guessed_axes {
  vf_shape leading;
  int64_t lengths[VF_MAX_AXES]; /* of the named axes */
} vf_guessed_axes;

/* Small sizes for the leading axes and the named ones. */
void vf_guess_axes(vf_guessed_axes *axes, const vf_op *op, vf_random *r);

/* Replaces each tensor of a sample, whose other arguments are final, by one of the same dtype that
 * fits its brackets, and whose elements are not set. The lengths that the field `axes` decides take
 * the place of those that were guessed. */
vf_status vf_fit_brackets(vf_sample *sample, vf_guessed_axes *axes, vf_scale scale, vf_random *r);

#endif

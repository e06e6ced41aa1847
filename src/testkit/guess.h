/* Guessing an op's arguments from their types alone. */
#ifndef VF_TESTKIT_GUESS_H
#define VF_TESTKIT_GUESS_H

#include <viewfold/detail/check.h>

#include "core/parallel.h"
#include "testkit/random.h"

/* About the most elements of a small tensor, and the least of a large one. */
#define VF_SMALL_SAMPLE 400
#define VF_LARGE_SAMPLE ((int64_t)4 * VF_WORK_PER_THREAD)

typedef enum vf_scale { VF_SCALE_EMPTY, VF_SCALE_SMALL, VF_SCALE_LARGE } vf_scale;

/* Fills in self and the arguments of a sample that has only its op. The op may well refuse them.
 * The caller releases the sample, also after a failure. */
vf_status vf_guess_call(vf_sample *sample, vf_random *r, vf_scale scale);

/* For one axis. Most are tiny, and some go just past a multiple of a vector's width. */
int64_t vf_guess_size(vf_random *r);

/* Gives a row-major host tensor new elements. */
vf_status vf_guess_elements(vf_tensor *tensor, vf_random *r);

/* Refuses a result that is far larger than any input: as large as its square, say. */
vf_status vf_check_result_size(vf_ints sizes, const vf_sample *sample);

#endif

/* Trying one invented call on a back end and on the host. */
#ifndef VF_TESTKIT_CONFORMANCE_TRIALS_H
#define VF_TESTKIT_CONFORMANCE_TRIALS_H

#include <viewfold/backend.h>

#include "testkit/random.h"
#include "testkit/sample.h"

/* A call on the host, the same call on a back end, and what each gave. */
typedef struct vf_trial {
  vf_backend *backend;
  const vf_sample *sample;
  vf_sample moved;
  vf_tensor_list expected, actual;
  const char *moment; /* how far it got, for the message */
  vf_random *random;
} vf_trial;

/* Fills in `moved`, and checks that its tensors arrived whole. */
vf_status vf_move_inputs(vf_trial *trial);

/* Whether the tensors of the two calls hold the same elements. */
vf_status vf_compare_inputs(const vf_trial *trial);

/* These may change the elements of the sample. The caller releases what they leave in the trial. */
vf_status vf_try_op(vf_trial *trial);
vf_status vf_try_view(vf_trial *trial);

#endif

/* Comparing the results of two calls that should agree. */
#ifndef VF_TESTKIT_OUTCOME_H
#define VF_TESTKIT_OUTCOME_H

#include <viewfold/tensor.h>

/* What a comparison gives for a difference, which its message spells out. */
#define VF_DIFFERENT VF_ERR_BACKEND

/* Each asks for all that the one before it does. NaN always equals NaN. */
typedef enum vf_likeness {
  VF_SAME_SHAPE,         /* and dtype */
  VF_SAME_WHERE_DEFINED, /* as the next, but anything will do where NaN is expected */
  VF_SAME_BUT_ROUNDED,   /* floats may differ as another order of arithmetic makes them */
  VF_SAME_EXACTLY
} vf_likeness;

/* The tensors may be on any back end. */
vf_status vf_compare_tensors(const vf_tensor *actual, const vf_tensor *expected,
                             vf_likeness likeness);
vf_status vf_compare_outcomes(vf_tensor_list actual, vf_tensor_list expected, vf_likeness likeness);

#endif

/* Making calls on any back end. */
#ifndef VF_TESTS_CALLS_H
#define VF_TESTS_CALLS_H

#include <viewfold/detail/check.h>

#include "support.h"

/* Moves a tensor, and releases the original. */
vf_tensor *onto(vf_backend *backend, vf_tensor *tensor);

vf_backend *built_in(const char *name);
const vf_op *stock_op(const char *name);

/* Visits every op of the loaded modules, and every view that has a geometry. */
void for_each_op(void (*visit)(const vf_op *op, void *context), void *context);

/* A call with its tensors on a back end. Its lists point into the sample that it came from. */
void move_sample(vf_sample *moved, const vf_sample *sample, vf_backend *backend);

/* The results of an op, or the last few pieces of a list. */
typedef struct outcome {
  vf_tensor *items[VF_MAX_RESULTS];
  int count;
} outcome;

vf_status run_sample(outcome *results, const vf_sample *sample);

#endif

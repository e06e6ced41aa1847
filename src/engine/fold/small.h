/* A short cut for folds so small that scheduling them would take longer than their arithmetic. */
#ifndef VF_ENGINE_FOLD_SMALL_H
#define VF_ENGINE_FOLD_SMALL_H

#include "engine/plan.h"

/* Runs the fold as one block, if its tensors are row-major and its lanes are the rows or the
 * columns of a small matrix. After false, the fold must still be run. */
bool vf_run_small_fold(const vf_plan *plan, vf_tensor *const *results);

#endif

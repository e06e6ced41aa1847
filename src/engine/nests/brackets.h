/* Which of a tensor's axes its brackets name, and which are leading. */
#ifndef VF_ENGINE_NESTS_BRACKETS_H
#define VF_ENGINE_NESTS_BRACKETS_H

#include "engine/plan.h"

static inline bool vf_has_brackets(const vf_op *op) { return op->axes && op->axes->tensors; }

/* The axis of the plan's input that is `dim`; -1 if its brackets lie at the end. */
static inline int vf_entry_dim(const vf_plan *plan) {
  int axis = 0;
  while (plan->axes >> axis > 1) axis++;
  return plan->axes ? axis : -1;
}

/* Where a tensor of some rank has its first entry. With `dim` that is negative if the tensor is
 * too short to reach it. */
static inline int vf_first_entry(const vf_plan *plan, const vf_brackets *brackets, int rank) {
  if (!plan->axes || brackets->rank == 0) return rank - brackets->rank;
  return rank == 1 ? 0 : vf_entry_dim(plan) - (plan->input.rank - rank);
}

/* The axis of such a tensor that is `from_right` leading axes before its last leading one; negative
 * if it has too few. */
static inline int vf_leading_axis(const vf_plan *plan, const vf_brackets *brackets, int rank,
                                  int from_right) {
  const int first = vf_first_entry(plan, brackets, rank), axis = rank - 1 - from_right;
  return axis < first + brackets->rank && first >= 0 ? axis - brackets->rank : axis;
}

#endif

/* Which kernel serves an input, and which dtypes come out. */
#ifndef VF_ENGINE_DTYPES_H
#define VF_ENGINE_DTYPES_H

#include "engine/plan.h"

/* Fills in the plan's dtypes and kernel. Its operands, arguments and `n` must be set. */
vf_status vf_plan_dtypes(vf_plan *plan, bool inplace);

/* The best of the op's kernels that hold `dtype` and have elements of at least `least_bytes`;
 * NULL if there is none. */
const vf_kernel *vf_choose_kernel(const vf_op *op, vf_dtype dtype, int64_t least_bytes);

/* What a kernel of `dtype` gives for a result that has no dtype of its own. */
static inline vf_dtype vf_own_result_dtype(const vf_op *op, vf_dtype dtype) {
  if (op->integers != VF_INTEGERS_WIDEN || vf_is_float(dtype)) return dtype;
  return dtype == VF_UINT64 ? VF_UINT64 : VF_INT64;
}

/* What the plan's lane or tensor kernel writes for one result. */
static inline vf_dtype vf_kernel_result_dtype(const vf_plan *plan, int index) {
  const vf_dtype declared = plan->op->result_dtypes[index];
  return declared != VF_AUTO ? declared : vf_own_result_dtype(plan->op, plan->kernel->dtype);
}

/* The same for vector loops whose kernel is of `dtype`. */
static inline vf_dtype vf_loops_result_dtype(const vf_op *op, int index, vf_dtype dtype,
                                             const vf_loops *loops) {
  const vf_dtype declared = op->result_dtypes[index];
  return declared != VF_AUTO && !vf_is_float(declared) ? loops->integers
                                                       : vf_own_result_dtype(op, dtype);
}

#endif

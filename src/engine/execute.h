/* Running a planned op on the host. */
#ifndef VF_ENGINE_EXECUTE_H
#define VF_ENGINE_EXECUTE_H

#include "engine/layout.h"

/* The most stack that vf_execute takes, besides that of a handwritten kernel. */
#define VF_ENGINE_STACK_BYTES (100 << 10)

/* Fills `results`, which are on the host and have passed the plan's checks. They may overlap the
 * inputs. */
VF_INTERNAL vf_status vf_execute(const vf_plan *plan, vf_tensor *const *results);

/* The same, and quicker, for new tensors that overlap nothing. */
VF_INTERNAL vf_status vf_execute_fresh(const vf_plan *plan, vf_tensor *const *results);

/* Whether vf_execute would only run one set of independent tasks, with nothing before or after them
 * that they must wait for. Threads that never meet can then share the call. */
VF_INTERNAL bool vf_is_one_step(const vf_plan *plan, vf_tensor *const *results);

/* ---- What those call ---- */

/* Refuses an operand with an integer that its own dtype does not hold. Gives the plan's kernel, or
 * a wider one if that is what it takes to keep the operands' integers exact. */
VF_INTERNAL vf_status vf_check_integers(const vf_kernel **kernel, const vf_plan *plan);

/* Whether that has to read an operand's elements, because the dtypes leave the answer open. */
VF_INTERNAL bool vf_needs_integer_check(const vf_plan *plan, int index);

/* Whether a result is a position or a count that a dtype might not hold. */
static inline bool vf_may_not_hold(vf_dtype dtype, const vf_result *result) {
  if (result->reach == 0 || dtype == VF_INT64) return false;
  return result->reach > (double)vf_counts_up_to(dtype) ||
         (result->may_be_negative && vf_kind_of(dtype) <= VF_KIND_UNSIGNED);
}

/* Refuses such a result if its own dtype, or `out`, does not hold it. It has been `computed` into a
 * row-major int64 tensor on the host. */
VF_INTERNAL vf_status vf_check_positions(const vf_plan *plan, int result, const vf_tensor *computed,
                                         vf_dtype out);

/* The results that sum a gradient over the axes along which its operand was broadcast, as bits. */
VF_INTERNAL unsigned vf_summed_results(const vf_plan *plan);

/* Runs a call that has such results: `outputs` says which, and where they go in the end. */
VF_INTERNAL vf_status vf_run_summed(const vf_plan *plan, const vf_kernel *kernel,
                                    const vf_outputs *outputs);

/* There is an engine for each kind of kernel. The input has at least one lane. */
VF_INTERNAL vf_status vf_run_lanes(const vf_plan *plan, const vf_outputs *outputs);
VF_INTERNAL vf_status vf_run_whole(const vf_plan *plan, vf_tensor *const *results);

/* This one takes a call without lanes too. */
VF_INTERNAL vf_status vf_run_nests(const vf_plan *plan, const vf_kernel *kernel,
                                   vf_tensor *const *results);

/* Refuses what vf_run_nests would, for its scratch or its steps. Other back ends keep to the same
 * limits. A plan of any other kind passes. */
VF_INTERNAL vf_status vf_check_nest_limits(const vf_plan *plan);

/* Its share of vf_is_one_step. */
VF_INTERNAL bool vf_nests_write_directly(const vf_plan *plan, vf_tensor *const *results);

/* A narrower kernel, if there is one for the call's dtype, or a wider one, if this one watches a
 * range that the processor does not report. */
VF_INTERNAL const vf_kernel *vf_kernel_to_run(const vf_kernel *kernel, const vf_plan *plan);

/* Runs a vector kernel without a layout, if the call is small and simple enough. Otherwise it gives
 * false, and has left the operands as they were. */
VF_INTERNAL bool vf_run_small(const vf_plan *plan, const vf_kernel *kernel,
                              vf_tensor *const *results);

/* False if a lane that left the kernel's range has gone into a sum, which is then of no use. That
 * cannot happen if the outputs ask for rehearsals. */
VF_INTERNAL bool vf_run_vectors(const vf_plan *plan, const vf_kernel *kernel,
                                const vf_outputs *outputs);

static inline int64_t vf_count_lanes(const vf_plan *plan) {
  int64_t lanes = 1;
  for (int axis = 0; axis < plan->input.rank; axis++)
    if (!vf_has_axis(plan->axes, axis)) lanes *= plan->input.items[axis];
  return lanes;
}

#endif

/* Running a planned op on the host. */
#ifndef VF_ENGINE_EXECUTE_H
#define VF_ENGINE_EXECUTE_H

#include "engine/plan.h"

/* Fills `results`, which are on the host and have passed the plan's checks. They may overlap the
 * inputs. */
vf_status vf_execute(const vf_plan *plan, vf_tensor *const *results);

/* The same, where a result overlaps no input, except that it may have the same elements as an
 * operand of an op that keeps its shape. */
vf_status vf_execute_fresh(const vf_plan *plan, vf_tensor *const *results);

/* What that calls: one engine per kind of kernel. */
vf_status vf_run_lanes(const vf_plan *plan, vf_tensor *const *results);
vf_status vf_run_fold(const vf_plan *plan, vf_tensor *const *results);
vf_status vf_run_pointwise(const vf_plan *plan, vf_tensor *const *results);
vf_status vf_run_whole(const vf_plan *plan, vf_tensor *const *results);

#endif

/* What the wrappers of ops call. `planned` is the status of the host's plan, and `results` has an
 * item for each of the op's. */
#ifndef VF_STANDALONE_OPS_H
#define VF_STANDALONE_OPS_H

#include "standalone/arguments.h"

/* Starts the host's plan. */
VF_INTERNAL vf_plan *vf_start_plan(bool shapes_only);

/* vf_plan_check_shape for an operand that may be padded to a fixed rank. */
VF_INTERNAL vf_status vf_plan_check_padded(const vf_plan *plan, int operand);

/* Checks the results against the plan, and runs this part's share of the op. */
VF_INTERNAL vf_status vf_run_into(vf_own_tensor *const *results, vf_status planned);

/* Describes each result as a row-major tensor without memory. */
VF_INTERNAL vf_status vf_give_shapes(vf_own_tensor *const *results, vf_status planned);

#endif

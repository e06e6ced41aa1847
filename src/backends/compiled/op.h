/* Running a formula, a fold or a pointwise op by the program that the device compiles for it. */
#ifndef VF_BACKENDS_COMPILED_OP_H
#define VF_BACKENDS_COMPILED_OP_H

#include "engine/plan.h"

/* Makes the results, which the caller releases even on failure. If the device cannot take the call
 * it makes none, and *obstacle says why. No tensor of the plan is empty. */
vf_status vf_run_compiled(const char **obstacle, vf_tensor **results, const vf_plan *plan);

#endif

/* Whether threads that never meet can share a call of a kernel that is nests of loops. */
#include "engine/execute.h"
#include "engine/nests/tensors.h"

/* Each of them may copy the operands and check the positions for itself. But a result that goes by
 * way of a copy is written back whole, and a call that leaves the kernel's range starts again. */
bool vf_nests_write_directly(const vf_plan *plan, vf_tensor *const *results) {
  const vf_kernel *kernel = plan->kernel;
  if (VF_WITH_INTEGER_CHECKS && vf_check_integers(&kernel, plan) != VF_OK) return false;
  if (kernel->watches_range || vf_count_lanes(plan) == 0) return false;
  vf_shape leading;
  vf_find_leading_axes(&leading, plan);
  for (int r = 0; r < plan->result_count; r++) {
    vf_nest_tensor tensor;
    const vf_loops *loops = vf_widest_loops(kernel, INT64_MAX);
    if (vf_line_up_result(&tensor, plan, &leading, loops, r, results[r]) != VF_OK ||
        tensor.is_copied)
      return false;
  }
  return true;
}

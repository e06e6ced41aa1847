#include "engine/execute.h"

#include "core/cpu.h"
#include "core/tensor/overlap.h"

static bool has_nests(const vf_plan *plan) { return VF_WITH_NESTS && plan->op->axes; }

/* Whether an engine can write a result over an operand's own elements as it reads them. A tensor
 * kernel can only if it was written for an in-place op, and nests of loops may read them again. */
static bool can_overwrite(const vf_plan *plan, const vf_result *result, int operand) {
  const vf_op_info *info = &plan->op->info;
  if (info->kind == VF_OP_TENSOR) return info->inplace && operand == 0;
  return result->role == VF_PER_ELEMENT && !plan->resized && !has_nests(plan) &&
         plan->operands[operand].role != VF_OWN_LENGTH;
}

static bool needs_check(const vf_result *result, const vf_tensor *out) {
  return vf_may_not_hold(result->dtype, result) || vf_may_not_hold(out->dtype, result);
}

static bool needs_temporary(const vf_plan *plan, const vf_result *result, const vf_tensor *out) {
  if (out->rank != result->shape.rank || needs_check(result, out)) return true;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_tensor *operand = plan->operands[i].tensor;
    if (operand && vf_may_overlap(out, operand) &&
        !(can_overwrite(plan, result, i) && vf_same_elements(out, operand)))
      return true;
  }
  return false;
}

/* `temporary` is row-major, so it can be read in the shape of a result that was flattened. */
static void write_back(vf_tensor *result, const vf_tensor *temporary) {
  int64_t strides[VF_MAX_RANK];
  vf_row_major_strides(strides, vf_all_sizes(result));
  vf_copy_array(vf_array_of(result), (vf_array){temporary->storage->data, temporary->dtype,
                                                result->rank, result->sizes, strides});
}

static unsigned summed_results(const vf_plan *plan) {
  return VF_WITH_GRADIENTS && plan->results[0].shape_of ? vf_summed_results(plan) : 0;
}

/* For a call whose results are all empty. Empty tensors may give it any number of lanes, so those
 * are gone through only if some operand has as many elements. */
static bool has_positions_to_check(const vf_plan *plan, const vf_kernel *kernel) {
  for (int i = 0; kernel->loops[0]->nests->check.run && i < plan->operand_count; i++) {
    const vf_tensor *operand = plan->operands[i].tensor;
    if (operand && operand->numel >= vf_count_lanes(plan)) return true;
  }
  return false;
}

/* Whether a narrower kernel holds the plain numbers that stand in for operands. */
static bool holds_the_numbers(vf_dtype narrow, const vf_plan *plan) {
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_scalar number = plan->operands[i].number;
    if (number.kind == VF_SCALAR_NONE || number.kind == VF_SCALAR_BOOL) continue;
    if (number.kind != VF_SCALAR_INT || number.integer < vf_lowest_of(narrow) ||
        number.integer > (int64_t)vf_highest_of(narrow == VF_BOOL ? VF_UINT8 : narrow))
      return false;
  }
  return true;
}

const vf_kernel *vf_kernel_to_run(const vf_kernel *kernel, const vf_plan *plan) {
  for (const vf_kernel *narrow = kernel->narrower; narrow; narrow = narrow->narrower)
    if (narrow->dtype == plan->dtype && holds_the_numbers(narrow->dtype, plan)) return narrow;
  while (kernel->watches_range && !vf_keeps_range_flags()) kernel = kernel->wider;
  return kernel;
}

static VF_NOINLINE vf_status run_laid_out(const vf_plan *plan, const vf_kernel *kernel,
                                          vf_tensor *const *results, unsigned summed) {
  vf_outputs outputs;
  for (int i = 0; i < plan->result_count; i++) outputs.arrays[i] = vf_array_of(results[i]);
  outputs.chunks = 1;
  outputs.rehearses = false;
  outputs.summed = summed;
  if (summed) return vf_run_summed(plan, kernel, &outputs);
  if (VF_WITH_LANE_KERNELS && !vf_has_vectors(plan)) return vf_run_lanes(plan, &outputs);
  if (VF_WITH_VECTOR_KERNELS) (void)vf_run_vectors(plan, kernel, &outputs);
  return VF_OK;
}

static vf_status run_kernel(const vf_plan *plan, const vf_kernel *kernel,
                            vf_tensor *const *results) {
  bool empty = true;
  for (int i = 0; i < plan->result_count; i++)
    empty &= results[i]->numel == 0 || vf_is_absent(&plan->results[i]);
  if (has_nests(plan) && (!empty || has_positions_to_check(plan, kernel)))
    return vf_run_nests(plan, kernel, results);
  if (empty) return VF_OK;
  const unsigned summed = summed_results(plan);
  if (VF_WITH_VECTOR_KERNELS && vf_has_vectors(plan)) {
    if (kernel->loops[0]->width == 0)
      return vf_error(VF_ERR_UNSUPPORTED,
                      "its kernel is not written yet: its header defines VF_UNWRITTEN");
    kernel = vf_kernel_to_run(kernel, plan);
    if (VF_WITH_SMALL_CALLS && !summed && vf_run_small(plan, kernel, results)) return VF_OK;
  }
  return run_laid_out(plan, kernel, results, summed);
}

/* A tensor kernel runs even for an empty result, because it may have index values to check. */
static vf_status run_op(const vf_plan *plan, vf_tensor *const *results) {
  static const double zero = 0;
  const vf_kernel *kernel = plan->kernel;
  const bool is_whole = VF_WITH_TENSOR_KERNELS && plan->op->info.kind == VF_OP_TENSOR;
  if (VF_WITH_INTEGER_CHECKS) VF_TRY(vf_check_integers(&kernel, plan));
  VF_TRY(is_whole ? vf_run_whole(plan, results) : run_kernel(plan, kernel, results));
  for (int i = 0; i < plan->result_count; i++)
    if (vf_is_absent(&plan->results[i]))
      vf_copy_array(vf_array_of(results[i]),
                    (vf_array){.data = (char *)&zero, .dtype = VF_FLOAT64});
  return VF_OK;
}

/* An operand with a dtype of its own may be read whole, for the range of its integers, before any
 * task writes. */
bool vf_is_one_step(const vf_plan *plan, vf_tensor *const *results) {
  for (int r = 0; r < plan->result_count; r++) {
    if (needs_temporary(plan, &plan->results[r], results[r])) return false;
    for (int i = 0; i < plan->operand_count; i++) {
      const vf_operand *operand = &plan->operands[i];
      if (operand->typed && operand->tensor && vf_may_overlap(results[r], operand->tensor))
        return false;
    }
  }
  return has_nests(plan) ? vf_nests_write_directly(plan, results) : summed_results(plan) == 0;
}

static VF_NOINLINE vf_status run_through(vf_tensor **temporaries, const vf_plan *plan,
                                         vf_tensor *const *results) {
  vf_tensor *targets[VF_MAX_RESULTS] = {NULL};
  for (int i = 0; i < plan->result_count; i++) {
    const vf_result *result = &plan->results[i];
    const vf_dtype dtype = needs_check(result, results[i]) ? VF_INT64 : result->dtype;
    if (needs_temporary(plan, result, results[i]))
      VF_TRY(vf_new_root(&temporaries[i], dtype, vf_result_sizes(result), NULL));
    targets[i] = temporaries[i] ? temporaries[i] : results[i];
  }
  VF_TRY(run_op(plan, targets));
  for (int i = 0; i < plan->result_count; i++)
    if (needs_check(&plan->results[i], results[i]))
      VF_TRY(vf_check_positions(plan, i, temporaries[i], results[i]->dtype));
  for (int i = 0; i < plan->result_count; i++)
    if (temporaries[i]) write_back(results[i], temporaries[i]);
  return VF_OK;
}

vf_status vf_execute(const vf_plan *plan, vf_tensor *const *results) {
  vf_tensor *temporaries[VF_MAX_RESULTS] = {NULL};
  const vf_status status = run_through(temporaries, plan, results);
  vf_release_all(temporaries, plan->result_count);
  return status;
}

vf_status vf_execute_fresh(const vf_plan *plan, vf_tensor *const *results) {
  for (int i = 0; i < plan->result_count; i++)
    if (plan->results[i].reach != 0 && needs_check(&plan->results[i], results[i]))
      return vf_execute(plan, results);
  return run_op(plan, results);
}

/* Plans, as the rest of the runtime uses them. <viewfold/detail/plan.h> has their steps. */
#ifndef VF_ENGINE_PLAN_H
#define VF_ENGINE_PLAN_H

#include <string.h>
#include <viewfold/engine.h>

#include "core/axes/axes.h"
#include "core/tensor/scalar.h"
#include "core/tensor/tensor.h"

static inline void vf_begin_plan(vf_plan *plan, const vf_op *op, bool inplace) {
  plan->op = op;
  plan->inplace = inplace;
  plan->operand_count = plan->result_count = plan->input.rank = 0;
  plan->axes = 0;
  plan->flatten = plan->keepdim = plan->resized = plan->compares_keys = false;
  plan->largest = plan->n = plan->length = 1;
}

/* Most of a plan is room for results that it does not have. The copy's `shape_of` still point into
 * the original. */
static inline void vf_copy_plan(vf_plan *copy, const vf_plan *plan) {
  memcpy(copy, plan, offsetof(vf_plan, results) + (size_t)plan->result_count * sizeof(vf_result));
}

/* Of the kernel's loops that the processor can run, the widest whose vectors fit in `size` elements
 * or, if none do, the narrowest. */
static inline const vf_loops *vf_widest_loops(const vf_kernel *kernel, int64_t size) {
  int isa = vf_isa();
  while (isa > 0 && (!kernel->loops[isa] || kernel->loops[isa]->width > size)) isa--;
  return kernel->loops[isa];
}

static inline bool vf_has_vectors(const vf_plan *plan) {
  return plan->op->info.kind == VF_OP_FOLD || plan->op->info.kind == VF_OP_POINTWISE;
}

/* That happens where uint64 meets a signed dtype. */
static inline bool vf_promotes_integers_to_floats(const vf_plan *plan) {
  bool promotes = plan->dtype == VF_FLOAT64;
  for (int i = 0; promotes && i < plan->operand_count; i++) {
    const vf_operand *operand = &plan->operands[i];
    promotes = operand->tensor ? !vf_is_float(operand->tensor->dtype)
                               : operand->number.kind != VF_SCALAR_FLOAT;
  }
  return promotes;
}

static inline vf_ints vf_result_sizes(const vf_result *result) {
  return vf_ints_of(result->shape.sizes, result->shape.rank);
}

/* Converts a result's shape for the functions that take a geometry, and back. */
VF_INTERNAL void vf_get_result_geometry(vf_geometry *g, const vf_result *result);
VF_INTERNAL void vf_set_result_geometry(vf_result *result, const vf_geometry *g);

/* What a result without a dtype of its own has, from an input or a kernel of `dtype`. */
static inline vf_dtype vf_widened(const vf_plan *plan, vf_dtype dtype) {
  if (!(plan->rules & VF_WIDEN_INTEGERS) || vf_is_float(dtype)) return dtype;
  return dtype == VF_UINT64 ? VF_UINT64 : VF_INT64;
}

/* A gradient that is skipped, or whose operand was left out, is a 0-d zero that no kernel stores.
 */
static inline bool vf_is_absent(const vf_result *result) {
  return result->shape_of && (result->is_skipped || !result->shape_of->tensor);
}

/* A kernel sees a flattened input as 1-D, and so too its gradient and a result with keepdim. */
static inline bool vf_is_flattened(const vf_plan *plan, const vf_result *result) {
  return plan->flatten && (result->shape_of ? result->shape_of == plan->operands : plan->keepdim);
}

#endif

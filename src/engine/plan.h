/* Everything about a call that can be decided without its data: axes, shapes, dtypes and the
 * kernel. Every refusal of an argument happens here, and so is the same on every back end. */
#ifndef VF_ENGINE_PLAN_H
#define VF_ENGINE_PLAN_H

#include "core/tensor/tensor.h"
#include "engine/arguments.h"

/* One call of an op, as its caller made it. */
typedef struct vf_request {
  const vf_op *op;
  const vf_tensor *self;
  const vf_value *args;
  vf_tensor *const *out; /* one per result, or NULL for new ones */
  bool inplace;          /* out[0] is self */
} vf_request;

typedef struct vf_plan {
  const vf_op *op;
  /* Self and, for a fold or pointwise op, its tensor arguments, with the dtype that each is
   * converted to before it is converted for the kernel. */
  int operand_count;
  const vf_tensor *operands[VF_MAX_OPERANDS];
  vf_dtype operand_dtypes[VF_MAX_OPERANDS];
  vf_dtype dtype; /* of the input, after promotion or as the caller asked */
  const vf_kernel *kernel;
  int64_t n;      /* the elements of one lane */
  int64_t length; /* those of its result, if the op does not reduce */
  vf_dtype result_dtypes[VF_MAX_RESULTS];
  vf_arguments args;
  vf_shape input;     /* the operands' broadcast shape */
  vf_geometry result; /* sizes, and origins in `input` */
} vf_plan;

/* Plans the call and checks `out` against it. The operands' labels are ignored. */
vf_status vf_plan_request(vf_plan *plan, const vf_request *request);

/* The last step of that: the shape, dtype and overlap of `out`, if the request has one. */
vf_status vf_check_outs(const vf_plan *plan, const vf_request *request);

static inline vf_ints vf_result_sizes(const vf_plan *plan) {
  return vf_ints_of(plan->result.sizes, plan->result.rank);
}

#endif

/* A call that goes by its op's table, and the checks of `out`. */
#ifndef VF_ENGINE_REQUEST_H
#define VF_ENGINE_REQUEST_H

#include "engine/plan.h"

typedef struct vf_request {
  const vf_op *op;
  const vf_tensor *self;
  const vf_value *args;
  vf_tensor *const *out; /* one per result, or NULL for new ones */
  bool inplace;          /* out[0] is self */
  unsigned unwanted;     /* a bit for each gradient that the caller drops. Its `out` is NULL */
} vf_request;

static inline bool vf_is_wanted(const vf_request *request, int result) {
  return !(request->unwanted >> result & 1);
}

/* Plans the call and checks `out` against it. The operands' labels are ignored. */
VF_INTERNAL vf_status vf_plan_request(vf_plan *plan, const vf_request *request);

/* Makes the gradients that the request does not want absent, where the kernel allows that. */
VF_INTERNAL void vf_skip_unwanted(vf_plan *plan, const vf_request *request);

/* The last step of vf_plan_request: the shape, dtype and overlap of `out`, unless it is NULL. */
VF_INTERNAL vf_status vf_check_outs(const vf_plan *plan, vf_tensor *const *out);

#endif

/* How a backward op relates to its forward op. Its first arguments after self are its seeds: the
 * gradients of that op's results. The others are that op's own. */
#ifndef VF_ENGINE_LIBRARY_BACKWARD_H
#define VF_ENGINE_LIBRARY_BACKWARD_H

#include "engine/request.h"

/* 0 for an op that is no backward op. */
int vf_count_seeds(const vf_op *op);

/* The index of the forward op's result whose gradient a seed is. */
int vf_seeded_result(const vf_param *seed);

/* The parameter whose gradient a planned result is; VF_SELF if it is that of self. */
#define VF_SELF (-1)
int vf_differentiated_param(const vf_plan *plan, int result);

/* Self and the tensor parameters. */
int vf_count_operands(const vf_op *op);

/* Self, or the tensor that a request has for a parameter; NULL if it has none. */
static inline const vf_tensor *vf_tensor_at(const vf_request *request, int p) {
  if (p == VF_SELF) return request->self;
  return request->op->params[p].info.type == VF_TYPE_TENSOR ? request->args[p].tensor : NULL;
}

/* The call of the forward op that a call of a backward op differentiates. Its `op` is NULL if the
 * backward op's module is not among those that are loaded. */
vf_request vf_forward_request(const vf_request *backward);

#endif

#include "engine/library/backward.h"

int vf_count_seeds(const vf_op *op) {
  int count = 0;
  while (count < op->info.param_count && op->params[count].seeds) count++;
  return count;
}

int vf_seeded_result(const vf_param *seed) {
  int index = 0;
  while (seed->seeds >> index > 1) index++;
  return index;
}

int vf_count_operands(const vf_op *op) {
  int count = 1;
  for (int p = 0; p < op->info.param_count; p++) count += op->params[p].info.type == VF_TYPE_TENSOR;
  return count;
}

/* A plan's operands are self and then the tensor parameters. */
int vf_differentiated_param(const vf_plan *plan, int result) {
  int p = VF_SELF;
  for (ptrdiff_t left = plan->results[result].shape_of - plan->operands; left > 0;)
    left -= plan->op->params[++p].info.type == VF_TYPE_TENSOR;
  return p;
}

static const vf_module *module_of(const vf_op *op) {
  const vf_module *module;
  for (int m = 0; (module = vf_loaded_module(m)); m++)
    for (int i = 0; i < module->op_count; i++)
      if (module->ops[i] == op) return module;
  return NULL;
}

/* gradient_of names an op of the same module, or else a stock op. */
vf_request vf_forward_request(const vf_request *backward) {
  const vf_op *op = backward->op;
  const vf_module *module = module_of(op);
  vf_request forward = {.self = backward->self, .args = backward->args + vf_count_seeds(op)};
  if (module && vf_find_op(&forward.op, module, op->gradient_of) != VF_OK)
    (void)vf_find_op(&forward.op, NULL, op->gradient_of);
  return forward;
}

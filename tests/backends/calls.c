#include "calls.h"

vf_tensor *onto(vf_backend *backend, vf_tensor *tensor) {
  vf_tensor *moved = NULL;
  assert_ok(vf_to_backend(&moved, tensor, backend));
  vf_release(tensor);
  return moved;
}

vf_backend *built_in(const char *name) {
  vf_backend *backend = NULL;
  assert_ok(vf_find_backend(&backend, name));
  return backend;
}

const vf_op *stock_op(const char *name) {
  const vf_op *op = NULL;
  assert_ok(vf_find_op(&op, NULL, name));
  return op;
}

void for_each_op(void (*visit)(const vf_op *op, void *context), void *context) {
  const vf_op *values = stock_op("values");
  for (int i = 0; vf_loaded_module(i); i++)
    for (int j = 0; j < vf_loaded_module(i)->op_count; j++)
      if (vf_loaded_module(i)->ops[j] != values) visit(vf_loaded_module(i)->ops[j], context);
}

void move_sample(vf_sample *moved, const vf_sample *sample, vf_backend *backend) {
  *moved = *sample;
  moved->self = onto(backend, vf_retain(sample->self));
  for (int i = 0; vf_op_param(sample->op, i); i++)
    if (vf_op_param(sample->op, i)->type == VF_TYPE_TENSOR && sample->args[i].tensor)
      moved->args[i].tensor = onto(backend, vf_retain(sample->args[i].tensor));
}

vf_status run_sample(outcome *results, const vf_sample *sample) {
  const vf_op_info *info = vf_op_describe(sample->op);
  *results = (outcome){.count = info->list ? 0 : info->result_count};
  if (!info->list) return vf_op_call(sample->op, results->items, sample->self, sample->args);
  vf_tensor_list pieces = {NULL, 0};
  const vf_status status = vf_op_call_list(sample->op, &pieces, sample->self, sample->args);
  for (int64_t i = pieces.count; i-- > 0 && results->count < VF_MAX_RESULTS;)
    results->items[results->count++] = vf_retain(pieces.items[i]);
  vf_tensor_list_release(&pieces);
  return status;
}

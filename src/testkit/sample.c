#include "testkit/sample.h"

#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "engine/nests/brackets.h"
#include "testkit/guess.h"
#include "views/print.h"

enum { SMALL_ATTEMPTS = 3000, LARGE_ATTEMPTS = 100, EMPTY_ATTEMPTS = 30 };

static bool is_tensor(const vf_sample *sample, int index) {
  return sample->op->params[index].info.type == VF_TYPE_TENSOR;
}

void vf_engine_release_sample(vf_sample *sample) {
  vf_release(sample->self);
  for (int i = 0; i < sample->op->info.param_count; i++)
    if (is_tensor(sample, i)) vf_release((vf_tensor *)sample->args[i].tensor);
  const vf_op *op = sample->op;
  memset(sample, 0, sizeof *sample);
  sample->op = op;
}

vf_status vf_run_sample(vf_tensor_list *results, const vf_sample *sample) {
  const vf_op *op = sample->op;
  if (op->info.list) return vf_op_call_list(op, results, sample->self, sample->args);
  vf_tensor **items = vf_allocate_array(op->info.result_count, sizeof(vf_tensor *));
  const vf_status status = items ? vf_op_call(op, items, sample->self, sample->args) : VF_ERR_NOMEM;
  if (status == VF_OK)
    *results = (vf_tensor_list){items, op->info.result_count};
  else
    vf_free(items);
  return status;
}

vf_status vf_plan_sample(vf_plan *plan, const vf_sample *sample) {
  return vf_plan_request(
      plan, &(vf_request){.op = sample->op, .self = sample->self, .args = sample->args});
}

const vf_tensor *vf_largest_in_sample(const vf_sample *sample) {
  const vf_tensor *largest = sample->self;
  for (int i = 0; vf_has_brackets(sample->op) && i < sample->op->info.param_count; i++) {
    const vf_tensor *tensor = is_tensor(sample, i) ? sample->args[i].tensor : NULL;
    if (tensor && tensor->numel > largest->numel) largest = tensor;
  }
  return largest;
}

static VF_NOINLINE vf_status check_result_size(const vf_sample *sample) {
  vf_plan plan;
  VF_TRY(vf_plan_sample(&plan, sample));
  return vf_check_result_size(vf_result_sizes(plan.results), sample);
}

static vf_status attempt(vf_sample *sample, vf_random *r, vf_scale scale) {
  vf_tensor_list results;
  VF_TRY(vf_guess_call(sample, r, scale));
  if (sample->op->info.kind != VF_OP_VIEW) VF_TRY(check_result_size(sample));
  VF_TRY(vf_run_sample(&results, sample));
  vf_tensor_list_release(&results);
  return VF_OK;
}

static bool blames_arguments(vf_status status) {
  return status == VF_ERR_ARGUMENT || status == VF_ERR_AXIS || status == VF_ERR_INDEX ||
         status == VF_ERR_SHAPE || status == VF_ERR_DTYPE;
}

vf_status vf_engine_sample(vf_sample *sample, const vf_op *op, uint64_t seed, bool large) {
  VF_REQUIRE(sample);
  VF_REQUIRE(op);
  vf_random r = {seed};
  memset(sample, 0, sizeof *sample);
  sample->op = op;
  vf_status failure = VF_ERR_ARGUMENT;
  char reason[VF_MESSAGE_BYTES / 2] = "";
  /* Whether to try an empty tensor is decided once for all attempts. Empty tensors are accepted
   * more often, so a choice per attempt would give mostly empty samples. */
  const int empty = !large && vf_one_in(&r, 12) ? EMPTY_ATTEMPTS : 0;
  const vf_scale scale = large ? VF_SCALE_LARGE : VF_SCALE_SMALL;
  for (int i = 0; i < (large ? LARGE_ATTEMPTS : SMALL_ATTEMPTS); i++) {
    const vf_status status = attempt(sample, &r, i < empty ? VF_SCALE_EMPTY : scale);
    if (status != VF_OK) vf_engine_release_sample(sample);
    if (status == VF_OK || status == VF_ERR_NOMEM) return status;
    if (failure != VF_ERR_ARGUMENT) continue;
    if (!blames_arguments(status)) failure = status;
    vf_text text = vf_text_in(reason, sizeof reason);
    vf_text_add(&text, "%s", vf_last_error());
  }
  return vf_error(failure, "%s refused every invented call, as in: %s", op->info.name, reason);
}

static vf_status share(vf_tensor **result, const vf_tensor *tensor, void *context) {
  (void)context;
  *result = vf_retain(tensor);
  return VF_OK;
}

vf_status vf_copy_sample(vf_sample *copy, const vf_sample *sample, vf_change_fn *change,
                         void *context) {
  if (!change) change = share;
  memset(copy, 0, sizeof *copy);
  copy->op = sample->op;
  vf_status status = change(&copy->self, sample->self, context);
  for (int i = 0; i < sample->op->info.param_count && status == VF_OK; i++) {
    if (!is_tensor(sample, i))
      copy->args[i] = sample->args[i];
    else if (sample->args[i].tensor)
      status = change((vf_tensor **)&copy->args[i].tensor, sample->args[i].tensor, context);
  }
  if (status != VF_OK) vf_engine_release_sample(copy);
  return status;
}

static void add_tensor(vf_text *text, const char *label, const vf_tensor *tensor) {
  vf_text_add(text, "%s%s", label, tensor ? vf_dtype_name(vf_dtype_of(tensor)) : "None");
  if (tensor) vf_text_add_ints(text, vf_sizes(tensor));
}

vf_status vf_blame_sample(const vf_sample *sample, const char *circumstance, vf_status status) {
  if (status == VF_OK) return status;
  const vf_op *op = sample->op;
  char call[VF_MESSAGE_BYTES / 2];
  vf_text text = vf_text_in(call, sizeof call);
  vf_text_add(&text, "%s", op->info.name);
  add_tensor(&text, "(", sample->self);
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    vf_text_add(&text, ", %s", is_tensor(sample, i) ? param->name : "");
    if (is_tensor(sample, i))
      add_tensor(&text, "=", sample->args[i].tensor);
    else
      vf_print_argument(&text, param, sample->args[i]);
  }
  return vf_error(status, "%s) %s: %s", call, circumstance, vf_last_error());
}

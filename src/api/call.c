/* Where calls enter the runtime. A wrapper whose tensors are on the host, without names or dims,
 * makes its own plan and only has it run here. Any other call comes with its arguments in an array,
 * and is sent on to the code for labels or for its back end. */
#include "api/call.h"

#include "api/list.h"
#include "backends/placed.h"
#include "core/error.h"
#include "labels/calls.h"
#include "views/view.h"

static vf_status check_call(const vf_op *op, const vf_tensor *self, const vf_value *args,
                            const void *results) {
  if (!self) return vf_error(VF_ERR_ARGUMENT, "%s is NULL", op->info.self_name);
  if (!results) return vf_error(VF_ERR_ARGUMENT, "the place for the result is NULL");
  if (!args && op->info.param_count > 0) return vf_error(VF_ERR_ARGUMENT, "args is NULL");
  return VF_OK;
}

static VF_NOINLINE vf_status placed_op(vf_tensor **results, const vf_request *request) {
  vf_plan plan;
  return vf_placed_op(results, &plan, request);
}

static vf_status dispatch_op(vf_tensor **results, const vf_request *request) {
  return vf_is_labelled(request) ? vf_labelled_op(results, request) : placed_op(results, request);
}

VF_ALWAYS_INLINE vf_status dispatch_view(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                                         const vf_value *args, int64_t piece, bool may_copy) {
  vf_geometry g;
  if (self->labels) return vf_labelled_view(result, op, self, args, piece, may_copy);
  if (self->storage->backend || op->view.may_copy)
    return vf_placed_view(result, &g, op, self, args, piece, may_copy);
  return vf_make_view(result, &g, op, self, args, piece);
}

vf_status vf_dispatch_view(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                           const vf_value *args, int64_t piece, bool may_copy) {
  return vf_blame(op->info.name, dispatch_view(result, op, self, args, piece, may_copy));
}

/* `unwanted` has a bit for each result whose tensor or place, as `what` says, is NULL. Only a
 * backward op takes that, and only if some gradient is left. */
static vf_status check_unwanted(const vf_op *op, unsigned unwanted, const char *what) {
  const int count = op->info.result_count;
  if (!unwanted || (op->gradient_of && unwanted != (1U << count) - 1)) return VF_OK;
  if (op->gradient_of && count > 1)
    return vf_error(VF_ERR_ARGUMENT, "the %s for each gradient is NULL, but one must be wanted",
                    what);
  int first = 0;
  while (!(unwanted >> first & 1)) first++;
  return vf_error(VF_ERR_ARGUMENT, "the %s for %s is NULL", what,
                  count > 1 ? op->info.result_names[first] : "the result");
}

static vf_status call(const vf_op *op, vf_tensor **results, const vf_tensor *self,
                      const vf_value *args, unsigned unwanted) {
  VF_TRY(check_unwanted(op, unwanted, "place"));
  VF_TRY(check_call(op, self, args, results));
  if (op->info.list) return vf_error(VF_ERR_ARGUMENT, "it returns a list: use vf_op_call_list");
  if (op->info.kind == VF_OP_VIEW) return dispatch_view(results, op, self, args, 0, true);
  return dispatch_op(results, &(vf_request){op, self, args, NULL, false, unwanted});
}

static vf_status call_out(const vf_op *op, vf_tensor *const *out, const vf_tensor *self,
                          const vf_value *args, bool inplace) {
  VF_TRY(check_call(op, self, args, out));
  if (op->info.kind == VF_OP_VIEW) return vf_error(VF_ERR_ARGUMENT, "a view has no out form");
  if (inplace && !op->info.inplace) return vf_error(VF_ERR_ARGUMENT, "it has no in-place form");
  unsigned unwanted = 0;
  for (int i = 0; i < op->info.result_count; i++) unwanted |= (unsigned)!out[i] << i;
  VF_TRY(check_unwanted(op, unwanted, "tensor"));
  return dispatch_op(NULL, &(vf_request){op, self, args, out, inplace, unwanted});
}

static vf_status call_list(const vf_op *op, vf_tensor_list *results, const vf_tensor *self,
                           const vf_value *args) {
  VF_TRY(check_call(op, self, args, results));
  if (!op->info.list) return vf_error(VF_ERR_ARGUMENT, "it returns no list: use vf_op_call");
  return vf_make_list(results, op, self, args);
}

vf_status vf_op_call(const vf_op *op, vf_tensor **results, const vf_tensor *self,
                     const vf_value *args) {
  VF_REQUIRE(op);
  return vf_blame(op->info.name, call(op, results, self, args, 0));
}

vf_status vf_op_call_out(const vf_op *op, vf_tensor *const *out, const vf_tensor *self,
                         const vf_value *args) {
  VF_REQUIRE(op);
  return vf_blame(op->info.name, call_out(op, out, self, args, false));
}

vf_status vf_op_call_inplace(const vf_op *op, vf_tensor *self, const vf_value *args) {
  VF_REQUIRE(op);
  return vf_blame(op->info.name, call_out(op, &self, self, args, true));
}

vf_status vf_op_call_list(const vf_op *op, vf_tensor_list *results, const vf_tensor *self,
                          const vf_value *args) {
  VF_REQUIRE(op);
  return vf_blame(op->info.name, call_list(op, results, self, args));
}

/* ---- From wrappers ---- */

static inline bool is_unlabelled_on_host(const vf_tensor *tensor) {
  return !tensor->labels && !tensor->storage->backend;
}

bool vf_plan_start(vf_plan *plan, const vf_op *op, const vf_targets *targets,
                   const vf_tensor *const *inputs, int input_count) {
  for (int i = 0; i < input_count; i++)
    if (inputs[i] ? !is_unlabelled_on_host(inputs[i]) : i == 0) return false;
  for (int i = 0; i < op->info.result_count; i++)
    if (targets->out ? !targets->out[i] || !is_unlabelled_on_host(targets->out[i])
                     : !targets->fresh[i])
      return false;
  vf_begin_plan(plan, op, targets->inplace);
  return true;
}

static inline vf_status run_plan(const vf_plan *plan, const vf_targets *targets) {
  vf_tensor *made[VF_MAX_RESULTS];
  if (targets->out) VF_TRY(vf_check_outs(plan, targets->out));
  VF_TRY(vf_run_planned(made, plan, targets->out));
  for (int i = 0; !targets->out && i < plan->result_count; i++) *targets->fresh[i] = made[i];
  return VF_OK;
}

vf_status vf_plan_run(vf_plan *plan, const vf_targets *targets, vf_status planned) {
  return vf_blame(plan->op->info.name, planned == VF_OK ? run_plan(plan, targets) : planned);
}

vf_status vf_engine_call(const vf_op *op, const vf_targets *targets, const vf_tensor *self,
                         const vf_value *args) {
  const vf_op_info *info = &op->info;
  if (targets->out)
    return vf_blame(info->name, call_out(op, targets->out, self, args, targets->inplace));
  const int count = info->result_count;
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  unsigned unwanted = 0;
  for (int i = 0; i < count; i++) unwanted |= (unsigned)!targets->fresh[i] << i;
  VF_TRY(vf_blame(info->name, call(op, made, self, args, unwanted)));
  for (int i = 0; i < count; i++) {
    if (targets->fresh[i])
      *targets->fresh[i] = made[i];
    else
      vf_release(made[i]);
  }
  return VF_OK;
}

vf_status vf_engine_piece(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                          const vf_value *args, int64_t piece) {
  return vf_dispatch_view(result, op, self, args, piece, true);
}

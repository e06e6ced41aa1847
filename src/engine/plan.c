#include "engine/plan.h"

#include <inttypes.h>

#include "core/call.h"
#include "core/error.h"
#include "core/tensor/overlap.h"
#include "core/text.h"
#include "engine/dtypes.h"

static vf_status gather_operands(vf_plan *plan, const vf_request *request) {
  const vf_op *op = plan->op;
  const bool broadcasts = op->info.kind == VF_OP_FOLD || op->info.kind == VF_OP_POINTWISE;
  plan->operand_count = 1;
  plan->operands[0] = request->self;
  plan->operand_dtypes[0] = op->info.self_dtype;
  VF_TRY(vf_hold_ints(&plan->input, vf_all_sizes(request->self), "self"));
  for (int i = 0; broadcasts && i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    if (param->type != VF_TYPE_TENSOR) continue;
    const vf_tensor *operand = request->args[i].tensor;
    int64_t numel;
    if (!operand)
      return vf_error(VF_ERR_ARGUMENT, "%s is required, but none was given", param->name);
    plan->operand_dtypes[plan->operand_count] = param->dtype;
    plan->operands[plan->operand_count++] = operand;
    VF_TRY(vf_broadcast_with(&plan->input, vf_all_sizes(operand)));
    VF_TRY(vf_count_elements(&numel, vf_items_of(&plan->input)));
  }
  return VF_OK;
}

static vf_status measure_lane(vf_plan *plan) {
  const vf_op *op = plan->op;
  plan->n = 1;
  for (int axis = 0; axis < plan->input.rank; axis++)
    if (vf_has_axis(plan->args.axes, axis)) plan->n *= plan->input.items[axis];
  if (plan->n == 0 && op->refuse_empty)
    return vf_error(VF_ERR_SHAPE,
                    "dim names an empty axis of shape %s, but the op needs at least one element",
                    vf_show_ints(vf_items_of(&plan->input)).text);
  VF_TRY(vf_check_against_size(&plan->args, op, plan->n));

  plan->length = plan->n;
  if (op->length == VF_LENGTH_SAME) return VF_OK;
  const int64_t amount = plan->args.values[op->length_param].integer;
  const bool fits = amount >= 0 && (op->length != VF_LENGTH_SIZE_PLUS_PARAM ||
                                    vf_checked_add(&plan->length, plan->n, amount));
  if (!fits)
    return vf_error(VF_ERR_ARGUMENT, "%s is %" PRId64 ", which gives no valid length",
                    op->params[op->length_param].info.name, amount);
  if (op->length == VF_LENGTH_PARAM) plan->length = amount;
  if (op->length == VF_LENGTH_SIZE_MINUS_PARAM) plan->length = vf_greater(plan->n - amount, 0);
  return VF_OK;
}

static void add_result_axis(vf_geometry *g, int64_t size, int origin) {
  g->sizes[g->rank] = size;
  g->strides[g->rank] = 0;
  g->origin[g->rank++] = origin;
}

static void shape_result(vf_plan *plan) {
  const vf_op *op = plan->op;
  vf_geometry *g = &plan->result;
  g->rank = 0;
  g->offset = 0;
  g->sizes[0] = g->strides[0] = 1;
  if (!op->reduce && (plan->args.flatten || (plan->input.rank == 0 && plan->length != 1))) {
    add_result_axis(g, plan->length, plan->input.rank == 1 ? 0 : VF_NEW_AXIS);
    return;
  }
  for (int axis = 0; axis < plan->input.rank; axis++) {
    const int64_t size = plan->input.items[axis];
    if (!vf_has_axis(plan->args.axes, axis))
      add_result_axis(g, size, axis);
    else if (!op->reduce)
      add_result_axis(g, op->length ? plan->length : size, axis);
    else if (plan->args.keepdim)
      add_result_axis(g, 1, axis);
  }
}

/* A shape function sees self as the kernel will: 1-D if it is flattened. It reads no elements, so
 * the 1-D tensor needs no memory. */
static VF_NOINLINE vf_status ask_shape_function(vf_plan *plan) {
  const vf_tensor *self = plan->operands[0];
  vf_slot slot;
  vf_tensor *flat = NULL;
  if (plan->args.flatten)
    VF_TRY(vf_borrow(&flat, &slot, self->dtype, VF_INTS(self->numel), VF_INTS(0), &slot, true));
  vf_call call = {.name = plan->op->info.name};
  const unsigned serial = vf_message_serial();
  const vf_status status =
      plan->op->shape(&call, &plan->result, flat ? flat : self, plan->args.values);
  vf_call_end(&call);
  VF_TRY(vf_explain(status, serial));
  int64_t numel;
  return vf_count_elements(&numel, vf_result_sizes(plan));
}

/* A flattened op that works in place writes its 1-D result back in row-major order. */
static bool has_result_shape(const vf_plan *plan, const vf_request *request, const vf_tensor *out) {
  if (request->inplace && plan->args.flatten)
    return vf_same_ints(vf_result_sizes(plan), VF_INTS(out->numel));
  return vf_same_ints(vf_result_sizes(plan), vf_all_sizes(out));
}

static VF_NOINLINE vf_status check_out(const vf_plan *plan, const vf_request *request, int index) {
  const vf_tensor *out = request->out[index];
  const vf_op_info *info = &plan->op->info;
  const char *what = request->inplace         ? "self"
                     : info->result_count > 1 ? info->result_names[index]
                                              : "out";
  if (!has_result_shape(plan, request, out))
    return vf_error(VF_ERR_SHAPE, "%s has shape %s, but the result has shape %s", what,
                    vf_show_ints(vf_all_sizes(out)).text, vf_show_ints(vf_result_sizes(plan)).text);
  if (!vf_can_cast(plan->result_dtypes[index], out->dtype, VF_CAST_SAME_KIND))
    return vf_error(VF_ERR_DTYPE, "%s is %s, which cannot take a %s result by same_kind casting",
                    what, vf_dtype_name(out->dtype), vf_dtype_name(plan->result_dtypes[index]));
  VF_TRY(vf_check_writable(out, what));
  for (int earlier = 0; earlier < index; earlier++) {
    bool shared = false;
    VF_TRY(vf_overlaps_other(&shared, request->out[earlier], out));
    if (shared)
      return vf_error(VF_ERR_OVERLAP, "%s and %s share elements", info->result_names[earlier],
                      what);
  }
  return VF_OK;
}

vf_status vf_check_outs(const vf_plan *plan, const vf_request *request) {
  for (int i = 0; request->out && i < plan->op->info.result_count; i++)
    VF_TRY(check_out(plan, request, i));
  return VF_OK;
}

vf_status vf_plan_request(vf_plan *plan, const vf_request *request) {
  const vf_op *op = plan->op = request->op;
  VF_TRY(gather_operands(plan, request));
  VF_TRY(vf_resolve_arguments(&plan->args, op, request->args, plan->input.rank));
  VF_TRY(measure_lane(plan));
  VF_TRY(vf_plan_dtypes(plan, request->inplace));
  shape_result(plan);
  if (op->shape) VF_TRY(ask_shape_function(plan));
  return vf_check_outs(plan, request);
}

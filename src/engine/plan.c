/* The steps of a plan that concern the shapes of its operands and results. */
#include "engine/plan.h"

#include "core/call.h"
#include "core/text.h"

static VF_NOINLINE vf_status widen_input(vf_plan *plan, const vf_tensor *tensor) {
  int64_t numel;
  if (vf_same_ints(vf_items_of(&plan->input), vf_all_sizes(tensor))) return VF_OK;
  VF_TRY(vf_broadcast_with(&plan->input, vf_all_sizes(tensor)));
  return vf_count_elements(&numel, vf_items_of(&plan->input));
}

static inline vf_status add_operand(vf_plan *plan, const char *name, const vf_tensor *tensor,
                                    vf_role role, vf_dtype dtype, vf_scalar absent) {
  const bool is_self = plan->operand_count == 0;
  const vf_scalar number = tensor ? vf_plain_number_of(tensor) : absent;
  plan->operands[plan->operand_count++] =
      (vf_operand){name, tensor, role, dtype != VF_AUTO, dtype, dtype, number};
  if (!is_self) return tensor && role == VF_PER_ELEMENT ? widen_input(plan, tensor) : VF_OK;
  const int rank = plan->input.rank = tensor->rank;
  for (int axis = 0; axis < rank; axis++) plan->input.items[axis] = tensor->sizes[axis];
  return VF_OK;
}

vf_status vf_plan_optional(vf_plan *plan, const char *name, const vf_tensor *tensor, vf_role role,
                           vf_dtype dtype, vf_scalar absent) {
  return add_operand(plan, name, tensor, role, dtype, absent);
}

vf_status vf_plan_operand(vf_plan *plan, const char *name, const vf_tensor *tensor, vf_role role,
                          vf_dtype dtype) {
  if (!tensor) return vf_check_given(name, false);
  return add_operand(plan, name, tensor, role, dtype, VF_NONE);
}

/* ---- Results ---- */

static void start_shape(vf_result_shape *shape) {
  shape->rank = 0;
  shape->sizes[0] = 1;
}

static void add_axis(vf_result_shape *shape, int64_t size, int origin) {
  shape->sizes[shape->rank] = size;
  shape->origin[shape->rank++] = (int16_t)origin;
}

void vf_get_result_geometry(vf_geometry *g, const vf_result *result) {
  g->rank = result->shape.rank;
  g->offset = 0;
  g->sizes[0] = g->strides[0] = 1;
  for (int axis = 0; axis < g->rank; axis++) {
    g->sizes[axis] = result->shape.sizes[axis];
    g->strides[axis] = 0;
    g->origin[axis] = result->shape.origin[axis];
  }
}

void vf_set_result_geometry(vf_result *result, const vf_geometry *g) {
  start_shape(&result->shape);
  for (int axis = 0; axis < g->rank; axis++)
    add_axis(&result->shape, g->sizes[axis], g->origin[axis]);
}

static inline void shape_per_lane(vf_result_shape *shape, const vf_plan *plan, bool keepdim) {
  start_shape(shape);
  for (int axis = 0; axis < plan->input.rank; axis++) {
    if (!vf_has_axis(plan->axes, axis))
      add_axis(shape, plan->input.items[axis], axis);
    else if (keepdim)
      add_axis(shape, 1, axis);
  }
}

static void shape_per_element(vf_result_shape *shape, const vf_plan *plan) {
  const int rank = plan->input.rank;
  start_shape(shape);
  if (plan->flatten || (rank == 0 && plan->length != 1)) {
    add_axis(shape, plan->length, rank == 1 ? 0 : VF_NEW_AXIS);
    return;
  }
  for (int axis = 0; axis < rank; axis++) {
    const bool resized = plan->resized && vf_has_axis(plan->axes, axis);
    add_axis(shape, resized ? plan->length : plan->input.items[axis], axis);
  }
}

static vf_result *add_result(vf_plan *plan, vf_role role, vf_dtype dtype, vf_dtype written) {
  vf_result *result = &plan->results[plan->result_count++];
  result->role = role;
  result->dtype = dtype;
  result->written = written;
  result->shape_of = NULL;
  result->reach = 0;
  result->may_be_negative = result->is_skipped = false;
  return result;
}

/* An int64 result of a handwritten kernel is taken for a position in the lane. */
void vf_plan_result(vf_plan *plan, vf_role role, vf_dtype dtype) {
  vf_result *result = dtype != VF_AUTO ? add_result(plan, role, dtype, dtype)
                                       : add_result(plan, role, plan->result_dtype,
                                                    vf_widened(plan, plan->kernel->dtype));
  if (dtype == VF_INT64) result->reach = (double)plan->n;
  if (role == VF_PER_LANE)
    shape_per_lane(&result->shape, plan, plan->keepdim);
  else
    shape_per_element(&result->shape, plan);
}

void vf_plan_reach(vf_plan *plan, double factor, int degree, bool may_be_negative) {
  vf_result *result = &plan->results[plan->result_count - 1];
  for (result->reach = factor; degree > 0; degree--) result->reach *= (double)plan->largest;
  result->may_be_negative = may_be_negative;
}

/* Integers have no gradient of their own dtype, so theirs has the op's. */
void vf_plan_gradient(vf_plan *plan, int operand) {
  const vf_operand *of = &plan->operands[operand];
  const vf_tensor *tensor = of->tensor;
  const vf_dtype dtype = tensor && vf_is_float(tensor->dtype) ? tensor->dtype : plan->result_dtype;
  vf_result *result = add_result(plan, of->role, dtype, plan->kernel->dtype);
  result->shape_of = of;
  start_shape(&result->shape);
  if (!tensor) return;
  if (of->role == VF_PER_LANE) {
    shape_per_lane(&result->shape, plan, tensor->rank == plan->input.rank);
    return;
  }
  if (of->role == VF_LIKE_RESULT) {
    shape_per_element(&result->shape, plan);
    return;
  }
  const bool aligned = of->role != VF_ANY_SHAPE || operand == 0;
  for (int axis = 0; axis < tensor->rank; axis++) {
    const int origin = axis + plan->input.rank - tensor->rank;
    add_axis(&result->shape, tensor->sizes[axis], aligned && origin >= 0 ? origin : VF_NEW_AXIS);
  }
}

/* A shape function sees self as the kernel will: 1-D if it is flattened. It reads no elements, so
 * the 1-D tensor needs no memory. Gradients keep their shapes, whatever it says. */
vf_status vf_plan_shape(vf_plan *plan, vf_shape_fn *shape) {
  const vf_tensor *inputs[1 + VF_MAX_PARAMS];
  inputs[0] = plan->operands[0].tensor;
  for (int i = 1; i < plan->operand_count; i++) inputs[i] = plan->operands[i].tensor;
  vf_slot room;
  if (plan->flatten)
    VF_TRY(vf_borrow((vf_tensor **)inputs, &room, inputs[0]->dtype, VF_INTS(inputs[0]->numel),
                     VF_INTS(0), &room, true));
  vf_geometry g;
  vf_get_result_geometry(&g, &plan->results[0]);
  vf_call call = {.name = plan->op->info.name};
  const unsigned serial = vf_message_serial();
  const vf_status status = shape(&call, &g, inputs, plan->args.values);
  vf_call_end(&call);
  VF_TRY(vf_explain(status, serial));
  int64_t numel;
  VF_TRY(vf_count_elements(&numel, vf_ints_of(g.sizes, g.rank)));
  for (int i = 0; i < plan->result_count; i++)
    if (!plan->results[i].shape_of) vf_set_result_geometry(&plan->results[i], &g);
  return VF_OK;
}

/* ---- Operands that are not per element ---- */

static vf_ints sizes_of(const vf_result_shape *shape) {
  return vf_ints_of(shape->sizes, shape->rank);
}

static vf_status check_per_lane(const vf_plan *plan, const char *name, vf_ints sizes) {
  vf_result_shape dropped, kept;
  shape_per_lane(&dropped, plan, false);
  shape_per_lane(&kept, plan, true);
  if (vf_same_ints(sizes, sizes_of(&dropped)) || vf_same_ints(sizes, sizes_of(&kept))) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "%s has shape %s, but must have one value per lane: %s or %s", name,
                  vf_show_ints(sizes).text, vf_show_ints(sizes_of(&dropped)).text,
                  vf_show_ints(sizes_of(&kept)).text);
}

static vf_status check_like_result(const vf_plan *plan, const char *name, vf_ints sizes) {
  vf_result_shape shape;
  shape_per_element(&shape, plan);
  if (vf_same_ints(sizes, sizes_of(&shape))) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "%s has shape %s, but must have the result's, %s", name,
                  vf_show_ints(sizes).text, vf_show_ints(sizes_of(&shape)).text);
}

/* Beside a flattened or a 0-d input there is only one lane, so the operand is just that. */
static vf_status check_own_length(const vf_plan *plan, const char *name, vf_ints sizes) {
  const int rank = plan->flatten ? 0 : plan->input.rank;
  bool fits = sizes.count <= vf_greater(rank, 1);
  for (int own = 0, axis = rank - (int)sizes.count; fits && rank > 0 && axis < rank; axis++, own++)
    fits = vf_has_axis(plan->axes, axis) || sizes.items[own] == 1 ||
           sizes.items[own] == plan->input.items[axis];
  if (fits) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "%s has shape %s, but apart from dim it must broadcast to %s", name,
                  vf_show_ints(sizes).text, vf_show_ints(vf_ints_of(plan->input.items, rank)).text);
}

vf_status vf_plan_check_shape(const vf_plan *plan, int operand) {
  const vf_operand *checked = &plan->operands[operand];
  if (!checked->tensor) return VF_OK;
  const vf_ints sizes = vf_all_sizes(checked->tensor);
  if (checked->role == VF_PER_LANE) return check_per_lane(plan, checked->name, sizes);
  if (checked->role == VF_OWN_LENGTH) return check_own_length(plan, checked->name, sizes);
  return check_like_result(plan, checked->name, sizes);
}

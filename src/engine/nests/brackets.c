/* The steps of a plan for an op with named axes. */
#include "engine/nests/brackets.h"

#include "core/text.h"
#include "engine/nests/lengths.h"

static const vf_brackets *brackets_of(const vf_plan *plan, int stream) {
  return &plan->op->axes->tensors[stream];
}

/* `dim` counts among the axes of the longest tensor that has an entry, or else of the results. */
static int rank_with_entry(const vf_plan *plan) {
  int with = 0, without = 0;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_tensor *tensor = plan->operands[i].tensor;
    int *most = brackets_of(plan, i)->rank ? &with : &without;
    if (tensor && !brackets_of(plan, i)->like_result && tensor->rank > *most) *most = tensor->rank;
  }
  return with > 0 ? with : without + 1;
}

vf_status vf_plan_entry_dim(vf_plan *plan, vf_value *value, vf_axis dim) {
  const int rank = (int)vf_lesser(rank_with_entry(plan), VF_MAX_RANK);
  VF_TRY(vf_take_dim(value, "dim", dim, rank));
  plan->input.rank = rank;
  plan->axes = (vf_axis_set)1 << value->integer;
  return VF_OK;
}

static vf_shape leading_sizes(const vf_plan *plan, int operand) {
  const vf_tensor *tensor = plan->operands[operand].tensor;
  const vf_brackets *brackets = brackets_of(plan, operand);
  const int first = vf_first_entry(plan, brackets, tensor->rank);
  vf_shape leading;
  leading.rank = 0;
  for (int axis = 0; axis < tensor->rank; axis++)
    if (axis < first || axis >= first + brackets->rank)
      leading.items[leading.rank++] = tensor->sizes[axis];
  return leading;
}

static vf_status broadcast_operand(vf_shape *leading, const vf_plan *plan, int index) {
  const vf_operand *operand = &plan->operands[index];
  const vf_shape own = leading_sizes(plan, index);
  if (plan->axes && own.rank >= plan->input.rank)
    return vf_error(VF_ERR_SHAPE, "%s has shape %s, but lacks dim, and so may have only %d axes",
                    operand->name, vf_show_ints(vf_all_sizes(operand->tensor)).text,
                    plan->input.rank - 1);
  for (int from_right = 1; from_right <= vf_lesser(own.rank, leading->rank); from_right++) {
    const int64_t a = own.items[own.rank - from_right],
                  b = leading->items[leading->rank - from_right];
    if (a != b && a != 1 && b != 1)
      return vf_error(VF_ERR_SHAPE,
                      "%s has the leading axes %s beside %s, which do not broadcast with %s",
                      operand->name, vf_show_ints(vf_items_of(&own)).text,
                      brackets_of(plan, index)->text, vf_show_ints(vf_items_of(leading)).text);
  }
  return vf_broadcast_with(leading, vf_items_of(&own));
}

static vf_status check_like_result(const vf_shape *leading, const vf_plan *plan, int index) {
  const vf_shape own = leading_sizes(plan, index);
  if (vf_same_ints(vf_items_of(&own), vf_items_of(leading))) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "%s has the leading axes %s, but must have the result's, %s",
                  plan->operands[index].name, vf_show_ints(vf_items_of(&own)).text,
                  vf_show_ints(vf_items_of(leading)).text);
}

static int64_t entry_size(const vf_plan *plan, int operand, int entry) {
  const vf_tensor *tensor = plan->operands[operand].tensor;
  const int first = vf_first_entry(plan, brackets_of(plan, operand), tensor->rank);
  return first < 0 ? 1 : tensor->sizes[first + entry];
}

/* Puts `dim` among the leading axes, with the size that it has in self. */
static void set_input(vf_plan *plan, const vf_shape *leading) {
  const int dim = vf_entry_dim(plan);
  if (dim >= 0 && brackets_of(plan, 0)->rank > 0) plan->n = entry_size(plan, 0, 0);
  plan->input.rank = leading->rank + (dim >= 0);
  for (int axis = 0; axis < leading->rank; axis++)
    plan->input.items[axis + (dim >= 0 && axis >= dim)] = leading->items[axis];
  if (dim >= 0) plan->input.items[dim] = plan->n;
}

static vf_status plan_leading_axes(vf_plan *plan) {
  vf_shape leading;
  int64_t numel;
  leading.rank = 0;
  while (plan->axes && leading.rank < plan->input.rank - 1) leading.items[leading.rank++] = 1;
  for (int i = 0; i < plan->operand_count; i++) {
    const vf_operand *operand = &plan->operands[i];
    if (!operand->tensor) continue;
    VF_TRY(vf_check_entries(operand->name, brackets_of(plan, i), vf_all_sizes(operand->tensor)));
    if (!brackets_of(plan, i)->like_result) VF_TRY(broadcast_operand(&leading, plan, i));
  }
  for (int i = 0; i < plan->operand_count; i++)
    if (plan->operands[i].tensor && brackets_of(plan, i)->like_result)
      VF_TRY(check_like_result(&leading, plan, i));
  set_input(plan, &leading);
  return vf_count_elements(&numel, vf_items_of(&plan->input));
}

vf_status vf_plan_axes(vf_plan *plan) {
  vf_start_lengths(&plan->lengths, plan->op->axes);
  if (vf_has_brackets(plan->op)) return plan_leading_axes(plan);
  return vf_set_length(&plan->lengths, 0, plan->n, "dim");
}

vf_status vf_plan_entry(vf_plan *plan, int operand, int entry) {
  if (!plan->operands[operand].tensor) return VF_OK;
  return vf_take_entry(&plan->lengths, plan->operands[operand].name, brackets_of(plan, operand),
                       entry, entry_size(plan, operand, entry));
}

vf_status vf_plan_refuse_empty_axis(const vf_plan *plan, int axis) {
  if (plan->lengths.items[axis] > 0) return VF_OK;
  return vf_error(VF_ERR_SHAPE,
                  "the axis %s is empty (from %s), but the op needs at least one element there",
                  plan->op->axes->names[axis], plan->lengths.sources[axis]);
}

vf_status vf_plan_bracketed_result(vf_plan *plan, vf_dtype dtype) {
  const vf_brackets *brackets = brackets_of(plan, plan->operand_count + plan->result_count);
  const char *name = plan->op->info.result_names[plan->result_count];
  const int dim = vf_entry_dim(plan), first = dim >= 0 ? dim : plan->input.rank;
  vf_result *result = &plan->results[plan->result_count];
  vf_result_shape *shape = &result->shape;
  vf_plan_result(plan, VF_PER_LANE, dtype);
  result->role = VF_BRACKETED;
  result->reach = 0;
  if (shape->rank + brackets->rank > VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "%s would have more than the limit of %d axes", name,
                    VF_MAX_RANK);
  for (int axis = shape->rank - 1; axis >= first; axis--) {
    shape->sizes[axis + brackets->rank] = shape->sizes[axis];
    shape->origin[axis + brackets->rank] = shape->origin[axis];
  }
  shape->rank += brackets->rank;
  for (int entry = 0; entry < brackets->rank; entry++) {
    shape->sizes[first + entry] = vf_entry_size(&plan->lengths, brackets, entry);
    shape->origin[first + entry] = (int16_t)(dim >= 0 ? dim : VF_NEW_AXIS);
    if (shape->sizes[first + entry] == VF_NO_INTEGER)
      return vf_error(VF_ERR_SHAPE, "the size of %s along %s overflows", name,
                      vf_show_entry(plan->op->axes, brackets, entry).text);
  }
  return VF_OK;
}

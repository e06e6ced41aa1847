/* The geometry of a view with a formula. Each named axis of the base has a stride, and a position
 * that is linear in the result's axes turns those into strides for the result's. */
#include <inttypes.h>

#include "core/error.h"
#include "engine/nests/lengths.h"
#include "views/view.h"

static const vf_brackets *brackets_of_base(const vf_view_plan *plan) {
  return &plan->op->axes->tensors[0];
}

static int count_leading(const vf_view_plan *plan) {
  return plan->g->rank - brackets_of_base(plan)->rank;
}

vf_status vf_view_axes(vf_view_plan *plan) {
  vf_start_lengths(&plan->lengths, plan->op->axes);
  return vf_check_entries("self", brackets_of_base(plan),
                          vf_ints_of(plan->g->sizes, plan->g->rank));
}

vf_status vf_view_entry(vf_view_plan *plan, int entry) {
  return vf_take_entry(&plan->lengths, "self", brackets_of_base(plan), entry,
                       plan->g->sizes[count_leading(plan) + entry]);
}

/* A position is not checked if one of the axes that it goes along is empty. */
static vf_status check_position(const vf_lengths *lengths, const vf_linear_position *position) {
  const int64_t length = lengths->items[position->axis];
  const char *name = lengths->axes->names[position->axis];
  int64_t lowest = position->start, highest = position->start;
  for (int axis = 0; axis < lengths->axes->count; axis++) {
    if (position->slopes[axis] != 0 && lengths->items[axis] == 0) return VF_OK;
    const int64_t span = vf_integer_times(position->slopes[axis], lengths->items[axis] - 1);
    int64_t *end = span < 0 ? &lowest : &highest;
    *end = vf_integer_plus(*end, span);
  }
  if (lowest == VF_NO_INTEGER || highest == VF_NO_INTEGER)
    return vf_error(VF_ERR_INDEX, "the position on the axis %s overflows or divides by zero", name);
  if (lowest >= 0 && highest < length) return VF_OK;
  return vf_error(VF_ERR_INDEX,
                  "position %" PRId64 " is outside the axis %s of self, whose length is %" PRId64,
                  lowest < 0 ? lowest : highest, name, length);
}

/* The axis of the base that a named axis is, unless that is split; otherwise VF_NEW_AXIS. */
static int origin_of(const vf_view_plan *plan, int axis) {
  const vf_brackets *base = brackets_of_base(plan);
  for (int i = 0; i < base->count; i++) {
    const int entry = base->entries[i];
    const bool is_alone = (i == 0 || base->entries[i - 1] != entry) &&
                          (i == base->count - 1 || base->entries[i + 1] != entry);
    if (base->axes[i] == axis && is_alone) return plan->g->origin[count_leading(plan) + entry];
  }
  return VF_NEW_AXIS;
}

/* Gives the geometry an axis for each named axis of the result. The positions are within their
 * axes, so the arithmetic can wrap only where a length is 0 or 1, and no element depends on it. */
static void place_axes(vf_view_plan *plan, const vf_linear_position *positions, int count) {
  const vf_brackets *result = &plan->op->axes->tensors[1];
  const int leading = count_leading(plan);
  vf_geometry *g = plan->g;
  uint64_t base[VF_MAX_AXES] = {0}, offset = (uint64_t)g->offset;
  uint32_t placed = 0;
  int origins[VF_MAX_AXES];
  bool is_empty = false;
  vf_split_strides(base, &plan->lengths, brackets_of_base(plan), g->strides + leading);
  for (int p = 0; p < count; p++) {
    placed |= 1U << positions[p].axis;
    offset += (uint64_t)positions[p].start * base[positions[p].axis];
  }
  for (int i = 0; i < result->count; i++) origins[i] = origin_of(plan, result->axes[i]);
  for (int i = 0; i < result->count; i++) {
    const int axis = result->axes[i];
    uint64_t stride = placed >> axis & 1 ? 0 : base[axis];
    for (int p = 0; p < count; p++)
      stride += (uint64_t)positions[p].slopes[axis] * base[positions[p].axis];
    g->sizes[leading + i] = plan->lengths.items[axis];
    g->strides[leading + i] = plan->lengths.items[axis] > 1 ? (int64_t)stride : 1;
    g->origin[leading + i] = origins[i];
  }
  g->rank = leading + result->count;
  for (int axis = 0; axis < g->rank; axis++) is_empty |= g->sizes[axis] == 0;
  if (!is_empty) g->offset = (int64_t)offset;
}

vf_status vf_join_entries(vf_geometry *g, const vf_named_axes *axes) {
  const vf_brackets *result = &axes->tensors[1];
  const int leading = g->rank - result->count;
  int64_t numel;
  VF_TRY(vf_count_elements(&numel, vf_ints_of(g->sizes, g->rank)));
  for (int i = 0; i < result->count; i++) {
    const int from = leading + i, to = leading + result->entries[i];
    const int64_t size = g->sizes[from], stride = g->strides[from];
    const bool joins = i > 0 && result->entries[i - 1] == result->entries[i];
    const int64_t outer = joins ? g->sizes[to] : 1;
    if (numel > 0 && outer > 1 && size > 1 && g->strides[to] != vf_integer_times(stride, size))
      return vf_error(VF_ERR_SHAPE, "the strides of self do not allow joining %s without a copy",
                      vf_show_entry(axes, result, result->entries[i]).text);
    if (!joins || size != 1) g->strides[to] = stride;
    g->origin[to] = joins ? VF_NEW_AXIS : g->origin[from];
    g->sizes[to] = outer * size;
  }
  g->rank = leading + result->rank;
  return VF_OK;
}

vf_status vf_view_at(vf_view_plan *plan, const vf_linear_position *positions, int count) {
  if (count_leading(plan) + plan->op->axes->tensors[1].count > VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "the view would have more than the limit of %d axes",
                    VF_MAX_RANK);
  for (int p = 0; p < count; p++) VF_TRY(check_position(&plan->lengths, &positions[p]));
  place_axes(plan, positions, count);
  return plan->keeps_apart ? VF_OK : vf_join_entries(plan->g, plan->op->axes);
}

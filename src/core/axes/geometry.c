/* The checked edits that view kernels are made of. */
#include <inttypes.h>
#include <viewfold/kernel.h>

#include "core/axes/axes.h"
#include "core/text.h"

static vf_status check_axis(vf_call *call, const vf_geometry *g, int64_t axis) {
  if (axis >= 0 && axis < g->rank) return VF_OK;
  return vf_fail(call, VF_ERR_AXIS, "a tensor of rank %d has no axis %" PRId64, g->rank, axis);
}

static void move_axis(vf_geometry *g, int64_t to, int64_t from) {
  g->sizes[to] = g->sizes[from];
  g->strides[to] = g->strides[from];
  g->origin[to] = g->origin[from];
}

/* Only an empty geometry can be moved below 0 or overflow, and it has no first element to point
 * at, so its offset then stays. */
static void advance(vf_geometry *g, int64_t axis, int64_t index) {
  int64_t offset;
  if (vf_checked_mul(&offset, index, g->strides[axis]) &&
      vf_checked_add(&offset, offset, g->offset) && offset >= 0)
    g->offset = offset;
}

vf_status vf_geometry_slice(vf_call *call, vf_geometry *g, int64_t axis, int64_t start,
                            int64_t count, int64_t step) {
  VF_TRY(check_axis(call, g, axis));
  const int64_t size = g->sizes[axis];
  int64_t last = 0;
  const bool inside = count > 0 && start >= 0 && start < size &&
                      vf_checked_mul(&last, count - 1, step) &&
                      vf_checked_add(&last, last, start) && last >= 0 && last < size;
  if (count != 0 && !inside)
    return vf_fail(call, VF_ERR_INDEX,
                   "%" PRId64 " elements from %" PRId64 " in steps of %" PRId64
                   " do not fit axis %" PRId64 " of size %" PRId64,
                   count, start, step, axis, size);
  advance(g, axis, vf_clamped(start, 0, size));
  g->sizes[axis] = count;
  /* The product overflows only if no address uses the stride, as when one element is kept. */
  int64_t stride;
  if (vf_checked_mul(&stride, g->strides[axis], step)) g->strides[axis] = stride;
  return VF_OK;
}

vf_status vf_geometry_drop(vf_call *call, vf_geometry *g, int64_t axis) {
  VF_TRY(check_axis(call, g, axis));
  g->rank--;
  for (int64_t i = axis; i < g->rank; i++) move_axis(g, i, i + 1);
  return VF_OK;
}

vf_status vf_geometry_select(vf_call *call, vf_geometry *g, int64_t axis, int64_t index) {
  VF_TRY(check_axis(call, g, axis));
  const int64_t size = g->sizes[axis];
  if (index < -size || index >= size)
    return vf_fail(call, VF_ERR_INDEX,
                   "index %" PRId64 " is out of range for axis %" PRId64 " of size %" PRId64, index,
                   axis, size);
  advance(g, axis, index < 0 ? index + size : index);
  return vf_geometry_drop(call, g, axis);
}

vf_status vf_geometry_insert(vf_call *call, vf_geometry *g, int64_t position, int64_t size,
                             int64_t stride) {
  if (position < 0 || position > g->rank)
    return vf_fail(call, VF_ERR_AXIS, "a new axis at %" PRId64 " does not fit a tensor of rank %d",
                   position, g->rank);
  if (g->rank >= VF_MAX_RANK)
    return vf_fail(call, VF_ERR_SHAPE, "the result would have more than %d axes", VF_MAX_RANK);
  for (int64_t i = g->rank; i > position; i--) move_axis(g, i, i - 1);
  g->rank++;
  g->sizes[position] = size;
  g->strides[position] = stride;
  g->origin[position] = VF_NEW_AXIS;
  return VF_OK;
}

vf_status vf_geometry_permute(vf_call *call, vf_geometry *g, vf_ints order) {
  vf_geometry old;
  vf_axis_set seen = 0;
  int taken = 0;
  for (; taken < g->rank && order.count == g->rank; taken++) {
    const int64_t from = order.items[taken];
    if (from < 0 || from >= g->rank) break;
    seen |= (vf_axis_set)1 << from;
    old.sizes[taken] = g->sizes[from];
    old.strides[taken] = g->strides[from];
    old.origin[taken] = g->origin[from];
  }
  if (order.count != g->rank || seen != vf_all_axes(g->rank))
    return vf_fail(call, VF_ERR_AXIS, "%s is not an order of all %d axes", vf_show_ints(order).text,
                   g->rank);
  for (int i = 0; i < taken; i++) {
    g->sizes[i] = old.sizes[i];
    g->strides[i] = old.strides[i];
    g->origin[i] = old.origin[i];
  }
  return VF_OK;
}

/* Axes by position, and broadcasting. `what` names the argument in a message. */
#ifndef VF_CORE_AXES_AXES_H
#define VF_CORE_AXES_AXES_H

#include <inttypes.h>
#include <viewfold/shape.h>

#include "core/error.h"

/* Bit i stands for axis i. */
typedef uint64_t vf_axis_set;

static inline bool vf_has_axis(vf_axis_set set, int axis) { return set >> axis & 1; }

static inline vf_axis_set vf_all_axes(int rank) {
  return rank == 0 ? 0 : UINT64_MAX >> (VF_MAX_RANK - rank);
}

static inline vf_ints vf_items_of(const vf_shape *shape) {
  return vf_ints_of(shape->items, shape->rank);
}

VF_INTERNAL VF_COLD void vf_describe_bad_axis(int64_t axis, int rank, const char *what);

static inline vf_status vf_wrap_axis(int64_t *result, int64_t axis, int rank, const char *what) {
  const int64_t bound = vf_greater(rank, 1);
  if (axis < -bound || axis >= bound) {
    vf_describe_bad_axis(axis, rank, what);
    return VF_ERR_AXIS;
  }
  *result = axis < 0 ? axis + bound : axis;
  return VF_OK;
}

/* Wraps the items of `axes` in place, and gives their set. At rank 0 both end up empty. */
VF_INTERNAL vf_status vf_wrap_axes(vf_shape *axes, vf_axis_set *set, int rank, bool allow_repeats,
                                   const char *what);

/* Refuses a negative count, and items that are NULL but should not be. */
static inline vf_status vf_check_list(const char *what, const void *items, int64_t count) {
  if (count == 0 || (count > 0 && items)) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "%s is not a list: its count is %" PRId64 "%s", what, count,
                  items ? "" : " and its items are NULL");
}

/* Copies a list that is meant to fit a vf_shape. */
VF_INTERNAL vf_status vf_hold_ints(vf_shape *result, vf_ints list, const char *what);

/* Widens `shape` to its broadcast with `sizes`. */
VF_INTERNAL vf_status vf_broadcast_with(vf_shape *shape, vf_ints sizes);

/* Whether `from` broadcasts to exactly `to`. */
VF_INTERNAL bool vf_broadcasts_to(vf_ints from, vf_ints to);

#endif

/* The public shape helpers. Each works on a local copy, so a failure leaves `result` alone. */
#include "core/axes/axes.h"
#include "core/error.h"

static vf_status check_rank(int64_t rank) {
  if (rank >= 0 && rank <= VF_MAX_RANK) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "the rank is %lld, but must be in [0, %d]", (long long)rank,
                  VF_MAX_RANK);
}

static vf_status read_axes(vf_shape *list, vf_axis_set *set, vf_ints axes, int64_t rank,
                           bool allow_repeats) {
  VF_TRY(check_rank(rank));
  VF_TRY(vf_hold_ints(list, axes, "axes"));
  return vf_wrap_axes(list, set, (int)rank, allow_repeats, "axes");
}

vf_status vf_canonical_axis(int64_t *result, int64_t axis, int rank) {
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, check_rank(rank)));
  return vf_blame(__func__, vf_wrap_axis(result, axis, rank, "axis"));
}

vf_status vf_canonical_position(int64_t *result, int64_t position, int rank) {
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, check_rank(rank)));
  return vf_blame(__func__, vf_wrap_axis(result, position, rank + 1, "position"));
}

vf_status vf_canonical_axes(vf_shape *result, vf_ints axes, int rank, bool allow_repeats) {
  vf_shape list;
  vf_axis_set set;
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, read_axes(&list, &set, axes, rank, allow_repeats)));
  return vf_hold_ints(result, vf_items_of(&list), "axes");
}

static vf_status reduce_dims(vf_shape *result, vf_ints sizes, vf_ints axes, bool keep) {
  vf_shape shape, list;
  vf_axis_set set;
  VF_TRY(vf_hold_ints(&shape, sizes, "sizes"));
  VF_TRY(read_axes(&list, &set, axes, shape.rank, false));
  result->rank = 0;
  for (int axis = 0; axis < shape.rank; axis++) {
    if (!vf_has_axis(set, axis))
      result->items[result->rank++] = shape.items[axis];
    else if (keep)
      result->items[result->rank++] = 1;
  }
  return VF_OK;
}

vf_status vf_drop_dims(vf_shape *result, vf_ints sizes, vf_ints axes) {
  VF_REQUIRE(result);
  return vf_blame(__func__, reduce_dims(result, sizes, axes, false));
}

vf_status vf_keep_dims(vf_shape *result, vf_ints sizes, vf_ints axes) {
  VF_REQUIRE(result);
  return vf_blame(__func__, reduce_dims(result, sizes, axes, true));
}

vf_status vf_insert_dims(vf_shape *result, vf_ints sizes, vf_ints axes) {
  vf_shape shape, list;
  vf_axis_set set;
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, vf_hold_ints(&shape, sizes, "sizes")));
  VF_TRY(vf_blame(__func__, vf_hold_ints(&list, axes, "axes")));
  const int rank = shape.rank + list.rank;
  VF_TRY(vf_blame(__func__, read_axes(&list, &set, axes, rank, false)));
  result->rank = rank;
  for (int axis = 0, old = 0; axis < rank; axis++)
    result->items[axis] = vf_has_axis(set, axis) || old == shape.rank ? 1 : shape.items[old++];
  return VF_OK;
}

vf_status vf_transpose_permutation(vf_shape *result, int rank, int64_t axis0, int64_t axis1) {
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, check_rank(rank)));
  VF_TRY(vf_blame(__func__, vf_wrap_axis(&axis0, axis0, rank, "axis0")));
  VF_TRY(vf_blame(__func__, vf_wrap_axis(&axis1, axis1, rank, "axis1")));
  result->rank = rank;
  for (int axis = 0; axis < rank; axis++)
    result->items[axis] = axis == axis0 ? axis1 : axis == axis1 ? axis0 : axis;
  return VF_OK;
}

vf_status vf_broadcast_shapes(vf_shape *result, vf_ints a, vf_ints b) {
  vf_shape shape, other;
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, vf_hold_ints(&shape, a, "a")));
  VF_TRY(vf_blame(__func__, vf_hold_ints(&other, b, "b")));
  VF_TRY(vf_blame(__func__, vf_broadcast_with(&shape, b)));
  return vf_hold_ints(result, vf_items_of(&shape), "the result");
}

#include "core/axes/axes.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/text.h"

void vf_describe_bad_axis(int64_t axis, int rank, const char *what) {
  const int bound = rank > 0 ? rank : 1;
  vf_set_message("%s is %" PRId64 ", but must be in [%d, %d] for a tensor of rank %d", what, axis,
                 -bound, bound - 1, rank);
}

vf_status vf_wrap_axes(vf_shape *axes, vf_axis_set *set, int rank, bool allow_repeats,
                       const char *what) {
  vf_axis_set seen = 0;
  for (int i = 0; i < axes->rank; i++) {
    VF_TRY(vf_wrap_axis(&axes->items[i], axes->items[i], rank, what));
    if (!allow_repeats && vf_has_axis(seen, (int)axes->items[i]))
      return vf_error(VF_ERR_AXIS, "%s names axis %" PRId64 " more than once", what,
                      axes->items[i]);
    seen |= (vf_axis_set)1 << axes->items[i];
  }
  if (rank == 0) axes->rank = 0;
  *set = rank == 0 ? 0 : seen;
  return VF_OK;
}

vf_status vf_hold_ints(vf_shape *result, vf_ints list, const char *what) {
  if (list.count < 0 || list.count > VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "%s has %" PRId64 " items, but may have 0 to %d", what,
                    list.count, VF_MAX_RANK);
  if (list.count > 0 && !list.items) return vf_error(VF_ERR_ARGUMENT, "%s is NULL", what);
  result->rank = (int)list.count;
  for (int i = 0; i < result->rank; i++) result->items[i] = list.items[i];
  return VF_OK;
}

static int64_t from_right(vf_ints sizes, int64_t i) {
  return i <= sizes.count ? sizes.items[sizes.count - i] : 1;
}

vf_status vf_broadcast_with(vf_shape *shape, vf_ints sizes) {
  const vf_ints own = vf_items_of(shape);
  const int rank = (int)vf_greater(own.count, sizes.count);
  for (int i = 1; i <= rank; i++) {
    const int64_t a = from_right(own, i), b = from_right(sizes, i);
    if (a != b && a != 1 && b != 1)
      return vf_error(VF_ERR_SHAPE, "shapes %s and %s do not broadcast", vf_show_ints(own).text,
                      vf_show_ints(sizes).text);
  }
  /* From the right, so that an item is read before a longer shape overwrites it. */
  for (int i = 1; i <= rank; i++)
    shape->items[rank - i] = from_right(own, i) == 1 ? from_right(sizes, i) : from_right(own, i);
  shape->rank = rank;
  return VF_OK;
}

bool vf_broadcasts_to(vf_ints from, vf_ints to) {
  for (int64_t i = 1; i <= from.count; i++)
    if (from_right(from, i) != 1 && from_right(from, i) != from_right(to, i)) return false;
  return from.count <= to.count;
}

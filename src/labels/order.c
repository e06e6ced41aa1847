/* Making dims positional again, and indexing along them. */
#include <inttypes.h>

#include "core/axes/axes.h"
#include "core/error.h"
#include "labels/draft.h"

/* Axes that a caller has listed, each once. */
typedef struct axis_list {
  const vf_labels *labels;
  vf_axis_set set;
  int count, axes[VF_MAX_RANK];
} axis_list;

static vf_status append_axis(axis_list *list, vf_axis given) {
  int axis;
  VF_TRY(vf_find_axis(&axis, list->labels, given, 0, "an item"));
  if (vf_has_axis(list->set, axis) && given.kind == VF_AXIS_DIM)
    return vf_error(VF_ERR_DIM_BIND, "the dim %.64s is listed twice", given.dim->name);
  if (vf_has_axis(list->set, axis))
    return vf_error(VF_ERR_AXIS, "axis %" PRId64 " is listed twice", given.position);
  list->set |= (vf_axis_set)1 << axis;
  list->axes[list->count++] = axis;
  return VF_OK;
}

static vf_status append_dims(axis_list *list, vf_dims dims) {
  VF_TRY(vf_check_dims(dims, "group"));
  for (int64_t i = 0; i < dims.count; i++) VF_TRY(append_axis(list, vf_axis_bound(dims.items[i])));
  return VF_OK;
}

static vf_status append_item(axis_list *list, const vf_subscript *item) {
  switch (item->kind) {
  case VF_SUBSCRIPT_INTEGER: return append_axis(list, vf_axis_at(item->integer));
  case VF_SUBSCRIPT_DIM: return append_axis(list, vf_axis_bound(item->dim));
  case VF_SUBSCRIPT_GROUP: return append_dims(list, item->group);
  case VF_SUBSCRIPT_LIST:
    if (vf_dim_list_dims(item->list).count == VF_UNSIZED)
      return vf_error(VF_ERR_DIM_BIND, "a dim list has no length yet");
    return append_dims(list, vf_dim_list_dims(item->list));
  default:
    return vf_error(VF_ERR_ARGUMENT, "an item must be a dim, a group, a dim list or a position");
  }
}

/* The listed axes go to the front, without their dims. Finishing the draft then puts the dims that
 * are left before them. */
static vf_status put_in_order(vf_draft *draft, const vf_tensor *self, vf_subscripts order) {
  axis_list list = {.labels = &draft->labels};
  VF_TRY(vf_start_draft(draft, self));
  VF_TRY(vf_check_list("order", order.items, order.count));
  for (int64_t i = 0; i < order.count; i++) VF_TRY(append_item(&list, &order.items[i]));
  VF_TRY(vf_draft_move_to_front(draft, list.axes, list.count));
  for (int axis = 0; axis < list.count; axis++) draft->labels.items[axis].dim = NULL;
  for (int64_t i = 0, axis = 0; i < order.count; i++) {
    const vf_subscript *item = &order.items[i];
    if (item->kind == VF_SUBSCRIPT_GROUP)
      VF_TRY(vf_draft_flatten(draft, (int)axis, (int)item->group.count));
    axis += item->kind == VF_SUBSCRIPT_LIST ? vf_dim_list_dims(item->list).count : 1;
  }
  return VF_OK;
}

vf_status vf_order(vf_tensor **result, const vf_tensor *self, vf_subscripts order) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  vf_draft draft;
  return vf_blame("order", vf_finish_draft(result, &draft, put_in_order(&draft, self, order)));
}

static vf_status check_pairs(const vf_tensor *self, vf_subscripts axes, vf_subscripts at) {
  vf_labels labels;
  vf_labels_of(&labels, self);
  axis_list list = {.labels = &labels};
  VF_TRY(vf_check_list("axes", axes.items, axes.count));
  VF_TRY(vf_check_list("at", at.items, at.count));
  if (axes.count != at.count || axes.count > VF_MAX_RANK)
    return vf_error(VF_ERR_ARGUMENT,
                    "there are %" PRId64 " axes and %" PRId64 " subscripts, but there must be "
                    "equally many, and at most %d",
                    axes.count, at.count, VF_MAX_RANK);
  for (int64_t i = 0; i < axes.count; i++) {
    const vf_subscript_kind kind = at.items[i].kind;
    const vf_tensor *tensor = kind == VF_SUBSCRIPT_TENSOR ? at.items[i].tensor : NULL;
    const bool wide_mask = tensor && tensor->dtype == VF_BOOL && vf_rank(tensor) != 1;
    if (wide_mask || axes.items[i].kind == VF_SUBSCRIPT_LIST || kind == VF_SUBSCRIPT_LIST ||
        kind == VF_SUBSCRIPT_ELLIPSIS || kind == VF_SUBSCRIPT_INSERT)
      return vf_error(VF_ERR_ARGUMENT, "item %" PRId64 " does not stand for exactly one axis", i);
    VF_TRY(append_item(&list, &axes.items[i]));
  }
  return VF_OK;
}

/* Orders the listed dims into leading positional axes, and indexes those and the listed positions.
 */
static vf_status index_along(vf_tensor **result, const vf_tensor *self, vf_subscripts axes,
                             vf_subscripts at) {
  vf_subscript unbound[VF_MAX_RANK], index[2 * VF_MAX_RANK];
  const int rank = vf_rank(self);
  int count = 0;
  VF_TRY(check_pairs(self, axes, at));
  for (int64_t i = 0; i < axes.count; i++) {
    if (axes.items[i].kind == VF_SUBSCRIPT_INTEGER) continue;
    unbound[count] = axes.items[i];
    index[count++] = at.items[i];
  }
  for (int axis = 0; axis < rank; axis++) index[count + axis] = VF_WHOLE;
  for (int64_t i = 0; i < axes.count; i++)
    if (axes.items[i].kind == VF_SUBSCRIPT_INTEGER)
      index[count + (axes.items[i].integer + rank) % rank] = at.items[i];

  vf_draft draft;
  vf_tensor *ordered;
  const vf_subscripts order = vf_subscripts_of(unbound, count);
  VF_TRY(vf_finish_draft(&ordered, &draft, put_in_order(&draft, self, order)));
  const vf_status status = vf_index(result, ordered, vf_subscripts_of(index, count + rank));
  vf_release(ordered);
  return status;
}

vf_status vf_index_along(vf_tensor **result, const vf_tensor *self, vf_subscripts axes,
                         vf_subscripts at) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("index", index_along(result, self, axes, at));
}

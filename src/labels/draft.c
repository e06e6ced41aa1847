#include "labels/draft.h"

#include <viewfold/views.h>

#include "backends/placed.h"
#include "core/error.h"

/* A bare view of all axes, bound ones included. vf_alias cannot give that, as it keeps the labels.
 * On a back end without views, such as sparse, a view of the whole tensor is still valid. */
static vf_status bare_alias(vf_tensor **result, const vf_tensor *source) {
  const vf_op *alias;
  vf_geometry g;
  VF_TRY(vf_find_op(&alias, &vf_views_module, "alias"));
  const vf_status status = vf_placed_view(result, &g, alias, source, NULL, 0, false);
  if (status != VF_ERR_UNSUPPORTED) return status;
  vf_geometry_of(&g, source);
  return vf_view_of(result, source, &g);
}

vf_status vf_start_draft(vf_draft *draft, const vf_tensor *source) {
  draft->source = source;
  vf_labels_of(&draft->labels, source);
  draft->tensor = source->labels ? NULL : vf_retain(source);
  return source->labels ? bare_alias(&draft->tensor, source) : VF_OK;
}

void vf_drop_draft(vf_draft *draft) {
  vf_release(draft->tensor);
  draft->tensor = NULL;
}

vf_status vf_draft_replace(vf_draft *draft, vf_tensor *const *next, vf_status status) {
  if (status != VF_OK) return status;
  vf_release(draft->tensor);
  draft->tensor = *next;
  return VF_OK;
}

static vf_status label_draft(vf_draft *draft) {
  int order[VF_MAX_RANK];
  vf_tensor *next;
  VF_TRY(vf_draft_merge_dims(draft));
  if (vf_order_dims_first(order, &draft->labels)) VF_TRY(vf_draft_permute(draft, order));
  if (draft->tensor == draft->source)
    VF_TRY(vf_draft_replace(draft, &next, bare_alias(&next, draft->tensor)));
  return vf_set_labels(draft->tensor, &draft->labels);
}

vf_status vf_finish_draft(vf_tensor **result, vf_draft *draft, vf_status status) {
  if (status == VF_OK) status = label_draft(draft);
  if (status == VF_OK)
    *result = draft->tensor;
  else
    vf_drop_draft(draft);
  return status;
}

vf_status vf_draft_select(vf_draft *draft, int axis, int64_t index) {
  vf_tensor *next;
  VF_TRY(vf_draft_replace(draft, &next, vf_select(&next, draft->tensor, vf_axis_at(axis), index)));
  vf_remove_label(&draft->labels, axis);
  return VF_OK;
}

vf_status vf_draft_slice(vf_draft *draft, int axis, vf_range range) {
  vf_tensor *next;
  if (range.start.kind == VF_SCALAR_NONE && range.end.kind == VF_SCALAR_NONE && range.step == 1)
    return VF_OK;
  return vf_draft_replace(
      draft, &next,
      vf_slice(&next, draft->tensor, vf_axis_at(axis), range.start, range.end, range.step));
}

vf_status vf_draft_insert(vf_draft *draft, int axis, int64_t size, vf_label label) {
  vf_tensor *next;
  VF_TRY(vf_insert_label(&draft->labels, axis, label));
  VF_TRY(vf_draft_replace(draft, &next, vf_unsqueeze(&next, draft->tensor, vf_axis_at(axis))));
  if (size == 1) return VF_OK;
  int64_t sizes[VF_MAX_RANK];
  const int rank = draft->labels.rank;
  for (int i = 0; i < rank; i++) sizes[i] = i == axis ? size : -1;
  return vf_draft_replace(draft, &next, vf_expand(&next, draft->tensor, vf_ints_of(sizes, rank)));
}

vf_status vf_draft_permute(vf_draft *draft, const int *order) {
  const int rank = draft->labels.rank;
  vf_axis axes[VF_MAX_RANK];
  bool moves = false;
  for (int axis = 0; axis < rank; axis++) {
    axes[axis] = vf_axis_at(order[axis]);
    moves |= order[axis] != axis;
  }
  if (!moves) return VF_OK;
  const vf_labels old = draft->labels;
  vf_tensor *next;
  vf_permute_labels(&draft->labels, &old, order, rank);
  return vf_draft_replace(draft, &next, vf_permute(&next, draft->tensor, vf_axes_of(axes, rank)));
}

vf_status vf_draft_move_to_front(vf_draft *draft, const int *axes, int count) {
  int order[VF_MAX_RANK] = {0};
  vf_axis_set leading = 0;
  for (int i = 0; i < count; i++) {
    order[i] = axes[i];
    leading |= (vf_axis_set)1 << axes[i];
  }
  for (int axis = 0; axis < draft->labels.rank; axis++)
    if (!vf_has_axis(leading, axis)) order[count++] = axis;
  return vf_draft_permute(draft, order);
}

vf_status vf_draft_reshape(vf_draft *draft, int first, int count, vf_ints sizes) {
  vf_labels *labels = &draft->labels;
  for (int i = 0; i < count; i++) vf_remove_label(labels, first);
  for (int64_t i = 0; i < sizes.count; i++) VF_TRY(vf_insert_label(labels, first, VF_NO_LABEL));
  if (vf_same_ints(sizes, vf_ints_of(draft->tensor->sizes + first, count))) return VF_OK;

  int64_t shape[VF_MAX_RANK];
  const int64_t *old = draft->tensor->sizes, end = first + sizes.count;
  for (int axis = 0; axis < labels->rank; axis++) {
    if (axis >= first && axis < end)
      shape[axis] = sizes.items[axis - first];
    else
      shape[axis] = old[axis < first ? axis : axis - sizes.count + count];
  }
  vf_tensor *next;
  return vf_draft_replace(draft, &next,
                          vf_reshape(&next, draft->tensor, vf_ints_of(shape, labels->rank)));
}

vf_status vf_draft_flatten(vf_draft *draft, int first, int count) {
  int64_t size = 1;
  for (int axis = first; axis < first + count; axis++) size *= draft->tensor->sizes[axis];
  return vf_draft_reshape(draft, first, count, vf_ints_of(&size, 1));
}

vf_status vf_draft_bind(vf_draft *draft, vf_size_log *size_log, int axis, vf_dim *dim) {
  if (!dim) return vf_error(VF_ERR_ARGUMENT, "a dim is NULL");
  draft->labels.items[axis] = (vf_label){dim, NULL};
  return vf_bind_size(size_log, dim, draft->tensor->sizes[axis]);
}

/* The diagonal comes last, and is moved to where the first of its axes was. */
static vf_status take_diagonal(vf_draft *draft, int first, int second) {
  vf_labels *labels = &draft->labels;
  const vf_label label = labels->items[first];
  vf_tensor *next;
  VF_TRY(vf_draft_replace(
      draft, &next, vf_diagonal(&next, draft->tensor, 0, vf_axis_at(first), vf_axis_at(second))));
  vf_remove_label(labels, second);
  vf_remove_label(labels, first);
  labels->items[labels->rank++] = label;
  int order[VF_MAX_RANK] = {0};
  for (int axis = 0; axis < labels->rank; axis++)
    order[axis] = axis == first ? labels->rank - 1 : axis - (axis > first);
  return vf_draft_permute(draft, order);
}

vf_status vf_draft_merge_dims(vf_draft *draft) {
  for (int axis = draft->labels.rank - 1; axis > 0; axis--) {
    const int first = vf_find_dim(&draft->labels, draft->labels.items[axis].dim);
    if (first != VF_NOT_FOUND && first != axis) VF_TRY(take_diagonal(draft, first, axis));
  }
  return VF_OK;
}

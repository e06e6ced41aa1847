#include "labels/resolve.h"

#include "core/error.h"

vf_axes vf_axes_given(const vf_param *param, const vf_value *value) {
  if (param->info.type == VF_TYPE_DIM)
    return vf_axes_of(&value->axis, value->axis.kind != VF_AXIS_FLATTEN);
  if (param->info.type != VF_TYPE_DIMS) return VF_NO_AXES;
  const vf_axes axes = value->axes;
  return axes.items && axes.count > 0 && axes.count <= VF_MAX_RANK ? axes : VF_NO_AXES;
}

vf_status vf_dims_given(vf_labels *given, const vf_labels *labels, const vf_op *op,
                        const vf_value *args) {
  given->rank = 0;
  for (int p = 0; p < op->info.param_count; p++) {
    const vf_axes axes = vf_axes_given(&op->params[p], &args[p]);
    for (int64_t i = 0; i < axes.count; i++) {
      int axis;
      if (axes.items[i].kind != VF_AXIS_DIM) continue;
      VF_TRY(vf_find_axis(&axis, labels, axes.items[i], 0, op->params[p].info.name));
      if (vf_find_dim(given, axes.items[i].dim) == VF_NOT_FOUND)
        given->items[given->rank++] = labels->items[axis];
    }
  }
  return VF_OK;
}

void vf_split_frame(vf_labels *looped, vf_labels *inner, const vf_labels *frame,
                    const vf_labels *given) {
  looped->rank = inner->rank = 0;
  for (int i = 0; i < given->rank; i++) inner->items[inner->rank++] = given->items[i];
  for (int axis = 0; axis < frame->rank; axis++) {
    const vf_label label = frame->items[axis];
    if (!label.dim)
      inner->items[inner->rank++] = label;
    else if (vf_find_dim(given, label.dim) == VF_NOT_FOUND)
      looped->items[looped->rank++] = label;
  }
}

static vf_status resolve_axis(vf_axis *resolved, const vf_labels *labels, const vf_param *param,
                              vf_axis given) {
  int axis;
  *resolved = given;
  if (given.kind == VF_AXIS_POSITION && vf_count_dims(labels) == 0) return VF_OK;
  VF_TRY(vf_find_axis(&axis, labels, given, param->added_axes, param->info.name));
  *resolved = vf_axis_at(axis);
  return VF_OK;
}

/* Flattening would take in the dims as well, unless there is just one axis to flatten. */
static vf_status resolve_one(vf_axis *axis, const vf_labels *labels, const vf_param *param) {
  if (axis->kind != VF_AXIS_FLATTEN) return resolve_axis(axis, labels, param, *axis);
  if (!param->is_own_dim || vf_count_dims(labels) == 0) return VF_OK;
  if (vf_count_positions(labels) != 1)
    return vf_error(VF_ERR_DIM_BIND, "%s is None (VF_FLATTEN), which cannot go with the dims %s",
                    param->info.name, vf_show_dims(labels).text);
  *axis = vf_axis_at(-1);
  return VF_OK;
}

static vf_status resolve_list(vf_value *value, vf_axis *items, const vf_labels *labels,
                              const vf_param *param) {
  const int bound = vf_count_dims(labels), rank = labels->rank + param->added_axes;
  if (value->axes.count == -1 && bound > 0 && rank <= VF_MAX_RANK) {
    for (int axis = bound; axis < rank; axis++) items[axis - bound] = vf_axis_at(axis);
    value->axes = vf_axes_of(items, rank - bound);
    return VF_OK;
  }
  const vf_axes given = vf_axes_given(param, value);
  for (int64_t i = 0; i < given.count; i++)
    VF_TRY(resolve_axis(&items[i], labels, param, given.items[i]));
  if (given.count > 0) value->axes.items = items;
  return VF_OK;
}

vf_status vf_resolve_labels(vf_positional_args *resolved, const vf_labels *labels, const vf_op *op,
                            const vf_value *args) {
  for (int p = 0, list = 0; p < op->info.param_count; p++) {
    const vf_param *param = &op->params[p];
    vf_value *value = &resolved->values[p];
    *value = args[p];
    if (param->info.type == VF_TYPE_DIM) VF_TRY(resolve_one(&value->axis, labels, param));
    if (param->info.type == VF_TYPE_DIMS)
      VF_TRY(resolve_list(value, resolved->lists[list++], labels, param));
  }
  return VF_OK;
}

vf_status vf_explain_dims(vf_status status, const vf_labels *labels) {
  const bool about_axes = status == VF_ERR_AXIS || status == VF_ERR_SHAPE || status == VF_ERR_INDEX;
  if (!about_axes || vf_count_dims(labels) == 0) return status;
  return vf_error(status, "%s, where the dims %s count as the first axes", vf_last_error(),
                  vf_show_dims(labels).text);
}

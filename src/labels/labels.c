#include "labels/labels.h"

#include <inttypes.h>
#include <string.h>

#include "core/axes/axes.h"
#include "core/error.h"

int vf_count_dims(const vf_labels *labels) {
  int count = 0;
  for (int axis = 0; axis < labels->rank; axis++) count += labels->items[axis].dim != NULL;
  return count;
}

int vf_find_dim(const vf_labels *labels, const vf_dim *dim) {
  for (int axis = 0; dim && axis < labels->rank; axis++)
    if (labels->items[axis].dim == dim) return axis;
  return VF_NOT_FOUND;
}

int vf_find_name(const vf_labels *labels, const char *name) {
  for (int axis = 0; name && axis < labels->rank; axis++)
    if (labels->items[axis].name && strcmp(labels->items[axis].name, name) == 0) return axis;
  return VF_NOT_FOUND;
}

vf_status vf_check_distinct_names(const vf_labels *labels) {
  for (int axis = 0; axis < labels->rank; axis++) {
    const char *name = labels->items[axis].name;
    if (name && vf_find_name(labels, name) != axis)
      return vf_error(VF_ERR_NAME, "the result would have the name \"%s\" twice: %s", name,
                      vf_show_names(labels).text);
  }
  return VF_OK;
}

static vf_status find_position(int *axis, const vf_labels *labels, int64_t position, int added,
                               const char *what) {
  const int bound = vf_count_dims(labels), rank = labels->rank - bound + added;
  if (rank == 0)
    return vf_error(VF_ERR_AXIS, "%s is %" PRId64 ", but the tensor has no positional axis", what,
                    position);
  VF_TRY(vf_wrap_axis(&position, position, rank, what));
  *axis = bound + (int)position;
  return VF_OK;
}

vf_status vf_find_axis(int *axis, const vf_labels *labels, vf_axis given, int added,
                       const char *what) {
  if (given.kind == VF_AXIS_POSITION)
    return find_position(axis, labels, given.position, added, what);
  if (given.kind == VF_AXIS_NAME && given.name) {
    *axis = vf_find_name(labels, given.name);
    if (*axis != VF_NOT_FOUND) return VF_OK;
    return vf_error(VF_ERR_NAME, "%s is \"%.64s\", but the tensor's names are %s", what, given.name,
                    vf_show_names(labels).text);
  }
  if (given.kind == VF_AXIS_DIM && given.dim) {
    *axis = vf_find_dim(labels, given.dim);
    if (*axis != VF_NOT_FOUND) return VF_OK;
    return vf_error(VF_ERR_DIM_MISMATCH, "%s is the dim %.64s, but the tensor's dims are %s", what,
                    given.dim->name, vf_show_dims(labels).text);
  }
  return vf_error(VF_ERR_AXIS, "%s must be a position, a name or a dim", what);
}

vf_status vf_insert_label(vf_labels *labels, int axis, vf_label label) {
  if (labels->rank >= VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "the result would have more than %d axes and dims", VF_MAX_RANK);
  for (int i = labels->rank++; i > axis; i--) labels->items[i] = labels->items[i - 1];
  labels->items[axis] = label;
  return VF_OK;
}

void vf_remove_label(vf_labels *labels, int axis) {
  labels->rank--;
  for (int i = axis; i < labels->rank; i++) labels->items[i] = labels->items[i + 1];
}

void vf_permute_labels(vf_labels *result, const vf_labels *labels, const int *order, int rank) {
  result->rank = rank;
  for (int axis = 0; axis < rank; axis++) result->items[axis] = labels->items[order[axis]];
}

bool vf_order_dims_first(int *order, const vf_labels *labels) {
  int next_dim = 0, next_position = vf_count_dims(labels);
  bool moved = false;
  for (int axis = 0; axis < labels->rank; axis++) {
    const int place = labels->items[axis].dim ? next_dim++ : next_position++;
    order[place] = axis;
    moved |= place != axis;
  }
  return moved;
}

void vf_inherit_labels(vf_labels *result, const vf_labels *input, const vf_geometry *g) {
  vf_axis_set taken = 0;
  result->rank = g->rank;
  for (int axis = 0; axis < g->rank; axis++) {
    const int origin = g->origin[axis];
    const bool inherits = origin >= 0 && origin < input->rank && !vf_has_axis(taken, origin);
    result->items[axis] = inherits ? input->items[origin] : VF_NO_LABEL;
    if (inherits) taken |= (vf_axis_set)1 << origin;
  }
}

static vf_shown show(const vf_labels *labels, bool dims) {
  vf_shown shown;
  vf_text text = vf_text_in(shown.text, sizeof shown.text);
  vf_text_add(&text, "(");
  for (int axis = 0; axis < labels->rank; axis++) {
    const vf_label label = labels->items[axis];
    if ((label.dim != NULL) != dims) continue;
    const char *name = label.dim ? label.dim->name : label.name;
    vf_text_add(&text, "%s%s", text.length > 1 ? ", " : "", name ? name : "None");
  }
  vf_text_add(&text, ")");
  if (text.length >= text.capacity) memcpy(shown.text + text.capacity - 5, "...)", 5);
  return shown;
}

vf_shown vf_show_names(const vf_labels *labels) { return show(labels, false); }
vf_shown vf_show_dims(const vf_labels *labels) { return show(labels, true); }

#include "labels/frame.h"

#include "core/error.h"

vf_status vf_add_missing_dims(vf_labels *frame, const vf_labels *other) {
  int bound = vf_count_dims(frame);
  for (int axis = 0; axis < other->rank && other->items[axis].dim; axis++)
    if (vf_find_dim(frame, other->items[axis].dim) == VF_NOT_FOUND)
      VF_TRY(vf_insert_label(frame, bound++, other->items[axis]));
  return VF_OK;
}

static vf_status check_unifiable(const vf_labels *frame, const vf_labels *other) {
  for (int from_right = 1; from_right <= other->rank; from_right++) {
    const char *name = other->items[other->rank - from_right].name;
    const int place = frame->rank - from_right, found = vf_find_name(frame, name);
    const char *present = place >= 0 ? frame->items[place].name : NULL;
    if (!name || (found != VF_NOT_FOUND && found == place)) continue;
    if (present)
      return vf_error(VF_ERR_NAME,
                      "names %s and %s do not match from the right: \"%s\" meets \"%s\"",
                      vf_show_names(frame).text, vf_show_names(other).text, present, name);
    if (found != VF_NOT_FOUND)
      return vf_error(VF_ERR_NAME,
                      "names %s and %s have \"%s\" at different places from the right: line them "
                      "up with align_to",
                      vf_show_names(frame).text, vf_show_names(other).text, name);
  }
  return VF_OK;
}

vf_status vf_unify_names(vf_labels *frame, const vf_labels *other) {
  VF_TRY(check_unifiable(frame, other));
  const int bound = vf_count_dims(frame), positions = vf_count_positions(other);
  while (frame->rank - bound < positions) VF_TRY(vf_insert_label(frame, bound, VF_NO_LABEL));
  for (int from_right = 1; from_right <= positions; from_right++) {
    vf_label *label = &frame->items[frame->rank - from_right];
    if (!label->name) label->name = other->items[other->rank - from_right].name;
  }
  return VF_OK;
}

vf_status vf_check_name_order(const vf_labels *frame, const vf_labels *other, const char *what) {
  for (int axis = 0, last = 0; axis < other->rank; axis++) {
    const int found = vf_find_name(frame, other->items[axis].name);
    if (found == VF_NOT_FOUND) continue;
    if (found < last)
      return vf_error(VF_ERR_NAME,
                      "%s has the names %s, which the input has in the order %s: line them up with "
                      "align_to",
                      what, vf_show_names(other).text, vf_show_names(frame).text);
    last = found;
  }
  return VF_OK;
}

vf_status vf_check_has_dims(const vf_labels *frame, const char *frame_what, const vf_labels *other,
                            const char *other_what) {
  for (int axis = 0; axis < other->rank; axis++) {
    const vf_dim *dim = other->items[axis].dim;
    if (dim && vf_find_dim(frame, dim) == VF_NOT_FOUND)
      return vf_error(VF_ERR_DIM_MISMATCH, "%s has the dim %.64s, but the dims of %s are %s",
                      other_what, dim->name, frame_what, vf_show_dims(frame).text);
  }
  return VF_OK;
}

vf_status vf_align(vf_tensor **result, const vf_tensor *tensor, const vf_labels *frame) {
  if (!tensor->labels && tensor->rank == frame->rank) {
    *result = vf_retain(tensor);
    return VF_OK;
  }
  vf_labels own;
  vf_labels_of(&own, tensor);
  vf_geometry g;
  g.rank = frame->rank;
  g.offset = tensor->offset;
  for (int axis = g.rank - 1, position = tensor->rank; axis >= 0; axis--) {
    const vf_dim *dim = frame->items[axis].dim;
    int from = vf_find_dim(&own, dim);
    if (!dim && position > tensor->bound) from = --position;
    g.sizes[axis] = from == VF_NOT_FOUND ? 1 : tensor->sizes[from];
    g.strides[axis] = from == VF_NOT_FOUND ? 0 : tensor->strides[from];
  }
  return vf_view_of(result, tensor, &g);
}

static int position_before(const vf_labels *frame, int axis) {
  while (frame->items[--axis].dim) continue;
  return axis;
}

vf_status vf_unalign(vf_tensor **result, vf_tensor *aligned, const vf_labels *frame,
                     const vf_labels *own) {
  vf_geometry g;
  bool moves = own->rank != frame->rank;
  vf_geometry_of(&g, aligned);
  g.rank = own->rank;
  for (int axis = g.rank - 1, position = frame->rank; axis >= 0; axis--) {
    const vf_dim *dim = own->items[axis].dim;
    if (!dim) position = position_before(frame, position);
    const int from = dim ? vf_find_dim(frame, dim) : position;
    g.sizes[axis] = aligned->sizes[from];
    g.strides[axis] = aligned->strides[from];
    moves |= from != axis;
  }
  if (!moves) return vf_label_result(result, aligned, own);
  vf_tensor *view;
  const vf_status status = vf_view_of(&view, aligned, &g);
  vf_release(aligned);
  return status == VF_OK ? vf_label_result(result, view, own) : status;
}

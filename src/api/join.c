/* Copying tensors into one: cat, and stack, which is cat along an axis that none of them has. */
#include <inttypes.h>
#include <string.h>

#include "backends/placed.h"
#include "core/axes/name.h"
#include "core/error.h"
#include "labels/frame.h"

typedef struct joining {
  vf_tensor_list tensors;
  vf_labels frame; /* the dims and names of all the tensors together */
  vf_dtype dtype;
  int axis;    /* of the frame, along which the tensors follow each other */
  bool stacks; /* that axis is new */
  vf_size_log size_log;
} joining;

/* Marks the axis that stack adds. No tensor has this dim, so vf_align gives each one a new axis. */
static vf_dim new_axis = {.size = 1};

static vf_status build_frame(joining *j) {
  VF_TRY(vf_check_list("tensors", j->tensors.items, j->tensors.count));
  if (j->tensors.count == 0) return vf_error(VF_ERR_ARGUMENT, "there must be at least one tensor");
  for (int64_t i = 0; i < j->tensors.count; i++) {
    const vf_tensor *tensor = j->tensors.items[i];
    vf_labels labels;
    if (!tensor) return vf_error(VF_ERR_ARGUMENT, "tensors[%" PRId64 "] is NULL", i);
    VF_TRY(vf_check_same_backend(j->tensors.items[0], tensor, "another of the tensors"));
    vf_labels_of(&labels, tensor);
    VF_TRY(vf_add_missing_dims(&j->frame, &labels));
    VF_TRY(vf_unify_names(&j->frame, &labels));
    j->dtype = vf_promote_dtypes(j->dtype, tensor->dtype);
  }
  return VF_OK;
}

/* The joined axis among a tensor's positional ones; negative if it is new or a dim. */
static int joined_position(const joining *j) {
  return j->stacks ? -1 : j->axis - vf_count_dims(&j->frame);
}

/* As in PyTorch, a tensor of shape [0] may be joined with any others, and adds nothing. */
static bool is_skipped(const joining *j, const vf_tensor *tensor) {
  return joined_position(j) >= 0 && vf_rank(tensor) == 1 && vf_size(tensor, 0) == 0;
}

static int64_t length_of(const joining *j, const vf_tensor *tensor) {
  const vf_dim *dim = j->frame.items[j->axis].dim;
  return dim ? dim->size : vf_size(tensor, joined_position(j));
}

static vf_status check_shape(const joining *j, int64_t index, int64_t model) {
  const vf_ints first = vf_sizes(j->tensors.items[model]), own = vf_sizes(j->tensors.items[index]);
  bool same = own.count == first.count;
  for (int i = 0; same && i < own.count; i++)
    same = own.items[i] == first.items[i] || i == joined_position(j);
  if (same) return VF_OK;
  return vf_error(VF_ERR_SHAPE,
                  "tensors[%" PRId64 "] has shape %s, but tensors[%" PRId64 "] has %s", index,
                  vf_show_ints(own).text, model, vf_show_ints(first).text);
}

static vf_status measure(vf_shape *shape, const joining *j) {
  int64_t total = 0, model = 0;
  while (model < j->tensors.count - 1 && is_skipped(j, j->tensors.items[model])) model++;
  for (int64_t i = model; i < j->tensors.count; i++) {
    if (is_skipped(j, j->tensors.items[i])) continue;
    VF_TRY(check_shape(j, i, model));
    if (!vf_checked_add(&total, total, length_of(j, j->tensors.items[i])))
      return vf_error(VF_ERR_SHAPE, "the joined axis would be longer than 2^63 - 1");
  }
  shape->rank = j->frame.rank;
  for (int axis = 0, position = 0; axis < shape->rank; axis++) {
    const vf_dim *dim = j->frame.items[axis].dim;
    shape->items[axis] = dim ? dim->size : vf_size(j->tensors.items[model], position++);
  }
  shape->items[j->axis] = total;
  return VF_OK;
}

/* Writes one tensor from `start` on. It is repeated along the dims that it lacks. */
static vf_status write_part(vf_tensor *whole, const joining *j, const vf_tensor *tensor,
                            int64_t start) {
  vf_geometry g;
  vf_tensor *part = NULL, *aligned = NULL;
  vf_geometry_of(&g, whole);
  VF_TRY(vf_geometry_slice(NULL, &g, j->axis, start, length_of(j, tensor), 1));
  vf_status status = vf_view_of(&part, whole, &g);
  if (status == VF_OK) status = vf_align(&aligned, tensor, &j->frame);
  if (status == VF_OK) status = vf_placed_write(part, aligned);
  vf_release(part);
  vf_release(aligned);
  return status;
}

/* The joined axis gets `label`. */
static vf_status join(vf_tensor **result, joining *j, vf_label label) {
  vf_shape shape;
  vf_tensor *whole;
  const int place = vf_find_dim(&j->frame, label.dim);
  if (label.dim && place != VF_NOT_FOUND && place != j->axis)
    return vf_error(VF_ERR_DIM_BIND, "a tensor has the dim %.64s already", label.dim->name);
  VF_TRY(measure(&shape, j));
  if (label.dim) VF_TRY(vf_bind_size(&j->size_log, label.dim, shape.items[j->axis]));
  VF_TRY(vf_placed_empty(&whole, j->dtype, vf_items_of(&shape), j->tensors.items[0]));
  vf_status status = VF_OK;
  for (int64_t i = 0, start = 0; i < j->tensors.count && status == VF_OK; i++) {
    if (is_skipped(j, j->tensors.items[i])) continue;
    status = write_part(whole, j, j->tensors.items[i], start);
    start += length_of(j, j->tensors.items[i]);
  }
  j->frame.items[j->axis] = label;
  if (status == VF_OK) return vf_label_result(result, whole, &j->frame);
  vf_release(whole);
  return status;
}

static vf_status stack(vf_tensor **result, joining *j, vf_axis axis) {
  vf_label label = VF_NO_LABEL;
  VF_TRY(build_frame(j));
  j->axis = vf_count_dims(&j->frame);
  if (axis.kind == VF_AXIS_DIM && axis.dim) {
    label.dim = (vf_dim *)axis.dim;
    j->axis = 0;
  } else if (axis.kind == VF_AXIS_NAME && axis.name &&
             vf_find_name(&j->frame, axis.name) == VF_NOT_FOUND) {
    VF_TRY(vf_check_name(axis.name, strlen(axis.name)));
    label.name = axis.name;
  } else {
    VF_TRY(vf_find_axis(&j->axis, &j->frame, axis, 1, "axis"));
  }
  VF_TRY(vf_insert_label(&j->frame, j->axis, (vf_label){&new_axis, NULL}));
  return join(result, j, label);
}

vf_status vf_stack_at(vf_tensor **result, vf_tensor_list tensors, vf_axis axis) {
  VF_REQUIRE(result);
  joining j = {.tensors = tensors, .stacks = true};
  return vf_blame("stack", vf_undo_sizes_on_failure(&j.size_log, stack(result, &j, axis)));
}

vf_status vf_stack(vf_tensor **result, vf_tensor_list tensors, vf_dim *dim) {
  VF_REQUIRE(result);
  VF_REQUIRE(dim);
  return vf_stack_at(result, tensors, VF_AXIS(dim));
}

/* Without a `dim`, the joined axis keeps its name. */
static vf_status cat(vf_tensor **result, joining *j, vf_axis axis, vf_dim *dim) {
  VF_TRY(build_frame(j));
  VF_TRY(vf_find_axis(&j->axis, &j->frame, axis, 0, "axis"));
  const vf_label old = j->frame.items[j->axis];
  if (old.dim && !dim)
    return vf_error(VF_ERR_DIM_BIND,
                    "the dim %.64s keeps its size, so the joined axis needs a new dim",
                    old.dim->name);
  return join(result, j, dim ? (vf_label){dim, NULL} : old);
}

vf_status vf_cat_at(vf_tensor **result, vf_tensor_list tensors, vf_axis axis) {
  VF_REQUIRE(result);
  return vf_blame("cat", cat(result, &(joining){.tensors = tensors}, axis, NULL));
}

vf_status vf_cat(vf_tensor **result, vf_tensor_list tensors, vf_axis axis, vf_dim *dim) {
  VF_REQUIRE(result);
  VF_REQUIRE(dim);
  joining j = {.tensors = tensors};
  return vf_blame("cat", vf_undo_sizes_on_failure(&j.size_log, cat(result, &j, axis, dim)));
}

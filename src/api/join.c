/* Copying tensors into one: cat, and stack, which is cat along an axis that none of them has.
 * Their gradients cut the same parts out again. */
#include <inttypes.h>
#include <string.h>

#include "api/add_through.h"
#include "api/gradient.h"
#include "backends/placed.h"
#include "core/axes/name.h"
#include "core/error.h"
#include "core/memory.h"
#include "labels/frame.h"

typedef struct joining {
  vf_tensor_list tensors;
  vf_labels frame; /* the dims and names of all the tensors together */
  vf_dtype dtype;
  int axis;       /* of the frame, along which the tensors follow each other */
  bool stacks;    /* that axis is new */
  vf_label label; /* which that axis gets */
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

/* ---- The joined axis ---- */

static vf_status plan_stack(joining *j, vf_axis axis) {
  j->stacks = true;
  VF_TRY(build_frame(j));
  j->axis = vf_count_dims(&j->frame);
  if (axis.kind == VF_AXIS_DIM && axis.dim) {
    j->label.dim = (vf_dim *)axis.dim;
    j->axis = 0;
  } else if (axis.kind == VF_AXIS_NAME && axis.name &&
             vf_find_name(&j->frame, axis.name) == VF_NOT_FOUND) {
    VF_TRY(vf_check_name(axis.name, strlen(axis.name)));
    j->label.name = axis.name;
  } else {
    VF_TRY(vf_find_axis(&j->axis, &j->frame, axis, 1, "axis"));
  }
  return vf_insert_label(&j->frame, j->axis, (vf_label){&new_axis, NULL});
}

/* Without a `dim`, the joined axis keeps its name. */
static vf_status plan_cat(joining *j, vf_axis axis, vf_dim *dim) {
  VF_TRY(build_frame(j));
  VF_TRY(vf_find_axis(&j->axis, &j->frame, axis, 0, "axis"));
  const vf_label old = j->frame.items[j->axis];
  if (old.dim && !dim)
    return vf_error(VF_ERR_DIM_BIND,
                    "the dim %.64s keeps its size, so the joined axis needs a new dim",
                    old.dim->name);
  j->label = dim ? (vf_label){dim, NULL} : old;
  return VF_OK;
}

/* ---- The whole and its parts ---- */

/* An uninitialised bare tensor with the axes of the frame. */
static vf_status make_whole(vf_tensor **whole, joining *j, vf_dtype dtype) {
  vf_shape shape;
  vf_dim *dim = j->label.dim;
  const int place = vf_find_dim(&j->frame, dim);
  if (dim && place != VF_NOT_FOUND && place != j->axis)
    return vf_error(VF_ERR_DIM_BIND, "a tensor has the dim %.64s already", dim->name);
  VF_TRY(measure(&shape, j));
  if (dim) VF_TRY(vf_bind_size(&j->size_log, dim, shape.items[j->axis]));
  return vf_placed_empty(whole, dtype, vf_items_of(&shape), j->tensors.items[0]);
}

static vf_status label_whole(vf_tensor **result, const joining *j, vf_tensor *whole) {
  vf_labels labels = j->frame;
  labels.items[j->axis] = j->label;
  return vf_label_result(result, vf_retain(whole), &labels);
}

/* Copies between a tensor and its part of the whole, in one direction or the other. Both are bare,
 * and `aligned` has size 1 along the dims that the tensor lacks. */
typedef vf_status transfer_fn(vf_tensor *part, vf_tensor *aligned);

static vf_status transfer_part(vf_tensor *whole, const joining *j, const vf_tensor *tensor,
                               int64_t start, transfer_fn *transfer) {
  vf_geometry g;
  vf_tensor *part = NULL, *aligned = NULL;
  vf_geometry_of(&g, whole);
  VF_TRY(vf_geometry_slice(NULL, &g, j->axis, start, length_of(j, tensor), 1));
  vf_status status = vf_view_of(&part, whole, &g);
  if (status == VF_OK) status = vf_align(&aligned, tensor, &j->frame);
  if (status == VF_OK) status = transfer(part, aligned);
  vf_release(part);
  vf_release(aligned);
  return status;
}

static vf_status transfer_parts(vf_tensor *whole, const joining *j, vf_tensor_list tensors,
                                transfer_fn *transfer) {
  for (int64_t i = 0, start = 0; i < tensors.count; i++) {
    if (is_skipped(j, tensors.items[i])) continue;
    VF_TRY(transfer_part(whole, j, tensors.items[i], start, transfer));
    start += length_of(j, tensors.items[i]);
  }
  return VF_OK;
}

/* ---- Joining ---- */

/* A tensor is repeated along the dims that it lacks. */
static vf_status write_part(vf_tensor *part, vf_tensor *aligned) {
  return vf_placed_write(part, aligned);
}

/* `status` is that of the plan. */
static vf_status join(vf_tensor **result, joining *j, vf_status status) {
  vf_tensor *whole = NULL;
  if (status == VF_OK) status = make_whole(&whole, j, j->dtype);
  if (status == VF_OK) status = transfer_parts(whole, j, j->tensors, write_part);
  if (status == VF_OK) status = label_whole(result, j, whole);
  vf_release(whole);
  return vf_undo_sizes_on_failure(&j->size_log, status);
}

vf_status vf_stack_at(vf_tensor **result, vf_tensor_list tensors, vf_axis axis) {
  VF_REQUIRE(result);
  joining j = {.tensors = tensors};
  return vf_blame("stack", join(result, &j, plan_stack(&j, axis)));
}

vf_status vf_stack(vf_tensor **result, vf_tensor_list tensors, vf_dim *dim) {
  VF_REQUIRE(result);
  VF_REQUIRE(dim);
  return vf_stack_at(result, tensors, VF_AXIS(dim));
}

vf_status vf_cat_at(vf_tensor **result, vf_tensor_list tensors, vf_axis axis) {
  VF_REQUIRE(result);
  joining j = {.tensors = tensors};
  return vf_blame("cat", join(result, &j, plan_cat(&j, axis, NULL)));
}

vf_status vf_cat(vf_tensor **result, vf_tensor_list tensors, vf_axis axis, vf_dim *dim) {
  VF_REQUIRE(result);
  VF_REQUIRE(dim);
  joining j = {.tensors = tensors};
  return vf_blame("cat", join(result, &j, plan_cat(&j, axis, dim)));
}

/* ---- Gradients ---- */

/* A gradient is summed over the dims that its tensor lacks. */
static vf_status add_part(vf_tensor *part, vf_tensor *aligned) {
  vf_geometry g;
  vf_tensor *repeated;
  vf_geometry_of(&g, aligned);
  for (int axis = 0; axis < g.rank; axis++) g.sizes[axis] = part->sizes[axis];
  VF_TRY(vf_view_of(&repeated, aligned, &g));
  const vf_status status = vf_add_through(repeated, part);
  vf_release(repeated);
  return status;
}

static vf_status make_zeros(vf_tensor_list *zeros, vf_tensor_list like) {
  zeros->items = vf_allocate_zeroed(like.count, sizeof(vf_tensor *));
  if (!zeros->items) return VF_ERR_NOMEM;
  zeros->count = like.count;
  for (int64_t i = 0; i < like.count; i++) {
    VF_TRY(vf_empty_like(&zeros->items[i], like.items[i], vf_gradient_dtype(like.items[i])));
    VF_TRY(vf_fill_(zeros->items[i], vf_scalar_int(0)));
  }
  return VF_OK;
}

/* `status` is that of the plan. */
static vf_status cut_apart(vf_tensor_list *grads, joining *j, const vf_tensor *grad,
                           vf_status status) {
  vf_tensor *whole = NULL, *labelled = NULL;
  vf_tensor_list made = {NULL, 0};
  if (status == VF_OK) status = make_whole(&whole, j, vf_gradient_dtype(grad));
  if (status == VF_OK) status = label_whole(&labelled, j, whole);
  if (status == VF_OK) status = vf_copy_grad(labelled, grad);
  if (status == VF_OK) status = make_zeros(&made, j->tensors);
  if (status == VF_OK) status = transfer_parts(whole, j, made, add_part);
  if (status == VF_OK)
    *grads = made;
  else
    vf_tensor_list_release(&made);
  vf_release(labelled);
  vf_release(whole);
  return vf_undo_sizes_on_failure(&j->size_log, status);
}

vf_status vf_stack_backward(vf_tensor_list *grads, vf_tensor_list tensors, const vf_tensor *grad,
                            vf_axis axis) {
  VF_REQUIRE(grads);
  VF_REQUIRE(grad);
  joining j = {.tensors = tensors};
  return vf_blame("stack_backward", cut_apart(grads, &j, grad, plan_stack(&j, axis)));
}

vf_status vf_cat_backward(vf_tensor_list *grads, vf_tensor_list tensors, const vf_tensor *grad,
                          vf_axis axis, vf_dim *dim) {
  VF_REQUIRE(grads);
  VF_REQUIRE(grad);
  joining j = {.tensors = tensors};
  return vf_blame("cat_backward", cut_apart(grads, &j, grad, plan_cat(&j, axis, dim)));
}

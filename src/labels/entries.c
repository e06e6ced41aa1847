#include "labels/entries.h"

#include <string.h>

#include "core/error.h"
#include "engine/library/backward.h"
#include "engine/nests/brackets.h"
#include "engine/nests/lengths.h"

/* No tensor is bound to this, so vf_align makes an axis of size 1 in its place. */
static vf_dim padding;

static const vf_brackets *brackets_of(const vf_op *op, int p) {
  int operand = 0;
  for (; p != VF_SELF; p--) operand += op->params[p].info.type == VF_TYPE_TENSOR;
  return &op->axes->tensors[operand];
}

bool vf_is_like_result(const vf_op *op, int p) { return brackets_of(op, p)->like_result; }

static int count_params(const vf_entries *e) { return e->request->op->info.param_count; }

/* ---- The entries of one tensor ---- */

/* A tensor's labels, among which `count` from `first` on are its entries. */
typedef struct bracketed {
  const vf_brackets *brackets;
  vf_labels labels;
  int first, count;
} bracketed;

/* A tensor that lacks the given dim has its first positional axis in that place. One that is too
 * short to reach `dim` has no entry, which counts as one of size 1. */
static void locate_at_dim(bracketed *b, const vf_entries *e, const vf_tensor *tensor) {
  const int bound_at = vf_find_dim(&b->labels, e->given);
  if (bound_at != VF_NOT_FOUND)
    b->first = bound_at;
  else if (e->given || vf_rank(tensor) == 1)
    b->first = tensor->bound;
  else if (vf_rank(tensor) > e->after_dim)
    b->first = tensor->rank - 1 - e->after_dim;
  else
    b->count = 0;
}

/* False if the call has no such tensor. */
static bool locate(bracketed *b, const vf_entries *e, int p) {
  const vf_tensor *tensor = vf_tensor_at(e->request, p);
  if (!tensor) return false;
  b->brackets = brackets_of(e->request->op, p);
  vf_labels_of(&b->labels, tensor);
  b->count = b->brackets->rank;
  b->first = tensor->rank - b->count;
  if (b->count > 0 && e->request->op->axes->at_dim) locate_at_dim(b, e, tensor);
  return true;
}

static bool is_entry(const bracketed *b, int axis) {
  return axis >= b->first && axis < b->first + b->count;
}

static void leading_labels(vf_labels *leading, const bracketed *b) {
  *leading = b->labels;
  for (int i = 0; i < b->count; i++) vf_remove_label(leading, b->first);
}

/* ---- Finding `dim` ---- */

/* The tensor among whose positional axes `dim` counts: the longest with an entry, if any has one.
 * A tensor of one axis is the last resort also for a name, since it says nothing of the place. */
static const vf_tensor *longest_with_entry(const vf_entries *e, vf_axis dim) {
  const vf_tensor *longest = NULL;
  for (int p = VF_SELF; p < count_params(e); p++) {
    const vf_tensor *tensor = vf_tensor_at(e->request, p);
    if (!tensor || brackets_of(e->request->op, p)->rank == 0) continue;
    vf_labels labels;
    vf_labels_of(&labels, tensor);
    const bool counts = dim.kind == VF_AXIS_NAME ? vf_find_name(&labels, dim.name) != VF_NOT_FOUND
                                                 : !vf_is_like_result(e->request->op, p);
    if (counts && (!longest || vf_rank(tensor) > vf_rank(longest))) longest = tensor;
  }
  return longest;
}

/* The positional axes of the plan's input, with `dim` among them. */
static int count_with_dim(const vf_entries *e) {
  const vf_tensor *longest = longest_with_entry(e, vf_axis_at(0));
  int count = longest ? vf_rank(longest) : 1;
  for (int p = VF_SELF; !longest && p < count_params(e); p++) {
    const vf_tensor *tensor = vf_tensor_at(e->request, p);
    if (tensor && !vf_is_like_result(e->request->op, p))
      count = (int)vf_greater(count, vf_rank(tensor) + 1);
  }
  return (int)vf_lesser(count, VF_MAX_RANK);
}

static vf_status find_named_dim(vf_entries *e, vf_axis dim) {
  const vf_tensor *tensor = longest_with_entry(e, dim);
  vf_labels labels;
  int axis;
  vf_labels_of(&labels, tensor ? tensor : e->request->self);
  VF_TRY(vf_find_axis(&axis, &labels, dim, 0, "dim"));
  if (!tensor || (vf_rank(tensor) == 1 && count_with_dim(e) > 1))
    return vf_error(VF_ERR_NAME,
                    "dim is \"%.64s\", but the axis that it stands for in the longest "
                    "tensor with an entry must have that name",
                    dim.name);
  e->after_dim = labels.rank - 1 - axis;
  return VF_OK;
}

static vf_status find_dim(vf_entries *e, vf_axis dim) {
  vf_value axis;
  if (dim.kind == VF_AXIS_NAME) return find_named_dim(e, dim);
  if (dim.kind == VF_AXIS_DIM && dim.dim) {
    e->given = dim.dim;
    return VF_OK;
  }
  VF_TRY(vf_take_dim(&axis, "dim", dim, count_with_dim(e)));
  e->after_dim = count_with_dim(e) - 1 - (int)axis.integer;
  return VF_OK;
}

static vf_axis own_dim(const vf_request *request) {
  int p = 0;
  while (!request->op->params[p].is_own_dim) p++;
  return request->args[p].axis;
}

/* ---- The frame ---- */

/* Without this check, dims would be taken for the entries that a tensor lacks. */
static vf_status check_entries(const vf_entries *e, int p) {
  const vf_op *op = e->request->op;
  const vf_tensor *tensor = vf_tensor_at(e->request, p);
  const char *name = p == VF_SELF ? op->info.self_name : op->params[p].info.name;
  vf_labels labels;
  vf_labels_of(&labels, tensor);
  if (!e->given || vf_find_dim(&labels, e->given) == VF_NOT_FOUND)
    return vf_check_entries(name, brackets_of(op, p), vf_sizes(tensor));
  if (brackets_of(op, p)->rank > 0) return VF_OK;
  return vf_error(VF_ERR_DIM_MISMATCH,
                  "%s has the dim %.64s, but its brackets have no entry for it", name,
                  e->given->name);
}

/* Adds the leading axes of tensor `p` to the frame. Without `may_grow` it adds no positional axis:
 * a tensor that has too many is left for the plan to refuse. */
static vf_status add_leading(vf_entries *e, int p, bool may_grow) {
  bracketed b;
  vf_labels own;
  VF_TRY(check_entries(e, p));
  if (!locate(&b, e, p)) return VF_OK;
  leading_labels(&own, &b);
  VF_TRY(vf_add_missing_dims(&e->leading, &b.labels));
  if (!may_grow && vf_count_positions(&own) > vf_count_positions(&e->leading)) return VF_OK;
  return vf_unify_names(&e->leading, &own);
}

/* The name of `dim` in the frame: the one that was given, or else the first that an entry has. */
static const char *name_of_dim(const vf_entries *e) {
  const vf_axis dim = own_dim(e->request);
  const char *name = dim.kind == VF_AXIS_NAME ? dim.name : NULL;
  bracketed b;
  for (int p = VF_SELF; !name && p < count_params(e); p++)
    if (locate(&b, e, p) && b.count > 0) name = b.labels.items[b.first].name;
  return name;
}

vf_status vf_find_entries(vf_entries *entries, vf_labels *frame, const vf_request *request) {
  const vf_op *op = request->op;
  *entries = (vf_entries){.request = request, .after_dim = -1};
  if (op->axes->at_dim) VF_TRY(find_dim(entries, own_dim(request)));
  const bool is_fixed = entries->after_dim >= 0;
  if (is_fixed)
    entries->leading.rank = (int)vf_greater(count_with_dim(entries) - 1, entries->after_dim);
  for (int like_results = 0; like_results < 2; like_results++)
    for (int p = VF_SELF; p < op->info.param_count; p++)
      if (vf_tensor_at(request, p) && vf_is_like_result(op, p) == like_results)
        VF_TRY(add_leading(entries, p, !like_results && !is_fixed));
  *frame = entries->leading;
  if (!is_fixed) return VF_OK;
  return vf_insert_label(frame, frame->rank - entries->after_dim,
                         (vf_label){NULL, name_of_dim(entries)});
}

/* ---- Lining a tensor up ---- */

/* What a tensor with an entry has in the place of `dim`. */
static vf_label axis_at_dim(const bracketed *b) {
  return (vf_label){b->count > 0 ? b->labels.items[b->first].dim : &padding, NULL};
}

/* Every leading axis gets a place, so that no tensor is left with one axis, which would lie along
 * `dim`. Those that the frame has no room for come first. */
vf_status vf_add_entry_axes(vf_labels *axes, const vf_entries *entries, const vf_labels *inner,
                            int p) {
  bracketed b;
  vf_labels own;
  if (!locate(&b, entries, p)) return VF_OK;
  leading_labels(&own, &b);
  int lacking = vf_count_positions(&entries->leading) - vf_count_positions(&own);
  for (; lacking < 0; lacking++) VF_TRY(vf_insert_label(axes, axes->rank, VF_NO_LABEL));
  for (int axis = 0; axis < inner->rank; axis++) {
    vf_label label = {inner->items[axis].dim, NULL};
    const bool is_dim =
        label.dim ? label.dim == entries->given : inner->rank - 1 - axis == entries->after_dim;
    if (is_dim && b.brackets->rank == 0) continue;
    if (is_dim)
      label = axis_at_dim(&b);
    else if (!label.dim && lacking-- > 0)
      label.dim = &padding;
    VF_TRY(vf_insert_label(axes, axes->rank, label));
  }
  for (int entry = 0; !entries->request->op->axes->at_dim && entry < b.count; entry++)
    VF_TRY(vf_insert_label(axes, axes->rank, VF_NO_LABEL));
  return VF_OK;
}

/* ---- Results ---- */

/* The label that a tensor has on an entry of other brackets, if it has that entry too. */
static vf_label label_in(const vf_entries *e, int p, const vf_brackets *brackets, int entry) {
  bracketed b;
  if (!locate(&b, e, p)) return VF_NO_LABEL;
  for (int own = 0; own < b.count; own++)
    if (vf_same_entry(b.brackets, own, brackets, entry)) return b.labels.items[b.first + own];
  return VF_NO_LABEL;
}

static vf_status unify_entry(vf_label *label, const vf_entries *e, const vf_brackets *brackets,
                             int entry) {
  *label = VF_NO_LABEL;
  for (int p = VF_SELF; p < count_params(e); p++) {
    const vf_label own = label_in(e, p, brackets, entry);
    if (own.name && label->name && strcmp(own.name, label->name) != 0)
      return vf_error(VF_ERR_NAME, "the axis %s has the name \"%s\", but in %s the name \"%s\"",
                      vf_show_entry(e->request->op->axes, brackets, entry).text, label->name,
                      e->request->op->params[p].info.name, own.name);
    if (own.dim || (own.name && !label->dim)) *label = own;
  }
  return VF_OK;
}

/* An entry at `dim` that is new keeps the name of that axis, as in an op with a `length`. */
vf_status vf_label_entries(vf_labels *labels, const vf_entries *entries, const vf_plan *plan,
                           int result) {
  const vf_brackets *brackets = &plan->op->axes->tensors[plan->operand_count + result];
  const int first = plan->axes ? vf_entry_dim(plan) : labels->rank - brackets->rank;
  for (int entry = 0; entry < brackets->rank; entry++) {
    vf_label shared, *label = &labels->items[first + entry];
    VF_TRY(unify_entry(&shared, entries, brackets, entry));
    if (shared.dim || shared.name || label->dim) *label = shared;
  }
  return vf_check_distinct_names(labels);
}

static const char *first_name_of(const vf_entries *e, const vf_brackets *brackets, int entry) {
  const char *name = NULL;
  for (int p = VF_SELF; !name && p < count_params(e); p++)
    name = label_in(e, p, brackets, entry).name;
  return name;
}

void vf_name_gradient(vf_labels *labels, const vf_entries *entries, int p) {
  bracketed b;
  if (!locate(&b, entries, p)) return;
  int leading = entries->leading.rank;
  for (int axis = labels->rank - 1; axis >= 0 && !labels->items[axis].dim; axis--) {
    const char *name = is_entry(&b, axis) ? first_name_of(entries, b.brackets, axis - b.first)
                       : leading > 0      ? entries->leading.items[--leading].name
                                          : NULL;
    if (!labels->items[axis].name && vf_find_name(labels, name) == VF_NOT_FOUND)
      labels->items[axis].name = name;
  }
}

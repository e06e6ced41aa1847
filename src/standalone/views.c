#include "standalone/views.h"

#include "core/tensor/overlap.h"
#include "views/view.h"

/* Whether a view that failed would succeed on a row-major copy. If not, the message is that of the
 * second attempt, in which the strides cannot be at fault. */
static bool needs_a_copy(const vf_tensor *self, const vf_value *args, int64_t piece) {
  vf_geometry g;
  vf_geometry_of(&g, self);
  vf_row_major_strides(g.strides, vf_all_sizes(self));
  return vf_apply_view(&g, vf_current_host()->op, args, piece) == VF_OK;
}

/* A formula may reorder axes before it joins them, so no copy of self need help. */
static bool fails_to_join(const vf_tensor *self, const vf_value *args) {
  vf_geometry g;
  vf_geometry_of(&g, self);
  return vf_apply_view_apart(&g, vf_current_host()->op, args) == VF_OK;
}

static vf_status refuse_copy(const vf_tensor *self, const vf_value *args, int64_t piece) {
  if (!vf_current_host()->op->axes && needs_a_copy(self, args, piece))
    return vf_error(VF_ERR_UNSUPPORTED, "these strides need a copy: make the tensor contiguous");
  if (vf_current_host()->op->axes && fails_to_join(self, args))
    return vf_error(VF_ERR_UNSUPPORTED, "%s, and a view here never copies", vf_last_error());
  return VF_ERR_SHAPE;
}

static vf_status take_base(vf_tensor **base, const char *name, const vf_own_tensor *own) {
  VF_TRY(vf_require_tensor(base, name, own));
  if (vf_current_host()->op->axes) vf_drop_leading_padding(base, 1, 1);
  return VF_OK;
}

/* The view's sizes and strides are in `g`. */
static vf_status find_view(vf_array *view, vf_geometry *g, const vf_tensor *self,
                           const vf_value *args, int64_t piece) {
  const vf_op *op = vf_current_host()->op;
  vf_geometry_of(g, self);
  const vf_status status = vf_apply_view(g, op, args, piece);
  if (status == VF_ERR_SHAPE && op->view.may_copy) return refuse_copy(self, args, piece);
  VF_TRY(status);
  VF_TRY(vf_check_inside(g, self->storage->length));
  *view = (vf_array){self->storage->data, self->dtype, g->rank, g->sizes, g->strides};
  if (g->offset < self->storage->length) view->data += g->offset * vf_item_bytes(self->dtype);
  return VF_OK;
}

vf_status vf_give_view(vf_own_tensor *result, const vf_own_tensor *self, const vf_value *args,
                       int64_t piece) {
  vf_tensor *input;
  vf_geometry g;
  vf_array view;
  VF_TRY(take_base(&input, "self", self));
  VF_TRY(find_view(&view, &g, input, args, piece));
  return vf_give_tensor(result, "the view", view);
}

vf_status vf_give_count(int64_t *count, const vf_own_tensor *self, const vf_value *args) {
  vf_tensor *input;
  vf_view_plan plan;
  if (!count) return vf_error(VF_ERR_ARGUMENT, "the place for the count is NULL");
  VF_TRY(vf_require_tensor(&input, "self", self));
  vf_geometry_of(&plan.room, input);
  VF_TRY(vf_plan_list(&plan, &plan.room, vf_current_host()->op, args));
  *count = plan.pieces;
  return VF_OK;
}

static vf_status check_apart(const vf_tensor *result, const vf_tensor *other, const char *name) {
  if (!vf_may_overlap(result, other)) return VF_OK;
  return vf_error(VF_ERR_OVERLAP, "the memory of result and %s overlaps", name);
}

static vf_status check_inversion(const vf_tensor *result, const vf_tensor *base,
                                 const vf_tensor *values, vf_array view) {
  const vf_ints sizes = vf_ints_of(view.sizes, view.rank);
  if (!vf_same_ints(vf_all_sizes(result), vf_all_sizes(base)))
    return vf_error(VF_ERR_SHAPE, "result has shape %s, but must have the base's, %s",
                    vf_show_ints(vf_all_sizes(result)).text, vf_show_ints(vf_all_sizes(base)).text);
  if (!vf_broadcasts_to(vf_all_sizes(values), sizes))
    return vf_error(VF_ERR_SHAPE, "values has shape %s, which does not broadcast to %s",
                    vf_show_ints(vf_all_sizes(values)).text, vf_show_ints(sizes).text);
  bool repeats;
  VF_TRY(vf_check_writable(result, "result"));
  VF_TRY(vf_overlaps_itself(&repeats, sizes, view.strides));
  if (repeats)
    return vf_error(VF_ERR_OVERLAP, "the view overlaps itself, so a write to it is ambiguous");
  if (!vf_same_elements(result, base)) VF_TRY(check_apart(result, base, "base"));
  return check_apart(result, values, "values");
}

vf_status vf_invert_view(vf_own_tensor *result, const vf_own_tensor *base,
                         const vf_own_tensor *values, const vf_value *args, int64_t piece) {
  vf_tensor *to, *from, *written;
  vf_geometry g;
  vf_array view;
  VF_TRY(vf_check_part());
  VF_TRY(take_base(&to, "result", result));
  VF_TRY(take_base(&from, "base", base));
  VF_TRY(vf_require_tensor(&written, "values", values));
  VF_TRY(find_view(&view, &g, to, args, piece));
  vf_drop_padding(written, view.rank);
  VF_TRY(check_inversion(to, from, written, view));
  if (!vf_work_alone()) return VF_OK;
  if (!vf_same_elements(to, from)) vf_copy_array(vf_array_of(to), vf_array_of(from));
  vf_copy_array(view, vf_array_of(written));
  return VF_OK;
}

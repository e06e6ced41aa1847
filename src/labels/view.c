#include "labels/view.h"

#include "backends/placed.h"
#include "labels/calls.h"
#include "labels/frame.h"
#include "views/view.h"

vf_status vf_plan_view_loop(vf_view_loop *loop, const vf_op *op, const vf_tensor *self,
                            const vf_value *args) {
  vf_labels given;
  vf_labels_of(&loop->own, self);
  VF_TRY(vf_dims_given(&given, &loop->own, op, args));
  vf_split_frame(&loop->looped, &loop->inner, &loop->own, &given);
  return vf_resolve_labels(&loop->args, &loop->inner, op, args);
}

void vf_inner_geometry(vf_geometry *g, const vf_view_loop *loop, const vf_tensor *self) {
  vf_geometry_of(g, self);
  g->rank = loop->inner.rank;
  g->sizes[0] = g->strides[0] = 1;
  for (int axis = 0; axis < g->rank; axis++) {
    const vf_dim *dim = loop->inner.items[axis].dim;
    const int from = dim ? vf_find_dim(&loop->own, dim) : loop->looped.rank + axis;
    g->sizes[axis] = self->sizes[from];
    g->strides[axis] = self->strides[from];
  }
}

/* A dim that was given as an axis becomes positional, even if its size is unchanged. Otherwise the
 * rank of the result would depend on the values of the other arguments. */
vf_status vf_add_looped_axes(vf_tensor **result, const vf_view_loop *loop, vf_geometry *g,
                             const vf_tensor *source) {
  vf_labels labels;
  vf_inherit_labels(&labels, &loop->inner, g);
  for (int axis = 0; axis < labels.rank; axis++) labels.items[axis].dim = NULL;
  for (int axis = 0; axis < loop->looped.rank; axis++) {
    const int from = vf_find_dim(&loop->own, loop->looped.items[axis].dim);
    VF_TRY(vf_insert_label(&labels, axis, loop->looped.items[axis]));
    VF_TRY(vf_geometry_insert(NULL, g, axis, source->sizes[from], source->strides[from]));
  }
  vf_tensor *view;
  VF_TRY(vf_view_of(&view, source, g));
  return vf_label_result(result, view, &labels);
}

static vf_status looped_view(vf_tensor **result, const vf_view_loop *loop, const vf_op *op,
                             const vf_tensor *source, int64_t piece) {
  vf_geometry g;
  vf_inner_geometry(&g, loop, source);
  VF_TRY(vf_explain_dims(vf_apply_view(&g, op, loop->args.values, piece), &loop->inner));
  return vf_add_looped_axes(result, loop, &g, source);
}

vf_status vf_name_view(vf_tensor **result, const vf_view_loop *loop, const vf_geometry *g,
                       vf_tensor *view) {
  vf_labels labels;
  vf_inherit_labels(&labels, &loop->own, g);
  return vf_label_result(result, view, &labels);
}

/* With names alone this is the ordinary view, recorded like any other. */
static vf_status named_view(vf_tensor **result, const vf_view_loop *loop, const vf_op *op,
                            const vf_tensor *self, int64_t piece, bool may_copy) {
  vf_geometry g;
  vf_tensor *view;
  VF_TRY(vf_placed_view(&view, &g, op, self, loop->args.values, piece, may_copy));
  return vf_name_view(result, loop, &g, view);
}

/* A formula takes any leading axes, and so the dims can be the first of them. That would hide a
 * lack of positional axes, so those are tried alone first. */
static vf_status copied_formula(vf_tensor **result, const vf_view_loop *loop, const vf_op *op,
                                const vf_tensor *self) {
  vf_geometry g;
  vf_inner_geometry(&g, loop, self);
  VF_TRY(vf_apply_view_apart(&g, op, loop->args.values));
  return named_view(result, loop, op, self, 0, true);
}

vf_status vf_labelled_view(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                           const vf_value *args, int64_t piece, bool may_copy) {
  vf_view_loop loop;
  VF_TRY(vf_plan_view_loop(&loop, op, self, args));
  if (self->bound == 0) return named_view(result, &loop, op, self, piece, may_copy);
  vf_status status = looped_view(result, &loop, op, self, piece);
  if (status != VF_ERR_SHAPE || !may_copy || !op->view.may_copy) return status;
  if (op->axes) return copied_formula(result, &loop, op, self);

  /* The strides allow no view, so try again on a copy that is row-major in the kernel's order. */
  vf_labels frame = loop.looped;
  for (int axis = 0; axis < loop.inner.rank; axis++)
    frame.items[frame.rank++] = loop.inner.items[axis];
  vf_tensor *aligned, *copy = NULL;
  VF_TRY(vf_align(&aligned, self, &frame));
  status = vf_placed_copy(&copy, aligned, self->dtype);
  loop.own = frame;
  if (status == VF_OK) status = looped_view(result, &loop, op, copy, piece);
  vf_release(aligned);
  vf_release(copy);
  return status;
}

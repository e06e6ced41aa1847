/* Views of a tensor with labels. The kernel gets the geometry of one turn of the loop over the
 * dims, and the looped axes are then put back in front of what it made. */
#include "views/view.h"

#include "backends/placed.h"
#include "labels/frame.h"
#include "labels/labelled.h"
#include "labels/turn.h"

vf_status vf_plan_view_turn(vf_view_turn *t, const vf_op *op, const vf_tensor *self,
                            const vf_value *args) {
  vf_labeling given;
  vf_labeling_of(&t->own, self);
  VF_TRY(vf_dims_given(&given, &t->own, op, args));
  vf_split_frame(&t->looped, &t->inner, &t->own, &given);
  return vf_resolve_labels(&t->args, &t->inner, op, args);
}

void vf_turn_geometry(vf_geometry *g, const vf_view_turn *t, const vf_tensor *self) {
  vf_geometry_of(g, self);
  g->rank = t->inner.rank;
  g->sizes[0] = g->strides[0] = 1;
  for (int axis = 0; axis < g->rank; axis++) {
    const vf_dim *dim = t->inner.items[axis].dim;
    const int from = dim ? vf_find_dim(&t->own, dim) : t->looped.rank + axis;
    g->sizes[axis] = self->sizes[from];
    g->strides[axis] = self->strides[from];
  }
}

/* A dim that the view was given does not come back: whether its axis keeps its length may depend on
 * the other arguments, and the rank of a result should not. */
vf_status vf_view_of_turn(vf_tensor **result, const vf_view_turn *t, vf_geometry *g,
                          const vf_tensor *source) {
  vf_labeling labels;
  vf_follow_origins(&labels, &t->inner, g);
  for (int axis = 0; axis < labels.rank; axis++) labels.items[axis].dim = NULL;
  for (int axis = 0; axis < t->looped.rank; axis++) {
    const int from = vf_find_dim(&t->own, t->looped.items[axis].dim);
    VF_TRY(vf_insert_label(&labels, axis, t->looped.items[axis]));
    VF_TRY(vf_geometry_insert(NULL, g, axis, source->sizes[from], source->strides[from]));
  }
  vf_tensor *view;
  VF_TRY(vf_view_of(&view, source, g));
  return vf_label_result(result, view, &labels);
}

static vf_status looped_view(vf_tensor **result, const vf_view_turn *t, const vf_op *op,
                             const vf_tensor *source, int64_t piece) {
  vf_geometry g;
  vf_turn_geometry(&g, t, source);
  VF_TRY(vf_explain_dims(vf_apply_view(&g, op, t->args.values, piece), &t->inner));
  return vf_view_of_turn(result, t, &g, source);
}

vf_status vf_name_view(vf_tensor **result, const vf_view_turn *t, const vf_geometry *g,
                       vf_tensor *view) {
  vf_labeling labels;
  vf_follow_origins(&labels, &t->own, g);
  return vf_label_result(result, view, &labels);
}

/* With names alone this is the ordinary view, recorded like any other. */
static vf_status named_view(vf_tensor **result, const vf_view_turn *t, const vf_op *op,
                            const vf_tensor *self, int64_t piece, bool may_copy) {
  vf_geometry g;
  vf_tensor *view;
  VF_TRY(vf_placed_view(&view, &g, op, self, t->args.values, piece, may_copy));
  return vf_name_view(result, t, &g, view);
}

vf_status vf_labelled_view(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                           const vf_value *args, int64_t piece, bool may_copy) {
  vf_view_turn t;
  VF_TRY(vf_plan_view_turn(&t, op, self, args));
  if (self->bound == 0) return named_view(result, &t, op, self, piece, may_copy);
  vf_status status = looped_view(result, &t, op, self, piece);
  if (status != VF_ERR_SHAPE || !may_copy || !op->view.may_copy) return status;

  /* The copy is row-major in the order that the kernel sees. */
  vf_labeling frame = t.looped;
  for (int axis = 0; axis < t.inner.rank; axis++) frame.items[frame.rank++] = t.inner.items[axis];
  vf_tensor *aligned, *copy = NULL;
  VF_TRY(vf_align(&aligned, self, &frame));
  status = vf_placed_copy(&copy, aligned, self->dtype);
  t.own = frame;
  if (status == VF_OK) status = looped_view(result, &t, op, copy, piece);
  vf_release(aligned);
  vf_release(copy);
  return status;
}

/* The engine for views. It needs no data, and so is the same on every back end. */
#ifndef VF_VIEWS_VIEW_H
#define VF_VIEWS_VIEW_H

#include "engine/plan.h"

/* The most pieces that a view may return as a list. */
#define VF_MAX_PIECES ((int64_t)1 << 26)

/* Checks a view's arguments against `g`, and leaves them in the plan as its kernel gets them.
 * Unless the view returns a list, the kernel then runs on `g`. */
VF_INTERNAL vf_status vf_plan_view(vf_view_plan *plan, vf_geometry *g, const vf_op *op,
                                   const vf_value *args);

/* Runs a view's kernel on `g`, which holds the input's geometry. `args` are as the caller wrote
 * them, with positions for axes. `piece` is 0 unless the view returns a list. */
VF_INTERNAL vf_status vf_apply_view(vf_geometry *g, const vf_op *op, const vf_value *args,
                                    int64_t piece);

/* The two halves of a view with a formula. The first is vf_apply_view without the result's joins,
 * and the second makes those. It gives VF_ERR_SHAPE if the strides do not allow one. */
VF_INTERNAL vf_status vf_apply_view_apart(vf_geometry *g, const vf_op *op, const vf_value *args);
VF_INTERNAL vf_status vf_join_entries(vf_geometry *g, const vf_named_axes *axes);

/* The first half as a bare view of `self`, whose geometry it leaves in `g`. That is what a view
 * with may_copy copies. */
VF_INTERNAL vf_status vf_make_view_apart(vf_tensor **result, vf_geometry *g, const vf_op *op,
                                         const vf_tensor *self, const vf_value *args);

/* vf_plan_view for a list view, which also refuses too many pieces. */
VF_INTERNAL vf_status vf_plan_list(vf_view_plan *plan, vf_geometry *g, const vf_op *op,
                                   const vf_value *args);

/* Makes the view, without labels, and records its step if `self` records. It leaves the view's
 * geometry in `g`, whose origins say where labels go. */
VF_INTERNAL vf_status vf_make_view(vf_tensor **result, vf_geometry *g, const vf_op *op,
                                   const vf_tensor *self, const vf_value *args, int64_t piece);

#endif

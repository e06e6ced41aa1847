/* Views of a tensor with labels. A view applies to each index of the tensor's dims, as if in a
 * loop. Every iteration has the same sizes and strides, so the view's kernel runs once, on the
 * geometry of one iteration, and the looped axes are then put back in front of what it made. */
#ifndef VF_LABELS_VIEW_H
#define VF_LABELS_VIEW_H

#include "labels/resolve.h"
#include "labels/stored.h"

typedef struct vf_view_loop {
  vf_labels own;    /* the tensor's */
  vf_labels looped; /* its dims that no argument gives as an axis */
  vf_labels inner;  /* what the kernel sees: the other dims, then the positional axes */
  vf_positional_args args;
} vf_view_loop;

vf_status vf_plan_view_loop(vf_view_loop *loop, const vf_op *op, const vf_tensor *self,
                            const vf_value *args);

/* The geometry of one iteration, which is the kernel's input. */
void vf_inner_geometry(vf_geometry *g, const vf_view_loop *loop, const vf_tensor *self);

/* Puts the looped axes in front of the kernel's output `g`, and makes that view of `source`. */
vf_status vf_add_looped_axes(vf_tensor **result, const vf_view_loop *loop, vf_geometry *g,
                             const vf_tensor *source);

/* For a tensor with names but no dims: gives the bare `view` its names, and takes over the
 * reference to it. */
vf_status vf_name_view(vf_tensor **result, const vf_view_loop *loop, const vf_geometry *g,
                       vf_tensor *view);

#endif

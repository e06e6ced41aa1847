/* One turn of the loop over a tensor's dims, which is what a view's kernel sees of it. */
#ifndef VF_LABELS_TURN_H
#define VF_LABELS_TURN_H

#include "labels/labels.h"
#include "labels/resolve.h"

typedef struct vf_view_turn {
  vf_labeling own, looped, inner;
  vf_positional_args args;
} vf_view_turn;

vf_status vf_plan_view_turn(vf_view_turn *t, const vf_op *op, const vf_tensor *self,
                            const vf_value *args);

/* The kernel's input. */
void vf_turn_geometry(vf_geometry *g, const vf_view_turn *t, const vf_tensor *self);

/* Makes the view of a tensor with dims from the kernel's output, which it changes. */
vf_status vf_view_of_turn(vf_tensor **result, const vf_view_turn *t, vf_geometry *g,
                          const vf_tensor *source);

/* Names the view of a tensor without dims, and takes over the reference to it. */
vf_status vf_name_view(vf_tensor **result, const vf_view_turn *t, const vf_geometry *g,
                       vf_tensor *view);

#endif

/* A view in the making: a bare tensor, and beside it the labels that it will get.
 *
 * Each edit is a stock view, so the result is recorded and reaches a back end's native kernels like
 * any other. Axes are counted among all the tensor's, bound or not. */
#ifndef VF_LABELS_DRAFT_H
#define VF_LABELS_DRAFT_H

#include "labels/labels.h"

typedef struct vf_draft {
  const vf_tensor *source;
  vf_tensor *tensor;
  vf_labeling labels;
} vf_draft;

/* Whether or not this succeeds, end the draft with vf_finish_draft or vf_drop_draft. */
vf_status vf_start_draft(vf_draft *draft, const vf_tensor *source);

/* If `status` is VF_OK, stores a new tensor with the draft's labels. A dim that labels several axes
 * takes their diagonal. */
vf_status vf_finish_draft(vf_tensor **result, vf_draft *draft, vf_status status);
void vf_drop_draft(vf_draft *draft);

/* Makes `next` the draft's tensor, if `status` says that it was made. */
vf_status vf_advance_draft(vf_draft *draft, vf_tensor *const *next, vf_status status);

vf_status vf_draft_select(vf_draft *draft, int axis, int64_t index);
vf_status vf_draft_slice(vf_draft *draft, int axis, vf_range range);

/* A new axis, which repeats the rest `size` times. */
vf_status vf_draft_insert(vf_draft *draft, int axis, int64_t size, vf_label label);

/* Axis i becomes what axis order[i] was. */
vf_status vf_draft_permute(vf_draft *draft, const int *order);

/* Brings these distinct axes to the front, and leaves the others in their order. */
vf_status vf_draft_lead_with(vf_draft *draft, const int *axes, int count);

/* Replaces `count` axes from `first` on by unlabelled ones of `sizes`, in a copy if it must. */
vf_status vf_draft_reshape(vf_draft *draft, int first, int count, vf_ints sizes);

/* The same, by one axis. */
vf_status vf_draft_flatten(vf_draft *draft, int first, int count);

/* Gives the dim the size of the axis, and the axis the dim. */
vf_status vf_draft_bind(vf_draft *draft, vf_sizing *sizing, int axis, vf_dim *dim);

/* Leaves one axis per dim, by taking diagonals. */
vf_status vf_draft_merge_dims(vf_draft *draft);

#endif

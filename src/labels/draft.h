/* A draft builds a labelled view by a series of edits. It holds a bare tensor and the labels that
 * it will get, and each edit changes both.
 *
 * Each edit is a stock view, so the result is recorded and reaches a back end's native kernels like
 * any other. Axes are counted among all the tensor's, bound or not. */
#ifndef VF_LABELS_DRAFT_H
#define VF_LABELS_DRAFT_H

#include "labels/stored.h"

typedef struct vf_draft {
  const vf_tensor *source;
  vf_tensor *tensor;
  vf_labels labels;
} vf_draft;

/* Whether or not this succeeds, end the draft with vf_finish_draft or vf_drop_draft. */
vf_status vf_start_draft(vf_draft *draft, const vf_tensor *source);

/* If `status` is VF_OK, stores a new tensor with the draft's labels. A dim that labels several axes
 * takes their diagonal. */
vf_status vf_finish_draft(vf_tensor **result, vf_draft *draft, vf_status status);
void vf_drop_draft(vf_draft *draft);

/* Replaces the draft's tensor by *next, unless `status` is a failure. `next` is a pointer so that
 * the call that fills it can be written as the `status` argument. */
vf_status vf_draft_replace(vf_draft *draft, vf_tensor *const *next, vf_status status);

vf_status vf_draft_select(vf_draft *draft, int axis, int64_t index);
vf_status vf_draft_slice(vf_draft *draft, int axis, vf_range range);

/* Inserts an axis of that size and stride 0. */
vf_status vf_draft_insert(vf_draft *draft, int axis, int64_t size, vf_label label);

/* Axis i becomes what axis order[i] was. */
vf_status vf_draft_permute(vf_draft *draft, const int *order);

/* Brings these distinct axes to the front, and leaves the others in their order. */
vf_status vf_draft_move_to_front(vf_draft *draft, const int *axes, int count);

/* Replaces `count` axes from `first` on by unlabelled ones of `sizes`, in a copy if it must. */
vf_status vf_draft_reshape(vf_draft *draft, int first, int count, vf_ints sizes);

/* Merges `count` axes from `first` on into one without a label. */
vf_status vf_draft_flatten(vf_draft *draft, int first, int count);

/* Binds the axis to the dim, which must have the axis's size or none yet. */
vf_status vf_draft_bind(vf_draft *draft, vf_size_log *size_log, int axis, vf_dim *dim);

/* Leaves one axis per dim, by taking diagonals. */
vf_status vf_draft_merge_dims(vf_draft *draft);

#endif

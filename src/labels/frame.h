/* Broadcasting by label. The frame of several tensors is the labels of their broadcast result: the
 * union of their dims, then their positional axes lined up from the right.
 *
 *   x      (i)   [N, C]
 *   y      (j)      [C]
 *   frame  (i, j)[N, C]
 *
 * Once vf_align has given each tensor the frame's axes, plain broadcasting does the rest. */
#ifndef VF_LABELS_FRAME_H
#define VF_LABELS_FRAME_H

#include "labels/stored.h"

/* In all labels that these functions take, the dims must come first, except for the frame of
 * vf_align and vf_unalign. */

/* Adds the dims that the frame lacks, after its own. */
vf_status vf_add_missing_dims(vf_labels *frame, const vf_labels *other);

/* Lines up the positional axes from the right, and gives each the name that either side has. Two
 * names for one axis are an error, and so are two axes for one name. */
vf_status vf_unify_names(vf_labels *frame, const vf_labels *other);

/* For a tensor that does not broadcast, and so may lack any of the frame's axes: refuses it unless
 * the names that both have come in the same order. `what` names it in the message. */
vf_status vf_check_name_order(const vf_labels *frame, const vf_labels *other, const char *what);

/* Refuses a dim of `other` that the frame lacks. The two texts name them in the message. */
vf_status vf_check_has_dims(const vf_labels *frame, const char *frame_what, const vf_labels *other,
                            const char *other_what);

/* A bare tensor with the elements of `tensor` and one axis for each of the frame's, which has size
 * 1 and stride 0 where the tensor has none. The frame must have room for all its axes. */
vf_status vf_align(vf_tensor **result, const vf_tensor *tensor, const vf_labels *frame);

/* Undoes vf_align for a bare tensor that has the aligned shape of one with the labels `own`, and
 * gives it those labels. It takes over the reference to `aligned`, also on failure. */
vf_status vf_unalign(vf_tensor **result, vf_tensor *aligned, const vf_labels *frame,
                     const vf_labels *own);

#endif

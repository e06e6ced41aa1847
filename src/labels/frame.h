/* Bringing several tensors into one frame: the union of their dims, then their positional axes
 * lined up from the right. In a frame, broadcasting by position is broadcasting by label. */
#ifndef VF_LABELS_FRAME_H
#define VF_LABELS_FRAME_H

#include "labels/labels.h"

/* The dims must come first in the labelings that these three take. */

/* Adds the dims that the frame lacks, after its own. */
vf_status vf_unite_dims(vf_labeling *frame, const vf_labeling *other);

/* Lines up the positional axes from the right, and gives each the name that either side has. Two
 * names for one axis are an error, and so are two axes for one name. */
vf_status vf_unify_names(vf_labeling *frame, const vf_labeling *other);

/* Refuses a dim of `other` that the frame lacks. The two texts name them in the message. */
vf_status vf_check_has_dims(const vf_labeling *frame, const char *frame_what,
                            const vf_labeling *other, const char *other_what);

/* A bare tensor with the elements of `tensor` and one axis for each of the frame's, which has size
 * 1 and stride 0 where the tensor has none. The frame must have room for all its axes. */
vf_status vf_align(vf_tensor **result, const vf_tensor *tensor, const vf_labeling *frame);

#endif

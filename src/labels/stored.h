/* The copy of its labels that a tensor owns. It is immutable and counts references, so tensors can
 * share it. */
#ifndef VF_LABELS_STORED_H
#define VF_LABELS_STORED_H

#include "core/tensor/tensor.h"
#include "labels/labels.h"

/* A bare tensor gives VF_NO_LABEL for each axis. */
void vf_labels_of(vf_labels *labels, const vf_tensor *tensor);

/* Replaces the tensor's labels by a copy of `labels`, whose dims come first. It refuses a name that
 * occurs twice. On failure the tensor is as it was. */
vf_status vf_set_labels(vf_tensor *tensor, const vf_labels *labels);

/* After a write, the unnamed axes of the target take the names of the source. `labels` are those of
 * both, from vf_unify_names. Pointers that vf_name gave earlier stay valid. */
vf_status vf_adopt_names(vf_tensor *target, const vf_labels *labels);

/* Labels a tensor that was just made, and takes over the reference to it, also on failure. If its
 * dims do not come first, the result is a view in which they do. */
vf_status vf_label_result(vf_tensor **result, vf_tensor *bare, const vf_labels *labels);

/* Gives a bare tensor that was just made the labels, if any, of one of the same shape. */
void vf_share_labels(vf_tensor *bare, const vf_tensor *source);

/* "(i=2, j=3)[N=4, 5]": the dims, if there are any, and the positional axes. */
void vf_text_add_labelled_shape(vf_text *text, const vf_tensor *tensor);

#endif

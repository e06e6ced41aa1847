/* The labels that a tensor carries. They never change, so tensors can share them. */
#ifndef VF_LABELS_LABELS_H
#define VF_LABELS_LABELS_H

#include "core/tensor/tensor.h"
#include "labels/labeling.h"

/* Of any tensor, labelled or not. */
void vf_labeling_of(vf_labeling *labels, const vf_tensor *tensor);

/* Replaces the tensor's labels by a copy of `labels`, whose dims come first. It refuses a name that
 * occurs twice. On failure the tensor is as it was. */
vf_status vf_set_labels(vf_tensor *tensor, const vf_labeling *labels);

/* Gives a tensor that was written to the names of what was written. `labels` are its own, unified
 * with those. It is left alone unless it gains a name, and what was borrowed from it stays valid.
 */
vf_status vf_adopt_names(vf_tensor *target, const vf_labeling *labels);

/* Labels a tensor that was just made, and takes over the reference to it, also on failure. If its
 * dims do not come first, the result is a view in which they do. */
vf_status vf_label_result(vf_tensor **result, vf_tensor *bare, const vf_labeling *labels);

/* Gives a bare tensor that was just made the labels, if any, of one of the same shape. */
void vf_share_labels(vf_tensor *bare, const vf_tensor *source);

/* "(i=2, j=3)[N=4, 5]": the dims, if there are any, and the positional axes. */
void vf_text_add_labelled_shape(vf_text *text, const vf_tensor *tensor);

#endif

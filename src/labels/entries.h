/* Labels in a call of an op with brackets. An entry is an axis that the brackets name, and always a
 * positional one, unless the op has single_dim and is given a dim. Only the leading axes are lined
 * up in the frame:
 *
 *   self[m, k]   (i)   [N, rows, C]
 *   vector[k]    (j)            [C]
 *   frame        (i, j)[N]
 *   result[m]    (i, j)[N, rows]
 *
 * With single_dim the frame also has the axis `dim`, as the plan's input does. */
#ifndef VF_LABELS_ENTRIES_H
#define VF_LABELS_ENTRIES_H

#include "engine/request.h"
#include "labels/frame.h"

typedef struct vf_entries {
  const vf_request *request;
  vf_labels leading;   /* the dims of all tensors, and their positional leading axes */
  const vf_dim *given; /* the op's `dim`, if that is a dim */
  int after_dim;       /* how many positional axes follow `dim`; -1 if it is not one of them */
} vf_entries;

/* Finds where each tensor has its entries, and gives the call's frame. */
vf_status vf_find_entries(vf_entries *entries, vf_labels *frame, const vf_request *request);

/* Whether a parameter is a gradient that must have exactly the axes of a result. */
bool vf_is_like_result(const vf_op *op, int p);

/* For any other tensor: appends the axes, for vf_align, that line it up with `inner`, which is the
 * frame or the part of it that one iteration sees. */
vf_status vf_add_entry_axes(vf_labels *axes, const vf_entries *entries, const vf_labels *inner,
                            int p);

/* Labels the entries of a result, whose other axes have their labels from the frame already. An
 * entry has the label that the same entry has in a tensor. */
vf_status vf_label_entries(vf_labels *labels, const vf_entries *entries, const vf_plan *plan,
                           int result);

/* `labels` are those of the tensor `p`. Its gradient takes the names that it lacks from the others.
 */
void vf_name_gradient(vf_labels *labels, const vf_entries *entries, int p);

#endif

/* Labels: the names and the dims on a tensor's axes. This folder uses these words throughout.
 *
 *   name        a string on an axis, such as "C" (viewfold/names.h)
 *   dim         an object that an axis is bound to, and that ops loop over (viewfold/dims.h)
 *   label       what one axis has: a name, a dim or nothing
 *   positional  an axis that is not bound to a dim; only these count in vf_rank and vf_sizes
 *   bare        a tensor without labels, which is all that the layers below this one handle
 *
 * A vf_labels is a plain value that borrows its names and dims. stored.h has the copy that a tensor
 * owns. */
#ifndef VF_LABELS_LABELS_H
#define VF_LABELS_LABELS_H

#include <viewfold/kernel.h>

#include "core/text.h"
#include "labels/dim.h"

/* At most one of the two is set. */
typedef struct vf_label {
  vf_dim *dim;
  const char *name;
} vf_label;

/* One label per axis. On a tensor the dims come first; in the labels of a result that is still
 * being worked out they may stand anywhere. */
typedef struct vf_labels {
  int rank;
  vf_label items[VF_MAX_RANK];
} vf_labels;

#define VF_NO_LABEL ((vf_label){NULL, NULL})
#define VF_NOT_FOUND (-1)

int vf_count_dims(const vf_labels *labels);

static inline int vf_count_positions(const vf_labels *labels) {
  return labels->rank - vf_count_dims(labels);
}

/* The first axis with that label, or VF_NOT_FOUND. */
int vf_find_dim(const vf_labels *labels, const vf_dim *dim);
int vf_find_name(const vf_labels *labels, const char *name);

/* The index in `labels` of the axis that a caller gave as a position, a name or a dim. The dims
 * must come first. A position counts among the positional axes, and may reach `added` axes past
 * them, as unsqueeze's does. `what` is the argument's name, for messages. */
vf_status vf_find_axis(int *axis, const vf_labels *labels, vf_axis given, int added,
                       const char *what);

/* Refuses a name that two axes have. */
vf_status vf_check_distinct_names(const vf_labels *labels);

vf_status vf_insert_label(vf_labels *labels, int axis, vf_label label);
void vf_remove_label(vf_labels *labels, int axis);

/* Axis i of the result is axis order[i] of `labels`, and the two must be different objects. */
void vf_permute_labels(vf_labels *result, const vf_labels *labels, const int *order, int rank);

/* The permutation that brings the dims to the front, and keeps the order within the dims and within
 * the other axes. False if that moves nothing. */
bool vf_order_dims_first(int *order, const vf_labels *labels);

/* Gives each axis of `g` the label of the input axis that it came from (`g->origin`). If several
 * came from the same one, only the first gets its label. */
void vf_inherit_labels(vf_labels *result, const vf_labels *input, const vf_geometry *g);

/* For messages: "(N, None, C)" of the positional axes, and "(i, j)". */
vf_shown vf_show_names(const vf_labels *labels);
vf_shown vf_show_dims(const vf_labels *labels);

#endif

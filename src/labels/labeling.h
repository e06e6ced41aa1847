/* What each axis of a tensor is called, as a value to work on. It borrows its names and dims. */
#ifndef VF_LABELS_LABELING_H
#define VF_LABELS_LABELING_H

#include <viewfold/kernel.h>

#include "core/text.h"
#include "labels/dim.h"

/* An axis has a dim, a name or neither. One without a dim is positional. */
typedef struct vf_label {
  vf_dim *dim;
  const char *name;
} vf_label;

/* On a tensor the dims come first. While a result is worked out they may stand anywhere. */
typedef struct vf_labeling {
  int rank;
  vf_label items[VF_MAX_RANK];
} vf_labeling;

#define VF_NO_LABEL ((vf_label){NULL, NULL})
#define VF_NOT_FOUND (-1)

int vf_count_dims(const vf_labeling *labels);

static inline int vf_count_positions(const vf_labeling *labels) {
  return labels->rank - vf_count_dims(labels);
}

/* The first such axis, or VF_NOT_FOUND. */
int vf_find_dim(const vf_labeling *labels, const vf_dim *dim);
int vf_find_name(const vf_labeling *labels, const char *name);

/* The axis that a caller means by a position, a name or a dim, where the dims come first. A
 * position counts among the positional axes and `added` more. `what` names the argument. */
vf_status vf_find_axis(int *axis, const vf_labeling *labels, vf_axis given, int added,
                       const char *what);

vf_status vf_insert_label(vf_labeling *labels, int axis, vf_label label);
void vf_remove_label(vf_labeling *labels, int axis);

/* Axis i of the result is axis order[i] of `labels`, which the result may not be. */
void vf_pick_labels(vf_labeling *result, const vf_labeling *labels, const int *order, int rank);

/* The order that brings the dims to the front and moves nothing else. False if they are there. */
bool vf_order_dims_first(int *order, const vf_labeling *labels);

/* The labels of a result, whose origins are axes of `input`. An axis that has become several leaves
 * its label to the first. */
void vf_follow_origins(vf_labeling *result, const vf_labeling *input, const vf_geometry *g);

/* For messages: "(N, None, C)" of the positional axes, and "(i, j)". */
vf_shown vf_show_names(const vf_labeling *labels);
vf_shown vf_show_dims(const vf_labeling *labels);

#endif

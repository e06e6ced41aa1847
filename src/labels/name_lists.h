/* Applying a caller's list of names, which may hold NULL and one "...", to a tensor's labels. */
#ifndef VF_LABELS_NAME_LISTS_H
#define VF_LABELS_NAME_LISTS_H

#include <viewfold/names.h>

#include "labels/labels.h"

/* These change `labels` as vf_rename, vf_rename_map and vf_refine_names describe. */
vf_status vf_rename_labels(vf_labels *labels, vf_names names);
vf_status vf_rename_labels_by_map(vf_labels *labels, vf_names from, vf_names to);
vf_status vf_refine_labels(vf_labels *labels, vf_names names);

/* The axes of vf_align_to: adds the names that `labels` lack, as new last axes, and gives the order
 * of all of them. */
vf_status vf_align_to_order(int *order, vf_labels *labels, vf_names names);

#endif

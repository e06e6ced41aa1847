/* What the lists of names that users give mean for a tensor's labels. */
#ifndef VF_LABELS_NAMING_H
#define VF_LABELS_NAMING_H

#include <viewfold/names.h>

#include "labels/labeling.h"

/* Each changes `labels` as the public function of that name describes. */
vf_status vf_rename_labels(vf_labeling *labels, vf_names names);
vf_status vf_map_labels(vf_labeling *labels, vf_names from, vf_names to);
vf_status vf_refine_labels(vf_labeling *labels, vf_names names);

/* The axes of vf_align_to: adds the names that `labels` lack, as new last axes, and gives the order
 * of all of them. */
vf_status vf_alignment_to(int *order, vf_labeling *labels, vf_names names);

#endif

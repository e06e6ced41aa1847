/* Dim lists. */
#ifndef VF_LABELS_LIST_H
#define VF_LABELS_LIST_H

#include <viewfold/dims.h>

/* Takes back a length that a failed call gave the list. Accepts NULL. */
void vf_unsize_list(vf_dim_list *list);

#endif

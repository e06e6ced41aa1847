/* Dim lists. */
#ifndef VF_DIMS_LIST_H
#define VF_DIMS_LIST_H

#include <viewfold/dims.h>

/* Takes back a length that a failed call gave the list. Accepts NULL. */
void vf_unsize_list(vf_dim_list *list);

#endif

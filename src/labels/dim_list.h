/* Dim lists: several dims whose number may be left for a call to infer. */
#ifndef VF_LABELS_DIM_LIST_H
#define VF_LABELS_DIM_LIST_H

#include <viewfold/dims.h>

/* Releases the list's dims and makes its length unknown again, as after a failed call. Accepts
 * NULL. */
void vf_reset_dim_list(vf_dim_list *list);

#endif

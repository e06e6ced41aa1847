/* Views that return a list. */
#ifndef VF_API_LIST_H
#define VF_API_LIST_H

#include <viewfold/engine.h>

/* Makes every piece, on any back end and with any labels. */
vf_status vf_make_list(vf_tensor_list *results, const vf_op *op, const vf_tensor *self,
                       const vf_value *args);

#endif

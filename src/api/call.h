/* Making any view from inside the runtime, whatever the tensor's labels and back end. */
#ifndef VF_API_CALL_H
#define VF_API_CALL_H

#include <viewfold/engine.h>

/* One view, or one piece of a list. A replay passes false as `may_copy`: it must alias its base. */
vf_status vf_dispatch_view(vf_tensor **result, const vf_op *op, const vf_tensor *self,
                           const vf_value *args, int64_t piece, bool may_copy);

#endif

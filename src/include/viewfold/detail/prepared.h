/* Most of a small call's time goes to its plan and to finding its block, and neither depends on the
 * elements. A prepared call has both, and runs on any memory that is laid out in the same way. The
 * Python package keeps one for a function that gets the same shapes again and again. */
#ifndef VIEWFOLD_DETAIL_PREPARED_H
#define VIEWFOLD_DETAIL_PREPARED_H

#include <viewfold/table.h>

VF_BEGIN_DECLS

typedef struct vf_prepared_call vf_prepared_call;

/* Prepares a call that has just succeeded and given this one result. Its tensors are on the host,
 * without names or dims. NULL if the call is not small and simple enough, or memory is short. */
VF_API vf_prepared_call *vf_prepare_call(const vf_op *op, const vf_tensor *self,
                                         const vf_value *args, vf_tensor *result);

/* `operands` are the first elements of self and of each tensor argument, and `result` overlaps none
 * of them. False if these elements need the op itself, as when they leave the range of their dtype.
 * One thread at a time may run a prepared call. */
VF_API bool vf_run_prepared(vf_prepared_call *call, char *const *operands, char *result);

VF_API void vf_free_prepared(vf_prepared_call *call);

VF_END_DECLS

#endif

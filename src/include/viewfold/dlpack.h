/* DLPack in and out, without a copy.
 *
 * The two structs are only named here, so that any release of DLPack's own header may come before
 * or after this one. A library configured without DLPack answers VF_ERR_UNSUPPORTED. */
#ifndef VIEWFOLD_DLPACK_H
#define VIEWFOLD_DLPACK_H

#include <viewfold/base.h>

VF_BEGIN_DECLS

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* A tensor over host memory that `managed` describes. On success the tensor owns `managed`, and
 * calls its deleter once the last view is gone. On failure it still belongs to the caller. */
VF_API vf_status vf_from_dlpack(vf_tensor **result, struct DLManagedTensor *managed);
VF_API vf_status vf_from_dlpack_versioned(vf_tensor **result,
                                          struct DLManagedTensorVersioned *managed);

/* Describes a tensor on the host, and keeps it alive until the result's deleter is called. Names
 * are left behind and dims are refused. Only the versioned struct can carry a read-only tensor. */
VF_API vf_status vf_to_dlpack(struct DLManagedTensor **result, const vf_tensor *tensor);
VF_API vf_status vf_to_dlpack_versioned(struct DLManagedTensorVersioned **result,
                                        const vf_tensor *tensor);

VF_END_DECLS

#endif

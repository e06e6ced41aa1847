/* Takes the place of dlpack.c when DLPack is switched off, so that the symbols stay the same. */
#include <viewfold/dlpack.h>

#include "core/error.h"

static vf_status refuse(const char *name) {
  return vf_error(VF_ERR_UNSUPPORTED, "%s: this library was configured without DLPack", name);
}

vf_status vf_from_dlpack(vf_tensor **result, struct DLManagedTensor *managed) {
  (void)result, (void)managed;
  return refuse("from_dlpack");
}

vf_status vf_from_dlpack_versioned(vf_tensor **result, struct DLManagedTensorVersioned *managed) {
  (void)result, (void)managed;
  return refuse("from_dlpack");
}

vf_status vf_to_dlpack(struct DLManagedTensor **result, const vf_tensor *tensor) {
  (void)result, (void)tensor;
  return refuse("to_dlpack");
}

vf_status vf_to_dlpack_versioned(struct DLManagedTensorVersioned **result,
                                 const vf_tensor *tensor) {
  (void)result, (void)tensor;
  return refuse("to_dlpack");
}

#include <viewfold/engine.h>

#include "base/error.h"

vf_status vf_engine_set_native(vf_backend *backend, const vf_op *op, vf_native_fn forward,
                               vf_native_fn inverse) {
  (void)backend, (void)forward, (void)inverse;
  return vf_error(VF_ERR_UNSUPPORTED, "%s: the host takes no native kernels", op->info.name);
}

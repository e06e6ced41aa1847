#include "api/gradient.h"

#include "backends/placed.h"
#include "core/error.h"
#include "labels/frame.h"

vf_status vf_check_grad(const vf_tensor *grad, const vf_tensor *result, const char *whose) {
  VF_TRY(vf_check_same_backend(result, grad, "grad"));
  if (vf_same_ints(vf_sizes(grad), vf_sizes(result))) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "grad has shape %s, but must have %s, %s",
                  vf_show_ints(vf_sizes(grad)).text, whose, vf_show_ints(vf_sizes(result)).text);
}

vf_status vf_copy_grad(vf_tensor *like_result, const vf_tensor *grad) {
  vf_labels wanted, given;
  vf_labels_of(&wanted, like_result);
  vf_labels_of(&given, grad);
  VF_TRY(vf_check_has_dims(&wanted, "the result", &given, "grad"));
  VF_TRY(vf_check_grad(grad, like_result, "the result's"));
  return vf_copy_(like_result, grad);
}

vf_dtype vf_gradient_dtype(const vf_tensor *tensor) {
  return vf_is_float(tensor->dtype) ? tensor->dtype : VF_FLOAT64;
}

vf_status vf_empty_like(vf_tensor **result, const vf_tensor *like, vf_dtype dtype) {
  VF_TRY(vf_placed_empty(result, dtype, vf_all_sizes(like), like));
  vf_share_labels(*result, like);
  return VF_OK;
}

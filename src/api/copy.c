/* Copies of a tensor: in another layout, in another dtype, or on another back end. */
#include <viewfold/backend.h>

#include "api/gradient.h"
#include "backends/placed.h"
#include "core/error.h"
#include "labels/stored.h"

static vf_status copy_or_retain(vf_tensor **result, const vf_tensor *self, vf_dtype dtype,
                                bool self_will_do) {
  if (self_will_do) {
    *result = vf_retain(self);
    return VF_OK;
  }
  VF_TRY(vf_placed_copy(result, self, dtype));
  vf_share_labels(*result, self);
  return VF_OK;
}

vf_status vf_clone(vf_tensor **result, const vf_tensor *self) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("clone", copy_or_retain(result, self, self->dtype, false));
}

vf_status vf_contiguous(vf_tensor **result, const vf_tensor *self) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("contiguous", copy_or_retain(result, self, self->dtype, vf_is_contiguous(self)));
}

vf_status vf_cast(vf_tensor **result, const vf_tensor *self, vf_dtype dtype) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame("cast",
                  copy_or_retain(result, self, dtype, dtype == self->dtype || dtype == VF_AUTO));
}

vf_status vf_to_backend(vf_tensor **result, const vf_tensor *self, vf_backend *backend) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  VF_REQUIRE(backend);
  if (vf_backend_of(self) == backend) return copy_or_retain(result, self, self->dtype, true);
  VF_TRY(vf_blame(__func__, vf_placed_move(result, self, backend)));
  vf_share_labels(*result, self);
  return VF_OK;
}

vf_status vf_copy_backward(vf_tensor **grad_self, const vf_tensor *self, const vf_tensor *grad) {
  VF_REQUIRE(grad_self);
  VF_REQUIRE(self);
  VF_REQUIRE(grad);
  vf_tensor *moved = NULL, *gradient = NULL;
  vf_status status = vf_to_backend(&moved, grad, vf_backend_of(self));
  if (status == VF_OK) status = vf_empty_like(&gradient, self, vf_gradient_dtype(self));
  if (status == VF_OK) status = vf_copy_grad(gradient, moved);
  if (status == VF_OK) *grad_self = vf_retain(gradient);
  vf_release(gradient);
  vf_release(moved);
  return vf_blame("copy_backward", status);
}

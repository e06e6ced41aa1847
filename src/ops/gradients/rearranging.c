/* The gradients of roll, rot90, diag_embed and diagonal_scatter. Each moves grad back to where the
 * elements came from. */
#include <viewfold/gradients_kernels.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/views_kernels.h>

#include "gradients/shapes.h"

vf_status vf_roll_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                 const vf_tensor *grad, vf_ints shifts, vf_ints dims) {
  VF_TRY(vf_roll_shape(call, vf_start_from(g, self), self, shifts, dims));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_roll_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                  const vf_tensor *grad, vf_ints shifts, vf_ints dims) {
  int64_t opposite[VF_MAX_RANK];
  if (vf_numel(self) == 0) return VF_OK;
  for (int64_t i = 0; i < dims.count; i++)
    opposite[i] = -(shifts.items[i] % vf_size(self, dims.items[i]));
  return vf_roll_kernel(call, grad_self, grad, vf_ints_of(opposite, dims.count), dims);
}

vf_status vf_rot90_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                  const vf_tensor *grad, int64_t k, vf_ints dims) {
  VF_TRY(vf_rot90_shape(call, vf_start_from(g, self), self, k, dims));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_rot90_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                   const vf_tensor *grad, int64_t k, vf_ints dims) {
  (void)self;
  return vf_rot90_kernel(call, grad_self, grad, -(k % 4), dims);
}

static vf_status borrow_diagonal(vf_call *call, vf_part *diagonal, const vf_tensor *tensor,
                                 int64_t offset, int64_t dim1, int64_t dim2) {
  vf_geometry g;
  vf_outline(&g, tensor);
  VF_TRY(vf_diagonal_geometry(call, &g, offset, dim1, dim2));
  return vf_borrow_part(diagonal, tensor, &g);
}

vf_status vf_diag_embed_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                       const vf_tensor *grad, int64_t offset, int64_t dim1,
                                       int64_t dim2) {
  VF_TRY(vf_diag_embed_shape(call, vf_start_from(g, self), self, offset, dim1, dim2));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_diag_embed_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                        const vf_tensor *grad, int64_t offset, int64_t dim1,
                                        int64_t dim2) {
  (void)self;
  vf_part diagonal;
  VF_TRY(borrow_diagonal(call, &diagonal, grad, offset, dim1, dim2));
  return vf_copy_(grad_self, diagonal.tensor);
}

vf_status vf_diagonal_scatter_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                             const vf_tensor *grad, const vf_tensor *src,
                                             int64_t offset, int64_t dim1, int64_t dim2) {
  VF_TRY(vf_diagonal_scatter_shape(call, vf_start_from(g, self), self, src, offset, dim1, dim2));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_diagonal_scatter_backward_kernel(vf_call *call, vf_tensor *grad_self,
                                              vf_tensor *grad_src, const vf_tensor *self,
                                              const vf_tensor *grad, const vf_tensor *src,
                                              int64_t offset, int64_t dim1, int64_t dim2) {
  (void)self, (void)src;
  vf_part diagonal;
  VF_TRY(vf_copy_(grad_self, grad));
  VF_TRY(borrow_diagonal(call, &diagonal, grad_self, offset, dim1, dim2));
  VF_TRY(vf_copy_(grad_src, diagonal.tensor));
  return vf_fill_(diagonal.tensor, VF_SCALAR(0));
}

/* The gradients of the ops that take an index. That of reading is adding, and that of adding is
 * reading, so each uses the kernel of its counterpart. */
#include <viewfold/gradients_kernels.h>
#include <viewfold/indexing_kernels.h>

#include "gradients/shapes.h"
#include "indexing/alpha.h"

/* ---- Shapes ---- */

vf_status vf_index_select_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                         const vf_tensor *grad, int64_t dim,
                                         const vf_tensor *index) {
  VF_TRY(vf_index_select_shape(call, vf_start_from(g, self), self, dim, index));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_gather_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                   const vf_tensor *grad, int64_t dim, const vf_tensor *index) {
  VF_TRY(vf_gather_shape(call, vf_start_from(g, self), self, dim, index));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_index_add_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                      const vf_tensor *grad, int64_t dim, const vf_tensor *index,
                                      const vf_tensor *source, vf_scalar alpha) {
  VF_TRY(vf_index_add_shape(call, vf_start_from(g, self), self, dim, index, source, alpha));
  return vf_check_grad_shape(call, grad, g);
}

vf_status vf_scatter_add_backward_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                        const vf_tensor *grad, int64_t dim, const vf_tensor *index,
                                        const vf_tensor *src) {
  VF_TRY(vf_scatter_add_shape(call, vf_start_from(g, self), self, dim, index, src));
  return vf_check_grad_shape(call, grad, g);
}

/* ---- Kernels ---- */

vf_status vf_index_select_backward_kernel(vf_call *call, vf_tensor *grad_self,
                                          const vf_tensor *self, const vf_tensor *grad, int64_t dim,
                                          const vf_tensor *index) {
  (void)self;
  VF_TRY(vf_fill_(grad_self, VF_SCALAR(0)));
  return vf_index_add_kernel(call, grad_self, grad_self, dim, index, grad, VF_SCALAR(1));
}

vf_status vf_gather_backward_kernel(vf_call *call, vf_tensor *grad_self, const vf_tensor *self,
                                    const vf_tensor *grad, int64_t dim, const vf_tensor *index) {
  (void)self;
  VF_TRY(vf_fill_(grad_self, VF_SCALAR(0)));
  return vf_scatter_add_kernel(call, grad_self, grad_self, dim, index, grad);
}

/* Multiplies by the double in the context. 0 times anything is 0. */
static vf_status weigh_tile(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                            int64_t columns) {
  (void)call;
  const double weight = *(const double *)context;
  const vf_plane plane = planes[0];
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      const double grad = vf_real_at(plane, plane.dtype, row, column);
      vf_set_real(plane, plane.dtype, row, column, grad == 0 || weight == 0 ? 0 : grad * weight);
    }
  }
  return VF_OK;
}

vf_status vf_index_add_backward_kernel(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_source,
                                       const vf_tensor *self, const vf_tensor *grad, int64_t dim,
                                       const vf_tensor *index, const vf_tensor *source,
                                       vf_scalar alpha) {
  (void)self, (void)source;
  VF_TRY(vf_fit_alpha(call, &alpha, vf_dtype_of(grad)));
  double weight = alpha.kind == VF_SCALAR_FLOAT ? alpha.real : (double)alpha.integer;
  VF_TRY(vf_index_select_kernel(call, grad_source, grad, dim, index));
  if (weight != 1)
    VF_TRY(vf_visit_tiles(call, (const vf_tensor *[]){grad_source}, 1, weigh_tile, &weight));
  return vf_copy_(grad_self, grad);
}

/* src may be larger than the index, and the op does not read the rest. */
vf_status vf_scatter_add_backward_kernel(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_src,
                                         const vf_tensor *self, const vf_tensor *grad, int64_t dim,
                                         const vf_tensor *index, const vf_tensor *src) {
  (void)self;
  if (vf_numel(src) > vf_numel(index)) VF_TRY(vf_fill_(grad_src, VF_SCALAR(0)));
  VF_TRY(vf_gather_kernel(call, grad_src, grad, dim, index));
  return vf_copy_(grad_self, grad);
}

#include <viewfold/viewfold.h>

#include "results_kernels.h"

/* These kernels only ever get float64. */
static vf_status sum_of(double *sum, const vf_tensor *tensor) {
  vf_tensor *reduced;
  vf_scalar item = vf_scalar_float(0);
  VF_TRY(vf_sum(&reduced, tensor, VF_ALL_AXES, false, VF_AUTO));
  const vf_status status = vf_item(&item, reduced);
  vf_release(reduced);
  *sum = item.real;
  return status;
}

vf_status many_total_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                            const vf_tensor *b, const vf_tensor *c, const vf_tensor *d,
                            const vf_tensor *e, const vf_tensor *f, const vf_tensor *h,
                            const vf_tensor *k) {
  (void)call;
  const vf_tensor *const tensors[] = {self, b, c, d, e, f, h, k};
  double total = 0, sum;
  for (int i = 0; i < 8; i++) {
    VF_TRY(sum_of(&sum, tensors[i]));
    total += (i + 1) * sum;
  }
  return vf_fill_(result, vf_scalar_float(total));
}

vf_status many_total_backward_kernel(vf_call *call, vf_tensor *grad_self, vf_tensor *grad_b,
                                     vf_tensor *grad_c, vf_tensor *grad_d, vf_tensor *grad_e,
                                     vf_tensor *grad_f, vf_tensor *grad_h, vf_tensor *grad_k,
                                     const vf_tensor *self, const vf_tensor *grad,
                                     const vf_tensor *b, const vf_tensor *c, const vf_tensor *d,
                                     const vf_tensor *e, const vf_tensor *f, const vf_tensor *h,
                                     const vf_tensor *k) {
  (void)call, (void)self, (void)b, (void)c, (void)d, (void)e, (void)f, (void)h, (void)k;
  vf_tensor *const gradients[] = {grad_self, grad_b, grad_c, grad_d,
                                  grad_e,    grad_f, grad_h, grad_k};
  double seed;
  VF_TRY(sum_of(&seed, grad));
  for (int i = 0; i < 8; i++) VF_TRY(vf_fill_(gradients[i], vf_scalar_float((i + 1) * seed)));
  return VF_OK;
}

/* Stand-ins for what the runtime uses of the stock ops, whose kernels are most of the library.
 * They keep the linker from putting those into a package that stands alone.
 *
 * Apart from vf_add_out, the runtime calls these functions only to index by a tensor, for adjoints
 * and on devices. The functions for NumPy and PyTorch do none of that. Each definition is weak, so
 * a stock module that the package's own code refers to takes its place. */
#include <viewfold/viewfold.h>

#include "core/error.h"

#define WEAK __attribute__((weak))

#define EMPTY_MODULE(stem)                    \
  WEAK const vf_module vf_##stem##_module = { \
      .name = #stem, .symbol = "vf_" #stem "_module", .prefix = "vf"}

EMPTY_MODULE(reductions);
EMPTY_MODULE(scans);
EMPTY_MODULE(ordering);
EMPTY_MODULE(indexing);
EMPTY_MODULE(pointwise);
EMPTY_MODULE(gradients);

static vf_status refuse(const char *function) {
  return vf_error(VF_ERR_UNSUPPORTED, "%s: this package was linked without it", function);
}

/* A row-major copy of `source`, in the dtype and the shape of `like`. */
static vf_status copy_like(vf_tensor **copy, const vf_tensor *like, const vf_tensor *source) {
  VF_TRY(vf_empty(copy, vf_dtype_of(like), vf_sizes(like)));
  return vf_copy_(*copy, source);
}

static void add_elements(double *sums, const double *terms, int64_t count) {
  for (int64_t i = 0; i < count; i++) sums[i] += terms[i];
}

/* With this the runtime sums, in float64, the gradient of a tensor that a batch shares. */
WEAK vf_status vf_add_out(vf_tensor *result, const vf_tensor *self, const vf_tensor *other) {
  if (vf_dtype_of(result) != VF_FLOAT64) return refuse(__func__);
  vf_tensor *sums = NULL, *terms = NULL;
  vf_status status = copy_like(&sums, result, self);
  if (status == VF_OK) status = copy_like(&terms, result, other);
  if (status == VF_OK) {
    add_elements(vf_data(sums), vf_data(terms), vf_numel(sums));
    status = vf_copy_(result, sums);
  }
  vf_release(terms);
  vf_release(sums);
  return status;
}

WEAK vf_status vf_sum(vf_tensor **result, const vf_tensor *self, vf_axes dim, bool keepdim,
                      vf_dtype dtype) {
  (void)result, (void)self, (void)dim, (void)keepdim, (void)dtype;
  return refuse(__func__);
}

WEAK vf_status vf_index_select(vf_tensor **result, const vf_tensor *self, vf_axis dim,
                               const vf_tensor *index) {
  (void)result, (void)self, (void)dim, (void)index;
  return refuse(__func__);
}

WEAK vf_status vf_index_add_(vf_tensor *self, vf_axis dim, const vf_tensor *index,
                             const vf_tensor *source, vf_scalar alpha) {
  (void)self, (void)dim, (void)index, (void)source, (void)alpha;
  return refuse(__func__);
}

WEAK vf_status vf_index_copy_(vf_tensor *self, vf_axis dim, const vf_tensor *index,
                              const vf_tensor *source) {
  (void)self, (void)dim, (void)index, (void)source;
  return refuse(__func__);
}

#include "planted_kernels.h"

#include <string.h>

/* The place of the i-th element in row-major order. A careless kernel forgets that a tensor whose
 * strides are all positive may still be transposed. */
static double *element(const vf_tensor *tensor, int64_t i, bool careless) {
  int64_t offset = 0, rest = i;
  for (int axis = vf_rank(tensor) - 1; axis >= 0; axis--) {
    offset += rest % vf_size(tensor, axis) * vf_stride(tensor, axis);
    rest /= vf_size(tensor, axis);
    careless = careless && vf_stride(tensor, axis) > 0;
  }
  return (double *)vf_data(tensor) + (careless ? i : offset);
}

static vf_status negate(vf_tensor *result, const vf_tensor *self, bool misread, bool miswrite) {
  for (int64_t i = 0; i < vf_numel(self); i++)
    *element(result, i, miswrite) = -*element(self, i, misread);
  return VF_OK;
}

vf_status pl_negate_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self) {
  (void)call;
  return negate(result, self, false, false);
}

vf_status pl_negate_misreading_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self) {
  (void)call;
  return negate(result, self, true, false);
}

vf_status pl_negate_miswriting_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self) {
  (void)call;
  return negate(result, self, false, true);
}

vf_status pl_total_float64(vf_call *call, double *result, const double *x, int64_t n) {
  (void)call;
  *result = 0;
  for (int64_t i = 0; i < n; i++) *result += x[i];
  return VF_OK;
}

/* It loses what is left over after equal parts. */
vf_status pl_total_by_thread_float64(vf_call *call, double *result, const double *x, int64_t n) {
  return pl_total_float64(call, result, x, n / vf_threads() * vf_threads());
}

/* It loses nothing, but rounds in another order. */
vf_status pl_total_regrouped_float64(vf_call *call, double *result, const double *x, int64_t n) {
  const int64_t parts = vf_threads();
  *result = 0;
  for (int64_t part = 0; part < parts; part++) {
    const int64_t first = n * part / parts, last = n * (part + 1) / parts;
    double sum;
    VF_TRY(pl_total_float64(call, &sum, x + first, last - first));
    *result += sum;
  }
  return VF_OK;
}

static vf_status skip_first(vf_call *call, vf_geometry *g, int64_t dim, int64_t skipped) {
  if (g->rank == 0 || g->sizes[dim] < 2) return vf_fail(call, VF_ERR_SHAPE, "it has no tail");
  return vf_geometry_slice(call, g, dim, skipped, g->sizes[dim] - 1, 1);
}

vf_status pl_tail_geometry(vf_call *call, vf_geometry *g, int64_t dim) {
  return skip_first(call, g, dim, 1);
}

/* It takes a stride's sign for granted. */
vf_status pl_tail_forwards_geometry(vf_call *call, vf_geometry *g, int64_t dim) {
  return skip_first(call, g, dim, g->strides[dim] > 0);
}

/* It depends on more than its arguments, so no closure can repeat it. */
vf_status pl_tail_with_memory_geometry(vf_call *call, vf_geometry *g, int64_t dim) {
  static int64_t calls;
  return skip_first(call, g, dim, calls++ % 2);
}

vf_status pl_fussy_int8(vf_call *call, int8_t *result, const int8_t *x, int64_t n,
                        const char *word) {
  if (strcmp(word, "sesame") != 0) return vf_fail(call, VF_ERR_ARGUMENT, "wrong word");
  *result = (int8_t)(n > 0 && x[0] > 0);
  return VF_OK;
}

vf_status pl_unwritten_int8(vf_call *call, int8_t *result, const int8_t *x, int64_t n) {
  (void)x, (void)n;
  *result = 0;
  return vf_fail(call, VF_ERR_UNSUPPORTED, "this kernel is not written yet");
}

vf_status pl_leading_float64(vf_call *call, double *values, double *squares, const double *x,
                             int64_t n) {
  (void)call;
  for (int64_t i = 0; i < n / 2; i++) {
    values[i] = x[i];
    squares[i] = x[i] * x[i];
  }
  return VF_OK;
}

vf_status pl_leading_backward_all_float64(vf_call *call, double *grad_self, const double *x,
                                          int64_t n, const double *grad_values,
                                          int64_t grad_values_n, const double *grad_squares,
                                          int64_t grad_squares_n) {
  if (grad_values_n != n / 2 || grad_squares_n != n / 2)
    return vf_fail(call, VF_ERR_BACKEND, "a gradient has not the length of its result");
  for (int64_t i = 0; i < n; i++)
    grad_self[i] = i < n / 2 ? grad_values[i] + 2 * x[i] * grad_squares[i] : 0;
  return VF_OK;
}

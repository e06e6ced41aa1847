/* The cross product of vectors of three elements. */
#include "indexing/cross.h"

#include <inttypes.h>
#include <math.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/isa.h>

#include "indexing/parts.h"
#include "unbounded.h"

enum { RESULT, LEFT, RIGHT, TENSORS };

typedef struct cross_job {
  int64_t strides[TENSORS]; /* from one component of a vector to the next */
  bool is_gradient;
} cross_job;

vf_status vf_cross_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                         const vf_tensor *other, int64_t dim) {
  if (vf_rank(other) != g->rank)
    return vf_fail(call, VF_ERR_SHAPE, "other has %d axes, but must have as many as self, %d",
                   vf_rank(other), g->rank);
  if (vf_size(self, dim) != 3 || vf_size(other, dim) != 3)
    return vf_fail(call, VF_ERR_SHAPE,
                   "self and other have sizes %" PRId64 " and %" PRId64 " on axis %" PRId64
                   ", but both must have 3",
                   vf_size(self, dim), vf_size(other, dim), dim);
  vf_shape both;
  VF_TRY(vf_broadcast_shapes(&both, vf_sizes(self), vf_sizes(other)));
  for (int axis = 0; axis < g->rank; axis++) g->sizes[axis] = both.items[axis];
  return VF_OK;
}

static vf_unbounded unbounded_product(double a, double b, bool is_gradient) {
  const vf_unbounded left = vf_unbounded_of(a), right = vf_unbounded_of(b);
  return is_gradient ? vf_unbounded_weigh(left, right) : vf_unbounded_multiply(left, right);
}

static double careful_determinant(double a, double b, double c, double d, bool is_gradient) {
  return vf_unbounded_value(vf_unbounded_add(unbounded_product(a, d, is_gradient),
                                             unbounded_product(-b, c, is_gradient)));
}

/* Products of float32 are exact here. Those of float64 may overflow where the result fits. */
static inline double determinant(double a, double b, double c, double d, bool is_gradient) {
  const double quick = a * d - b * c;
  return isfinite(quick) ? quick : careful_determinant(a, b, c, d, is_gradient);
}

/* Each plane is one vector, whose components are its columns. */
VF_ALWAYS_INLINE void cross_reals(const vf_plane *vectors, vf_dtype dtype, bool is_gradient) {
  double a[3], b[3];
  VF_UNROLL
  for (int i = 0; i < 3; i++) {
    a[i] = vf_real_at(vectors[LEFT], dtype, 0, i);
    b[i] = vf_real_at(vectors[RIGHT], dtype, 0, i);
  }
  VF_UNROLL
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    vf_set_real(vectors[RESULT], dtype, 0, i, determinant(a[j], a[k], b[j], b[k], is_gradient));
  }
}

static inline uint64_t *integer_at(vf_plane vector, int i) {
  return vf_element_at(vector, sizeof(uint64_t), 0, i % 3);
}

VF_ALWAYS_INLINE void cross_integers(const vf_plane *vectors) {
  const vf_plane a = vectors[LEFT], b = vectors[RIGHT];
  VF_UNROLL
  for (int i = 0; i < 3; i++)
    *integer_at(vectors[RESULT], i) = *integer_at(a, i + 1) * *integer_at(b, i + 2) -
                                      *integer_at(a, i + 2) * *integer_at(b, i + 1);
}

VF_ALWAYS_INLINE void cross_all(vf_dtype dtype, const cross_job *job, const vf_plane *planes,
                                int64_t rows, int64_t columns) {
  const int64_t *strides = job->strides, bytes = dtype == VF_FLOAT32 ? 4 : 8;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      vf_plane vectors[TENSORS];
      VF_UNROLL
      for (int t = 0; t < TENSORS; t++)
        vectors[t] = (vf_plane){vf_element_at(planes[t], bytes, row, column), dtype, 0, strides[t]};
      if (dtype == VF_UINT64)
        cross_integers(vectors);
      else
        cross_reals(vectors, dtype, job->is_gradient);
    }
  }
}

/* The planes hold the first components. */
static vf_status cross_tile(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                            int64_t columns) {
  (void)call;
  switch (planes[RESULT].dtype) {
  case VF_FLOAT32: cross_all(VF_FLOAT32, context, planes, rows, columns); break;
  case VF_FLOAT64: cross_all(VF_FLOAT64, context, planes, rows, columns); break;
  default: cross_all(VF_UINT64, context, planes, rows, columns);
  }
  return VF_OK;
}

vf_status vf_cross_vectors(vf_call *call, vf_tensor *result, const vf_tensor *left,
                           const vf_tensor *right, int64_t dim, bool is_gradient) {
  const vf_tensor *tensors[TENSORS] = {result, left, right};
  vf_part firsts[TENSORS];
  cross_job job = {.is_gradient = is_gradient};
  for (int t = 0; t < TENSORS; t++) {
    vf_geometry g;
    vf_outline(&g, tensors[t]);
    g.sizes[dim] = 1;
    job.strides[t] = g.strides[dim];
    VF_TRY(vf_borrow_part(&firsts[t], tensors[t], &g));
    tensors[t] = firsts[t].tensor;
  }
  return vf_visit_tiles(call, tensors, TENSORS, cross_tile, &job);
}

vf_status vf_cross_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                          const vf_tensor *other, int64_t dim) {
  return vf_cross_vectors(call, result, self, other, dim, false);
}

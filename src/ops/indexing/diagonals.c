/* diag_embed and diagonal_scatter, which write through the view `diagonal`. */
#include <inttypes.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/views_kernels.h>

#include "indexing/parts.h"

static vf_status write_diagonal(vf_call *call, vf_tensor *result, const vf_tensor *values,
                                int64_t offset, int64_t dim1, int64_t dim2) {
  vf_geometry g;
  vf_part diagonal;
  vf_outline(&g, result);
  VF_TRY(vf_diagonal_geometry(call, &g, offset, dim1, dim2));
  VF_TRY(vf_borrow_part(&diagonal, result, &g));
  return vf_copy_(diagonal.tensor, values);
}

vf_status vf_diag_embed_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t offset,
                              int64_t dim1, int64_t dim2) {
  if (g->rank == 0) return vf_fail(call, VF_ERR_SHAPE, "self is 0-d, but needs an axis to lay out");
  if (dim1 == dim2)
    return vf_fail(call, VF_ERR_AXIS, "dim1 and dim2 are both axis %" PRId64 ", but must differ",
                   dim1);
  const uint64_t side = (uint64_t)vf_size(self, -1) + abs64(offset);
  if (side > INT64_MAX)
    return vf_fail(call, VF_ERR_SHAPE, "offset is %" PRId64 ", which gives no valid size", offset);
  VF_TRY(vf_geometry_drop(call, g, g->rank - 1));
  VF_TRY(vf_geometry_insert(call, g, min64(dim1, dim2), (int64_t)side, 0));
  return vf_geometry_insert(call, g, max64(dim1, dim2), (int64_t)side, 0);
}

vf_status vf_diag_embed_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                               int64_t offset, int64_t dim1, int64_t dim2) {
  VF_TRY(vf_fill_(result, VF_SCALAR(0)));
  return write_diagonal(call, result, self, offset, dim1, dim2);
}

vf_status vf_diagonal_scatter_shape(vf_call *call, vf_geometry *g, const vf_tensor *self,
                                    const vf_tensor *src, int64_t offset, int64_t dim1,
                                    int64_t dim2) {
  (void)g;
  vf_geometry diagonal;
  vf_outline(&diagonal, self);
  VF_TRY(vf_diagonal_geometry(call, &diagonal, offset, dim1, dim2));
  if (vf_rank(src) != diagonal.rank)
    return vf_fail(call, VF_ERR_SHAPE, "src has %d axes, but the diagonal has %d", vf_rank(src),
                   diagonal.rank);
  for (int axis = 0; axis < diagonal.rank; axis++)
    if (vf_size(src, axis) != diagonal.sizes[axis])
      return vf_fail(call, VF_ERR_SHAPE,
                     "src has size %" PRId64 " on axis %d, but the diagonal has %" PRId64,
                     vf_size(src, axis), axis, diagonal.sizes[axis]);
  return VF_OK;
}

vf_status vf_diagonal_scatter_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                     const vf_tensor *src, int64_t offset, int64_t dim1,
                                     int64_t dim2) {
  VF_TRY(vf_copy_(result, self));
  return write_diagonal(call, result, src, offset, dim1, dim2);
}

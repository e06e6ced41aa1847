/* Views that keep some of the elements along an axis. */
#include <inttypes.h>
#include <viewfold/views_kernels.h>

#include "integers.h"

vf_status vf_select_geometry(vf_call *call, vf_geometry *g, int64_t dim, int64_t index) {
  return vf_geometry_select(call, g, dim, index);
}

/* As in Python: a negative bound counts from the end, and then it is clamped. */
static int64_t place_bound(vf_scalar bound, int64_t absent, int64_t size, bool backwards) {
  if (bound.kind == VF_SCALAR_NONE) return absent;
  const int64_t place = bound.integer < 0 ? bound.integer + size : bound.integer;
  return clamp64(place, -backwards, size - backwards);
}

vf_status vf_slice_geometry(vf_call *call, vf_geometry *g, int64_t dim, vf_scalar start,
                            vf_scalar end, int64_t step) {
  if (step == 0)
    return vf_fail(call, VF_ERR_ARGUMENT, "step is 0, but must be positive or negative");
  const int64_t size = g->sizes[dim];
  const bool backwards = step < 0;
  const int64_t first = place_bound(start, backwards ? size - 1 : 0, size, backwards);
  const int64_t stop = place_bound(end, backwards ? -1 : size, size, backwards);
  const int64_t distance = backwards ? first - stop : stop - first;
  int64_t count = max64(distance, 0);
  if (count > 0 && step != 1) count = (int64_t)((uint64_t)(count - 1) / abs64(step)) + 1;
  return vf_geometry_slice(call, g, dim, first, count, step);
}

vf_status vf_narrow_geometry(vf_call *call, vf_geometry *g, int64_t dim, int64_t start,
                             int64_t length) {
  const int64_t size = g->sizes[dim], first = start < 0 ? start + size : start;
  if (g->rank > 0 && (first < 0 || length > size - first))
    return vf_fail(call, VF_ERR_INDEX,
                   "%" PRId64 " elements from %" PRId64 " do not fit an axis of size %" PRId64,
                   length, start, size);
  return vf_geometry_slice(call, g, dim, first, length, 1);
}

vf_status vf_flip_geometry(vf_call *call, vf_geometry *g, vf_ints dims) {
  for (int64_t i = 0; i < dims.count; i++) {
    const int64_t size = g->sizes[dims.items[i]];
    VF_TRY(vf_geometry_slice(call, g, dims.items[i], size - 1, size, -1));
  }
  return VF_OK;
}

/* A sum or a product of strides overflows only if no address uses the result. */
static int64_t wrapping_sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

vf_status vf_diagonal_geometry(vf_call *call, vf_geometry *g, int64_t offset, int64_t dim1,
                               int64_t dim2) {
  if (dim1 == dim2)
    return vf_fail(call, VF_ERR_AXIS, "dim1 and dim2 are both axis %" PRId64 ", but must differ",
                   dim1);
  const int64_t shifted = offset < 0 ? dim1 : dim2, other = offset < 0 ? dim2 : dim1;
  const bool misses = abs64(offset) >= (uint64_t)g->sizes[shifted];
  const int64_t skipped = misses ? 0 : (int64_t)abs64(offset);
  const int64_t length = misses ? 0 : min64(g->sizes[shifted] - skipped, g->sizes[other]);
  const int64_t stride = wrapping_sum(g->strides[dim1], g->strides[dim2]);
  VF_TRY(vf_geometry_slice(call, g, shifted, length ? skipped : 0, length, 1));
  VF_TRY(vf_geometry_drop(call, g, max64(dim1, dim2)));
  VF_TRY(vf_geometry_drop(call, g, min64(dim1, dim2)));
  return vf_geometry_insert(call, g, g->rank, length, stride);
}

vf_status vf_unfold_geometry(vf_call *call, vf_geometry *g, int64_t dimension, int64_t size,
                             int64_t step) {
  const int64_t length = g->sizes[dimension], stride = g->strides[dimension];
  if (size > length)
    return vf_fail(call, VF_ERR_SHAPE,
                   "size is %" PRId64 ", but must be at most the axis's size, %" PRId64, size,
                   length);
  /* Empty windows also fit at the very end, so there may be one more of them than elements. */
  int64_t windows;
  if (!vf_checked_add(&windows, (length - size) / step, 1))
    return vf_fail(call, VF_ERR_SHAPE, "there would be more than 2^63 - 1 windows");
  g->sizes[dimension] = windows;
  g->strides[dimension] = (int64_t)((uint64_t)stride * (uint64_t)step);
  return vf_geometry_insert(call, g, g->rank, size, stride);
}

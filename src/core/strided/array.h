/* Strided host memory of any rank, without an owner. */
#ifndef VF_CORE_STRIDED_ARRAY_H
#define VF_CORE_STRIDED_ARRAY_H

#include <viewfold/base.h>

typedef struct vf_array {
  char *data; /* the first element */
  vf_dtype dtype;
  int rank;
  const int64_t *sizes, *strides;
} vf_array;

/* The stride of `array` along one axis of a shape that it broadcasts to. */
static inline int64_t vf_broadcast_stride(vf_array array, int rank, int axis) {
  const int own = axis - (rank - array.rank);
  return own < 0 || array.sizes[own] == 1 ? 0 : array.strides[own];
}

/* Copies and converts, on several threads if that pays. `from` broadcasts to `to`, and the two must
 * not overlap. If `to` overlaps itself, `from` must be a single value. */
VF_INTERNAL void vf_copy_array(vf_array to, vf_array from);

#endif

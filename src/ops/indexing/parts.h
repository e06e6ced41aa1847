/* Views that a kernel takes of its tensors. They live on the stack and need no release. */
#ifndef VF_OPS_INDEXING_PARTS_H
#define VF_OPS_INDEXING_PARTS_H

#include <viewfold/kernel.h>

#include "integers.h"

typedef struct vf_part {
  vf_tensor *tensor;
  vf_slot room;
} vf_part;

/* The rank, where a 0-d tensor counts as one axis of size 1. */
static inline int vf_axis_count(const vf_tensor *tensor) {
  return vf_rank(tensor) > 0 ? vf_rank(tensor) : 1;
}

/* A tensor's geometry, with vf_axis_count axes. */
void vf_outline(vf_geometry *g, const vf_tensor *tensor);

/* The elements of `whole` that an edited outline names. */
vf_status vf_borrow_part(vf_part *part, const vf_tensor *whole, const vf_geometry *g);

/* A 0-d tensor over the caller's `element`, which it sets to `value` as vf_fill_ does. */
vf_status vf_borrow_number(vf_part *part, void *element, vf_dtype dtype, vf_scalar value);

/* Row-major scratch memory: as it comes, filled with 0, or with a copy of a tensor. */
vf_status vf_borrow_scratch(vf_call *call, vf_part *part, vf_dtype dtype, vf_ints sizes);
vf_status vf_borrow_zeros(vf_call *call, vf_part *part, vf_dtype dtype, vf_ints sizes);
vf_status vf_borrow_converted(vf_call *call, vf_part *part, const vf_tensor *tensor,
                              vf_dtype dtype);

static inline bool vf_is_half(vf_dtype dtype) {
  return dtype == VF_FLOAT16 || dtype == VF_BFLOAT16;
}

/* An element of a plane whose elements have this many bytes. */
static inline void *vf_element_at(vf_plane plane, int64_t bytes, int64_t row, int64_t column) {
  return plane.data + (row * plane.row_stride + column * plane.column_stride) * bytes;
}

/* An element of a float32 or float64 plane. A constant `dtype` leaves no branch. */
static inline double vf_real_at(vf_plane plane, vf_dtype dtype, int64_t row, int64_t column) {
  if (dtype == VF_FLOAT32) return *(float *)vf_element_at(plane, sizeof(float), row, column);
  return *(double *)vf_element_at(plane, sizeof(double), row, column);
}

static inline void vf_set_real(vf_plane plane, vf_dtype dtype, int64_t row, int64_t column,
                               double value) {
  if (dtype == VF_FLOAT32)
    *(float *)vf_element_at(plane, sizeof(float), row, column) = (float)value;
  else
    *(double *)vf_element_at(plane, sizeof(double), row, column) = value;
}

#endif

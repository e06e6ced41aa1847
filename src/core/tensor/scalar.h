/* Between a vf_scalar and one stored element. */
#ifndef VF_CORE_TENSOR_SCALAR_H
#define VF_CORE_TENSOR_SCALAR_H

#include <viewfold/values.h>

/* Room for one element of any dtype. */
typedef struct vf_cell {
  _Alignas(8) char bytes[8];
} vf_cell;

/* The dtype in which a number lies in its vf_scalar. */
static inline vf_dtype vf_number_dtype(vf_scalar number) {
  if (number.kind == VF_SCALAR_FLOAT) return VF_FLOAT64;
  return number.kind == VF_SCALAR_UINT ? VF_UINT64 : VF_INT64;
}

VF_INTERNAL vf_scalar vf_load_scalar(const void *element, vf_dtype dtype);

/* Refuses VF_NONE, and a value outside the range of `dtype`. `what` names it in the message. */
VF_INTERNAL vf_status vf_store_scalar(vf_cell *cell, vf_dtype dtype, vf_scalar value,
                                      const char *what);

/* The dtype that a number takes next to a tensor of the dtype `beside`, which may be VF_AUTO. */
VF_INTERNAL vf_dtype vf_scalar_dtype(vf_scalar value, vf_dtype beside);

VF_INTERNAL double vf_scalar_as_double(vf_scalar value);

#endif

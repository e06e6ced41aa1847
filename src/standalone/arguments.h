/* Between the caller's types and the engine's. */
#ifndef VF_STANDALONE_ARGUMENTS_H
#define VF_STANDALONE_ARGUMENTS_H

#include "standalone/host.h"

/* The tensors that the wrappers take. NAME.c defines this macro if the module has an adapter. */
#ifdef VF_OWN_TENSOR
typedef VF_OWN_TENSOR vf_own_tensor;
#else
typedef prefix_tensor vf_own_tensor;
#endif

/* A tensor over the caller's memory, which lasts until the call ends; NULL for NULL. */
VF_INTERNAL vf_status vf_take_tensor(vf_tensor **result, const char *name,
                                     const vf_own_tensor *own);

/* The same for one that must be there. */
VF_INTERNAL vf_status vf_require_tensor(vf_tensor **result, const char *name,
                                        const vf_own_tensor *own);

/* Describes `array` in the caller's tensor. No element is copied. */
VF_INTERNAL vf_status vf_give_tensor(vf_own_tensor *own, const char *name, vf_array array);

/* A type with a fixed rank pads a smaller tensor with leading axes of size 1. Where a module has an
 * adapter, this drops those of them that go beyond `rank`. */
VF_INTERNAL void vf_drop_padding(vf_tensor *tensor, int rank);

/* Does that to the operands of the current op or view, which has brackets, so that their leading
 * axes leave room for the entries of every tensor and result. An operand may be NULL. */
VF_INTERNAL void vf_drop_leading_padding(vf_tensor *const *operands, int count, int result_count);

/* These convert the other arguments. Each is named after the member of vf_value that it fills. */
VF_INTERNAL vf_axes vf_own_axes(prefix_ints list);

static inline vf_axis vf_own_axis(int64_t axis) {
  return axis == PREFIX_FLATTEN ? VF_FLATTEN : vf_axis_at(axis);
}

static inline vf_ints vf_own_ints(prefix_ints list) { return vf_ints_of(list.items, list.count); }

static inline vf_floats vf_own_floats(prefix_floats list) {
  return vf_floats_of(list.items, list.count);
}

static inline vf_dtype vf_own_dtype(prefix_dtype dtype) { return (vf_dtype)dtype; }

static inline vf_scalar vf_own_scalar(prefix_scalar scalar) {
  if (scalar.kind == PREFIX_SCALAR_FLOAT) return vf_scalar_float(scalar.real);
  return (vf_scalar){(vf_scalar_kind)scalar.kind, {scalar.integer}};
}

/* A closure's list. One that is too long loses its items, and so is refused. */
#define VF_HELD(type, list) \
  ((type){(list).count <= PREFIX_MAX_ITEMS ? (list).items : NULL, (list).count})

#endif

/* Arguments that are passed by value: axes, lists and scalars.
 *
 * A list points at its items. The ones that VF_AXES and VF_INTS make live as long as the block
 * that made them; the library never keeps a list beyond the call that it was passed to. In a
 * recursive C++ function, declare such a list `auto`, so that it owns its items. */
#ifndef VIEWFOLD_VALUES_H
#define VIEWFOLD_VALUES_H

#include <viewfold/base.h>

VF_BEGIN_DECLS

typedef enum vf_axis_kind {
  VF_AXIS_POSITION = 0,
  VF_AXIS_NAME = 1,
  VF_AXIS_DIM = 2,
  VF_AXIS_FLATTEN = 3
} vf_axis_kind;

typedef struct vf_axis {
  vf_axis_kind kind;
  union {
    int64_t position;
    const char *name;
    const vf_dim *dim;
  };
} vf_axis;

/* A count of -1 stands for all axes. */
typedef struct vf_axes {
  const vf_axis *items;
  int64_t count;
} vf_axes;

/* In these two, a count of -1 stands for an optional list that was left out. */
typedef struct vf_ints {
  const int64_t *items;
  int64_t count;
} vf_ints;

typedef struct vf_floats {
  const double *items;
  int64_t count;
} vf_floats;

typedef enum vf_scalar_kind {
  VF_SCALAR_NONE = 0,
  VF_SCALAR_BOOL = 1, /* in `integer` */
  VF_SCALAR_INT = 2,
  VF_SCALAR_UINT = 3, /* only for values above INT64_MAX */
  VF_SCALAR_FLOAT = 4
} vf_scalar_kind;

typedef struct vf_scalar {
  vf_scalar_kind kind;
  union {
    int64_t integer;
    uint64_t large;
    double real;
  };
} vf_scalar;

/* The library also exports these inline functions, for callers in other languages. */

VF_API_INLINE vf_axis vf_axis_at(int64_t position) {
  vf_axis axis = {VF_AXIS_POSITION, {position}};
  return axis;
}

VF_API_INLINE vf_axis vf_axis_named(const char *name) {
  vf_axis axis = {VF_AXIS_NAME, {0}};
  axis.name = name;
  return axis;
}

VF_API_INLINE vf_axis vf_axis_bound(const vf_dim *dim) {
  vf_axis axis = {VF_AXIS_DIM, {0}};
  axis.dim = dim;
  return axis;
}

VF_API_INLINE vf_axis vf_axis_flatten(void) {
  vf_axis axis = {VF_AXIS_FLATTEN, {0}};
  return axis;
}

VF_API_INLINE vf_axes vf_axes_of(const vf_axis *items, int64_t count) {
  vf_axes axes = {items, count};
  return axes;
}

VF_API_INLINE vf_ints vf_ints_of(const int64_t *items, int64_t count) {
  vf_ints ints = {items, count};
  return ints;
}

VF_API_INLINE vf_floats vf_floats_of(const double *items, int64_t count) {
  vf_floats floats = {items, count};
  return floats;
}

VF_API_INLINE vf_scalar vf_scalar_none(void) {
  vf_scalar scalar = {VF_SCALAR_NONE, {0}};
  return scalar;
}

VF_API_INLINE vf_scalar vf_scalar_bool(bool value) {
  vf_scalar scalar = {VF_SCALAR_BOOL, {value}};
  return scalar;
}

VF_API_INLINE vf_scalar vf_scalar_int(int64_t value) {
  vf_scalar scalar = {VF_SCALAR_INT, {value}};
  return scalar;
}

VF_API_INLINE vf_scalar vf_scalar_uint(uint64_t value) {
  vf_scalar scalar = {value > INT64_MAX ? VF_SCALAR_UINT : VF_SCALAR_INT, {0}};
  scalar.large = value;
  return scalar;
}

VF_API_INLINE vf_scalar vf_scalar_float(double value) {
  vf_scalar scalar = {VF_SCALAR_FLOAT, {0}};
  scalar.real = value;
  return scalar;
}

VF_END_DECLS

#define VF_FLATTEN vf_axis_flatten()
#define VF_ALL_AXES vf_axes_of(NULL, -1)
#define VF_NO_AXES vf_axes_of(NULL, 0)
#define VF_NO_INTS vf_ints_of(NULL, 0)
#define VF_ABSENT_INTS vf_ints_of(NULL, -1)
#define VF_ABSENT_FLOATS vf_floats_of(NULL, -1)
#define VF_NONE vf_scalar_none()

/* VF_AXIS(a)    an integer, a name or a vf_dim *
 * VF_AXES(...)  one to sixteen of those; vf_axes_of takes any number
 * VF_INTS(...)  one or more integers
 * VF_FLOATS(...)  one or more numbers
 * VF_SCALAR(x)  a bool, an integer or a floating-point number */
#ifdef __cplusplus
#include <viewfold/detail/literals_cxx.h>
#else
#include <viewfold/detail/literals_c.h>
#endif

#endif

/* Converting the argument `name` to a C value. */
#ifndef VF_PYTHON_FROM_PYTHON_H
#define VF_PYTHON_FROM_PYTHON_H

#include "python/scope.h"

static inline bool vfpy_is_list(PyObject *object) {
  return PyTuple_Check(object) || PyList_Check(object);
}

static inline bool vfpy_is_floating(vf_dtype dtype) {
  return dtype != VF_AUTO && !vf_can_cast(dtype, VF_INT64, VF_CAST_SAME_KIND);
}

/* A Python number, or a scalar of another library. No array is one. */
bool vfpy_is_number(PyObject *object);

/* A Dim or a DimList, or a list whose first item is one. */
bool vfpy_starts_with_dim(PyObject *object);

/* The items of a list as a tuple, which nobody can change under us; anything else as one item. */
PyObject *vfpy_items(vfpy_scope *scope, PyObject *object);

bool vfpy_to_int(vfpy_scope *scope, const char *name, PyObject *object, int64_t *result);
bool vfpy_to_size(vfpy_scope *scope, const char *name, PyObject *object, int64_t *result);

/* One integer, or a list, a range or a 1-D array of them. */
bool vfpy_to_ints(vfpy_scope *scope, const char *name, PyObject *object, vf_ints *result);

bool vfpy_to_bool(vfpy_scope *scope, const char *name, PyObject *object, bool *result);
bool vfpy_to_text(vfpy_scope *scope, const char *name, PyObject *object, const char **result);
bool vfpy_to_path(vfpy_scope *scope, PyObject *object, const char **result);
bool vfpy_to_dtype(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype *result);
bool vfpy_to_axis(vfpy_scope *scope, const char *name, PyObject *object, vf_axis *result);
bool vfpy_to_dim(vfpy_scope *scope, const char *name, PyObject *object, vf_dim **result);

/* A DimList stands for its dims. */
bool vfpy_to_dims(vfpy_scope *scope, const char *name, PyObject *object, vf_dims *result);

/* An integer beyond 64 bits becomes a float if it is meant for a floating-point `dtype`. */
bool vfpy_to_scalar(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype dtype,
                    vf_scalar *result);

/* Raises the error for a number that is out of the range of `dtype`. */
bool vfpy_refuse_misfit(vfpy_scope *scope, const char *name, vf_scalar value, vf_dtype dtype);

/* A Tensor, a Dim or an object that speaks DLPack. The result is borrowed from the scope. */
bool vfpy_is_tensor_like(PyObject *object);
bool vfpy_to_tensor(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result);

/* The same, for a tensor that is only read: an array that DLPack cannot share is copied. */
bool vfpy_to_source(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result);

/* The same, for a tensor that is written to: a copy will not do. */
bool vfpy_to_target(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result);

/* A tensor, or a number, which becomes what vf_from_scalar makes of it next to `beside`. A Dim
 * goes to the back end of `beside`. */
bool vfpy_to_operand(vfpy_scope *scope, const char *name, PyObject *object, const vf_tensor *beside,
                     vf_tensor **result);

bool vfpy_to_value(vfpy_scope *scope, const char *name, const vf_param_info *param,
                   PyObject *object, vf_value *result);

#endif

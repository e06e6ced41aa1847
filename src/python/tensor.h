/* The type Tensor: wrapping a handle, nested lists, indexing and names. */
#ifndef VF_PYTHON_TENSOR_H
#define VF_PYTHON_TENSOR_H

#include "python/errors.h"
#include "python/scope.h"

/* ---- tensor.c ---- */

typedef struct vfpy_tensor {
  PyObject base;
  vf_tensor *handle;
} vfpy_tensor;

extern PyTypeObject *vfpy_tensor_type;

static inline bool vfpy_is_tensor(PyObject *object) { return Py_IS_TYPE(object, vfpy_tensor_type); }
static inline vf_tensor *vfpy_handle(PyObject *tensor) { return ((vfpy_tensor *)tensor)->handle; }

/* Takes over `value`, which may be NULL. */
bool vfpy_add_attribute(PyTypeObject *type, const char *name, PyObject *value);

/* Gives Tensor the methods and properties of another file. Either table may be NULL. */
bool vfpy_extend_tensor(PyMethodDef *methods, PyGetSetDef *properties);

/* These take over the references that they are given, even if they fail. */
PyObject *vfpy_wrap(vf_tensor *handle);
PyObject *vfpy_wrap_each(vf_tensor_list *list, PyObject *(*wrap)(vf_tensor *));

static inline PyObject *vfpy_wrap_list(vf_tensor_list *list) {
  return vfpy_wrap_each(list, vfpy_wrap);
}

/* The outcome of a call that makes one tensor. */
static inline PyObject *vfpy_result(vf_status status, vf_tensor *const *made) {
  return vfpy_ok(status) ? vfpy_wrap(*made) : NULL;
}

/* ---- nested.c ---- */

PyObject *vfpy_to_nested(PyObject *self, PyObject *Py_UNUSED(ignored));

/* A new tensor from a number, an array of any library, or nested lists of those. */
PyObject *vfpy_from_nested(vfpy_scope *scope, PyObject *data, vf_dtype dtype);

/* ---- operators.c ---- */

/* Makes a type from `spec`, with the arithmetic and comparison operators besides. */
PyTypeObject *vfpy_make_operand_type(PyType_Spec spec, bool assignable);

/* ---- index.c ---- */

PyObject *vfpy_get_item(PyObject *self, PyObject *key);
int vfpy_set_item(PyObject *self, PyObject *key, PyObject *value);

/* `object` is one subscript or, if `several`, a list of them. */
bool vfpy_to_subscripts(vfpy_scope *scope, PyObject *object, bool several, const vf_tensor *beside,
                        vf_subscripts *result);

/* Whether to give up the GIL for indexing. `copies` says that the call moves elements whatever its
 * subscripts are, as an assignment does. Otherwise only a tensor among them makes it do so. */
bool vfpy_is_heavy_index(const vf_tensor *self, vf_subscripts at, bool copies);

/* ---- names.c ---- */

PyObject *vfpy_zeros_named(vfpy_scope *scope, PyObject *shape, vf_dtype dtype);

#endif

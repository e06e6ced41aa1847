/* The types Dim and DimList. */
#ifndef VF_PYTHON_DIMS_H
#define VF_PYTHON_DIMS_H

#include "python/match.h"
#include "python/scope.h"

/* ---- dim.c, dim_list.c ---- */

typedef struct vfpy_dim {
  PyObject base;
  vf_dim *handle;
  PyObject *key; /* under which the object is registered */
} vfpy_dim;

typedef struct vfpy_dim_list {
  PyObject base;
  vf_dim_list *handle;
  PyObject *name;
} vfpy_dim_list;

extern PyTypeObject *vfpy_dim_type, *vfpy_dim_list_type;

static inline bool vfpy_is_dim(PyObject *object) { return Py_IS_TYPE(object, vfpy_dim_type); }
static inline bool vfpy_is_dim_list(PyObject *object) {
  return Py_IS_TYPE(object, vfpy_dim_list_type);
}
static inline vf_dim *vfpy_dim_handle(PyObject *dim) { return ((vfpy_dim *)dim)->handle; }
static inline vf_dim_list *vfpy_dim_list_handle(PyObject *list) {
  return ((vfpy_dim_list *)list)->handle;
}

/* As vfpy_set_or_clear, with the object of each dim. */
void vfpy_fill_with_dims(PyObject **tuple, vf_dims dims);

bool vfpy_set_dim_size(vfpy_scope *scope, vf_dim *dim, PyObject *given);
PyObject *vfpy_dim_list_items(PyObject *self);

/* The body of dims() and dimlists(). It calls `make` for each object, with the name of the variable
 * that the object is assigned to, or NULL if there is none. */
typedef PyObject *vfpy_maker(vfpy_scope *scope, const char *name, PyObject *size);
PyObject *vfpy_make_several(vfpy_scope *scope, vfpy_maker *make, PyObject *n, PyObject *sizes);

/* ---- dim_ops.c ---- */

/* What a stock function does instead when the argument after self starts with a dim. */
typedef struct vfpy_dim_form {
  const char *name;
  PyObject *(*call)(vfpy_scope *scope, vfpy_arguments arguments);
  const char *doc;
} vfpy_dim_form;

const vfpy_dim_form *vfpy_find_dim_form(const char *name);

/* ---- variables.c ---- */

/* A list with the name of each variable that the running call's result is assigned to. It has None
 * for an attribute or a subscript. */
PyObject *vfpy_assigned_variables(void);

#endif

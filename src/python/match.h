/* Matching arguments with parameters, and defining the functions that are not ops. */
#ifndef VF_PYTHON_MATCH_H
#define VF_PYTHON_MATCH_H

#include "python/scope.h"

/* Arguments as METH_FASTCALL | METH_KEYWORDS passes them. */
typedef struct vfpy_arguments {
  PyObject *const *items;
  Py_ssize_t positional;
  PyObject *keywords;
} vfpy_arguments;

typedef struct vfpy_parameters {
  const char *const *names;
  int count;
  int required; /* the leading ones, for vfpy_match_all */
} vfpy_parameters;

/* Puts each keyword argument in its place in `given`, which must still be NULL. */
bool vfpy_match_keywords(vfpy_scope *scope, const vfpy_parameters *parameters,
                         vfpy_arguments arguments, PyObject **given);
bool vfpy_refuse_surplus(const vfpy_scope *scope, Py_ssize_t positional, int most);
bool vfpy_refuse_missing(const vfpy_scope *scope, const char *name);

/* Fills all of `given`, with None for what was left out. */
bool vfpy_match_all(vfpy_scope *scope, const vfpy_parameters *parameters, vfpy_arguments arguments,
                    PyObject **given);

/* The body of a function or method that is not an op. `given` has an object for each parameter. */
typedef PyObject *vfpy_body(vfpy_scope *scope, PyObject *self, PyObject *const *given);

PyObject *vfpy_call_body(const char *name, vfpy_body *body, const vfpy_parameters *parameters,
                         PyObject *self, vfpy_arguments arguments);

/* VFPY_DEFINE(body, required, "parameter", ...) follows a vfpy_body, and VFPY_ENTRY lists it in a
 * PyMethodDef table. The forms with _AS are for a Python name that differs from the C one. */
#define VFPY_DEFINE(body, ...) VFPY_DEFINE_AS(body, #body, __VA_ARGS__)
#define VFPY_DEFINE_AS(body, name, required, ...)                                             \
  static PyObject *call_##body(PyObject *self, PyObject *const *items, Py_ssize_t positional, \
                               PyObject *keywords) {                                          \
    static const char *const names[] = {__VA_ARGS__};                                         \
    static const vfpy_parameters parameters = {names, VFPY_COUNT(names), required};           \
    return vfpy_call_body(name, body, &parameters, self,                                      \
                          (vfpy_arguments){items, positional, keywords});                     \
  }

#define VFPY_ENTRY(body, signature, doc) VFPY_ENTRY_AS(body, #body, signature, doc)
#define VFPY_ENTRY_AS(body, name, signature, doc) \
  { name, VFPY_FUNCTION(call_##body), METH_FASTCALL | METH_KEYWORDS, name signature "\n--\n\n" doc }

#endif

/* What every file of the Python module starts with, through the other headers here. They use
 * viewfold's public interface only.
 *
 * A function that returns false or NULL has set a Python exception. */
#ifndef VF_PYTHON_BINDING_H
#define VF_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <math.h>
#include <string.h>
#include <viewfold/core.h>

#define VFPY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* CPython's tables take every kind of function through one pointer type. */
#define VFPY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

/* The flags of a type that Python code cannot instantiate. viewfold/_protocols.py adds methods to
 * the extensible types, and a sealed type takes none. */
#define VFPY_EXTENSIBLE (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION)
#define VFPY_SEALED (VFPY_EXTENSIBLE | Py_TPFLAGS_IMMUTABLETYPE)

/* Moves `item` into a tuple that is being filled. If it is NULL, so is the tuple afterwards. */
static inline void vfpy_set_or_clear(PyObject **tuple, Py_ssize_t index, PyObject *item) {
  if (!item || PyTuple_SetItem(*tuple, index, item) < 0) Py_CLEAR(*tuple);
}

/* The last step of each tp_dealloc. An instance of a heap type holds a reference to its type. */
static inline void vfpy_free_object(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(type);
}

static inline PyObject *vfpy_import_attribute(const char *module_name, const char *name) {
  PyObject *module = PyImport_ImportModule(module_name);
  PyObject *attribute = module ? PyObject_GetAttrString(module, name) : NULL;
  Py_XDECREF(module);
  return attribute;
}

/* Sets a pending exception aside while `statement` runs. Releasing a tensor may call a deleter that
 * is written in Python, and that must not find one. */
#define VFPY_KEEPING_EXCEPTION(statement)                         \
  do {                                                            \
    PyObject *type = NULL, *value = NULL, *traceback = NULL;      \
    if (PyErr_Occurred()) PyErr_Fetch(&type, &value, &traceback); \
    statement;                                                    \
    if (type) PyErr_Restore(type, value, traceback);              \
  } while (0)

static inline void vfpy_release(vf_tensor *tensor) { VFPY_KEEPING_EXCEPTION(vf_release(tensor)); }

#endif

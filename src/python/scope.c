/* The temporaries of one call. */
#include "python/scope.h"

PyObject *vfpy_hold(vfpy_scope *scope, PyObject *object) {
  if (!object) return NULL;
  if (!scope->held) scope->held = PyList_New(0);
  const bool held = scope->held && PyList_Append(scope->held, object) == 0;
  Py_DECREF(object);
  return held ? object : NULL;
}

PyObject *vfpy_pack(vfpy_scope *scope, PyObject *const *items, Py_ssize_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (Py_ssize_t i = 0; tuple && i < count; i++) vfpy_set_or_clear(&tuple, i, Py_NewRef(items[i]));
  return vfpy_hold(scope, tuple);
}

bool vfpy_write_back_later(vfpy_scope *scope, PyObject *array, PyObject *copy) {
  if (!scope->write_backs) scope->write_backs = vfpy_hold(scope, PyList_New(0));
  PyObject *pair = scope->write_backs ? vfpy_hold(scope, PyTuple_Pack(2, array, copy)) : NULL;
  return pair && PyList_Append(scope->write_backs, pair) == 0;
}

bool vfpy_write_back(const vfpy_scope *scope) {
  for (Py_ssize_t i = 0; scope->write_backs && i < PyList_Size(scope->write_backs); i++) {
    PyObject *pair = PyList_GetItem(scope->write_backs, i);
    if (PyObject_SetItem(PyTuple_GetItem(pair, 0), Py_Ellipsis, PyTuple_GetItem(pair, 1)) < 0)
      return false;
  }
  return true;
}

void *vfpy_reserve(vfpy_scope *scope, Py_ssize_t count, size_t item_bytes) {
  const size_t word = sizeof scope->room[0];
  if ((size_t)count > PY_SSIZE_T_MAX / 2 / item_bytes) return PyErr_NoMemory();
  const size_t words = ((size_t)count * item_bytes + word - 1) / word;
  if (words <= VFPY_COUNT(scope->room) - scope->used) {
    scope->used += words;
    return scope->room + scope->used - words;
  }
  PyObject *block =
      vfpy_hold(scope, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(words * word)));
  return block ? PyByteArray_AsString(block) : NULL;
}

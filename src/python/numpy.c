/* The dialect of viewfold.numpy: anything array-like goes in, and arrays and NumPy's scalars come
 * out. It goes through the buffer protocol, so it needs no headers and works with any NumPy. */
#include "python/binding.h"

static PyObject *ndarray, *asarray, *make_dtype;

/* Indexing an array of one element is the quickest way to a NumPy scalar. */
typedef struct cell {
  PyObject *array;
  void *element;
} cell;

static cell cells[VF_FLOAT64 + 1];

/* ---- In ---- */

static bool is_array(PyObject *object) {
  return PyObject_TypeCheck(object, (PyTypeObject *)ndarray);
}

/* As in NumPy 2, only Python's own numbers give way to an array's dtype. */
static bool is_plain(PyObject *object) {
  return PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyBool_Check(object);
}

/* numpy.asarray would drop a mask without a word. */
static bool check_unmasked(vfpy_scope *scope, const char *name, PyObject *array) {
  PyObject *masked = vfpy_hold(scope, vfpy_import_attribute("numpy.ma", "MaskedArray"));
  return masked && (!PyObject_TypeCheck(array, (PyTypeObject *)masked) ||
                    vfpy_refuse(scope, name, array, "an array without a mask: fill it first"));
}

static PyObject *to_plain_array(vfpy_scope *scope, const char *name, PyObject *object,
                                vfpy_use use) {
  if (Py_IS_TYPE(object, (PyTypeObject *)ndarray)) return object;
  const bool accepted =
      is_array(object) ? check_unmasked(scope, name, object)
                       : use != VFPY_WRITE || vfpy_refuse(scope, name, object, "a NumPy array");
  return accepted ? vfpy_hold(scope, PyObject_CallFunctionObjArgs(asarray, object, NULL)) : NULL;
}

static bool to_tensor(vfpy_scope *scope, const char *name, PyObject *object, vfpy_use use,
                      vf_tensor **result) {
  PyObject *array = to_plain_array(scope, name, object, use);
  return array && vfpy_use_array(scope, name, array, use, result);
}

static PyObject *name_of_dtype(vfpy_scope *scope, PyObject *object) {
  PyObject *dtype = vfpy_hold(scope, PyObject_CallFunctionObjArgs(make_dtype, object, NULL));
  return dtype ? vfpy_hold(scope, PyObject_GetAttrString(dtype, "name")) : NULL;
}

/* dask passes even a single axis in a tuple. */
static PyObject *respell(vfpy_scope *scope, vf_type type, PyObject *object) {
  if (type == VF_TYPE_DTYPE) return name_of_dtype(scope, object);
  if (PyLong_CheckExact(object)) return object;
  if (type == VF_TYPE_DIM && PyTuple_Check(object) && PyTuple_Size(object) == 1)
    return PyTuple_GetItem(object, 0);
  return is_array(object) ? vfpy_hold(scope, PyObject_CallMethod(object, "tolist", NULL)) : object;
}

/* ---- Out ---- */

static bool make_cell(cell *c, vf_dtype dtype) {
  Py_buffer view;
  PyObject *array = PyObject_CallFunction(ndarray, "is", 1, vf_dtype_name(dtype));
  if (!array || PyObject_GetBuffer(array, &view, PyBUF_WRITABLE) < 0) {
    Py_XDECREF(array);
    return false;
  }
  *c = (cell){array, view.buf};
  PyBuffer_Release(&view);
  return true;
}

static PyObject *to_scalar(const vf_tensor *tensor) {
  const vf_dtype dtype = vf_dtype_of(tensor);
  cell *c = &cells[dtype];
  if (!c->array && !make_cell(c, dtype)) return NULL;
  memcpy(c->element, vf_data(tensor), vf_dtype_size(dtype));
  return PySequence_GetItem(c->array, 0);
}

static PyObject *wrap(vf_tensor *handle) {
  if (vf_rank(handle) == 0 && vf_dtype_of(handle) != VF_BFLOAT16) {
    PyObject *scalar = to_scalar(handle);
    vfpy_release(handle);
    return scalar;
  }
  PyObject *tensor = vfpy_wrap(handle);
  PyObject *array = tensor ? PyObject_CallFunctionObjArgs(asarray, tensor, NULL) : NULL;
  Py_XDECREF(tensor);
  return array;
}

const vfpy_dialect *vfpy_numpy_dialect(void) {
  static const vfpy_dialect dialect = {is_plain, to_tensor, respell, wrap};
  const bool ready = make_dtype || ((ndarray = vfpy_import_attribute("numpy", "ndarray")) &&
                                    (asarray = vfpy_import_attribute("numpy", "asarray")) &&
                                    (make_dtype = vfpy_import_attribute("numpy", "dtype")));
  return ready ? &dialect : NULL;
}

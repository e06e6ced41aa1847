/* The dialect of viewfold.numpy: anything array-like goes in, and arrays and NumPy's scalars come
 * out. It needs no headers, and works with any NumPy. */
#include "python/numpy.h"
#include "python/call.h"
#include "python/errors.h"
#include "python/exchange.h"
#include "python/scope.h"
#include "python/tensor.h"
#include "python/to_python.h"

PyTypeObject *vfpy_array_type;
static PyObject *asarray, *empty, *make_dtype;

/* The layout of NumPy's scalars, which is part of its ABI too. The value has its dtype's size. */
typedef struct scalar_head {
  PyObject base;
  char value[];
} scalar_head;

/* NumPy's objects for one of our dtypes. */
typedef struct counterpart {
  PyObject *dtype; /* the one that most arrays share; NULL if vfpy_array_head does not apply */
  PyTypeObject *scalar_type;
  allocfunc allocate_scalar;
  size_t bytes;
} counterpart;

static counterpart counterparts[VF_FLOAT64 + 1];

/* NumPy's only two scalars of bool. */
static PyObject *truths[2];

/* An array of one element shows whether arrays are laid out as expected. */
static bool find_counterpart(counterpart *c, vf_dtype dtype) {
  PyObject *array =
      PyObject_CallFunction((PyObject *)vfpy_array_type, "is", 1, vf_dtype_name(dtype));
  PyObject *shared = array ? PyObject_GetAttrString(array, "dtype") : NULL;
  c->scalar_type = shared ? (PyTypeObject *)PyObject_GetAttrString(shared, "type") : NULL;
  if (c->scalar_type) {
    const vfpy_array_head *head = (vfpy_array_head *)array;
    if (head->rank == 1 && head->dtype == shared) c->dtype = Py_NewRef(shared);
    c->allocate_scalar = (allocfunc)PyType_GetSlot(c->scalar_type, Py_tp_alloc);
    c->bytes = vf_dtype_size(dtype);
  }
  Py_XDECREF(shared);
  Py_XDECREF(array);
  return c->scalar_type;
}

static bool find_counterparts(void) {
  for (vf_dtype dtype = VF_BOOL; dtype <= VF_FLOAT64; dtype++)
    if (dtype != VF_BFLOAT16 && !find_counterpart(&counterparts[dtype], dtype)) return false;
  truths[0] = vfpy_import_attribute("numpy", "False_");
  truths[1] = truths[0] ? vfpy_import_attribute("numpy", "True_") : NULL;
  return truths[1];
}

/* ---- In ---- */

static bool is_array(PyObject *object) { return PyObject_TypeCheck(object, vfpy_array_type); }

/* As in NumPy 2, only Python's own numbers give way to an array's dtype. */
static bool is_plain_number(PyObject *object) {
  return PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyBool_Check(object);
}

/* numpy.asarray would drop a mask without a word. */
static bool check_unmasked(vfpy_scope *scope, const char *name, PyObject *array) {
  PyObject *masked = vfpy_hold(scope, vfpy_import_attribute("numpy.ma", "MaskedArray"));
  return masked && (!PyObject_TypeCheck(array, (PyTypeObject *)masked) ||
                    vfpy_refuse(scope, name, array, "an array without a mask: fill it first"));
}

static PyObject *to_ndarray(vfpy_scope *scope, const char *name, PyObject *object, vfpy_use use) {
  if (Py_IS_TYPE(object, vfpy_array_type)) return object;
  const bool accepted =
      is_array(object) ? check_unmasked(scope, name, object)
                       : use != VFPY_WRITE || vfpy_refuse(scope, name, object, "a NumPy array");
  return accepted ? vfpy_hold(scope, PyObject_CallFunctionObjArgs(asarray, object, NULL)) : NULL;
}

vf_dtype vfpy_usual_dtype(const vfpy_array_head *array) {
  vf_dtype dtype = array->dtype ? VF_FLOAT64 : VF_AUTO;
  while (dtype != VF_AUTO && counterparts[dtype].dtype != array->dtype) dtype--;
  return dtype;
}

/* VF_AUTO unless the array is aligned and has a shared dtype. The strides are then in elements. */
static vf_dtype read_head(const vfpy_array_head *head, int64_t *sizes, int64_t *strides) {
  const vf_dtype dtype = vfpy_usual_dtype(head);
  if (dtype == VF_AUTO || head->rank > VF_MAX_RANK) return VF_AUTO;
  const Py_ssize_t bytes = (Py_ssize_t)counterparts[dtype].bytes;
  uintptr_t offsets = (uintptr_t)head->data;
  for (int i = 0; i < head->rank; i++) {
    offsets |= (uintptr_t)head->strides[i];
    sizes[i] = head->sizes[i];
    strides[i] = head->strides[i] == bytes ? 1 : head->strides[i] / bytes;
  }
  return offsets & (uintptr_t)(bytes - 1) ? VF_AUTO : dtype;
}

static bool to_tensor(vfpy_scope *scope, const char *name, PyObject *object, vfpy_use use,
                      vf_tensor **result) {
  PyObject *array = to_ndarray(scope, name, object, use);
  if (!array) return false;
  const vfpy_array_head *head = (vfpy_array_head *)array;
  int64_t sizes[VF_MAX_RANK], strides[VF_MAX_RANK];
  const vf_dtype dtype = use == VFPY_READ ? read_head(head, sizes, strides) : VF_AUTO;
  if (dtype == VF_AUTO) return vfpy_use_array(scope, name, array, use, result);
  vf_slot *slot = vfpy_reserve(scope, 1, sizeof *slot);
  return slot && vfpy_ok_in(scope, vf_borrow(result, slot, dtype, vf_ints_of(sizes, head->rank),
                                             vf_ints_of(strides, head->rank), head->data, true));
}

static PyObject *name_of_dtype(vfpy_scope *scope, PyObject *object) {
  PyObject *dtype = vfpy_hold(scope, PyObject_CallFunctionObjArgs(make_dtype, object, NULL));
  return dtype ? vfpy_hold(scope, PyObject_GetAttrString(dtype, "name")) : NULL;
}

/* dask passes even a single axis in a tuple. */
static PyObject *respell(vfpy_scope *scope, vf_type type, PyObject *object) {
  if (type == VF_TYPE_DTYPE) return name_of_dtype(scope, object);
  const bool wrapped = type == VF_TYPE_DIM && PyTuple_Check(object) && PyTuple_Size(object) == 1;
  return wrapped ? PyTuple_GetItem(object, 0) : object;
}

/* ---- Out ---- */

PyObject *vfpy_make_scalar(vf_dtype dtype, const char *element) {
  if (dtype == VF_BOOL) return Py_NewRef(truths[*element != 0]);
  const counterpart *c = &counterparts[dtype];
  PyObject *scalar = c->allocate_scalar(c->scalar_type, 0);
  if (scalar) memcpy(((scalar_head *)scalar)->value, element, c->bytes);
  return scalar;
}

PyObject *vfpy_shape_and_dtype(const vf_tensor *tensor) {
  PyObject *dtype = counterparts[vf_dtype_of(tensor)].dtype;
  return dtype ? Py_BuildValue("NO", vfpy_from_ints(vf_sizes(tensor)), dtype) : NULL;
}

PyObject *vfpy_empty_array(PyObject *shape_and_dtype) {
  return PyObject_Call(empty, shape_and_dtype, NULL);
}

static PyObject *wrap(vf_tensor *handle) {
  const vf_dtype dtype = vf_dtype_of(handle);
  if (counterparts[dtype].scalar_type && vf_rank(handle) == 0) {
    PyObject *scalar = vfpy_make_scalar(dtype, vf_data(handle));
    vfpy_release(handle);
    return scalar;
  }
  PyObject *tensor = vfpy_wrap(handle);
  PyObject *array = tensor ? PyObject_CallFunctionObjArgs(asarray, tensor, NULL) : NULL;
  Py_XDECREF(tensor);
  return array;
}

/* viewfold.numpy.AxisError, which is NumPy's class as well as ours. In a user's wheel the package
 * has another name, which its error classes know. */
static PyObject *import_axis_error(void) {
  PyObject *package = PyObject_GetAttrString(vfpy_error_class(VF_ERR_AXIS), "__module__");
  PyObject *name = package ? PyUnicode_FromFormat("%S.numpy", package) : NULL;
  PyObject *module = name ? PyImport_Import(name) : NULL;
  PyObject *kind = module ? PyObject_GetAttrString(module, "AxisError") : NULL;
  Py_XDECREF(module);
  Py_XDECREF(name);
  Py_XDECREF(package);
  return kind;
}

static void restate_error(void) {
  if (!PyErr_ExceptionMatches(vfpy_error_class(VF_ERR_AXIS))) return;
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  PyObject *message = PyObject_Str(error);
  PyObject *kind = message ? import_axis_error() : NULL;
  if (kind) PyErr_SetObject(kind, message);
  Py_XDECREF(kind);
  Py_XDECREF(message);
  Py_XDECREF(type);
  Py_XDECREF(error);
  Py_XDECREF(traceback);
}

const vfpy_dialect *vfpy_numpy_dialect(void) {
  static const vfpy_dialect dialect = {is_plain_number, to_tensor, respell, wrap, restate_error};
  const bool ready =
      make_dtype ||
      ((vfpy_array_type = (PyTypeObject *)vfpy_import_attribute("numpy", "ndarray")) &&
       (asarray = vfpy_import_attribute("numpy", "asarray")) &&
       (empty = vfpy_import_attribute("numpy", "empty")) && find_counterparts() &&
       (make_dtype = vfpy_import_attribute("numpy", "dtype")));
  return ready ? &dialect : NULL;
}

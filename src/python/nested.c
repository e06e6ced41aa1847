/* Tensors as nested lists, and copies of lists and arrays as tensors. */
#include "python/errors.h"
#include "python/exchange.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/scope.h"
#include "python/tensor.h"

/* bool, int64, uint64 or float64: the dtype in which Python sees the elements of `dtype`. */
static vf_dtype widest_of_kind(vf_dtype dtype) {
  if (dtype == VF_BOOL || dtype == VF_UINT64) return dtype;
  return vf_can_cast(dtype, VF_INT64, VF_CAST_SAFE) ? VF_INT64 : VF_FLOAT64;
}

static PyObject *element_at(const void *data, vf_dtype dtype, int64_t index) {
  switch (dtype) {
  case VF_BOOL: return PyBool_FromLong(((const uint8_t *)data)[index]);
  case VF_INT64: return PyLong_FromLongLong(((const int64_t *)data)[index]);
  case VF_UINT64: return PyLong_FromUnsignedLongLong(((const uint64_t *)data)[index]);
  default: return PyFloat_FromDouble(((const double *)data)[index]);
  }
}

static PyObject *build_lists(const vf_tensor *dense, int axis, int64_t *next) {
  if (axis == vf_rank(dense)) return element_at(vf_data(dense), vf_dtype_of(dense), (*next)++);
  const Py_ssize_t size = (Py_ssize_t)vf_size(dense, axis);
  PyObject *list = PyErr_CheckSignals() == 0 ? PyList_New(size) : NULL;
  for (Py_ssize_t i = 0; list && i < size; i++) {
    PyObject *item = build_lists(dense, axis + 1, next);
    if (!item || PyList_SetItem(list, i, item) < 0) Py_CLEAR(list);
  }
  return list;
}

/* A row-major copy on the host, in the widest dtype of its kind. */
static vf_status read_widened(vf_tensor **result, const vf_tensor *tensor) {
  const vf_dtype dtype = vf_dtype_of(tensor);
  vf_tensor *copy = NULL;
  vf_status status = vf_empty(&copy, dtype, vf_sizes(tensor));
  if (status == VF_OK)
    status = vf_to_array(tensor, vf_data(copy), (size_t)vf_numel(copy) * vf_dtype_size(dtype));
  if (status == VF_OK) status = vf_cast(result, copy, widest_of_kind(dtype));
  vf_release(copy);
  return status;
}

PyObject *vfpy_to_nested(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  vf_tensor *dense;
  int64_t next = 0;
  if (!vfpy_ok(read_widened(&dense, vfpy_handle(self)))) return NULL;
  PyObject *lists = build_lists(dense, 0, &next);
  vf_release(dense);
  return lists;
}

/* ---- From arrays ---- */

static bool is_array(PyObject *object) {
  return !vfpy_is_list(object) && !vfpy_is_number(object) &&
         (vfpy_is_tensor_like(object) || PyObject_CheckBuffer(object) ||
          PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__array__"));
}

static PyObject *copy_tensor(vfpy_scope *scope, PyObject *object) {
  vf_tensor *source, *made;
  vf_status status;
  if (!vfpy_to_tensor(scope, "data", object, &source)) return NULL;
  VFPY_RUN(status, vf_clone(&made, source), source);
  return vfpy_result(status, &made);
}

/* A buffer comes before DLPack, which refuses some arrays. */
static PyObject *copy_array(vfpy_scope *scope, PyObject *array) {
  if (vfpy_is_tensor(array)) return copy_tensor(scope, array);
  if (PyObject_CheckBuffer(array)) return vfpy_copy_buffer(scope, "data", array);
  if (vfpy_is_tensor_like(array)) return copy_tensor(scope, array);
  PyObject *converted = vfpy_hold(scope, PyObject_CallMethod(array, "__array__", NULL));
  return converted ? vfpy_copy_buffer(scope, "data", converted) : NULL;
}

static PyObject *from_array(vfpy_scope *scope, PyObject *array, vf_dtype dtype) {
  PyObject *copy = vfpy_hold(scope, copy_array(scope, array));
  vf_tensor *made;
  return copy ? vfpy_result(vf_cast(&made, vfpy_handle(copy), dtype), &made) : NULL;
}

/* ---- From lists ---- */

/* An array or a range among the lists is read as the lists that it stands for. The result is
 * borrowed from the scope. */
static PyObject *as_lists(vfpy_scope *scope, PyObject *data) {
  if (PyRange_Check(data)) return vfpy_hold(scope, PySequence_Tuple(data));
  if (!is_array(data)) return data;
  PyObject *copy = vfpy_hold(scope, copy_array(scope, data));
  return copy ? vfpy_hold(scope, vfpy_to_nested(copy, NULL)) : NULL;
}

typedef struct reader {
  vfpy_scope *scope;
  vf_dtype dtype; /* as asked for */
  vf_shape shape;
  vf_scalar *numbers;
  int64_t count;
} reader;

static bool add_axis(reader *r, int64_t size) {
  if (r->shape.rank == VF_MAX_RANK)
    return vfpy_raise(VF_ERR_SHAPE, "%s: the lists are nested more than %d deep",
                      r->scope->function, VF_MAX_RANK);
  r->shape.items[r->shape.rank++] = size;
  return true;
}

/* An array is asked for its shape, because the lists of an empty one lack the later axes. */
static bool add_axes_of(reader *r, PyObject *array) {
  PyObject *copy = vfpy_hold(r->scope, copy_array(r->scope, array));
  for (int axis = 0; copy && axis < vf_rank(vfpy_handle(copy)); axis++)
    if (!add_axis(r, vf_size(vfpy_handle(copy), axis))) return false;
  return copy;
}

/* The shape that the first item at each depth suggests. */
static bool guess_shape(reader *r, PyObject *data) {
  while (vfpy_is_list(data) || PyRange_Check(data)) {
    const Py_ssize_t size = PySequence_Size(data);
    if (size < 0 || !add_axis(r, size)) return false;
    if (size == 0) return true;
    data = vfpy_hold(r->scope, PySequence_GetItem(data, 0));
    if (!data) return false;
  }
  return !is_array(data) || add_axes_of(r, data);
}

static bool read_numbers(reader *r, PyObject *data, int axis) {
  data = as_lists(r->scope, data);
  if (!data) return false;
  if (axis == r->shape.rank && !vfpy_is_list(data))
    return vfpy_to_scalar(r->scope, "an element", data, r->dtype, &r->numbers[r->count++]);
  PyObject *items = PyList_Check(data) ? PyList_AsTuple(data) : Py_NewRef(data);
  bool read = items && PyErr_CheckSignals() == 0;
  if (read && (axis == r->shape.rank || !PyTuple_Check(items) ||
               PyTuple_Size(items) != r->shape.items[axis]))
    read = vfpy_raise(VF_ERR_SHAPE, "%s: the lists at depth %d differ in length",
                      r->scope->function, axis);
  for (Py_ssize_t i = 0; read && i < r->shape.items[axis]; i++)
    read = read_numbers(r, PyTuple_GetItem(items, i), axis + 1);
  Py_XDECREF(items);
  return read;
}

static vf_dtype infer_dtype(const reader *r) {
  static const vf_dtype by_kind[] = {[VF_SCALAR_NONE] = VF_FLOAT64,
                                     [VF_SCALAR_BOOL] = VF_BOOL,
                                     [VF_SCALAR_INT] = VF_INT64,
                                     [VF_SCALAR_UINT] = VF_UINT64,
                                     [VF_SCALAR_FLOAT] = VF_FLOAT64};
  vf_scalar_kind kind = VF_SCALAR_NONE;
  for (int64_t i = 0; i < r->count; i++)
    if (r->numbers[i].kind > kind) kind = r->numbers[i].kind;
  return by_kind[kind];
}

/* Each number goes through vf_fill_, which refuses one that does not fit. */
static bool store_numbers(vf_tensor *tensor, const reader *r) {
  const vf_dtype dtype = vf_dtype_of(tensor);
  char *place = vf_data(tensor);
  for (int64_t i = 0; i < r->count; i++, place += vf_dtype_size(dtype)) {
    vf_slot slot;
    vf_tensor *cell;
    if (!vfpy_ok(vf_borrow(&cell, &slot, dtype, VF_NO_INTS, VF_NO_INTS, place, false)))
      return false;
    if (vf_fill_(cell, r->numbers[i]) != VF_OK)
      return vfpy_refuse_misfit(r->scope, "an element", r->numbers[i], dtype);
  }
  return true;
}

PyObject *vfpy_from_nested(vfpy_scope *scope, PyObject *data, vf_dtype dtype) {
  if (is_array(data)) return from_array(scope, data, dtype);
  reader r = {.scope = scope, .dtype = dtype};
  if (!guess_shape(&r, data)) return NULL;
  double numel = 1;
  for (int i = 0; i < r.shape.rank; i++) numel *= (double)r.shape.items[i];
  if (!(numel < 0x1p53 && numel < (double)PY_SSIZE_T_MAX)) return PyErr_NoMemory();
  r.numbers = vfpy_reserve(scope, (Py_ssize_t)numel, sizeof *r.numbers);
  if (!r.numbers || !read_numbers(&r, data, 0)) return NULL;
  vf_tensor *made;
  const vf_ints sizes = vf_ints_of(r.shape.items, r.shape.rank);
  PyObject *tensor =
      vfpy_result(vf_empty(&made, dtype == VF_AUTO ? infer_dtype(&r) : dtype, sizes), &made);
  if (tensor && !store_numbers(made, &r)) Py_CLEAR(tensor);
  return tensor;
}

/* Python objects as the library's values. */
#include "python/from_python.h"
#include "python/dims.h"
#include "python/errors.h"
#include "python/exchange.h"
#include "python/scope.h"
#include "python/tensor.h"
#include "python/to_python.h"

#define INT64_RANGE "an integer in [-2**63, 2**63)"

static bool has_float(PyObject *object) { return PyType_GetSlot(Py_TYPE(object), Py_nb_float); }

bool vfpy_is_number(PyObject *object) {
  if (PyLong_Check(object) || PyFloat_Check(object)) return true;
  return (PyIndex_Check(object) || has_float(object)) && !vfpy_is_tensor_like(object);
}

bool vfpy_is_tensor_like(PyObject *object) {
  return vfpy_is_tensor(object) || vfpy_is_dim(object) || vfpy_speaks_dlpack(object);
}

static bool is_dim_or_list(PyObject *object) {
  return vfpy_is_dim(object) || vfpy_is_dim_list(object);
}

bool vfpy_starts_with_dim(PyObject *object) {
  if (PyTuple_Check(object))
    return PyTuple_Size(object) > 0 && is_dim_or_list(PyTuple_GetItem(object, 0));
  if (PyList_Check(object))
    return PyList_Size(object) > 0 && is_dim_or_list(PyList_GetItem(object, 0));
  return is_dim_or_list(object);
}

/* NumPy's scalars tell their kind by their buffer's format: '?' is a bool, and 'Z' complex. */
static char format_of(PyObject *object) {
  Py_buffer view;
  if (!PyObject_CheckBuffer(object)) return 0;
  if (PyObject_GetBuffer(object, &view, PyBUF_RECORDS_RO) < 0) {
    PyErr_Clear();
    return 0;
  }
  const char format = (char)(view.ndim == 0 && view.format ? view.format[0] : 0);
  PyBuffer_Release(&view);
  return format;
}

static bool is_bool(PyObject *object) { return PyBool_Check(object) || format_of(object) == '?'; }

PyObject *vfpy_items(vfpy_scope *scope, PyObject *object) {
  if (PyTuple_Check(object)) return object;
  return vfpy_hold(scope, PyList_Check(object) ? PyList_AsTuple(object) : PyTuple_Pack(1, object));
}

/* A range or a 1-D array of any library, as a list. Anything else is returned as it is. The result
 * is borrowed from the scope. */
static PyObject *listed(vfpy_scope *scope, PyObject *object) {
  if (PyLong_CheckExact(object) || vfpy_is_list(object) || vfpy_is_dim(object)) return object;
  if (PyRange_Check(object)) return vfpy_hold(scope, PySequence_Tuple(object));
  if (!vfpy_is_tensor_like(object) || !PyObject_HasAttrString(object, "tolist")) return object;
  PyObject *rank = vfpy_hold(scope, PyObject_GetAttrString(object, "ndim"));
  if (!rank) return NULL;
  if (!PyLong_Check(rank) || PyLong_AsLong(rank) != 1) return object;
  return vfpy_hold(scope, PyObject_CallMethod(object, "tolist", NULL));
}

static PyObject *number_items(vfpy_scope *scope, PyObject *object) {
  PyObject *list = listed(scope, object);
  return list ? vfpy_items(scope, list) : NULL;
}

/* A bool is refused: in an integer's place it is nearly always a misplaced `keepdim`. */
static bool to_integer(vfpy_scope *scope, const char *name, PyObject *object, const char *wanted,
                       int64_t *result) {
  if (PyBool_Check(object) || !PyIndex_Check(object))
    return vfpy_refuse(scope, name, object, wanted);
  int overflow;
  *result = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow) return vfpy_refuse(scope, name, object, INT64_RANGE);
  return *result != -1 || !PyErr_Occurred() || vfpy_refuse(scope, name, object, wanted);
}

bool vfpy_to_int(vfpy_scope *scope, const char *name, PyObject *object, int64_t *result) {
  return to_integer(scope, name, object, "an integer", result);
}

bool vfpy_to_size(vfpy_scope *scope, const char *name, PyObject *object, int64_t *result) {
  return vfpy_to_int(scope, name, object, result) &&
         (*result >= 0 || vfpy_refuse(scope, name, object, "at least 0"));
}

bool vfpy_to_ints(vfpy_scope *scope, const char *name, PyObject *object, vf_ints *result) {
  PyObject *tuple = number_items(scope, object);
  const Py_ssize_t count = tuple ? PyTuple_Size(tuple) : 0;
  int64_t *items = tuple ? vfpy_reserve(scope, count, sizeof *items) : NULL;
  if (!items) return false;
  for (Py_ssize_t i = 0; i < count; i++)
    if (!to_integer(scope, name, PyTuple_GetItem(tuple, i), "a list of integers", &items[i]))
      return false;
  *result = vf_ints_of(items, count);
  return true;
}

bool vfpy_to_bool(vfpy_scope *scope, const char *name, PyObject *object, bool *result) {
  int64_t number = -1;
  if (is_bool(object))
    number = PyObject_IsTrue(object);
  else if (!to_integer(scope, name, object, "True or False", &number))
    return false;
  *result = number == 1;
  return number == 0 || number == 1 || vfpy_refuse(scope, name, object, "True or False");
}

bool vfpy_to_text(vfpy_scope *scope, const char *name, PyObject *object, const char **result) {
  if (!PyUnicode_Check(object)) return vfpy_refuse(scope, name, object, "a string");
  Py_ssize_t length;
  *result = PyUnicode_AsUTF8AndSize(object, &length);
  return (*result && strlen(*result) == (size_t)length) ||
         vfpy_refuse(scope, name, object, "a string without NUL or surrogates");
}

bool vfpy_to_path(vfpy_scope *scope, PyObject *object, const char **result) {
  PyObject *bytes = NULL;
  if (!PyUnicode_FSConverter(object, &bytes))
    return vfpy_refuse(scope, "path", object, "a string or a path, without NUL");
  if (!vfpy_hold(scope, bytes)) return false;
  *result = PyBytes_AsString(bytes);
  return true;
}

/* numpy.float32 is a type of that name. A numpy.dtype or a torch.dtype prints its name. */
static PyObject *spell_foreign_dtype(PyObject *object) {
  if (PyType_Check(object)) return PyType_GetName((PyTypeObject *)object);
  const bool is_dtype = PyObject_HasAttrString((PyObject *)Py_TYPE(object), "itemsize") &&
                        !vfpy_is_tensor_like(object) && !PyObject_CheckBuffer(object);
  return is_dtype ? PyObject_Str(object) : PyUnicode_FromString("");
}

bool vfpy_to_dtype(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype *result) {
  const char *text;
  if (PyUnicode_Check(object))
    return vfpy_to_text(scope, name, object, &text) &&
           vfpy_ok_in(scope, vf_parse_dtype(result, text));
  PyObject *spelt = vfpy_hold(scope, spell_foreign_dtype(object));
  if (!spelt || !vfpy_to_text(scope, name, spelt, &text)) return false;
  return vf_parse_dtype(result, strchr(text, '.') ? strchr(text, '.') + 1 : text) == VF_OK ||
         vfpy_refuse(scope, name, object, "the name of a dtype, such as 'float32'");
}

bool vfpy_to_dim(vfpy_scope *scope, const char *name, PyObject *object, vf_dim **result) {
  if (!vfpy_is_dim(object)) return vfpy_refuse(scope, name, object, "a Dim");
  *result = vfpy_dim_handle(object);
  return true;
}

bool vfpy_to_axis(vfpy_scope *scope, const char *name, PyObject *object, vf_axis *result) {
  if (vfpy_is_dim(object)) {
    *result = vf_axis_bound(vfpy_dim_handle(object));
    return true;
  }
  if (PyUnicode_Check(object)) {
    *result = vf_axis_named(NULL);
    return vfpy_to_text(scope, name, object, &result->name);
  }
  *result = vf_axis_at(0);
  return to_integer(scope, name, object, "an integer, a name or a Dim", &result->position);
}

static PyObject *splice_dim_lists(vfpy_scope *scope, PyObject *tuple) {
  PyObject *spliced = vfpy_hold(scope, PyList_New(0));
  for (Py_ssize_t i = 0; spliced && i < PyTuple_Size(tuple); i++) {
    PyObject *item = PyTuple_GetItem(tuple, i);
    PyObject *part = vfpy_hold(scope, vfpy_is_dim_list(item) ? vfpy_dim_list_items(item)
                                                             : PyTuple_Pack(1, item));
    if (!part || PyList_SetSlice(spliced, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, part) < 0) return NULL;
  }
  return spliced ? vfpy_items(scope, spliced) : NULL;
}

/* vfpy_items, with the dims of each DimList in its place. */
static PyObject *axis_items(vfpy_scope *scope, PyObject *object) {
  PyObject *tuple = vfpy_items(scope, object);
  for (Py_ssize_t i = tuple ? PyTuple_Size(tuple) : 0; i-- > 0;)
    if (vfpy_is_dim_list(PyTuple_GetItem(tuple, i))) return splice_dim_lists(scope, tuple);
  return tuple;
}

/* One axis, the usual case, is not packed into a tuple first. */
static bool to_axes(vfpy_scope *scope, const char *name, PyObject *object, vf_axes *result) {
  object = listed(scope, object);
  if (!object) return false;
  const bool several = vfpy_is_list(object) || vfpy_is_dim_list(object);
  PyObject *tuple = several ? axis_items(scope, object) : NULL;
  if (several && !tuple) return false;
  const Py_ssize_t count = several ? PyTuple_Size(tuple) : 1;
  vf_axis *items = vfpy_reserve(scope, count, sizeof *items);
  if (!items) return false;
  for (Py_ssize_t i = 0; i < count; i++)
    if (!vfpy_to_axis(scope, name, several ? PyTuple_GetItem(tuple, i) : object, &items[i]))
      return false;
  *result = vf_axes_of(items, count);
  return true;
}

bool vfpy_to_dims(vfpy_scope *scope, const char *name, PyObject *object, vf_dims *result) {
  PyObject *tuple = axis_items(scope, object);
  const Py_ssize_t count = tuple ? PyTuple_Size(tuple) : 0;
  vf_dim **items = tuple ? vfpy_reserve(scope, count, sizeof(vf_dim *)) : NULL;
  if (!items) return false;
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *item = PyTuple_GetItem(tuple, i);
    if (!vfpy_is_dim(item))
      return vfpy_raise(VF_ERR_ARGUMENT, "%s: item %zd of %s is not a Dim, but all must be",
                        scope->function, i, name);
    items[i] = vfpy_dim_handle(item);
  }
  *result = vf_dims_of(items, count);
  return true;
}

static bool to_real(vfpy_scope *scope, const char *name, PyObject *object, vf_scalar *result) {
  if (!PyFloat_Check(object) && format_of(object) == 'Z')
    return vfpy_refuse(scope, name, object, "a real number");
  *result = vf_scalar_float(PyFloat_AsDouble(object));
  return !PyErr_Occurred() || vfpy_refuse(scope, name, object, "a number that fits float64");
}

static bool to_whole(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype dtype,
                     vf_scalar *result) {
  PyObject *whole = PyNumber_Index(object);
  if (!whole) return vfpy_refuse(scope, name, object, "a number");
  int overflow;
  *result = vf_scalar_int(PyLong_AsLongLongAndOverflow(whole, &overflow));
  if (overflow) *result = vf_scalar_uint(PyLong_AsUnsignedLongLong(whole));
  Py_DECREF(whole);
  if (!overflow || !PyErr_Occurred()) return true;
  PyErr_Clear();
  return vfpy_is_floating(dtype) ? to_real(scope, name, object, result)
                                 : vfpy_refuse(scope, name, object, "in [-2**63, 2**64)");
}

bool vfpy_to_scalar(vfpy_scope *scope, const char *name, PyObject *object, vf_dtype dtype,
                    vf_scalar *result) {
  if (!vfpy_is_number(object)) {
    vf_tensor *tensor;
    if (!vfpy_is_tensor_like(object)) return vfpy_refuse(scope, name, object, "a number");
    if (!vfpy_to_source(scope, name, object, &tensor)) return false;
    if (vf_numel(tensor) != 1) return vfpy_refuse(scope, name, object, "a single number");
    return vfpy_ok(vf_item(result, tensor));
  }
  if (is_bool(object)) {
    const int truth = PyObject_IsTrue(object);
    *result = vf_scalar_bool(truth);
    return truth >= 0;
  }
  return PyIndex_Check(object) ? to_whole(scope, name, object, dtype, result)
                               : to_real(scope, name, object, result);
}

bool vfpy_refuse_misfit(vfpy_scope *scope, const char *name, vf_scalar value, vf_dtype dtype) {
  PyObject *number = vfpy_hold(scope, vfpy_from_scalar(value));
  return number && vfpy_raise(VF_ERR_DTYPE, "%s: %s is %R, which does not fit %s", scope->function,
                              name, number, vf_dtype_name(dtype));
}

static bool to_indices(vfpy_scope *scope, PyObject *dim, const vf_tensor *beside,
                       vf_tensor **result) {
  return vfpy_ok_in(scope, vf_from_dim(result, vfpy_dim_handle(dim), beside)) &&
         vfpy_hold(scope, vfpy_wrap(*result));
}

bool vfpy_to_tensor(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result) {
  if (vfpy_is_dim(object)) return to_indices(scope, object, NULL, result);
  if (!vfpy_is_tensor(object)) {
    if (!vfpy_is_tensor_like(object))
      return vfpy_refuse(scope, name, object, "a Tensor or an object with __dlpack__");
    object = vfpy_hold(scope, vfpy_import(object, false));
    if (!object) return false;
  }
  *result = vfpy_handle(object);
  return true;
}

bool vfpy_to_source(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result) {
  if (vfpy_is_tensor(object) || !PyObject_CheckBuffer(object) || !vfpy_speaks_dlpack(object))
    return vfpy_to_tensor(scope, name, object, result);
  if (vfpy_to_tensor(scope, name, object, result)) return true;
  if (!PyErr_ExceptionMatches(PyExc_BufferError) && !PyErr_ExceptionMatches(PyExc_TypeError))
    return false;
  PyErr_Clear();
  PyObject *copy = vfpy_hold(scope, vfpy_copy_buffer(scope, name, object));
  return copy && vfpy_to_tensor(scope, name, copy, result);
}

bool vfpy_to_target(vfpy_scope *scope, const char *name, PyObject *object, vf_tensor **result) {
  if (!vfpy_is_tensor(object) && vfpy_speaks_dlpack(object))
    object = vfpy_hold(scope, vfpy_import(object, true));
  return object && vfpy_to_tensor(scope, name, object, result);
}

bool vfpy_to_operand(vfpy_scope *scope, const char *name, PyObject *object, const vf_tensor *beside,
                     vf_tensor **result) {
  if (vfpy_is_dim(object)) return to_indices(scope, object, beside, result);
  if (!vfpy_is_number(object)) return vfpy_to_source(scope, name, object, result);
  vf_scalar value;
  if (!vfpy_to_scalar(scope, name, object, beside ? vf_dtype_of(beside) : VF_AUTO, &value))
    return false;
  const vf_status status = vf_from_scalar(result, value, beside);
  if (status == VF_ERR_DTYPE && beside)
    return vfpy_refuse_misfit(scope, name, value, vf_dtype_of(beside));
  return vfpy_ok_in(scope, status) && vfpy_hold(scope, vfpy_wrap(*result));
}

static double as_double(vf_scalar value) {
  if (value.kind == VF_SCALAR_FLOAT) return value.real;
  return value.kind == VF_SCALAR_UINT ? (double)value.large : (double)value.integer;
}

static vf_value absent(vf_type type) {
  switch (type) {
  case VF_TYPE_STR: return (vf_value){.text = NULL};
  case VF_TYPE_DTYPE: return (vf_value){.dtype = VF_AUTO};
  case VF_TYPE_TENSOR: return (vf_value){.tensor = NULL};
  case VF_TYPE_DIM: return (vf_value){.axis = VF_FLATTEN};
  case VF_TYPE_INTS: return (vf_value){.ints = VF_ABSENT_INTS};
  case VF_TYPE_FLOATS: return (vf_value){.floats = VF_ABSENT_FLOATS};
  case VF_TYPE_DIMS: return (vf_value){.axes = VF_ALL_AXES};
  default: return (vf_value){.scalar = VF_NONE};
  }
}

/* An optional int, float or bool travels as a scalar. */
static bool to_number(vfpy_scope *scope, const char *name, const vf_param_info *param,
                      PyObject *object, vf_value *result) {
  vf_scalar number;
  if (param->type == VF_TYPE_INT) {
    if (!vfpy_to_int(scope, name, object, &result->integer)) return false;
    number = vf_scalar_int(result->integer);
  } else if (param->type == VF_TYPE_BOOL) {
    if (!vfpy_to_bool(scope, name, object, &result->boolean)) return false;
    number = vf_scalar_bool(result->boolean);
  } else {
    if (!vfpy_to_scalar(scope, name, object, VF_FLOAT64, &number)) return false;
    result->real = as_double(number);
  }
  if (param->optional || param->type == VF_TYPE_SCALAR) result->scalar = number;
  return true;
}

static bool to_floats(vfpy_scope *scope, const char *name, PyObject *object, vf_floats *result) {
  PyObject *tuple = number_items(scope, object);
  const Py_ssize_t count = tuple ? PyTuple_Size(tuple) : 0;
  double *items = tuple ? vfpy_reserve(scope, count, sizeof *items) : NULL;
  if (!items) return false;
  for (Py_ssize_t i = 0; i < count; i++) {
    vf_scalar number;
    if (!vfpy_to_scalar(scope, name, PyTuple_GetItem(tuple, i), VF_FLOAT64, &number)) return false;
    items[i] = as_double(number);
  }
  *result = vf_floats_of(items, count);
  return true;
}

/* None is passed on for any axis, and the library refuses it if the op needs one. */
bool vfpy_to_value(vfpy_scope *scope, const char *name, const vf_param_info *param,
                   PyObject *object, vf_value *result) {
  if (object == Py_None &&
      (param->optional || param->type == VF_TYPE_DIM || param->type == VF_TYPE_DIMS)) {
    *result = absent(param->type);
    return true;
  }
  switch (param->type) {
  case VF_TYPE_STR: return vfpy_to_text(scope, name, object, &result->text);
  case VF_TYPE_DTYPE: return vfpy_to_dtype(scope, name, object, &result->dtype);
  case VF_TYPE_DIM: return vfpy_to_axis(scope, name, object, &result->axis);
  case VF_TYPE_INTS: return vfpy_to_ints(scope, name, object, &result->ints);
  case VF_TYPE_FLOATS: return to_floats(scope, name, object, &result->floats);
  case VF_TYPE_DIMS: return to_axes(scope, name, object, &result->axes);
  case VF_TYPE_TENSOR: return vfpy_to_tensor(scope, name, object, (vf_tensor **)&result->tensor);
  default: return to_number(scope, name, param, object, result);
  }
}

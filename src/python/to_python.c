/* The library's values as Python objects. */
#include "python/to_python.h"

PyObject *vfpy_from_scalar(vf_scalar value) {
  switch (value.kind) {
  case VF_SCALAR_BOOL: return PyBool_FromLong(value.integer != 0);
  case VF_SCALAR_INT: return PyLong_FromLongLong(value.integer);
  case VF_SCALAR_UINT: return PyLong_FromUnsignedLongLong(value.large);
  case VF_SCALAR_FLOAT: return PyFloat_FromDouble(value.real);
  default: return Py_NewRef(Py_None);
  }
}

PyObject *vfpy_from_ints(vf_ints list) {
  PyObject *tuple = PyTuple_New((Py_ssize_t)list.count);
  for (Py_ssize_t i = 0; tuple && i < list.count; i++)
    vfpy_set_or_clear(&tuple, i, PyLong_FromLongLong(list.items[i]));
  return tuple;
}

static PyObject *from_axis(vf_axis axis) {
  if (axis.kind == VF_AXIS_POSITION) return PyLong_FromLongLong(axis.position);
  return Py_NewRef(Py_None);
}

static PyObject *from_axes(vf_axes axes) {
  if (axes.count < 0) return Py_NewRef(Py_None);
  PyObject *tuple = PyTuple_New((Py_ssize_t)axes.count);
  for (Py_ssize_t i = 0; tuple && i < axes.count; i++)
    vfpy_set_or_clear(&tuple, i, from_axis(axes.items[i]));
  return tuple;
}

static PyObject *from_floats(vf_floats list) {
  PyObject *tuple = list.count < 0 ? Py_NewRef(Py_None) : PyTuple_New((Py_ssize_t)list.count);
  for (Py_ssize_t i = 0; tuple && i < list.count; i++)
    vfpy_set_or_clear(&tuple, i, PyFloat_FromDouble(list.items[i]));
  return tuple;
}

PyObject *vfpy_from_value(const vf_param_info *param, vf_value value) {
  switch (param->type) {
  case VF_TYPE_STR: return Py_BuildValue("z", value.text);
  case VF_TYPE_DTYPE: return Py_BuildValue("z", vf_dtype_name(value.dtype));
  case VF_TYPE_TENSOR: return Py_NewRef(Py_None);
  case VF_TYPE_DIM: return from_axis(value.axis);
  case VF_TYPE_DIMS: return from_axes(value.axes);
  case VF_TYPE_FLOATS: return from_floats(value.floats);
  case VF_TYPE_INTS: return value.ints.count < 0 ? Py_NewRef(Py_None) : vfpy_from_ints(value.ints);
  default: break;
  }
  if (param->optional || param->type == VF_TYPE_SCALAR) return vfpy_from_scalar(value.scalar);
  if (param->type == VF_TYPE_BOOL) return PyBool_FromLong(value.boolean);
  return param->type == VF_TYPE_INT ? PyLong_FromLongLong(value.integer)
                                    : PyFloat_FromDouble(value.real);
}

/* The text is written a second time only if it is long, because that may read a device again. */
PyObject *vfpy_from_format(size_t (*format)(const void *, char *, size_t), const void *subject) {
  char small[4096];
  const size_t capacity = format(subject, small, sizeof small) + 1;
  if (capacity <= sizeof small) return PyUnicode_FromFormat("%s", small);
  char *large = PyMem_Malloc(capacity);
  if (!large) return PyErr_NoMemory();
  format(subject, large, capacity);
  PyObject *text = PyUnicode_FromFormat("%s", large);
  PyMem_Free(large);
  return text;
}

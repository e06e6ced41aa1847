/* What help() shows for an op. */
#include "python/binding.h"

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

static PyObject *default_of(const vf_param_info *param) {
  const vf_value value = param->default_value;
  switch (param->type) {
  case VF_TYPE_STR: return Py_BuildValue("z", value.text);
  case VF_TYPE_DTYPE: return Py_BuildValue("z", vf_dtype_name(value.dtype));
  case VF_TYPE_TENSOR: return Py_NewRef(Py_None);
  case VF_TYPE_DIM: return from_axis(value.axis);
  case VF_TYPE_DIMS: return from_axes(value.axes);
  case VF_TYPE_INTS: return value.ints.count < 0 ? Py_NewRef(Py_None) : vfpy_from_ints(value.ints);
  default: break;
  }
  if (param->optional || param->type == VF_TYPE_SCALAR) return vfpy_from_scalar(value.scalar);
  if (param->type == VF_TYPE_BOOL) return PyBool_FromLong(value.boolean);
  return param->type == VF_TYPE_INT ? PyLong_FromLongLong(value.integer)
                                    : PyFloat_FromDouble(value.real);
}

/* Once *text is NULL it stays so. */
static void append(PyObject **text, const char *format, ...) {
  if (!*text) return;
  va_list arguments;
  va_start(arguments, format);
  PyUnicode_AppendAndDel(text, PyUnicode_FromFormatV(format, arguments));
  va_end(arguments);
}

static void append_parameter(PyObject **text, const vf_param_info *param, bool with_default) {
  append(text, ", %s", param->name);
  if (!*text || !with_default || !param->default_text) return;
  PyObject *value = default_of(param);
  if (value)
    append(text, "=%A", value);
  else
    Py_CLEAR(*text);
  Py_XDECREF(value);
}

/* "sum(self, dim=None, keepdim=False, dtype=None, *, out=None)", with defaults from a place on. */
static PyObject *signature_of(const char *name, const vfpy_overload *overload, int defaults_from) {
  PyObject *text = PyUnicode_FromFormat("%s(%s", name, overload->info->self_name);
  for (int place = 1; place <= overload->info->param_count; place++)
    append_parameter(&text, overload->params[place], place >= defaults_from);
  append(&text, overload->takes_out ? ", *, out=None)" : ")");
  return text;
}

/* The place after the last required parameter. Python's syntax has no default before that. */
static int end_of_required(const vfpy_overload *overload) {
  int place = overload->info->param_count;
  while (place > 0 && overload->params[place]->default_text) place--;
  return place + 1;
}

static bool hides_a_default(const vfpy_overload *overload) {
  for (int place = 1; place < end_of_required(overload); place++)
    if (overload->params[place]->default_text) return true;
  return false;
}

static void append_description(PyObject **text, const vfpy_overload *overload) {
  const vf_op_info *info = overload->info;
  append(text, "%s\n", info->doc);
  for (int i = 0; i < info->param_count; i++) {
    const vf_param_info *param = vf_op_param(overload->op, i);
    if (!param->choices) continue;
    append(text, "\n%s is one of", param->name);
    for (int k = 0; param->choices[k]; k++)
      append(text, "%s '%s'", k ? "," : "", param->choices[k]);
    append(text, ".\n");
  }
  if (overload->inplace) append(text, "\nWrites to %s and returns it.\n", info->self_name);
  if (info->list) append(text, "\nReturns a tuple of views.\n");
  if (info->result_count == 1) return;
  append(text, "\nReturns the named tuple (");
  for (int i = 0; i < info->result_count; i++)
    append(text, "%s%s", i ? ", " : "", info->result_names[i]);
  append(text, ").\n");
}

/* "--" marks a signature for `inspect`. What that cannot express is spelt out in the text. */
PyObject *vfpy_document(const char *name, const vfpy_overload *overloads, int count) {
  PyObject *text = count == 1 ? signature_of(name, overloads, end_of_required(overloads))
                              : PyUnicode_FromFormat("%s(*args, **kwargs)", name);
  append(&text, "\n--\n\n");
  for (int i = 0; text && i < count; i++) {
    if (count > 1 || hides_a_default(&overloads[i])) {
      PyUnicode_AppendAndDel(&text, signature_of(name, &overloads[i], 0));
      append(&text, "\n");
    }
    append_description(&text, &overloads[i]);
    if (i + 1 < count) append(&text, "\n");
  }
  return text;
}

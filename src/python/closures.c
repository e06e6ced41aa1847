/* viewfold.Closure, and the functions that lead to one. */
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"
#include "python/to_python.h"

typedef struct closure {
  PyObject base;
  vf_closure *handle;
} closure;

static PyTypeObject *closure_type, *step_type;

static vf_closure *handle_of(PyObject *self) { return ((closure *)self)->handle; }

static void free_closure(PyObject *self) {
  vf_closure_release(handle_of(self));
  vfpy_free_object(self);
}

static PyObject *replay(PyObject *self, PyObject *args, PyObject *kwargs) {
  PyObject *given;
  if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O:replay", (char *[]){"base", NULL}, &given))
    return NULL;
  vfpy_scope scope;
  vf_tensor *base, *view;
  vfpy_open(&scope, "replay");
  if (!vfpy_to_tensor(&scope, "base", given, &base)) return vfpy_close(&scope, NULL);
  return vfpy_close(&scope, vfpy_result(vf_replay(&view, handle_of(self), base), &view));
}

static PyObject *inverse(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  vf_tensor *base, *values, *made;
  vf_status status;
  if (!vfpy_to_tensor(scope, "base", given[0], &base) ||
      !vfpy_to_operand(scope, "values", given[1], base, &values))
    return NULL;
  VFPY_RUN(status, vf_replay_inverse(&made, handle_of(self), base, values), base);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(inverse, 2, "base", "values")

static PyObject *adjoint(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  vf_tensor *base, *grad, *made;
  vf_status status;
  if (!vfpy_to_tensor(scope, "base", given[0], &base) ||
      !vfpy_to_source(scope, "grad", given[1], &grad))
    return NULL;
  VFPY_RUN(status, vf_replay_adjoint(&made, handle_of(self), base, grad), base, grad);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(adjoint, 2, "base", "grad")

/* ---- Steps. Their axes are always positions. ---- */

static PyObject *from_arguments(const vf_op *op, const vf_value *args) {
  PyObject *arguments = PyDict_New();
  for (int i = 0; arguments && i < vf_op_describe(op)->param_count; i++) {
    const vf_param_info *param = vf_op_param(op, i);
    PyObject *value = vfpy_from_value(param, args[i]);
    if (!value || PyDict_SetItemString(arguments, param->name, value) < 0) Py_CLEAR(arguments);
    Py_XDECREF(value);
  }
  return arguments;
}

/* An overload goes by its plain name, as Python calls it. */
static PyObject *step_at(const vf_closure *handle, int64_t index) {
  const vf_op *op;
  vf_value args[VF_MAX_PARAMS];
  int64_t piece;
  if (!vfpy_ok(vf_closure_step(&op, args, &piece, handle, index))) return NULL;
  const vf_op_info *info = vf_op_describe(op);
  PyObject *arguments = from_arguments(op, args);
  if (!arguments) return NULL;
  return PyObject_CallFunction((PyObject *)step_type, "((s#NN))", info->name,
                               (Py_ssize_t)strcspn(info->name, "."), arguments,
                               vfpy_from_scalar(info->list ? vf_scalar_int(piece) : VF_NONE));
}

static PyObject *get_steps(PyObject *self, void *Py_UNUSED(context)) {
  const Py_ssize_t length = (Py_ssize_t)vf_closure_length(handle_of(self));
  PyObject *steps = PyTuple_New(length);
  for (Py_ssize_t i = 0; steps && i < length; i++)
    vfpy_set_or_clear(&steps, i, step_at(handle_of(self), i));
  return steps;
}

static bool add_step_type(PyObject *module) {
  static PyStructSequence_Field fields[] = {
      {"name", "The view's function."},
      {"arguments", "Its arguments after self, by name."},
      {"piece", "Which item it takes if the view gives a list, and otherwise None."},
      {0}};
  static PyStructSequence_Desc description = {"viewfold.Step", "One view in a Closure.", fields,
                                              VFPY_COUNT(fields) - 1};
  step_type = PyStructSequence_NewType(&description);
  return step_type && PyModule_AddType(module, step_type) == 0;
}

/* ---- Printing, and the functions that lead to a closure ---- */

static size_t format_closure(const void *handle, char *buffer, size_t capacity) {
  return vf_closure_format(handle, buffer, capacity);
}

static PyObject *closure_str(PyObject *self) {
  return vfpy_from_format(format_closure, handle_of(self));
}

static PyObject *closure_repr(PyObject *self) {
  return PyUnicode_FromFormat("<viewfold.Closure %S>", self);
}

static PyObject *closure_of(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                            PyObject *const *given) {
  vf_tensor *view;
  vf_closure *handle;
  if (!vfpy_to_tensor(scope, "view", given[0], &view) || !vfpy_ok(vf_closure_of(&handle, view)))
    return NULL;
  closure *self = PyObject_New(closure, closure_type);
  if (self)
    self->handle = handle;
  else
    vf_closure_release(handle);
  return (PyObject *)self;
}
VFPY_DEFINE_AS(closure_of, "closure", 1, "view")

static PyObject *base_of(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  vf_tensor *view;
  if (!vfpy_to_tensor(scope, "view", given[0], &view)) return NULL;
  return vfpy_wrap(vf_retain(vf_base_of(view)));
}
VFPY_DEFINE(base_of, 1, "view")

/* Takes only a Tensor. Any other array would be wrapped in a temporary one, and the setting would
 * be lost with that. */
static PyObject *record_views(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                              PyObject *const *given) {
  bool record = true;
  if (!vfpy_is_tensor(given[0])) {
    vfpy_refuse(scope, "base", given[0], "a Tensor");
    return NULL;
  }
  if (given[1] != Py_None && !vfpy_to_bool(scope, "record", given[1], &record)) return NULL;
  vfpy_wait_until_alone();
  return vfpy_ok(vf_record_views(vfpy_handle(given[0]), record)) ? Py_NewRef(Py_None) : NULL;
}
VFPY_DEFINE(record_views, 1, "base", "record")

static PyMethodDef methods[] = {
    VFPY_ENTRY(inverse, "($self, base, values)",
               "A copy of base in which the view's elements are values."),
    VFPY_ENTRY(adjoint, "($self, base, grad)",
               "The view's gradient: for each element of base, the sum of grad over the view's "
               "elements that are that one."),
    {0}};

static PyGetSetDef properties[] = {
    {"steps", get_steps, NULL, "The recorded Steps, from the base on.", NULL}, {0}};

static PyMethodDef functions[] = {
    VFPY_ENTRY_AS(closure_of, "closure", "(view)",
                  "The Closure that leads from a view's base to the view."),
    VFPY_ENTRY(
        base_of, "(view)",
        "The tensor at which recording began or, with no recording, the one that owns the memory."),
    VFPY_ENTRY(record_views, "(base, record=True)",
               "Makes later views of base record their steps, so that their closures replay on "
               "other shapes."),
    {0}};

bool vfpy_add_closures(PyObject *module) {
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "The way from a base to its view. Call it with another base to get the same view of that."},
      {Py_tp_dealloc, free_closure},
      {Py_tp_call, replay},
      {Py_tp_str, closure_str},
      {Py_tp_repr, closure_repr},
      {Py_tp_methods, methods},
      {Py_tp_getset, properties},
      {0, NULL}};
  PyType_Spec spec = {"viewfold.Closure", sizeof(closure), 0, VFPY_EXTENSIBLE, slots};
  closure_type = (PyTypeObject *)PyType_FromSpec(&spec);
  return closure_type && PyModule_AddType(module, closure_type) == 0 && add_step_type(module) &&
         PyModule_AddFunctions(module, functions) == 0;
}

/* The objects that call ops: functions, and the methods of Tensor. viewfold/_functions.py makes
 * them from the op tables, and gives them their names and documentation. */
#include "python/call.h"
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/match.h"
#include "python/module.h"
#include "python/numpy.h"
#include "python/repeat.h"
#include "python/scope.h"
#include "python/tensor.h"

#include <structmember.h>

/* Vectorcall joined the stable ABI in 3.12, with the values that it already had in 3.11. */
#define HAVE_VECTORCALL (1UL << 11)
#define ARGUMENTS_OFFSET ((size_t)1 << (8 * sizeof(size_t) - 1))

typedef PyObject *vectorcall_fn(PyObject *, PyObject *const *, size_t, PyObject *);

static PyTypeObject *function_type, *method_type;
static PyObject *bound_method_type;

/* ---- Functions ---- */

typedef struct function {
  PyObject base;
  vectorcall_fn *vectorcall;
  PyObject *attributes; /* its __dict__ */
  PyObject *weak_references;
  PyObject *definition; /* the arguments of _make_function, which own all that is pointed to */
  const char *name;
  int count;
  vfpy_overload *overloads;
  const vfpy_dim_form *dim_form; /* NULL for most */
  vfpy_shortcut *shortcut;       /* NULL but for some of NumPy's functions */
} function;

static PyObject *call(const function *f, vfpy_arguments arguments) {
  if (f->shortcut) return vfpy_call_shortcut(f->shortcut, f->overloads, arguments);
  if (!f->dim_form || arguments.positional < 2 || !vfpy_starts_with_dim(arguments.items[1]))
    return vfpy_call(f->name, f->overloads, f->count, arguments);
  vfpy_scope scope;
  vfpy_open(&scope, f->name);
  return vfpy_close(&scope, f->dim_form->call(&scope, arguments));
}

static PyObject *call_function(PyObject *self, PyObject *const *items, size_t flagged_count,
                               PyObject *keywords) {
  const Py_ssize_t positional = (Py_ssize_t)(flagged_count & ~ARGUMENTS_OFFSET);
  return call((function *)self, (vfpy_arguments){items, positional, keywords});
}

/* The interpreter comes here only for an explicit __call__. */
static PyObject *call_function_packed(PyObject *self, PyObject *args, PyObject *kwargs) {
  static PyMethodDef unpacker = {"__call__", VFPY_FUNCTION(call_function),
                                 METH_FASTCALL | METH_KEYWORDS, NULL};
  PyObject *builtin = PyCFunction_New(&unpacker, self);
  PyObject *result = builtin ? PyObject_Call(builtin, args, kwargs) : NULL;
  Py_XDECREF(builtin);
  return result;
}

/* A function does not bind to an instance. It has a __get__ only so that `inspect` and `help` take
 * it for a routine. */
static PyObject *stay_unbound(PyObject *self, PyObject *instance, PyObject *owner) {
  (void)instance, (void)owner;
  return Py_NewRef(self);
}

static PyObject *represent(PyObject *self) {
  return PyUnicode_FromFormat("<viewfold function %s>", ((function *)self)->name);
}

static int traverse_function(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(((function *)self)->attributes);
  Py_VISIT((PyObject *)Py_TYPE(self));
  return 0;
}

static void free_function(PyObject *self) {
  function *f = (function *)self;
  PyObject_GC_UnTrack(self);
  PyObject_ClearWeakRefs(self);
  Py_XDECREF(f->attributes);
  for (int i = 0; f->overloads && i < f->count; i++) vfpy_stop_remembering(&f->overloads[i]);
  Py_XDECREF(f->definition);
  PyMem_Free(f->overloads);
  PyMem_Free(f->shortcut);
  PyObject_GC_Del(self);
  Py_DECREF((PyObject *)function_type);
}

/* `given` is (the op's address, the parameters' names, the type of the results or None). */
static bool define_overload(vfpy_overload *overload, PyObject *given, bool inplace) {
  PyObject *address, *names, *result_type;
  if (!PyArg_ParseTuple(given, "OO!O", &address, &PyTuple_Type, &names, &result_type)) return false;
  const vf_op *op = PyLong_AsVoidPtr(address);
  if (!op) return false;
  vfpy_describe_overload(overload, op, inplace);
  overload->result_type = result_type == Py_None ? NULL : (PyTypeObject *)result_type;
  for (int i = 0; i < overload->info->param_count; i++)
    if (!PyArg_Parse(PyTuple_GetItem(names, i), "s", &overload->names[1 + i])) return false;
  return true;
}

static bool define(function *f, PyObject *args) {
  PyObject *overloads, *shortcut = NULL;
  int inplace, for_numpy, stock;
  f->vectorcall = call_function;
  f->definition = Py_NewRef(args);
  if (!PyArg_ParseTuple(args, "sO!ppp|O", &f->name, &PyTuple_Type, &overloads, &inplace, &for_numpy,
                        &stock, &shortcut))
    return false;
  const vfpy_dialect *dialect = for_numpy ? vfpy_numpy_dialect() : &vfpy_tensor_dialect;
  if (!dialect) return false;
  f->dim_form = stock && !for_numpy ? vfpy_find_dim_form(f->name) : NULL;
  f->count = (int)PyTuple_Size(overloads);
  f->overloads = PyMem_Calloc((size_t)f->count, sizeof *f->overloads);
  if (!f->overloads) return PyErr_NoMemory();
  for (int i = 0; i < f->count; i++) {
    if (!define_overload(&f->overloads[i], PyTuple_GetItem(overloads, i), inplace)) return false;
    f->overloads[i].dialect = dialect;
  }
  if (for_numpy && f->count == 1 && !vfpy_start_remembering(f->overloads)) return false;
  if (shortcut) f->shortcut = vfpy_make_shortcut(shortcut);
  return !shortcut || f->shortcut;
}

static PyObject *make_function(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *self = PyType_GenericAlloc(function_type, 0);
  if (self && !define((function *)self, args)) Py_CLEAR(self);
  return self;
}

static PyObject *get_dim_form_doc(PyObject *self, void *Py_UNUSED(closure)) {
  const vfpy_dim_form *form = ((function *)self)->dim_form;
  return Py_BuildValue("z", form ? form->doc : NULL);
}

static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  return PyObject_GetAttrString(self, "_pickled_as");
}

static bool add_function_type(PyObject *module) {
  static PyGetSetDef properties[] = {
      {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL},
      {"_dim_form_doc", get_dim_form_doc, NULL, NULL, NULL},
      {0}};
  static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {0}};
  PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(function, vectorcall), READONLY, NULL},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(function, weak_references), READONLY, NULL},
      {"__dictoffset__", T_PYSSIZET, offsetof(function, attributes), READONLY, NULL},
      {0}};
  PyType_Slot slots[] = {{Py_tp_call, call_function_packed},
                         {Py_tp_descr_get, stay_unbound},
                         {Py_tp_repr, represent},
                         {Py_tp_members, members},
                         {Py_tp_getset, properties},
                         {Py_tp_methods, methods},
                         {Py_tp_traverse, traverse_function},
                         {Py_tp_dealloc, free_function},
                         {0, NULL}};
  PyType_Spec spec = {"viewfold._native._Function", sizeof(function), 0,
                      VFPY_SEALED | Py_TPFLAGS_HAVE_GC | HAVE_VECTORCALL, slots};
  function_type = (PyTypeObject *)PyType_FromSpec(&spec);
  return function_type && PyModule_AddType(module, function_type) == 0;
}

/* ---- Methods ---- */

/* Makes a function a method. For x.sum(...) the interpreter makes no bound method, but calls this
 * object with x as the first argument. */
typedef struct method {
  PyObject base;
  vectorcall_fn *vectorcall;
  PyObject *function;
} method;

static PyObject *call_method(PyObject *self, PyObject *const *items, size_t flagged_count,
                             PyObject *keywords) {
  return call_function(((method *)self)->function, items, flagged_count, keywords);
}

static PyObject *call_method_packed(PyObject *self, PyObject *args, PyObject *kwargs) {
  return PyObject_Call(((method *)self)->function, args, kwargs);
}

static PyObject *bind_method(PyObject *self, PyObject *instance, PyObject *owner) {
  (void)owner;
  PyObject *unbound = ((method *)self)->function;
  if (!instance) return Py_NewRef(unbound);
  return PyObject_CallFunctionObjArgs(bound_method_type, unbound, instance, NULL);
}

static void free_method(PyObject *self) {
  Py_DECREF(((method *)self)->function);
  vfpy_free_object(self);
}

static PyObject *make_method(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *callable;
  if (!PyArg_ParseTuple(args, "O!", function_type, &callable)) return NULL;
  method *self = PyObject_New(method, method_type);
  if (!self) return NULL;
  self->vectorcall = call_method;
  self->function = Py_NewRef(callable);
  return (PyObject *)self;
}

static bool make_method_type(void) {
  PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(method, vectorcall), READONLY, NULL}, {0}};
  PyType_Slot slots[] = {{Py_tp_descr_get, bind_method},
                         {Py_tp_call, call_method_packed},
                         {Py_tp_members, members},
                         {Py_tp_dealloc, free_method},
                         {0, NULL}};
  PyType_Spec spec = {"viewfold.method", sizeof(method), 0,
                      VFPY_SEALED | Py_TPFLAGS_METHOD_DESCRIPTOR | HAVE_VECTORCALL, slots};
  return (bound_method_type = vfpy_import_attribute("types", "MethodType")) &&
         (method_type = (PyTypeObject *)PyType_FromSpec(&spec));
}

/* ---- Results ---- */

/* The type points into the fields' names, so it keeps the tuple of them, as its `_fields`. */
static PyObject *make_result_type(PyObject *Py_UNUSED(module), PyObject *args) {
  PyStructSequence_Field fields[VF_MAX_RESULTS + 1] = {{NULL, NULL}};
  PyStructSequence_Desc description = {.fields = fields};
  PyObject *names;
  if (!PyArg_ParseTuple(args, "sO!", &description.name, &PyTuple_Type, &names)) return NULL;
  if (PyTuple_Size(names) > VF_MAX_RESULTS)
    return vfpy_raise(VF_ERR_ARGUMENT, "an op has at most %d results", VF_MAX_RESULTS);
  description.n_in_sequence = (int)PyTuple_Size(names);
  for (int i = 0; i < description.n_in_sequence; i++)
    if (!PyArg_Parse(PyTuple_GetItem(names, i), "s", &fields[i].name)) return NULL;
  PyTypeObject *type = PyStructSequence_NewType(&description);
  if (type && !vfpy_add_attribute(type, "_fields", Py_NewRef(names))) Py_CLEAR(type);
  return (PyObject *)type;
}

static PyMethodDef functions[] = {
    {"_make_function", make_function, METH_VARARGS,
     "_make_function(name, overloads, inplace, for_numpy, stock, shortcut=(), /)\n--\n\n"
     "A function that calls the first of the overloads that its arguments fit."},
    {"_make_method", make_method, METH_VARARGS,
     "_make_method(function, /)\n--\n\nThe function as a method."},
    {"_make_result_type", make_result_type, METH_VARARGS,
     "_make_result_type(name, fields, /)\n--\n\nA named tuple for an op's results."},
    {0}};

bool vfpy_add_functions(PyObject *module) {
  return add_function_type(module) && make_method_type() &&
         PyModule_AddFunctions(module, functions) == 0;
}

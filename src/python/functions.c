/* Python functions and methods, made from a module's table of ops.
 *
 * help() and `inspect` understand a built-in function, but all that one carries is its
 * __self__. So each function gets a module object of its own, whose
 * state says which ops it calls. CPython shows such a function as a plain one, not as a method. */
#include "python/binding.h"

#include <structmember.h>

typedef struct function {
  PyMethodDef definition;
  PyObject *name, *doc; /* own the definition's strings */
  int count;
  vfpy_overload *overloads;
  const vfpy_dim_form *dim_form; /* NULL for most */
} function;

static void free_function(void *holder) {
  function *f = PyModule_GetState(holder);
  for (int i = 0; i < f->count; i++) Py_XDECREF((PyObject *)f->overloads[i].result_type);
  PyMem_Free(f->overloads);
  Py_XDECREF(f->name);
  Py_XDECREF(f->doc);
}

static PyModuleDef holder_definition = {PyModuleDef_HEAD_INIT, .m_name = "viewfold.op",
                                        .m_size = sizeof(function), .m_free = free_function};

static PyObject *call(const function *f, vfpy_arguments arguments) {
  if (!f->dim_form || arguments.positional < 2 || !vfpy_starts_with_dim(arguments.items[1]))
    return vfpy_call(f->definition.ml_name, f->overloads, f->count, arguments);
  vfpy_scope scope;
  vfpy_open(&scope, f->definition.ml_name);
  return vfpy_close(&scope, f->dim_form->call(&scope, arguments));
}

static PyObject *call_function(PyObject *holder, PyObject *const *items, Py_ssize_t positional,
                               PyObject *keywords) {
  return call(PyModule_GetState(holder), (vfpy_arguments){items, positional, keywords});
}

/* ---- Methods ---- */

/* Vectorcall joined the stable ABI in 3.12, with the values that it already had in 3.11. */
#define HAVE_VECTORCALL (1UL << 11)
#define ARGUMENTS_OFFSET ((size_t)1 << (8 * sizeof(size_t) - 1))

/* A built-in function does not bind to an instance by itself. For x.sum(...) the interpreter does
 * not bind this either, but calls it with x in front. */
typedef struct method {
  PyObject base;
  PyObject *(*vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);
  PyObject *function;
  const function *state; /* of `function` */
} method;

static PyObject *call_method(PyObject *self, PyObject *const *items, size_t flagged_count,
                             PyObject *keywords) {
  const Py_ssize_t positional = (Py_ssize_t)(flagged_count & ~ARGUMENTS_OFFSET);
  return call(((method *)self)->state, (vfpy_arguments){items, positional, keywords});
}

static PyObject *call_method_packed(PyObject *self, PyObject *args, PyObject *kwargs) {
  return PyObject_Call(((method *)self)->function, args, kwargs);
}

static PyObject *method_type, *bound_method_type;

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

static bool make_method_types(void) {
  PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(method, vectorcall), READONLY, NULL}, {0}};
  PyType_Slot slots[] = {{Py_tp_descr_get, bind_method},
                         {Py_tp_call, call_method_packed},
                         {Py_tp_members, members},
                         {Py_tp_dealloc, free_method},
                         {0, NULL}};
  PyType_Spec spec = {"viewfold.method", sizeof(method), 0,
                      VFPY_SEALED | Py_TPFLAGS_METHOD_DESCRIPTOR | HAVE_VECTORCALL, slots};
  PyObject *types = PyImport_ImportModule("types");
  bound_method_type = types ? PyObject_GetAttrString(types, "MethodType") : NULL;
  Py_XDECREF(types);
  method_type = bound_method_type ? PyType_FromSpec(&spec) : NULL;
  return method_type;
}

static bool add_method(PyObject *name, PyObject *callable) {
  if (!method_type && !make_method_types()) return false;
  method *descriptor = PyObject_New(method, (PyTypeObject *)method_type);
  if (!descriptor) return false;
  descriptor->vectorcall = call_method;
  descriptor->function = Py_NewRef(callable);
  descriptor->state = PyModule_GetState(PyCFunction_GetSelf(callable));
  const int outcome = PyObject_SetAttr((PyObject *)vfpy_tensor_type, name, (PyObject *)descriptor);
  Py_DECREF(descriptor);
  return outcome == 0;
}

/* ---- Functions ---- */

bool vfpy_is_stock(const vf_module *source) {
  for (int i = 0; vf_stock_module(i); i++)
    if (vf_stock_module(i) == source) return true;
  return false;
}

/* The length of "squeeze" in "squeeze.dim". */
static size_t stem_length(const vf_op *op) { return strcspn(vf_op_describe(op)->name, "."); }

static bool same_stem(const vf_op *a, const vf_op *b) {
  return stem_length(a) == stem_length(b) &&
         strncmp(vf_op_describe(a)->name, vf_op_describe(b)->name, stem_length(a)) == 0;
}

static bool is_overload(const vf_op *candidate, const vf_op *op, bool inplace) {
  return same_stem(candidate, op) && (!inplace || vf_op_describe(candidate)->inplace);
}

static PyTypeObject *make_result_type(const function *f, const vf_op_info *info) {
  PyStructSequence_Field fields[VF_MAX_RESULTS + 1] = {{NULL, NULL}};
  for (int i = 0; i < info->result_count; i++) fields[i].name = info->result_names[i];
  PyObject *name = PyBytes_FromFormat("viewfold.%s", f->definition.ml_name);
  if (!name) return NULL;
  PyStructSequence_Desc description = {PyBytes_AsString(name), NULL, fields, info->result_count};
  PyTypeObject *type = PyStructSequence_NewType(&description);
  Py_DECREF(name);
  return type;
}

static bool gather_overloads(function *f, const vf_module *source, const vf_op *op, bool inplace) {
  size_t count = 0;
  for (int i = 0; i < source->op_count; i++) count += is_overload(source->ops[i], op, inplace);
  f->overloads = PyMem_Calloc(count, sizeof *f->overloads);
  if (!f->overloads) return PyErr_NoMemory();
  for (int i = 0; i < source->op_count; i++) {
    if (!is_overload(source->ops[i], op, inplace)) continue;
    vfpy_overload *overload = &f->overloads[f->count++];
    vfpy_describe_overload(overload, source->ops[i], inplace);
    if (overload->info->result_count == 1) continue;
    overload->result_type = make_result_type(f, overload->info);
    if (!overload->result_type) return false;
  }
  return true;
}

static bool define(function *f, const vf_module *source, const vf_op *op, bool inplace) {
  PyMethodDef *definition = &f->definition;
  *definition =
      (PyMethodDef){NULL, VFPY_FUNCTION(call_function), METH_FASTCALL | METH_KEYWORDS, NULL};
  definition->ml_name = PyUnicode_AsUTF8AndSize(f->name, NULL);
  if (!definition->ml_name || !gather_overloads(f, source, op, inplace)) return false;
  f->dim_form = vfpy_is_stock(source) ? vfpy_find_dim_form(definition->ml_name) : NULL;
  f->doc = vfpy_document(definition->ml_name, f->overloads, f->count);
  if (f->doc && f->dim_form)
    PyUnicode_AppendAndDel(&f->doc, PyUnicode_FromFormat("\n%s\n", f->dim_form->doc));
  definition->ml_doc = f->doc ? PyUnicode_AsUTF8AndSize(f->doc, NULL) : NULL;
  return definition->ml_doc;
}

static PyObject *make_function(PyObject *module, PyObject *name, const vf_module *source,
                               const vf_op *op, bool inplace) {
  PyObject *holder = PyModule_Create(&holder_definition);
  if (!holder) return NULL;
  function *f = PyModule_GetState(holder);
  f->name = Py_NewRef(name);
  PyObject *home = define(f, source, op, inplace) ? PyModule_GetNameObject(module) : NULL;
  PyObject *callable = home ? PyCFunction_NewEx(&f->definition, holder, home) : NULL;
  Py_XDECREF(home);
  Py_DECREF(holder);
  return callable;
}

static bool add_function(PyObject *module, const vf_module *source, const vf_op *op, bool inplace) {
  PyObject *name =
      PyUnicode_FromStringAndSize(vf_op_describe(op)->name, (Py_ssize_t)stem_length(op));
  if (name && inplace) PyUnicode_AppendAndDel(&name, PyUnicode_FromString("_"));
  PyObject *callable = name ? make_function(module, name, source, op, inplace) : NULL;
  bool added = callable;
  if (added && PyDict_GetItem(PyModule_GetDict(module), name))
    added = vfpy_raise(VF_ERR_ARGUMENT,
                       "load_library: %U is defined twice, the second time by the module %s", name,
                       source->name);
  added = added && PyObject_SetAttr(module, name, callable) == 0 &&
          (!vfpy_is_stock(source) || add_method(name, callable));
  Py_XDECREF(callable);
  Py_XDECREF(name);
  return added;
}

static bool is_first_overload(const vf_module *source, int index, bool inplace) {
  int first = 0;
  while (first <= index && !is_overload(source->ops[first], source->ops[index], inplace)) first++;
  return first == index;
}

bool vfpy_add_ops(PyObject *module, const vf_module *source) {
  for (int i = 0; i < source->op_count; i++)
    for (int inplace = 0; inplace <= 1; inplace++)
      if (is_first_overload(source, i, inplace) &&
          !add_function(module, source, source->ops[i], inplace))
        return false;
  return true;
}

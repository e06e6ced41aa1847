/* viewfold.Dim, and viewfold.dims. */
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

PyTypeObject *vfpy_dim_type;

/* A dim has one object at a time, because `==` compares values and so only `is` tells dims apart.
 * This maps the address of each vf_dim to that of its object, without keeping it alive. */
static PyObject *objects;

static PyObject *register_dim(vf_dim *handle, PyObject *key) {
  vfpy_dim *self = PyObject_New(vfpy_dim, vfpy_dim_type);
  if (!self) return NULL;
  self->handle = vf_dim_retain(handle);
  self->key = NULL;
  PyObject *address = PyLong_FromVoidPtr(self);
  if (address && PyDict_SetItem(objects, key, address) == 0)
    self->key = Py_NewRef(key);
  else
    Py_CLEAR(self);
  Py_XDECREF(address);
  return (PyObject *)self;
}

static PyObject *object_of(vf_dim *handle) {
  PyObject *key = PyLong_FromVoidPtr(handle);
  if (!key) return NULL;
  PyObject *address = PyDict_GetItem(objects, key);
  PyObject *self = address ? Py_NewRef(PyLong_AsVoidPtr(address)) : register_dim(handle, key);
  Py_DECREF(key);
  return self;
}

static void free_dim(PyObject *self) {
  vfpy_dim *dim = (vfpy_dim *)self;
  if (dim->key) PyDict_DelItem(objects, dim->key);
  Py_XDECREF(dim->key);
  vf_dim_release(dim->handle);
  vfpy_free_object(self);
}

void vfpy_fill_with_dims(PyObject **tuple, vf_dims dims) {
  for (Py_ssize_t i = 0; *tuple && i < dims.count; i++)
    vfpy_set_or_clear(tuple, i, object_of(dims.items[i]));
}

static PyObject *represent(PyObject *self) {
  return PyUnicode_FromFormat("%s", vf_dim_name(vfpy_dim_handle(self)));
}

static PyObject *get_size(PyObject *self, void *Py_UNUSED(closure)) {
  const int64_t size = vf_dim_size(vfpy_dim_handle(self));
  if (size == VF_UNSIZED)
    return vfpy_raise(VF_ERR_DIM_BIND, "size: the dim %R has no size yet", self);
  return PyLong_FromLongLong(size);
}

bool vfpy_set_dim_size(vfpy_scope *scope, vf_dim *dim, PyObject *given) {
  int64_t size;
  return vfpy_to_size(scope, "size", given, &size) && vfpy_ok_in(scope, vf_dim_set_size(dim, size));
}

static int set_size(PyObject *self, PyObject *value, void *Py_UNUSED(closure)) {
  vfpy_scope scope;
  vfpy_open(&scope, "Dim");
  const bool set = vfpy_set_dim_size(&scope, vfpy_dim_handle(self), value ? value : Py_None);
  vfpy_close(&scope, NULL);
  return set ? 0 : -1;
}

static PyObject *get_is_bound(PyObject *self, void *Py_UNUSED(closure)) {
  return PyBool_FromLong(vf_dim_size(vfpy_dim_handle(self)) != VF_UNSIZED);
}

/* A dim is also its indices, so it has the public attributes of that tensor: i.order(i). */
static PyObject *get_attribute(PyObject *self, PyObject *name) {
  const bool is_public =
      PyUnicode_Check(name) && PyUnicode_GetLength(name) > 0 && PyUnicode_ReadChar(name, 0) != '_';
  if (!is_public || !PyObject_HasAttr((PyObject *)vfpy_tensor_type, name) ||
      PyObject_HasAttr((PyObject *)vfpy_dim_type, name))
    return PyObject_GenericGetAttr(self, name);
  vf_tensor *made;
  PyObject *indices = vfpy_result(vf_from_dim(&made, vfpy_dim_handle(self), NULL), &made);
  PyObject *attribute = indices ? PyObject_GetAttr(indices, name) : NULL;
  Py_XDECREF(indices);
  return attribute;
}

/* ---- Making dims and dim lists ---- */

static PyObject *make_dim(vfpy_scope *scope, const char *name, PyObject *given_size) {
  int64_t size = VF_UNSIZED;
  vf_dim *handle;
  if (given_size != Py_None && !vfpy_to_size(scope, "a size", given_size, &size)) return NULL;
  if (!vfpy_ok(vf_dim_new(&handle, name, size))) return NULL;
  PyObject *self = object_of(handle);
  vf_dim_release(handle);
  return self;
}

/* More than any program can use, and few enough to refuse a slip before it fills the memory. */
#define MOST_AT_ONCE 65536

static bool find_count(vfpy_scope *scope, PyObject *n, PyObject *sizes, PyObject *variables,
                       int64_t *count) {
  if (n != Py_None) {
    if (!vfpy_to_size(scope, "n", n, count)) return false;
    if (*count > MOST_AT_ONCE)
      return vfpy_refuse(scope, "n", n, "at most " Py_STRINGIFY(MOST_AT_ONCE));
    return !sizes || PyTuple_Size(sizes) == *count ||
           vfpy_raise(VF_ERR_ARGUMENT, "%s: n is %lld, but there are %zd sizes", scope->function,
                      (long long)*count, PyTuple_Size(sizes));
  }
  *count = sizes ? PyTuple_Size(sizes) : PyList_Size(variables);
  return sizes || *count > 0 ||
         vfpy_raise(VF_ERR_ARGUMENT, "%s: give n or sizes, or assign the result to variables",
                    scope->function);
}

static PyObject *make_one(vfpy_scope *scope, vfpy_maker *make, PyObject *variable, PyObject *size) {
  const char *name = NULL;
  if (variable != Py_None && !vfpy_to_text(scope, "a name", variable, &name)) return NULL;
  return make(scope, name, size);
}

PyObject *vfpy_make_several(vfpy_scope *scope, vfpy_maker *make, PyObject *n,
                            PyObject *given_sizes) {
  PyObject *sizes = NULL, *variables = vfpy_hold(scope, vfpy_assigned_variables());
  int64_t count;
  if (!variables || (given_sizes != Py_None && !(sizes = vfpy_items(scope, given_sizes))) ||
      !find_count(scope, n, sizes, variables, &count))
    return NULL;
  PyObject *made = PyTuple_New((Py_ssize_t)count);
  for (Py_ssize_t i = 0; made && i < count; i++) {
    PyObject *variable = PyList_Size(variables) == count ? PyList_GetItem(variables, i) : Py_None;
    vfpy_set_or_clear(&made, i,
                      make_one(scope, make, variable, sizes ? PyTuple_GetItem(sizes, i) : Py_None));
  }
  if (!made || count != 1) return made;
  PyObject *only = Py_NewRef(PyTuple_GetItem(made, 0));
  Py_DECREF(made);
  return only;
}

static PyObject *dims(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  return vfpy_make_several(scope, make_dim, given[0], given[1]);
}
VFPY_DEFINE(dims, 0, "n", "sizes")

static PyGetSetDef properties[] = {
    {"size", get_size, set_size,
     "The size, which is set once: here, or when the dim is first bound.", NULL},
    {"is_bound", get_is_bound, NULL, "Whether the dim has a size yet.", NULL},
    {0}};

static PyMethodDef functions[] = {
    VFPY_ENTRY(dims, "(n=None, sizes=None)",
               "A tuple of n new Dims, or the Dim itself if n is 1. Each size may be None.\n\n"
               "They are named after the variables that they are assigned to, which also give a "
               "missing n."),
    {0}};

bool vfpy_add_dim(PyObject *module) {
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "A first-class dimension. Index with it to bind an axis; as a value it is its indices."},
      {Py_tp_dealloc, free_dim},
      {Py_tp_repr, represent},
      {Py_tp_getset, properties},
      {Py_tp_getattro, get_attribute},
      {0, NULL}};
  const PyType_Spec spec = {"viewfold.Dim", sizeof(vfpy_dim), 0, VFPY_EXTENSIBLE, slots};
  return (objects = PyDict_New()) && (vfpy_dim_type = vfpy_make_operand_type(spec, false)) &&
         PyModule_AddType(module, vfpy_dim_type) == 0 &&
         PyModule_AddFunctions(module, functions) == 0;
}

/* viewfold.DimList, and viewfold.dimlists. */
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"

PyTypeObject *vfpy_dim_list_type;

static vf_dims dims_of(PyObject *self) { return vf_dim_list_dims(vfpy_dim_list_handle(self)); }
static PyObject *name_of(PyObject *self) { return ((vfpy_dim_list *)self)->name; }

static void free_dim_list(PyObject *self) {
  vf_dim_list_release(vfpy_dim_list_handle(self));
  Py_XDECREF(name_of(self));
  vfpy_free_object(self);
}

static Py_ssize_t length(PyObject *self) {
  if (dims_of(self).count != VF_UNSIZED) return (Py_ssize_t)dims_of(self).count;
  vfpy_raise(VF_ERR_DIM_BIND, "the dim list %U has no length yet", name_of(self));
  return -1;
}

PyObject *vfpy_dim_list_items(PyObject *self) {
  const Py_ssize_t count = length(self);
  PyObject *tuple = count < 0 ? NULL : PyTuple_New(count);
  vfpy_fill_with_dims(&tuple, dims_of(self));
  return tuple;
}

static PyObject *apply_to_items(PyObject *self, PyObject *(*function)(PyObject *)) {
  PyObject *items = vfpy_dim_list_items(self);
  PyObject *result = items ? function(items) : NULL;
  Py_XDECREF(items);
  return result;
}

static PyObject *iterate(PyObject *self) { return apply_to_items(self, PyObject_GetIter); }

static PyObject *represent(PyObject *self) {
  if (dims_of(self).count == VF_UNSIZED) return PyUnicode_FromFormat("*%U", name_of(self));
  return apply_to_items(self, PyObject_Repr);
}

static PyObject *get_item(PyObject *self, PyObject *key) {
  PyObject *items = vfpy_dim_list_items(self);
  PyObject *item = items ? PyObject_GetItem(items, key) : NULL;
  Py_XDECREF(items);
  return item;
}

static PyObject *get_is_bound(PyObject *self, void *Py_UNUSED(closure)) {
  return PyBool_FromLong(dims_of(self).count != VF_UNSIZED);
}

static bool set_length(vfpy_scope *scope, PyObject *self, PyObject *given) {
  int64_t count;
  return vfpy_to_size(scope, "length", given, &count) &&
         vfpy_ok(vf_dim_list_set_length(vfpy_dim_list_handle(self), count));
}

static bool set_sizes(vfpy_scope *scope, PyObject *self, PyObject *given) {
  PyObject *sizes = vfpy_items(scope, given);
  if (!sizes || !vfpy_ok(vf_dim_list_set_length(vfpy_dim_list_handle(self), PyTuple_Size(sizes))))
    return false;
  for (Py_ssize_t i = 0; i < PyTuple_Size(sizes); i++) {
    PyObject *size = PyTuple_GetItem(sizes, i);
    if (size != Py_None && !vfpy_set_dim_size(scope, dims_of(self).items[i], size)) return false;
  }
  return true;
}

static PyObject *bind_len(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  return set_length(scope, self, given[0]) ? Py_NewRef(Py_None) : NULL;
}
VFPY_DEFINE(bind_len, 1, "length")

static PyObject *bind(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  return set_sizes(scope, self, given[0]) ? Py_NewRef(Py_None) : NULL;
}
VFPY_DEFINE(bind, 1, "sizes")

static PyObject *make_dim_list(vfpy_scope *scope, const char *name, PyObject *size) {
  vfpy_dim_list *list = PyObject_New(vfpy_dim_list, vfpy_dim_list_type);
  if (!list) return NULL;
  PyObject *self = (PyObject *)list;
  list->handle = NULL;
  list->name = PyUnicode_FromString(name ? name : "dims");
  if (!list->name || !vfpy_ok(vf_dim_list_new(&list->handle, name, VF_UNSIZED)) ||
      (size != Py_None && !(vfpy_is_list(size) ? set_sizes : set_length)(scope, self, size)))
    Py_CLEAR(self);
  return self;
}

static PyObject *dimlists(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  return vfpy_make_several(scope, make_dim_list, given[0], given[1]);
}
VFPY_DEFINE(dimlists, 0, "n", "sizes")

static PyGetSetDef properties[] = {
    {"is_bound", get_is_bound, NULL, "Whether the list has a length yet.", NULL}, {0}};

static PyMethodDef methods[] = {
    VFPY_ENTRY(bind_len, "($self, length)", "Gives the list its length."),
    VFPY_ENTRY(bind, "($self, sizes)", "Gives the list its length, and its dims their sizes."),
    {0}};

static PyMethodDef functions[] = {
    VFPY_ENTRY(
        dimlists, "(n=None, sizes=None)",
        "As dims, but makes DimLists. Each size is None, a length, or a list of its dims' sizes."),
    {0}};

bool vfpy_add_dim_list(PyObject *module) {
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "A list of Dims. Without a length, it takes the axes that an index has to spare."},
      {Py_tp_dealloc, free_dim_list},
      {Py_tp_repr, represent},
      {Py_tp_iter, iterate},
      {Py_mp_length, length},
      {Py_mp_subscript, get_item},
      {Py_tp_getset, properties},
      {Py_tp_methods, methods},
      {0, NULL}};
  PyType_Spec spec = {"viewfold.DimList", sizeof(vfpy_dim_list), 0, VFPY_EXTENSIBLE, slots};
  vfpy_dim_list_type = (PyTypeObject *)PyType_FromSpec(&spec);
  return vfpy_dim_list_type && PyModule_AddType(module, vfpy_dim_list_type) == 0 &&
         PyModule_AddFunctions(module, functions) == 0;
}

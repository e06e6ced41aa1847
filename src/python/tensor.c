/* viewfold.Tensor: the object, asking about it, copying it and writing it. */
#include "python/tensor.h"
#include "python/errors.h"
#include "python/exchange.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/to_python.h"

PyTypeObject *vfpy_tensor_type;

PyObject *vfpy_wrap(vf_tensor *handle) {
  vfpy_tensor *self = PyObject_New(vfpy_tensor, vfpy_tensor_type);
  if (self)
    self->handle = handle;
  else
    vfpy_release(handle);
  return (PyObject *)self;
}

PyObject *vfpy_wrap_each(vf_tensor_list *list, PyObject *(*wrap)(vf_tensor *)) {
  PyObject *tuple = PyTuple_New((Py_ssize_t)list->count);
  for (Py_ssize_t i = 0; tuple && i < list->count; i++)
    vfpy_set_or_clear(&tuple, i, wrap(vf_retain(list->items[i])));
  VFPY_KEEPING_EXCEPTION(vf_tensor_list_release(list));
  return tuple;
}

static void free_tensor(PyObject *self) {
  vfpy_release(vfpy_handle(self));
  vfpy_free_object(self);
}

/* ---- Asking ---- */

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
  return vfpy_from_ints(vf_sizes(vfpy_handle(self)));
}

static PyObject *get_ndim(PyObject *self, void *Py_UNUSED(closure)) {
  return PyLong_FromLong(vf_rank(vfpy_handle(self)));
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure)) {
  return PyUnicode_FromString(vf_dtype_name(vf_dtype_of(vfpy_handle(self))));
}

static PyObject *get_backend(PyObject *self, void *Py_UNUSED(closure)) {
  return PyUnicode_FromString(vf_backend_name(vf_backend_of(vfpy_handle(self))));
}

static PyObject *stride(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  return vfpy_from_ints(vf_strides(vfpy_handle(self)));
}

static PyObject *storage_offset(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  return PyLong_FromLongLong(vf_storage_offset(vfpy_handle(self)));
}

static size_t format_tensor(const void *tensor, char *buffer, size_t capacity) {
  return vf_format(tensor, buffer, capacity);
}

static PyObject *represent(PyObject *self) {
  return vfpy_from_format(format_tensor, vfpy_handle(self));
}

static PyObject *item(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  vf_scalar value;
  return vfpy_ok(vf_item(&value, vfpy_handle(self))) ? vfpy_from_scalar(value) : NULL;
}

static PyObject *convert_item(PyObject *self, PyObject *(*convert)(PyObject *)) {
  PyObject *value = item(self, NULL);
  PyObject *converted = value ? convert(value) : NULL;
  Py_XDECREF(value);
  return converted;
}

static PyObject *as_int(PyObject *self) { return convert_item(self, PyNumber_Long); }
static PyObject *as_float(PyObject *self) { return convert_item(self, PyNumber_Float); }

/* __index__. A tensor that is not one integer must raise TypeError, since bytes() and NumPy try
 * another conversion only after that. */
static PyObject *as_index(PyObject *self) {
  const vf_tensor *tensor = vfpy_handle(self);
  const vf_dtype dtype = vf_dtype_of(tensor);
  if (vf_rank(tensor) == 0 && vf_bound_dims(tensor).count == 0 && dtype != VF_BOOL &&
      !vfpy_is_floating(dtype))
    return item(self, NULL);
  return vfpy_raise(VF_ERR_ARGUMENT, "only a 0-d tensor of integers, without dims, is an index");
}

static int as_bool(PyObject *self) {
  PyObject *value = item(self, NULL);
  const int truth = value ? PyObject_IsTrue(value) : -1;
  Py_XDECREF(value);
  return truth;
}

static Py_ssize_t length(PyObject *self) {
  if (vf_rank(vfpy_handle(self)) > 0) return (Py_ssize_t)vf_size(vfpy_handle(self), 0);
  vfpy_raise(VF_ERR_ARGUMENT, "a 0-d tensor has no length, and no items to iterate over");
  return -1;
}

static PyObject *row(PyObject *self, Py_ssize_t index) {
  const vf_subscript at = {VF_SUBSCRIPT_INTEGER, {.integer = index}};
  vf_tensor *made;
  return vfpy_result(vf_index(&made, vfpy_handle(self), vf_subscripts_of(&at, 1)), &made);
}

/* The iterator ends at the IndexError of the first row too many. */
static PyObject *iterate(PyObject *self) { return length(self) < 0 ? NULL : PySeqIter_New(self); }

/* ---- Copies ---- */

/* Where the library saw no need for a copy, the result is the same object. */
static PyObject *copy_or_self(PyObject *self, vf_status status, vf_tensor *const *made) {
  if (status != VF_OK || *made != vfpy_handle(self)) return vfpy_result(status, made);
  vf_release(*made);
  return Py_NewRef(self);
}

static PyObject *copy_by(PyObject *self, vf_status (*copy)(vf_tensor **, const vf_tensor *)) {
  vf_tensor *made;
  vf_status status;
  VFPY_RUN(status, copy(&made, vfpy_handle(self)), vfpy_handle(self));
  return copy_or_self(self, status, &made);
}

static PyObject *clone_tensor(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  return copy_by(self, vf_clone);
}

static PyObject *contiguous(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  return copy_by(self, vf_contiguous);
}

static PyObject *cast(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  vf_dtype dtype;
  vf_tensor *made;
  vf_status status;
  if (!vfpy_to_dtype(scope, "dtype", given[0], &dtype)) return NULL;
  VFPY_RUN(status, vf_cast(&made, vfpy_handle(self), dtype), vfpy_handle(self));
  return copy_or_self(self, status, &made);
}
VFPY_DEFINE(cast, 1, "dtype")

static PyObject *to(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  const char *name;
  vf_backend *backend;
  vf_tensor *made;
  vf_status status;
  if (!vfpy_to_text(scope, "backend", given[0], &name) ||
      !vfpy_ok_in(scope, vf_find_backend(&backend, name)))
    return NULL;
  VFPY_RUN(status, vf_to_backend(&made, vfpy_handle(self), backend), vfpy_handle(self));
  return copy_or_self(self, status, &made);
}
VFPY_DEFINE(to, 1, "backend")

/* ---- Writes ---- */

static PyObject *copy_(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  vf_tensor *target = vfpy_handle(self), *source;
  if (!vfpy_to_operand(scope, "source", given[0], target, &source)) return NULL;
  const vf_tensor *const read = source, *const written = target;
  PyThreadState *unlocked =
      vfpy_unlock(!vfpy_wait_if_renaming(target, &read, 1) && vfpy_is_heavy(&written, 1));
  const vf_status status = vf_copy_(target, source);
  vfpy_relock(unlocked);
  return vfpy_ok(status) ? Py_NewRef(self) : NULL;
}
VFPY_DEFINE(copy_, 1, "source")

static PyObject *fill_(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  vf_tensor *target = vfpy_handle(self);
  vf_scalar value;
  vf_status status;
  if (!vfpy_to_scalar(scope, "value", given[0], vf_dtype_of(target), &value)) return NULL;
  VFPY_RUN(status, vf_fill_(target, value), target);
  return vfpy_ok(status) ? Py_NewRef(self) : NULL;
}
VFPY_DEFINE(fill_, 1, "value")

/* ---- The type ---- */

static PyGetSetDef properties[] = {
    {"shape", get_shape, NULL, "The sizes of the positional axes.", NULL},
    {"ndim", get_ndim, NULL, "The number of positional axes.", NULL},
    {"dtype", get_dtype, NULL, "The name of the dtype, such as 'float32'.", NULL},
    {"backend", get_backend, NULL, "The name of the back end, such as 'host'.", NULL},
    {0}};

static PyMethodDef methods[] = {
    {"stride", stride, METH_NOARGS, "stride($self, /)\n--\n\nThe strides, in elements."},
    {"storage_offset", storage_offset, METH_NOARGS,
     "storage_offset($self, /)\n--\n\nWhere the first element lies in the storage, in elements."},
    {"item", item, METH_NOARGS, "item($self, /)\n--\n\nThe only element, as a Python number."},
    {"tolist", vfpy_to_nested, METH_NOARGS,
     "tolist($self, /)\n--\n\nThe elements as nested lists."},
    {"clone", clone_tensor, METH_NOARGS, "clone($self, /)\n--\n\nA row-major copy."},
    {"contiguous", contiguous, METH_NOARGS,
     "contiguous($self, /)\n--\n\nThis tensor if it is row-major, and otherwise a copy that is."},
    VFPY_ENTRY(cast, "($self, dtype)",
               "This tensor if it has that dtype, and otherwise a converted copy."),
    VFPY_ENTRY(to, "($self, backend)",
               "This tensor if it is on the named back end, and otherwise a copy there."),
    VFPY_ENTRY(copy_, "($self, source)",
               "Broadcasts and converts source into this tensor, and returns it."),
    VFPY_ENTRY(fill_, "($self, value)", "Sets every element to value, and returns this tensor."),
    {0}};

bool vfpy_add_attribute(PyTypeObject *type, const char *name, PyObject *value) {
  const bool added = value && PyObject_SetAttrString((PyObject *)type, name, value) == 0;
  Py_XDECREF(value);
  return added;
}

bool vfpy_extend_tensor(PyMethodDef *more_methods, PyGetSetDef *more_properties) {
  PyTypeObject *type = vfpy_tensor_type;
  for (PyMethodDef *m = more_methods; m && m->ml_name; m++)
    if (!vfpy_add_attribute(type, m->ml_name, PyDescr_NewMethod(type, m))) return false;
  for (PyGetSetDef *p = more_properties; p && p->name; p++)
    if (!vfpy_add_attribute(type, p->name, PyDescr_NewGetSet(type, p))) return false;
  return true;
}

bool vfpy_add_tensor(PyObject *module) {
  PyType_Slot slots[] = {{Py_tp_doc, "A tensor. Make one with from_dlpack, tensor, zeros or load."},
                         {Py_tp_dealloc, free_tensor},
                         {Py_tp_repr, represent},
                         {Py_tp_iter, iterate},
                         {Py_tp_methods, methods},
                         {Py_tp_getset, properties},
                         {Py_nb_bool, as_bool},
                         {Py_nb_int, as_int},
                         {Py_nb_index, as_index},
                         {Py_nb_float, as_float},
                         {Py_sq_length, length},
                         {Py_sq_item, row},
                         {Py_mp_subscript, vfpy_get_item},
                         {Py_mp_ass_subscript, vfpy_set_item},
                         {Py_bf_getbuffer, vfpy_get_buffer},
                         {Py_bf_releasebuffer, vfpy_release_buffer},
                         {0, NULL}};
  const PyType_Spec spec = {"viewfold.Tensor", sizeof(vfpy_tensor), 0, VFPY_EXTENSIBLE, slots};
  vfpy_tensor_type = vfpy_make_operand_type(spec, true);
  return vfpy_tensor_type && PyModule_AddType(module, vfpy_tensor_type) == 0;
}

/* Python's subscripts as the library's, and x[...]. */
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

static PyObject *slice_fields[3];

/* As in a list's slice, a bound beyond 64 bits is clamped. */
static bool to_bound(vfpy_scope *scope, PyObject *slice, PyObject *field, vf_scalar *result) {
  PyObject *bound = PyObject_GetAttr(slice, field);
  if (!bound) return false;
  *result = bound == Py_None ? VF_NONE : vf_scalar_int(PyNumber_AsSsize_t(bound, NULL));
  const bool fine = result->integer != -1 || !PyErr_Occurred() ||
                    vfpy_refuse(scope, "a part of a slice", bound, "an integer or None");
  Py_DECREF(bound);
  return fine;
}

static bool to_range(vfpy_scope *scope, PyObject *slice, vf_range *result) {
  vf_scalar step;
  if (!to_bound(scope, slice, slice_fields[0], &result->start) ||
      !to_bound(scope, slice, slice_fields[1], &result->end) ||
      !to_bound(scope, slice, slice_fields[2], &step))
    return false;
  result->step = step.kind == VF_SCALAR_NONE ? 1 : step.integer;
  return true;
}

static bool is_sequence(PyObject *object) { return vfpy_is_list(object) || PyRange_Check(object); }

/* A number or nested lists as a tensor on the back end of `beside`. */
static bool copy_beside(vfpy_scope *scope, PyObject *data, vf_dtype dtype, const vf_tensor *beside,
                        vf_tensor **result) {
  PyObject *on_host = vfpy_hold(scope, vfpy_from_nested(scope, data, dtype));
  if (!on_host) return false;
  const vf_status status = vf_to_backend(result, vfpy_handle(on_host), vf_backend_of(beside));
  return vfpy_hold(scope, vfpy_result(status, result));
}

/* A list of numbers gathers, as a tensor of them would. */
static bool to_gathering(vfpy_scope *scope, PyObject *object, const vf_tensor *beside,
                         const vf_tensor **result) {
  if (!is_sequence(object)) return vfpy_to_source(scope, "an index", object, (vf_tensor **)result);
  const vf_dtype dtype = PyObject_Length(object) == 0 ? VF_INT64 : VF_AUTO;
  return !PyErr_Occurred() && copy_beside(scope, object, dtype, beside, (vf_tensor **)result);
}

static bool to_subscript(vfpy_scope *scope, PyObject *object, const vf_tensor *beside,
                         vf_subscript *result) {
  if (PySlice_Check(object)) {
    result->kind = VF_SUBSCRIPT_SLICE;
    return to_range(scope, object, &result->slice);
  }
  if (object == Py_None || object == Py_Ellipsis) {
    result->kind = object == Py_None ? VF_SUBSCRIPT_INSERT : VF_SUBSCRIPT_ELLIPSIS;
  } else if (vfpy_is_dim(object)) {
    *result = (vf_subscript){VF_SUBSCRIPT_DIM, {.dim = vfpy_dim_handle(object)}};
  } else if (vfpy_is_dim_list(object)) {
    *result = (vf_subscript){VF_SUBSCRIPT_LIST, {.list = vfpy_dim_list_handle(object)}};
  } else if (vfpy_is_number(object)) {
    result->kind = VF_SUBSCRIPT_INTEGER;
    return vfpy_to_int(scope, "an index", object, &result->integer);
  } else if (vfpy_starts_with_dim(object)) {
    result->kind = VF_SUBSCRIPT_GROUP;
    return vfpy_to_dims(scope, "a group", object, &result->group);
  } else if (is_sequence(object) || vfpy_is_tensor_like(object)) {
    result->kind = VF_SUBSCRIPT_TENSOR;
    return to_gathering(scope, object, beside, &result->tensor);
  } else {
    return vfpy_refuse(scope, "an index", object,
                       "an integer, a slice, None, ..., a Dim, a list or a Tensor");
  }
  return true;
}

bool vfpy_to_subscripts(vfpy_scope *scope, PyObject *object, bool several, const vf_tensor *beside,
                        vf_subscripts *result) {
  PyObject *tuple = several ? vfpy_items(scope, object) : NULL;
  if (several && !tuple) return false;
  const Py_ssize_t count = several ? PyTuple_Size(tuple) : 1;
  vf_subscript *items = vfpy_reserve(scope, count, sizeof *items);
  if (!items) return false;
  for (Py_ssize_t i = 0; i < count; i++)
    if (!to_subscript(scope, several ? PyTuple_GetItem(tuple, i) : object, beside, &items[i]))
      return false;
  *result = vf_subscripts_of(items, count);
  return true;
}

static bool are_sized(vf_dims dims) {
  for (int64_t i = 0; i < dims.count; i++)
    if (vf_dim_size(dims.items[i]) == VF_UNSIZED) return false;
  return dims.count != VF_UNSIZED;
}

/* Sizing a dim is a write, which only the GIL keeps other threads from seeing half done. */
static bool sizes_a_dim(const vf_subscript *at) {
  switch (at->kind) {
  case VF_SUBSCRIPT_DIM: return !are_sized(vf_dims_of(&at->dim, 1));
  case VF_SUBSCRIPT_GROUP: return !are_sized(at->group);
  case VF_SUBSCRIPT_LIST: return !are_sized(vf_dim_list_dims(at->list));
  default: return false;
  }
}

bool vfpy_is_heavy_index(const vf_tensor *self, vf_subscripts at, bool copies) {
  bool heavy = false;
  for (int64_t i = 0; i < at.count; i++) {
    if (at.items[i].kind != VF_SUBSCRIPT_TENSOR) continue;
    copies = true;
    heavy = heavy || vfpy_is_heavy(&at.items[i].tensor, 1);
  }
  if (!copies) return false;
  for (int64_t i = 0; i < at.count; i++)
    if (sizes_a_dim(&at.items[i])) return false;
  return heavy || vfpy_is_heavy(&self, 1);
}

/* As in functorch.dim, x[[i, j]] is x[i, j]. */
static bool to_key(vfpy_scope *scope, PyObject *key, const vf_tensor *tensor,
                   vf_subscripts *result) {
  const bool several = PyTuple_Check(key) || (PyList_Check(key) && vfpy_starts_with_dim(key));
  return vfpy_to_subscripts(scope, key, several, tensor, result);
}

PyObject *vfpy_get_item(PyObject *self, PyObject *key) {
  const vf_tensor *tensor = vfpy_handle(self);
  vfpy_scope scope;
  vf_subscripts at;
  vf_tensor *made;
  vfpy_open(&scope, "index");
  if (!to_key(&scope, key, tensor, &at)) return vfpy_close(&scope, NULL);
  PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy_index(tensor, at, false));
  const vf_status status = vf_index(&made, tensor, at);
  vfpy_relock(unlocked);
  return vfpy_close(&scope, vfpy_result(status, &made));
}

static PyObject *index_backward(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                                PyObject *const *given) {
  vf_tensor *tensor, *grad, *made;
  vf_subscripts at;
  if (!vfpy_to_source(scope, "self", given[0], &tensor) ||
      !vfpy_to_source(scope, "grad", given[1], &grad) || !to_key(scope, given[2], tensor, &at))
    return NULL;
  PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy_index(tensor, at, true));
  const vf_status status = vf_index_backward(&made, tensor, grad, at);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(index_backward, 3, "self", "grad", "key")

/* A number must fit the target's dtype, as in fill_. So must those of a list. */
static bool to_values(vfpy_scope *scope, PyObject *value, const vf_tensor *target,
                      vf_tensor **result) {
  if (!vfpy_is_number(value) && !is_sequence(value))
    return vfpy_to_operand(scope, "the value", value, target, result);
  return copy_beside(scope, value, vf_dtype_of(target), target, result);
}

static bool assign(vfpy_scope *scope, vf_tensor *tensor, PyObject *key, PyObject *value) {
  vf_subscripts at;
  vf_tensor *values;
  if (!value) return vfpy_raise(VF_ERR_ARGUMENT, "the elements of a tensor cannot be deleted");
  if (!to_key(scope, key, tensor, &at) || !to_values(scope, value, tensor, &values)) return false;
  PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy_index(tensor, at, true));
  const vf_status status = vf_assign_(tensor, at, values);
  vfpy_relock(unlocked);
  return vfpy_ok(status);
}

int vfpy_set_item(PyObject *self, PyObject *key, PyObject *value) {
  vfpy_scope scope;
  vfpy_open(&scope, "assign");
  const bool assigned = assign(&scope, vfpy_handle(self), key, value);
  vfpy_close(&scope, NULL);
  return assigned ? 0 : -1;
}

static PyMethodDef functions[] = {
    VFPY_ENTRY(index_backward, "(self, grad, key)",
               "The gradient of self, where grad is that of self[key]."),
    {0}};

bool vfpy_add_index(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0 &&
         (slice_fields[0] = PyUnicode_InternFromString("start")) &&
         (slice_fields[1] = PyUnicode_InternFromString("stop")) &&
         (slice_fields[2] = PyUnicode_InternFromString("step"));
}

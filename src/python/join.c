/* viewfold.stack, viewfold.cat and their gradients. They take a list of tensors, so they are in no
 * op table. */
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

static bool to_tensor_list(vfpy_scope *scope, PyObject *object, vf_tensor_list *result) {
  if (!vfpy_is_list(object)) return vfpy_refuse(scope, "tensors", object, "a list of tensors");
  PyObject *tuple = vfpy_items(scope, object);
  result->count = tuple ? PyTuple_Size(tuple) : 0;
  result->items =
      tuple ? vfpy_reserve(scope, (Py_ssize_t)result->count, sizeof(vf_tensor *)) : NULL;
  if (!result->items) return false;
  for (Py_ssize_t i = 0; i < result->count; i++)
    if (!vfpy_to_source(scope, "an item of tensors", PyTuple_GetItem(tuple, i), &result->items[i]))
      return false;
  return true;
}

/* A call that may size a dim keeps the GIL. */
static PyThreadState *unlock_to_join(vf_tensor_list tensors, bool sizes_a_dim) {
  const int count = tensors.count < INT_MAX ? (int)tensors.count : INT_MAX;
  return vfpy_unlock(!sizes_a_dim && count > 0 &&
                     vfpy_is_heavy((const vf_tensor *const *)tensors.items, count));
}

/* This serves PyTorch's stack(tensors, dim) and functorch.dim's stack(tensors, new_dim, dim). In
 * the second form `dim` is only checked, since an axis that is bound to a Dim has no position. */
static bool to_stacked_axis(vfpy_scope *scope, PyObject *first, PyObject *second, vf_axis *axis) {
  vf_dim *dim;
  *axis = vf_axis_at(0);
  return (second == Py_None || vfpy_to_axis(scope, "dim", second, axis)) &&
         (second == Py_None || first == Py_None || vfpy_to_dim(scope, "new_dim", first, &dim)) &&
         (first == Py_None || vfpy_to_axis(scope, "dim", first, axis));
}

static bool to_joined_axis(vfpy_scope *scope, PyObject *first, PyObject *second, vf_axis *axis,
                           vf_dim **dim) {
  *axis = vf_axis_at(0);
  *dim = NULL;
  return (first == Py_None || vfpy_to_axis(scope, "dim", first, axis)) &&
         (second == Py_None || vfpy_to_dim(scope, "new_dim", second, dim));
}

static PyObject *stack(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  vf_tensor_list tensors;
  vf_axis axis;
  vf_tensor *made;
  if (!to_tensor_list(scope, given[0], &tensors) ||
      !to_stacked_axis(scope, given[1], given[2], &axis))
    return NULL;
  PyThreadState *unlocked = unlock_to_join(tensors, axis.kind == VF_AXIS_DIM);
  const vf_status status = vf_stack_at(&made, tensors, axis);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(stack, 1, "tensors", "new_dim", "dim")

static PyObject *cat(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  vf_tensor_list tensors;
  vf_axis axis;
  vf_dim *dim;
  vf_tensor *made;
  if (!to_tensor_list(scope, given[0], &tensors) ||
      !to_joined_axis(scope, given[1], given[2], &axis, &dim))
    return NULL;
  PyThreadState *unlocked = unlock_to_join(tensors, dim != NULL);
  const vf_status status =
      dim ? vf_cat(&made, tensors, axis, dim) : vf_cat_at(&made, tensors, axis);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(cat, 1, "tensors", "dim", "new_dim")

static PyObject *stack_backward(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                                PyObject *const *given) {
  vf_tensor_list tensors, grads;
  vf_tensor *grad;
  vf_axis axis;
  if (!to_tensor_list(scope, given[0], &tensors) ||
      !vfpy_to_source(scope, "grad", given[1], &grad) ||
      !to_stacked_axis(scope, given[2], given[3], &axis))
    return NULL;
  PyThreadState *unlocked = unlock_to_join(tensors, axis.kind == VF_AXIS_DIM);
  const vf_status status = vf_stack_backward(&grads, tensors, grad, axis);
  vfpy_relock(unlocked);
  return vfpy_ok(status) ? vfpy_wrap_list(&grads) : NULL;
}
VFPY_DEFINE(stack_backward, 2, "tensors", "grad", "new_dim", "dim")

static PyObject *cat_backward(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                              PyObject *const *given) {
  vf_tensor_list tensors, grads;
  vf_tensor *grad;
  vf_axis axis;
  vf_dim *dim;
  if (!to_tensor_list(scope, given[0], &tensors) ||
      !vfpy_to_source(scope, "grad", given[1], &grad) ||
      !to_joined_axis(scope, given[2], given[3], &axis, &dim))
    return NULL;
  PyThreadState *unlocked = unlock_to_join(tensors, dim != NULL);
  const vf_status status = vf_cat_backward(&grads, tensors, grad, axis, dim);
  vfpy_relock(unlocked);
  return vfpy_ok(status) ? vfpy_wrap_list(&grads) : NULL;
}
VFPY_DEFINE(cat_backward, 2, "tensors", "grad", "dim", "new_dim")

static PyMethodDef functions[] = {
    VFPY_ENTRY(
        stack, "(tensors, new_dim=None, dim=0)",
        "Copies tensors of one shape into one, with a new axis that counts them.\n\n"
        "stack(tensors, dim) takes its position, the name of the axis to put it before, or a new name. "
        "stack(tensors, new_dim) binds it to a Dim, and dim then has no effect."),
    VFPY_ENTRY(
        cat, "(tensors, dim=0, new_dim=None)",
        "Copies tensors end to end along dim. With a new_dim, the joined axis is bound to that."),
    VFPY_ENTRY(stack_backward, "(tensors, grad, new_dim=None, dim=0)",
               "The gradient of each of the tensors, where grad is that of their stack."),
    VFPY_ENTRY(cat_backward, "(tensors, grad, dim=0, new_dim=None)",
               "The gradient of each of the tensors, where grad is that of their cat."),
    {0}};

bool vfpy_add_join(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }

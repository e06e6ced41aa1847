/* viewfold.stack and viewfold.cat. They take a list of tensors, so they are in no op table. */
#include "python/binding.h"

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
static PyObject *stack(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  PyObject *second = given[1], *third = given[2];
  vf_tensor_list tensors;
  vf_axis axis = vf_axis_at(0);
  vf_dim *dim;
  vf_tensor *made;
  if (!to_tensor_list(scope, given[0], &tensors) ||
      (third != Py_None && !vfpy_to_axis(scope, "dim", third, &axis)) ||
      (third != Py_None && second != Py_None && !vfpy_to_dim(scope, "new_dim", second, &dim)) ||
      (second != Py_None && !vfpy_to_axis(scope, "dim", second, &axis)))
    return NULL;
  PyThreadState *unlocked = unlock_to_join(tensors, axis.kind == VF_AXIS_DIM);
  const vf_status status = vf_stack_at(&made, tensors, axis);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(stack, 1, "tensors", "new_dim", "dim")

static PyObject *cat(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  vf_tensor_list tensors;
  vf_axis axis = vf_axis_at(0);
  vf_dim *dim = NULL;
  vf_tensor *made;
  if (!to_tensor_list(scope, given[0], &tensors) ||
      (given[1] != Py_None && !vfpy_to_axis(scope, "dim", given[1], &axis)) ||
      (given[2] != Py_None && !vfpy_to_dim(scope, "new_dim", given[2], &dim)))
    return NULL;
  PyThreadState *unlocked = unlock_to_join(tensors, dim != NULL);
  const vf_status status =
      dim ? vf_cat(&made, tensors, axis, dim) : vf_cat_at(&made, tensors, axis);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(cat, 1, "tensors", "dim", "new_dim")

static PyMethodDef functions[] = {
    VFPY_ENTRY(
        stack, "(tensors, new_dim=None, dim=0)",
        "Copies tensors of one shape into one, with a new axis that counts them.\n\n"
        "stack(tensors, dim) takes its position, the name of the axis to put it before, or a new name. "
        "stack(tensors, new_dim) binds it to a Dim, and dim then has no effect."),
    VFPY_ENTRY(
        cat, "(tensors, dim=0, new_dim=None)",
        "Copies tensors end to end along dim. With a new_dim, the joined axis is bound to that."),
    {0}};

bool vfpy_add_join(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }

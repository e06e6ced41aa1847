/* What is done with first-class dims besides indexing: order, index, expand and split. */
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

/* The dims are fetched again after the tuple is made, because making it may run a finaliser that
 * renames the tensor. */
static PyObject *get_dims(PyObject *self, void *Py_UNUSED(closure)) {
  PyObject *tuple = PyTuple_New((Py_ssize_t)vf_bound_dims(vfpy_handle(self)).count);
  vfpy_fill_with_dims(&tuple, vf_bound_dims(vfpy_handle(self)));
  return tuple;
}

static bool flattens(vf_subscripts axes) {
  for (int64_t i = 0; i < axes.count; i++)
    if (axes.items[i].kind == VF_SUBSCRIPT_GROUP) return true;
  return false;
}

static PyObject *order(PyObject *self, PyObject *args) {
  const vf_tensor *tensor = vfpy_handle(self);
  vfpy_scope scope;
  vf_subscripts axes;
  vf_tensor *made;
  vfpy_open(&scope, "order");
  if (!vfpy_to_subscripts(&scope, args, true, tensor, &axes)) return vfpy_close(&scope, NULL);
  PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy_index(tensor, axes, flattens(axes)));
  const vf_status status = vf_order(&made, tensor, axes);
  vfpy_relock(unlocked);
  return vfpy_close(&scope, vfpy_result(status, &made));
}

/* Two lists are paired off. A list on one side only is a group. */
static PyObject *index_along(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  const vf_tensor *tensor = vfpy_handle(self);
  const bool paired = vfpy_is_list(given[0]) && vfpy_is_list(given[1]);
  vf_subscripts axes, at;
  vf_tensor *made;
  if (!vfpy_to_subscripts(scope, given[0], paired, tensor, &axes) ||
      !vfpy_to_subscripts(scope, given[1], paired, tensor, &at))
    return NULL;
  PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy_index(tensor, at, flattens(axes)));
  const vf_status status = vf_index_along(&made, tensor, axes, at);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE_AS(index_along, "index", 2, "dims", "indices")

/* ---- Forms that share their name with a stock view ---- */

static PyObject *expand(vfpy_scope *scope, vfpy_arguments arguments) {
  vf_tensor *tensor, *made;
  vf_dims dims;
  if (arguments.keywords)
    return vfpy_raise(VF_ERR_ARGUMENT, "expand: with dims it takes no keyword arguments");
  PyObject *list = arguments.positional == 2
                       ? arguments.items[1]
                       : vfpy_pack(scope, arguments.items + 1, arguments.positional - 1);
  if (!list || !vfpy_to_tensor(scope, "self", arguments.items[0], &tensor) ||
      !vfpy_to_dims(scope, "dims", list, &dims))
    return NULL;
  return vfpy_result(vf_expand_along(&made, tensor, dims), &made);
}

static PyObject *split(vfpy_scope *scope, vfpy_arguments arguments) {
  static const char *const names[] = {"self", "parts", "dim"};
  PyObject *given[VFPY_COUNT(names)];
  vf_tensor *tensor;
  vf_dims parts;
  vf_axis axis = vf_axis_at(0);
  vf_tensor_list pieces;
  if (!vfpy_match_all(scope, &(vfpy_parameters){names, VFPY_COUNT(names), 2}, arguments, given) ||
      !vfpy_to_tensor(scope, "self", given[0], &tensor) ||
      !vfpy_to_dims(scope, "parts", given[1], &parts) ||
      (given[2] != Py_None && !vfpy_to_axis(scope, "dim", given[2], &axis)))
    return NULL;
  return vfpy_ok(vf_split_among(&pieces, tensor, parts, axis)) ? vfpy_wrap_list(&pieces) : NULL;
}

const vfpy_dim_form *vfpy_find_dim_form(const char *name) {
  static const vfpy_dim_form forms[] = {
      {"expand", expand,
       "expand(self, *dims) repeats self along further Dims, which must have sizes."},
      {"split", split,
       "split(self, parts, dim=0) cuts an axis into a view per Dim of parts. Those "
       "without a size share what is left."}};
  for (size_t i = 0; i < VFPY_COUNT(forms); i++)
    if (strcmp(forms[i].name, name) == 0) return &forms[i];
  return NULL;
}

static PyGetSetDef properties[] = {
    {"dims", get_dims, NULL, "The Dims that the tensor is bound to.", NULL}, {0}};

static PyMethodDef methods[] = {
    {"order", order, METH_VARARGS,
     "order($self, /, *dims)\n--\n\n"
     "Makes these Dims the leading positional axes. A list of Dims is flattened into one."},
    VFPY_ENTRY_AS(
        index_along, "index", "($self, dims, indices)",
        "Indexes along a Dim or a position, or along a list of them with a list of indices."),
    {0}};

bool vfpy_add_dim_ops(PyObject *Py_UNUSED(module)) {
  return vfpy_extend_tensor(methods, properties);
}

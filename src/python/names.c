/* Named axes. */
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

static bool to_name(vfpy_scope *scope, PyObject *object, const char **result) {
  *result = object == Py_Ellipsis ? "..." : NULL;
  if (object == Py_Ellipsis || object == Py_None) return true;
  if (!PyUnicode_Check(object))
    return vfpy_refuse(scope, "a name", object, "a string, None or ...");
  return vfpy_to_text(scope, "a name", object, result);
}

static bool to_names(vfpy_scope *scope, PyObject *list, vf_names *result) {
  PyObject *tuple = list ? vfpy_items(scope, list) : NULL;
  const Py_ssize_t count = tuple ? PyTuple_Size(tuple) : 0;
  const char **items = tuple ? vfpy_reserve(scope, count, sizeof *items) : NULL;
  if (!items) return false;
  for (Py_ssize_t i = 0; i < count; i++)
    if (!to_name(scope, PyTuple_GetItem(tuple, i), &items[i])) return false;
  *result = vf_names_of(items, count);
  return true;
}

static PyObject *get_names(PyObject *self, void *Py_UNUSED(closure)) {
  const vf_tensor *tensor = vfpy_handle(self);
  PyObject *names = PyTuple_New(vf_rank(tensor));
  for (int i = 0; names && i < vf_rank(tensor); i++)
    vfpy_set_or_clear(&names, i, Py_BuildValue("z", vf_name(tensor, i)));
  return names;
}

/* ---- Renaming ---- */

typedef struct renaming {
  bool by_map;
  vf_names from, to;
} renaming;

static bool to_renaming(vfpy_scope *scope, PyObject *self, PyObject *list, PyObject *map,
                        renaming *result) {
  result->by_map = map && PyDict_Size(map) > 0;
  if (!result->by_map) {
    result->to = VF_NO_NAMES;
    const bool drops_all = PyTuple_Size(list) == 1 && PyTuple_GetItem(list, 0) == Py_None;
    return drops_all || to_names(scope, list, &result->to);
  }
  if (PyTuple_Size(list) == 0)
    return to_names(scope, vfpy_hold(scope, PyDict_Keys(map)), &result->from) &&
           to_names(scope, vfpy_hold(scope, PyDict_Values(map)), &result->to);
  PyObject *names = vfpy_hold(scope, get_names(self, NULL));
  if (names)
    vfpy_raise(VF_ERR_NAME,
               "%s: give a list of names or a map, not both; the tensor's names are %R",
               scope->function, names);
  return false;
}

static PyObject *rename_view(PyObject *self, PyObject *list, PyObject *map) {
  const vf_tensor *tensor = vfpy_handle(self);
  vfpy_scope scope;
  renaming r;
  vf_tensor *made;
  vfpy_open(&scope, "rename");
  if (!to_renaming(&scope, self, list, map, &r)) return vfpy_close(&scope, NULL);
  const vf_status status =
      r.by_map ? vf_rename_map(&made, tensor, r.from, r.to) : vf_rename(&made, tensor, r.to);
  return vfpy_close(&scope, vfpy_result(status, &made));
}

/* This frees the old names, which a call in another thread may be reading. */
static PyObject *rename_in_place(PyObject *self, PyObject *list, PyObject *map) {
  vf_tensor *tensor = vfpy_handle(self);
  vfpy_scope scope;
  renaming r;
  vfpy_open(&scope, "rename_");
  if (!to_renaming(&scope, self, list, map, &r)) return vfpy_close(&scope, NULL);
  vfpy_wait_until_alone();
  const vf_status status =
      r.by_map ? vf_rename_map_(tensor, r.from, r.to) : vf_rename_(tensor, r.to);
  return vfpy_close(&scope, vfpy_ok(status) ? Py_NewRef(self) : NULL);
}

static PyObject *view_by_names(const char *function, PyObject *self, PyObject *list,
                               vf_status (*view)(vf_tensor **, const vf_tensor *, vf_names)) {
  vfpy_scope scope;
  vf_names names;
  vf_tensor *made;
  vfpy_open(&scope, function);
  if (!to_names(&scope, list, &names)) return vfpy_close(&scope, NULL);
  return vfpy_close(&scope, vfpy_result(view(&made, vfpy_handle(self), names), &made));
}

static PyObject *refine_names(PyObject *self, PyObject *list) {
  return view_by_names("refine_names", self, list, vf_refine_names);
}

static PyObject *align_to(PyObject *self, PyObject *list) {
  return view_by_names("align_to", self, list, vf_align_to);
}

PyObject *vfpy_zeros_named(vfpy_scope *scope, PyObject *shape, vf_dtype dtype) {
  PyObject *pairs = vfpy_hold(scope, PyDict_Items(shape));
  const Py_ssize_t count = pairs ? PyList_Size(pairs) : 0;
  vf_named_size *items = pairs ? vfpy_reserve(scope, count, sizeof *items) : NULL;
  if (!items) return NULL;
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *pair = PyList_GetItem(pairs, i);
    if (!to_name(scope, PyTuple_GetItem(pair, 0), &items[i].name) ||
        !vfpy_to_int(scope, "a size", PyTuple_GetItem(pair, 1), &items[i].size))
      return NULL;
  }
  vf_tensor *made;
  return vfpy_result(vf_zeros_named(&made, dtype, vf_named_sizes_of(items, count)), &made);
}

static PyGetSetDef properties[] = {
    {"names", get_names, NULL, "The name of each positional axis, or None.", NULL}, {0}};

static PyMethodDef methods[] = {
    {"rename", VFPY_FUNCTION(rename_view), METH_VARARGS | METH_KEYWORDS,
     "rename($self, /, *names, **rename_map)\n--\n\n"
     "A view with other names, from a list that may hold one ... or from a map. "
     "rename(None) drops them."},
    {"rename_", VFPY_FUNCTION(rename_in_place), METH_VARARGS | METH_KEYWORDS,
     "rename_($self, /, *names, **rename_map)\n--\n\n"
     "As rename, but changes this tensor and returns it."},
    {"refine_names", refine_names, METH_VARARGS,
     "refine_names($self, /, *names)\n--\n\nAs rename, but an axis that has a name must keep it."},
    {"align_to", align_to, METH_VARARGS,
     "align_to($self, /, *names)\n--\n\n"
     "A view with its axes in this order. A new name adds an axis of size 1."},
    {0}};

bool vfpy_add_names(PyObject *Py_UNUSED(module)) { return vfpy_extend_tensor(methods, properties); }

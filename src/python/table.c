/* The op tables as Python data, from which the package makes its functions. */
#include "python/errors.h"
#include "python/from_python.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/to_python.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>
#include <viewfold/engine.h>

static PyTypeObject *op_info_type, *param_info_type;

static PyStructSequence_Field op_fields[] = {
    {"name", "with its overload, as in 'squeeze.dim'"},
    {"prefix", "of its module"},
    {"doc", NULL},
    {"is_view", NULL},
    {"self_name", NULL},
    {"self_dtype", "that self is converted to, or None"},
    {"params", NULL},
    {"results", "their names"},
    {"inplace", "whether it has an in-place form"},
    {"is_list", "whether it is a view that returns a list"},
    {"backward", "the name of its backward op, or None"},
    {"backward_all", "the name of the backward op that takes the most gradients, or None"},
    {"differentiable", "a bit for each result whose gradient that one takes"},
    {"address", "of the vf_op"},
    {"shapes", "its shape rules as the text of a literal, or None for a view"},
    {0}};

static PyStructSequence_Field param_fields[] = {{"name", NULL},
                                                {"type", "as a description spells it"},
                                                {"optional", "whether it takes None"},
                                                {"required", "whether it lacks a default"},
                                                {"default", NULL},
                                                {"choices", NULL},
                                                {"dtype", "that a tensor is converted to, or None"},
                                                {0}};

/* ---- Parameters ---- */

static PyObject *default_of(const vf_param_info *param) {
  return param->default_text ? vfpy_from_value(param, param->default_value) : Py_NewRef(Py_None);
}

static const char *name_of_type(vf_type type) {
  switch (type) {
  case VF_TYPE_INT: return "int";
  case VF_TYPE_FLOAT: return "float";
  case VF_TYPE_BOOL: return "bool";
  case VF_TYPE_STR: return "str";
  case VF_TYPE_SCALAR: return "scalar";
  case VF_TYPE_DTYPE: return "dtype";
  case VF_TYPE_TENSOR: return "tensor";
  case VF_TYPE_DIM: return "dim";
  case VF_TYPE_INTS: return "int[]";
  case VF_TYPE_DIMS: return "dim[]";
  case VF_TYPE_FLOATS: return "float[]";
  }
  return NULL;
}

static PyObject *from_texts(const char *const *texts, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++)
    vfpy_set_or_clear(&tuple, i, PyUnicode_FromString(texts[i]));
  return tuple;
}

static PyObject *choices_of(const vf_param_info *param) {
  int count = 0;
  while (param->choices && param->choices[count]) count++;
  return from_texts(param->choices, count);
}

static PyObject *describe_param(const vf_param_info *param) {
  return PyObject_CallFunction((PyObject *)param_info_type, "((ssNNNNz))", param->name,
                               name_of_type(param->type), PyBool_FromLong(param->optional),
                               PyBool_FromLong(!param->default_text), default_of(param),
                               choices_of(param), vf_dtype_name(param->dtype));
}

/* ---- Ops ---- */

static PyObject *params_of(const vf_op *op) {
  PyObject *tuple = PyTuple_New(vf_op_describe(op)->param_count);
  for (int i = 0; tuple && vf_op_param(op, i); i++)
    vfpy_set_or_clear(&tuple, i, describe_param(vf_op_param(op, i)));
  return tuple;
}

static const char *backward_of(const vf_module *module, const char *name) {
  const vf_op *backward;
  return vf_find_backward(&backward, module, name) == VF_OK ? vf_op_describe(backward)->name : NULL;
}

static PyObject *describe_op(const vf_module *module, const vf_op *op) {
  const vf_op_info *info = vf_op_describe(op);
  const vf_op *all = NULL;
  unsigned taken = 0;
  (void)vf_find_backward_all(&all, &taken, module, info->name);
  return PyObject_CallFunction(
      (PyObject *)op_info_type, "((sssNszNNNNzzINz))", info->name, module->prefix, info->doc,
      PyBool_FromLong(info->kind == VF_OP_VIEW), info->self_name, vf_dtype_name(info->self_dtype),
      params_of(op), from_texts(info->result_names, info->result_count),
      PyBool_FromLong(info->inplace), PyBool_FromLong(info->list), backward_of(module, info->name),
      all ? vf_op_describe(all)->name : NULL, taken, PyLong_FromVoidPtr((void *)op), op->shapes);
}

/* Takes over `item`. If either fails, the list is NULL afterwards. */
static void append_or_clear(PyObject **list, PyObject *item) {
  if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
  Py_XDECREF(item);
}

/* (name, ops) */
static PyObject *describe_module(const vf_module *module) {
  PyObject *ops = PyList_New(0);
  for (int i = 0; ops && i < module->op_count; i++)
    append_or_clear(&ops, describe_op(module, module->ops[i]));
  return Py_BuildValue("sN", module->name, ops);
}

static PyObject *stock_modules(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored)) {
  PyObject *modules = PyList_New(0);
  for (int i = 0; modules && vf_stock_module(i); i++)
    append_or_clear(&modules, describe_module(vf_stock_module(i)));
  return modules;
}

/* ---- Shared libraries ---- */

static bool is_stock(const vf_module *module) {
  for (int i = 0; vf_stock_module(i); i++)
    if (vf_stock_module(i) == module) return true;
  return false;
}

/* A module registers itself when its library is loaded. It belongs to `library` if that, or a
 * library which it needs, is where its symbol is found. */
static const vf_module *next_module(void *library, int *index) {
  const vf_module *module;
  while ((module = vf_loaded_module((*index)++)))
    if (!is_stock(module) && dlsym(library, module->symbol) == module) break;
  return module;
}

/* dlopen leaves no errno. Its message starts with the file at fault, which may be a dependency. */
static PyObject *refuse_library(const char *path) {
  const char *reason = dlerror();
  const bool at_fault = strncmp(reason, path, strlen(path)) == 0 && reason[strlen(path)] == ':';
  return vfpy_raise_file_error(at_fault && access(path, R_OK) != 0 ? errno : 0,
                               "load_library: ", reason);
}

/* A library with ops stays loaded for good, because functions and closures point into it. */
static PyObject *modules_in(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return refuse_library(path);
  int index = 0;
  const vf_module *module = next_module(library, &index);
  if (!module) {
    dlclose(library);
    return vfpy_raise(
        VF_ERR_FORMAT,
        "load_library: '%s' holds no generated module, or is not linked to the shared "
        "libviewfold that Python uses",
        path);
  }
  PyObject *modules = PyList_New(0);
  for (; modules && module; module = next_module(library, &index))
    append_or_clear(&modules, describe_module(module));
  return modules;
}

static PyObject *open_library(PyObject *Py_UNUSED(module), PyObject *given) {
  vfpy_scope scope;
  const char *path;
  vfpy_open(&scope, "load_library");
  return vfpy_close(&scope, vfpy_to_path(&scope, given, &path) ? modules_in(path) : NULL);
}

static PyMethodDef functions[] = {
    {"_stock_modules", stock_modules, METH_NOARGS,
     "_stock_modules()\n--\n\nThe name and the ops of each stock module."},
    {"_open_library", open_library, METH_O,
     "_open_library(path, /)\n--\n\nThe name and the ops of each module in a shared library."},
    {0}};

static bool add_record_type(PyObject *module, PyTypeObject **type, const char *name,
                            PyStructSequence_Field *fields, size_t count) {
  *type = PyStructSequence_NewType(&(PyStructSequence_Desc){name, NULL, fields, (int)count});
  return *type && PyModule_AddType(module, *type) == 0;
}

bool vfpy_add_table(PyObject *module) {
  return add_record_type(module, &op_info_type, "viewfold._native._OpInfo", op_fields,
                         VFPY_COUNT(op_fields) - 1) &&
         add_record_type(module, &param_info_type, "viewfold._native._ParamInfo", param_fields,
                         VFPY_COUNT(param_fields) - 1) &&
         PyModule_AddFunctions(module, functions) == 0;
}

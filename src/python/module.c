/* The module viewfold._native itself, and the library's settings. */
#include "python/module.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/scope.h"

#include <dlfcn.h>
#include <viewfold/isa.h>

vf_backend *vfpy_host;

static PyObject *set_threads(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                             PyObject *const *given) {
  int64_t count;
  if (!vfpy_to_int(scope, "count", given[0], &count)) return NULL;
  if (count < INT_MIN || count > INT_MAX) {
    vfpy_refuse(scope, "count", given[0], "a number of threads");
    return NULL;
  }
  vfpy_wait_until_alone();
  return vfpy_ok(vf_set_threads((int)count)) ? Py_NewRef(Py_None) : NULL;
}
VFPY_DEFINE(set_threads, 1, "count")

static PyObject *forbid_fallbacks(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                                  PyObject *const *given) {
  const char *name;
  vf_backend *backend;
  const int forbid = given[1] == Py_None ? 1 : PyObject_IsTrue(given[1]);
  if (forbid < 0 || !vfpy_to_text(scope, "backend", given[0], &name) ||
      !vfpy_ok_in(scope, vf_find_backend(&backend, name)) ||
      !vfpy_ok_in(scope, vf_backend_forbid_fallbacks(backend, forbid)))
    return NULL;
  return Py_NewRef(Py_None);
}
VFPY_DEFINE(forbid_fallbacks, 1, "backend", "forbid")

static PyObject *isa(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored)) {
  return PyLong_FromLong(vf_isa());
}

/* Finds the shared library's file from an address in it, that of the version string. */
static PyObject *runtime_path(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored)) {
  Dl_info found;
  if (!dladdr(vf_version(), &found))
    return vfpy_raise(VF_ERR_IO, "compile: cannot tell which file libviewfold was loaded from");
  return PyUnicode_DecodeFSDefault(found.dli_fname);
}

static PyMethodDef functions[] = {
    VFPY_ENTRY(set_threads, "(count)",
               "Sets the most threads that one call may use; 0 restores the default."),
    VFPY_ENTRY(forbid_fallbacks, "(backend, forbid=True)",
               "Makes an op that has no kernel on that back end an error. Otherwise it runs on "
               "the host."),
    {"_isa", isa, METH_NOARGS, "_isa()\n--\n\nThe rank of the instruction set in use."},
    {"_runtime_path", runtime_path, METH_NOARGS,
     "_runtime_path()\n--\n\nThe file of the libviewfold in this process."},
    {0}};

static bool add_basics(PyObject *module) {
  return vfpy_ok(vf_find_backend(&vfpy_host, "host")) && vfpy_watch_forks() &&
         PyModule_AddStringConstant(module, "__version__", vf_version()) == 0;
}

/* The library's settings are the process's, so the module keeps its state in statics too. */
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "viewfold._native", .m_size = -1,
                                 .m_methods = functions,
                                 .m_doc = "The part of viewfold that is written in C."};

PyMODINIT_FUNC PyInit__native(void) {
  static bool (*const parts[])(PyObject *) = {
      vfpy_add_errors,   add_basics,       vfpy_add_tensor,   vfpy_add_buffer,
      vfpy_add_dlpack,   vfpy_add_index,   vfpy_add_names,    vfpy_add_dim,
      vfpy_add_dim_list, vfpy_add_dim_ops, vfpy_add_closures, vfpy_add_constructors,
      vfpy_add_files,    vfpy_add_join,    vfpy_add_table,    vfpy_add_functions};
  PyObject *module = PyModule_Create(&definition);
  for (size_t i = 0; module && i < VFPY_COUNT(parts); i++)
    if (!parts[i](module)) Py_CLEAR(module);
  return module;
}

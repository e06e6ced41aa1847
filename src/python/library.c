/* viewfold.load_library: the ops of a downstream shared library. */
#include "python/binding.h"

#include <dlfcn.h>

/* A module registers itself when its library is loaded. It belongs to `library` if that, or a
 * library which it needs, is where its symbol is found. */
static const vf_module *next_module(void *library, int *index) {
  const vf_module *module;
  while ((module = vf_loaded_module((*index)++)))
    if (!vfpy_is_stock(module) && dlsym(library, module->symbol) == module) break;
  return module;
}

/* A library with ops stays loaded for good, because functions and closures point into it. */
static PyObject *load(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) return vfpy_raise(VF_ERR_IO, "load_library: %s", dlerror());
  int index = 0;
  const vf_module *source = next_module(library, &index);
  if (!source) {
    dlclose(library);
    return vfpy_raise(
        VF_ERR_FORMAT,
        "load_library: '%s' holds no generated module, or is not linked to the shared "
        "libviewfold that Python uses",
        path);
  }
  PyObject *module = PyModule_New(source->name);
  for (; module && source; source = next_module(library, &index))
    if (!vfpy_add_ops(module, source)) Py_CLEAR(module);
  return module;
}

static PyObject *load_library(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                              PyObject *const *given) {
  const char *path;
  return vfpy_to_path(scope, given[0], &path) ? load(path) : NULL;
}
VFPY_DEFINE(load_library, 1, "path")

static PyMethodDef functions[] = {
    VFPY_ENTRY(load_library, "(path)",
               "A module with a function for each op of a shared library that viewfold generated."),
    {0}};

bool vfpy_add_library(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }

/* viewfold.load and viewfold.save. */
#include "python/errors.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

#include <errno.h>

static PyThreadState *begin_file_access(void) {
  PyThreadState *unlocked = vfpy_unlock(true);
  errno = 0;
  return unlocked;
}

static bool end_file_access(PyThreadState *unlocked, vf_status status) {
  const int number = errno;
  vfpy_relock(unlocked);
  if (status == VF_ERR_IO) return vfpy_raise_file_error(number, "", vf_last_error());
  return vfpy_ok(status);
}

static PyObject *load(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  const char *path;
  vf_tensor *made;
  if (!vfpy_to_path(scope, given[0], &path)) return NULL;
  PyThreadState *unlocked = begin_file_access();
  return end_file_access(unlocked, vf_load_npy(&made, path)) ? vfpy_wrap(made) : NULL;
}
VFPY_DEFINE(load, 1, "path")

static PyObject *save(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  const char *path;
  vf_tensor *source;
  if (!vfpy_to_source(scope, "tensor", given[0], &source) || !vfpy_to_path(scope, given[1], &path))
    return NULL;
  PyThreadState *unlocked = begin_file_access();
  return end_file_access(unlocked, vf_save_npy(source, path)) ? Py_NewRef(Py_None) : NULL;
}
VFPY_DEFINE(save, 2, "tensor", "path")

static PyMethodDef functions[] = {
    VFPY_ENTRY(load, "(path)", "Reads a .npy file."),
    VFPY_ENTRY(save, "(tensor, path)", "Writes a .npy file, which is replaced atomically."),
    {0}};

bool vfpy_add_files(PyObject *module) { return PyModule_AddFunctions(module, functions) == 0; }

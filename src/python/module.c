/* The module viewfold._native itself, and its functions that are not ops. */
#include "python/binding.h"

#include <errno.h>

vf_backend *vfpy_host;

static PyObject *from_dlpack(PyObject *Py_UNUSED(module), PyObject *source) {
  if (vfpy_is_tensor(source)) return Py_NewRef(source);
  if (vfpy_speaks_dlpack(source)) return vfpy_import(source, false);
  vfpy_set_refusal("from_dlpack", "source", source, "an object with __dlpack__");
  return NULL;
}

static PyObject *tensor(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  vf_dtype dtype = VF_AUTO;
  if (given[1] != Py_None && !vfpy_to_dtype(scope, "dtype", given[1], &dtype)) return NULL;
  return vfpy_from_nested(scope, given[0], dtype);
}
VFPY_DEFINE(tensor, 1, "data", "dtype")

static PyObject *zeros(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  vf_dtype dtype = VF_FLOAT32;
  vf_ints sizes;
  vf_tensor *made;
  if (given[1] != Py_None && !vfpy_to_dtype(scope, "dtype", given[1], &dtype)) return NULL;
  if (PyDict_Check(given[0])) return vfpy_zeros_named(scope, given[0], dtype);
  if (!vfpy_to_ints(scope, "shape", given[0], &sizes)) return NULL;
  return vfpy_result(vf_zeros(&made, dtype, sizes), &made);
}
VFPY_DEFINE(zeros, 1, "shape", "dtype")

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
  if (!vfpy_to_tensor(scope, "tensor", given[0], &source) || !vfpy_to_path(scope, given[1], &path))
    return NULL;
  PyThreadState *unlocked = begin_file_access();
  return end_file_access(unlocked, vf_save_npy(source, path)) ? Py_NewRef(Py_None) : NULL;
}
VFPY_DEFINE(save, 2, "tensor", "path")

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

static PyMethodDef functions[] = {
    {"from_dlpack", from_dlpack, METH_O,
     "from_dlpack(source, /)\n--\n\nA Tensor that shares the memory of an object with __dlpack__."},
    VFPY_ENTRY(tensor, "(data, dtype=None)",
               "A new Tensor from a number, nested lists or any array.\n\n"
               "By default an array keeps its dtype, and the others give bool, int64 or float64."),
    VFPY_ENTRY(zeros, "(shape, dtype='float32')",
               "A Tensor of zeros. The shape is a list of sizes, or a dict from names to sizes."),
    VFPY_ENTRY(load, "(path)", "Reads a .npy file."),
    VFPY_ENTRY(save, "(tensor, path)", "Writes a .npy file, which is replaced atomically."),
    VFPY_ENTRY(set_threads, "(count)",
               "Sets the most threads that one call may use; 0 restores the default."),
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
      vfpy_add_errors,   add_basics,     vfpy_add_tensor,   vfpy_add_buffer,   vfpy_add_dlpack,
      vfpy_add_index,    vfpy_add_names, vfpy_add_dim,      vfpy_add_dim_list, vfpy_add_dim_ops,
      vfpy_add_closures, vfpy_add_table, vfpy_add_functions};
  PyObject *module = PyModule_Create(&definition);
  for (size_t i = 0; module && i < VFPY_COUNT(parts); i++)
    if (!parts[i](module)) Py_CLEAR(module);
  return module;
}

/* The module itself, and its functions that are not ops. */
#include "python/binding.h"

vf_backend *vfpy_host;

static PyObject *from_dlpack(PyObject *Py_UNUSED(module), PyObject *source) {
  if (vfpy_is_tensor(source)) return Py_NewRef(source);
  if (vfpy_speaks_dlpack(source)) return vfpy_import(source);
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

static PyObject *load(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  const char *path;
  vf_tensor *made;
  if (!vfpy_to_path(scope, given[0], &path)) return NULL;
  PyThreadState *unlocked = vfpy_unlock(true);
  const vf_status status = vf_load_npy(&made, path);
  vfpy_relock(unlocked);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(load, 1, "path")

static PyObject *save(vfpy_scope *scope, PyObject *Py_UNUSED(module), PyObject *const *given) {
  const char *path;
  vf_tensor *source;
  if (!vfpy_to_tensor(scope, "tensor", given[0], &source) || !vfpy_to_path(scope, given[1], &path))
    return NULL;
  PyThreadState *unlocked = vfpy_unlock(true);
  const vf_status status = vf_save_npy(source, path);
  vfpy_relock(unlocked);
  return vfpy_ok(status) ? Py_NewRef(Py_None) : NULL;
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
               "A Tensor from a number or nested lists; by default bool, int64 or float64."),
    VFPY_ENTRY(zeros, "(shape, dtype='float32')",
               "A Tensor of zeros. The shape is a list of sizes, or a dict from names to sizes."),
    VFPY_ENTRY(load, "(path)", "Reads a .npy file."),
    VFPY_ENTRY(save, "(tensor, path)", "Writes a .npy file, which is replaced atomically."),
    VFPY_ENTRY(set_threads, "(count)",
               "Sets the most threads that one call may use; 0 restores the default."),
    {0}};

static bool add_stock_ops(PyObject *module) {
  for (int i = 0; vf_stock_module(i); i++)
    if (!vfpy_add_ops(module, vf_stock_module(i))) return false;
  return true;
}

static bool add_basics(PyObject *module) {
  return vfpy_ok(vf_find_backend(&vfpy_host, "host")) && vfpy_watch_forks() &&
         PyModule_AddStringConstant(module, "__version__", vf_version()) == 0;
}

/* The library's settings are the process's, so the module keeps its state in statics too. */
static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "viewfold", .m_size = -1, .m_methods = functions,
    .m_doc = "Tensors, views and reductions. Every op is a function here and a method of Tensor."};

PyMODINIT_FUNC PyInit_viewfold(void) {
  static bool (*const parts[])(PyObject *) = {
      vfpy_add_errors,   add_basics,       vfpy_add_tensor, vfpy_add_buffer,   vfpy_add_dlpack,
      vfpy_add_index,    vfpy_add_names,   vfpy_add_dim,    vfpy_add_dim_list, vfpy_add_dim_ops,
      vfpy_add_closures, vfpy_add_library, add_stock_ops};
  PyObject *module = PyModule_Create(&definition);
  for (size_t i = 0; module && i < VFPY_COUNT(parts); i++)
    if (!parts[i](module)) Py_CLEAR(module);
  return module;
}

/* The host back end, and the parts from which module.c puts the module together. */
#ifndef VF_PYTHON_MODULE_H
#define VF_PYTHON_MODULE_H

#include "python/binding.h"

extern vf_backend *vfpy_host;

static inline bool vfpy_is_on_host(const vf_tensor *tensor) {
  return vf_backend_of(tensor) == vfpy_host;
}

/* Each adds the part of the module that its file is named after. */
bool vfpy_add_errors(PyObject *module);
bool vfpy_add_tensor(PyObject *module);
bool vfpy_add_buffer(PyObject *module);
bool vfpy_add_dlpack(PyObject *module);
bool vfpy_add_index(PyObject *module);
bool vfpy_add_names(PyObject *module);
bool vfpy_add_dim(PyObject *module);
bool vfpy_add_dim_list(PyObject *module);
bool vfpy_add_dim_ops(PyObject *module);
bool vfpy_add_closures(PyObject *module);
bool vfpy_add_constructors(PyObject *module);
bool vfpy_add_files(PyObject *module);
bool vfpy_add_join(PyObject *module);
bool vfpy_add_table(PyObject *module);
bool vfpy_add_functions(PyObject *module);

#endif

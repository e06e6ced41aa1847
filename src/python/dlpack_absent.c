/* Takes the place of dlpack.c when DLPack is switched off. */
#include "python/errors.h"
#include "python/exchange.h"
#include "python/module.h"

bool vfpy_add_dlpack(PyObject *Py_UNUSED(module)) { return true; }

bool vfpy_speaks_dlpack(PyObject *object) {
  return PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__dlpack__");
}

PyObject *vfpy_import(PyObject *Py_UNUSED(producer), bool Py_UNUSED(to_write)) {
  return vfpy_raise(VF_ERR_UNSUPPORTED, "from_dlpack: this library was configured without DLPack");
}

/* viewfold.from_dlpack, viewfold.tensor and viewfold.zeros, and the gradient of a copy. */
#include "python/errors.h"
#include "python/exchange.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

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

static PyObject *copy_backward(vfpy_scope *scope, PyObject *Py_UNUSED(module),
                               PyObject *const *given) {
  vf_tensor *tensor, *grad, *made;
  vf_status status;
  if (!vfpy_to_source(scope, "self", given[0], &tensor) ||
      !vfpy_to_source(scope, "grad", given[1], &grad))
    return NULL;
  VFPY_RUN(status, vf_copy_backward(&made, tensor, grad), tensor, grad);
  return vfpy_result(status, &made);
}
VFPY_DEFINE(copy_backward, 2, "self", "grad")

static PyMethodDef functions[] = {
    {"from_dlpack", from_dlpack, METH_O,
     "from_dlpack(source, /)\n--\n\nA Tensor that shares the memory of an object with __dlpack__."},
    VFPY_ENTRY(tensor, "(data, dtype=None)",
               "A new Tensor from a number, nested lists or any array.\n\n"
               "By default an array keeps its dtype, and the others give bool, int64 or float64."),
    VFPY_ENTRY(zeros, "(shape, dtype='float32')",
               "A Tensor of zeros. The shape is a list of sizes, or a dict from names to sizes."),
    VFPY_ENTRY(copy_backward, "(self, grad)",
               "The gradient of self, where grad is that of a copy of it in any layout or dtype, "
               "or on any back end."),
    {0}};

bool vfpy_add_constructors(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}

/* What the files of viewfold.numpy share. */
#ifndef VF_PYTHON_NUMPY_H
#define VF_PYTHON_NUMPY_H

#include "python/call.h"
#include "python/match.h"

/* ---- numpy.c ---- */

/* The start of NumPy's PyArrayObject, which is part of its ABI in 1.x and 2.x. Asking an array for
 * its buffer takes as long as a small reduction does, so the usual arrays are read from this. */
typedef struct vfpy_array_head {
  PyObject base;
  char *data;
  int rank;
  const Py_ssize_t *sizes, *strides;
  PyObject *owner, *dtype;
} vfpy_array_head;

/* Imports NumPy. The rest of this header needs that to have been done. */
const vfpy_dialect *vfpy_numpy_dialect(void);

extern PyTypeObject *vfpy_array_type;

/* VF_AUTO unless the array has the dtype object that most arrays of its dtype share. */
vf_dtype vfpy_usual_dtype(const vfpy_array_head *array);

PyObject *vfpy_make_scalar(vf_dtype dtype, const char *element);

/* The arguments of numpy.empty for an array like this tensor, and that call. The first gives NULL
 * without an exception if the dtype has no shared object. */
PyObject *vfpy_shape_and_dtype(const vf_tensor *tensor);
PyObject *vfpy_empty_array(PyObject *shape_and_dtype);

/* ---- shortcut.c ---- */

typedef struct vfpy_shortcut vfpy_shortcut;

/* `definition` is the tuple that viewfold/_numpy/shortcuts.py makes. It must outlive the result,
 * which PyMem_Free frees. */
vfpy_shortcut *vfpy_make_shortcut(PyObject *definition);

PyObject *vfpy_call_shortcut(const vfpy_shortcut *shortcut, const vfpy_overload *overload,
                             vfpy_arguments arguments);

#endif

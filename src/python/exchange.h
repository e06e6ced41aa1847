/* Sharing memory with other libraries, through DLPack and the buffer protocol. */
#ifndef VF_PYTHON_EXCHANGE_H
#define VF_PYTHON_EXCHANGE_H

#include "python/scope.h"

/* ---- dlpack.c, buffer_export.c ---- */

bool vfpy_speaks_dlpack(PyObject *object);
PyObject *vfpy_import(PyObject *producer, bool to_write);

int vfpy_get_buffer(PyObject *self, Py_buffer *view, int flags);
void vfpy_release_buffer(PyObject *self, Py_buffer *view);

/* ---- buffer_import.c ---- */

/* What a call does with a tensor. A view outlives the call. */
typedef enum vfpy_use { VFPY_READ, VFPY_WRITE, VFPY_VIEW } vfpy_use;

/* A new Tensor with the elements of any object that has a buffer. */
PyObject *vfpy_copy_buffer(vfpy_scope *scope, const char *name, PyObject *object);

/* A NumPy array as a tensor that lasts as long as the scope and the array. Elements that are
 * unaligned or in the other byte order are copied, and for VFPY_WRITE noted for vfpy_write_back. */
bool vfpy_use_array(vfpy_scope *scope, const char *name, PyObject *array, vfpy_use use,
                    vf_tensor **result);

#endif

/* A function of viewfold.numpy remembers its last call. If the next has the same arguments, but for
 * the elements of the arrays, it is prepared, and further ones go straight to the loops. */
#ifndef VF_PYTHON_REPEAT_H
#define VF_PYTHON_REPEAT_H

#include "python/call.h"

/* The elements of a row-major array, or the one of a scalar. */
typedef struct vfpy_elements {
  const void *data;
  int64_t count;
  vf_dtype dtype;
} vfpy_elements;

/* Sets the overload's `last`, if it is an op whose calls may be repeated. */
bool vfpy_start_remembering(vfpy_overload *overload);
void vfpy_stop_remembering(vfpy_overload *overload);

/* Notes a call that has succeeded. `given` and `values` have an item for each place. */
void vfpy_remember(const vfpy_overload *overload, PyObject *const *given, const vf_value *values,
                   vf_tensor *result);

/* The result, if the call repeats one that is prepared; otherwise NULL, without an exception.
 * `elements` are the result's, and last until Python code runs. */
PyObject *vfpy_repeat(const vfpy_overload *overload, PyObject *const *given,
                      vfpy_elements *elements);

#endif

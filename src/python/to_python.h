/* Converting C values to Python objects. */
#ifndef VF_PYTHON_TO_PYTHON_H
#define VF_PYTHON_TO_PYTHON_H

#include "python/binding.h"

PyObject *vfpy_from_scalar(vf_scalar value);
PyObject *vfpy_from_ints(vf_ints list);

/* A default, or an argument of a recorded view: it has no tensor, and its axes are positions. */
PyObject *vfpy_from_value(const vf_param_info *param, vf_value value);

/* The text of a function that writes as snprintf does. */
PyObject *vfpy_from_format(size_t (*format)(const void *, char *, size_t), const void *subject);

#endif

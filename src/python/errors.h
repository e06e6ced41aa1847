/* Raising exceptions. */
#ifndef VF_PYTHON_ERRORS_H
#define VF_PYTHON_ERRORS_H

#include "python/binding.h"

/* The class of a status; borrowed. */
PyObject *vfpy_error_class(vf_status status);

/* Raises an error of the binding's own, with PyUnicode_FromFormat's formats. Returns NULL. */
void *vfpy_raise(vf_status status, const char *format, ...);

/* Raises the library's last error unless `status` is VF_OK. A message may quote a path, or end
 * within a character; "%s" replaces what is not UTF-8. */
static inline bool vfpy_ok(vf_status status) {
  if (status != VF_OK) vfpy_raise(status, "%s", vf_last_error());
  return status == VF_OK;
}

/* Raises a FileError, of the subclass for the errno `number` if there is one. Returns NULL. */
void *vfpy_raise_file_error(int number, const char *prefix, const char *message);

/* Raises "FUNCTION: NAME is VALUE, but must be WANTED" in place of any pending exception. */
void vfpy_set_refusal(const char *function, const char *name, PyObject *value, const char *wanted);

#endif

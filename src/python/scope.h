/* What lasts for the length of one call. */
#ifndef VF_PYTHON_SCOPE_H
#define VF_PYTHON_SCOPE_H

#include "python/errors.h"

/* Keeps alive whatever the C arguments of one call point into. */
typedef struct vfpy_scope {
  const char *function;  /* for messages */
  PyObject *held;        /* a list, made on first use */
  PyObject *write_backs; /* a list of (array, the copy that the call writes in its place) */
  size_t used;           /* words of `room` */
  int64_t room[2 * VF_MAX_RANK + 3 * sizeof(vf_slot) / sizeof(int64_t)]; /* for vfpy_reserve */
} vfpy_scope;

static inline void vfpy_open(vfpy_scope *scope, const char *function) {
  scope->function = function;
  scope->held = scope->write_backs = NULL;
  scope->used = 0;
}

/* Releases what the scope holds, and returns `result`. */
static inline PyObject *vfpy_close(vfpy_scope *scope, PyObject *result) {
  Py_XDECREF(scope->held);
  return result;
}

static inline bool vfpy_refuse(const vfpy_scope *scope, const char *name, PyObject *value,
                               const char *wanted) {
  vfpy_set_refusal(scope->function, name, value, wanted);
  return false;
}

/* vfpy_ok, for a helper of the library's whose message does not name the user's call. */
static inline bool vfpy_ok_in(const vfpy_scope *scope, vf_status status) {
  if (status != VF_OK) vfpy_raise(status, "%s: %s", scope->function, vf_last_error());
  return status == VF_OK;
}

/* Takes over a new reference, or passes on NULL. The result is borrowed from the scope. */
PyObject *vfpy_hold(vfpy_scope *scope, PyObject *object);

/* Memory for `count` items that lasts as long as the scope. A usual call needs no heap for it. */
void *vfpy_reserve(vfpy_scope *scope, Py_ssize_t count, size_t item_bytes);

/* A tuple of `items`, borrowed from the scope. */
PyObject *vfpy_pack(vfpy_scope *scope, PyObject *const *items, Py_ssize_t count);

/* vfpy_write_back does `array[...] = copy` for each pair that was noted. */
bool vfpy_write_back_later(vfpy_scope *scope, PyObject *array, PyObject *copy);
bool vfpy_write_back(const vfpy_scope *scope);

#endif

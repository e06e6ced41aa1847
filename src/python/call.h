/* Calling an op. */
#ifndef VF_PYTHON_CALL_H
#define VF_PYTHON_CALL_H

#include "python/exchange.h"
#include "python/match.h"
#include "python/scope.h"

/* ---- call.c ---- */

/* The kind of objects that a function takes and returns. */
typedef struct vfpy_dialect {
  /* Whether this is a number that takes the dtype of the tensor beside it. */
  bool (*is_plain_number)(PyObject *object);
  bool (*to_tensor)(vfpy_scope *scope, const char *name, PyObject *object, vfpy_use use,
                    vf_tensor **result);
  /* Rewrites an argument that is no tensor into a form that vfpy_to_value takes, borrowed from the
   * scope. It is NULL if no argument needs that. */
  PyObject *(*respell)(vfpy_scope *scope, vf_type type, PyObject *object);
  /* Takes over the reference, even if it fails. */
  PyObject *(*wrap)(vf_tensor *handle);
  /* May replace the pending exception of a call that failed. It is NULL if none needs that. */
  void (*restate_error)(void);
} vfpy_dialect;

extern const vfpy_dialect vfpy_tensor_dialect;

/* Self, the parameters, and `out`. */
#define VFPY_MAX_PLACES (1 + VF_MAX_PARAMS + 1)

/* A bit for each place. Self is place 0. */
typedef uint64_t vfpy_places;
_Static_assert(VFPY_MAX_PLACES < 64, "a loop over a set of places shifts it past the last one");

typedef struct vfpy_last_call vfpy_last_call;

/* An op as one Python function reaches it. */
typedef struct vfpy_overload {
  const vf_op *op;
  const vf_op_info *info;
  const vfpy_dialect *dialect;
  bool inplace, takes_out;
  vfpy_places tensors;       /* those that take a tensor */
  vfpy_places required;      /* those without a default */
  PyTypeObject *result_type; /* the named tuple of an op with several results */
  vfpy_last_call *last;      /* see repeat.h; NULL if its calls are never repeated */
  const char *names[VFPY_MAX_PLACES];
  const vf_param_info *params[VFPY_MAX_PLACES]; /* NULL for self and `out` */
} vfpy_overload;

/* Sets all but `result_type`, for Tensors and with the description's own names. */
void vfpy_describe_overload(vfpy_overload *overload, const vf_op *op, bool inplace);

/* Calls the first of the overloads that the arguments, self first, fit. */
PyObject *vfpy_call(const char *name, const vfpy_overload *overloads, int count,
                    vfpy_arguments arguments);

/* Runs an op that returns no list, with an argument or NULL for each place, `out` included. Without
 * `out`, the results are left in `made`. */
bool vfpy_call_matched(const vfpy_overload *overload, PyObject *const *given, vf_tensor **made);

/* ---- numbers.c ---- */

/* Converts the numbers and dims at `places`. All else is in `values`. */
bool vfpy_convert_numbers(vfpy_scope *scope, const vfpy_overload *overload, PyObject *const *given,
                          vfpy_places places, vf_value *values);

#endif

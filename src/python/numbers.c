/* Plain numbers and dims among an op's operands. They become tensors once their neighbour is known.
 *
 * A number takes its neighbour's dtype so that it does not widen the results. One that does not fit
 * that dtype keeps its own if the results are no wider for it, as in a division or a comparison. */
#include "python/call.h"
#include "python/dims.h"
#include "python/errors.h"
#include "python/from_python.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

typedef struct result_dtypes {
  vf_dtype items[VF_MAX_RESULTS];
} result_dtypes;

static bool has_tensor_at(const vfpy_overload *overload, const vf_value *values, int place) {
  return overload->tensors >> place & 1 && values[place].tensor;
}

/* The first tensor that takes part in promotion. One with a dtype of its own, such as a condition,
 * serves only if there is no other. */
static const vf_tensor *find_neighbour(const vfpy_overload *overload, const vf_value *values) {
  const vf_tensor *other = NULL;
  for (int place = 0; place <= overload->info->param_count; place++) {
    if (!has_tensor_at(overload, values, place)) continue;
    other = values[place].tensor;
    if ((place == 0 ? overload->info->self_dtype : overload->params[place]->dtype) == VF_AUTO)
      break;
  }
  return other;
}

/* Finds the dtypes by a call on the back end meta, with a 0-d stand-in for each tensor. */
static bool find_result_dtypes(result_dtypes *dtypes, const vfpy_overload *overload,
                               const vf_value *values) {
  vf_value stand_ins[VFPY_MAX_PLACES];
  vf_tensor *made[VFPY_MAX_PLACES] = {NULL}, *results[VF_MAX_RESULTS] = {NULL};
  vf_backend *meta;
  vf_status status = vf_find_backend(&meta, "meta");
  for (int place = 0; place <= overload->info->param_count && status == VF_OK; place++) {
    stand_ins[place] = values[place];
    if (!has_tensor_at(overload, values, place)) continue;
    status = vf_empty_on(&made[place], meta, vf_dtype_of(values[place].tensor), VF_NO_INTS);
    stand_ins[place].tensor = made[place];
  }
  if (status == VF_OK) status = vf_op_call(overload->op, results, made[0], stand_ins + 1);
  for (int i = 0; i < VF_MAX_RESULTS; i++) {
    dtypes->items[i] = results[i] ? vf_dtype_of(results[i]) : VF_AUTO;
    vf_release(results[i]);
  }
  for (int place = 0; place <= overload->info->param_count; place++) vf_release(made[place]);
  return vfpy_ok(status);
}

/* 2**64 and -2**63 - 1 round to the same floats as the largest uint64 and the smallest int64 do.
 * Moving such a float one step outwards keeps a comparison with those integers right. */
static vf_scalar kept_apart(vf_scalar number) {
  if (number.kind == VF_SCALAR_FLOAT && (number.real == 0x1p64 || number.real == -0x1p63))
    number.real = nextafter(number.real, 2 * number.real);
  return number;
}

static bool in_own_dtype(vfpy_scope *scope, vf_scalar number, const vf_tensor *beside,
                         vf_value *value) {
  const vf_dtype dtype = number.kind == VF_SCALAR_FLOAT  ? VF_FLOAT64
                         : number.kind == VF_SCALAR_UINT ? VF_UINT64
                                                         : VF_INT64;
  vf_tensor *made;
  const vf_status status =
      vf_empty_on(&made, beside ? vf_backend_of(beside) : vfpy_host, dtype, VF_NO_INTS);
  if (!vfpy_hold(scope, vfpy_result(status, &made))) return false;
  value->tensor = made;
  return vfpy_ok(vf_fill_(made, number));
}

/* `misfits` has a bit for each place whose number does not fit, and which holds a 0 so far. This
 * puts the numbers there in dtypes of their own, and says whether the results keep their dtypes. */
static bool widen(vfpy_scope *scope, const vfpy_overload *overload, PyObject *const *given,
                  vfpy_places misfits, const vf_tensor *beside, vf_value *values) {
  result_dtypes before, after;
  if (!find_result_dtypes(&before, overload, values)) return false;
  for (int place = 0; misfits >> place; place++) {
    vf_scalar number;
    if (!(misfits >> place & 1)) continue;
    if (!vfpy_to_scalar(scope, overload->names[place], given[place], VF_FLOAT64, &number))
      return false;
    if (before.items[0] == VF_BOOL && PyIndex_Check(given[place])) number = kept_apart(number);
    if (!in_own_dtype(scope, number, beside, &values[place])) return false;
  }
  return find_result_dtypes(&after, overload, values) && memcmp(&before, &after, sizeof after) == 0;
}

static bool is_refusal(void) {
  return PyErr_ExceptionMatches(vfpy_error_class(VF_ERR_DTYPE)) ||
         PyErr_ExceptionMatches(vfpy_error_class(VF_ERR_ARGUMENT));
}

static bool convert_at(vfpy_scope *scope, const vfpy_overload *overload, int place, PyObject *given,
                       const vf_tensor *beside, vf_value *values) {
  return given && vfpy_to_operand(scope, overload->names[place], given, beside,
                                  (vf_tensor **)&values[place].tensor);
}

bool vfpy_convert_numbers(vfpy_scope *scope, const vfpy_overload *overload, PyObject *const *given,
                          vfpy_places places, vf_value *values) {
  const vf_tensor *beside = find_neighbour(overload, values);
  vfpy_places misfits = 0;
  int first = 0;
  for (int place = 0; places >> place; place++) {
    if (!(places >> place & 1) || convert_at(scope, overload, place, given[place], beside, values))
      continue;
    if (vfpy_is_dim(given[place]) || !is_refusal()) return false;
    PyErr_Clear();
    if (!convert_at(scope, overload, place, vfpy_hold(scope, PyLong_FromLong(0)), beside, values))
      return false;
    if (!misfits) first = place;
    misfits |= (vfpy_places)1 << place;
  }
  if (!misfits || widen(scope, overload, given, misfits, beside, values)) return true;
  /* Unless something else went wrong, the first number's refusal stands: this raises it again. */
  if (!PyErr_Occurred() && convert_at(scope, overload, first, given[first], beside, values))
    vfpy_refuse(scope, overload->names[first], given[first], "a number that keeps its value");
  return false;
}

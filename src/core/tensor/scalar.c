#include "core/tensor/scalar.h"

#include <math.h>

#include "core/dtype.h"
#include "core/error.h"
#include "core/strided/convert.h"
#include "core/text.h"

vf_scalar vf_load_scalar(const void *element, vf_dtype dtype) {
  vf_scalar value = {VF_SCALAR_INT, {0}};
  if (vf_is_float(dtype)) {
    value.kind = VF_SCALAR_FLOAT;
    vf_convert(&value.real, VF_FLOAT64, element, dtype, 1);
    return value;
  }
  vf_convert(&value.integer, VF_INT64, element, dtype, 1);
  if (dtype == VF_BOOL) value.kind = VF_SCALAR_BOOL;
  return dtype == VF_UINT64 ? vf_scalar_uint(value.large) : value;
}

double vf_scalar_as_double(vf_scalar value) {
  if (value.kind == VF_SCALAR_FLOAT) return value.real;
  return value.kind == VF_SCALAR_UINT ? (double)value.large : (double)value.integer;
}

/* Rounding and a lost fraction are no loss of range; wrapping, saturating and overflowing are. */
static bool survived(vf_scalar value, vf_scalar stored) {
  const double wanted = vf_scalar_as_double(value);
  if (stored.kind == VF_SCALAR_BOOL) return true;
  if (stored.kind == VF_SCALAR_FLOAT) return isfinite(stored.real) || !isfinite(wanted);
  if (value.kind != VF_SCALAR_FLOAT)
    return stored.large == value.large &&
           (stored.kind == VF_SCALAR_UINT) == (value.kind == VF_SCALAR_UINT);
  /* The largest 64-bit integers round up as doubles, and no double equals them. */
  const bool saturated = stored.large == (stored.kind == VF_SCALAR_UINT ? UINT64_MAX : INT64_MAX);
  return !saturated && vf_scalar_as_double(stored) == trunc(wanted);
}

vf_status vf_store_scalar(vf_cell *cell, vf_dtype dtype, vf_scalar value, const char *what) {
  if (value.kind < VF_SCALAR_BOOL || value.kind > VF_SCALAR_FLOAT)
    return vf_error(VF_ERR_ARGUMENT, "%s is None, but must be a number", what);
  vf_convert(cell->bytes, dtype, &value.integer, vf_number_dtype(value), 1);
  if (survived(value, vf_load_scalar(cell->bytes, dtype))) return VF_OK;
  return vf_error(VF_ERR_DTYPE, "%s is %s, which does not fit %s", what, vf_show_scalar(value).text,
                  vf_dtype_name(dtype));
}

vf_dtype vf_scalar_dtype(vf_scalar value, vf_dtype beside) {
  if (value.kind == VF_SCALAR_BOOL) return beside == VF_AUTO ? VF_BOOL : beside;
  if (beside == VF_AUTO || beside == VF_BOOL)
    return value.kind == VF_SCALAR_FLOAT ? VF_FLOAT64 : VF_INT64;
  return value.kind == VF_SCALAR_FLOAT && !vf_is_float(beside) ? VF_FLOAT64 : beside;
}

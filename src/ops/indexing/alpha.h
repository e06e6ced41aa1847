/* index_add's factor, which its shape function checks and its kernel uses. */
#ifndef VF_OPS_INDEXING_ALPHA_H
#define VF_OPS_INDEXING_ALPHA_H

#include <float.h>
#include <math.h>
#include <viewfold/kernel.h>

/* Makes alpha a number of the kind of `dtype`. Integers wrap, so any whole number suits them. */
static inline vf_status vf_fit_alpha(vf_call *call, vf_scalar *alpha, vf_dtype dtype) {
  const bool floats = !vf_can_cast(dtype, VF_INT64, VF_CAST_SAME_KIND);
  if (floats && alpha->kind == VF_SCALAR_UINT) *alpha = vf_scalar_float((double)alpha->large);
  if (alpha->kind != VF_SCALAR_FLOAT) return VF_OK;
  const double real = alpha->real;
  const bool fits = floats ? dtype == VF_FLOAT64 || !isfinite(real) || fabs(real) <= FLT_MAX
                           : real == trunc(real) && fabs(real) < 0x1p63;
  if (!fits)
    return vf_fail(call, VF_ERR_DTYPE, "alpha is %.15g, which does not fit %s", real,
                   vf_dtype_name(dtype));
  if (!floats) *alpha = vf_scalar_int((int64_t)real);
  return VF_OK;
}

#endif

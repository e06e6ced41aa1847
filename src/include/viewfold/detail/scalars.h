/* Arithmetic on a formula's parameters and constants alone, which is in 64 bits whatever the
 * kernel's dtype. This file is also part of the text that devices compile. */
#ifndef VIEWFOLD_DETAIL_SCALARS_H
#define VIEWFOLD_DETAIL_SCALARS_H

#include <math.h>
#include <viewfold/detail/plan.h>
#include <viewfold/isa.h>

/* These wrap. */
VF_ALWAYS_INLINE int64_t vf_int_add(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + b); }
VF_ALWAYS_INLINE int64_t vf_int_sub(int64_t a, int64_t b) { return (int64_t)((uint64_t)a - b); }
VF_ALWAYS_INLINE int64_t vf_int_mul(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * b); }
VF_ALWAYS_INLINE int64_t vf_int_neg(int64_t a) { return vf_int_sub(0, a); }
VF_ALWAYS_INLINE int64_t vf_int_select(bool holds, int64_t a, int64_t b) { return holds ? a : b; }

VF_ALWAYS_INLINE double vf_real_or_nan(vf_scalar x) {
  return x.kind == VF_SCALAR_NONE ? NAN : x.real;
}

VF_ALWAYS_INLINE double vf_real_select(bool holds, double a, double b) { return holds ? a : b; }
VF_ALWAYS_INLINE bool vf_real_is_nan(double x) { return isnan(x); }
VF_ALWAYS_INLINE bool vf_real_is_finite(double x) { return isfinite(x); }
VF_ALWAYS_INLINE double vf_real_maximum(double a, double b) { return a > b || isnan(a) ? a : b; }
VF_ALWAYS_INLINE double vf_real_minimum(double a, double b) { return a < b || isnan(a) ? a : b; }
VF_ALWAYS_INLINE double vf_real_weigh(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }
VF_ALWAYS_INLINE double vf_real_share(double a, double b) { return a == 0 ? 0 : a / b; }
VF_ALWAYS_INLINE double vf_real_sign(double x) { return (x > 0) - (x < 0); }
VF_ALWAYS_INLINE double vf_real_rsqrt(double x) { return 1 / sqrt(x); }

VF_ALWAYS_INLINE double vf_real_clamp(double x, double low, double high) {
  return vf_real_minimum(vf_real_maximum(x, low), high);
}

/* The exponential is at most 1, so it cannot overflow. */
VF_ALWAYS_INLINE double vf_real_sigmoid(double x) {
  const double decay = exp(-fabs(x));
  return (x < 0 ? decay : 1) / (1 + decay);
}

/* Ties go to even in every rounding mode. */
VF_ALWAYS_INLINE double vf_real_round(double x) {
  return fabs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x);
}

/* The C library's functions, under names that none of a formula's can hide. */
VF_ALWAYS_INLINE double vf_real_abs(double x) { return fabs(x); }
VF_ALWAYS_INLINE double vf_real_floor(double x) { return floor(x); }
VF_ALWAYS_INLINE double vf_real_ceil(double x) { return ceil(x); }
VF_ALWAYS_INLINE double vf_real_pow(double x, double y) { return pow(x, y); }
VF_ALWAYS_INLINE double vf_real_sqrt(double x) { return sqrt(x); }
VF_ALWAYS_INLINE double vf_real_exp(double x) { return exp(x); }
VF_ALWAYS_INLINE double vf_real_expm1(double x) { return expm1(x); }
VF_ALWAYS_INLINE double vf_real_log(double x) { return log(x); }
VF_ALWAYS_INLINE double vf_real_log1p(double x) { return log1p(x); }
VF_ALWAYS_INLINE double vf_real_tanh(double x) { return tanh(x); }
VF_ALWAYS_INLINE double vf_real_erf(double x) { return erf(x); }
VF_ALWAYS_INLINE double vf_real_sin(double x) { return sin(x); }
VF_ALWAYS_INLINE double vf_real_cos(double x) { return cos(x); }

/* No 64-bit dtype holds both an int64 and a uint64, but their keys are in the same order as they
 * are. All negative integers share the lowest key, and all that only uint64 holds the highest. */
VF_ALWAYS_INLINE uint64_t vf_order_key(uint64_t bits, bool is_signed) {
  if (bits >> 63 == 0) return bits + 1;
  return is_signed ? 0 : ~(uint64_t)0;
}

#endif

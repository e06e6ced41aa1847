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

/* By a mask, since a branch on data, as in a recurrence, is often mispredicted. */
VF_ALWAYS_INLINE int64_t vf_int_select(bool holds, int64_t a, int64_t b) {
  return b ^ ((a ^ b) & -(int64_t)holds);
}

/* These round the quotient down. A divisor of 0 gives 0, and INT64_MIN // -1 wraps. */
VF_ALWAYS_INLINE int64_t vf_int_floordiv(int64_t a, int64_t b) {
  if (b == 0 || b == -1) return vf_int_mul(a, b);
  return a / b - (a % b != 0 && (a ^ b) < 0);
}
VF_ALWAYS_INLINE int64_t vf_int_mod(int64_t a, int64_t b) {
  return b == 0 ? 0 : vf_int_sub(a, vf_int_mul(vf_int_floordiv(a, b), b));
}

VF_ALWAYS_INLINE int64_t vf_int_band(int64_t a, int64_t b) { return a & b; }
VF_ALWAYS_INLINE int64_t vf_int_bor(int64_t a, int64_t b) { return a | b; }
VF_ALWAYS_INLINE int64_t vf_int_bxor(int64_t a, int64_t b) { return a ^ b; }
VF_ALWAYS_INLINE int64_t vf_int_bnot(int64_t a) { return ~a; }

/* A count outside 0 to 63 shifts everything out. A shift to the right keeps the sign. */
VF_ALWAYS_INLINE int64_t vf_int_shl(int64_t a, int64_t count) {
  return (uint64_t)count < 64 ? (int64_t)((uint64_t)a << count) : 0;
}
VF_ALWAYS_INLINE int64_t vf_int_shr(int64_t a, int64_t count) {
  return a >> ((uint64_t)count < 64 ? count : 63);
}

/* Truncates and saturates, and NaN gives 0. */
VF_ALWAYS_INLINE int64_t vf_real_to_integer(double x) {
  if (fabs(x) < 0x1p63) return (int64_t)x;
  return isnan(x) ? 0 : x < 0 ? INT64_MIN : INT64_MAX;
}

VF_ALWAYS_INLINE double vf_real_or_nan(vf_scalar x) {
  return x.kind == VF_SCALAR_NONE ? NAN : x.real;
}

VF_ALWAYS_INLINE double vf_real_select(bool holds, double a, double b) { return holds ? a : b; }
VF_ALWAYS_INLINE bool vf_real_is_nan(double x) { return isnan(x); }
VF_ALWAYS_INLINE bool vf_real_is_finite(double x) { return isfinite(x); }
VF_ALWAYS_INLINE bool vf_real_is_inf(double x) { return isinf(x); }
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

/* As in Python, a remainder has the sign of the divisor, even if it is 0. */
VF_ALWAYS_INLINE double vf_real_mod(double a, double b) {
  const double rest = fmod(a, b);
  return rest != 0 && (a < 0) != (b < 0) ? rest + b : copysign(rest, b);
}

/* floor(a / b) would be 1 too large where the quotient rounds up to a whole number. */
VF_ALWAYS_INLINE double vf_real_floordiv(double a, double b) {
  if (b == 0) return a / b;
  const double rest = fmod(a, b), one = 1;
  const double near = (a - rest) / b - (rest != 0 && (a < 0) != (b < 0)), whole = floor(near);
  return copysign(whole + (near - whole > 0.5), a * copysign(one, b));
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
VF_ALWAYS_INLINE double vf_real_tan(double x) { return tan(x); }
VF_ALWAYS_INLINE double vf_real_trunc(double x) { return trunc(x); }
VF_ALWAYS_INLINE double vf_real_exp2(double x) { return exp2(x); }
VF_ALWAYS_INLINE double vf_real_log2(double x) { return log2(x); }
VF_ALWAYS_INLINE double vf_real_erfc(double x) { return erfc(x); }
VF_ALWAYS_INLINE double vf_real_atan2(double y, double x) { return atan2(y, x); }

/* POSIX's lgamma writes the global signgam, which threads would race for. Strict C hides the form
 * that does not. Devices, which define VF_HAS_FLOAT64, and Windows have neither. */
#if defined(VF_HAS_FLOAT64) || defined(_WIN32)
VF_ALWAYS_INLINE double vf_real_lgamma(double x) { return lgamma(x); }
#else
#ifndef __cplusplus
double lgamma_r(double, int *); /* NOLINT(readability-redundant-declaration) */
#endif
VF_ALWAYS_INLINE double vf_real_lgamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}
#endif

/* The next two functions reflect a negative x to 1 - x, step up to 16 by their recurrence, and end
 * with the asymptotic series in z = 1 / x^2, whose coefficients come from the Bernoulli numbers.
 * For a large x that z is negligible, and could underflow. */
VF_ALWAYS_INLINE double vf_inverse_square(double x) { return x < 1e9 ? 1 / (x * x) : 0; }

VF_ALWAYS_INLINE double vf_real_digamma(double x) {
  if (x <= 0 && x == floor(x)) return x == 0 ? -1 / x : NAN;
  const double pi = 3.141592653589793;
  double sum = x < 0 ? -pi / tan(pi * (x - round(x))) : 0;
  if (x < 0) x = 1 - x;
  while (x < 16) {
    sum -= 1 / x;
    x += 1;
  }
  const double z = vf_inverse_square(x);
  const double tail = 1.0 / 252 - z * (1.0 / 240 - z * (1.0 / 132 - z * (691.0 / 32760)));
  return sum + (log(x) - (x < 1e18 ? 0.5 / x : 0) - z * (1.0 / 12 - z * (1.0 / 120 - z * tail)));
}

VF_ALWAYS_INLINE double vf_real_trigamma(double x) {
  if (x <= 0 && x == floor(x)) return isinf(x) ? NAN : INFINITY;
  const double pi = 3.141592653589793, pole = x < 0 ? pi / sin(pi * (x - round(x))) : 0;
  const bool reflects = x < 0;
  double sum = 0;
  if (reflects) x = 1 - x;
  while (x < 16) {
    sum += 1 / x / x;
    x += 1;
  }
  const double z = vf_inverse_square(x);
  const double tail = 1.0 / 42 - z * (1.0 / 30 - z * (5.0 / 66 - z * (691.0 / 2730)));
  sum += (1 + (x < 1e18 ? 0.5 / x : 0) + z * (1.0 / 6 - z * (1.0 / 30 - z * tail))) / x;
  return reflects ? pole * pole - sum : sum;
}

/* No 64-bit dtype holds both an int64 and a uint64, but their keys are in the same order as they
 * are. All negative integers share the lowest key, and all that only uint64 holds the highest. */
VF_ALWAYS_INLINE uint64_t vf_order_key(uint64_t bits, bool is_signed) {
  if (bits >> 63 == 0) return bits + 1;
  return is_signed ? 0 : ~(uint64_t)0;
}

#endif

/* Numbers with the precision of a double and an exponent of their own, so that no step of a
 * calculation overflows or underflows. Those of ordinary size keep the exponent 0, and cost a test
 * more than plain arithmetic. */
#ifndef VF_OPS_UNBOUNDED_H
#define VF_OPS_UNBOUNDED_H

#include <math.h>
#include <stdbool.h>

#include "integers.h"

/* fraction * 2^exponent. A fraction is 0, not finite, or so near 1 that the product of two fits. */
typedef struct vf_unbounded {
  double fraction;
  int64_t exponent;
} vf_unbounded;

static inline bool vf_is_near_one(double x) { return fabs(x) > 0x1p-500 && fabs(x) < 0x1p500; }

static inline vf_unbounded vf_unbounded_normalize(double fraction, int64_t exponent) {
  if (fraction == 0 || !isfinite(fraction)) return (vf_unbounded){fraction, 0};
  int shift;
  const double rest = frexp(fraction, &shift);
  return (vf_unbounded){rest, exponent + shift};
}

static inline vf_unbounded vf_unbounded_scaled(double fraction, int64_t exponent) {
  return vf_is_near_one(fraction) ? (vf_unbounded){fraction, exponent}
                                  : vf_unbounded_normalize(fraction, exponent);
}

static inline vf_unbounded vf_unbounded_of(double value) { return vf_unbounded_scaled(value, 0); }

/* The nearest double. */
static inline double vf_unbounded_value(vf_unbounded a) {
  const int64_t beyond_any_double = 2000;
  if (a.exponent == 0) return a.fraction;
  return ldexp(a.fraction, (int)clamp64(a.exponent, -beyond_any_double, beyond_any_double));
}

static inline vf_unbounded vf_unbounded_add(vf_unbounded a, vf_unbounded b) {
  if (a.exponent == b.exponent) return vf_unbounded_scaled(a.fraction + b.fraction, a.exponent);
  if (a.fraction == 0) return b;
  if (b.fraction == 0) return a;
  const int64_t exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  a.exponent -= exponent;
  b.exponent -= exponent;
  return vf_unbounded_scaled(vf_unbounded_value(a) + vf_unbounded_value(b), exponent);
}

/* One step of a running sum. */
static inline vf_unbounded vf_unbounded_plus(vf_unbounded total, double term) {
  const double sum = total.fraction + term;
  if (total.exponent == 0 && vf_is_near_one(sum)) return (vf_unbounded){sum, 0};
  return vf_unbounded_add(total, vf_unbounded_of(term));
}

static inline vf_unbounded vf_unbounded_multiply(vf_unbounded a, vf_unbounded b) {
  return vf_unbounded_scaled(a.fraction * b.fraction, a.exponent + b.exponent);
}

static inline vf_unbounded vf_unbounded_divide(vf_unbounded a, vf_unbounded b) {
  return vf_unbounded_scaled(a.fraction / b.fraction, a.exponent - b.exponent);
}

/* The product in a gradient, where 0 times anything is 0: what has no weight gets no gradient. */
static inline vf_unbounded vf_unbounded_weigh(vf_unbounded a, vf_unbounded b) {
  return a.fraction == 0 || b.fraction == 0 ? (vf_unbounded){0, 0} : vf_unbounded_multiply(a, b);
}

/* e^x for x <= 0. It reaches 0 only where its product with any double would. */
static inline vf_unbounded vf_unbounded_exp(double x) {
  if (x > -700) return vf_unbounded_of(exp(x));
  const vf_unbounded fourth_root = vf_unbounded_of(exp(x / 4));
  const vf_unbounded root = vf_unbounded_multiply(fourth_root, fourth_root);
  return vf_unbounded_multiply(root, root);
}

#endif

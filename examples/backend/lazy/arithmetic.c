#include "arithmetic.h"

#include <math.h>

static double reciprocal_root(double x) { return 1 / sqrt(x); }
static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

static double (*const elementary[])(double) = {
    [VF_FN_ABS] = fabs,      [VF_FN_FLOOR] = floor,     [VF_FN_CEIL] = ceil,
    [VF_FN_TRUNC] = trunc,   [VF_FN_ROUND] = nearbyint, [VF_FN_SQRT] = sqrt,
    [VF_FN_EXP] = exp,       [VF_FN_EXPM1] = expm1,     [VF_FN_EXP2] = exp2,
    [VF_FN_LOG] = log,       [VF_FN_LOG1P] = log1p,     [VF_FN_LOG2] = log2,
    [VF_FN_TANH] = tanh,     [VF_FN_ERF] = erf,         [VF_FN_ERFC] = erfc,
    [VF_FN_SIN] = sin,       [VF_FN_COS] = cos,         [VF_FN_TAN] = tan,
    [VF_FN_LGAMMA] = lgamma, [VF_FN_SIGMOID] = sigmoid, [VF_FN_RSQRT] = reciprocal_root};

/* It lacks the two derivatives of lgamma, and whatever a later release adds. */
bool machine_has(vf_function function) {
  return function <= VF_FN_LGAMMA || (function >= VF_FN_ADD && function <= VF_FN_EQ) ||
         function == VF_FN_WHERE;
}

cell convert(const void *value, vf_dtype from, vf_dtype to) {
  cell narrow = {0}, wide = {0};
  vf_slot slots[3];
  vf_tensor *steps[3];
  /* With these arguments, neither function can fail. */
  (void)vf_borrow(&steps[0], &slots[0], from, VF_NO_INTS, VF_NO_INTS, (void *)value, true);
  (void)vf_borrow(&steps[1], &slots[1], to, VF_NO_INTS, VF_NO_INTS, &narrow, false);
  (void)vf_borrow(&steps[2], &slots[2], to == VF_FLOAT64 ? to : VF_INT64, VF_NO_INTS, VF_NO_INTS,
                  &wide, false);
  for (int i = 1; i < 3; i++) (void)vf_copy_(steps[i], steps[i - 1]);
  return wide;
}

/* ---- Floats ---- */

static double modulo(double a, double b) {
  const double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static cell on_floats(vf_function function, double a, double b) {
  switch (function) {
  case VF_FN_NEG: return (cell){-a};
  case VF_FN_ADD: return (cell){a + b};
  case VF_FN_SUB: return (cell){a - b};
  case VF_FN_MUL: return (cell){a * b};
  case VF_FN_DIV: return (cell){a / b};
  case VF_FN_WEIGH: return (cell){a == 0 || b == 0 ? 0 : a * b};
  case VF_FN_SHARE: return (cell){a == 0 ? 0 : a / b};
  case VF_FN_FLOORDIV: return (cell){b == 0 ? a / b : nearbyint((a - modulo(a, b)) / b)};
  case VF_FN_MOD: return (cell){modulo(a, b)};
  case VF_FN_POW: return (cell){pow(a, b)};
  case VF_FN_ATAN2: return (cell){atan2(a, b)};
  case VF_FN_MAXIMUM: return (cell){a > b || isnan(a) ? a : b};
  case VF_FN_MINIMUM: return (cell){a < b || isnan(a) ? a : b};
  case VF_FN_ISNAN: return (cell){.integer = isnan(a) != 0};
  case VF_FN_ISINF: return (cell){.integer = isinf(a) != 0};
  case VF_FN_LT: return (cell){.integer = a < b};
  case VF_FN_LE: return (cell){.integer = a <= b};
  case VF_FN_EQ: return (cell){.integer = a == b};
  default: return (cell){elementary[function](a)};
  }
}

/* ---- Integers and masks, as their bits ---- */

static bool is_less(uint64_t a, uint64_t b, bool is_signed) {
  return is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t floor_quotient(uint64_t a, uint64_t b, bool is_signed) {
  if (b == 0 || !is_signed) return b ? a / b : 0;
  const int64_t x = (int64_t)a, y = (int64_t)b;
  return y == -1 ? -a : (uint64_t)(x / y - (x % y != 0 && (x < 0) != (y < 0)));
}

static uint64_t power(uint64_t base, uint64_t exponent, bool is_signed) {
  uint64_t result = !is_less(exponent, 0, is_signed) || base == 1 || base == UINT64_MAX;
  for (; exponent; exponent /= 2, base *= base) result *= exponent % 2 ? base : 1;
  return result;
}

static uint64_t on_integers(vf_function function, uint64_t a, uint64_t b, bool is_signed) {
  const uint64_t sign = is_less(a, 0, is_signed) ? UINT64_MAX : 0;
  switch (function) {
  case VF_FN_NOT: return ~a;
  case VF_FN_NEG: return -a;
  case VF_FN_ABS: return sign ? -a : a;
  case VF_FN_ADD: return a + b;
  case VF_FN_SUB: return a - b;
  case VF_FN_MUL: return a * b;
  case VF_FN_FLOORDIV: return floor_quotient(a, b, is_signed);
  case VF_FN_MOD: return b ? a - b * floor_quotient(a, b, is_signed) : 0;
  case VF_FN_POW: return power(a, b, is_signed);
  case VF_FN_AND: return a & b;
  case VF_FN_OR: return a | b;
  case VF_FN_XOR: return a ^ b;
  case VF_FN_SHL: return b < 64 ? a << b : 0;
  case VF_FN_SHR: return b < 64 ? (a ^ sign) >> b ^ sign : sign;
  case VF_FN_MAXIMUM: return is_less(a, b, is_signed) ? b : a;
  case VF_FN_MINIMUM: return is_less(a, b, is_signed) ? a : b;
  case VF_FN_LT: return is_less(a, b, is_signed);
  case VF_FN_LE: return !is_less(b, a, is_signed);
  case VF_FN_EQ: return a == b;
  case VF_FN_ISNAN:
  case VF_FN_ISINF: return 0;
  default: return a; /* the roundings */
  }
}

/* ---- Either ---- */

cell apply(vf_function function, vf_dtype dtype, cell a, cell b) {
  if (dtype == VF_FLOAT64) return on_floats(function, a.real, b.real);
  const uint64_t bits =
      on_integers(function, (uint64_t)a.integer, (uint64_t)b.integer, dtype != VF_UINT64);
  if (dtype == VF_BOOL) return (cell){.integer = (int64_t)(bits & 1)};
  return vf_dtype_size(dtype) == 8 ? (cell){.integer = (int64_t)bits}
                                   : convert(&bits, VF_UINT64, dtype);
}

cell identity_of(vf_function function, vf_dtype dtype) {
  const double identity = function == VF_FN_MAXIMUM ? -INFINITY
                          : function == VF_FN_MINIMUM
                              ? INFINITY
                              : (double)(function == VF_FN_MUL || function == VF_FN_AND);
  return convert(&identity, VF_FLOAT64, dtype);
}

/* The operators and functions that only formulas have, on vectors of each type and on scalars.
 * test_vector_math.c has the elementary functions. */
#include <fenv.h>

#include "support.h"

/* The vector layer leaves some parameters unused where a vector is one number. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <viewfold/vector.h>

typedef enum operation {
  FLOORDIV,
  MOD,
  BAND,
  BOR,
  BXOR,
  BNOT,
  SHL,
  SHR,
  TO_INTEGER,
  IS_INF,
  TRUNC,
  LGAMMA,
  DIGAMMA,
  TRIGAMMA
} operation;

#define INTEGER_OPERATIONS(kind, a, b)                                                             \
  kind##_floordiv(a, b), kind##_mod(a, b), kind##_band(a, b), kind##_bor(a, b), kind##_bxor(a, b), \
      kind##_bnot(a), kind##_shl(a, b), kind##_shr(a, b)

typedef struct instance {
  int64_t (*on_integers)(operation which, int64_t a, int64_t b);
  long double (*on_numbers)(operation which, long double a, long double b);
  int bits;
  bool is_signed;
} instance;

#define VF_NUMBER int32
#include "operators_per_isa.h"
#define VF_NUMBER int64
#include "operators_per_isa.h"
#define VF_NUMBER uint32
#include "operators_per_isa.h"
#define VF_NUMBER uint64
#include "operators_per_isa.h"
#define VF_NUMBER float32
#include "operators_per_isa.h"
#define VF_NUMBER float64
#include "operators_per_isa.h"
#define VF_NUMBER extended
#define VF_ISA scalar
#include "operators.h"

static int64_t on_int(operation which, int64_t a, int64_t b) {
  return (int64_t[]){INTEGER_OPERATIONS(vf_int, a, b)}[which];
}

static long double on_real(operation which, long double first, long double second) {
  const double a = (double)first, b = (double)second;
  switch (which) {
  case FLOORDIV: return vf_real_floordiv(a, b);
  case MOD: return vf_real_mod(a, b);
  case TO_INTEGER: return vf_real_to_integer(a);
  case IS_INF: return vf_real_is_inf(a);
  case TRUNC: return vf_real_trunc(a);
  case LGAMMA: return vf_real_lgamma(a);
  case DIGAMMA: return vf_real_digamma(a);
  default: return vf_real_trigamma(a);
  }
}

static const instance scalars = {on_int, on_real, 64, true};

#define FOR_EACH(it, ...)                                                                 \
  for (const instance *const *each = (const instance *const[]){__VA_ARGS__, NULL}, *(it); \
       ((it) = *each); each++)
#define INTEGERS                                                                          \
  VF_ISA_PICK(instance_int32), VF_ISA_PICK(instance_int64), VF_ISA_PICK(instance_uint32), \
      VF_ISA_PICK(instance_uint64)
#define FLOATS \
  VF_ISA_PICK(instance_float32), VF_ISA_PICK(instance_float64), &instance_extended_scalar, &scalars

static void assert_gives(const instance *it, operation which, long double a, long double b,
                         long double expected) {
  const long double actual = it->on_numbers(which, a, b);
  if (isnan(expected) ? isnan(actual)
                      : actual == expected && !signbit(actual) == !signbit(expected))
    return;
  fail_msg("operation %d of %La and %La in %d bits gives %La, not %La", which, a, b, it->bits,
           actual, expected);
}

/* ---- Integers ---- */

__extension__ typedef __int128 wide;

static wide wrapped(wide x, int bits, bool is_signed) {
  const wide modulus = (wide)1 << bits, low = x & (modulus - 1);
  return is_signed && low >= modulus / 2 ? low - modulus : low;
}

static wide floor_quotient(wide a, wide b) { return (a - (a % b + b) % b) / b; }

static wide exact(operation which, wide a, wide b) {
  const wide power = (wide)1 << (b >= 0 && b < 64 ? b : 64);
  switch (which) {
  case FLOORDIV: return b == 0 ? 0 : floor_quotient(a, b);
  case MOD: return b == 0 ? 0 : (a % b + b) % b;
  case BAND: return a & b;
  case BOR: return a | b;
  case BXOR: return a ^ b;
  case BNOT: return -a - 1;
  case SHL: return wrapped(a, 64, true) * wrapped(power, 64, true);
  default: return floor_quotient(a, power);
  }
}

typedef void integer_check(const instance *it, operation which, wide a, wide b);

static void try_integers(integer_check *check, const instance *it, bool is_signed) {
  static const int64_t edges[] = {0,
                                  1,
                                  2,
                                  3,
                                  7,
                                  31,
                                  32,
                                  33,
                                  63,
                                  64,
                                  65,
                                  256,
                                  1234567,
                                  INT32_MAX,
                                  0x80000000,
                                  0x100000001,
                                  0x123456789abcdef,
                                  INT64_MAX};
  for (operation which = FLOORDIV; which <= SHR; which++)
    for (int i = 0; i < 2 * COUNT_OF(edges); i++)
      for (int j = 0; j < 2 * COUNT_OF(edges); j++)
        check(it, which, wrapped(edges[i / 2] ^ -(i % 2), it->bits, is_signed),
              wrapped(edges[j / 2] ^ -(j % 2), it->bits, is_signed));
}

static void check_exact_integers(const instance *it, operation which, wide a, wide b) {
  assert_int_equal(it->on_integers(which, (int64_t)a, (int64_t)b),
                   (int64_t)wrapped(exact(which, a, b), it->bits, true));
}

static void check_elements(const instance *it, operation which, wide a, wide b) {
  assert_gives(it, which, (long double)a, (long double)b,
               (long double)wrapped(exact(which, a, b), it->bits, it->is_signed));
}

static void exact_integers_round_down_and_wrap(void **state) {
  (void)state;
  FOR_EACH(it, INTEGERS, FLOATS) try_integers(check_exact_integers, it, true);
}

static void integer_elements_round_down_and_wrap(void **state) {
  (void)state;
  if (LDBL_MANT_DIG < 64) skip();
  FOR_EACH(it, INTEGERS) {
    try_integers(check_elements, it, it->is_signed);
    const long double all_ones = (long double)wrapped(-1, it->bits, it->is_signed);
    assert_gives(it, TO_INTEGER, all_ones, 0, -1);
    assert_gives(it, TRUNC, all_ones, 0, all_ones);
    assert_gives(it, IS_INF, (long double)(((wide)1 << (it->bits - it->is_signed)) - 1), 0, 0);
  }
}

/* ---- Floats ---- */

static void floats_divide_as_in_python(void **state) {
  (void)state;
  static const double cases[][4] = {/* a, b, a // b, a % b */
                                    {7.5, 2, 3, 1.5},
                                    {-7.5, 2, -4, 0.5},
                                    {7.5, -2, -4, -0.5},
                                    {-7.5, -2, 3, -1.5},
                                    {-6, 2, -3, 0},
                                    {6, -2, -3, -0.0},
                                    {0, -2, -0.0, -0.0},
                                    {-0.0, 2, -0.0, 0},
                                    {-1, -2, 0, -1},
                                    {1, 0, INFINITY, NAN},
                                    {1, -0.0, -INFINITY, NAN},
                                    {0, 0, NAN, NAN},
                                    {-INFINITY, 0, -INFINITY, NAN},
                                    {1, INFINITY, 0, 1},
                                    {-1, INFINITY, -1, INFINITY},
                                    {INFINITY, 2, NAN, NAN},
                                    {NAN, 2, NAN, NAN},
                                    {2, NAN, NAN, NAN},
                                    {0x1p100, 0x1p-20, 0x1p120, 0},
                                    {0x7p-149, 0x2p-149, 3, 0x1p-149}};
  FOR_EACH(it, FLOATS) {
    for (int i = 0; i < COUNT_OF(cases); i++) {
      assert_gives(it, FLOORDIV, cases[i][0], cases[i][1], cases[i][2]);
      assert_gives(it, MOD, cases[i][0], cases[i][1], cases[i][3]);
    }
    assert_gives(it, FLOORDIV, 1, it->bits == 32 ? 0.1F : 0.1, 9);
  }
}

static double any_float(rng *r, int bits, int exponent) {
  const double x = ldexp(1 + rng_unit(r), exponent);
  return bits == 32 ? (float)x : x;
}

/* Half of the dividends lie next to a multiple of the divisor, where a quotient rounds up. */
static void remainders_are_exact_in_every_rounding_mode(void **state) {
  (void)state;
  static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  rng r = rng_seeded(5);
  FOR_EACH(it, FLOATS) {
    for (int i = 0; i < 40000; i++) {
      const int size = (int)rng_between(&r, -4, 60);
      const double b = any_float(&r, it->bits, (int)rng_between(&r, -60, 60));
      const double quotient = any_float(&r, 64, size),
                   product = b * (one_in(&r, 2) ? floor(quotient) : quotient);
      /* Volatile, so that they are computed before the rounding mode changes. */
      const volatile double a = it->bits == 32 ? (float)product : product;
      const volatile double rest = fmod(a, b), whole = round((a - rest) / b);
      assert_int_equal(fesetround(modes[i % 4]), 0);
      assert_gives(it, MOD, a, b, rest);
      if (size < 18) assert_gives(it, FLOORDIV, a, b, whole);
      assert_int_equal(fesetround(FE_TONEAREST), 0);
    }
  }
}

static void results_in_range_raise_no_flag(void **state) {
  (void)state;
  FOR_EACH(it, FLOATS) {
    const double huge = it->bits == 32 ? 0x1p120 : 0x1p1000;
    assert_int_equal(feclearexcept(FE_ALL_EXCEPT), 0);
    assert_gives(it, MOD, huge, 1 / huge, 0);
    assert_gives(it, FLOORDIV, 1 / huge, 3 * huge, 0);
    assert_gives(it, TRIGAMMA, huge, 0, 1 / huge);
    assert_gives(it, DIGAMMA, 1 / huge, 0, -huge);
    assert_true(it->on_numbers(DIGAMMA, huge, 0) > 80);
    assert_false(fetestexcept(FE_OVERFLOW | FE_UNDERFLOW));
  }
}

static void floats_become_integers_as_in_a_cast(void **state) {
  (void)state;
  FOR_EACH(it, FLOATS) {
    const long double limit = ldexpl(1, it->bits - 1);
    const long double cases[][4] = {/* x, as an integer, truncated, whether infinite */
                                    {-2.75, -2, -2, 0},
                                    {-0.5, 0, -0.0, 0},
                                    {NAN, 0, NAN, 0},
                                    {limit / 2, limit / 2, limit / 2, 0},
                                    {limit, limit - 1, limit, 0},
                                    {-limit, -limit, -limit, 0},
                                    {INFINITY, limit - 1, INFINITY, 1},
                                    {-INFINITY, -limit, -INFINITY, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++)
      for (operation which = TO_INTEGER; which <= TRUNC; which++)
        assert_gives(it, which, cases[i][0], 0,
                     cases[i][which == TO_INTEGER ? 1
                              : which == TRUNC    ? 2
                                                  : 3]);
  }
}

/* ---- The gamma functions ---- */

/* The defining sums, with their tails from far enough out that three terms of those will do. */
static long double slow_gamma(operation which, long double x) {
  if (which == LGAMMA) return lgammal(x);
  const long double far = x + 3000, square = far * far;
  long double sum = which == DIGAMMA
                        ? logl(far) - 1 / (2 * far) - (1 - 1 / (10 * square)) / (12 * square)
                        : (1 + 1 / (2 * far) + 1 / (6 * square)) / far;
  for (int i = 2999; i >= 0; i--) sum += which == DIGAMMA ? -1 / (x + i) : 1 / ((x + i) * (x + i));
  return sum;
}

/* The bounds are those of docs/kernels.md. */
static void check_gamma(operation which, float x) {
  const long double expected = slow_gamma(which, x);
  const long double size = fmaxl(fabsl(expected), which == TRIGAMMA ? 0 : 1);
  FOR_EACH(it, FLOATS) {
    const long double error = fabsl(it->on_numbers(which, x, 0) - expected) / size;
    if (!(error <= (it->bits == 32 ? FLT_EPSILON : 32 * DBL_EPSILON)))
      fail_msg("operation %d of %a in %d bits errs by %Lg", which, x, it->bits, error);
  }
}

static void gamma_functions_match_their_sums(void **state) {
  (void)state;
  if (LDBL_MANT_DIG < 64) skip();
  rng r = rng_seeded(6);
  for (int i = 0; i < 300; i++) {
    const float near = (float)(60 * rng_unit(&r) - 30),
                far = (float)any_float(&r, 32, (int)rng_between(&r, -50, 100));
    for (operation which = LGAMMA; which <= TRIGAMMA; which++) {
      if (near != floorf(near)) check_gamma(which, near);
      check_gamma(which, far);
    }
  }
}

static void gamma_functions_at_their_poles(void **state) {
  (void)state;
  static const double cases[][4] = {/* x, lgamma, digamma, trigamma */
                                    {0, INFINITY, -INFINITY, INFINITY},
                                    {-0.0, INFINITY, INFINITY, INFINITY},
                                    {-3, INFINITY, NAN, INFINITY},
                                    {-0x1p100, INFINITY, NAN, INFINITY},
                                    {INFINITY, INFINITY, INFINITY, 0},
                                    {-INFINITY, INFINITY, NAN, NAN},
                                    {NAN, NAN, NAN, NAN}};
  FOR_EACH(it, FLOATS) {
    for (int i = 0; i < COUNT_OF(cases); i++)
      for (operation which = LGAMMA; which <= TRIGAMMA; which++)
        assert_gives(it, which, cases[i][0], 0, cases[i][1 + which - LGAMMA]);
    signgam = 7;
    assert_true(it->on_numbers(LGAMMA, -0.5, 0) > 1);
    assert_int_equal(signgam, 7);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(exact_integers_round_down_and_wrap),
                                     cmocka_unit_test(integer_elements_round_down_and_wrap),
                                     cmocka_unit_test(floats_divide_as_in_python),
                                     cmocka_unit_test(remainders_are_exact_in_every_rounding_mode),
                                     cmocka_unit_test(results_in_range_raise_no_flag),
                                     cmocka_unit_test(floats_become_integers_as_in_a_cast),
                                     cmocka_unit_test(gamma_functions_match_their_sums),
                                     cmocka_unit_test(gamma_functions_at_their_poles)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

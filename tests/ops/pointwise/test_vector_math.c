/* The functions of the vector layer: their errors in units of the last place (ulp), in every
 * rounding mode, and the flags that they raise.
 *
 * `make check` strides through every exponent and looks closely at the edges. With the argument
 * --every-float32 it tries all 2^32 values, which takes some minutes for each function, and more of
 * float64. A second argument picks one function. */
#include <fenv.h>
#include <float.h>

#include "layer.h"
#include "support.h"

#define BATCH 4096

static bool exhaustive;

static double rsqrt_of(double x) { return 1 / sqrt(x); }
static long double rsqrt_ofl(long double x) { return 1 / sqrtl(x); }
static double sigmoid_of(double x) { return 1 / (1 + exp(-x)); }
static long double sigmoid_ofl(long double x) { return 1 / (1 + expl(-x)); }

typedef struct function {
  const char *name;
  vf_status (*apply)(vf_tensor *out, const vf_tensor *x); /* NULL for pow and atan2 */
  double (*for_float32)(double x);
  long double (*for_float64)(long double x);
  double bound, directed_bound; /* as in docs/kernels.md: when rounding to nearest, and otherwise */
} function;

static const function functions[] = {
    {"sqrt", layer_sqrt_out, sqrt, sqrtl, 0.501, 1},
    {"rsqrt", layer_rsqrt_out, rsqrt_of, rsqrt_ofl, 1.5, 3},
    {"exp", layer_exp_out, exp, expl, 1.5, 3},
    {"exp_nonpositive", layer_exp_nonpositive_out, exp, expl, 1, 2},
    {"expm1", layer_expm1_out, expm1, expm1l, 2.5, 5},
    {"log", layer_log_out, log, logl, 1.5, 3},
    {"log1p", layer_log1p_out, log1p, log1pl, 2, 4},
    {"sin", layer_sin_out, sin, sinl, 2.5, 8},
    {"cos", layer_cos_out, cos, cosl, 2.5, 8},
    {"tanh", layer_tanh_out, tanh, tanhl, 1.5, 3},
    {"sigmoid", layer_sigmoid_out, sigmoid_of, sigmoid_ofl, 3, 6},
    {"erf", layer_erf_out, erf, erfl, 2.5, 5},
    {"pow", NULL, NULL, NULL, 1.5, 3},
    {"exp2", layer_exp2_out, exp2, exp2l, 1.5, 3},
    {"log2", layer_log2_out, log2, log2l, 2.5, 5},
    {"erfc", layer_erfc_out, erfc, erfcl, 5, 12},
    {"tan", layer_tan_out, tan, tanl, 4.5, 14},
    {"atan2", NULL, NULL, NULL, 3.5, 8},
    {"floor", layer_floor_out, floor, floorl, 0, 0},
    {"ceil", layer_ceil_out, ceil, ceill, 0, 0},
    {"trunc", layer_trunc_out, trunc, truncl, 0, 0},
    {"round", layer_round_out, nearbyint, nearbyintl, 0, 0}};

static const int rounding_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

typedef struct worst {
  double error, x, y;
} worst;

/* Arguments are gathered into batches, and the worst errors are kept. Only pow and atan2 read `y`.
 */
typedef struct survey {
  const function *function;
  bool single;
  double largest, normal; /* the ends of the dtype's normal numbers */
  vf_tensor *x, *y, *results, *others;
  int count;
  worst nearest, directed;
} survey;

static double get(const survey *s, const vf_tensor *tensor, int i) {
  return s->single ? ((float *)vf_data(tensor))[i] : ((double *)vf_data(tensor))[i];
}

static void put(const survey *s, vf_tensor *tensor, int i, double value) {
  if (s->single)
    ((float *)vf_data(tensor))[i] = (float)value;
  else
    ((double *)vf_data(tensor))[i] = value;
}

static bool is_quick_exp(const survey *s) {
  return s->function->apply == layer_exp_nonpositive_out;
}

static bool is_atan2(const survey *s) { return strcmp(s->function->name, "atan2") == 0; }

/* Returns the overflow and underflow flags that the batch raises. */
static int apply(const survey *s, vf_tensor *out, int rounding_mode) {
  assert_int_equal(fesetround(rounding_mode), 0);
  assert_int_equal(feclearexcept(FE_ALL_EXCEPT), 0);
  const function *f = s->function;
  const vf_status status = f->apply
                               ? f->apply(out, s->x)
                               : (is_atan2(s) ? layer_atan2_out : layer_pow_out)(out, s->x, s->y);
  const int flags = fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
  assert_int_equal(fesetround(FE_TONEAREST), 0);
  assert_ok(status);
  return flags;
}

static long double exact_result(const survey *s, int i) {
  const double x = get(s, s->x, i), y = get(s, s->y, i);
  if (is_atan2(s)) return s->single ? atan2(x, y) : atan2l(x, y);
  if (!s->function->apply) return s->single ? pow(x, y) : powl(x, y);
  return s->single ? s->function->for_float32(x) : s->function->for_float64(x);
}

/* The power of two at or below a positive number. */
static double binade_of(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  bits &= UINT64_MAX << (DBL_MANT_DIG - 1);
  memcpy(&x, &bits, sizeof bits);
  return x;
}

/* In ulp, except that the quick exp's is a share of what it is allowed: 2 + |x| epsilons. Directed
 * rounding may stop an overflow at the largest number, and may change the sign of an inexact zero.
 */
static double error_of(const survey *s, double x, double actual, long double exact, bool directed) {
  if (isnan(exact) || isnan(actual)) return isnan(exact) && isnan(actual) ? 0 : INFINITY;
  const bool any_sign = directed && actual == 0 && s->function->bound > 0;
  if (!signbit(exact) != !signbit(actual) && !any_sign) return INFINITY;
  const bool overflows = fabsl(exact) > s->largest;
  if (overflows && directed && isfinite(x) && fabs(actual) == s->largest) return 0;
  if (isinf(actual) || isinf(exact)) {
    const bool nearly =
        directed && fabsl(exact) > s->largest * (1 - (s->single ? 0x1p-22 : 0x1p-51));
    return isinf(actual) && (overflows || nearly) ? 0 : INFINITY;
  }
  const double size = fmin(fmax(fabs((double)exact), s->normal), s->largest);
  const bool quick = is_quick_exp(s);
  if (quick && actual == 0 && size == s->normal) return 0;
  const double error = (double)(fabsl(actual - exact) / (quick ? size : binade_of(size)));
  return error * (s->single ? 0x1p23 : 0x1p52) / (quick ? 2 - x : 1);
}

static void judge(survey *s, int i, double actual, long double exact, bool directed) {
  const double x = get(s, s->x, i), error = error_of(s, x, actual, exact, directed);
  worst *so_far = directed ? &s->directed : &s->nearest;
  if (error > so_far->error) *so_far = (worst){error, x, get(s, s->y, i)};
}

/* Whether no flag is called for: the result is well inside the range, or an exact limit. */
static bool is_ordinary(const survey *s, int i, long double exact) {
  const double x = get(s, s->x, i);
  if (is_quick_exp(s) && x != 0 && fabs(x) < s->normal) return false;
  if (!s->function->apply && !isfinite(get(s, s->y, i))) return true;
  return !isfinite(x) || x == 0 ||
         (fabsl(exact) > 1024 * s->normal && fabsl(exact) < s->largest / 2);
}

/* Runs the ordinary arguments again, each one place earlier and some with new neighbours. They must
 * raise no flag, and give the same results. */
static void check_ordinary(survey *s, const long double *exact) {
  bool kept[BATCH];
  for (int i = 0; i < BATCH; i++) {
    kept[i] = i + 1 < s->count && is_ordinary(s, i + 1, exact[i + 1]);
    put(s, s->x, i, kept[i] ? get(s, s->x, i + 1) : is_quick_exp(s) ? -1 : 1);
    put(s, s->y, i, kept[i] ? get(s, s->y, i + 1) : 1);
  }
  if (apply(s, s->others, FE_TONEAREST))
    fail_msg("a needless flag between %a and %a", get(s, s->x, 0), get(s, s->x, s->count - 2));
  for (int i = 0; i < BATCH; i++) {
    if (!kept[i]) continue;
    const double before = get(s, s->results, i + 1), after = get(s, s->others, i);
    if (before != after && !(isnan(before) && isnan(after)))
      fail_msg("%a gives both %a and %a", get(s, s->x, i), before, after);
  }
}

static void judge_batch(survey *s) {
  static long double exact[BATCH];
  for (int i = 0; i < s->count; i++) exact[i] = exact_result(s, i);
  for (int mode = 0; mode < COUNT_OF(rounding_modes); mode++) {
    vf_tensor *out = mode == 0 ? s->results : s->others;
    apply(s, out, rounding_modes[mode]);
    for (int i = 0; i < s->count; i++) judge(s, i, get(s, out, i), exact[i], mode > 0);
  }
  check_ordinary(s, exact);
  s->count = 0;
}

static void try_pair(survey *s, double x, double y) {
  put(s, s->x, s->count, isnan(x) ? NAN : x);
  put(s, s->y, s->count, isnan(y) ? NAN : y);
  if (++s->count == BATCH) judge_batch(s);
}

static void try_value(survey *s, double x) {
  if (x <= 0 || isnan(x) || !is_quick_exp(s)) try_pair(s, x, 0);
}

static void try_neighbours(survey *s, double centre, int count) {
  for (int way = 0; way < 4; way++) {
    const float towards = way & 1 ? INFINITY : -INFINITY;
    double x = way & 2 ? -centre : centre;
    for (int i = 0; i < count; i++) {
      try_value(s, x);
      x = s->single ? nextafterf((float)x, towards) : nextafter(x, towards);
    }
  }
}

/* Where results overflow, become subnormal or vanish, and where a formula changes. */
static void try_edges(survey *s) {
  const double vanishing = log(s->single ? FLT_TRUE_MIN : DBL_TRUE_MIN) - M_LN2;
  const double edges[] = {
      0,           s->normal,     s->largest,      INFINITY,       NAN,       M_SQRT2,   M_SQRT1_2,
      M_SQRT2 - 1, M_SQRT1_2 - 1, log(s->largest), log(s->normal), vanishing, M_LN2 / 2, 0.8};
  for (int i = 0; i < COUNT_OF(edges); i++) try_neighbours(s, edges[i], 100);
  for (int power = -70; power <= 70; power++) try_neighbours(s, ldexp(1, power), 4);
  for (int i = 1; i < 200; i++) {
    try_neighbours(s, i / 2.0, 2);
    try_neighbours(s, i * M_PI_2, 2);
    try_neighbours(s, i * i * i * M_PI_2, 2);
  }
}

static float float32_of(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static double any_number(const survey *s, rng *r) {
  const uint64_t bits = rng_bits(r);
  double x;
  memcpy(&x, &bits, sizeof x);
  return s->single ? float32_of((uint32_t)bits) : x;
}

/* Random bits reach every exponent, but seldom those where the functions are steep. */
static void try_samples(survey *s) {
  rng r = rng_seeded(64);
  for (int i = 0; i < (exhaustive ? 1000000 : 10000); i++) {
    try_value(s, any_number(s, &r));
    try_value(s, 2.2 * log(s->largest) * (rng_unit(&r) - 0.5));
    try_value(s, ldexp(rng_unit(&r) - 0.5, (int)rng_between(&r, -4, 6)));
    try_value(s, ldexp(rng_unit(&r) - 0.5, (int)rng_between(&r, -30, 34)));
  }
}

static void try_powers(survey *s) {
  const double special[] = {
      0, s->normal / 4, s->normal,  1e-20,      0.25,       0.5,      1,  1.5, 2, 2.5, 3, 4,
      5, 1e20,          0x1p24 - 1, 0x1p53 - 1, s->largest, INFINITY, NAN};
  for (int i = 0; i < 2 * COUNT_OF(special); i++)
    for (int j = 0; j < 2 * COUNT_OF(special); j++)
      try_pair(s, (i % 2 ? -1 : 1) * special[i / 2], (j % 2 ? -1 : 1) * special[j / 2]);
  rng r = rng_seeded(2);
  for (int i = 0; i < (exhaustive ? 1000000 : 10000); i++) {
    const double x = any_number(s, &r),
                 near_one = 1 + ldexp(rng_unit(&r) - 0.5, (int)rng_between(&r, -20, 0));
    const double logarithm = 2.2 * log(s->largest) * (rng_unit(&r) - 0.5);
    try_pair(s, x, any_number(s, &r));
    try_pair(s, fabs(x), logarithm / log(fabs(x)));
    try_pair(s, near_one, logarithm / log(near_one));
    try_pair(s, 20 * rng_unit(&r) - 10, (double)rng_between(&r, -20, 20) / 2);
  }
  /* Whole vectors with one exponent take another path. */
  for (int halves = -5; halves <= 7; halves++)
    for (int i = 0; i < 1000; i++) try_pair(s, any_number(s, &r), halves / 2.0);
}

/* Points in every direction, at every distance. */
static void try_angles(survey *s) {
  rng r = rng_seeded(3);
  for (int i = 0; i < (exhaustive ? 4000000 : 20000); i++) {
    const double angle = 2 * M_PI * rng_unit(&r), distance = any_number(s, &r);
    try_pair(s, distance * sin(angle), distance * cos(angle));
  }
}

/* Where neighbours have one result, the outer two are the worst. A result that is rounded correctly
 * is passed over too. */
static void judge_neighbours(survey *s) {
  const float *x = vf_data(s->x), *y = vf_data(s->results);
  const bool flat =
      memcmp(vf_data(s->results), (const char *)y + sizeof *y, (BATCH - 1) * sizeof *y) == 0;
  for (int i = 0; i < BATCH; i += flat ? BATCH - 1 : 1) {
    if (i > 0 && i < BATCH - 1 && y[i - 1] == y[i] && y[i] == y[i + 1]) continue;
    const double exact = s->function->for_float32(x[i]);
    if ((float)exact != y[i] || y[i] == 0) judge(s, i, y[i], exact, false);
  }
}

static void try_every_float32(survey *s) {
  float *x = vf_data(s->x);
  for (uint64_t bits = is_quick_exp(s) ? 0x80000000 : 0; bits <= UINT32_MAX; bits += BATCH) {
    for (uint32_t i = 0; i < BATCH; i++) x[i] = float32_of((uint32_t)bits + i);
    assert_ok(s->function->apply(s->results, s->x));
    judge_neighbours(s);
  }
}

static void check_function(const function *f, vf_dtype dtype) {
  const bool single = dtype == VF_FLOAT32;
  survey s = {.function = f,
              .single = single,
              .largest = single ? FLT_MAX : DBL_MAX,
              .normal = single ? FLT_MIN : DBL_MIN};
  vf_tensor **const tensors[] = {&s.x, &s.y, &s.results, &s.others};
  for (int i = 0; i < COUNT_OF(tensors); i++)
    assert_ok(vf_zeros(tensors[i], dtype, VF_INTS(BATCH)));
  if (f->apply) {
    try_edges(&s);
    try_samples(&s);
  } else {
    try_powers(&s);
    if (is_atan2(&s)) try_angles(&s);
  }
  judge_batch(&s);
  if (single && exhaustive && f->apply) try_every_float32(&s);
  release_all(s.x, s.y, s.results, s.others);
  print_message("%s of %s under %s: %.3f at (%a, %a), and directed %.3f at (%a, %a)\n", f->name,
                vf_dtype_name(dtype), vf_isa_name(), s.nearest.error, s.nearest.x, s.nearest.y,
                s.directed.error, s.directed.x, s.directed.y);
  assert_true(s.nearest.error <= f->bound);
  assert_true(s.directed.error <= f->directed_bound);
}

static void stays_within_its_bound(void **state) {
  check_function(*state, VF_FLOAT32);
  check_function(*state, VF_FLOAT64);
}

/* Applies a unary op, compares the result with the values that follow, and releases both tensors.
 */
#define assert_gives(op, input, ...)            \
  do {                                          \
    vf_tensor *given = (input), *result = NULL; \
    assert_ok(op(&result, given));              \
    assert_values(result, __VA_ARGS__);         \
    release_all(given, result);                 \
  } while (0)

/* (root^4)^(quarters / 4) is a whole number. */
static void exact_powers_are_exact(void **state) {
  (void)state;
  for (vf_dtype dtype = VF_FLOAT32; dtype <= VF_FLOAT64; dtype++) {
    const int64_t limit = (int64_t)1 << (dtype == VF_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG);
    for (int root = 2; root < 64; root++) {
      for (int64_t n = 0, whole = 1; whole <= limit; n++, whole *= root) {
        const double power = (double)whole;
        vf_tensor *x = tensor_of(dtype, VF_INTS(3), root, -root, pow(root, 4));
        vf_tensor *y = tensor_of(dtype, VF_INTS(3), n, n, n / 4.0), *result = NULL;
        assert_ok(layer_pow(&result, x, y));
        assert_values(result, power, n % 2 ? -power : power, power);
        release_all(x, y, result);
      }
    }
  }
}

static void inverse_squares_round_once(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT64, VF_INTS(2), 10, 5), *result = NULL;
  vf_tensor *y = tensor_of(VF_FLOAT64, VF_INTS(1), -2);
  assert_ok(layer_pow(&result, x, y));
  assert_values(result, 0.01, 0.04);
  release_all(x, y, result);
}

static void limits_are_exact(void **state) {
  (void)state;
  for (vf_dtype dtype = VF_FLOAT32; dtype <= VF_FLOAT64; dtype++) {
#define LIMITS tensor_of(dtype, VF_INTS(3), -INFINITY, 0, INFINITY)
    assert_gives(layer_exp, LIMITS, 0, 1, INFINITY);
    assert_gives(layer_expm1, LIMITS, -1, 0, INFINITY);
    assert_gives(layer_tanh, LIMITS, -1, 0, 1);
    assert_gives(layer_erf, LIMITS, -1, 0, 1);
    assert_gives(layer_sigmoid, LIMITS, 0, 0.5, 1);
    assert_gives(layer_cos, LIMITS, NAN, 1, NAN);
    assert_gives(layer_exp2, LIMITS, 0, 1, INFINITY);
    assert_gives(layer_erfc, LIMITS, 2, 1, 0);
#undef LIMITS
  }
}

static void powers_of_two_are_exact(void **state) {
  (void)state;
  for (vf_dtype dtype = VF_FLOAT32; dtype <= VF_FLOAT64; dtype++) {
    const bool single = dtype == VF_FLOAT32;
    for (int n = single ? -149 : -1074; n < (single ? 128 : 1024); n++) {
      assert_gives(layer_exp2, tensor_of(dtype, VF_INTS(1), n), ldexp(1, n));
      assert_gives(layer_log2, tensor_of(dtype, VF_INTS(1), ldexp(1, n)), n);
    }
  }
}

static void one_plus_erf_errs_by_under_three_epsilons(void **state) {
  (void)state;
  enum { COUNT = 100001 };
  vf_tensor *x = NULL, *y = NULL;
  assert_ok(vf_empty(&x, VF_FLOAT32, VF_INTS(COUNT)));
  float *arguments = vf_data(x);
  for (int i = 0; i < COUNT; i++) arguments[i] = (float)i / 10000 - 5;
  assert_ok(layer_one_plus_erf(&y, x));
  for (int i = 0; i < COUNT; i++)
    assert_true(fabs(((float *)vf_data(y))[i] - erfc(-(double)arguments[i])) < 3 * FLT_EPSILON);
  assert_gives(layer_one_plus_erf, tensor_of(VF_FLOAT32, VF_INTS(4), -INFINITY, 0, INFINITY, NAN),
               0, 1, 2, NAN);
  release_all(x, y);
}

static void signs_and_finiteness(void **state) {
  (void)state;
  for (vf_dtype dtype = VF_FLOAT32; dtype <= VF_FLOAT64; dtype++) {
#define FLOATS tensor_of(dtype, VF_INTS(6), -INFINITY, -1e-40, -0.0, FLT_MAX, INFINITY, NAN)
    assert_gives(layer_sign, FLOATS, -1, -1, 0, 1, 1, 0);
    assert_gives(layer_is_finite, FLOATS, 0, 1, 1, 1, 0, 0);
#undef FLOATS
  }
  assert_gives(layer_sign, tensor_of(VF_INT32, VF_INTS(3), INT32_MIN, 0, 7), -1, 0, 1);
  assert_gives(layer_sign, tensor_of(VF_INT64, VF_INTS(3), -0x1p63, 0, 7), -1, 0, 1);
  assert_gives(layer_sign, tensor_of(VF_UINT64, VF_INTS(2), 0, 0x1p63), 0, 1);
  assert_gives(layer_is_finite, tensor_of(VF_INT32, VF_INTS(2), INT32_MIN, INT32_MAX), 1, 1);
}

static void integers_truncate_and_saturate(void **state) {
  (void)state;
#define FLOATS(dtype, limit) \
  tensor_of(dtype, VF_INTS(8), -INFINITY, -(limit), -2.9, NAN, 0.9, (limit) / 2, limit, 1e30)
  assert_gives(layer_to_integer, FLOATS(VF_FLOAT32, 0x1p31), INT32_MIN, INT32_MIN, -2, 0, 0, 0x1p30,
               INT32_MAX, INT32_MAX);
  assert_gives(layer_to_integer, FLOATS(VF_FLOAT64, 0x1p63), -0x1p63, -0x1p63, -2, 0, 0, 0x1p62,
               0x1p63, 0x1p63);
#undef FLOATS
}

int main(int argc, char **argv) {
  exhaustive = argc > 1 && strcmp(argv[1], "--every-float32") == 0;
  if (argc > 1 && !exhaustive) {
    print_error("usage: %s [--every-float32 [FUNCTION]]\n", argv[0]);
    return 2;
  }
  if (argc > 2) cmocka_set_test_filter(argv[2]);
  struct CMUnitTest bounds[COUNT_OF(functions)];
  for (int i = 0; i < COUNT_OF(functions); i++)
    bounds[i] = (struct CMUnitTest){functions[i].name, stays_within_its_bound, NULL, NULL,
                                    (void *)&functions[i]};
  const struct CMUnitTest values[] = {cmocka_unit_test(exact_powers_are_exact),
                                      cmocka_unit_test(inverse_squares_round_once),
                                      cmocka_unit_test(limits_are_exact),
                                      cmocka_unit_test(powers_of_two_are_exact),
                                      cmocka_unit_test(signs_and_finiteness),
                                      cmocka_unit_test(one_plus_erf_errs_by_under_three_epsilons),
                                      cmocka_unit_test(integers_truncate_and_saturate)};
  return cmocka_run_group_tests(bounds, NULL, NULL) + cmocka_run_group_tests(values, NULL, NULL);
}

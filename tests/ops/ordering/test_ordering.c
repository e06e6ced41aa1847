/* The order statistics against their plain reference. */
#include <float.h>

#include "awkward.h"
#include "reference.h"

static const char *const interpolations[] = {"linear", "lower", "higher", "nearest", "midpoint"};
static const vf_dtype kernel_dtypes[] = {VF_INT32, VF_INT64, VF_UINT64, VF_FLOAT32, VF_FLOAT64};

/* Calls the op through its plain form, or through its _out form if `a` has tensors already. */
static vf_status ask(answer *a, const vf_tensor *x, const question *q) {
  const vf_axis dim = q->flatten ? VF_FLATTEN : VF_AXIS(q->dim);
#define ONE(op, result, ...) \
  (a->result ? op##_out(a->result, x, __VA_ARGS__) : op(&a->result, x, __VA_ARGS__))
#define BOTH(op, ...)                                          \
  (a->values ? op##_out(a->values, a->indices, x, __VA_ARGS__) \
             : op(&a->values, &a->indices, x, __VA_ARGS__))
  switch (q->op) {
  case MEDIAN: return BOTH(vf_median, dim, q->keepdim);
  case NANMEDIAN: return BOTH(vf_nanmedian, dim, q->keepdim);
  case KTHVALUE: return BOTH(vf_kthvalue, q->k, dim, q->keepdim);
  case MODE: return BOTH(vf_mode, dim, q->keepdim);
  case QUANTILE: return ONE(vf_quantile, values, q->q, dim, q->keepdim, q->interpolation);
  case NANQUANTILE: return ONE(vf_nanquantile, values, q->q, dim, q->keepdim, q->interpolation);
  case SORT: return BOTH(vf_sort, dim, q->descending);
  case ARGSORT: return ONE(vf_argsort, indices, dim, q->descending);
  default: return BOTH(vf_topk, q->k, dim, q->descending);
  }
}

static question random_question(rng *r, statistic op, const vf_tensor *x) {
  const int rank = vf_rank(x) ? vf_rank(x) : 1;
  question q = {.op = op};
  q.flatten = rng_between(r, 0, 7) == 0;
  q.keepdim = rng_between(r, 0, 1);
  q.descending = rng_between(r, 0, 1);
  q.dim = rng_between(r, -rank, rank - 1);
  q.q = rng_between(r, 0, 1) ? rng_unit(r) : (double)rng_between(r, 0, 4) / 4;
  q.interpolation = interpolations[rng_between(r, 0, COUNT_OF(interpolations) - 1)];
  const int64_t least = op != TOPK, n = lane_length(x, &q);
  const int64_t ks[] = {least, n, n > least ? rng_between(r, least, n) : n};
  q.k = ks[rng_between(r, 0, 1) ? 2 : rng_between(r, 0, 1)];
  return q;
}

static bool same_bits(const vf_tensor *a, const vf_tensor *b) {
  const size_t bytes = (size_t)vf_numel(a) * vf_dtype_size(vf_dtype_of(a));
  char *both = malloc(2 * bytes + 1);
  assert_ok(vf_to_array(a, both, bytes));
  assert_ok(vf_to_array(b, both + bytes, bytes));
  const bool same = memcmp(both, both + bytes, bytes) == 0;
  free(both);
  return same;
}

static void assert_answer(answer actual, answer expected) {
  const vf_dtype dtype = expected.values ? vf_dtype_of(expected.values) : VF_INT64;
  if (!expected.indices) {
    const double tolerance = dtype == VF_FLOAT64 ? 1e-10 : dtype == VF_FLOAT32 ? 1e-6 : 1e-2;
    assert_near(actual.values, expected.values, tolerance);
    return;
  }
  assert_same(actual.indices, expected.indices);
  if (!expected.values) return;
  assert_same(actual.values, expected.values);
  /* Only these keep a NaN's bits, since they are not converted. */
  if (vf_dtype_size(dtype) >= 4) assert_true(same_bits(actual.values, expected.values));
}

static vf_tensor *awkward_out(rng *r, const vf_tensor *like) {
  return like ? awkward_tensor(r, vf_dtype_of(like), vf_sizes(like)) : NULL;
}

static void check(rng *r, const vf_tensor *x, const question *q, bool into_out) {
  answer actual = {NULL, NULL};
  if (q->op < SORT && lane_length(x, q) == 0) {
    assert_int_not_equal(ask(&actual, x, q), VF_OK);
    return;
  }
  const answer expected = reference_answer(x, q);
  if (into_out) {
    actual.values = awkward_out(r, expected.values);
    actual.indices = awkward_out(r, expected.indices);
  }
  assert_ok(ask(&actual, x, q));
  assert_answer(actual, expected);
  release_all(actual.values, actual.indices, expected.values, expected.indices);
}

static void check_random_call(rng *r, statistic op, int64_t most) {
  const shape s = awkward_shape(r, most);
  vf_tensor *dense = awkward_values(r, awkward_dtype(r), sizes_of(&s));
  vf_tensor *x = rng_between(r, 0, 2) ? awkward_layout(r, dense) : vf_retain(dense);
  const question q = random_question(r, op, x);
  check(r, x, &q, rng_between(r, 0, 2) == 0);
  release_all(x, dense);
}

static void agrees_on_awkward_tensors(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  for (int i = 0; i < 2700; i++) check_random_call(&r, i % STATISTIC_COUNT, 1500);
}

static void agrees_on_several_threads(void **state) {
  (void)state;
  rng r = rng_seeded(2);
  assert_ok(vf_set_threads(3));
  for (int i = 0; i < 90; i++) check_random_call(&r, i % STATISTIC_COUNT, 60000);
  assert_ok(vf_set_threads(0));
}

/* ---- Single lanes ---- */

typedef enum pattern {
  SHUFFLED,
  RISING,
  FALLING,
  STAIRS, /* falling, with ties */
  CONSTANT,
  TWO_VALUES,
  ORGAN_PIPE,
  SAWTOOTH,
  ANY_BITS,   /* for floats, also subnormals and NaNs of either sign */
  CLUSTERS,   /* neighbouring values in groups far apart, so that leading bits tie */
  ONE_IN_ALL, /* a constant, with a few others around it */
  POWERS,     /* every scale at once, so that no split by bits is even */
  SPECIALS,   /* the ends of an integer's range; a float's zeros, infinities and NaN */
  PATTERN_COUNT
} pattern;

static uint64_t special_bits(rng *r, int width) {
  const uint64_t sign = (uint64_t)1 << (width - 1);
  const uint64_t infinity = width == 32 ? 0x7f800000 : 0x7ff0000000000000;
  const uint64_t magnitudes[] = {0, 1, infinity - 1, infinity, infinity + 1, sign - 1};
  const uint64_t magnitude = magnitudes[rng_between(r, 0, COUNT_OF(magnitudes) - 1)];
  return rng_between(r, 0, 1) ? magnitude | sign : magnitude;
}

/* An element's bits. Those of a small integer are a subnormal float of the same order. */
static uint64_t pattern_bits(rng *r, pattern p, int64_t i, int64_t n, int width) {
  const uint64_t any = rng_bits(r);
  switch (p) {
  case SHUFFLED: return any % (uint64_t)(4 * n);
  case RISING: return (uint64_t)i;
  case FALLING: return (uint64_t)(n - i) * 1000;
  case STAIRS: return (uint64_t)(n - i) / 3;
  case CONSTANT: return 7;
  case TWO_VALUES: return any % 2 << 29;
  case ORGAN_PIPE: return (uint64_t)(i < n - i ? i : n - i);
  case SAWTOOTH: return (uint64_t)i % 16;
  case ANY_BITS: return any;
  case CLUSTERS: return any % 3 << (width - 3) | (any >> 8) % 2 << width / 2 | (any >> 16) % 40;
  case ONE_IN_ALL: return any % 20 ? 1 << 20 : any >> 40;
  case POWERS: return any >> (64 - width) >> rng_between(r, 2, width - 1);
  default: return special_bits(r, width);
  }
}

static vf_tensor *patterned(rng *r, pattern p, vf_dtype dtype, int64_t n) {
  vf_tensor *x = NULL;
  assert_ok(vf_empty(&x, dtype, VF_INTS(n)));
  const size_t bytes = vf_dtype_size(dtype);
  for (int64_t i = 0; i < n; i++) {
    const uint64_t wide = pattern_bits(r, p, i, n, 8 * (int)bytes);
    const uint32_t narrow = (uint32_t)wide;
    memcpy((char *)vf_data(x) + i * bytes, bytes == 4 ? (const void *)&narrow : &wide, bytes);
  }
  return x;
}

/* One sort, one selection and one op of any kind. */
static void check_lane(rng *r, pattern p, vf_dtype dtype, int64_t n) {
  vf_tensor *x = patterned(r, p, dtype, n);
  const statistic ops[] = {SORT, KTHVALUE, (statistic)rng_between(r, 0, STATISTIC_COUNT - 1)};
  for (int i = 0; i < COUNT_OF(ops); i++) {
    const question q = random_question(r, ops[i], x);
    check(r, x, &q, false);
  }
  vf_release(x);
}

static void agrees_at_every_short_length(void **state) {
  (void)state;
  rng r = rng_seeded(3);
  for (int64_t n = 0; n <= 300; n++)
    for (pattern p = 0; p < PATTERN_COUNT; p++)
      for (int i = 0; i < (n <= 40 ? COUNT_OF(kernel_dtypes) : 1); i++)
        check_lane(&r, p, kernel_dtypes[(n + p + i) % COUNT_OF(kernel_dtypes)], n);
}

static void agrees_on_long_lanes(void **state) {
  (void)state;
  rng r = rng_seeded(4);
  const int64_t lengths[] = {511, 1023, 1024, 1025, 2049, 5000};
  for (pattern p = 0; p < PATTERN_COUNT; p++) {
    for (int d = 0; d < COUNT_OF(kernel_dtypes); d++)
      for (int i = 0; i < COUNT_OF(lengths); i++) check_lane(&r, p, kernel_dtypes[d], lengths[i]);
    check_lane(&r, p, kernel_dtypes[rng_between(&r, 0, COUNT_OF(kernel_dtypes) - 1)], 40000);
  }
}

/* Its buckets are too long for the network, and so are dealt again. */
static void sorts_a_very_long_lane(void **state) {
  (void)state;
  rng r = rng_seeded(5);
  vf_tensor *x = patterned(&r, ANY_BITS, VF_FLOAT32, 200000);
  check(&r, x, &(question){.op = ARGSORT}, false);
  vf_release(x);
}

/* ---- Known values ---- */

static void assert_quantile(vf_tensor *x, double q, const char *interpolation, double expected) {
  vf_tensor *result = NULL;
  assert_ok(vf_quantile(&result, x, q, VF_FLATTEN, false, interpolation));
  assert_values(result, expected);
  release_all(result, x);
}

static void quantiles_keep_infinities_and_range(void **state) {
  (void)state;
  assert_quantile(tensor_of(VF_FLOAT32, VF_INTS(2), INFINITY, 1), 0.1, "linear", INFINITY);
  assert_quantile(tensor_of(VF_FLOAT32, VF_INTS(2), 1, -INFINITY), 0.9, "linear", -INFINITY);
  assert_quantile(tensor_of(VF_FLOAT32, VF_INTS(2), INFINITY, INFINITY), 0.3, "linear", INFINITY);
  assert_quantile(tensor_of(VF_FLOAT64, VF_INTS(3), 2, INFINITY, 1), 0.5, "midpoint", 2);
  assert_quantile(tensor_of(VF_FLOAT64, VF_INTS(2), DBL_MAX, -DBL_MAX), 0.5, "linear", 0);
  assert_quantile(tensor_of(VF_FLOAT64, VF_INTS(2), DBL_MAX, 0), 0.5, "midpoint", DBL_MAX / 2);
  assert_quantile(tensor_of(VF_INT8, VF_INTS(4), 40, 10, 30, 20), 0.5, "nearest", 30);
  assert_quantile(tensor_of(VF_INT8, VF_INTS(2), 127, -128), 0.5, "linear", -0.5);
}

static void ties_go_to_the_first(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(7), NAN, 0.0, 5, -0.0, NAN, 5, NAN);
  const question questions[] = {{.op = MEDIAN},  {.op = NANMEDIAN},
                                {.op = MODE},    {.op = KTHVALUE, .k = 4},
                                {.op = ARGSORT}, {.op = TOPK, .k = 6, .descending = true}};
  const numbers indices[] = {NUMBERS(0),
                             NUMBERS(1),
                             NUMBERS(1),
                             NUMBERS(2),
                             NUMBERS(1, 3, 2, 5, 0, 4, 6),
                             NUMBERS(0, 4, 6, 2, 5, 1)};
  for (int i = 0; i < COUNT_OF(questions); i++) {
    answer a = {NULL, NULL};
    assert_ok(ask(&a, x, &questions[i]));
    check_values(a.indices, indices[i], 0, __FILE__, __LINE__);
    release_all(a.values, a.indices);
  }
  vf_release(x);
}

static void sorts_over_its_own_input(void **state) {
  (void)state;
  rng r = rng_seeded(6);
  for (int64_t dim = 0; dim < 2; dim++) {
    vf_tensor *x = awkward_values(&r, VF_FLOAT32, VF_INTS(37, 70));
    const question q = {.op = SORT, .dim = dim};
    const answer expected = reference_answer(x, &q);
    answer actual = {x, awkward_out(&r, expected.indices)};
    assert_ok(ask(&actual, x, &q));
    assert_answer(actual, expected);
    release_all(x, actual.indices, expected.values, expected.indices);
  }
}

static void refuses_bad_arguments(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 3)), *empty = counting(VF_INT64, VF_INTS(2, 0));
  vf_tensor *v = NULL, *i = NULL;
  const vf_axis last = VF_AXIS(-1);
  assert_fails(VF_ERR_ARGUMENT, "kthvalue: k is 0, but must be at least 1",
               vf_kthvalue(&v, &i, x, 0, last, false));
  assert_fails(VF_ERR_ARGUMENT, "kthvalue: k is 4, but must be at most the axis's size, 3",
               vf_kthvalue(&v, &i, x, 4, last, false));
  assert_fails(VF_ERR_ARGUMENT, "topk: k is 9223372036854775807, but must be at most",
               vf_topk(&v, &i, x, INT64_MAX, last, true));
  assert_fails(VF_ERR_ARGUMENT, "topk: k is -9223372036854775808, but must be at least 0",
               vf_topk(&v, &i, x, INT64_MIN, last, true));
  assert_fails(VF_ERR_ARGUMENT, "quantile: q is 1.5, but must be in [0",
               vf_quantile(&v, x, 1.5, last, false, "linear"));
  assert_fails(VF_ERR_ARGUMENT, "nanquantile: q is nan",
               vf_nanquantile(&v, x, NAN, last, false, "linear"));
  assert_fails(VF_ERR_ARGUMENT, "interpolation is \"cubic\", but must be one of \"linear\"",
               vf_quantile(&v, x, 0.5, last, false, "cubic"));
  assert_fails(VF_ERR_SHAPE, "median: dim names an empty axis",
               vf_median(&v, &i, empty, last, false));
  assert_fails(VF_ERR_AXIS, "sort: dim", vf_sort(&v, &i, x, VF_AXIS(2), false));
  assert_true(!v && !i);
  release_all(x, empty);
}

static vf_status ask_everything(void *x) {
  vf_status status = VF_OK;
  for (statistic op = 0; op < STATISTIC_COUNT && status == VF_OK; op++) {
    answer a = {NULL, NULL};
    status = ask(&a, x, &(question){.op = op, .k = 3000, .q = 0.3, .interpolation = "linear"});
    release_all(a.values, a.indices);
  }
  return status;
}

static void survives_any_failed_allocation(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT64, VF_INTS(5000, 2));
  assert_ok(vf_set_threads(1));
  assert_true(fail_each_allocation(ask_everything, x) > 2 * STATISTIC_COUNT);
  assert_ok(vf_set_threads(0));
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_on_awkward_tensors),
      cmocka_unit_test(agrees_on_several_threads),
      cmocka_unit_test(agrees_at_every_short_length),
      cmocka_unit_test(agrees_on_long_lanes),
      cmocka_unit_test(sorts_a_very_long_lane),
      cmocka_unit_test(quantiles_keep_infinities_and_range),
      cmocka_unit_test(ties_go_to_the_first),
      cmocka_unit_test(sorts_over_its_own_input),
      cmocka_unit_test(refuses_bad_arguments),
      cmocka_unit_test(survives_any_failed_allocation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

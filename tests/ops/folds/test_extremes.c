/* Folds and scans at the edges: of a dtype's range, of its precision, and of 32-bit counts. */
#include <fenv.h>
#include <float.h>
#include <viewfold/engine.h>

#include "support.h"

#define INF INFINITY

/* Enough to fill whole vectors, and leave some over, in any instruction set. */
#define LANES 19

/* A lane that has each of `pattern`'s numbers `each` times in a row, and all that `rounds` times.
 */
typedef struct run {
  numbers pattern;
  int64_t each, rounds;
} run;

#define ONCE(...) ((run){NUMBERS(__VA_ARGS__), 1, 1})
#define IN_TURN(rounds, ...) ((run){NUMBERS(__VA_ARGS__), 1, rounds})
#define IN_BLOCKS(each, ...) ((run){NUMBERS(__VA_ARGS__), each, 1})

/* A matrix of `lanes` such lanes along `axis`. */
static vf_tensor *matrix_of(vf_dtype dtype, run lane, int64_t lanes, int axis) {
  const int64_t n = lane.pattern.count * lane.each * lane.rounds;
  double *items = malloc((size_t)(n * lanes) * sizeof *items);
  assert_non_null(items);
  for (int64_t i = 0; i < n * lanes; i++)
    items[i] = lane.pattern.items[(axis ? i % n : i / lanes) / lane.each % lane.pattern.count];
  vf_tensor *x =
      tensor_from(dtype, axis ? VF_INTS(lanes, n) : VF_INTS(n, lanes), (numbers){items, n * lanes});
  free(items);
  return x;
}

/* Other arguments keep their defaults, and a second operand is `x` again. */
static vf_status fold(vf_tensor **results, const char *name, const vf_tensor *x, int axis) {
  const vf_op *op;
  const vf_axis dim = vf_axis_at(axis);
  vf_value args[VF_MAX_PARAMS];
  assert_ok(vf_find_op(&op, NULL, name));
  for (int i = 0; vf_op_param(op, i); i++) {
    const vf_param_info *param = vf_op_param(op, i);
    args[i] = param->default_value;
    if (param->type == VF_TYPE_DIM) args[i].axis = dim;
    if (param->type == VF_TYPE_DIMS) args[i].axes = vf_axes_of(&dim, 1);
    if (param->type == VF_TYPE_TENSOR) args[i].tensor = x;
  }
  return results[0] ? vf_op_call_out(op, results, x, args) : vf_op_call(op, results, x, args);
}

/* Each lane along `axis` must give `expected`, or for a result per element, end in it. */
static void check_lanes(const char *name, const vf_tensor *x, int axis, double expected) {
  vf_tensor *result = NULL, *last = NULL;
  assert_ok(fold(&result, name, x, axis));
  if (vf_rank(result) == vf_rank(x)) assert_ok(vf_select(&last, result, vf_axis_at(axis), -1));
  const vf_tensor *answers = last ? last : result;
  const double tolerance = vf_dtype_of(result) == VF_FLOAT32 ? 4e-6 : 1e-13;
  double *actual = values_of(answers);
  for (int64_t i = 0; i < vf_numel(answers); i++)
    if (actual[i] != expected && !(isnan(actual[i]) && isnan(expected)) &&
        !(fabs(actual[i] / expected - 1) <= tolerance))
      fail_msg("%s of %" PRId64 " %s along axis %d is %.17g, not %.17g", name, vf_size(x, axis),
               vf_dtype_name(vf_dtype_of(x)), axis, actual[i], expected);
  free(actual);
  release_all(result, last);
}

/* One lane, rows and columns each take their own way through the engine. */
static void check(const char *name, vf_dtype dtype, run lane, double expected) {
  for (int layout = 0; layout < 3; layout++) {
    vf_tensor *x = matrix_of(dtype, lane, layout ? LANES : 1, layout % 2);
    check_lanes(name, x, layout % 2, expected);
    vf_release(x);
  }
}

#define FOR_EACH_RANGE(dtype) for (vf_dtype dtype = VF_FLOAT32; (dtype) <= VF_FLOAT64; (dtype)++)

/* The largest power of two. */
static double huge_in(vf_dtype dtype) { return dtype == VF_FLOAT32 ? 0x1p127 : 0x1p1023; }

static void sums_survive_an_overflow_on_the_way(void **state) {
  (void)state;
  FOR_EACH_RANGE(dtype) {
    const double huge = huge_in(dtype);
    check("sum", dtype, ONCE(huge, huge, -huge), huge);
    check("sum", dtype, IN_TURN(150, huge, -huge), 0);
    check("sum", dtype, IN_BLOCKS(150, -huge), -INF);
    check("nansum", dtype, ONCE(huge, NAN, huge, -huge), huge);
    check("mean", dtype, IN_TURN(150, huge, huge / 2), 0.75 * huge);
    check("nanmean", dtype, IN_TURN(150, -huge, NAN), -huge);
  }
  check("mean", VF_FLOAT16, IN_BLOCKS(300, 60000), 60000);
  check("mean", VF_BFLOAT16, IN_BLOCKS(300, 0x1p127), 0x1p127);
  check("cumsum", VF_FLOAT32, IN_BLOCKS(40, 0x1p127, -0x1p126), INF);
  check("cumsum", VF_FLOAT32, IN_BLOCKS(40, 0x1p127, -0x1p127, 1), 40);
  check("cumsum", VF_FLOAT64, IN_TURN(40, -DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX), 0);
}

static void products_survive_any_order_of_factors(void **state) {
  (void)state;
  FOR_EACH_RANGE(dtype) {
    const double large = huge_in(dtype) / 8, small = 1 / large;
    check("prod", dtype, ONCE(large, large, 16, small), INF);
    check("prod", dtype, ONCE(small, small, 3, large), 3 * small);
    check("prod", dtype, IN_TURN(400, large, small), 1);
    check("prod", dtype, IN_BLOCKS(301, small, -1, large), -1);
    check("prod", dtype, IN_BLOCKS(400, large, 0), 0);
    check("prod", dtype, IN_BLOCKS(400, small, INF), INF);
    check("prod", dtype, IN_BLOCKS(400, small), 0);
    check("prod", dtype, IN_BLOCKS(401, -large), -INF);
    check("prod", dtype, IN_BLOCKS(400, large, NAN), NAN);
    check("cumprod", dtype, IN_TURN(40, small, large, large, small), 1);
  }
}

static void deviations_need_no_square_that_fits(void **state) {
  (void)state;
  FOR_EACH_RANGE(dtype) {
    const double huge = huge_in(dtype), small = 8 / huge, root = sqrt(huge / 2);
    check("std", dtype, ONCE(-huge, 0, huge), huge);
    check("std", dtype, ONCE(small, 2 * small, 3 * small), small);
    check("std", dtype, IN_TURN(100, huge, -huge), huge * sqrt(200.0 / 199));
    check("var", dtype, IN_TURN(100, root, -root), root * root * (200.0 / 199));
    check("var", dtype, IN_BLOCKS(100, huge), 0);
    check("var", dtype, IN_TURN(100, huge, -huge), INF);
  }
  check("vecdot", VF_FLOAT32, IN_BLOCKS(1024, 0x1p-78), 0x1p-146);
}

static void variance_keeps_its_digits_far_from_zero(void **state) {
  (void)state;
  check("var", VF_FLOAT32, IN_TURN(500, 16000000, 16000002), 1000.0 / 999);
  check("var", VF_FLOAT64, IN_BLOCKS(500, -9e15, -9e15 + 2), 1000.0 / 999);
}

static void the_variance_of_an_infinity_is_nan_wherever_it_lies(void **state) {
  (void)state;
  FOR_EACH_RANGE(dtype) {
    for (int64_t n = 1; n < 100; n *= 2) {
      check("var", dtype, IN_BLOCKS(n, 1, 2, 3, INF), NAN);
      check("var", dtype, IN_BLOCKS(n, 1, -INF, 2, 3), NAN);
    }
  }
}

static void exponentials_take_infinities_and_nan(void **state) {
  (void)state;
  FOR_EACH_RANGE(dtype) {
    const double huge = huge_in(dtype);
    for (int64_t n = 1; n < 100; n *= 7) {
      for (int running = 0; running < 2; running++) {
        const char *name = running ? "logcumsumexp" : "logsumexp";
        check(name, dtype, IN_BLOCKS(n, -INF, -INF), -INF);
        check(name, dtype, IN_TURN(n, INF, -INF, INF, 1), INF);
        check(name, dtype, IN_BLOCKS(n, INF, NAN, -INF), NAN);
        check(name, dtype, IN_BLOCKS(n, -huge, huge), huge);
        check(name, dtype, IN_TURN(n, -INF, -5000), log((double)n) - 5000);
      }
      check("softmax", dtype, IN_TURN(n, -INF, -huge, huge), 1 / (double)n);
      check("softmax", dtype, IN_TURN(n, 3, -INF), 0);
      check("softmax", dtype, IN_BLOCKS(n, -INF), NAN);
      check("softmax", dtype, IN_BLOCKS(n, INF, 3), NAN);
    }
  }
}

/* A plain float32 loop is off by about a hundredth here. */
static void float32_does_not_drift_on_a_long_axis(void **state) {
  (void)state;
  const int64_t n = 1 << 20;
  const double tenth = 0.1F, count = (double)n;
  for (int axis = 0; axis < 2; axis++) {
    vf_tensor *x = matrix_of(VF_FLOAT32, IN_TURN(n / 2, 2 * tenth, 0), 2, axis);
    check_lanes("sum", x, axis, count * tenth);
    check_lanes("cumsum", x, axis, count * tenth);
    check_lanes("nanmean", x, axis, tenth);
    check_lanes("vecdot", x, axis, 2 * count * tenth * tenth);
    check_lanes("var", x, axis, tenth * tenth * count / (count - 1));
    check_lanes("softmax", x, axis, 2 / count / (1 + exp(2 * tenth)));
    vf_release(x);
  }
}

/* This takes a second at full speed, so builds for sanitizers and emulators leave it out. */
static void a_count_passes_32_bits(void **state) {
  (void)state;
#if defined(__OPTIMIZE__) && defined(__x86_64__) && !defined(VF_NO_UNROLL)
  if (getenv("VIEWFOLD_ISA")) skip();
  vf_tensor *row = matrix_of(VF_FLOAT32, IN_BLOCKS(2048, 1), 1, 1), *x = NULL, *count = NULL;
  assert_ok(vf_expand(&x, row, VF_INTS((1 << 20) + 1, -1)));
  assert_ok(vf_count_nonzero(&count, x, VF_ALL_AXES));
  assert_values(count, 0x1p31 + 2048);
  release_all(row, x, count);
#else
  skip();
#endif
}

static void the_callers_flags_neither_mislead_nor_get_lost(void **state) {
  (void)state;
  vf_tensor *x = matrix_of(VF_FLOAT32, ONCE(0x1p24, 1, 1, 1), 1, 1), *clear = NULL, *raised = NULL;
  assert_int_equal(feclearexcept(FE_ALL_EXCEPT), 0);
  assert_ok(fold(&clear, "sum", x, 1));
  assert_int_equal(feraiseexcept(FE_OVERFLOW), 0);
  assert_ok(fold(&raised, "sum", x, 1));
  assert_true(fetestexcept(FE_OVERFLOW));
  assert_same(raised, clear);
  release_all(x, clear, raised);
}

/* Also when it converts its input, and when it runs again in a wider type. */
static void a_fold_into_out_allocates_nothing(void **state) {
  (void)state;
  const vf_dtype dtypes[] = {VF_INT8, VF_FLOAT32, VF_FLOAT64};
  for (int m = 0; vf_stock_module(m); m++) {
    for (int i = 0; i < vf_stock_module(m)->op_count; i++) {
      const vf_op_info *info = vf_op_describe(vf_stock_module(m)->ops[i]);
      const bool is_forward = vf_stock_module(m) != &vf_gradients_module;
      const bool has_nests = vf_stock_module(m)->ops[i]->axes; /* which take scratch */
      if (info->kind != VF_OP_FOLD || !is_forward || has_nests) continue;
      for (int k = 0; k < 2 * COUNT_OF(dtypes); k++) {
        const double value = dtypes[k / 2] == VF_INT8 ? 3 : huge_in(dtypes[k / 2]);
        vf_tensor *x = matrix_of(dtypes[k / 2], IN_BLOCKS(300, value), LANES, k % 2);
        vf_tensor *results[VF_MAX_RESULTS] = {NULL};
        assert_ok(fold(results, info->name, x, k % 2));
        start_counting_allocations(0);
        assert_ok(fold(results, info->name, x, k % 2));
        assert_int_equal(stop_counting_allocations().calls, 0);
        release_each(results, info->result_count);
        vf_release(x);
      }
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums_survive_an_overflow_on_the_way),
      cmocka_unit_test(products_survive_any_order_of_factors),
      cmocka_unit_test(deviations_need_no_square_that_fits),
      cmocka_unit_test(variance_keeps_its_digits_far_from_zero),
      cmocka_unit_test(the_variance_of_an_infinity_is_nan_wherever_it_lies),
      cmocka_unit_test(exponentials_take_infinities_and_nan),
      cmocka_unit_test(float32_does_not_drift_on_a_long_axis),
      cmocka_unit_test(a_count_passes_32_bits),
      cmocka_unit_test(the_callers_flags_neither_mislead_nor_get_lost),
      cmocka_unit_test(a_fold_into_out_allocates_nothing),
  };
  return cmocka_run_group_tests_name("extremes", tests, NULL, NULL);
}

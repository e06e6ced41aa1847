/* What the engine promises for formulas: range, exact integers, summed gradients and memory. */
#include <fenv.h>
#include <float.h>

#include "awkward.h"
#include "formulas.h"

#define ROWS VF_AXES(1)

/* Valgrind, for one, keeps no floating-point flags, and then nothing is computed again. */
static void skip_without_flags(void) {
  volatile float large = FLT_MAX;
  (void)feclearexcept(FE_OVERFLOW);
  large = large * large;
  const bool raised = fetestexcept(FE_OVERFLOW);
  (void)feclearexcept(FE_OVERFLOW);
  if (!raised) skip();
}

static vf_tensor *random_matrix(rng *r, vf_dtype dtype, int64_t rows, int64_t columns) {
  vf_tensor *wide = counting(VF_FLOAT64, VF_INTS(rows, columns)), *x;
  for (int64_t i = 0; i < rows * columns; i++) ((double *)vf_data(wide))[i] = 0.5 + rng_unit(r);
  assert_ok(vf_cast(&x, wide, dtype));
  vf_release(wide);
  return x;
}

static vf_tensor *lane_of(const vf_tensor *x, int axis, int64_t index) {
  vf_tensor *lane;
  assert_ok(vf_select(&lane, x, VF_AXIS(1 - axis), index));
  return lane;
}

static void scale(vf_tensor *x, double factor) {
  vf_tensor *number = tensor_of(vf_dtype_of(x), VF_NO_INTS, factor);
  assert_ok(vf_mul_out(x, x, number));
  vf_release(number);
}

/* Scaling a lane by a power of two changes nothing in its normalised form. */
static void check_one_lane_out_of_range(rng *r, vf_dtype dtype, vf_ints sizes, int axis,
                                        double factor) {
  vf_tensor *x = random_matrix(r, dtype, sizes.items[0], sizes.items[1]), *before, *after;
  const int64_t troubled = rng_between(r, 0, sizes.items[1 - axis] - 1);
  assert_ok(fx_normalize(&before, x, VF_AXES(axis), NULL));
  vf_tensor *input = lane_of(x, axis, troubled);
  scale(input, factor);
  assert_ok(fx_normalize(&after, x, VF_AXES(axis), NULL));
  assert_ok(fx_normalize_(x, VF_AXES(axis), NULL));
  assert_same(x, after);

  vf_tensor *expected = lane_of(before, axis, troubled), *actual = lane_of(after, axis, troubled);
  assert_near(actual, expected, dtype == VF_FLOAT32 ? 1e-6 : 1e-14);
  assert_ok(vf_copy_(actual, expected));
  assert_same(after, before);
  release_all(x, before, after, input, expected, actual);
}

static void check_ranges(vf_dtype dtype, double factor) {
  const vf_ints sizes[] = {VF_INTS(37, 5), VF_INTS(300, 129), VF_INTS(2, 70000)};
  rng r = rng_seeded(11);
  skip_without_flags();
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    for (int axis = 0; axis < 2; axis++) {
      check_one_lane_out_of_range(&r, dtype, sizes[i], axis, factor);
      check_one_lane_out_of_range(&r, dtype, sizes[i], axis, 1 / factor);
    }
  }
  assert_false(fetestexcept(FE_OVERFLOW));
}

static void a_float32_lane_is_retried_alone(void **state) {
  (void)state;
  check_ranges(VF_FLOAT32, 0x1p100);
}

static void a_float64_lane_is_retried_alone(void **state) {
  (void)state;
  if (LDBL_MAX_EXP == DBL_MAX_EXP) skip();
  check_ranges(VF_FLOAT64, 0x1p900);
}

/* The weight's gradient is the sum of the normalised rows, each (0.6, 0.8). */
static void a_summed_gradient_survives_an_overflow(void **state) {
  (void)state;
  skip_without_flags();
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(3, 2), 3, 4, 3e30, 4e30, 6, 8), *dx, *dw;
  vf_tensor *ones = tensor_of(VF_FLOAT32, VF_INTS(3, 2), 1, 1, 1, 1, 1, 1);
  vf_tensor *weight = tensor_of(VF_FLOAT32, VF_INTS(2), 1, 1);
  vf_tensor *expected = tensor_of(VF_FLOAT32, VF_INTS(2), 1.8, 2.4);
  assert_ok(fx_normalize_backward(&dx, &dw, x, ones, ROWS, weight));
  assert_near(dw, expected, 1e-6);
  release_all(x, ones, weight, expected, dx, dw);
}

/* In float32, each 1 would be lost beside 2^24. */
static void gradients_are_summed_in_float64(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(4, 1), 1, 1, 1, 1), *dx, *dw;
  vf_tensor *grad = tensor_of(VF_FLOAT32, VF_INTS(4, 1), 0x1p24, 1, 1, -0x1p24);
  vf_tensor *weight = tensor_of(VF_FLOAT32, VF_INTS(1), 1);
  assert_ok(fx_normalize_backward(&dx, &dw, x, grad, ROWS, weight));
  assert_values(dw, 2);
  release_all(dx, dw);

  assert_ok(fx_normalize_backward(&dx, &dw, x, grad, ROWS, NULL));
  assert_shape(dw, VF_NO_INTS);
  assert_values(dw, 0);
  release_all(x, grad, weight, dx, dw);
}

typedef struct operands {
  vf_tensor *x, *weight, *y, *dw;
} operands;

static operands operands_of(vf_dtype dtype, int64_t rows, int64_t columns) {
  rng r = rng_seeded(12);
  return (operands){random_matrix(&r, dtype, rows, columns), random_matrix(&r, dtype, 1, columns),
                    counting(dtype, VF_INTS(rows, columns)), counting(dtype, VF_INTS(1, columns))};
}

static vf_status differentiate(void *context) {
  const operands *o = context;
  return fx_normalize_backward_out(o->y, o->dw, o->x, o->x, ROWS, o->weight);
}

static void an_out_call_uses_no_heap(void **state) {
  (void)state;
  const vf_dtype dtypes[] = {VF_FLOAT32, VF_BFLOAT16, VF_FLOAT64};
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    operands o = operands_of(dtypes[i], 20, 4096), big = operands_of(dtypes[i], 3, 50000);
    start_counting_allocations(0);
    assert_ok(fx_normalize_out(big.y, big.x, ROWS, big.weight));
    assert_ok(fx_normalize_out(big.y, big.x, VF_AXES(0), NULL));
    assert_ok(fx_normalize_out(big.y, big.x, VF_ALL_AXES, big.weight));
    assert_ok(differentiate(&o));
    assert_int_equal(stop_counting_allocations().calls, 0);
    release_all(o.x, o.weight, o.y, o.dw, big.x, big.weight, big.y, big.dw);
  }
}

static void the_allocation_of_many_totals_may_fail(void **state) {
  (void)state;
  operands o = operands_of(VF_FLOAT32, 3, 4097);
  assert_int_equal(fail_each_allocation(differentiate, &o), 1);
  release_all(o.x, o.weight, o.y, o.dw);
}

static void a_result_per_lane_keeps_its_axes(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT16, VF_INTS(2, 3), 256, -256, 5, 1, 0.5, -0.25), *values, *step;
  assert_ok(fx_quantize(&values, &step, x, ROWS));
  assert_values(values, 127, -128, 2, 127, 64, -32);
  assert_int_equal(vf_dtype_of(step), VF_FLOAT16);
  assert_shape(step, VF_INTS(2, 1));
  assert_values(step, 2, 0x1p-7);
  release_all(x, values, step);
}

static void assert_is_cast(vf_tensor *actual, const vf_tensor *x) {
  vf_tensor *expected;
  assert_ok(vf_cast(&expected, x, vf_dtype_of(actual)));
  assert_memory_equal(vf_data(actual), vf_data(expected), (size_t)vf_numel(x));
  release_all(actual, expected);
}

static void results_of_bytes_saturate_as_a_cast_does(void **state) {
  (void)state;
  static const float values[] = {
      NAN,     INFINITY, -INFINITY, 3e9F, -3e9F, 255.9F, 256,    127.9F, 128,
      -128.9F, -129,     -0.9F,     0.9F, -1,    200.5F, -77.5F, 42,
  };
  static const int64_t lengths[] = {1, 8, 17, 67, 5003};
  for (int l = 0; l < COUNT_OF(lengths); l++) {
    vf_tensor *x = counting(VF_FLOAT32, VF_INTS(lengths[l])), *low, *high;
    for (int64_t i = 0; i < lengths[l]; i++)
      ((float *)vf_data(x))[i] = values[i % COUNT_OF(values)];
    assert_ok(fx_as_bytes(&low, &high, x));
    assert_is_cast(low, x);
    assert_is_cast(high, x);
    vf_release(x);
  }
}

static void a_power_of_constants_is_exact_only_for_integer_operators(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(3)), *y, *ends;
  assert_ok(fx_cycle(&y, &ends, x, 1 << 24, VF_ALL_AXES));
  assert_values(y, 0, 1, 4);
  assert_values(ends, -128, 127, 127);
  release_all(x, y, ends);
}

static void integers_stay_exact_past_24_bits(void **state) {
  (void)state;
  const double odd = 0x1p24 + 1;
  vf_tensor *one = tensor_of(VF_FLOAT32, VF_INTS(1), 1), *x, *hits, *next, *square;
  vf_tensor *target = tensor_of(VF_INT64, VF_NO_INTS, odd);
  assert_ok(vf_expand(&x, one, VF_INTS((1 << 24) + 9)));
  assert_ok(fx_find(&hits, &next, &square, x, VF_ALL_AXES, false, target));
  assert_values(hits, 1);
  assert_values(next, 2 * odd + 1);
  assert_values(square, odd * odd);
  release_all(x, target, hits, next, square);

  target = tensor_of(VF_INT64, VF_NO_INTS, 0x1p32);
  assert_ok(fx_find(&hits, &next, &square, one, VF_ALL_AXES, false, target));
  assert_values(hits, 0);
  assert_values(next, 0x1p33 + 1);
  assert_int_equal(vf_dtype_of(hits), VF_FLOAT32);
  release_all(one, target, hits, next, square);
}

static void an_empty_amax_is_refused_unless_it_is_allowed(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(1, 0)), *peak, *highest, *zero;
  assert_fails(VF_ERR_SHAPE, "needs at least one element", fx_quantize(&peak, &zero, x, ROWS));
  assert_ok(fx_peak(&peak, &highest, &zero, x, ROWS, false));
  assert_values(peak, INT32_MIN);
  assert_values(highest, INT32_MAX);
  assert_values(zero, 0);
  release_all(x, peak, highest, zero);
}

static void an_absent_float_reads_as_nan(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(2), -1, 1), *y, *raised;
  assert_ok(fx_floored(&y, &raised, x, VF_NONE));
  assert_values(y, -1, 1);
  assert_values(raised, 0, 0);
  assert_ok(fx_floored_out(y, raised, x, VF_SCALAR(0.5)));
  assert_values(y, 0.5, 1);
  assert_values(raised, 1, 0);
  release_all(x, y, raised);
}

typedef vf_status binary_fn(vf_tensor **result, const vf_tensor *self, const vf_tensor *low);

static void assert_as_in_int32(binary_fn *op, const vf_tensor *x, const vf_tensor *low) {
  vf_tensor *wide, *computed, *expected, *actual;
  assert_ok(vf_cast(&wide, x, VF_INT32));
  assert_ok(op(&computed, wide, low));
  assert_ok(vf_cast(&expected, computed, vf_dtype_of(x)));
  assert_ok(op(&actual, x, low));
  assert_same(actual, expected);
  release_all(wide, computed, expected, actual);
}

static void small_integers_give_what_int32_does(void **state) {
  (void)state;
  const vf_dtype dtypes[] = {VF_UINT8, VF_INT8, VF_INT16};
  binary_fn *const ops[] = {fx_wrapping, fx_widening, fx_negative};
  vf_tensor *values = counting(VF_INT64, VF_INTS(70000));
  for (int d = 0; d < COUNT_OF(dtypes); d++) {
    vf_tensor *x, *low = tensor_of(dtypes[d], VF_INTS(1), 7);
    assert_ok(vf_cast(&x, values, dtypes[d]));
    for (int i = 0; i < COUNT_OF(ops); i++) {
      assert_as_in_int32(ops[i], x, low);
      assert_as_in_int32(ops[i], x, NULL);
    }
    release_all(x, low);
  }
  vf_release(values);
}

static vf_tensor *filled_with_gaps(vf_dtype dtype, int64_t repeats, int64_t lanes, double value) {
  vf_tensor *pairs, *firsts;
  assert_ok(vf_empty(&pairs, dtype, VF_INTS(repeats, 2, lanes, 2)));
  assert_ok(vf_fill_(pairs, VF_SCALAR(value)));
  assert_ok(vf_select(&firsts, pairs, VF_AXIS(-1), 0));
  vf_release(pairs);
  return firsts;
}

/* An underflow sends the whole call to long double, with all 13 of its streams staged. */
static void the_widest_tile_fits_a_full_stage(void **state) {
  (void)state;
  enum { LANES = 256 };
  vf_tensor *x = filled_with_gaps(VF_FLOAT64, 1, LANES, 0x1p-1000), *g[4];
  vf_tensor *grad = filled_with_gaps(VF_FLOAT64, 2, LANES, 0x1p-100);
  vf_tensor *p = filled_with_gaps(VF_BOOL, 2, LANES, 1);
  assert_ok(fx_crowded_backward(&g[0], &g[1], &g[2], &g[3], x, grad, VF_AXES(1), x, x, x, p, NULL,
                                NULL, NULL));
  for (int i = 0; i < 2 * LANES; i++) assert_true(((const double *)vf_data(g[0]))[i] == 0x1p-98);
  release_all(x, grad, p, g[0], g[1], g[2], g[3]);
}

/* The left factor is adjacent along the sum, and the right one across it. One row overflows float32
 * on the way to a sum of 0. */
static void check_matrix_product(int64_t rows, int64_t inner, int64_t columns) {
  vf_tensor *a = counting(VF_FLOAT32, VF_INTS(rows, inner, 1)), *product;
  vf_tensor *b = counting(VF_FLOAT32, VF_INTS(inner, columns));
  float *left = vf_data(a), *right = vf_data(b);
  for (int64_t i = 0; i < rows * inner; i++) left[i] = i < inner ? 0 : (float)(i % 5);
  for (int64_t i = 0; i < inner * columns; i++) right[i] = i < 2 * columns ? 4 : (float)(i % 7);
  left[0] = FLT_MAX, left[1] = -FLT_MAX;
  assert_ok(vf_vecdot(&product, a, b, VF_AXES(1), false));
  for (int64_t i = 0; i < rows * columns; i++) {
    double sum = 0;
    for (int64_t k = 0; k < inner; k++)
      sum += (double)left[i / columns * inner + k] * right[k * columns + i % columns];
    assert_true(((float *)vf_data(product))[i] == sum);
  }
  release_all(a, b, product);
}

static void factors_may_lie_in_different_orders(void **state) {
  (void)state;
  skip_without_flags();
  check_matrix_product(3, 2, 16);
  check_matrix_product(20, 70, 3);
  check_matrix_product(19, 130, 67);
  check_matrix_product(2, 5000, 33);
}

/* A loop checks a whole group of vectors for NaN at once. */
static void zero_times_infinity_is_zero_at_any_position(void **state) {
  (void)state;
  enum { LENGTH = 150 };
  for (int at = 0; at < LENGTH; at++) {
    vf_tensor *x = counting(VF_FLOAT32, VF_INTS(LENGTH)), *of_x, *of_grad;
    vf_tensor *grad = counting(VF_FLOAT32, VF_INTS(LENGTH));
    ((float *)vf_data(x))[at] = INFINITY;
    ((float *)vf_data(grad))[at] = 0;
    assert_ok(vf_mul_backward(&of_x, &of_grad, x, grad, grad));
    assert_true(((float *)vf_data(of_grad))[at] == 0);
    release_all(x, grad, of_x, of_grad);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_float32_lane_is_retried_alone),
      cmocka_unit_test(a_float64_lane_is_retried_alone),
      cmocka_unit_test(a_summed_gradient_survives_an_overflow),
      cmocka_unit_test(zero_times_infinity_is_zero_at_any_position),
      cmocka_unit_test(gradients_are_summed_in_float64),
      cmocka_unit_test(an_out_call_uses_no_heap),
      cmocka_unit_test(the_allocation_of_many_totals_may_fail),
      cmocka_unit_test(a_result_per_lane_keeps_its_axes),
      cmocka_unit_test(results_of_bytes_saturate_as_a_cast_does),
      cmocka_unit_test(a_power_of_constants_is_exact_only_for_integer_operators),
      cmocka_unit_test(integers_stay_exact_past_24_bits),
      cmocka_unit_test(an_empty_amax_is_refused_unless_it_is_allowed),
      cmocka_unit_test(an_absent_float_reads_as_nan),
      cmocka_unit_test(small_integers_give_what_int32_does),
      cmocka_unit_test(the_widest_tile_fits_a_full_stage),
      cmocka_unit_test(factors_may_lie_in_different_orders),
  };
  return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

/* Inputs on which plain arithmetic is silently wrong, and their right answers. The argument names
 * the back end, which is the host by default. */
#include <float.h>

#include "held.h"
#include "traps.h"

static const char *backend = "host";

static vf_tensor *placed(vf_tensor *tensor) {
  *next() = tensor;
  return *next() = copy_to_backend(tensor, backend);
}

#define SHAPED(dtype, sizes, ...) placed(tensor_of(dtype, sizes, __VA_ARGS__))
#define ROW(dtype, ...) SHAPED(dtype, VF_INTS(NUMBERS(__VA_ARGS__).count), __VA_ARGS__)
#define FLOATS(...) ROW(VF_FLOAT32, __VA_ARGS__)
#define ONE(dtype, value) SHAPED(dtype, vf_ints_of(NULL, 0), value)
#define LAST VF_AXES(-1)

/* `count` elements that all equal `value`, but for the last. */
static vf_tensor *repeated(vf_dtype dtype, int64_t count, double value, double last) {
  double *items = malloc((size_t)count * sizeof *items);
  assert_non_null(items);
  for (int64_t i = 0; i < count; i++) items[i] = i + 1 < count ? value : last;
  vf_tensor *tensor = placed(tensor_from(dtype, VF_INTS(count), (numbers){items, count}));
  free(items);
  return tensor;
}

static int64_t last_integer(const vf_tensor *tensor) {
  vf_tensor *on_host = *next() = copy_to_backend(tensor, "host");
  return ((const int64_t *)vf_data(on_host))[vf_numel(tensor) - 1];
}

/* ---- Gradients ---- */

static void a_gradient_is_right_at_any_scale(void **state) {
  (void)state;
  static const double scales[] = {1e-300, 1e-30, 1, 1e30, 1e300};
  for (int i = 0; i < COUNT_OF(scales); i++) {
    const vf_dtype dtype = i % 4 ? VF_FLOAT32 : VF_FLOAT64;
    vf_tensor *x = ROW(dtype, 5 * scales[i], -12 * scales[i]), **g = next();
    assert_ok(trap_hypot_backward(g, x, ONE(dtype, 13), LAST, false));
    assert_close(*g, 5, -12);
  }
  vf_tensor **g = next();
  assert_ok(vf_rsqrt_backward(g, FLOATS(1e30, 1e-30), FLOATS(1e30, 1e-30)));
  assert_close(*g, -0.5e-15, -0.5e15);
}

static void a_gradient_is_right_in_the_tails(void **state) {
  (void)state;
  vf_tensor *x = FLOATS(-30, 30), *ones = FLOATS(1, 1), **g;
  assert_ok(vf_sigmoid_backward(g = next(), x, ones));
  assert_close(*g, exp(-30), exp(-30));
  assert_ok(vf_tanh_backward(g = next(), x, ones));
  assert_close(*g, 4 * exp(-60), 4 * exp(-60));
  assert_ok(vf_expm1_backward(g = next(), x, ones));
  assert_close(*g, exp(-30), exp(30));
  assert_ok(trap_logistic_backward(g = next(), FLOATS(-60, -200, -1e30), FLOATS(1, 1, 1)));
  assert_close(*g, exp(-60), 0, 0);
}

/* If two passes rounded the scores differently, none would equal its lane's maximum. */
static void a_maximum_always_gets_its_gradient(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  double items[3][40 * 50];
  vf_tensor *inputs[3], *ones = repeated(VF_FLOAT32, 40, 1, 1), **sums = next();
  for (int t = 0; t < 3; t++) {
    for (int i = 0; i < 40 * 50; i++) items[t][i] = rng_unit(&r);
    inputs[t] = placed(tensor_from(VF_FLOAT32, VF_INTS(40, 50), (numbers){items[t], 2000}));
  }
  vf_tensor **to_offset = next();
  assert_ok(trap_best_backward(next(), next(), to_offset, inputs[0], ones, inputs[1], inputs[2],
                               true, LAST, false));
  assert_ok(vf_sum(sums, *to_offset, LAST, false, VF_AUTO));
  assert_same(*sums, ones);
}

static void what_has_no_weight_gets_zero(void **state) {
  (void)state;
  vf_tensor **g, **other;
  assert_ok(trap_unit_backward(g = next(), FLOATS(0, 0), FLOATS(1, 2), LAST));
  assert_close(*g, 4, 8);
  assert_ok(vf_sqrt_backward(g = next(), FLOATS(0, -1, NAN, 4), FLOATS(0, 0, 0, 1)));
  assert_close(*g, 0, 0, 0, 0.25);
  assert_ok(vf_vecdot_backward(g = next(), next(), FLOATS(0, 0), ONE(VF_FLOAT32, INFINITY),
                               FLOATS(0, 0), LAST, false));
  assert_close(*g, 0, 0);
  assert_ok(vf_logsumexp_backward(g = next(), FLOATS(-INFINITY, -INFINITY), ONE(VF_FLOAT32, 1),
                                  LAST, false));
  assert_close(*g, 0, 0);
  assert_ok(trap_tempered_backward(g = next(), other = next(), FLOATS(-INFINITY, 0),
                                   ONE(VF_FLOAT32, 1), ONE(VF_FLOAT32, 2), LAST, false));
  assert_close(*g, 0, 1);
  assert_close(*other, 0);
  assert_ok(trap_tempered_backward(next(), g = next(), placed(counting(VF_FLOAT32, VF_INTS(0))),
                                   ONE(VF_FLOAT32, 1), ONE(VF_FLOAT32, 2), LAST, false));
  assert_close(*g, 0);
}

static void an_unused_row_does_not_spoil_a_summed_gradient(void **state) {
  (void)state;
  vf_tensor *x = SHAPED(VF_FLOAT32, VF_INTS(3, 2), 1, 7, NAN, INFINITY, 1e30, 7e30);
  vf_tensor *grad = SHAPED(VF_FLOAT32, VF_INTS(3, 2), 1, 1, 0, 0, 1, 1), **to_weight = next();
  vf_tensor *expected = FLOATS(0.4, 2.8);
  assert_ok(
      vf_rms_norm_backward(next(), to_weight, x, grad, LAST, FLOATS(1, 1), vf_scalar_float(0)));
  assert_near(*to_weight, expected, 1e-6);
  assert_ok(
      vf_rms_norm_backward_out(grad, *to_weight, x, grad, LAST, FLOATS(1, 1), vf_scalar_float(0)));
  assert_near(*to_weight, expected, 1e-6);
  assert_close(grad, 0.168, -0.024, 0, 0, 0.168e-30, -0.024e-30);
}

/* ---- The stock norms ---- */

static void a_constant_row_has_no_spread(void **state) {
  (void)state;
  static const double values[] = {0.9, 100000.1, 1e30};
  for (int i = 0; i < COUNT_OF(values); i++) {
    vf_tensor *x = repeated(VF_FLOAT32, 1001, values[i], values[i]), *one = ONE(VF_FLOAT32, 1), **y;
    vf_tensor *zeros = repeated(VF_FLOAT32, 1001, 0, 0);
    assert_ok(vf_layer_norm(y = next(), x, LAST, NULL, NULL, 1e-5));
    assert_same(*y, zeros);
    assert_ok(vf_std_backward(y = next(), x, one, LAST, 1, false));
    assert_same(*y, zeros);
    assert_ok(vf_nanstd_backward(y = next(), x, one, LAST, 1, false));
    assert_same(*y, zeros);
  }
}

static void the_norms_are_right_at_any_scale(void **state) {
  (void)state;
  static const double scales[] = {1e-200, 1e-30, 1, 1e30, 1e200};
  for (int i = 0; i < COUNT_OF(scales); i++) {
    const double scale = scales[i];
    vf_tensor *x = ROW(i % 4 ? VF_FLOAT32 : VF_FLOAT64, scale, 7 * scale), **y;
    assert_ok(vf_layer_norm(y = next(), x, LAST, NULL, NULL, 0));
    assert_close(*y, -1, 1);
    assert_ok(vf_std(y = next(), x, LAST, 0, false));
    assert_close(*y, 3 * scale);
    assert_ok(vf_vector_norm(y = next(), x, 3, LAST, false));
    assert_close(*y, cbrt(344) * scale);
    assert_ok(vf_rms_norm_out(x, x, LAST, NULL, vf_scalar_float(0)));
    assert_close(x, 0.2, 1.4);
  }
  vf_tensor **y = next();
  assert_ok(vf_rms_norm(y, FLOATS(1e-30), LAST, NULL, VF_NONE));
  assert_close(*y, 1e-30 / sqrt((double)FLT_EPSILON));
}

static void a_running_sum_keeps_its_order(void **state) {
  (void)state;
  vf_tensor **y = next();
  assert_ok(vf_cumsum(y, FLOATS(1e20, -1e20, 1, 1, 1e20, 0, 0, 0, 0, 0), VF_AXIS(0), VF_AUTO));
  assert_close(*y, 1e20, 0, 1, 2, 1e20, 1e20, 1e20, 1e20, 1e20, 1e20);
}

/* ---- Nothing is narrowed on its way ---- */

static void operands_and_parameters_keep_their_values(void **state) {
  (void)state;
  vf_tensor **y;
  assert_ok(trap_inner(y = next(), ROW(VF_FLOAT16, 0.5), ROW(VF_INT64, 70001), LAST, false));
  assert_values(*y, 35000.5);
  assert_ok(trap_decayed(y = next(), FLOATS(1), 0.9999999, 2));
  assert_close(*y, 1 / (1 - 0.9999999 * 0.9999999));
  assert_ok(trap_scaled(y = next(), ROW(VF_INT32, 3), NULL));
  assert_values(*y, 1.5);
  assert_ok(trap_shifted(y = next(), FLOATS(1), NULL));
  assert_values(*y, 0x1p40 + 1);
}

static void products_of_integers_are_exact(void **state) {
  (void)state;
  vf_tensor *x = repeated(VF_FLOAT32, 50002, 0, 0), **y;
  assert_ok(trap_squares(y = next(), x, LAST));
  assert_int_equal(last_integer(*y), (int64_t)50001 * 50001);
  assert_ok(trap_finds(y = next(), x, 4099, (int64_t)4099 * 50001, LAST, false));
  assert_values(*y, 1);
  assert_ok(trap_finds(y = next(), x, 4099, (int64_t)4099 * 50001 - 1, LAST, false));
  assert_values(*y, 0);
}

static void a_position_that_does_not_fit_is_refused(void **state) {
  (void)state;
  vf_tensor **y, *out = ONE(VF_INT8, 7);
  /* On a device, these checks read the positions back, which is a fallback. */
  (void)vf_backend_forbid_fallbacks(vf_backend_of(out), false);
  assert_fails(VF_ERR_DTYPE, "result is 257, which bfloat16 cannot hold",
               trap_where_largest(next(), repeated(VF_BFLOAT16, 258, 0, 1), LAST, false));
  assert_ok(trap_where_largest(y = next(), repeated(VF_BFLOAT16, 259, 0, 1), LAST, false));
  assert_values(*y, 258);
  assert_fails(VF_ERR_DTYPE, "result is 128, which int8 cannot hold",
               trap_where_least(next(), repeated(VF_FLOAT32, 129, 1, 0), LAST, false));
  assert_fails(VF_ERR_DTYPE, "result is 256, which uint8 cannot hold",
               trap_count(next(), repeated(VF_UINT8, 256, 1, 1), LAST, false));
  assert_ok(trap_count(y = next(), repeated(VF_UINT8, 256, 1, 0), LAST, false));
  assert_values(*y, 255);
  assert_fails(VF_ERR_DTYPE, "indices is 199, which int8 cannot hold",
               vf_argmax_out(out, repeated(VF_FLOAT32, 200, 0, 1), VF_AXIS(0), false));
  (void)vf_backend_forbid_fallbacks(vf_backend_of(out), true);
  assert_values(out, 7);
}

static void an_infinity_is_an_end_of_the_result(void **state) {
  (void)state;
  vf_tensor *mask = ROW(VF_BOOL, 1, 0, 0), **y;
  assert_ok(trap_blanked(y = next(), ROW(VF_INT16, 1, 0, 5), mask));
  assert_values(*y, INT16_MIN, INT16_MAX, 5);
  assert_ok(trap_blanked(y = next(), ROW(VF_UINT8, 1, 0, 5), mask));
  assert_values(*y, 0, UINT8_MAX, 5);
  assert_ok(trap_blanked_wide(y = next(), ROW(VF_INT32, 1, INT32_MIN, 5), mask));
  assert_values(*y, -0x1p63, INT32_MIN, 5);
}

/* ---- Integers ---- */

static void an_integer_parameter_keeps_its_order(void **state) {
  (void)state;
  vf_tensor **y;
  assert_ok(trap_exceeds(y = next(), ROW(VF_UINT32, 0, UINT32_MAX), -1));
  assert_values(*y, 1, 1);
  assert_ok(trap_exceeds(y = next(), ROW(VF_INT32, 1, INT32_MAX), (int64_t)1 << 32));
  assert_values(*y, 0, 0);
  assert_ok(trap_raised(y = next(), ROW(VF_UINT64, 0, 9), -1));
  assert_values(*y, 0, 9);
}

static void signed_integers_wrap(void **state) {
  (void)state;
  vf_tensor **y = next();
  assert_ok(trap_wraps(y, ROW(VF_INT32, INT32_MAX, 0)));
  assert_values(*y, 1, 0);
}

static void int64_and_uint64_compare_exactly(void **state) {
  (void)state;
  const int64_t with_sign[] = {-1, INT64_MAX, INT64_MAX, ((int64_t)1 << 53) + 1, INT64_MIN};
  const uint64_t without[] = {UINT64_MAX, (uint64_t)1 << 63, INT64_MAX, (uint64_t)1 << 53, 0};
  vf_tensor *a, *b, **y;
  assert_ok(vf_from_array(&a, VF_INT64, VF_INTS(5), with_sign));
  assert_ok(vf_from_array(&b, VF_UINT64, VF_INTS(5), without));
  a = placed(a), b = placed(b);
  assert_ok(vf_lt(y = next(), a, b));
  assert_values(*y, 1, 1, 0, 0, 1);
  assert_ok(vf_eq(y = next(), b, a));
  assert_values(*y, 0, 0, 1, 0, 0);
}

static void gradients_pass_positions_and_constant_bounds(void **state) {
  (void)state;
  vf_tensor **g;
  assert_ok(trap_ramp_backward(g = next(), FLOATS(5, 5, 5, 5), ONE(VF_FLOAT32, 8), LAST, false));
  assert_close(*g, 0, 2, 4, 6);
  assert_ok(trap_clamped_backward(g = next(), FLOATS(-1, 0, 3, 6, 7), FLOATS(2, 2, 2, 2, 2)));
  assert_close(*g, 0, 0, 2, 0, 0);
}

static void epsilon_is_that_of_the_call(void **state) {
  (void)state;
  vf_tensor **y;
  assert_ok(trap_spread(y = next(), FLOATS(1e9, 1e9, 1e9), LAST, false));
  assert_close(*y, 0x1p-23);
  assert_ok(trap_spread(y = next(), FLOATS(1e7, 1e7 + 2), LAST, false));
  assert_close(*y, 1);
}

/* Gives the softmax of 3 * tanh(x) for one lane, whose elements lie `stride` apart. */
static double cap_lane(double *x, int64_t n, int64_t stride) {
  double total = 0, peak = 0;
  for (int64_t i = 0; i < n; i++) total += x[i * stride] = exp(3 * tanh(x[i * stride]));
  for (int64_t i = 0; i < n; i++) peak = fmax(peak, x[i * stride] /= total);
  return peak;
}

static void check_capped(int64_t lanes, int64_t n, int axis, rng *r) {
  double *items = malloc((size_t)(lanes * n + lanes) * sizeof *items), *peaks = items + lanes * n;
  assert_non_null(items);
  for (int64_t i = 0; i < lanes * n; i++) items[i] = (float)(4 * rng_unit(r) - 2);
  const numbers all = {items, lanes * n};
  vf_tensor *x = placed(tensor_from(VF_FLOAT32, VF_INTS(axis ? lanes : n, axis ? n : lanes), all));
  vf_tensor **y = next(), **peak = next();
  for (int64_t i = 0; i < lanes; i++)
    peaks[i] = cap_lane(items + (axis ? i * n : i), n, axis ? 1 : lanes);
  assert_ok(trap_capped(y, x, VF_AXES(axis)));
  check_close(*y, all, __LINE__);
  assert_ok(trap_capped_peak(peak, x, VF_AXES(axis), false));
  check_close(*peak, (numbers){peaks, lanes}, __LINE__);
  assert_ok(trap_capped_(x, VF_AXES(axis)));
  check_same(x, *y, 0, __FILE__, __LINE__);
  free(items);
}

/* In place they lie on the stack or, in a long lane, nowhere. An odd length ends in an overlap. */
static void kept_values_give_the_same_bits_wherever_they_lie(void **state) {
  static const int64_t shapes[][2] = {{1, 1}, {3, 7}, {37, 33}, {70, 101}, {5, 2051}, {2, 20001}};
  rng r = rng_seeded(1);
  for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
    check_capped(shapes[i / 2][0], shapes[i / 2][1], i % 2, &r);
    release_held(state);
  }
}

/* ---- Operators and functions ---- */

static void division_rounds_down_and_never_traps(void **state) {
  (void)state;
  vf_tensor **quotient = next(), **rest = next();
  assert_ok(trap_divided(quotient, rest, FLOATS(7, -7, 7, -7.5, 1), FLOATS(2, 2, -2, -2, 0)));
  assert_values(*quotient, 3, -4, -4, 3, INFINITY);
  assert_values(*rest, 1, 1, -1, -1.5, NAN);
  static const vf_dtype dtypes[] = {VF_INT32, VF_INT64};
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    const double lowest = i ? -0x1p63 : -0x1p31;
    assert_ok(trap_divided(quotient = next(), rest = next(), ROW(dtypes[i], -7, 7, 5, lowest),
                           ROW(dtypes[i], 2, -2, 0, -1)));
    assert_values(*quotient, -4, -4, 0, lowest);
    assert_values(*rest, 1, -1, 0, 0);
  }
}

static void a_shift_takes_any_count(void **state) {
  (void)state;
  vf_tensor **left = next(), **right = next();
  assert_ok(trap_moved_bits(left, right, ROW(VF_INT32, -5, -5, 5, 5, -5, 5),
                            ROW(VF_INT32, 1, 32, 33, 64, -1, -1)));
  assert_values(*left, -10, 0, 0, 0, 0, 0);
  assert_values(*right, -3, -1, 0, 0, -1, 0);
  assert_ok(trap_moved_bits(left = next(), right = next(), ROW(VF_INT64, 1, -5, 5),
                            ROW(VF_INT64, 63, 64, 0x1p32)));
  assert_values(*left, -0x1p63, 0, 0);
  assert_values(*right, 0, -1, 0);
}

static void operators_bind_as_in_lua(void **state) {
  (void)state;
  vf_tensor **whole = next(), **bits = next();
  assert_ok(trap_packed(whole, bits, FLOATS(5.9, -5.9, NAN, 0x1p40, -1e30)));
  assert_values(*whole, 5, -5, 0, 0x1p40, -0x1p63);
  assert_values(*bits, 18, -30, 10, 0x1p42 + 2, 10);
}

static void functions_are_right_in_their_tails(void **state) {
  (void)state;
  static const double points[] = {1e-20F, 0.25, 1.5, 8};
  for (int i = 0; i < COUNT_OF(points); i++) {
    const double x = points[i];
    vf_tensor **y[] = {next(), next(), next(), next(), next(), next()};
    assert_ok(trap_functions(y[0], y[1], y[2], y[3], y[4], y[5], FLOATS(x)));
    const double expected[] = {exp2(x), log2(x), erfc(x), tan(x), atan2(x, -x * x), lgamma(x)};
    for (int k = 0; k < COUNT_OF(y); k++) assert_close(*y[k], expected[k]);
  }
}

static void the_functions_keep_an_extended_range(void **state) {
  (void)state;
  vf_tensor **y = next(), *x = FLOATS(200.5, -200.5, INFINITY);
  assert_ok(trap_powers(y, x, LAST));
  assert_close(*y, 200, -200, 0);
  assert_ok(trap_powers_backward(y = next(), x, FLOATS(1, 2, 3), LAST));
  assert_close(*y, 1, 2, 0);
}

int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {
      TEST(a_gradient_is_right_at_any_scale),
      TEST(a_gradient_is_right_in_the_tails),
      TEST(a_maximum_always_gets_its_gradient),
      TEST(what_has_no_weight_gets_zero),
      TEST(an_unused_row_does_not_spoil_a_summed_gradient),
      TEST(a_constant_row_has_no_spread),
      TEST(the_norms_are_right_at_any_scale),
      TEST(a_running_sum_keeps_its_order),
      TEST(operands_and_parameters_keep_their_values),
      TEST(products_of_integers_are_exact),
      TEST(a_position_that_does_not_fit_is_refused),
      TEST(an_infinity_is_an_end_of_the_result),
      TEST(an_integer_parameter_keeps_its_order),
      TEST(signed_integers_wrap),
      TEST(int64_and_uint64_compare_exactly),
      TEST(gradients_pass_positions_and_constant_bounds),
      TEST(epsilon_is_that_of_the_call),
      TEST(kept_values_give_the_same_bits_wherever_they_lie),
      TEST(division_rounds_down_and_never_traps),
      TEST(a_shift_takes_any_count),
      TEST(operators_bind_as_in_lua),
      TEST(functions_are_right_in_their_tails),
      TEST(the_functions_keep_an_extended_range),
  };
  vf_backend *device;
  if (count > 1) backend = arguments[1];
  if (count > 1 && (vf_find_backend(&device, backend) || vf_backend_forbid_fallbacks(device, true)))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, NULL, NULL);
}

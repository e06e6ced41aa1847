/* The stock backward ops where finite differences cannot judge them: at ties, kinks and extremes.
 * The generated suite of the module has the rest. */
#include "support.h"

/* The first gradient of an op of one tensor, along its only axis. The op gets `number` for its
 * first int or float parameter, and otherwise its defaults. This releases x and grad. */
static vf_tensor *gradient(const char *name, vf_tensor *x, vf_tensor *grad, double number) {
  const vf_op *op;
  vf_value args[VF_MAX_PARAMS] = {{.tensor = grad}};
  vf_tensor *results[VF_MAX_RESULTS] = {NULL};
  assert_ok(vf_find_backward(&op, NULL, name));
  for (int i = 1; vf_op_param(op, i); i++) {
    const vf_param_info *param = vf_op_param(op, i);
    args[i] = param->type == VF_TYPE_DIM ? (vf_value){.axis = VF_AXIS(0)} : param->default_value;
    if (param->type == VF_TYPE_INT) args[i].integer = (int64_t)number;
    if (param->type == VF_TYPE_FLOAT) args[i].real = number;
  }
  assert_ok(vf_op_call(op, results, x, args));
  release_all(x, grad);
  return results[0];
}

static vf_tensor *line_of(numbers values) {
  return tensor_from(VF_FLOAT64, VF_INTS(values.count), values);
}

#define LINE(...) line_of(NUMBERS(__VA_ARGS__))
#define ONE(value) tensor_of(VF_FLOAT64, VF_NO_INTS, value)

/* Releases the tensor. */
#define expect(tensor, ...)                                                \
  do {                                                                     \
    vf_tensor *actual = (tensor);                                          \
    check_values(actual, NUMBERS(__VA_ARGS__), 1e-12, __FILE__, __LINE__); \
    vf_release(actual);                                                    \
  } while (0)

static bool gives_floats(const vf_op *op) {
  bool floats = false;
  rng r = rng_seeded(1);
  for (int round = 0; round < 20 && !floats; round++) {
    vf_sample sample;
    vf_tensor *results[VF_MAX_RESULTS] = {NULL};
    draw_sample(&sample, op, &r, false);
    assert_ok(vf_op_call(op, results, sample.self, sample.args));
    floats = vf_dtype_of(results[0]) >= VF_FLOAT16;
    release_each(results, VF_MAX_RESULTS);
    vf_engine_release_sample(&sample);
  }
  return floats;
}

static void assert_has_backward(const char *name) {
  const vf_op *backward;
  char expected[64];
  assert_ok(vf_find_backward(&backward, NULL, name));
  (void)snprintf(expected, sizeof expected, "%s_backward", name);
  assert_string_equal(vf_op_describe(backward)->name, expected);
}

static void every_op_with_a_float_result_has_a_backward_op(void **state) {
  (void)state;
  const vf_module *modules[] = {&vf_reductions_module, &vf_scans_module, &vf_ordering_module,
                                &vf_pointwise_module, &vf_indexing_module};
  for (int m = 0; m < COUNT_OF(modules); m++) {
    for (int i = 0; i < modules[m]->op_count; i++) {
      const vf_op *op = modules[m]->ops[i], *backward;
      const char *name = vf_op_describe(op)->name;
      if (gives_floats(op))
        assert_has_backward(name);
      else
        assert_fails(VF_ERR_UNSUPPORTED, "has no backward op",
                     vf_find_backward(&backward, NULL, name));
    }
  }
}

static void one_lookup_serves_any_number_of_results(void **state) {
  (void)state;
  const vf_op *op;
  unsigned taken;
  assert_ok(vf_find_backward_all(&op, &taken, NULL, "aminmax"));
  assert_string_equal(vf_op_describe(op)->name, "aminmax_backward_all");
  assert_int_equal(taken, 3);
  assert_ok(vf_find_backward_all(&op, &taken, &vf_ordering_module, "sort"));
  assert_string_equal(vf_op_describe(op)->name, "sort_backward");
  assert_int_equal(taken, 1);
  assert_fails(VF_ERR_UNSUPPORTED, "argmax has no backward op",
               vf_find_backward_all(&op, &taken, NULL, "argmax"));
  assert_fails(VF_ERR_UNSUPPORTED, "sort_backward has no backward op",
               vf_find_backward_all(&op, &taken, &vf_ordering_module, "sort_backward"));
  assert_fails(VF_ERR_ARGUMENT, "there is no op",
               vf_find_backward(&op, &vf_ordering_module, "sum"));
}

static void a_gradient_that_is_left_out_counts_as_zero(void **state) {
  (void)state;
  vf_tensor *x = LINE(3, 1, 3, 2), *low = ONE(5), *high = ONE(8), *result;
  assert_ok(vf_aminmax_backward_all(&result, x, low, high, VF_ALL_AXES, false));
  expect(result, 4, 5, 4, 0);
  assert_ok(vf_aminmax_backward_all(&result, x, NULL, high, VF_ALL_AXES, false));
  expect(result, 4, 0, 4, 0);
  assert_ok(vf_aminmax_backward_all(&result, x, NULL, NULL, VF_ALL_AXES, false));
  expect(result, 0, 0, 0, 0);
  release_all(x, low, high);
}

/* Three entries name element 0, and none names element 1. grad is 12 and 7. */
static void reduce_three_into_one(vf_tensor **grads, const char *reduce, bool include_self,
                                  double self, vf_tensor *src) {
  vf_tensor *x = LINE(self, 9), *grad = LINE(12, 7),
            *index = tensor_of(VF_INT64, VF_INTS(3), 0, -2, 0);
  assert_ok(vf_scatter_reduce_backward(&grads[0], &grads[1], x, grad, VF_AXIS(0), index, src,
                                       reduce, include_self));
  release_all(x, grad, index, src);
}

static void scatter_reduce_is_right_at_ties_and_zeros(void **state) {
  (void)state;
  vf_tensor *grads[2];
  reduce_three_into_one(grads, "amax", true, 5, LINE(5, 1, 5, 5));
  expect(grads[0], 4, 7);
  expect(grads[1], 4, 0, 4, 0);
  reduce_three_into_one(grads, "amax", false, 5, LINE(5, 1, 5));
  expect(grads[0], 0, 7);
  expect(grads[1], 6, 0, 6);
  reduce_three_into_one(grads, "prod", true, 2, LINE(3, 0, 5));
  expect(grads[0], 0, 7);
  expect(grads[1], 0, 360, 0);
  reduce_three_into_one(grads, "prod", false, 0, LINE(3, 2, 5));
  expect(grads[0], 0, 7);
  expect(grads[1], 120, 180, 72);
}

static void products_are_right_at_zeros(void **state) {
  (void)state;
  expect(gradient("prod", LINE(2, 0, 3), ONE(5), 0), 0, 30, 0);
  expect(gradient("prod", LINE(2, 0, 0), ONE(5), 0), 0, 0, 0);
  expect(gradient("cumprod", LINE(2, 0, 3, 0, 5), LINE(1, 10, 100, 1000, 1), 0), 1, 620, 0, 0, 0);
  expect(gradient("cumprod", LINE(0, 2), LINE(1, 10), 0), 21, 0);
}

static void no_step_overflows_where_the_op_does_not(void **state) {
  (void)state;
  expect(gradient("cumprod", LINE(0x1p-900, 1, 0x1p600, 0x1p600), LINE(0, 0, 0, 0x1p-300), 0),
         0x1p900, 1, 0x1p-600, 0x1p-600);
  expect(gradient("logcumsumexp", LINE(-1e300, 1e300, 1e300, 0), LINE(1, 2, 4, 8), 0), 1, 8, 6, 0);
  expect(gradient("logcumsumexp", LINE(0, -INFINITY, 0), LINE(1, 2, 4), 0), 5, 0, 2);
  expect(gradient("logsumexp", LINE(1e300, 1e300, -INFINITY), ONE(4), 0), 2, 2, 0);
}

static void ties_share_unless_the_op_names_an_index(void **state) {
  (void)state;
  expect(gradient("amax", LINE(3, 1, 3), ONE(8), 0), 4, 0, 4);
  expect(gradient("max", LINE(3, 1, 3), ONE(8), 0), 8, 0, 0);
  expect(gradient("cummax", LINE(3, 1, 3, 2), LINE(1, 2, 4, 8), 0), 3, 0, 12, 0);
  expect(gradient("cummin", LINE(3, 1, 1, 2), LINE(1, 2, 4, 8), 0), 1, 2, 12, 0);
  expect(gradient("median", LINE(5, 2, 2, 2, 0), ONE(8), 0), 0, 8, 0, 0, 0);
  expect(gradient("mode", LINE(5, 7, 7, 0), ONE(8), 0), 0, 8, 0, 0);
  expect(gradient("sort", LINE(2, 1, 2, 1), LINE(1, 2, 4, 8), 0), 4, 1, 8, 2);
  expect(gradient("topk", LINE(2, 1, 2, 2), LINE(1, 2), 2), 1, 0, 2, 0);
  expect(gradient("quantile", LINE(2, 2, 0, 2, 2), ONE(8), 0.5625), 0, 6, 0, 2, 0);
}

static void kinks_have_no_slope(void **state) {
  (void)state;
  expect(gradient("abs", LINE(-2, 0, 2), LINE(1, 1, 1), 0), -1, 0, 1);
  expect(gradient("std", LINE(2, 2), ONE(1), 1), 0, 0);
  expect(gradient("nanstd", LINE(2, NAN, 2), ONE(1), 1), 0, 0, 0);
  const double orders[] = {0, 0.5, 1, 2, 3, INFINITY};
  for (int i = 0; i < COUNT_OF(orders); i++) {
    expect(gradient("vector_norm", LINE(0, 0), ONE(1), orders[i]), 0, 0);
    expect(gradient("vector_norm", LINE(0, -4), ONE(1), orders[i]), 0, orders[i] == 0 ? 0 : -1);
  }
}

static void clamp_shares_with_a_bound_that_it_touches(void **state) {
  (void)state;
  vf_tensor *x = LINE(0, 1, 2, 3, 4, 0, 1, 1), *grad = LINE(2, 2, 2, 2, 2, 2, 2, 2), *results[3];
  vf_tensor *low = LINE(1, 1, 1, 1, 1, 1, 1, 2), *high = LINE(3, 3, 3, 3, 3, 1, 1, 0);
  assert_ok(vf_clamp_backward(&results[0], &results[1], &results[2], x, grad, low, high));
  expect(results[0], 0, 1, 2, 1, 0, 0, 2, 0);
  expect(results[1], 2, 1, 0, 0, 0, 2, 0, 0);
  expect(results[2], 0, 0, 0, 1, 2, 0, 0, 2);
  release_all(x, grad, low, high);
}

static void nan_gets_the_gradient_only_where_it_is_the_result(void **state) {
  (void)state;
  expect(gradient("nanmean", LINE(1, NAN, 3), ONE(8), 0), 4, 0, 4);
  expect(gradient("nanmax", LINE(1, NAN, 3), ONE(8), 0), 0, 0, 8);
  expect(gradient("nanvar", LINE(1, NAN, 3), ONE(1), 1), -2, 0, 2);
  expect(gradient("nanmedian", LINE(4, NAN, 3), ONE(8), 0), 0, 0, 8);
  expect(gradient("nanquantile", LINE(4, NAN, 3), ONE(8), 0.25), 2, 0, 6);
  expect(gradient("nanquantile", LINE(NAN, NAN), ONE(8), 0.5), 8, 0);
  expect(gradient("quantile", LINE(NAN, 1, NAN, 3), ONE(8), 0.25), 0, 0, 8, 0);
  expect(gradient("cummax", LINE(1, NAN, 3), LINE(1, 2, 4), 0), 1, 6, 0);
}

static void differences_of_any_order(void **state) {
  (void)state;
  expect(gradient("diff", LINE(0, 0), LINE(3, 5), 0), 3, 5);
  expect(gradient("diff", LINE(0, 0, 0, 0), LINE(1), 3), -1, 3, -3, 1);
  expect(gradient("diff", LINE(0, 0), counting(VF_FLOAT64, VF_INTS(0)), 1e18), 0, 0);
}

/* 256 + 1 is 256 in bfloat16, so a sum in that dtype would stop there. */
static void a_repeated_index_is_summed_in_float32(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_BFLOAT16, VF_INTS(2)), *index, *grad, *result;
  assert_ok(vf_zeros(&index, VF_INT64, VF_INTS(512)));
  assert_ok(vf_empty(&grad, VF_BFLOAT16, VF_INTS(512)));
  assert_ok(vf_fill_(grad, VF_SCALAR(1)));
  assert_ok(vf_index_select_backward(&result, x, grad, VF_AXIS(0), index));
  assert_int_equal(vf_dtype_of(result), VF_BFLOAT16);
  expect(result, 512, 0);
  release_all(x, index, grad);
}

static void grad_must_have_the_shape_of_the_result(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(3)), *pair = counting(VF_FLOAT32, VF_INTS(2));
  vf_tensor *index = tensor_of(VF_INT64, VF_INTS(2), 0, 3), *a = NULL, *b = NULL;
  const char *shorter = "grad has shape [3], but must have the result's, [2]";
  const char *longer = "grad has shape [2], but must have the result's, [3]";
  assert_fails(VF_ERR_SHAPE, shorter, vf_gather_backward(&a, x, x, VF_AXIS(0), index));
  assert_fails(VF_ERR_SHAPE, shorter, vf_index_select_backward(&a, x, x, VF_AXIS(0), index));
  assert_fails(VF_ERR_SHAPE, shorter, vf_topk_backward(&a, x, x, 2, VF_AXIS(0), true));
  assert_fails(VF_ERR_SHAPE, longer,
               vf_scatter_add_backward(&a, &b, x, pair, VF_AXIS(0), index, pair));
  assert_fails(VF_ERR_SHAPE, longer,
               vf_index_add_backward(&a, &b, x, pair, VF_AXIS(0), index, pair, VF_SCALAR(1)));
  assert_fails(VF_ERR_INDEX, "gather_backward: index holds 3",
               vf_gather_backward(&a, x, pair, VF_AXIS(0), index));
  release_all(x, pair, index);
}

/* Adding these terms to the total one at a time would be off by about 1e-13 of it. */
static void a_summed_gradient_keeps_the_accuracy_of_float64(void **state) {
  (void)state;
  enum { ROWS = 100000, COLUMNS = 17 };
  vf_tensor *grad, *bias, *grad_self, *grad_bias;
  assert_ok(vf_zeros(&grad, VF_FLOAT64, VF_INTS(ROWS, COLUMNS)));
  assert_ok(vf_fill_(grad, VF_SCALAR(0.1)));
  assert_ok(vf_zeros(&bias, VF_FLOAT64, VF_INTS(COLUMNS)));
  assert_ok(vf_add_backward(&grad_self, &grad_bias, grad, grad, bias));
  const double *sums = vf_data(grad_bias);
  for (int i = 0; i < COLUMNS; i++) assert_true(fabs(sums[i] / (ROWS * 0.1) - 1) < 2e-14);
  release_all(grad, bias, grad_self, grad_bias);
}

static void what_has_no_weight_gets_zero(void **state) {
  (void)state;
  expect(gradient("cumprod", LINE(2, INFINITY, NAN), LINE(3, 0, 0), 0), 3, 0, 0);
  expect(gradient("cumprod", LINE(2, 0, 3), LINE(1, 1, INFINITY), 0), 1, INFINITY, 0);
  expect(gradient("logcumsumexp", LINE(-INFINITY, -INFINITY), LINE(1, 1), 0), 0, 0);
  expect(gradient("logcumsumexp", LINE(-INFINITY, 1), LINE(1, INFINITY), 0), 0, INFINITY);
  expect(gradient("logcumsumexp", LINE(1, NAN), LINE(3, 0), 0), 3, 0);
  expect(gradient("quantile", LINE(1, 2, 3), ONE(INFINITY), 0.5), 0, INFINITY, 0);
  vf_tensor *grads[2], *x = LINE(INFINITY, 1, 2), *grad = LINE(1, 0, 0),
                       *first = tensor_of(VF_INT64, VF_INTS(3), 0, 0, 1);
  assert_ok(vf_cross_backward(&grads[0], &grads[1], x, grad, x, VF_AXIS(0)));
  expect(grads[0], 0, 2, -1);
  expect(grads[1], 0, -2, 1);
  assert_ok(vf_index_add_backward(&grads[0], &grads[1], x, x, VF_AXIS(0), first, x, VF_SCALAR(0)));
  expect(grads[0], INFINITY, 1, 2);
  expect(grads[1], 0, 0, 0);
  reduce_three_into_one(grads, "prod", true, 0, LINE(INFINITY, 2, 3));
  expect(grads[0], INFINITY, 7);
  expect(grads[1], 0, 0, 0);
  release_all(x, grad, first);
}

/* Divides by `unit` before comparing, since a tolerance is absolute below 1. */
static vf_tensor *in_units(vf_tensor *gradient, double unit) {
  double *items = vf_data(gradient);
  for (int64_t i = 0; i < vf_numel(gradient); i++) items[i] /= unit;
  return gradient;
}

static void scans_are_right_at_any_scale(void **state) {
  (void)state;
  expect(gradient("cumsum", LINE(0, 0, 0), LINE(-1e308, 1e308, 1e308), 0), 1e308, INFINITY, 1e308);
  expect(gradient("cumprod", LINE(1, 1e300, 1e300, 1e300), LINE(INFINITY, 0, 0, 1), 0), INFINITY,
         INFINITY, INFINITY, INFINITY);
  expect(gradient("cummax", LINE(1, 0, 0), LINE(1e308, 1e308, -1e308), 0), 1e308, 0, 0);
  expect(gradient("cumprod", LINE(0x1p-600, 0x1p-600, 0x1p700), LINE(0, 0, 0x1p900), 0), 0x1p1000,
         0x1p1000, 0x1p-300);
  expect(gradient("cumprod", LINE(0x1p600, 0x1p600, 1), LINE(0, 0, 0x1p-500), 0), 0x1p100, 0x1p100,
         0x1p700);
  expect(in_units(gradient("logcumsumexp", LINE(-800, 0), LINE(0, 1e200), 0),
                  1e200 * exp(-400) * exp(-400)),
         1, INFINITY);
}

/* The gradient of the first element of the row (3, 4) * unit, which is scaled to maxnorm. */
static vf_tensor *renorm_gradient(double unit, double weight, double p, double maxnorm) {
  vf_tensor *x = tensor_of(VF_FLOAT64, VF_INTS(1, 2), 3 * unit, 4 * unit), *result;
  vf_tensor *grad = tensor_of(VF_FLOAT64, VF_INTS(1, 2), weight, 0);
  assert_ok(vf_renorm_backward(&result, x, grad, p, VF_AXIS(0), maxnorm));
  release_all(x, grad);
  return result;
}

static void renorm_is_right_at_any_scale(void **state) {
  (void)state;
  expect(renorm_gradient(4e307, 4e307, 2, 125), 16, -12);
  expect(renorm_gradient(4e307, 4e307, 1, 49), 4, -3);
  expect(renorm_gradient(4e307, 4e307, INFINITY, 16), 4, -3);
  expect(in_units(renorm_gradient(1e300, 1e300, 2, 125e-300), 1e-300), 16, -12);
  expect(renorm_gradient(0x1p-1060, 125, 2, 0x1p-1060), 16, -12);
  expect(renorm_gradient(1, INFINITY, 2, 0), 0, 0);
  expect(renorm_gradient(1, 7, 2, 5), 7, 0);
  expect(renorm_gradient(0, 7, 2, 0), 7, 0);
}

static void the_terms_of_a_broadcast_cross_need_not_fit(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(1, 3), 0, 0, 0), *grad_x, *grad_other;
  vf_tensor *other = tensor_of(VF_FLOAT32, VF_INTS(2, 3), 1e30, 0, 0, -1e30, 0, 0);
  vf_tensor *grad = tensor_of(VF_FLOAT32, VF_INTS(2, 3), 0, 1e30, 0, 0, 1e30, 0);
  assert_ok(vf_cross_backward(&grad_x, &grad_other, x, grad, other, VF_AXIS(1)));
  expect(grad_x, 0, 0, 0);
  release_all(x, other, grad, grad_other);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_with_a_float_result_has_a_backward_op),
      cmocka_unit_test(one_lookup_serves_any_number_of_results),
      cmocka_unit_test(a_gradient_that_is_left_out_counts_as_zero),
      cmocka_unit_test(scatter_reduce_is_right_at_ties_and_zeros),
      cmocka_unit_test(products_are_right_at_zeros),
      cmocka_unit_test(no_step_overflows_where_the_op_does_not),
      cmocka_unit_test(ties_share_unless_the_op_names_an_index),
      cmocka_unit_test(kinks_have_no_slope),
      cmocka_unit_test(clamp_shares_with_a_bound_that_it_touches),
      cmocka_unit_test(nan_gets_the_gradient_only_where_it_is_the_result),
      cmocka_unit_test(differences_of_any_order),
      cmocka_unit_test(a_repeated_index_is_summed_in_float32),
      cmocka_unit_test(a_summed_gradient_keeps_the_accuracy_of_float64),
      cmocka_unit_test(what_has_no_weight_gets_zero),
      cmocka_unit_test(scans_are_right_at_any_scale),
      cmocka_unit_test(renorm_is_right_at_any_scale),
      cmocka_unit_test(the_terms_of_a_broadcast_cross_need_not_fit),
      cmocka_unit_test(grad_must_have_the_shape_of_the_result),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

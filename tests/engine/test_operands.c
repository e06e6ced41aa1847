/* Each operand and result of a handwritten kernel keeps its own dtype, length and role. */
#include "awkward.h"
#include "operands.h"

#define LAST VF_AXIS(-1)

/* The call must store the numbers in `y`, which is then released. */
#define assert_gives(call, ...)    \
  do {                             \
    vf_tensor *y;                  \
    assert_ok(call);               \
    assert_values(y, __VA_ARGS__); \
    vf_release(y);                 \
  } while (0)

static void widened_integers_keep_their_sign(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_INT32, VF_INTS(3), -3, 4, -5);
  vf_tensor *large = tensor_of(VF_INT32, VF_INTS(2), INT32_MIN, INT32_MIN);
  assert_gives(own_magnitude(&y, x, VF_ALL_AXES, false), 12);
  assert_gives(own_magnitude(&y, large, VF_ALL_AXES, false), 0x1p32);
  release_all(x, large);
}

static void float_weights_stay_floats_beside_integers(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_INT32, VF_INTS(2), 10, 20);
  vf_tensor *w = tensor_of(VF_FLOAT32, VF_INTS(2), 0.5, 0.5);
  assert_gives(own_weighted(&y, x, VF_ALL_AXES, false, w), 15);
  release_all(x, w);
}

static void integer_labels_stay_exact_or_are_refused(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(2), 16777216, 3), *none;
  vf_tensor *near = tensor_of(VF_INT64, VF_INTS(2), 16777217, 3);
  vf_tensor *same = tensor_of(VF_INT64, VF_INTS(2), 16777216, 3);
  assert_gives(own_matches(&y, x, VF_ALL_AXES, false, near), 1);
  assert_gives(own_narrow_matches(&y, x, VF_ALL_AXES, false, same), 2);
  assert_fails(VF_ERR_DTYPE, "which a kernel of float32 cannot keep exact",
               own_narrow_matches(&none, x, VF_ALL_AXES, false, near));
  release_all(x, near, same);
}

static void a_wide_result_is_never_narrowed(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(2), 16777216, 1);
  assert_gives(own_wide_sum(&y, x, VF_ALL_AXES, false), 16777217);
  vf_release(x);
}

static void finish_gets_each_position(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 3));
  assert_gives(own_positions(&y, x, VF_AXES(1)), 0, 1, 2, 0, 1, 2);
  assert_gives(own_positions(&y, x, VF_AXES(0)), 0, 0, 0, 1, 1, 1);
  vf_tensor *many = counting(VF_FLOAT32, VF_INTS(70, 301)), *positions;
  assert_ok(own_positions(&positions, many, VF_ALL_AXES));
  assert_same(positions, many);
  release_all(x, many, positions);
}

/* Eight operands with gaps leave so little of the stage to each that even short lanes are cut. */
static void seen_counts_steps_when_many_operands_are_staged(void **state) {
  (void)state;
  for (int64_t n = 1; n <= 70; n++) {
    vf_tensor *pairs = counting(VF_FLOAT64, VF_INTS(300, n, 2)), *x, *tallies;
    assert_ok(vf_select(&x, pairs, LAST, 0));
    assert_ok(own_tally(&tallies, x, VF_AXES(1), false, x, x, x, x, x, x, x));
    const double *items = vf_data(tallies);
    for (int lane = 0; lane < 300; lane++) assert_int_equal((int64_t)items[lane], n);
    release_all(pairs, x, tallies);
  }
}

static void a_pointwise_op_has_several_results(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(2), 1.25, -2.5), *fraction, *whole;
  vf_tensor *factor = tensor_of(VF_FLOAT32, VF_INTS(2, 1), 1, 3);
  assert_ok(own_modf(&fraction, &whole, x, factor));
  assert_values(fraction, 0.25, -0.5, 0.75, -0.5);
  assert_values(whole, 1, -2, 3, -7);
  assert_int_equal(vf_dtype_of(whole), VF_INT32);
  release_all(fraction, whole);

  whole = counting(VF_INT64, VF_INTS(2));
  assert_ok(own_modf_out(x, whole, x, NULL));
  assert_values(x, 0.25, -0.5);
  assert_values(whole, 1, -2);
  release_all(x, factor, whole);
}

/* As a 16-bit float, 100001 would be infinite or 99840. */
static void a_plain_number_is_not_narrowed_to_16_bits(void **state) {
  (void)state;
  const vf_dtype dtypes[] = {VF_FLOAT16, VF_BFLOAT16};
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    vf_tensor *x = tensor_of(dtypes[i], VF_INTS(1), 0.25), *factor, *fraction, *whole;
    assert_ok(vf_from_scalar(&factor, VF_SCALAR(100001.0), x));
    assert_ok(own_modf(&fraction, &whole, x, factor));
    assert_int_equal(vf_dtype_of(fraction), dtypes[i]);
    assert_values(fraction, 0.25);
    assert_values(whole, 25000);
    release_all(x, factor, fraction, whole);
  }
}

static void one_lane_kernel_serves_several_dtypes(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(2, 3), 1.5, 9, 4, 7, 2, 3);
  vf_tensor *weight = tensor_of(VF_FLOAT32, VF_INTS(3), 0.6, 0.3, 0.1);
  assert_gives(own_weighted_median(&y, x, VF_AXES(1), false, weight), 1.5, 7);
  assert_gives(own_weighted_median(&y, x, VF_AXES(1), false, NULL), 4, 3);
  assert_gives(own_weighted_median(&y, x, VF_ALL_AXES, false, weight), 3);

  const int64_t odd = (INT64_C(1) << 60) + 1;
  vf_tensor *large, *median;
  assert_ok(vf_from_array(&large, VF_INT64, VF_INTS(3), (int64_t[]){odd, odd + 1, odd - 1}));
  assert_ok(own_weighted_median(&median, large, VF_ALL_AXES, false, NULL));
  assert_int_equal(*(int64_t *)vf_data(median), odd);
  release_all(x, weight, large, median);
}

static void an_operand_has_its_own_length(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT32, VF_INTS(2, 2), 0, 2.5, 3, 9), *none;
  vf_tensor *shared = tensor_of(VF_INT8, VF_INTS(3), 1, 3, 5);
  vf_tensor *each = tensor_of(VF_FLOAT64, VF_INTS(2, 3), -1, 1, 2, 4, 5, 10);
  vf_tensor *empty = counting(VF_FLOAT64, VF_INTS(0));
  assert_gives(own_searchsorted(&y, x, LAST, shared), 0, 1, 1, 3);
  assert_gives(own_searchsorted(&y, x, LAST, each), 1, 3, 0, 2);
  assert_gives(own_searchsorted(&y, x, LAST, empty), 0, 0, 0, 0);
  assert_gives(own_searchsorted(&y, x, VF_FLATTEN, shared), 0, 1, 1, 3);
  assert_fails(VF_ERR_SHAPE, "edges has shape [2, 3], but apart from dim it must broadcast",
               own_searchsorted(&none, x, VF_AXIS(0), each));
  release_all(x, shared, each, empty);
}

static void a_list_of_floats_gives_the_length(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT64, VF_INTS(3, 2), 5, 20, 1, 30, 3, 10), *none;
  assert_gives(own_quantiles(&y, x, VF_AXIS(0), VF_FLOATS(1, 0, 0.5, 0)), 5, 30, 1, 10, 3, 20, 1,
               10);
  assert_fails(VF_ERR_ARGUMENT, "1.5", own_quantiles(&none, x, LAST, VF_FLOATS(0.5, 1.5)));
  assert_fails(VF_ERR_ARGUMENT, "nan", own_quantiles(&none, x, LAST, VF_FLOATS(NAN)));
  assert_fails(VF_ERR_ARGUMENT, "q", own_quantiles(&none, x, LAST, VF_ABSENT_FLOATS));
  assert_ok(own_quantiles(&none, x, LAST, vf_floats_of(NULL, 0)));
  assert_shape(none, VF_INTS(3, 0));
  release_all(x, none);
}

static void a_length_and_a_max_are_computed(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT64, VF_INTS(7)), *none;
  assert_gives(own_window_sums(&y, x, LAST, 3, 1), 3, 6, 9, 12, 15);
  assert_gives(own_window_sums(&y, x, LAST, 2, 3), 1, 7);
  assert_fails(VF_ERR_ARGUMENT, "window is 4, but must be at most size / 2, 3",
               own_window_sums(&none, x, LAST, 4, 1));
  assert_fails(VF_ERR_ARGUMENT, "divides by zero", own_window_sums(&none, x, LAST, 2, 0));
  vf_release(x);
}

static void a_value_per_lane_is_never_broadcast(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT64, VF_INTS(3, 3)), *none;
  vf_tensor *flat = tensor_of(VF_INT32, VF_INTS(3), 2, 0, 1);
  vf_tensor *column = tensor_of(VF_INT64, VF_INTS(3, 1), 2, 0, 1);
  assert_gives(own_pick(&y, x, VF_AXES(1), false, flat, NULL), 2, 3, 7);
  assert_gives(own_pick(&y, x, VF_AXES(0), false, flat, NULL), 6, 1, 5);
  assert_gives(own_pick(&y, x, VF_AXES(1), false, column, x), 4, 9, 49);

  const vf_ints wrong[] = {VF_NO_INTS, VF_INTS(1), VF_INTS(1, 3), VF_INTS(3, 3), VF_INTS(3, 1, 1)};
  for (int i = 0; i < COUNT_OF(wrong); i++) {
    vf_tensor *at = counting(VF_INT64, wrong[i]);
    assert_fails(VF_ERR_SHAPE, "but must have one value per lane: [3] or [3, 1]",
                 own_pick(&none, x, VF_AXES(1), false, at, NULL));
    vf_release(at);
  }
  vf_tensor *floats = counting(VF_FLOAT32, VF_INTS(3));
  assert_fails(VF_ERR_DTYPE, "at is float32", own_pick(&none, x, VF_AXES(1), false, floats, NULL));
  release_all(x, flat, column, floats);
}

/* The stock gather is the reference. The largest shapes have several tiles and threads. */
static void operands_have_any_layout(void **state) {
  (void)state;
  rng r = rng_seeded(11);
  for (int round = 0; round < 40; round++) {
    const int64_t rows = rng_between(&r, 1, round % 8 ? 9 : 300), n = rng_between(&r, 1, 300);
    vf_tensor *x = awkward_tensor(&r, VF_FLOAT64, VF_INTS(rows, n, 3));
    vf_tensor *weight = awkward_tensor(&r, VF_FLOAT32, VF_INTS(n, round % 2 ? 3 : 1));
    vf_tensor *dense = counting(VF_INT64, VF_INTS(rows, 1, 3)), *actual, *products, *expected;
    for (int64_t i = 0; i < rows * 3; i++)
      ((int64_t *)vf_data(dense))[i] = rng_between(&r, 0, n - 1);
    vf_tensor *at = awkward_layout(&r, dense);
    assert_ok(own_pick(&actual, x, VF_AXES(1), true, at, weight));
    assert_ok(vf_mul(&products, x, weight));
    assert_ok(vf_gather(&expected, products, VF_AXIS(1), at));
    assert_same(actual, expected);
    release_all(x, weight, dense, at, actual, products, expected);
  }
}

static vf_status take_quantiles(void *x) {
  vf_tensor *y = NULL;
  const vf_status status = own_quantiles(&y, x, VF_AXIS(0), VF_FLOATS(0, 0.5));
  vf_release(y);
  return status;
}

/* The closure must own a copy of the list. */
static vf_status replay_between(void *x) {
  double ends[] = {0.25, 0.5};
  vf_tensor *view = NULL, *again = NULL;
  vf_closure *closure = NULL;
  vf_status status = own_between(&view, x, vf_floats_of(ends, 2));
  ends[1] = 1;
  if (status == VF_OK) status = vf_closure_of(&closure, view);
  if (status == VF_OK) status = vf_replay(&again, closure, x);
  if (status == VF_OK) assert_shape(again, VF_INTS(2000, 2));
  vf_closure_release(closure);
  release_all(view, again);
  return status;
}

static void any_allocation_for_a_list_of_floats_may_fail(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT64, VF_INTS(8000, 2)), *packed = copy_to_backend(x, "packed");
  assert_ok(vf_record_views(x, true));
  vf_tensor *inputs[] = {x, packed};
  for (int i = 0; i < COUNT_OF(inputs); i++) {
    assert_true(fail_each_allocation(take_quantiles, inputs[i]) > 1);
    assert_true(fail_each_allocation(replay_between, inputs[i]) > 1);
  }
  release_all(x, packed);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(widened_integers_keep_their_sign),
      cmocka_unit_test(float_weights_stay_floats_beside_integers),
      cmocka_unit_test(integer_labels_stay_exact_or_are_refused),
      cmocka_unit_test(a_wide_result_is_never_narrowed),
      cmocka_unit_test(finish_gets_each_position),
      cmocka_unit_test(seen_counts_steps_when_many_operands_are_staged),
      cmocka_unit_test(a_pointwise_op_has_several_results),
      cmocka_unit_test(a_plain_number_is_not_narrowed_to_16_bits),
      cmocka_unit_test(one_lane_kernel_serves_several_dtypes),
      cmocka_unit_test(an_operand_has_its_own_length),
      cmocka_unit_test(a_list_of_floats_gives_the_length),
      cmocka_unit_test(a_length_and_a_max_are_computed),
      cmocka_unit_test(a_value_per_lane_is_never_broadcast),
      cmocka_unit_test(operands_have_any_layout),
      cmocka_unit_test(any_allocation_for_a_list_of_floats_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

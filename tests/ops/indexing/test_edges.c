/* The whole-tensor ops where chance would not take them: refusals, overlap and extreme values. */
#include "support.h"

#define ROWS VF_AXIS(0)
#define COLUMNS VF_AXIS(1)

/* Tensors that a test hands over here are released when it ends. */
static vf_tensor *kept[64], *result;
static int kept_count;

static vf_tensor *keep(vf_tensor *tensor) {
  assert_true(kept_count < COUNT_OF(kept));
  return kept[kept_count++] = tensor;
}

static int release_kept(void **state) {
  (void)state;
  release_each(kept, kept_count);
  kept_count = 0;
  return 0;
}

#define TEST(name) cmocka_unit_test_teardown(name, release_kept)

/* The tensor that a call stores in `result`. */
#define MADE(call) (assert_ok(call), keep(result))

#define LIST(dtype, ...) keep(tensor_of(dtype, VF_INTS(NUMBERS(__VA_ARGS__).count), __VA_ARGS__))

static vf_tensor *entries(vf_dtype dtype, vf_ints items) {
  return MADE(vf_from_array(&result, dtype, VF_INTS(items.count), items.items));
}

#define INDEX(...) entries(VF_INT64, VF_INTS(__VA_ARGS__))

static vf_tensor *zeros(vf_ints sizes) { return MADE(vf_zeros(&result, VF_FLOAT32, sizes)); }

static vf_tensor *on_meta(const vf_tensor *tensor) { return keep(copy_to_backend(tensor, "meta")); }

static void a_bad_entry_is_refused_before_anything_is_written(void **state) {
  (void)state;
  const int64_t bad[] = {3, -4, INT64_MAX, INT64_MIN};
  vf_tensor *x = LIST(VF_FLOAT32, 1, 2, 3), *out = LIST(VF_FLOAT32, 7, 8, 9);
  for (int i = 0; i < COUNT_OF(bad); i++) {
    const vf_tensor *index = INDEX(0, -3, bad[i]);
    char said[99];
    (void)snprintf(said, sizeof said,
                   "holds %" PRId64 ", which is out of range for an axis of size 3", bad[i]);
    assert_fails(VF_ERR_INDEX, said, vf_index_select_out(out, x, ROWS, index));
    assert_fails(VF_ERR_INDEX, said, vf_gather_out(out, x, ROWS, index));
    assert_fails(VF_ERR_INDEX, said, vf_index_add_out(out, x, ROWS, index, x, VF_SCALAR(1)));
    assert_fails(VF_ERR_INDEX, said, vf_index_copy_out(out, x, ROWS, index, x));
    assert_fails(VF_ERR_INDEX, said, vf_index_fill_out(out, x, ROWS, index, VF_SCALAR(0)));
    assert_fails(VF_ERR_INDEX, said, vf_scatter_(out, ROWS, index, x));
    assert_fails(VF_ERR_INDEX, said, vf_scatter_add_out(out, x, ROWS, index, x));
    assert_fails(VF_ERR_INDEX, said, vf_scatter_reduce_out(out, x, ROWS, index, x, "amax", false));
  }
  assert_values(out, 7, 8, 9);
}

static void entries_are_checked_in_any_layout_and_dtype(void **state) {
  (void)state;
  const vf_tensor *x = zeros(VF_INTS(3)), *wide = INDEX(0, 9, 5, 9);
  const vf_tensor *stepped = MADE(vf_slice(&result, wide, ROWS, VF_NONE, VF_NONE, 2));
  assert_fails(VF_ERR_INDEX, "holds 5", vf_gather(&result, x, ROWS, stepped));
  assert_fails(VF_ERR_INDEX, "holds 9", vf_index_select(&result, zeros(VF_INTS(3, 0)), ROWS, wide));
  assert_fails(VF_ERR_INDEX, "size 0", vf_index_select(&result, zeros(VF_INTS(0)), ROWS, INDEX(0)));
  assert_fails(VF_ERR_DTYPE, "index holds 18446744073709551615, which does not fit int64",
               vf_gather(&result, x, ROWS, entries(VF_UINT64, VF_INTS(-1))));
  assert_fails(VF_ERR_DTYPE, "index is float32", vf_gather(&result, x, ROWS, x));
  assert_fails(VF_ERR_DTYPE, "index is bool", vf_gather(&result, x, ROWS, LIST(VF_BOOL, 1)));
  assert_values(MADE(vf_gather(&result, wide, ROWS, LIST(VF_INT8, -2, 1))), 5, 9);
}

static void an_axis_may_be_as_long_as_int64_allows(void **state) {
  (void)state;
  const vf_tensor *five = LIST(VF_INT8, 5);
  const vf_tensor *vast = MADE(vf_expand(&result, five, VF_INTS(INT64_MAX)));
  assert_values(MADE(vf_gather(&result, vast, ROWS, INDEX(INT64_MAX - 1, -INT64_MAX))), 5, 5);
  assert_fails(VF_ERR_INDEX, "out of range", vf_gather(&result, vast, ROWS, INDEX(INT64_MIN)));
}

static void a_stride_that_is_never_taken_may_be_anything(void **state) {
  (void)state;
  const vf_tensor *pair = LIST(VF_FLOAT64, 3, 4);
  vf_tensor *x = MADE(vf_as_strided(&result, pair, VF_INTS(1, 2), VF_INTS(INT64_MAX, 1), VF_NONE));
  assert_values(MADE(vf_index_select(&result, x, ROWS, INDEX(0, -1))), 3, 4, 3, 4);
  assert_values(MADE(vf_rot90(&result, x, 2, VF_AXES(0, 1))), 4, 3);
  assert_ok(vf_index_fill_(x, ROWS, INDEX(-1), VF_SCALAR(1)));
  assert_values(x, 1, 1);
}

static void inputs_may_overlap_what_is_written(void **state) {
  (void)state;
  vf_tensor *x = INDEX(2, 0, 3, 1);
  assert_ok(vf_gather_out(x, x, ROWS, x));
  assert_values(x, 3, 2, 1, 0);
  assert_ok(vf_scatter_add_(x, ROWS, x, x));
  assert_values(x, 3, 3, 3, 3);
  vf_tensor *y = LIST(VF_FLOAT32, 1, 2, 3, 4);
  vf_tensor *head = MADE(vf_slice(&result, y, ROWS, VF_NONE, VF_SCALAR(3), 1));
  vf_tensor *tail = MADE(vf_slice(&result, y, ROWS, VF_SCALAR(1), VF_NONE, 1));
  assert_ok(vf_index_copy_(y, ROWS, INDEX(1, 2, 3), head));
  assert_values(y, 1, 1, 2, 3);
  assert_ok(vf_roll_out(y, y, VF_INTS(1), VF_AXES(0)));
  assert_values(y, 3, 1, 1, 2);
  assert_ok(vf_index_fill_out(tail, head, ROWS, INDEX(2), VF_SCALAR(9)));
  assert_values(y, 3, 3, 1, 9);
  assert_ok(vf_cross_out(head, head, tail, ROWS));
  assert_values(y, 26, -24, -6, 9);
  assert_ok(vf_diff_out(tail, y, 1, ROWS));
  assert_values(y, 26, -50, 18, 15);
}

static void in_place_a_wide_enough_dtype_needs_no_copy(void **state) {
  (void)state;
  vf_tensor *table = zeros(VF_INTS(1000, 8)), *rows = zeros(VF_INTS(2, 8)), *index = INDEX(5, 7);
  start_counting_allocations(0);
  assert_ok(vf_index_add_(table, ROWS, index, rows, VF_SCALAR(2)));
  assert_int_equal(stop_counting_allocations().calls, 0);
}

static void long_rows_are_added_with_any_alpha(void **state) {
  (void)state;
  enum { WIDTH = 67 };
  const vf_dtype dtypes[] = {VF_INT32, VF_UINT32, VF_INT64, VF_UINT64, VF_FLOAT32, VF_FLOAT64};
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    for (int alpha = 1; alpha <= 2; alpha++) {
      vf_tensor *x = keep(counting(dtypes[i], VF_INTS(2, WIDTH)));
      double *sums =
          values_of(MADE(vf_index_add(&result, x, ROWS, INDEX(1, -1), x, VF_SCALAR(alpha))));
      for (int column = 0; column < WIDTH; column++) {
        assert_true(sums[column] == column);
        assert_true(sums[WIDTH + column] == WIDTH + column + alpha * (WIDTH + 2 * column));
      }
      free(sums);
    }
  }
}

/* In 16 bits, 2048 + 1 would round back to 2048 each time. */
static void in_place_only_the_named_rows_of_a_narrow_table_are_widened(void **state) {
  (void)state;
  enum { HEIGHT = 1000, WIDTH = 64 };
  vf_tensor *index = INDEX(7, 5, 7 - HEIGHT, 7, 7);
  vf_tensor *table = MADE(vf_zeros(&result, VF_FLOAT16, VF_INTS(HEIGHT, WIDTH)));
  vf_tensor *rows = MADE(vf_zeros(&result, VF_FLOAT16, VF_INTS(5, WIDTH)));
  assert_ok(vf_fill_(table, VF_SCALAR(2048)));
  assert_ok(vf_fill_(rows, VF_SCALAR(1)));
  start_counting_allocations(0);
  assert_ok(vf_index_add_(table, ROWS, index, rows, VF_SCALAR(1)));
  assert_true(stop_counting_allocations().largest < HEIGHT * WIDTH);
  vf_tensor *column = MADE(vf_select(&result, table, COLUMNS, WIDTH - 1));
  assert_values(MADE(vf_index_select(&result, column, ROWS, INDEX(5, 6, 7))), 2048, 2048, 2052);
}

static void numbers_must_suit_the_dtype(void **state) {
  (void)state;
  vf_tensor *bytes = LIST(VF_UINT8, 5), *reals = LIST(VF_FLOAT32, 1), *first = INDEX(0);
  assert_fails(VF_ERR_DTYPE, "value is 256, which does not fit uint8",
               vf_index_fill_(on_meta(bytes), ROWS, on_meta(first), VF_SCALAR(256)));
  assert_fails(VF_ERR_DTYPE, "alpha is 0.5, which does not fit uint8",
               vf_index_add_(bytes, ROWS, first, bytes, VF_SCALAR(0.5)));
  assert_fails(VF_ERR_DTYPE, "alpha is 1e+300, which does not fit float32",
               vf_index_add_(reals, ROWS, first, reals, VF_SCALAR(1e300)));
  assert_fails(VF_ERR_DTYPE, "src is float32", vf_scatter_(bytes, ROWS, first, reals));
  assert_values(MADE(vf_index_add(&result, bytes, ROWS, first, bytes, VF_SCALAR(-2.0))), 251);
  assert_values(MADE(vf_index_add(&result, bytes, ROWS, first, bytes, VF_SCALAR(INT64_MIN))), 5);
  assert_values(MADE(vf_index_add(&result, reals, ROWS, first, reals, VF_SCALAR(UINT64_MAX))),
                0x1p64);
}

static void shapes_are_refused_without_data(void **state) {
  (void)state;
  const vf_tensor *x = on_meta(zeros(VF_INTS(2, 3))), *tall = on_meta(zeros(VF_INTS(3, 1)));
  const vf_tensor *list = on_meta(INDEX(0, 1)), *scalar = on_meta(zeros(VF_NO_INTS));
  const vf_tensor *square = on_meta(keep(counting(VF_INT64, VF_INTS(3, 3))));
  assert_fails(VF_ERR_SHAPE, "index_select: index has 2 axes, but may have at most 1",
               vf_index_select(&result, x, ROWS, square));
  assert_fails(VF_ERR_SHAPE, "a 0-d self takes one", vf_index_select(&result, scalar, ROWS, list));
  assert_fails(VF_ERR_SHAPE, "as many as self, 2", vf_gather(&result, x, ROWS, list));
  assert_fails(VF_ERR_SHAPE, "index has size 3 on axis 0, but self has only 2",
               vf_gather(&result, x, COLUMNS, square));
  assert_fails(VF_ERR_SHAPE, "on axis 1, but src has only 1",
               vf_scatter(&result, x, ROWS, square, tall));
  assert_fails(VF_ERR_SHAPE, "source has size 3 on axis 1, but must have that of index, 2",
               vf_index_copy(&result, x, COLUMNS, list, x));
  assert_fails(VF_ERR_ARGUMENT, "reduce is \"max\", but must be one of",
               vf_scatter_reduce(&result, x, ROWS, square, square, "max", true));
  assert_fails(VF_ERR_SHAPE, "both must have 3", vf_cross(&result, x, x, ROWS));
  assert_fails(VF_ERR_SHAPE, "broadcast", vf_cross(&result, x, square, COLUMNS));
  assert_fails(VF_ERR_ARGUMENT, "shifts has 1 items and dims has 2",
               vf_roll(&result, x, VF_INTS(1), VF_AXES(0, 1)));
  assert_fails(VF_ERR_AXIS, "must name 2 axes", vf_rot90(&result, x, 1, VF_AXES(0)));
  assert_fails(VF_ERR_AXIS, "dims", vf_rot90(&result, x, 1, VF_AXES(1, -1)));
  assert_fails(VF_ERR_AXIS, "must differ", vf_diag_embed(&result, x, 0, COLUMNS, VF_AXIS(-2)));
  assert_fails(VF_ERR_SHAPE, "0-d", vf_diag_embed(&result, scalar, 0, ROWS, ROWS));
  assert_fails(VF_ERR_SHAPE, "src has size 2 on axis 0, but the diagonal has 1",
               vf_diagonal_scatter(&result, x, list, 2, ROWS, COLUMNS));
  assert_fails(VF_ERR_ARGUMENT, "p is 0, but must be above 0", vf_renorm(&result, x, 0, ROWS, 1));
  assert_fails(VF_ERR_ARGUMENT, "p is nan", vf_renorm(&result, x, NAN, ROWS, 1));
  assert_fails(VF_ERR_ARGUMENT, "maxnorm is", vf_renorm(&result, x, 2, ROWS, NAN));
  assert_fails(VF_ERR_ARGUMENT, "n is -1", vf_diff(&result, x, -1, ROWS));
}

static void extreme_integers_do_not_overflow(void **state) {
  (void)state;
  const vf_tensor *x = keep(counting(VF_INT32, VF_INTS(2, 3))),
                  *none = MADE(vf_zeros(&result, VF_INT32, VF_INTS(0)));
  assert_values(MADE(vf_roll(&result, x, VF_INTS(INT64_MAX, INT64_MAX), VF_AXES(1, 1))), 1, 2, 0, 4,
                5, 3);
  assert_same(MADE(vf_rot90(&result, x, INT64_MIN, VF_AXES(0, 1))), x);
  assert_shape(MADE(vf_diff(&result, x, INT64_MAX, COLUMNS)), VF_INTS(2, 0));
  assert_same(MADE(vf_diagonal_scatter(&result, x, none, INT64_MIN, ROWS, COLUMNS)), x);
  assert_same(MADE(vf_diagonal_scatter(&result, x, none, INT64_MAX, ROWS, COLUMNS)), x);
  assert_fails(VF_ERR_SHAPE, "no valid size", vf_diag_embed(&result, x, INT64_MIN, ROWS, COLUMNS));
  assert_fails(VF_ERR_SHAPE, "no valid size", vf_diag_embed(&result, x, INT64_MAX, ROWS, COLUMNS));
  assert_fails(VF_ERR_SHAPE, "elements", vf_diag_embed(&result, x, INT64_MAX / 2, ROWS, COLUMNS));
}

/* The row (3, 4) times `unit` must come out as (0.6, 0.8) times `maxnorm`, for p = 2. */
static void check_renorm(vf_dtype dtype, double unit, double p, double maxnorm) {
  vf_tensor *x = tensor_of(dtype, VF_INTS(2, 2), 3 * unit, -4 * unit, 0, 0), *scaled = NULL;
  assert_ok(vf_renorm(&scaled, x, p, ROWS, maxnorm));
  const double norm = 4 * pow(1 + pow(0.75, p), 1 / p);
  double *values = values_of(scaled);
  assert_true(fabs(values[0] / maxnorm - 3 / norm) < 1e-6);
  assert_true(fabs(values[1] / maxnorm + 4 / norm) < 1e-6);
  assert_true(values[2] == 0 && values[3] == 0);
  free(values);
  release_all(x, scaled);
}

static void renorm_holds_at_any_magnitude(void **state) {
  (void)state;
  const double powers[] = {0.25, 1, 2, 3, 1000, 1e300, INFINITY};
  for (int i = 0; i < COUNT_OF(powers); i++) {
    check_renorm(VF_FLOAT32, 8e37, powers[i], 1);
    check_renorm(VF_FLOAT32, 8e37, powers[i], 1e-30);
    check_renorm(VF_FLOAT32, 1e-30, powers[i], 1e-31);
    check_renorm(VF_FLOAT64, 4e307, powers[i], 1e300);
    check_renorm(VF_FLOAT64, 4e307, powers[i], 1e-300);
    check_renorm(VF_FLOAT64, 0x1p-1030, powers[i], 0x1p-1031);
  }
  const vf_tensor *odd = keep(tensor_of(VF_FLOAT32, VF_INTS(2, 2), NAN, 5, INFINITY, 5));
  assert_values(MADE(vf_renorm(&result, odd, 2, ROWS, 1)), NAN, 5, NAN, 0);
  assert_same(MADE(vf_renorm(&result, odd, 3, ROWS, INFINITY)), odd);
}

static void a_result_that_fits_survives_a_step_that_does_not(void **state) {
  (void)state;
  const vf_tensor *index = INDEX(0, 0, 1), *big = LIST(VF_FLOAT64, 0x1p1023, 0x1p1023, 0x1p-1074);
  assert_values(MADE(vf_scatter_reduce(&result, big, ROWS, index, big, "mean", false)), 0x1p1023,
                0x1p-1074, 0x1p-1074);
  const vf_tensor *single = LIST(VF_FLOAT32, 0x1p127, 0x1p127, INFINITY);
  assert_values(MADE(vf_scatter_reduce(&result, single, ROWS, index, single, "mean", true)),
                0x1p127, INFINITY, INFINITY);
  const vf_tensor *whole = LIST(VF_INT32, INT32_MAX, INT32_MAX, INT32_MIN);
  assert_values(MADE(vf_scatter_reduce(&result, whole, ROWS, index, whole, "mean", true)),
                INT32_MAX, -1, INT32_MIN);
  const vf_tensor *factors = LIST(VF_FLOAT32, 0x1p100, 0x1p-100, 1);
  assert_values(MADE(vf_scatter_reduce(&result, factors, ROWS, index, factors, "prod", true)),
                0x1p100, 0x1p-100, 1);
  const vf_tensor *huge = LIST(VF_FLOAT64, 1e200, 2e200, 3e200);
  assert_values(MADE(vf_cross(&result, huge, huge, ROWS)), 0, 0, 0);
}

static vf_tensor *repeated(const vf_tensor *one, int64_t count) {
  return MADE(vf_expand(&result, one, VF_INTS(count)));
}

static void rounding_does_not_build_up_with_repeats(void **state) {
  (void)state;
  const vf_dtype dtypes[] = {VF_BFLOAT16, VF_FLOAT16, VF_FLOAT32};
  const vf_tensor *index = repeated(INDEX(-1), 1000);
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    const vf_tensor *x = LIST(dtypes[i], 7, 0), *ones = repeated(LIST(dtypes[i], 1), 1000);
    assert_values(MADE(vf_index_add(&result, x, ROWS, index, ones, VF_SCALAR(1))), 7, 1000);
    assert_values(MADE(vf_scatter_add(&result, x, ROWS, index, ones)), 7, 1000);
    assert_values(MADE(vf_scatter_reduce(&result, x, ROWS, index, ones, "mean", false)), 7, 1);
  }
  const vf_tensor *x = LIST(VF_FLOAT32, 7, 0x1p24), *ones = repeated(LIST(VF_FLOAT32, 1), 1000);
  const double sum = 0x1p24 + 1000;
  assert_values(MADE(vf_index_add(&result, x, ROWS, index, ones, VF_SCALAR(1))), 7, sum);
  assert_values(MADE(vf_scatter_add(&result, x, ROWS, index, ones)), 7, sum);
  assert_values(MADE(vf_scatter_reduce(&result, x, ROWS, index, ones, "sum", true)), 7, sum);
  vf_tensor *table = zeros(VF_INTS(50000));
  assert_ok(vf_fill_(table, VF_SCALAR(0x1p24)));
  assert_ok(vf_index_add_(table, ROWS, index, ones, VF_SCALAR(1)));
  assert_values(MADE(vf_gather(&result, table, ROWS, INDEX(-2, -1))), 0x1p24, sum);
}

static void repeats_are_found_in_any_lane_of_an_index(void **state) {
  (void)state;
  enum { WIDTH = 200 };
  vf_tensor *x = zeros(VF_INTS(2, WIDTH)), *ones = zeros(VF_INTS(2, WIDTH));
  vf_tensor *index = keep(counting(VF_INT64, VF_INTS(2, WIDTH)));
  assert_ok(vf_fill_(MADE(vf_select(&result, index, ROWS, 1)), VF_SCALAR(0)));
  assert_ok(vf_fill_(x, VF_SCALAR(0x1p24)));
  assert_ok(vf_fill_(ones, VF_SCALAR(1)));
  assert_ok(vf_scatter_add_(x, COLUMNS, index, ones));
  assert_values(MADE(vf_select(&result, x, COLUMNS, 0)), 0x1p24, 0x1p24 + WIDTH);
}

static void a_mean_of_integers_is_exact(void **state) {
  (void)state;
  const vf_tensor *index = INDEX(0, 0, 1, 1), *x = INDEX(INT64_MAX, INT64_MIN);
  const vf_tensor *src = INDEX(INT64_MAX, INT64_MAX - 4, INT64_MIN, INT64_MIN + 5);
  assert_same(MADE(vf_scatter_reduce(&result, x, ROWS, index, src, "mean", true)),
              INDEX(INT64_MAX - 2, INT64_MIN + 1));
  assert_same(MADE(vf_scatter_reduce(&result, x, ROWS, index, src, "mean", false)),
              INDEX(INT64_MAX - 2, INT64_MIN + 2));
  const vf_tensor *large = entries(VF_UINT64, VF_INTS(-1, -3, -1, 1));
  assert_same(MADE(vf_scatter_reduce(&result, large, ROWS, index, large, "mean", false)),
              entries(VF_UINT64, VF_INTS(-2, INT64_MIN, -1, 1)));
}

static vf_status convert_and_reduce(void *context) {
  vf_tensor *const *inputs = context, *mean = NULL, *scaled = NULL, *second = NULL;
  vf_status status =
      vf_scatter_reduce(&mean, inputs[0], VF_FLATTEN, inputs[1], inputs[0], "mean", true);
  if (status == VF_OK) status = vf_renorm(&scaled, inputs[0], 2, ROWS, 0);
  if (status == VF_OK) status = vf_diff(&second, inputs[0], 2, ROWS);
  release_all(mean, scaled, second);
  return status;
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  vf_tensor *inputs[] = {LIST(VF_BFLOAT16, 1, 2, INFINITY), LIST(VF_UINT64, 0, 0, 1)};
  assert_true(fail_each_allocation(convert_and_reduce, inputs) > 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_bad_entry_is_refused_before_anything_is_written),
      TEST(entries_are_checked_in_any_layout_and_dtype),
      TEST(an_axis_may_be_as_long_as_int64_allows),
      TEST(a_stride_that_is_never_taken_may_be_anything),
      TEST(inputs_may_overlap_what_is_written),
      TEST(in_place_a_wide_enough_dtype_needs_no_copy),
      TEST(long_rows_are_added_with_any_alpha),
      TEST(in_place_only_the_named_rows_of_a_narrow_table_are_widened),
      TEST(numbers_must_suit_the_dtype),
      TEST(shapes_are_refused_without_data),
      TEST(extreme_integers_do_not_overflow),
      TEST(renorm_holds_at_any_magnitude),
      TEST(a_result_that_fits_survives_a_step_that_does_not),
      TEST(rounding_does_not_build_up_with_repeats),
      TEST(repeats_are_found_in_any_lane_of_an_index),
      TEST(a_mean_of_integers_is_exact),
      TEST(any_allocation_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

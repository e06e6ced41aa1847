/* Formulas with named axes at run time: their errors, extreme positions, and long sums. */
#include "held.h"
#include "named.h"

static vf_tensor *hold(vf_tensor *tensor) { return *next() = tensor; }

#define SHAPED(sizes, ...) hold(tensor_of(VF_FLOAT32, sizes, __VA_ARGS__))
#define FLOATS(...) SHAPED(VF_INTS(NUMBERS(__VA_ARGS__).count), __VA_ARGS__)
#define ONE(value) SHAPED(vf_ints_of(NULL, 0), value)
#define COUNTING(...) hold(counting(VF_FLOAT32, VF_INTS(__VA_ARGS__)))
#define IDS(...) integers(VF_INTS(__VA_ARGS__))

static vf_tensor *integers(vf_ints values) {
  vf_tensor *tensor = hold(counting(VF_INT64, VF_INTS(values.count)));
  memcpy(vf_data(tensor), values.items, (size_t)values.count * sizeof *values.items);
  return tensor;
}

/* One element, seen in any shape. */
static vf_tensor *repeated(vf_dtype dtype, double value, vf_ints sizes) {
  vf_tensor **tensor = next();
  assert_ok(vf_expand(tensor, hold(tensor_of(dtype, vf_ints_of(NULL, 0), value)), sizes));
  return *tensor;
}

/* ---- Errors ---- */

static void shapes_that_do_not_fit_are_named(void **state) {
  (void)state;
  vf_tensor *out = SHAPED(VF_INTS(2, 1), 7, 8), *three = FLOATS(7, 8, 9);
  assert_fails(VF_ERR_SHAPE, "ids has size 2 along t, but t is 3 (from self)",
               named_permute_out(three, COUNTING(3), IDS(0, 1)));
  assert_fails(VF_ERR_SHAPE, "ids has size 1 along t, but t is 3 (from self)",
               named_permute_out(three, COUNTING(3), IDS(0)));
  assert_fails(VF_ERR_SHAPE, "self has size 7 along (h, d), which does not divide, since d is 3",
               named_project_out(out, COUNTING(7), COUNTING(1, 3)));
  assert_fails(VF_ERR_SHAPE, "self has size 6 along (h, d), which does not divide, since d is 0",
               named_project_out(out, COUNTING(6), COUNTING(1, 0)));
  assert_fails(VF_ERR_SHAPE, "weight has shape [3], which has too few axes for [m, d]",
               named_project_out(out, COUNTING(6), COUNTING(3)));
  assert_fails(VF_ERR_SHAPE,
               "weight has the leading axes [4] beside [m, d], which do not broadcast with [5]",
               named_project_out(out, COUNTING(5, 6), COUNTING(4, 1, 3)));
  assert_fails(VF_ERR_SHAPE, "[2, 4]", named_project_out(out, COUNTING(6), COUNTING(4, 3)));
  assert_fails(VF_ERR_SHAPE, "grad has size 3 along m, but m is 1 (from weight)",
               named_project_backward(next(), next(), COUNTING(6), COUNTING(2, 3), COUNTING(1, 3)));
  assert_fails(VF_ERR_SHAPE,
               "the axis j is empty (from self), but the op needs at least one element",
               named_moments(next(), next(), next(), next(), next(), COUNTING(2, 0)));
  assert_values(out, 7, 8);
  assert_values(three, 7, 8, 9);
}

static void a_position_outside_is_refused_before_anything_is_written(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 4), *out = COUNTING(2, 3), *grad = COUNTING(2, 4);
  assert_fails(VF_ERR_INDEX, "position 4 is outside the axis v of self, whose length is 4",
               named_lookup_out(out, x, IDS(3, 3, 4)));
  assert_fails(VF_ERR_INDEX, "position -1 is outside the axis v of self, whose length is 4",
               named_lookup_out(out, x, IDS(3, -1, 3)));
  assert_fails(VF_ERR_INDEX, "position 5 is outside the axis t of self, whose length is 4",
               named_strided_out(out, x, 1, 2, 3));
  assert_fails(VF_ERR_INDEX, "position 0 is outside the axis v of self, whose length is 0",
               named_lookup_out(out, COUNTING(2, 0), IDS(0, 0, 0)));
  assert_fails(VF_ERR_INDEX, "position 4 is outside",
               named_lookup_backward_out(grad, x, out, IDS(3, 3, 4)));
  assert_values(out, 0, 1, 2, 3, 4, 5);
  assert_values(grad, 0, 1, 2, 3, 4, 5, 6, 7);
}

static void scratch_and_steps_have_limits(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(3), *out = FLOATS(7, 8, 9);
  assert_fails(VF_ERR_SHAPE, "bytes of scratch, but the limit is 2^32",
               named_moving_sum_out(out, x, INT64_C(1) << 40));
  assert_fails(VF_ERR_SHAPE, "the limit is 2^", named_moving_sum_out(out, x, INT64_MAX));
  assert_fails(VF_ERR_SHAPE, "3.38e+15 steps, but the limit is 2^50",
               named_busy_out(out, x, INT64_C(1) << 50));
  assert_fails(VF_ERR_ARGUMENT, "window is -5, but must be at least 0",
               named_moving_sum_out(out, x, -5));
  assert_values(out, 7, 8, 9);
}

static void other_back_ends_have_the_same_limits(void **state) {
  (void)state;
  vf_backend *meta;
  vf_tensor **x = next();
  assert_ok(vf_find_backend(&meta, "meta"));
  assert_ok(vf_to_backend(x, COUNTING(3), meta));
  assert_ok(named_moving_sum(next(), *x, 1000));
  assert_fails(VF_ERR_SHAPE, "the limit is 2^32", named_moving_sum(next(), *x, INT64_C(1) << 40));
  assert_fails(VF_ERR_SHAPE, "the limit is 2^50", named_busy(next(), *x, INT64_C(1) << 50));
}

static vf_status call_several(void *context) {
  vf_tensor *const *given = context, *made[5] = {NULL};
  vf_status status = named_project_backward(made, made + 1, given[0], given[1], given[2]);
  if (status == VF_OK) status = named_lookup(made + 2, given[0], given[3]);
  if (status == VF_OK) status = named_joined_or_copied(made + 3, given[0], 2);
  if (status == VF_OK) status = named_distance(made + 4, given[4], given[2]);
  if (status == VF_OK) status = named_flip_(made[2]);
  release_each(made, COUNT_OF(made));
  return status;
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  vf_tensor *given[] = {COUNTING(2, 6), COUNTING(2, 2, 4), COUNTING(4, 3), IDS(5, 0),
                        repeated(VF_FLOAT32, 1e30, VF_INTS(2, 3))};
  assert_true(fail_each_allocation(call_several, given) >= 10);
}

/* ---- An out that is an input ---- */

static void out_may_be_the_input_that_is_subscripted(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 301), **expected = next();
  assert_ok(named_flip(expected, x));
  assert_ok(named_flip_(x));
  assert_same(x, *expected);
  assert_ok(named_shift(expected = next(), x, -1));
  assert_ok(named_shift_out(x, x, -1));
  assert_same(x, *expected);
  assert_ok(named_moving_sum(expected = next(), x, 20));
  assert_ok(named_moving_sum_out(x, x, 20));
  assert_same(x, *expected);
  assert_ok(named_running(expected = next(), x));
  assert_ok(named_running_out(x, x));
  assert_same(x, *expected);
  x = FLOATS(1, 2, 3);
  assert_ok(named_permute_backward_out(x, x, x, IDS(2, 0, 0)));
  assert_values(x, 5, 0, 1);
}

/* ---- Extreme positions ---- */

enum { LENGTH = 37 };

static const int64_t extremes[] = {0,
                                   1,
                                   -1,
                                   LENGTH - 1,
                                   LENGTH,
                                   -LENGTH,
                                   65537,
                                   INT32_MAX,
                                   INT32_MIN,
                                   4294967296,
                                   4294967297,
                                   -4294967295,
                                   INT64_C(1) << 61,
                                   INT64_C(1) << 62,
                                   INT64_MAX,
                                   -INT64_MAX,
                                   INT64_MIN,
                                   INT64_MIN + 2};

/* Self counts from 0, so an element is its position. Arithmetic on positions wraps. */
typedef struct reading {
  double values[LENGTH], reads[LENGTH];
  bool is_inside;
} reading;

static reading read_at(int64_t start, int64_t step) {
  reading r = {.is_inside = true};
  for (uint64_t i = 0; i < LENGTH; i++) {
    const uint64_t position = (uint64_t)start + i * (uint64_t)step;
    r.values[i] = position < LENGTH ? (double)position : -1;
    r.is_inside &= position < LENGTH;
    if (position < LENGTH) r.reads[position]++;
  }
  return r;
}

#define assert_row(tensor, row) check_values(tensor, (numbers){row, LENGTH}, 0, __FILE__, __LINE__)

static void check_positions(int64_t start, int64_t step) {
  const reading r = read_at(start, step);
  vf_tensor *x = COUNTING(LENGTH), *y = COUNTING(LENGTH),
            *ones = repeated(VF_FLOAT32, 1, VF_INTS(LENGTH));
  int64_t positions[LENGTH];
  for (uint64_t i = 0; i < LENGTH; i++)
    positions[i] = (int64_t)((uint64_t)start + i * (uint64_t)step);
  vf_tensor *ids = integers(vf_ints_of(positions, LENGTH));
  assert_ok(named_padded_out(y, x, start, step, LENGTH));
  assert_row(y, r.values);
  assert_ok(named_padded_backward_out(y, x, ones, start, step, LENGTH));
  assert_row(y, r.reads);
  assert_ok(named_permute_out(y, x, ids));
  assert_row(y, r.values);
  assert_ok(named_permute_backward_out(y, x, ones, ids));
  assert_row(y, r.reads);
  assert_ok(named_totals_out(y, COUNTING(LENGTH), ones, ids, LENGTH));
  assert_row(y, r.reads);
  assert_int_equal(named_strided_out(y, x, start, step, LENGTH),
                   r.is_inside ? VF_OK : VF_ERR_INDEX);
  assert_int_equal(named_lookup_out(y, x, ids), r.is_inside ? VF_OK : VF_ERR_INDEX);
  assert_int_equal(named_frames(next(), x, start, step, LENGTH, 1) == VF_OK, r.is_inside);
}

static void no_position_reads_outside_a_tensor(void **state) {
  for (int i = 0; i < COUNT_OF(extremes) * COUNT_OF(extremes); i++) {
    check_positions(extremes[i / COUNT_OF(extremes)], extremes[i % COUNT_OF(extremes)]);
    release_held(state);
  }
}

static void a_shift_or_a_step_may_have_any_size(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(LENGTH), *y = COUNTING(LENGTH),
            *ones = repeated(VF_FLOAT32, 1, VF_INTS(LENGTH));
  for (int i = 0; i < COUNT_OF(extremes); i++) {
    const reading r = read_at(extremes[i], 1);
    assert_ok(named_shift_out(y, x, extremes[i]));
    assert_row(y, r.values);
    assert_ok(named_shift_backward_out(y, x, ones, extremes[i]));
    assert_row(y, r.reads);
  }
  y = COUNTING(3);
  assert_ok(named_far_steps_out(y, FLOATS(1, 2, 3)));
  assert_values(y, 4, 5, 6);
  assert_ok(named_far_steps_backward_out(y, y, FLOATS(7, 8, 9)));
  assert_values(y, 7, 8, 9);
}

static void integers_are_not_cut_to_32_bits(void **state) {
  (void)state;
  vf_tensor *x = FLOATS(1, 2, 3, 4), *y = COUNTING(4);
  assert_ok(named_matches_out(y, x, IDS(4294967296, 4294967297, 2, INT64_MIN + 3), 9));
  assert_values(y, 0, 0, 3, 0);
  assert_ok(named_matches_out(y, x, IDS(9, 9, 9, 3), 4294967297));
  assert_values(y, 0, 0, 0, 4);
}

/* ---- Accuracy in float32 ---- */

/* A plain sum of so many is wrong in its second digit. */
enum { MANY = 10000000 };
static const double TENTH = 0.1F;

/* The elements alternate between two values. */
static vf_tensor *alternating(float even, float odd, vf_ints sizes) {
  vf_tensor **tensor = next();
  assert_ok(vf_empty(tensor, VF_FLOAT32, sizes));
  float *items = vf_data(*tensor);
  for (int64_t i = 0, count = vf_numel(*tensor); i < count; i++) items[i] = i % 2 ? odd : even;
  return *tensor;
}

static void long_sums_keep_their_digits(void **state) {
  static const int64_t widths[] = {2, MANY / 2};
  const double high = 1000.1F, low = 999.7F, centre = (high + low) / 2;
  for (int i = 0; i < COUNT_OF(widths); i++) {
    vf_tensor **total = next(), **mean = next(), **spread = next(), **columns = next();
    vf_tensor *x = alternating((float)high, (float)low, VF_INTS(MANY / widths[i], widths[i]));
    assert_ok(named_moments(total, mean, spread, columns, next(), x));
    assert_close(*total, centre * MANY);
    assert_close(*mean, centre);
    assert_close(*spread, (high - centre) * (high - centre));
    if (widths[i] == 2) assert_close(*columns, high * MANY / 2, low * MANY / 2);
    release_held(state);
  }
}

static void groups_and_summed_gradients_keep_their_digits(void **state) {
  (void)state;
  vf_tensor *x = alternating(0.1F, 0.1F, VF_INTS(MANY)),
            *ids = repeated(VF_INT64, 1, VF_INTS(MANY));
  vf_tensor **y = next(), **lanes = next(), **grad = next();
  assert_ok(named_totals(y, next(), x, ids, 2));
  assert_close(*y, 0, TENTH * MANY);
  assert_ok(named_lookup_backward(y = next(), COUNTING(2), x, ids));
  assert_close(*y, 0, TENTH * MANY);
  assert_ok(vf_view(lanes, x, VF_INTS(MANY / 10, 10)));
  assert_ok(vf_view(grad, x, VF_INTS(MANY / 10, 10, 1)));
  assert_ok(named_project_backward(next(), y = next(), *lanes, *grad, COUNTING(1, 1)));
  assert_close(*y, TENTH * TENTH * MANY);
}

/* The elements rise evenly, so each one moves the mean by less than its last digit. */
static void a_long_ramp_has_its_variance(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(MANY), **mean = next(), **spread = next(), **column = next();
  const double variance = ((double)MANY * MANY - 1) / 12;
  assert_ok(named_spreads(mean, spread, x, repeated(VF_INT64, 0, VF_INTS(MANY))));
  assert_close(*mean, (MANY - 1) / 2.0);
  assert_close(*spread, variance);
  assert_ok(vf_view(column, x, VF_INTS(MANY, 1)));
  assert_ok(named_moments(next(), mean = next(), spread = next(), next(), next(), *column));
  assert_close(*mean, (MANY - 1) / 2.0);
  assert_close(*spread, variance);
}

static void a_long_group_has_its_variance(void **state) {
  (void)state;
  vf_tensor *x = alternating(0.1F, -0.1F, VF_INTS(MANY)), **spread = next();
  assert_ok(named_spreads(next(), spread, x, repeated(VF_INT64, 0, VF_INTS(MANY))));
  assert_close(*spread, TENTH * TENTH);
  float *items = vf_data(x);
  for (int64_t i = MANY / 2; i < MANY; i++) items[i] = 3;
  assert_ok(named_spreads(next(), spread = next(), x, repeated(VF_INT64, 0, VF_INTS(MANY))));
  assert_close(*spread, TENTH * TENTH / 2 + 2.25);
}

static void a_long_window_keeps_its_digits(void **state) {
  (void)state;
  vf_tensor **sums = next(), **last = next();
  assert_ok(named_moving_sum(sums, alternating(0.1F, 0.1F, VF_INTS(MANY)), MANY));
  assert_ok(vf_select(last, *sums, VF_AXIS(0), -1));
  assert_close(*last, TENTH * MANY);
}

static void equal_elements_have_no_variance(void **state) {
  (void)state;
  static const float values[] = {0.1F, -12345.678F, 1e-30F, 3e38F};
  for (int i = 0; i < COUNT_OF(values); i++) {
    vf_tensor **spread = next();
    assert_ok(named_moments(next(), next(), spread, next(), next(),
                            alternating(values[i], values[i], VF_INTS(33, 131))));
    assert_values(*spread, 0);
    assert_ok(
        named_moving_var(spread = next(), alternating(values[i], values[i], VF_INTS(131)), 17));
    assert_same(*spread, repeated(VF_FLOAT32, 0, VF_INTS(131)));
  }
}

static void an_infinity_has_no_variance_wherever_it_lies(void **state) {
  (void)state;
  vf_tensor *y = COUNTING(5);
  assert_ok(named_moving_var_out(y, FLOATS(1, 3, INFINITY, 5, 9), 2));
  assert_values(y, 0, 1, NAN, NAN, 4);
  for (int position = 0; position < 150; position += 7) {
    vf_tensor *x = COUNTING(1, 150), **spread = next();
    ((float *)vf_data(x))[position] = INFINITY;
    assert_ok(named_moments(next(), next(), spread, next(), next(), x));
    assert_values(*spread, NAN);
  }
}

static void a_window_forgets_what_has_left_it(void **state) {
  (void)state;
  vf_tensor *y = COUNTING(9);
  assert_ok(named_moving_sum_out(y, FLOATS(1e30, 1, 2, INFINITY, 3, 4, NAN, 5, 6), 2));
  assert_values(y, 1e30F, 1e30F, 3, INFINITY, INFINITY, 7, NAN, NAN, 11);
}

static void a_window_needs_no_scratch_for_its_series(void **state) {
  (void)state;
  vf_tensor *x = alternating(1, 3, VF_INTS(100000)), *y = alternating(0, 0, VF_INTS(100000));
  start_counting_allocations(0);
  assert_ok(vf_move_mean_out(y, x, 10, 1, VF_AXIS(0)));
  assert_true(stop_counting_allocations().largest < 50000);
}

static void an_extended_range_holds_at_any_scale(void **state) {
  (void)state;
  static const double scales[] = {1e-30, 1, 1e30};
  for (int i = 0; i < COUNT_OF(scales); i++) {
    vf_tensor *x = SHAPED(VF_INTS(1, 2), 3 * scales[i], 4 * scales[i]),
              *origin = SHAPED(VF_INTS(1, 2), 0, 0);
    vf_tensor **y = next();
    assert_ok(named_distance(y, x, origin));
    assert_close(*y, 5 * scales[i]);
    assert_ok(named_distance_backward(y = next(), next(), x, SHAPED(VF_INTS(1, 1), 5), origin));
    assert_close(*y, 3, 4);
  }
}

/* ---- Products ---- */

/* Whole numbers, so that their sums are exact in any order. One in four is the lowest. */
static vf_tensor *drawn(rng *r, vf_dtype dtype, int low, int high, vf_ints sizes) {
  vf_tensor *doubles = hold(counting(VF_FLOAT64, sizes)), **tensor = next();
  double *items = vf_data(doubles);
  for (int64_t i = 0; i < vf_numel(doubles); i++)
    items[i] = one_in(r, 4) ? low : (double)rng_between(r, low, high);
  assert_ok(vf_cast(tensor, doubles, dtype));
  return *tensor;
}

static const double *doubles_of(const vf_tensor *tensor) {
  vf_tensor *doubles = hold(counting(VF_FLOAT64, vf_sizes(tensor)));
  assert_ok(vf_copy_(doubles, tensor));
  return vf_data(doubles);
}

enum { ROWS = 37, BLOCKS = 5 };

static void products_of_blocks_are_exact_with_any_scales(void **state) {
  static const vf_dtype dtypes[] = {VF_FLOAT32, VF_FLOAT16, VF_BFLOAT16, VF_INT8};
  rng r = rng_seeded(1);
  for (int i = 0; i < COUNT_OF(dtypes); i++) {
    vf_tensor *q = drawn(&r, VF_INT8, -128, 127, VF_INTS(ROWS, BLOCKS, 32));
    vf_tensor *x = drawn(&r, VF_INT8, -128, 127, VF_INTS(BLOCKS, 32));
    vf_tensor *fields = drawn(&r, dtypes[i], -3, 3, VF_INTS(ROWS, BLOCKS, 17));
    vf_tensor **scale = next(), **y = next();
    assert_ok(vf_select(scale, fields, VF_AXIS(2), 0));
    assert_ok(named_blocks(y, q, *scale, x));
    const double *qs = doubles_of(q), *xs = doubles_of(x), *scales = doubles_of(*scale);
    double sums[ROWS] = {0};
    for (int at = 0; at < ROWS * BLOCKS * 32; at++)
      sums[at / (BLOCKS * 32)] += scales[at / 32] * qs[at] * xs[at % (BLOCKS * 32)];
    check_close(*y, (numbers){.items = sums, .count = ROWS}, __LINE__);
    release_held(state);
  }
}

static void products_of_nibbles_are_exact(void **state) {
  (void)state;
  rng r = rng_seeded(2);
  vf_tensor *q = drawn(&r, VF_UINT8, 0, 255, VF_INTS(ROWS, BLOCKS, 16));
  vf_tensor *x = drawn(&r, VF_INT8, -128, 127, VF_INTS(BLOCKS, 32)), **y = next();
  assert_ok(named_nibbles(y, q, x));
  const double *qs = doubles_of(q), *xs = doubles_of(x);
  double sums[ROWS * BLOCKS] = {0};
  for (int at = 0; at < ROWS * BLOCKS * 16; at++) {
    const int byte = (int)qs[at], low = at / 16 % BLOCKS * 32 + at % 16;
    sums[at / 16] += ((byte & 15) - 8) * xs[low] + ((byte >> 4) - 8) * xs[low + 16];
  }
  check_close(*y, (numbers){.items = sums, .count = COUNT_OF(sums)}, __LINE__);
}

/* Each row has one value, and the vector has them all, in runs that fill the slots of a pair. */
static void check_all_bytes(int length) {
  vf_tensor *a = hold(counting(VF_INT8, VF_INTS(256, length)));
  vf_tensor *u = hold(counting(VF_UINT8, VF_INTS(256, length)));
  vf_tensor *b = hold(counting(VF_INT8, VF_INTS(length)));
  int8_t *as = vf_data(a), *bs = vf_data(b);
  uint8_t *us = vf_data(u);
  double plain[256] = {0}, wide[256] = {0};
  for (int at = 0; at < 256 * length; at++) {
    const int row = at / length, factor = at % length / 4 % 256 - 128;
    as[at] = (int8_t)(row - 128), us[at] = (uint8_t)row, bs[at % length] = (int8_t)factor;
    plain[row] += (row - 128) * factor;
    wide[row] += (row - 127) * factor;
  }
  vf_tensor **y[] = {next(), next(), next()};
  assert_ok(named_bytes(y[0], y[1], y[2], a, b, u));
  for (int r = 0; r < 3; r++)
    assert_memory_equal(doubles_of(*y[r]), r < 2 ? plain : wide, sizeof plain);
}

static void products_of_any_two_bytes_are_exact(void **state) {
  static const int lengths[] = {1, 16, 32, 47, 1024 + 5};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    check_all_bytes(lengths[i]);
    release_held(state);
  }
}

/* The rows go in pairs, and so do their vectors. Each has one left over. */
static void a_costly_step_takes_all_of_its_state(void **state) {
  (void)state;
  enum { STEPS = 3, CHANNELS = 5, WIDTH = 53, STATE = CHANNELS * WIDTH };
  rng r = rng_seeded(4);
  vf_tensor *x = drawn(&r, VF_FLOAT32, 0, 3, VF_INTS(STEPS, CHANNELS, WIDTH)), **y = next();
  assert_ok(named_decays(y, x));
  const double *xs = doubles_of(x);
  double expected[STEPS * STATE];
  for (int at = 0; at < STEPS * STATE; at++)
    expected[at] = exp(-xs[at]) * (at < STATE ? 1 : expected[at - STATE]) + xs[at];
  check_close(*y, (numbers){.items = expected, .count = COUNT_OF(expected)}, __LINE__);
}

/* Few rows take the matrix in several strips, and many take it in tiles. The thirds round. */
static void a_row_has_the_same_product_among_few_and_among_many(void **state) {
  (void)state;
  rng r = rng_seeded(5);
  vf_tensor *a = drawn(&r, VF_FLOAT32, -9, 9, VF_INTS(5, 261));
  vf_tensor *b = drawn(&r, VF_FLOAT32, -9, 9, VF_INTS(261, 1413)), **many = next();
  float *items = vf_data(a);
  for (int at = 0; at < 5 * 261; at++) items[at] /= 3;
  assert_ok(vf_matmul(many, a, b));
  for (int64_t rows = 1; rows <= 3; rows += 2) {
    vf_tensor **some = next(), **few = next(), **expected = next();
    assert_ok(vf_narrow(some, a, VF_AXIS(0), 0, rows));
    assert_ok(vf_narrow(expected, *many, VF_AXIS(0), 0, rows));
    assert_ok(vf_matmul(few, *some, b));
    assert_memory_equal(vf_data(*few), vf_data(*expected), (size_t)rows * 1413 * sizeof(float));
  }
}

static void check_product(const vf_tensor *product, const vf_tensor *a, const vf_tensor *b) {
  vf_tensor **columns = next(), **expected = next();
  assert_ok(vf_unsqueeze(columns, a, VF_AXIS(2)));
  assert_ok(vf_vecdot(expected, *columns, b, VF_AXES(1), false));
  assert_same(product, *expected);
}

/* The sizes pass a block of rows, a run of steps, and the longest sum that is taken by columns. */
static void products_of_matrices_are_right_across_their_panels(void **state) {
  static const int64_t sizes[][3] = {{70, 133, 37}, {3, 40, 261}, {67, 3, 18}};
  rng r = rng_seeded(3);
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    const int64_t rows = sizes[i][0], terms = sizes[i][1], columns = sizes[i][2];
    vf_tensor *a = drawn(&r, VF_FLOAT32, -9, 9, VF_INTS(rows, terms));
    vf_tensor *b = drawn(&r, VF_FLOAT32, -9, 9, VF_INTS(terms, columns));
    vf_tensor **y = next(), **grad_a = next(), **grad_b = next(), **at = next(), **bt = next();
    assert_ok(vf_matmul(y, a, b));
    check_product(*y, a, b);
    vf_tensor *grad = drawn(&r, VF_FLOAT32, -9, 9, VF_INTS(rows, columns));
    assert_ok(vf_matmul_backward(grad_a, grad_b, a, grad, b));
    assert_ok(vf_transpose_2d(at, a));
    assert_ok(vf_transpose_2d(bt, b));
    check_product(*grad_a, grad, *bt);
    check_product(*grad_b, *at, grad);
    release_held(state);
  }
}

/* ---- Limits and names ---- */

static void eight_tensors_have_eight_gradients(void **state) {
  (void)state;
  vf_tensor *g[8];
  assert_ok(named_eight_backward(g, g + 1, g + 2, g + 3, g + 4, g + 5, g + 6, g + 7, FLOATS(1, 2),
                                 FLOATS(10, 100), FLOATS(3, 4), FLOATS(5, 6), ONE(7), FLOATS(8),
                                 FLOATS(9), FLOATS(0, 0), ONE(0)));
  const numbers expected[] = {NUMBERS(30, 400), NUMBERS(10, 200), NUMBERS(70, 700), NUMBERS(650),
                              NUMBERS(990),     NUMBERS(880),     NUMBERS(100, 0),  NUMBERS(10)};
  for (int i = 0; i < COUNT_OF(g); i++)
    check_values(hold(g[i]), expected[i], 0, __FILE__, __LINE__);
}

static void a_formula_may_use_the_names_of_c(void **state) {
  (void)state;
  vf_tensor **y = next();
  assert_ok(named_clashing(y, COUNTING(2, 1, 2), SHAPED(VF_INTS(1, 2), 1, 10), 4, 2));
  assert_values(*y, 5, 23, 15, 123);
}

/* ---- Views ---- */

static void a_view_stays_within_its_base(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(6), **y = next();
  assert_ok(named_frames(y, x, 4, -2, 3, 2));
  assert_values(*y, 4, 5, 2, 3, 0, 1);
  assert_ptr_equal(vf_data(*y), (float *)vf_data(x) + 4);
  assert_fails(VF_ERR_INDEX, "6 is outside the axis t of self, whose length is 6",
               named_frames(next(), x, 1, 2, 3, 2));
  assert_fails(VF_ERR_INDEX, "-1 is outside the axis t of self",
               named_frames(next(), x, 3, -2, 3, 2));
  assert_fails(VF_ERR_SHAPE, "self has shape [], which has too few axes for [t]",
               named_frames(next(), ONE(1), 0, 1, 1, 1));
  assert_fails(VF_ERR_SHAPE, "self has size 6 along (j, k), which does not divide, since k is 4",
               named_joined(next(), COUNTING(2, 6), 4));
  assert_ok(named_frames(y = next(), x, INT64_MAX, INT64_MIN, 0, 2));
  assert_shape(*y, VF_INTS(0, 2));
}

static void a_join_is_refused_or_copied(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 4), **y = next();
  assert_fails(VF_ERR_SHAPE, "(i, k)", named_joined(next(), x, 2));
  assert_ok(named_joined_or_copied(y, x, 2));
  assert_values(*y, 0, 1, 4, 5, 2, 3, 6, 7);
  assert_ptr_not_equal(vf_data(*y), vf_data(x));
  assert_ok(named_joined_or_copied(y = next(), x, 1));
  assert_values(*y, 0, 4, 1, 5, 2, 6, 3, 7);
  assert_ptr_equal(vf_data(*y), vf_data(x));
}

static void a_view_replays_and_has_an_adjoint(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(5), **y = next(), **replayed = next(), **adjoint = next();
  vf_closure *closure;
  assert_ok(vf_record_views(x, true));
  assert_ok(named_frames(y, x, 1, 1, 2, 2));
  assert_ok(vf_closure_of(&closure, *y));
  assert_ok(vf_replay(replayed, closure, FLOATS(9, 8, 7, 6)));
  assert_ok(vf_replay_adjoint(adjoint, closure, x, SHAPED(VF_INTS(2, 2), 1, 10, 100, 1000)));
  assert_fails(VF_ERR_INDEX, "3 is outside the axis t", vf_replay(next(), closure, COUNTING(3)));
  vf_closure_release(closure);
  assert_values(*replayed, 8, 7, 7, 6);
  assert_values(*adjoint, 0, 1, 110, 1000, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(shapes_that_do_not_fit_are_named),
      TEST(a_position_outside_is_refused_before_anything_is_written),
      TEST(scratch_and_steps_have_limits),
      TEST(other_back_ends_have_the_same_limits),
      TEST(any_allocation_may_fail),
      TEST(out_may_be_the_input_that_is_subscripted),
      TEST(no_position_reads_outside_a_tensor),
      TEST(a_shift_or_a_step_may_have_any_size),
      TEST(integers_are_not_cut_to_32_bits),
      TEST(long_sums_keep_their_digits),
      TEST(groups_and_summed_gradients_keep_their_digits),
      TEST(a_long_ramp_has_its_variance),
      TEST(a_long_group_has_its_variance),
      TEST(a_long_window_keeps_its_digits),
      TEST(equal_elements_have_no_variance),
      TEST(an_infinity_has_no_variance_wherever_it_lies),
      TEST(a_window_forgets_what_has_left_it),
      TEST(a_window_needs_no_scratch_for_its_series),
      TEST(an_extended_range_holds_at_any_scale),
      TEST(products_of_blocks_are_exact_with_any_scales),
      TEST(products_of_nibbles_are_exact),
      TEST(products_of_any_two_bytes_are_exact),
      TEST(a_costly_step_takes_all_of_its_state),
      TEST(a_row_has_the_same_product_among_few_and_among_many),
      TEST(products_of_matrices_are_right_across_their_panels),
      TEST(eight_tensors_have_eight_gradients),
      TEST(a_formula_may_use_the_names_of_c),
      TEST(a_view_stays_within_its_base),
      TEST(a_join_is_refused_or_copied),
      TEST(a_view_replays_and_has_an_adjoint),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

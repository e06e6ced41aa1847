/* What only a module that stands alone has: contexts, parts, scratch and adapters. */
#include "awkward.h"
#include "graph.h"
#include "layers.h"
#include "twin.h"

#define assert_refused(status, text, context, call) \
  do {                                              \
    assert_int_equal(call, status);                 \
    assert_string_equal((context).message, text);   \
  } while (0)

enum { ROWS = 64, COLUMNS = 8192, BLOCKS = COLUMNS / RT_BLOCK };

static float samples[ROWS][COLUMNS], results[ROWS][COLUMNS], gains[COLUMNS];
static char scratch[4 << 20];

static twin_tensor matrix(void *data, int64_t rows, int64_t columns) {
  return twin_row_major(data, TWIN_FLOAT32, TWIN_INTS(rows, columns));
}

static int fill(void **state) {
  (void)state;
  rng r = rng_seeded(3);
  for (int c = 0; c < COLUMNS; c++) {
    gains[c] = (float)(1 + rng_unit(&r));
    for (int row = 0; row < ROWS; row++) {
      samples[row][c] = (float)(0.1 + rng_unit(&r)) * (rng_between(&r, 0, 1) ? 1.0F : -1.0F);
      results[row][c] = 0;
    }
  }
  return 0;
}

static int rows_written(void) {
  int count = 0;
  for (int row = 0; row < ROWS; row++) count += results[row][0] != 0;
  return count;
}

static void each_part_does_its_share(void **state) {
  (void)state;
  twin_tensor x = matrix(samples, ROWS, COLUMNS), y = matrix(results, ROWS, COLUMNS);
  for (int part = 0; part < 4; part++) {
    twin_context context = {.part = part, .parts = 4};
    assert_int_equal(twin_rms_norm(&context, &y, &x, TWIN_INTS(-1), NULL, TWIN_NONE), TWIN_OK);
    assert_int_equal(rows_written(), ROWS / 4 * (part + 1));
  }
  twin_context context = {.part = 4, .parts = 4};
  assert_refused(TWIN_ERR_ARGUMENT, "rms_norm: there is no part 4 of 4", context,
                 twin_rms_norm(&context, &y, &x, TWIN_INTS(-1), NULL, TWIN_NONE));
}

/* The library shares such a lane among its threads, and the pieces decide the rounding. */
static void one_long_lane_has_the_bits_of_the_library(void **state) {
  (void)state;
  float expected, actual = 0;
  vf_slot slots[2];
  vf_tensor *all, *mean;
  assert_ok(vf_borrow(&all, slots, VF_FLOAT32, VF_INTS(ROWS, COLUMNS), VF_NO_INTS, samples, true));
  assert_ok(vf_borrow(&mean, slots + 1, VF_FLOAT32, VF_NO_INTS, VF_NO_INTS, &expected, false));
  assert_ok(vf_mean_out(mean, all, VF_ALL_AXES, false, VF_AUTO));
  twin_tensor x = matrix(samples, ROWS, COLUMNS), y = {&actual, TWIN_FLOAT32, 0, {0}, {0}};
  for (int part = 0; part < 3; part++) {
    twin_context context = {.part = part, .parts = 3};
    assert_int_equal(twin_mean(&context, &y, &x, TWIN_ALL_AXES, false, TWIN_AUTO), TWIN_OK);
  }
  assert_memory_equal(&actual, &expected, sizeof actual);
}

static twin_status reverse_rows(twin_context *context) {
  twin_tensor x = matrix(samples, ROWS, COLUMNS), y = matrix(results, ROWS, COLUMNS);
  x.strides[1] = 0;
  x.sizes[0] = y.sizes[0] = 2;
  x.sizes[1] = y.sizes[1] = y.strides[0] = 2 * COLUMNS;
  return twin_reverse(context, &y, &x, 1, "loud");
}

static twin_status sum_a_gradient(twin_context *context) {
  static float summed[COLUMNS];
  twin_tensor x = matrix(samples, ROWS, COLUMNS), dx = matrix(results, ROWS, COLUMNS);
  twin_tensor weight = matrix(gains, 1, COLUMNS), dweight = matrix(summed, 1, COLUMNS);
  return twin_rms_norm_backward(context, &dx, &dweight, &x, &x, TWIN_INTS(1), &weight, TWIN_NONE);
}

/* Each buffer is a block of its own, so that a sanitizer would see a write beyond it. */
static void scratch_can_grow_to_what_is_wanted(void **state) {
  (void)state;
  twin_status (*const calls[])(twin_context *) = {reverse_rows, sum_a_gradient};
  for (int i = 0; i < COUNT_OF(calls); i++) {
    twin_context context = {0};
    int tries = 0;
    for (; calls[i](&context) == TWIN_ERR_NOMEM; tries++) {
      assert_non_null(strstr(context.message, "bytes of scratch, but has"));
      assert_in_range(context.scratch_wanted, context.scratch_bytes + 1, sizeof scratch);
      free(context.scratch);
      context.scratch = malloc(context.scratch_bytes = context.scratch_wanted);
    }
    assert_in_range(tries, 1, 2);
    assert_int_equal(calls[i](&context), TWIN_OK);
    free(context.scratch);
  }
}

/* Only the last lane wants scratch, by when the tiles before it have been computed. */
static void a_call_in_place_can_be_tried_again(void **state) {
  (void)state;
  twin_tensor x = matrix(results, ROWS, 1000);
  float *items = x.data, *last = items + (ROWS - 1) * 1000;
  *last = 5000;
  twin_context context = {0};
  assert_int_equal(twin_count_up(&context, &x, &x, 1), TWIN_ERR_NOMEM);
  assert_non_null(strstr(context.message, "count_up: it needs at least"));
  context.scratch = scratch;
  context.scratch_bytes = context.scratch_wanted;
  assert_int_equal(twin_count_up(&context, &x, &x, 1), TWIN_OK);
  for (int i = 0; i < ROWS * 1000; i++) assert_true(items[i] == (items + i == last ? 5001 : 1));
}

static void extended_range_works_in_place_in_parts_without_scratch(void **state) {
  (void)state;
  twin_tensor x = matrix(results, ROWS, COLUMNS);
  for (int row = 0; row < ROWS; row++)
    for (int c = 0; c < COLUMNS; c++) results[row][c] = 0x1p100F;
  for (int part = 0; part < 2; part++) {
    twin_context context = {.part = part, .parts = 2};
    assert_int_equal(twin_rms_norm(&context, &x, &x, TWIN_INTS(-1), NULL, TWIN_NONE), TWIN_OK);
    for (int row = 0; row < ROWS; row++)
      assert_true(results[row][7] == (row < ROWS / 2 * (part + 1) ? 1 : 0x1p100F));
  }
}

static void handwritten_kernels_work_and_fail_as_in_the_library(void **state) {
  (void)state;
  twin_context context = {.scratch = scratch, .scratch_bytes = COLUMNS * sizeof(float) + 64};
  twin_tensor x = matrix(samples, ROWS, COLUMNS), y = matrix(results, ROWS, COLUMNS), view;
  assert_int_equal(twin_reverse(&context, &y, &x, 1, "loud"), TWIN_OK);
  assert_true(results[ROWS - 1][0] == samples[ROWS - 1][COLUMNS - 1]);
  assert_refused(TWIN_ERR_ARGUMENT,
                 "reverse: failure is \"lewd\", but must be one of \"loud\", \"silent\"", context,
                 twin_reverse(&context, &y, &x, 1, "lewd"));

  assert_int_equal(twin_every_nth(&context, &view, &x, -1, 3), TWIN_OK);
  assert_ints(vf_ints_of(view.sizes, view.rank), VF_INTS(ROWS, COLUMNS / 3 + 1));
  assert_ints(vf_ints_of(view.strides, view.rank), VF_INTS(COLUMNS, 3));

  x = matrix(samples, 2, 2);
  y = matrix(results, 2, 2);
  samples[0][2] = NAN;
  assert_refused(TWIN_ERR_SHAPE, "reverse: [2] has NaN", context,
                 twin_reverse(&context, &y, &x, 1, "loud"));
  assert_refused(TWIN_ERR_INDEX, "reverse: the kernel failed with VF_ERR_INDEX and no message",
                 context, twin_reverse(&context, &y, &x, 1, "silent"));
  assert_int_equal(twin_reverse(NULL, &y, &x, 1, "silent"), TWIN_ERR_NOMEM);
}

static void bad_tensors_are_refused_by_name(void **state) {
  (void)state;
  twin_context c = {0};
  twin_tensor x = matrix(samples, 2, 3), y = matrix(results, 2, 3), bad = matrix(NULL, 2, 3);
  assert_refused(TWIN_ERR_ARGUMENT, "lt: other: the memory is NULL", c, twin_lt(&c, &y, &x, &bad));
  assert_refused(TWIN_ERR_ARGUMENT, "lt: result is NULL", c, twin_lt(&c, NULL, &x, &x));
  assert_refused(TWIN_ERR_ARGUMENT, "lt: self is required, but none was given", c,
                 twin_lt(&c, &y, NULL, &x));
  assert_int_equal(twin_lt_shape(&c, &y, &x, &bad), TWIN_OK);
  assert_int_equal(y.dtype, TWIN_BOOL);

  bad = twin_row_major(samples, TWIN_FLOAT32, TWIN_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1));
  assert_refused(TWIN_ERR_SHAPE, "alias: self: the rank must be in [0, 8]", c,
                 twin_alias(&c, &y, &bad));
  bad = twin_row_major(samples, TWIN_FLOAT32, TWIN_INTS(1, 1, 1, 1, 1, 1, 1, 1));
  assert_refused(TWIN_ERR_SHAPE, "unsqueeze: the view would have more than 8 axes", c,
                 twin_unsqueeze(&c, &y, &bad, 0));
  assert_int_equal(twin_as_strided(&c, &y, &x, TWIN_INTS(7), TWIN_INTS(1), TWIN_NONE),
                   TWIN_ERR_SHAPE);
  assert_int_equal(twin_unbind(&c, &y, &x, 0, -1), TWIN_ERR_INDEX);
  const twin_view_closure too_long = {.size.count = TWIN_MAX_ITEMS + 1};
  assert_int_equal(twin_view_replay(&c, &y, too_long, &x), TWIN_ERR_ARGUMENT);
}

static void an_inverse_may_write_into_its_base(void **state) {
  (void)state;
  float items[2][3] = {{1, 2, 3}, {4, 5, 6}}, nine = 9;
  twin_context c = {0};
  twin_tensor base = matrix(items, 2, 3), row = matrix(items, 1, 2);
  const twin_tensor value = {&nine, TWIN_FLOAT32, 0, {0}, {0}};
  const twin_select_closure column = {.dim = 1, .index = -1};
  assert_int_equal(twin_select_inverse(&c, &base, column, &base, &value), TWIN_OK);
  assert_memory_equal(items, ((float[]){1, 2, 9, 4, 5, 9}), sizeof items);
  assert_int_equal(twin_select(&c, &row, &base, 1, 0), TWIN_OK);
  assert_refused(TWIN_ERR_OVERLAP, "select: the memory of result and values overlaps", c,
                 twin_select_inverse(&c, &base, column, &base, &row));
}

/* ---- A runtime with a tensor of its own ---- */

static double widen_float16(uint16_t bits) {
  return ldexp(1024 + (bits & 1023), (bits >> 10) - 25);
}

static void check_block(const struct rt_block *block, const float *x) {
  float peak = 0;
  for (int i = 0; i < RT_BLOCK; i++) peak = fmaxf(peak, fabsf(x[i]));
  const float scale = peak / 127;
  assert_true(fabs(widen_float16(block->scale) / scale - 1) <= 0x1p-11 + 1e-6);
  for (int i = 0; i < RT_BLOCK; i++)
    assert_true(fabsf((float)block->values[i] - x[i] / scale) <= 0.5001F);
}

static void a_runtime_agrees_with_plain_loops(void **state) {
  (void)state;
  static struct rt_block blocks[ROWS][BLOCKS];
  static int32_t classes[ROWS];
  static float losses[ROWS];
  for (int row = 0; row < ROWS; row++) classes[row] = 100 * row;
  const struct rt_tensor x = rt_matrix(RT_F32, COLUMNS, ROWS, samples),
                         gain = rt_matrix(RT_F32, COLUMNS, 1, gains),
                         target = rt_matrix(RT_I32, ROWS, 1, classes);
  struct rt_tensor y = rt_matrix(RT_F32, COLUMNS, ROWS, results),
                   packed = rt_matrix(RT_Q8, BLOCKS, ROWS, blocks),
                   loss = rt_matrix(RT_F32, ROWS, 1, losses);
  const struct rt_node graph[] = {{RT_RMS_NORM, {&x, &gain}, &y},
                                  {RT_QUANTIZE, {&y}, &packed},
                                  {RT_CROSS_ENTROPY, {&y, &target}, &loss}};
  assert_true(rt_compute(graph, COUNT_OF(graph), 3));
  for (int row = 0; row < ROWS; row++) {
    double squares = 0, total = 0;
    for (int c = 0; c < COLUMNS; c++) squares += (double)samples[row][c] * samples[row][c];
    for (int c = 0; c < COLUMNS; c++) {
      const double expected = samples[row][c] / sqrt(squares / COLUMNS + 1e-6) * gains[c];
      assert_true(fabs(results[row][c] / expected - 1) < 1e-6);
      total += exp(expected);
    }
    assert_true(fabs(losses[row] - (log(total) - results[row][classes[row]])) < 1e-5);
    for (int b = 0; b < BLOCKS; b++) check_block(&blocks[row][b], &results[row][b * RT_BLOCK]);
  }
}

static void an_adapter_gives_shapes_and_may_refuse(void **state) {
  (void)state;
  nn_context c = {0};
  struct rt_tensor x = rt_matrix(RT_F16, 64, 5, NULL), values, scales;
  assert_int_equal(nn_quantize_shape(&c, &values, &scales, &x, -1), NN_OK);
  assert_true(values.type == RT_I8 && values.nb[1] == 64 && scales.type == RT_F16);
  assert_ints(vf_ints_of(scales.ne, RT_DIMS), VF_INTS(1, 5, 1, 1));

  x = rt_matrix(RT_Q8, 2, 5, samples);
  assert_refused(NN_ERR_UNSUPPORTED, "quantize: the adapter cannot describe self", c,
                 nn_quantize_shape(&c, &values, &scales, &x, -1));
  x = rt_matrix(RT_F32, 8, 5, samples);
  assert_int_equal(nn_unflatten(&c, &values, &x, -1, NN_INTS(2, 2, 2)), NN_ERR_UNSUPPORTED);
  assert_non_null(strstr(c.message, "the adapter cannot hold the view, which is float32[1, 1, 5,"));
}

int main(void) {
  unsetenv("VIEWFOLD_ISA"); /* which only the library would heed */
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(each_part_does_its_share, fill),
      cmocka_unit_test_setup(one_long_lane_has_the_bits_of_the_library, fill),
      cmocka_unit_test_setup(scratch_can_grow_to_what_is_wanted, fill),
      cmocka_unit_test_setup(a_call_in_place_can_be_tried_again, fill),
      cmocka_unit_test(extended_range_works_in_place_in_parts_without_scratch),
      cmocka_unit_test_setup(handwritten_kernels_work_and_fail_as_in_the_library, fill),
      cmocka_unit_test(bad_tensors_are_refused_by_name),
      cmocka_unit_test(an_inverse_may_write_into_its_base),
      cmocka_unit_test_setup(a_runtime_agrees_with_plain_loops, fill),
      cmocka_unit_test(an_adapter_gives_shapes_and_may_refuse),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

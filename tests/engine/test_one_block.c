/* Small row-major tensors skip the schedule. The same rows with gaps between them do not, and must
 * give the same bits. */
#include "support.h"

typedef vf_status op_fn(vf_tensor **result, const vf_tensor *x);

static vf_status formula(vf_tensor **result, const vf_tensor *x) {
  return vf_nanvar(result, x, VF_AXES(1), 1, false);
}

static vf_status handwritten(vf_tensor **result, const vf_tensor *x) {
  return vf_var(result, x, VF_AXES(1), 1, false);
}

static vf_status with_an_index(vf_tensor **result, const vf_tensor *x) {
  return vf_argmax(result, x, VF_AXIS(1), false);
}

static vf_status per_element(vf_tensor **result, const vf_tensor *x) {
  return vf_log_softmax(result, x, VF_AXIS(1), VF_AUTO);
}

static vf_status scan(vf_tensor **result, const vf_tensor *x) {
  return vf_cumsum(result, x, VF_AXIS(1), VF_AUTO);
}

static vf_status pointwise(vf_tensor **result, const vf_tensor *x) { return vf_mul(result, x, x); }

static void compare(const vf_tensor *spaced) {
  op_fn *const ops[] = {formula, handwritten, with_an_index, per_element, scan, pointwise};
  vf_tensor *dense, *small, *scheduled;
  assert_ok(vf_contiguous(&dense, spaced));
  for (int i = 0; i < COUNT_OF(ops); i++) {
    assert_ok(ops[i](&small, dense));
    assert_ok(ops[i](&scheduled, spaced));
    assert_same(small, scheduled);
    release_all(small, scheduled);
  }
  vf_release(dense);
}

static void one_block_gives_the_bits_of_a_schedule(void **state) {
  (void)state;
  enum { ROWS = 70, COLUMNS = 1400 };
  const vf_dtype dtypes[] = {VF_FLOAT32, VF_FLOAT64, VF_BFLOAT16};
  rng r = rng_seeded(1);
  vf_tensor *values = counting(VF_FLOAT64, VF_INTS(ROWS, COLUMNS));
  double *items = vf_data(values);
  for (int i = 0; i < ROWS * COLUMNS; i++) items[i] = rng_unit(&r) - 0.25;
  items[3 * COLUMNS + 5] = 1e25; /* its square overflows float32 */
  for (int d = 0; d < COUNT_OF(dtypes); d++) {
    vf_tensor *whole, *rows, *spaced;
    assert_ok(vf_cast(&whole, values, dtypes[d]));
    for (int trial = 0; trial < 200; trial++) {
      const int64_t height = rng_between(&r, 2, trial % 2 ? 5 : ROWS);
      const int64_t width = rng_between(&r, 2, height > 2 ? 4200 / height : COLUMNS - 1);
      assert_ok(vf_narrow(&rows, whole, VF_AXIS(0), 0, height));
      assert_ok(vf_narrow(&spaced, rows, VF_AXIS(1), 0, width));
      compare(spaced);
      release_all(rows, spaced);
    }
    vf_release(whole);
  }
  vf_release(values);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(one_block_gives_the_bits_of_a_schedule)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A pass of `any` and `all` stops once its lanes are settled, and not before. */
#include <sys/mman.h>
#include <unistd.h>

#include "formulas.h"
#include "support.h"

/* Lanes run along axis 1. The shapes have short lanes, several leaves, and parts, both along the
 * lanes and across them. */
static const int64_t shapes[][3] = {{1, 7, 1},      {37, 333, 1},   {3, 9001, 1},
                                    {1, 200003, 1}, {2, 70001, 1},  {40, 5, 1},
                                    {2, 333, 70},   {1, 1500, 133}, {1, 50001, 3}};

typedef struct lanes {
  int64_t count, length, inner;
  vf_tensor *tensor;
} lanes;

static lanes lanes_of(const int64_t *shape, float value) {
  lanes x = {shape[0] * shape[2], shape[1], shape[2], NULL};
  assert_ok(vf_empty(&x.tensor, VF_FLOAT32, vf_ints_of(shape, 3)));
  float *data = vf_data(x.tensor);
  for (int64_t i = 0; i < x.count * x.length; i++) data[i] = value;
  return x;
}

static float *element(lanes x, int64_t lane, int64_t index) {
  return (float *)vf_data(x.tensor) + (lane / x.inner * x.length + index) * x.inner +
         lane % x.inner;
}

/* Most are early, so that whole tiles settle. In odd rounds some lanes have none, which is -1. */
static int64_t draw_position(rng *r, lanes x, int round) {
  if (round % 2 && one_in(r, x.count / 2 + 2)) return -1;
  if (round % 6 < 2) return one_in(r, 2) ? 0 : x.length - 1;
  return rng_between(r, 0, round % 6 < 4 ? x.length - 1 : x.length / 20);
}

static void check_verdicts(rng *r, const int64_t *shape, int round) {
  const lanes x = lanes_of(shape, 1);
  bool late[256], positive[256];
  for (int64_t lane = 0; lane < x.count; lane++) {
    const int64_t high = draw_position(r, x, round), low = draw_position(r, x, round);
    if (high >= 0) *element(x, lane, high) = 2;
    if (low >= 0) *element(x, lane, low) = 0;
    late[lane] = high >= 5 && high != low;
    positive[lane] = low < 0;
  }
  vf_tensor *found[3], *bytes;
  assert_ok(fx_verdicts(&found[0], &found[1], x.tensor, VF_AXES(1), false));
  assert_memory_equal(vf_data(found[0]), late, (size_t)x.count);
  assert_memory_equal(vf_data(found[1]), positive, (size_t)x.count);
  assert_ok(vf_cast(&bytes, x.tensor, round < 6 ? VF_BOOL : VF_UINT16));
  assert_ok(vf_all(&found[2], bytes, VF_AXES(1), false));
  assert_same(found[2], found[1]);
  release_all(x.tensor, bytes, found[0], found[1], found[2]);
}

static void each_lane_is_read_until_every_fold_is_decided(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  for (int threads = 1; threads <= 3; threads += 2) {
    assert_ok(vf_set_threads(threads));
    for (int i = 0; i < COUNT_OF(shapes); i++)
      for (int round = 0; round < 12; round++) check_verdicts(&r, shapes[i], round);
  }
}

static void a_pass_that_keeps_values_reads_them_all(void **state) {
  (void)state;
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    const lanes x = lanes_of(shapes[i], 1);
    vf_tensor *actual, *expected;
    assert_ok(fx_exp_if_any(&actual, x.tensor, VF_AXES(1)));
    assert_ok(vf_exp(&expected, x.tensor));
    assert_same(actual, expected);
    release_all(x.tensor, actual, expected);
  }
}

/* ---- What is not read ---- */

enum { ROWS = 512, COLUMNS = 1 << 15 };

/* A matrix of float32 zeros, in which only the first bytes of the first rows can be read. */
static vf_tensor *guarded(int64_t rows, size_t bytes) {
  const size_t size = sizeof(float[ROWS][COLUMNS]), page = (size_t)sysconf(_SC_PAGESIZE);
  char *memory = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(memory, MAP_FAILED);
  for (int64_t row = 0; row < rows; row++)
    assert_int_equal(mprotect(memory + row * sizeof(float[COLUMNS]), bytes > page ? bytes : page,
                              PROT_READ | PROT_WRITE),
                     0);
  vf_tensor *x;
  assert_ok(vf_wrap(&x, VF_FLOAT32, VF_INTS(ROWS, COLUMNS), VF_NO_INTS, memory, size, 0, false,
                    NULL, NULL));
  return x;
}

static void assert_decided(vf_tensor *x, vf_axes axes, bool is_any) {
  vf_tensor *result;
  assert_ok((is_any ? vf_any : vf_all)(&result, x, axes, false));
  for (int64_t i = 0; i < vf_numel(result); i++)
    assert_int_equal(((bool *)vf_data(result))[i], is_any);
  vf_release(result);
}

static void unmap(vf_tensor *x) {
  assert_int_equal(munmap(vf_data(x), sizeof(float[ROWS][COLUMNS])), 0);
  vf_release(x);
}

static void the_first_elements_spare_the_rest(void **state) {
  (void)state;
  assert_ok(vf_set_threads(3));
  vf_tensor *starts = guarded(ROWS, 4096), *top = guarded(8, sizeof(float[COLUMNS]));
  assert_decided(starts, VF_AXES(1), false);
  assert_decided(starts, VF_ALL_AXES, false);
  assert_decided(top, VF_AXES(0), false);
  for (int64_t row = 0; row < ROWS; row++) ((float *)vf_data(starts))[row * COLUMNS] = 1;
  for (int64_t column = 0; column < COLUMNS; column++) ((float *)vf_data(top))[column] = NAN;
  assert_decided(starts, VF_AXES(1), true);
  assert_decided(starts, VF_ALL_AXES, true);
  assert_decided(top, VF_AXES(0), true);
  unmap(starts);
  unmap(top);
}

/* Other threads would start on the later parts at once. */
static void a_later_part_spares_those_after_it(void **state) {
  (void)state;
  assert_ok(vf_set_threads(1));
  vf_tensor *x = guarded(42, sizeof(float[COLUMNS]));
  ((float *)vf_data(x))[(ptrdiff_t)40 * COLUMNS + 77] = 1;
  assert_decided(x, VF_ALL_AXES, true);
  unmap(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_lane_is_read_until_every_fold_is_decided),
      cmocka_unit_test(a_pass_that_keeps_values_reads_them_all),
      cmocka_unit_test(the_first_elements_spare_the_rest),
      cmocka_unit_test(a_later_part_spares_those_after_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

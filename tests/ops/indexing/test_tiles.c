/* vf_visit_tiles, as the author of a tensor kernel uses it. */
#include <viewfold/kernel.h>

#include "awkward.h"

static uint64_t *element(vf_plane plane, int64_t row, int64_t column) {
  return (uint64_t *)(void *)plane.data + row * plane.row_stride + column * plane.column_stride;
}

/* The context is a factor for what is there already. Unless it is 1, order matters. */
static vf_status absorb(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                        int64_t columns) {
  if (rows < 1 || columns < 1) return vf_fail(call, VF_ERR_SHAPE, "the tile is empty");
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      uint64_t *total = element(planes[0], row, column);
      *total = *total * *(const uint64_t *)context + *element(planes[1], row, column);
    }
  }
  return VF_OK;
}

static vf_tensor *absorbed(const vf_tensor *x, vf_ints sizes, uint64_t factor, int threads) {
  vf_tensor *totals = NULL;
  assert_ok(vf_zeros(&totals, VF_UINT64, sizes));
  assert_ok(vf_set_threads(threads));
  assert_ok(vf_visit_tiles(NULL, (const vf_tensor *[]){totals, x}, 2, absorb, &factor));
  assert_ok(vf_set_threads(0));
  return totals;
}

static void every_element_is_visited_once_in_an_order_that_threads_keep(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  for (int serial = 0; serial < 120; serial++) {
    shape s = awkward_shape(&r, 150000);
    vf_tensor *x = awkward_tensor(&r, VF_UINT64, sizes_of(&s)), *sums = NULL;
    vf_axis axes[AWKWARD_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < s.rank; axis++) {
      if (rng_between(&r, 0, 1)) continue;
      axes[count++] = VF_AXIS(axis);
      s.sizes[axis] = 1;
    }
    assert_ok(vf_sum(&sums, x, vf_axes_of(axes, count), true, VF_AUTO));
    vf_tensor *added = absorbed(x, sizes_of(&s), 1, 3), *alone = absorbed(x, sizes_of(&s), 31, 1);
    vf_tensor *together = absorbed(x, sizes_of(&s), 31, 3);
    assert_same(added, sums);
    assert_same(together, alone);
    release_all(x, sums, added, alone, together);
  }
}

static void an_axis_that_accumulates_runs_forwards_whatever_its_stride(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_UINT64, VF_INTS(3, 2)), *backwards = NULL;
  assert_ok(vf_slice(&backwards, x, VF_AXIS(0), VF_NONE, VF_NONE, -1));
  vf_tensor *digits = absorbed(backwards, VF_INTS(2), 10, 1);
  assert_values(digits, 420, 531);
  release_all(x, backwards, digits);
}

static vf_status refuse(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                        int64_t columns) {
  (void)context, (void)rows, (void)columns;
  const uint64_t first = *element(planes[0], 0, 0);
  return first ? vf_fail(call, VF_ERR_INDEX, "a later tile") : VF_OK;
}

static void a_failure_on_any_thread_reaches_the_caller(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_UINT64, VF_INTS(200000));
  assert_fails(VF_ERR_INDEX, "a later tile",
               vf_visit_tiles(NULL, (const vf_tensor *[]){x}, 1, refuse, NULL));
  vf_release(x);
}

static void refuses_what_it_cannot_visit(void **state) {
  (void)state;
  vf_tensor *two = counting(VF_UINT64, VF_INTS(2)), *three = counting(VF_UINT64, VF_INTS(3));
  vf_tensor *away = copy_to_backend(two, "packed");
  const vf_tensor *tensors[] = {two, three, away, NULL};
  assert_fails(VF_ERR_SHAPE, "broadcast", vf_visit_tiles(NULL, tensors, 2, refuse, NULL));
  assert_fails(VF_ERR_ARGUMENT, "tensor 1 is not on the host",
               vf_visit_tiles(NULL, tensors + 1, 2, refuse, NULL));
  assert_fails(VF_ERR_ARGUMENT, "tensor 0 is", vf_visit_tiles(NULL, tensors + 3, 1, refuse, NULL));
  assert_fails(VF_ERR_ARGUMENT, "count is 9", vf_visit_tiles(NULL, tensors, 9, refuse, NULL));
  assert_fails(VF_ERR_ARGUMENT, "count is 0", vf_visit_tiles(NULL, tensors, 0, refuse, NULL));
  assert_fails(VF_ERR_ARGUMENT, "visit is NULL", vf_visit_tiles(NULL, tensors, 1, NULL, NULL));
  release_all(two, three, away);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_element_is_visited_once_in_an_order_that_threads_keep),
      cmocka_unit_test(an_axis_that_accumulates_runs_forwards_whatever_its_stride),
      cmocka_unit_test(a_failure_on_any_thread_reaches_the_caller),
      cmocka_unit_test(refuses_what_it_cannot_visit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

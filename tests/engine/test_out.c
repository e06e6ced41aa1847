/* Where results go: new tensors, `out`, in place, and over memory that is shared. */
#include "support.h"

static vf_tensor *strided(const vf_tensor *base, vf_ints sizes, vf_ints strides, int64_t offset) {
  vf_tensor *view = NULL;
  assert_ok(vf_as_strided(&view, base, sizes, strides, VF_SCALAR(offset)));
  return view;
}

static void a_failed_call_stores_no_result(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 0)), *values = x, *indices = x;
  assert_fails(VF_ERR_AXIS, "max: dim is 2, but must be in [-2, 1] for a tensor of rank 2",
               vf_max(&values, &indices, x, VF_AXIS(2), false));
  assert_fails(VF_ERR_SHAPE, "max: dim names an empty axis",
               vf_max(&values, &indices, x, VF_AXIS(1), false));
  assert_fails(VF_ERR_ARGUMENT, "indices is NULL", vf_max(&values, NULL, x, VF_AXIS(0), false));
  assert_fails(VF_ERR_AXIS, "sum: dim names axis 1 more than once",
               vf_sum(&values, x, VF_AXES(1, -1), false, VF_AUTO));
  assert_fails(VF_ERR_AXIS, "9223372036854775807",
               vf_sum(&values, x, VF_AXES(SIZE_MAX), false, VF_AUTO));
  assert_fails(VF_ERR_ARGUMENT, "sum: self is NULL",
               vf_sum(&values, NULL, VF_ALL_AXES, false, VF_AUTO));
  assert_true(values == x && indices == x);
  vf_release(x);
}

static void axes_can_be_all_none_or_flattened(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT64, VF_INTS(2, 2)), *all, *none, *index, *running;
  assert_ok(vf_sum(&all, x, VF_ALL_AXES, false, VF_AUTO));
  assert_shape(all, VF_NO_INTS);
  assert_values(all, 6);
  assert_ok(vf_sum(&none, x, VF_NO_AXES, false, VF_AUTO));
  assert_same(none, x);
  assert_ok(vf_argmax(&index, x, VF_FLATTEN, true));
  assert_shape(index, VF_INTS(1, 1));
  assert_values(index, 3);
  assert_ok(vf_cumsum(&running, x, VF_FLATTEN, VF_AUTO));
  assert_shape(running, VF_INTS(4));
  assert_values(running, 0, 1, 3, 6);
  release_all(x, all, none, index, running);
}

static void out_needs_the_shape_and_a_reachable_dtype(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT64, VF_INTS(2, 3)), *integers = counting(VF_INT64, VF_INTS(2));
  vf_tensor *halves = counting(VF_FLOAT16, VF_INTS(2));
  assert_fails(VF_ERR_SHAPE, "has shape [2], but the result has shape [2, 1]",
               vf_sum_out(halves, x, VF_AXES(1), true, VF_AUTO));
  assert_fails(VF_ERR_DTYPE, "is int64, which cannot take a float64 result",
               vf_sum_out(integers, x, VF_AXES(1), false, VF_AUTO));
  assert_values(halves, 0, 1);
  assert_values(integers, 0, 1);
  assert_ok(vf_sum_out(halves, x, VF_AXES(1), false, VF_AUTO));
  assert_values(halves, 3, 12);
  release_all(x, integers, halves);
}

static void two_results_may_interleave_but_not_meet(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(2, 3)), *room = counting(VF_INT32, VF_INTS(4));
  vf_tensor *even = strided(room, VF_INTS(2), VF_INTS(2), 0);
  vf_tensor *odd = strided(room, VF_INTS(2), VF_INTS(2), 1);
  vf_tensor *middle = strided(room, VF_INTS(2), VF_INTS(1), 1);
  assert_fails(VF_ERR_OVERLAP, "share elements",
               vf_aminmax_out(even, middle, x, VF_AXES(1), false));
  assert_ok(vf_aminmax_out(even, odd, x, VF_AXES(1), false));
  assert_values(room, 0, 2, 3, 5);
  release_all(x, room, even, odd, middle);
}

enum { ROOM = 200, MIDDLE = ROOM / 2 };

static vf_tensor *random_view(rng *r, const vf_tensor *room, vf_ints sizes) {
  int64_t strides[3];
  for (int i = 0; i < COUNT_OF(strides); i++) strides[i] = rng_between(r, -9, 9);
  return strided(room, sizes, vf_ints_of(strides, sizes.count), MIDDLE + rng_between(r, -5, 5));
}

/* `view` is of a tensor that counts up, so equal values are the same element. */
static bool repeats_an_element(const vf_tensor *view) {
  bool seen[ROOM] = {false}, repeats = false;
  double *values = values_of(view);
  for (int64_t i = 0; i < vf_numel(view); i++) {
    repeats |= seen[(int)values[i]];
    seen[(int)values[i]] = true;
  }
  free(values);
  return repeats;
}

static void exactly_the_views_that_repeat_an_element_refuse_writes(void **state) {
  (void)state;
  rng r = rng_seeded(2);
  vf_tensor *room = counting(VF_INT32, VF_INTS(ROOM));
  int refused = 0;
  for (int trial = 0; trial < 3000; trial++) {
    const vf_ints sizes = VF_INTS(rng_between(&r, 0, 4), rng_between(&r, 1, 4), 3);
    vf_tensor *view = random_view(&r, room, sizes), *same;
    assert_ok(vf_clone(&same, view));
    const bool repeats = repeats_an_element(view);
    if (repeats)
      assert_fails(VF_ERR_OVERLAP, "self overlaps itself", vf_copy_(view, same));
    else
      assert_ok(vf_copy_(view, same));
    refused += repeats;
    release_all(view, same);
  }
  assert_in_range(refused, 300, 2700);
  vf_release(room);
}

static void only_fill_writes_to_a_view_that_overlaps_itself(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT64, VF_INTS(4)), *other = counting(VF_INT64, VF_INTS(2, 2));
  vf_tensor *windows = strided(x, VF_INTS(2, 2), VF_INTS(1, 1), 0);
  assert_fails(VF_ERR_OVERLAP, "overlaps itself", vf_cumsum_(windows, VF_AXIS(0), VF_AUTO));
  assert_fails(VF_ERR_OVERLAP, "overlaps itself",
               vf_cumsum_out(windows, other, VF_AXIS(0), VF_AUTO));
  assert_values(x, 0, 1, 2, 3);
  assert_ok(vf_fill_(windows, VF_SCALAR(7)));
  assert_values(x, 7, 7, 7, 3);
  release_all(x, other, windows);
}

static vf_status copy_into(vf_tensor *out, const vf_tensor *x) { return vf_copy_(out, x); }

static vf_status scan_into(vf_tensor *out, const vf_tensor *x) {
  return vf_cumsum_out(out, x, VF_AXIS(0), VF_AUTO);
}

static vf_status fold_into(vf_tensor *out, const vf_tensor *x) {
  return vf_sum_out(out, x, VF_AXES(0), true, VF_AUTO);
}

static void out_may_overlap_the_input(void **state) {
  (void)state;
  vf_status (*const calls[])(vf_tensor *, const vf_tensor *) = {copy_into, scan_into, fold_into};
  rng r = rng_seeded(3);
  for (int trial = 0; trial < 1500; trial++) {
    const int call = trial % COUNT_OF(calls);
    const int64_t rows = rng_between(&r, 1, 5), columns = rng_between(&r, 1, 5);
    vf_tensor *room = counting(VF_FLOAT32, VF_INTS(ROOM)), *expected;
    vf_tensor *x = random_view(&r, room, VF_INTS(rows, columns));
    vf_tensor *out = random_view(&r, room, VF_INTS(calls[call] == fold_into ? 1 : rows, columns));
    assert_ok(vf_clone(&expected, out));
    if (!repeats_an_element(out)) {
      assert_ok(calls[call](expected, x));
      assert_ok(calls[call](out, x));
      assert_same(out, expected);
    }
    release_all(room, x, out, expected);
  }
}

static void two_wrappings_of_one_array_are_seen_to_overlap(void **state) {
  (void)state;
  int32_t memory[] = {1, 2, 3, 4};
  vf_slot slots[2];
  vf_tensor *forwards, *backwards;
  assert_ok(vf_borrow(&forwards, &slots[0], VF_INT32, VF_INTS(4), VF_INTS(1), memory, false));
  assert_ok(vf_borrow(&backwards, &slots[1], VF_INT32, VF_INTS(4), VF_INTS(-1), memory + 3, true));
  assert_ok(vf_copy_(forwards, backwards));
  assert_values(forwards, 4, 3, 2, 1);
}

static vf_status reduce_and_scan(void *x) {
  vf_tensor *values = NULL, *indices = NULL, *turned = NULL;
  vf_status status = vf_max(&values, &indices, x, VF_AXIS(0), false);
  if (status == VF_OK) status = vf_transpose_2d(&turned, x);
  if (status == VF_OK) status = vf_softmax_out(turned, x, VF_AXIS(1), VF_AUTO);
  release_all(values, indices, turned);
  return status;
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT16, VF_INTS(5, 5));
  assert_true(fail_each_allocation(reduce_and_scan, x) >= 4);
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_failed_call_stores_no_result),
      cmocka_unit_test(axes_can_be_all_none_or_flattened),
      cmocka_unit_test(out_needs_the_shape_and_a_reachable_dtype),
      cmocka_unit_test(two_results_may_interleave_but_not_meet),
      cmocka_unit_test(exactly_the_views_that_repeat_an_element_refuse_writes),
      cmocka_unit_test(only_fill_writes_to_a_view_that_overlaps_itself),
      cmocka_unit_test(out_may_overlap_the_input),
      cmocka_unit_test(two_wrappings_of_one_array_are_seen_to_overlap),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

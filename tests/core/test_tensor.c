/* Making tensors, asking about them, and copying them. */
#include "support.h"

static void a_new_tensor_describes_itself(void **state) {
  (void)state;
  vf_tensor *x;
  assert_ok(vf_zeros(&x, VF_INT16, VF_INTS(2, 1, 3)));
  assert_int_equal(vf_rank(x), 3);
  assert_int_equal(vf_numel(x), 6);
  assert_int_equal(vf_dtype_of(x), VF_INT16);
  assert_int_equal(vf_size(x, -1), 3);
  assert_int_equal(vf_size(x, 3), -1);
  assert_int_equal(vf_size(x, INT64_MIN), -1);
  assert_int_equal(vf_stride(x, INT64_MAX), 0);
  assert_ints(vf_strides(x), VF_INTS(3, 3, 1));
  assert_true(vf_is_contiguous(x) && !vf_is_readonly(x));
  assert_values(x, 0, 0, 0, 0, 0, 0);
  assert_ptr_equal(vf_retain(x), x);
  assert_null(vf_retain(NULL));
  release_all(x, x, NULL);
}

static void rank_0_has_one_element_and_one_axis(void **state) {
  (void)state;
  vf_tensor *x;
  vf_scalar value;
  assert_ok(vf_from_array(&x, VF_UINT64, VF_NO_INTS, &(uint64_t){UINT64_MAX}));
  assert_int_equal(vf_size(x, 0), 1);
  assert_int_equal(vf_size(x, -1), 1);
  assert_ok(vf_item(&value, x));
  assert_true(value.kind == VF_SCALAR_UINT && value.large == UINT64_MAX);
  vf_release(x);
}

static void bad_shapes_are_refused(void **state) {
  (void)state;
  const int64_t zeros[VF_MAX_RANK + 1] = {0};
  vf_tensor *x = NULL;
  assert_fails(VF_ERR_SHAPE, "vf_empty: shape [2, -1] has a negative size",
               vf_empty(&x, VF_INT8, VF_INTS(2, -1)));
  assert_fails(VF_ERR_SHAPE, "the rank is 65, but must be in [0, 64]",
               vf_empty(&x, VF_INT8, vf_ints_of(zeros, VF_MAX_RANK + 1)));
  assert_fails(VF_ERR_SHAPE, "more than 2^63 - 1", vf_zeros(&x, VF_INT8, VF_INTS(INT64_MAX, 2)));
  assert_fails(VF_ERR_NOMEM, "more bytes than memory", vf_empty(&x, VF_INT64, VF_INTS(INT64_MAX)));
  assert_fails(VF_ERR_NOMEM, "out of memory", vf_empty(&x, VF_INT8, VF_INTS(INT64_MAX)));
  assert_fails(VF_ERR_DTYPE, "dtype is 0", vf_empty(&x, VF_AUTO, VF_INTS(1)));
  assert_fails(VF_ERR_DTYPE, "dtype is 14", vf_empty(&x, (vf_dtype)14, VF_INTS(1)));
  assert_fails(VF_ERR_ARGUMENT, "data is NULL", vf_from_array(&x, VF_INT8, VF_INTS(1), NULL));
  assert_fails(VF_ERR_ARGUMENT, "result is NULL", vf_empty(NULL, VF_INT8, VF_INTS(1)));
  assert_null(x);
}

static void count_call(void *calls) { ++*(int *)calls; }

static void wrapped_memory_is_given_up_after_the_last_view(void **state) {
  (void)state;
  int32_t memory[] = {0, 1, 2, 3, 4, 5};
  int deleted = 0;
  vf_tensor *x, *row;
  assert_ok(vf_wrap(&x, VF_INT32, VF_INTS(2, 2), VF_INTS(-3, 2), memory, sizeof memory, 3, false,
                    count_call, &deleted));
  assert_ptr_equal(vf_data(x), &memory[3]);
  assert_values(x, 3, 5, 0, 2);
  assert_ok(vf_select(&row, x, VF_AXIS(0), 1));
  vf_release(x);
  assert_ok(vf_fill_(row, VF_SCALAR(9)));
  assert_memory_equal(memory, ((int32_t[]){9, 1, 9, 3, 4, 5}), sizeof memory);
  assert_int_equal(deleted, 0);
  vf_release(row);
  assert_int_equal(deleted, 1);
}

static void a_failed_wrap_calls_no_deleter(void **state) {
  (void)state;
  int32_t memory[4] = {0};
  int deleted = 0;
  vf_tensor *x = NULL;
  const struct {
    int64_t size, stride, offset;
  } outside[] = {{5, 1, 0},         {2, -1, 0},        {1, 1, 4},        {1, 1, -1},
                 {3, INT64_MAX, 0}, {2, INT64_MIN, 3}, {2, 1, INT64_MAX}};
  for (int i = 0; i < COUNT_OF(outside); i++)
    assert_fails(VF_ERR_SHAPE, "outside the storage of 4 elements",
                 vf_wrap(&x, VF_INT32, VF_INTS(outside[i].size), VF_INTS(outside[i].stride), memory,
                         sizeof memory, outside[i].offset, false, count_call, &deleted));
  assert_fails(VF_ERR_ARGUMENT, "not aligned for int32",
               vf_wrap(&x, VF_INT32, VF_INTS(1), VF_NO_INTS, (char *)memory + 1, 8, 0, false,
                       count_call, &deleted));
  assert_fails(
      VF_ERR_SHAPE, "2 strides for 1 sizes",
      vf_wrap(&x, VF_INT32, VF_INTS(1), VF_INTS(1, 1), memory, 8, 0, false, count_call, &deleted));
  start_counting_allocations(1);
  assert_fails(
      VF_ERR_NOMEM, "vf_wrap: out of memory",
      vf_wrap(&x, VF_INT32, VF_INTS(1), VF_NO_INTS, memory, 8, 0, false, count_call, &deleted));
  stop_counting_allocations();
  assert_int_equal(deleted, 0);
  assert_null(x);
}

static void read_only_memory_stays_so_through_views(void **state) {
  (void)state;
  static const float memory[] = {1, 2};
  vf_slot slot;
  vf_tensor *x, *view, *copy;
  assert_ok(vf_borrow(&x, &slot, VF_FLOAT32, VF_INTS(2), VF_NO_INTS, (void *)memory, true));
  assert_ok(vf_alias(&view, x));
  assert_ok(vf_clone(&copy, view));
  assert_fails(VF_ERR_READONLY, "fill_: self is read-only", vf_fill_(view, VF_SCALAR(0)));
  assert_fails(VF_ERR_READONLY, "read-only", vf_copy_(view, copy));
  assert_fails(VF_ERR_READONLY, "read-only", vf_cumsum_(view, VF_AXIS(0), VF_AUTO));
  assert_fails(VF_ERR_READONLY, "read-only", vf_cumsum_out(view, copy, VF_AXIS(0), VF_AUTO));
  assert_ok(vf_fill_(copy, VF_SCALAR(0)));
  release_all(view, copy);
}

static void a_fold_between_borrowed_tensors_touches_no_heap(void **state) {
  (void)state;
  float input[] = {1, 2, 3, 4, 5, 6}, output[2];
  vf_slot slots[2];
  vf_tensor *x, *sums;
  start_counting_allocations(0);
  assert_ok(vf_borrow(&x, &slots[0], VF_FLOAT32, VF_INTS(2, 3), VF_INTS(-3, 1), input + 3, true));
  assert_ok(vf_borrow(&sums, &slots[1], VF_FLOAT32, VF_INTS(2), VF_NO_INTS, output, false));
  assert_ok(vf_sum_out(sums, x, VF_AXES(1), false, VF_AUTO));
  assert_int_equal(stop_counting_allocations().calls, 0);
  assert_values(sums, 15, 6);
  assert_fails(VF_ERR_SHAPE, "span more bytes than memory can",
               vf_borrow(&x, &slots[0], VF_FLOAT32, VF_INTS(2), VF_INTS(INT64_MIN), input, true));
}

static void copies_are_made_only_when_needed(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(2, 3)), *turned, *same, *uncast, *packed, *clone;
  assert_ok(vf_transpose_2d(&turned, x));
  assert_ok(vf_contiguous(&same, x));
  assert_ok(vf_cast(&uncast, turned, VF_INT32));
  assert_ok(vf_contiguous(&packed, turned));
  assert_ok(vf_clone(&clone, x));
  assert_ptr_equal(same, x);
  assert_ptr_equal(uncast, turned);
  assert_ptr_not_equal(vf_data(clone), vf_data(x));
  assert_memory_equal(vf_data(packed), ((int32_t[]){0, 3, 1, 4, 2, 5}), 6 * sizeof(int32_t));
  release_all(x, turned, same, uncast, packed, clone);
}

static void coercing_follows_its_options(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(2)), *raised, *copy, *wide, *y = NULL;
  assert_ok(vf_coerce(&raised, x, VF_AUTO, VF_CAST_NO, VF_COPY_NEVER, 3));
  assert_shape(raised, VF_INTS(1, 1, 2));
  assert_ptr_equal(vf_data(raised), vf_data(x));
  assert_ok(vf_coerce(&copy, x, VF_INT32, VF_CAST_NO, VF_COPY_ALWAYS, 0));
  assert_ptr_not_equal(vf_data(copy), vf_data(x));
  assert_ok(vf_coerce(&wide, x, VF_FLOAT64, VF_CAST_SAFE, VF_COPY_IF_NEEDED, 0));
  assert_int_equal(vf_dtype_of(wide), VF_FLOAT64);
  assert_fails(VF_ERR_DTYPE, "\"safe\" does not allow a cast from int32 to float32",
               vf_coerce(&y, x, VF_FLOAT32, VF_CAST_SAFE, VF_COPY_IF_NEEDED, 0));
  assert_fails(VF_ERR_ARGUMENT, "needs a copy",
               vf_coerce(&y, x, VF_INT64, VF_CAST_SAFE, VF_COPY_NEVER, 0));
  assert_fails(VF_ERR_ARGUMENT, "ndmin is 65",
               vf_coerce(&y, x, VF_AUTO, VF_CAST_SAFE, VF_COPY_NEVER, 65));
  release_all(x, raised, copy, wide);
}

static void copy_broadcasts_and_converts(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT8, VF_INTS(2, 2));
  vf_tensor *column = tensor_of(VF_FLOAT64, VF_INTS(2, 1), 7.9, -1.5);
  assert_ok(vf_copy_(x, column));
  assert_values(x, 7, 7, -1, -1);
  assert_fails(VF_ERR_SHAPE, "[2, 2], which does not broadcast to [2, 1]", vf_copy_(column, x));
  release_all(x, column);
}

static void a_number_must_fit_its_tensor(void **state) {
  (void)state;
  const struct {
    vf_dtype dtype;
    vf_scalar fits, too_far;
  } cases[] = {{VF_INT8, VF_SCALAR(-128), VF_SCALAR(-129)},
               {VF_UINT8, VF_SCALAR(255.5), VF_SCALAR(256.0)},
               {VF_UINT64, VF_SCALAR(UINT64_MAX), VF_SCALAR(-1)},
               {VF_INT64, VF_SCALAR(INT64_MAX), VF_SCALAR(UINT64_MAX)},
               {VF_INT64, VF_SCALAR(-0x1p63), VF_SCALAR(0x1p63)},
               {VF_INT32, VF_SCALAR(0), VF_SCALAR(NAN)},
               {VF_FLOAT16, VF_SCALAR(INFINITY), VF_SCALAR(65520)},
               {VF_FLOAT32, VF_SCALAR(NAN), VF_SCALAR(1e39)}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    vf_tensor *x = counting(cases[i].dtype, VF_INTS(2));
    assert_fails(VF_ERR_DTYPE, "which does not fit", vf_fill_(x, cases[i].too_far));
    assert_fails(VF_ERR_ARGUMENT, "value is None", vf_fill_(x, VF_NONE));
    assert_values(x, 0, 1);
    assert_ok(vf_fill_(x, cases[i].fits));
    vf_release(x);
  }
}

static void reading_out_checks_the_room(void **state) {
  (void)state;
  int32_t buffer[3];
  vf_scalar value;
  vf_tensor *x = counting(VF_INT32, VF_INTS(3)), *empty = counting(VF_INT32, VF_INTS(0));
  assert_fails(VF_ERR_ARGUMENT, "11 bytes cannot hold int32[3]", vf_to_array(x, buffer, 11));
  assert_fails(VF_ERR_SHAPE, "has 3 elements, but must have one", vf_item(&value, x));
  assert_ok(vf_to_array(empty, NULL, 0));
  release_all(x, empty);
}

static vf_status make_and_copy(void *context) {
  (void)context;
  vf_tensor *x = NULL, *coerced = NULL, *scalar = NULL, *turned = NULL;
  vf_status status = vf_zeros(&x, VF_INT8, VF_INTS(3, 3));
  if (status == VF_OK) status = vf_coerce(&coerced, x, VF_INT16, VF_CAST_SAFE, VF_COPY_ALWAYS, 4);
  if (status == VF_OK) status = vf_from_scalar(&scalar, VF_SCALAR(2), x);
  if (status == VF_OK) status = vf_transpose_2d(&turned, x);
  if (status == VF_OK) status = vf_copy_(x, turned);
  release_all(x, coerced, scalar, turned);
  return status;
}

static bool lies_in_root(const vf_tensor *view, const vf_tensor *root) {
  return (uintptr_t)view > (uintptr_t)root && (uintptr_t)view < (uintptr_t)vf_data(root);
}

static void one_view_at_a_time_lies_in_its_root(void **state) {
  (void)state;
  vf_tensor *x, *first, *second, *third;
  assert_ok(vf_from_array(&x, VF_INT32, VF_INTS(2, 2), (int32_t[]){1, 2, 3, 4}));
  assert_ok(vf_unsqueeze(&first, x, VF_AXIS(0)));
  assert_ok(vf_transpose_2d(&second, x));
  assert_true(lies_in_root(first, x) && !lies_in_root(second, x));
  release_all(first, second, NULL);
  assert_ok(vf_view(&first, x, VF_INTS(1, 1, 2, 2)));
  assert_false(lies_in_root(first, x));
  vf_release(first);
  assert_ok(vf_transpose_2d(&first, x));
  assert_true(lies_in_root(first, x));

  /* The root's count is 1 again, but that reference is the first view's. */
  vf_release(x);
  assert_ok(vf_select(&second, first, VF_AXIS(0), 1));
  assert_values(first, 1, 3, 2, 4);
  vf_release(first);
  assert_ok(vf_view(&third, second, VF_INTS(1, 2)));
  assert_values(second, 2, 4);
  assert_values(third, 2, 4);
  release_all(second, third, NULL);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  assert_true(fail_each_allocation(make_and_copy, NULL) >= 7);
}

static void asking_about_null_is_safe(void **state) {
  (void)state;
  assert_int_equal(vf_rank(NULL), 0);
  assert_int_equal(vf_numel(NULL), 0);
  assert_int_equal(vf_size(NULL, 0), -1);
  assert_int_equal(vf_stride(NULL, 0), 0);
  assert_ints(vf_sizes(NULL), VF_NO_INTS);
  assert_ints(vf_strides(NULL), VF_NO_INTS);
  assert_int_equal(vf_storage_offset(NULL), 0);
  assert_int_equal(vf_dtype_of(NULL), VF_AUTO);
  assert_false(vf_is_contiguous(NULL));
  assert_false(vf_is_readonly(NULL));
  assert_null(vf_data(NULL));
}

static void statuses_have_names(void **state) {
  (void)state;
  assert_string_equal(vf_status_name(VF_OK), "VF_OK");
  assert_string_equal(vf_status_name(VF_ERR_BACKEND), "VF_ERR_BACKEND");
  assert_null(vf_status_name((vf_status)16));
  assert_null(vf_status_name((vf_status)-1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_new_tensor_describes_itself),
      cmocka_unit_test(rank_0_has_one_element_and_one_axis),
      cmocka_unit_test(bad_shapes_are_refused),
      cmocka_unit_test(wrapped_memory_is_given_up_after_the_last_view),
      cmocka_unit_test(a_failed_wrap_calls_no_deleter),
      cmocka_unit_test(read_only_memory_stays_so_through_views),
      cmocka_unit_test(a_fold_between_borrowed_tensors_touches_no_heap),
      cmocka_unit_test(copies_are_made_only_when_needed),
      cmocka_unit_test(coercing_follows_its_options),
      cmocka_unit_test(copy_broadcasts_and_converts),
      cmocka_unit_test(a_number_must_fit_its_tensor),
      cmocka_unit_test(reading_out_checks_the_room),
      cmocka_unit_test(one_view_at_a_time_lies_in_its_root),
      cmocka_unit_test(each_allocation_may_fail),
      cmocka_unit_test(asking_about_null_is_safe),
      cmocka_unit_test(statuses_have_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

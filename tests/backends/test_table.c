/* The functions of <viewfold/backend.h>, and what they refuse. */
#include "mock.h"

static void built_in_back_ends_are_found_by_name(void **state) {
  (void)state;
  static const char *const names[] = {"host", "packed", "meta", "sparse"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    vf_tensor *x = onto(built_in(names[i]), counting(VF_INT8, VF_INTS(2))), *same;
    assert_string_equal(vf_backend_name(vf_backend_of(x)), names[i]);
    assert_int_equal(vf_data(x) != NULL, i == 0);
    assert_ok(vf_to_backend(&same, x, built_in(names[i])));
    assert_ptr_equal(same, x);
    vf_backend_release(built_in(names[i]));
    assert_ok(vf_backend_sync(built_in(names[i])));
    release_all(x, same);
  }
  vf_backend *backend = NULL;
  assert_fails(VF_ERR_ARGUMENT, "name is \"cuda\", but must be \"host\", \"packed\"",
               vf_find_backend(&backend, "cuda"));
  assert_null(vf_backend_of(NULL));
  assert_null(vf_backend_name(NULL));
  vf_backend_release(NULL);
}

static void an_incomplete_table_is_refused(void **state) {
  (void)state;
  mock m;
  vf_backend_table table = mock_table(&m, FOUR_FUNCTIONS);
  table.download = NULL;
  assert_fails(VF_ERR_ARGUMENT, "vf_backend_new: the table has no download",
               vf_backend_new(&m.backend, &table));
  table.name = "";
  assert_fails(VF_ERR_ARGUMENT, "the table has no name", vf_backend_new(&m.backend, &table));
  table.size = 0;
  assert_fails(VF_ERR_ARGUMENT, "the table's size is 0", vf_backend_new(&m.backend, &table));
  assert_null(m.backend);
  assert_int_equal(m.destroyed, 0);
}

static void only_a_back_end_with_a_table_takes_kernels_and_buffers(void **state) {
  (void)state;
  vf_tensor *x = NULL;
  assert_fails(VF_ERR_UNSUPPORTED, "sum: backend is host, but must be one with a vf_backend_table",
               vf_backend_set_sum(built_in("host"), NULL));
  assert_fails(VF_ERR_ARGUMENT, "backend is NULL", vf_backend_set_sum(NULL, NULL));
  assert_fails(VF_ERR_UNSUPPORTED, "backend is meta",
               vf_adopt_buffer(&x, built_in("meta"), VF_INT8, VF_INTS(1), NULL));
  assert_fails(VF_ERR_UNSUPPORTED, "backend is sparse", vf_backend_check(built_in("sparse")));
  assert_fails(VF_ERR_UNSUPPORTED, "backend is host",
               vf_backend_forbid_fallbacks(built_in("host"), true));
  assert_fails(VF_ERR_UNSUPPORTED, "values: a view without a geometry",
               vf_backend_set_values(built_in("packed"), NULL, NULL));
}

static void tensors_keep_their_back_end_alive(void **state) {
  (void)state;
  mock m;
  char name[] = "mine";
  vf_backend_table table = mock_table(&m, FOUR_FUNCTIONS);
  table.name = name;
  mock_start_with(&m, &table);
  name[0] = 'w';
  vf_tensor *base = onto(m.backend, counting(VF_INT8, VF_INTS(3))), *view;
  assert_ok(vf_select(&view, base, VF_AXIS(0), 2));
  vf_backend_release(m.backend);
  vf_release(base);
  assert_string_equal(vf_backend_name(vf_backend_of(view)), "mine");
  assert_values(view, 2);
  assert_int_equal(m.destroyed, 0);
  vf_release(view);
  assert_int_equal(m.destroyed, 1);
}

static void tensors_on_two_back_ends_are_refused(void **state) {
  (void)state;
  vf_tensor *host = counting(VF_INT8, VF_INTS(2)),
            *packed = onto(built_in("packed"), counting(VF_INT8, VF_INTS(2))), *sum = NULL;
  assert_fails(VF_ERR_BACKEND,
               "add: other is on packed, but self is on host: move one of them with vf_to_backend",
               vf_add(&sum, host, packed));
  assert_fails(VF_ERR_BACKEND, "out is on host, but self is on packed",
               vf_add_out(host, packed, packed));
  assert_fails(VF_ERR_BACKEND, "copy_: source is on packed, but self is on host",
               vf_copy_(host, packed));
  assert_fails(VF_ERR_BACKEND, "copy_: source is on host, but self is on packed",
               vf_copy_(packed, host));
  assert_null(sum);
  release_all(host, packed);
}

static void fallbacks_are_counted_and_can_be_forbidden(void **state) {
  (void)state;
  mock m;
  mock_start(&m, ALL_FEATURES);
  vf_tensor *x = onto(m.backend, counting(VF_INT64, VF_INTS(3))), *results[4] = {NULL},
            *refused = NULL;
  assert_ok(vf_neg(&results[0], x));
  assert_ok(vf_add(&results[1], x, x));
  assert_int_equal(vf_backend_fallbacks(m.backend, stock_op("add")), 0);
  assert_ok(vf_add(&results[2], x, x));
  assert_int_equal(vf_backend_fallbacks(m.backend, stock_op("add")), 1);
  assert_int_equal(vf_backend_fallbacks(m.backend, stock_op("neg")), 1);
  assert_int_equal(vf_backend_fallbacks(m.backend, stock_op("sum")), 0);
  assert_same(results[2], results[1]);
  assert_ptr_equal(vf_backend_of(results[2]), m.backend);

  assert_ok(vf_backend_forbid_fallbacks(m.backend, true));
  assert_fails(
      VF_ERR_UNSUPPORTED,
      "neg: mock has no native kernel for this op, and fallbacks to the host are forbidden",
      vf_neg(&refused, x));
  m.features &= ~DECLINING;
  assert_ok(vf_add_out(x, x, x));
  m.features |= DECLINING;
  m.chances = 1;
  assert_fails(VF_ERR_UNSUPPORTED, "add: mock declined this call", vf_add_out(x, x, x));
  assert_values(x, 0, 2, 4);
  assert_int_equal(vf_backend_fallbacks(m.backend, NULL), 2);

  assert_ok(vf_backend_forbid_fallbacks(m.backend, false));
  assert_ok(vf_neg(&results[3], x));
  assert_int_equal(vf_backend_fallbacks(built_in("host"), NULL), 0);
  release_each(results, COUNT_OF(results));
  vf_release(x);
  mock_stop(&m);
}

static void empty_tensors_never_reach_the_table(void **state) {
  (void)state;
  mock m;
  mock_start(&m, WITH_GATHER | WITH_NATIVES);
  assert_ok(vf_backend_forbid_fallbacks(m.backend, true));
  vf_tensor *x = onto(m.backend, counting(VF_INT64, VF_INTS(0, 3))), *view, *scanned, *copy, *sums;
  assert_ok(vf_transpose(&view, x, VF_AXIS(0), VF_AXIS(1)));
  assert_ok(vf_cumsum(&scanned, view, VF_AXIS(0), VF_AUTO));
  assert_ok(vf_clone(&copy, view));
  assert_ok(vf_copy_(view, copy));
  assert_int_equal(m.seen.calls, 0);
  assert_ok(vf_sum(&sums, x, VF_AXES(0), false, VF_AUTO));
  assert_values(sums, 0, 0, 0);
  release_all(x, view, scanned, copy, sums);
  mock_stop(&m);
}

static vf_status fail_silently(vf_call *call, void *context, const vf_buffer *result,
                               const vf_buffer *self) {
  (void)call, (void)context, (void)result, (void)self;
  return VF_ERR_IO;
}

static void a_failure_is_the_back_ends_whatever_its_status(void **state) {
  (void)state;
  mock m;
  mock_start(&m, FOUR_FUNCTIONS);
  vf_tensor *x = onto(m.backend, counting(VF_INT64, VF_INTS(2))), *y = NULL;
  assert_ok(vf_backend_set_neg(m.backend, fail_silently));
  assert_fails(VF_ERR_BACKEND, "neg: mock: the kernel failed with VF_ERR_IO and no message",
               vf_neg(&y, x));
  assert_ok(vf_backend_set_neg(m.backend, NULL));
  assert_ok(vf_neg(&y, x));
  assert_values(y, 0, -1);
  release_all(x, y);
  mock_stop(&m);
}

static void a_buffer_is_handed_back_and_adopted(void **state) {
  (void)state;
  mock m;
  mock_start(&m, WITH_GATHER);
  vf_tensor *x = onto(m.backend, counting(VF_INT16, VF_INTS(6))), *view;
  void *handle = NULL;
  assert_ok(vf_select(&view, x, VF_AXIS(0), 1));
  assert_ok(vf_fill_(view, VF_SCALAR(9)));
  assert_fails(VF_ERR_ARGUMENT, "the tensor is a view", vf_hand_back_buffer(&handle, view));
  assert_fails(VF_ERR_ARGUMENT, "the tensor is still in use", vf_hand_back_buffer(&handle, x));
  vf_release(view);
  m.failing = m.seen.calls + 1;
  assert_fails(VF_ERR_BACKEND, "the cable fell out", vf_hand_back_buffer(&handle, x));
  assert_null(handle);
  m.failing = 0;
  assert_ok(vf_hand_back_buffer(&handle, x));
  assert_int_equal(m.seen.syncs, 1);

  forget_traffic(&m);
  assert_fails(VF_ERR_SHAPE, "negative size",
               vf_adopt_buffer(&x, m.backend, VF_INT16, VF_INTS(-6), handle));
  assert_int_equal(m.buffers, 1);
  assert_ok(vf_adopt_buffer(&x, m.backend, VF_INT16, VF_INTS(2, 3), handle));
  assert_int_equal(m.seen.calls, 0);
  assert_values(x, 0, 9, 2, 3, 4, 5);
  vf_release(x);
  mock_stop(&m);
}

static void packed_adopts_a_tensor_on_the_host(void **state) {
  (void)state;
  vf_tensor *memory = counting(VF_INT16, VF_INTS(4)), *x;
  assert_ok(vf_adopt_buffer(&x, built_in("packed"), VF_INT16, VF_INTS(2, 2), vf_retain(memory)));
  assert_ok(vf_cumsum_(x, VF_AXIS(0), VF_AUTO));
  vf_release(x);
  assert_values(memory, 0, 1, 2, 4);
  vf_release(memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(built_in_back_ends_are_found_by_name),
      cmocka_unit_test(an_incomplete_table_is_refused),
      cmocka_unit_test(only_a_back_end_with_a_table_takes_kernels_and_buffers),
      cmocka_unit_test(tensors_keep_their_back_end_alive),
      cmocka_unit_test(tensors_on_two_back_ends_are_refused),
      cmocka_unit_test(fallbacks_are_counted_and_can_be_forbidden),
      cmocka_unit_test(empty_tensors_never_reach_the_table),
      cmocka_unit_test(a_failure_is_the_back_ends_whatever_its_status),
      cmocka_unit_test(a_buffer_is_handed_back_and_adopted),
      cmocka_unit_test(packed_adopts_a_tensor_on_the_host),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

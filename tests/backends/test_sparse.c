/* Sparse tensors and their one view. */
#include "awkward.h"
#include "calls.h"

static vf_tensor *example(void) {
  return onto(built_in("sparse"), tensor_of(VF_FLOAT32, VF_INTS(2, 3), 0, 5, 0, 7, 0, 9));
}

static void any_tensor_survives_the_round_trip(void **state) {
  (void)state;
  rng r = rng_seeded(2);
  for (int i = 0; i < 200; i++) {
    const shape s = awkward_shape(&r, 200);
    vf_tensor *dense = awkward_values(&r, awkward_dtype(&r), sizes_of(&s)), *indices, *values,
              *rebuilt;
    vf_tensor *sparse = onto(built_in("sparse"),
                             onto(built_in(i % 2 ? "packed" : "host"), awkward_layout(&r, dense)));
    assert_ok(vf_sparse_indices(&indices, sparse));
    assert_ok(vf_values(&values, sparse));
    assert_ok(vf_sparse_coo(&rebuilt, sizes_of(&s), indices, values));
    rebuilt = onto(built_in(i % 3 ? "host" : "packed"), rebuilt);
    assert_same(rebuilt, dense);
    release_all(dense, sparse, indices, values, rebuilt);
  }
}

static void values_is_a_view(void **state) {
  (void)state;
  vf_tensor *sparse = example(), *indices, *values, *last, *copy;
  assert_ok(vf_sparse_indices(&indices, sparse));
  assert_shape(indices, VF_INTS(2, 3));
  assert_values(indices, 0, 1, 1, 1, 0, 2);
  assert_ok(vf_values(&values, sparse));
  assert_ok(vf_select(&last, values, VF_AXIS(0), -1));
  assert_ok(vf_clone(&copy, sparse));
  assert_ptr_equal(vf_base_of(last), sparse);

  assert_ok(vf_cumsum_(values, VF_AXIS(0), VF_AUTO));
  assert_values(sparse, 0, 5, 0, 12, 0, 21);
  assert_values(copy, 0, 5, 0, 7, 0, 9);
  release_all(sparse, indices, values, copy);
  assert_values(last, 21);
  vf_release(last);
}

static vf_closure *closure_of_later_values(void) {
  vf_tensor *sparse = example(), *values, *later;
  vf_closure *closure;
  assert_ok(vf_values(&values, sparse));
  assert_ok(vf_slice(&later, values, VF_AXIS(0), VF_SCALAR(1), VF_NONE, 1));
  assert_ok(vf_closure_of(&closure, later));
  release_all(sparse, values, later);
  return closure;
}

static void its_closure_replays_on_another_sparse_tensor(void **state) {
  (void)state;
  vf_closure *closure = closure_of_later_values();
  char text[80];
  vf_closure_format(closure, text, sizeof text);
  assert_string_equal(text, "values().slice(dim=0, start=1, end=None, step=1)");

  vf_tensor *dense = tensor_of(VF_INT8, VF_INTS(5), 1, 2, 0, 3, 4),
            *other = onto(built_in("sparse"), vf_retain(dense));
  vf_tensor *fresh = tensor_of(VF_INT8, VF_INTS(3), -2, -3, -4), *replayed, *inverted, *sums;
  assert_fails(VF_ERR_UNSUPPORTED, "values: this view has no geometry",
               vf_replay(&replayed, closure, dense));
  assert_ok(vf_replay(&replayed, closure, other));
  assert_values(replayed, 2, 3, 4);
  assert_ok(vf_replay_inverse(&inverted, closure, other, fresh));
  assert_ptr_equal(vf_backend_of(inverted), built_in("sparse"));
  assert_values(inverted, 1, -2, 0, -3, -4);
  assert_ok(vf_replay_adjoint(&sums, closure, other, fresh));
  assert_ptr_equal(vf_backend_of(sums), built_in("sparse"));
  assert_values(sums, 0, -2, 0, -3, -4);
  assert_same(other, dense);
  release_all(dense, other, fresh, replayed, inverted, sums);
  vf_closure_release(closure);
}

static void check_refused(const vf_op *op, void *context) {
  (void)context;
  vf_sample sample, moved;
  outcome results;
  assert_ok(vf_engine_sample(&sample, op, 1, false));
  move_sample(&moved, &sample, built_in("sparse"));
  assert_fails(VF_ERR_UNSUPPORTED, "a sparse tensor has only the view values: make it dense",
               run_sample(&results, &moved));
  vf_engine_release_sample(&moved);
  vf_engine_release_sample(&sample);
}

static void everything_else_is_refused(void **state) {
  (void)state;
  for_each_op(check_refused, NULL);
  vf_tensor *sparse = example();
  assert_fails(VF_ERR_UNSUPPORTED, "fill_: a sparse tensor has only",
               vf_fill_(sparse, VF_SCALAR(1)));
  vf_release(sparse);
}

static void a_huge_one_needs_room_only_for_its_values(void **state) {
  (void)state;
  const int64_t side = 1000000000;
  vf_tensor *indices = tensor_of(VF_INT64, VF_INTS(2, 2), 5, 999999999, 7, 999999998),
            *values = tensor_of(VF_INT8, VF_INTS(2), 1, 2);
  vf_tensor *huge, *wide, *read;
  assert_ok(vf_sparse_coo(&huge, VF_INTS(side, side), indices, values));
  assert_ok(vf_cast(&wide, huge, VF_FLOAT32));
  assert_ok(vf_sparse_indices(&read, wide));
  assert_same(read, indices);
  release_all(indices, values, huge, wide, read);
}

static void bad_coordinates_are_refused(void **state) {
  (void)state;
  vf_tensor *indices = tensor_of(VF_INT64, VF_INTS(2, 2), 1, 1, 2, 2),
            *values = counting(VF_INT8, VF_INTS(2)), *x = NULL;
  assert_fails(VF_ERR_INDEX, "column 1 of indices does not come after column 0",
               vf_sparse_coo(&x, VF_INTS(3, 3), indices, values));
  assert_fails(VF_ERR_INDEX, "indices[1, 0] is 2, but must be in [0, 2)",
               vf_sparse_coo(&x, VF_INTS(3, 2), indices, values));
  assert_fails(VF_ERR_SHAPE, "indices has shape [2, 2], but must have [1, 2]",
               vf_sparse_coo(&x, VF_INTS(9), indices, values));
  assert_fails(VF_ERR_SHAPE, "values has shape [2, 2], but must be 1-D",
               vf_sparse_coo(&x, VF_INTS(3, 3), indices, indices));
  assert_fails(VF_ERR_DTYPE, "indices is int8, but must be int64",
               vf_sparse_coo(&x, VF_INTS(3), values, values));
  assert_fails(VF_ERR_SHAPE, "more than 2^63 - 1 elements",
               vf_sparse_coo(&x, VF_INTS(INT64_MAX, 3), indices, values));
  assert_fails(VF_ERR_UNSUPPORTED, "self is on host, but must be sparse",
               vf_sparse_indices(&x, values));
  assert_null(x);
  release_all(indices, values);
}

static vf_status use_everything(void *dense) {
  vf_tensor *made[7] = {NULL};
  vf_closure *closure = NULL;
  vf_status status = vf_to_backend(&made[0], dense, built_in("sparse"));
  if (status == VF_OK) status = vf_values(&made[1], made[0]);
  if (status == VF_OK) status = vf_sparse_indices(&made[2], made[0]);
  if (status == VF_OK) status = vf_sparse_coo(&made[3], vf_sizes(dense), made[2], made[1]);
  if (status == VF_OK) status = vf_closure_of(&closure, made[1]);
  if (status == VF_OK) status = vf_replay_inverse(&made[4], closure, made[3], made[1]);
  if (status == VF_OK) status = vf_to_backend(&made[5], made[4], built_in("packed"));
  if (status == VF_OK) status = vf_empty_on(&made[6], built_in("sparse"), VF_INT8, VF_INTS(4));
  vf_closure_release(closure);
  release_each(made, COUNT_OF(made));
  return status;
}

static void want_of_memory_leaks_nothing(void **state) {
  (void)state;
  vf_tensor *dense = counting(VF_INT32, VF_INTS(2, 2));
  assert_true(fail_each_allocation(use_everything, dense) > 10);
  vf_release(dense);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_tensor_survives_the_round_trip),
      cmocka_unit_test(values_is_a_view),
      cmocka_unit_test(its_closure_replays_on_another_sparse_tensor),
      cmocka_unit_test(everything_else_is_refused),
      cmocka_unit_test(a_huge_one_needs_room_only_for_its_values),
      cmocka_unit_test(bad_coordinates_are_refused),
      cmocka_unit_test(want_of_memory_leaks_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

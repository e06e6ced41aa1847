/* What views cost on a device, in calls and in bytes. */
#include <pthread.h>

#include "mock.h"

static int64_t passes(const mock *m) { return m->seen.gathers + m->seen.forwards; }

static void read_all(const vf_tensor *tensor) {
  const size_t bytes = (size_t)vf_numel(tensor) * vf_dtype_size(vf_dtype_of(tensor));
  void *elements = malloc(bytes);
  assert_ok(vf_to_array(tensor, elements, bytes));
  free(elements);
}

/* Transposes and reverses in turn, so that eight steps lead back to the base. */
static vf_tensor *chain(const vf_tensor *base, int64_t steps) {
  vf_tensor *view = vf_retain(base);
  for (int64_t i = 0; i < steps && view; i++) {
    vf_tensor *parent = view;
    const vf_status status = i % 2 ? vf_slice(&view, parent, VF_AXIS(0), VF_NONE, VF_NONE, -1)
                                   : vf_transpose(&view, parent, VF_AXIS(0), VF_AXIS(1));
    vf_release(parent);
    if (status != VF_OK) view = NULL;
  }
  return view;
}

static void a_chain_is_read_in_one_pass_and_then_not_again(void **state) {
  (void)state;
  enum { BYTES = 40 * 50 * 4 };
  vf_tensor *on_host = counting(VF_FLOAT32, VF_INTS(40, 50)), *expected = chain(on_host, 100);
  for (int features = FOUR_FUNCTIONS; features < DECLINING; features++) {
    mock m;
    mock_start(&m, features);
    vf_tensor *base = onto(m.backend, vf_retain(on_host));
    forget_traffic(&m);
    vf_tensor *view = chain(base, 100);
    assert_int_equal(m.seen.calls, 0);

    read_all(view);
    assert_in_range(passes(&m), 0, 1);
    assert_in_range(m.seen.moved, 0, BYTES);
    assert_int_equal(m.seen.downloads, 1);
    assert_int_equal(m.seen.transferred, BYTES);

    forget_traffic(&m);
    read_all(view);
    assert_int_equal(m.seen.calls, 0);
    assert_same(view, expected);

    assert_ok(vf_fill_(base, VF_SCALAR(7)));
    forget_traffic(&m);
    read_all(view);
    assert_int_equal(m.seen.transferred, BYTES);
    release_all(view, base);
    mock_stop(&m);
  }
  release_all(on_host, expected);
}

static void a_native_op_materialises_its_input_once(void **state) {
  (void)state;
  mock m;
  mock_start(&m, WITH_GATHER | WITH_NATIVES);
  vf_tensor *base = onto(m.backend, counting(VF_INT64, VF_INTS(2, 2))), *view = chain(base, 100),
            *first, *second;
  forget_traffic(&m);
  assert_ok(vf_cumsum(&first, view, VF_AXIS(0), VF_AUTO));
  assert_ok(vf_cumsum(&second, view, VF_AXIS(1), VF_AUTO));
  assert_int_equal(passes(&m), 1);
  assert_int_equal(m.seen.transferred, 0);
  assert_values(first, 3, 2, 4, 2);
  assert_values(second, 3, 5, 1, 1);
  release_all(base, view, first, second);
  mock_stop(&m);
}

static void native_steps_run_through_their_kernels_and_the_others_fold(void **state) {
  (void)state;
  mock m;
  mock_start(&m, WITH_GATHER | WITH_NATIVES);
  vf_tensor *base = onto(m.backend, counting(VF_INT32, VF_INTS(2, 2, 3))), *v[5];
  assert_ok(vf_select(&v[0], base, VF_AXIS(0), 1));
  assert_ok(vf_unsqueeze(&v[1], v[0], VF_AXIS(0)));
  assert_ok(vf_transpose(&v[2], v[1], VF_AXIS(1), VF_AXIS(-1)));
  assert_ok(vf_squeeze(&v[3], v[2]));
  assert_ok(vf_diagonal(&v[4], v[3], -1, VF_AXIS(0), VF_AXIS(1)));
  forget_traffic(&m);
  read_all(v[4]);
  assert_int_equal(m.seen.forwards, 1);
  assert_int_equal(m.seen.gathers, 2);
  assert_values(v[4], 7, 11);

  forget_traffic(&m);
  assert_ok(vf_fill_(v[4], VF_SCALAR(-1)));
  assert_int_equal(m.seen.inverses, 1);
  assert_int_equal(m.seen.scatters, 2);
  assert_values(base, 0, 1, 2, 3, 4, 5, 6, -1, 8, 9, 10, -1);
  release_each(v, COUNT_OF(v));
  vf_release(base);
  mock_stop(&m);
}

/* The bytes that it takes to write each row of a square matrix, or of its transpose, and to scan
 * that row in place. */
static int64_t cost_of_rows(int features, int64_t side, bool transposed) {
  mock m;
  mock_start(&m, features);
  vf_tensor *base = onto(m.backend, counting(VF_FLOAT64, VF_INTS(side, side))),
            *matrix = chain(base, transposed);
  vf_tensor *values = onto(m.backend, counting(VF_FLOAT64, VF_INTS(side))), *row, *last;
  forget_traffic(&m);
  for (int64_t i = 0; i < side; i++) {
    assert_ok(vf_select(&row, matrix, VF_AXIS(0), i));
    assert_ok(vf_copy_(row, values));
    assert_ok(vf_cumsum_(row, VF_AXIS(0), VF_AUTO));
    vf_release(row);
  }
  const int64_t bytes = m.seen.transferred + m.seen.moved;
  vf_scalar total;
  assert_ok(vf_as_strided(&last, base, VF_NO_INTS, VF_NO_INTS, VF_SCALAR(side * side - 1)));
  assert_ok(vf_item(&total, last));
  assert_int_equal(total.real, side * (side - 1) / 2);
  release_all(base, matrix, values, last);
  mock_stop(&m);
  return bytes;
}

static void writing_rows_costs_in_proportion_to_the_matrix(void **state) {
  (void)state;
  for (int features = FOUR_FUNCTIONS; features < DECLINING; features++) {
    for (int64_t side = 150; side <= 300; side *= 2) {
      const int64_t bytes = side * side * 8;
      assert_in_range(cost_of_rows(features, side, false), bytes, 6 * bytes);
      assert_in_range(cost_of_rows(features, side, true), bytes, 6 * bytes);
    }
  }
}

static void an_expanded_view_moves_only_its_own_elements(void **state) {
  (void)state;
  mock m;
  mock_start(&m, WITH_GATHER);
  vf_tensor *base = onto(m.backend, counting(VF_INT8, VF_INTS(3))), *expanded;
  assert_ok(vf_expand(&expanded, base, VF_INTS(1000000000, 3)));
  forget_traffic(&m);
  assert_ok(vf_fill_(expanded, VF_SCALAR(5)));
  assert_int_equal(m.seen.transferred, 1);
  assert_int_equal(m.seen.moved, 2 * 3); /* by a gather and a scatter */
  assert_values(base, 5, 5, 5);
  release_all(base, expanded);
  mock_stop(&m);
}

typedef struct long_run {
  vf_tensor *base, *other;
  int32_t read[4];
} long_run;

/* cmocka's assertions belong to the main thread, so a failure here just leaves `read` at zero. */
static void *replay_a_million(void *context) {
  long_run *run = context;
  vf_tensor *view = chain(run->base, 1000001), *replayed = NULL, *row = NULL;
  vf_closure *closure = NULL;
  vf_status status = vf_closure_of(&closure, view);
  vf_release(view);
  if (status == VF_OK) status = vf_replay(&replayed, closure, run->other);
  vf_closure_release(closure);
  if (status == VF_OK) status = vf_select(&row, replayed, VF_AXIS(0), 1);
  if (status == VF_OK) status = vf_fill_(row, VF_SCALAR(9));
  if (status == VF_OK) (void)vf_to_array(replayed, run->read, sizeof run->read);
  release_all(replayed, row);
  return NULL;
}

static void a_million_views_replay_and_free_on_a_small_stack(void **state) {
  (void)state;
  vf_backend *packed = built_in("packed");
  long_run run = {onto(packed, counting(VF_INT32, VF_INTS(2, 2))),
                  onto(packed, tensor_of(VF_INT32, VF_INTS(2, 2), 5, 6, 7, 8)),
                  {0}};
  pthread_attr_t attributes;
  pthread_t thread;
  assert_int_equal(pthread_attr_init(&attributes), 0);
  assert_int_equal(pthread_attr_setstacksize(&attributes, 256 * 1024), 0);
  assert_int_equal(pthread_create(&thread, &attributes, replay_a_million, &run), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  pthread_attr_destroy(&attributes);
  assert_memory_equal(run.read, ((int32_t[]){5, 7, 9, 9}), sizeof run.read);
  assert_values(run.other, 5, 9, 7, 9);
  release_all(run.base, run.other);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_chain_is_read_in_one_pass_and_then_not_again),
      cmocka_unit_test(a_native_op_materialises_its_input_once),
      cmocka_unit_test(native_steps_run_through_their_kernels_and_the_others_fold),
      cmocka_unit_test(writing_rows_costs_in_proportion_to_the_matrix),
      cmocka_unit_test(an_expanded_view_moves_only_its_own_elements),
      cmocka_unit_test(a_million_views_replay_and_free_on_a_small_stack),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

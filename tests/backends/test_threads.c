/* Threads that write disjoint elements of one base, and read one view, at the same time. */
#include <pthread.h>

#include "mock.h"

enum { THREADS = 4, ROWS = 16, ROUNDS = 400 };

typedef struct worker {
  vf_tensor *own;          /* a column, whose elements lie between those of the others */
  const vf_tensor *shared; /* a column that nobody writes */
  const vf_tensor *one;
  bool failed;
} worker;

static void *count_up(void *context) {
  worker *w = context;
  int32_t read[ROWS];
  for (int round = 0; round < ROUNDS && !w->failed; round++)
    w->failed = vf_add_out(w->own, w->own, w->one) != VF_OK ||
                vf_to_array(w->shared, read, sizeof read) != VF_OK || read[1] != 2 * THREADS + 1;
  return NULL;
}

/* Through a transposition, a native inverse rewrites the whole base. */
static void check_columns(vf_backend *backend, bool transposed) {
  vf_tensor *base = onto(backend, counting(VF_INT32, VF_INTS(ROWS, THREADS + 1))), *matrix;
  vf_tensor *one = onto(backend, tensor_of(VF_INT32, VF_NO_INTS, 1));
  vf_tensor_list columns;
  assert_ok(transposed ? vf_transpose(&matrix, base, VF_AXIS(0), VF_AXIS(1))
                       : vf_alias(&matrix, base));
  assert_ok(vf_unbind(&columns, matrix, VF_AXIS(transposed ? 0 : 1)));
  worker workers[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){columns.items[i], columns.items[THREADS], one, false};
    assert_int_equal(pthread_create(&threads[i], NULL, count_up, &workers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (int i = 0; i < THREADS; i++) assert_false(workers[i].failed);

  double *values = values_of(base);
  for (int i = 0; i < ROWS * (THREADS + 1); i++)
    assert_int_equal(values[i], i % (THREADS + 1) < THREADS ? i + ROUNDS : i);
  free(values);
  vf_tensor_list_release(&columns);
  release_all(base, matrix, one);
}

static void disjoint_writes_lose_nothing(void **state) {
  (void)state;
  for (int transposed = 0; transposed <= 1; transposed++) {
    check_columns(built_in("packed"), transposed);
    for (int features = FOUR_FUNCTIONS; features <= ALL_FEATURES; features++) {
      mock m;
      mock_start(&m, features);
      check_columns(m.backend, transposed);
      mock_stop(&m);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(disjoint_writes_lose_nothing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

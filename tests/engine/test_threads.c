/* The library's threads, the caller's threads, and fork. */
#include "support.h"

#include <fenv.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

enum { WORKERS = 4 };

static vf_tensor *noise(vf_ints sizes) {
  rng r = rng_seeded(4);
  vf_tensor *x;
  assert_ok(vf_empty(&x, VF_FLOAT32, sizes));
  float *items = vf_data(x);
  for (int64_t i = 0, count = vf_numel(x); i < count; i++) items[i] = (float)(rng_unit(&r) - 0.5);
  return x;
}

enum { RESULTS = 5 };

static void compute(vf_tensor *results[RESULTS], const vf_tensor *x, int axis) {
  assert_ok(vf_sum(&results[0], x, VF_AXES(axis), false, VF_AUTO));
  assert_ok(vf_var(&results[1], x, VF_ALL_AXES, 1, false));
  assert_ok(vf_argmax(&results[2], x, VF_AXIS(axis), false));
  assert_ok(vf_cumsum(&results[3], x, VF_AXIS(axis), VF_AUTO));
  assert_ok(vf_softmax(&results[4], x, VF_AXIS(axis), VF_AUTO));
}

static void results_do_not_depend_on_the_thread_count(void **state) {
  (void)state;
  const vf_ints shapes[] = {VF_INTS(401, 503), VF_INTS(2, 100003), VF_INTS(70001, 3)};
  for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
    vf_tensor *x = noise(shapes[i / 2]), *alone[RESULTS], *shared[RESULTS];
    assert_ok(vf_set_threads(1));
    compute(alone, x, i % 2);
    for (int threads = 2; threads <= 5; threads += 3) {
      assert_ok(vf_set_threads(threads));
      compute(shared, x, i % 2);
      for (int k = 0; k < RESULTS; k++) assert_same(shared[k], alone[k]);
      release_each(shared, RESULTS);
    }
    release_each(alone, RESULTS);
    vf_release(x);
  }
  assert_fails(VF_ERR_ARGUMENT, "count is -1", vf_set_threads(-1));
  assert_ok(vf_set_threads(0));
}

static void run_backwards(void *most, int count, void (*task)(void *job, int index), void *job) {
  if (count > *(int *)most) *(int *)most = count;
  while (count-- > 0) task(job, count);
}

static void the_callers_pool_replaces_the_librarys(void **state) {
  (void)state;
  int most = 0;
  vf_tensor *small = noise(VF_INTS(4, 8)), *large = noise(VF_INTS(1000, 1000));
  vf_tensor *own[RESULTS], *pooled[RESULTS];
  compute(own, large, 0);
  vf_set_parallel_for(run_backwards, &most);
  assert_ok(vf_set_threads(3));
  assert_int_equal(vf_threads(), 3);
  compute(pooled, small, 0);
  release_each(pooled, RESULTS);
  assert_int_equal(most, 0);
  compute(pooled, large, 0);
  assert_int_equal(most, 3);
  vf_set_parallel_for(NULL, NULL);
  assert_ok(vf_set_threads(0));
  for (int k = 0; k < RESULTS; k++) assert_same(pooled[k], own[k]);
  release_each(own, RESULTS);
  release_each(pooled, RESULTS);
  release_all(small, large);
}

/* Stands for a pool whose threads have modes of their own, and counts the tasks that changed them.
 */
static void run_in_own_modes(void *changed, int count, void (*task)(void *job, int index),
                             void *job) {
  fenv_t callers;
  assert_int_equal(fegetenv(&callers), 0);
  assert_int_equal(fesetenv(FE_DFL_ENV), 0);
  assert_int_equal(fesetround(FE_DOWNWARD), 0);
  for (int i = 0; i < count; i++) {
    task(job, i);
    *(int *)changed += fegetround() != FE_DOWNWARD;
  }
  assert_int_equal(fesetenv(&callers), 0);
}

/* The quotients are inexact, and some of them subnormal. */
static vf_tensor *divide_in_odd_modes(const vf_tensor *x, int threads) {
  vf_tensor *divisor = tensor_of(VF_FLOAT32, VF_INTS(1), 1e37), *quotient = NULL;
  assert_ok(vf_set_threads(threads));
  assert_int_equal(fesetround(FE_UPWARD), 0);
#ifdef __SSE2__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  const vf_status status = vf_div(&quotient, x, divisor);
  const int mode = fegetround();
  assert_int_equal(fesetenv(FE_DFL_ENV), 0);
  assert_ok(status);
  assert_int_equal(mode, FE_UPWARD);
  vf_release(divisor);
  return quotient;
}

static void workers_take_the_callers_floating_point_modes(void **state) {
  (void)state;
  int changed = 0;
  vf_tensor *x = noise(VF_INTS(200000)), *before = NULL, *after = NULL;
  assert_ok(vf_set_threads(2));
  assert_ok(vf_mul(&before, x, x)); /* which starts OpenMP's threads in the default modes */
  vf_tensor *alone = divide_in_odd_modes(x, 1), *shared = divide_in_odd_modes(x, 2);
  assert_ok(vf_mul(&after, x, x));
  vf_set_parallel_for(run_in_own_modes, &changed);
  vf_tensor *pooled = divide_in_odd_modes(x, 2);
  vf_set_parallel_for(NULL, NULL);
  assert_ok(vf_set_threads(0));
  assert_same(shared, alone);
  assert_same(pooled, alone);
  assert_same(after, before);
  assert_int_equal(changed, 0);
  release_all(x, before, after, alone, shared, pooled);
}

typedef struct worker {
  pthread_t thread;
  const vf_tensor *source;
  vf_tensor *target;
  int index;
  bool passed;
} worker;

/* Sums its own plane of the source into its own column of the target. */
static bool sum_own_share(const worker *w) {
  vf_tensor *plane = NULL, *column = NULL;
  const bool passed = vf_select(&plane, w->source, VF_AXIS(0), w->index) == VF_OK &&
                      vf_select(&column, w->target, VF_AXIS(1), w->index) == VF_OK &&
                      vf_sum_out(column, plane, VF_AXES(1), false, VF_AUTO) == VF_OK;
  release_all(plane, column);
  return passed;
}

static bool read_own_message(const worker *w) {
  char expected[32];
  vf_tensor *none;
  (void)snprintf(expected, sizeof expected, "index %d ", 100 + w->index);
  return vf_select(&none, w->source, VF_AXIS(0), 100 + w->index) == VF_ERR_INDEX &&
         strstr(vf_last_error(), expected);
}

static void *work(void *context) {
  worker *w = context;
  for (int round = 0; round < 300 && w->passed; round++)
    w->passed = sum_own_share(w) && read_own_message(w);
  return NULL;
}

static void threads_share_tensors_but_not_messages(void **state) {
  (void)state;
  vf_tensor *source = counting(VF_INT64, VF_INTS(WORKERS, 2, 3));
  vf_tensor *target = counting(VF_INT64, VF_INTS(2, WORKERS));
  worker workers[WORKERS];
  assert_ok(vf_record_views(source, true));
  for (int i = 0; i < WORKERS; i++) {
    workers[i] = (worker){.index = i, .source = source, .target = target, .passed = true};
    assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  }
  for (int i = 0; i < WORKERS; i++) assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  for (int i = 0; i < WORKERS; i++) assert_true(workers[i].passed);
  assert_values(target, 3, 21, 39, 57, 12, 30, 48, 66);
  release_all(source, target);
}

static bool sums_to(const vf_tensor *x, int64_t expected) {
  vf_tensor *sum = NULL;
  vf_scalar value;
  const bool right = vf_sum(&sum, x, VF_ALL_AXES, false, VF_AUTO) == VF_OK &&
                     vf_item(&value, sum) == VF_OK && value.integer == expected;
  vf_release(sum);
  return right;
}

static void a_child_of_fork_goes_on_working(void **state) {
  (void)state;
  const int64_t n = 1000000;
  int outcome;
  vf_tensor *x = counting(VF_INT64, VF_INTS(n));
  assert_ok(vf_set_threads(2));
  assert_true(sums_to(x, n * (n - 1) / 2));
  const pid_t child = fork();
  if (child == 0) {
    alarm(120); /* turns a hang into a failure */
    _exit(!sums_to(x, n * (n - 1) / 2));
  }
  assert_int_equal(waitpid(child, &outcome, 0), child);
  assert_int_equal(outcome, 0);
  assert_ok(vf_set_threads(0));
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(results_do_not_depend_on_the_thread_count),
      cmocka_unit_test(the_callers_pool_replaces_the_librarys),
      cmocka_unit_test(workers_take_the_callers_floating_point_modes),
      cmocka_unit_test(threads_share_tensors_but_not_messages),
      cmocka_unit_test(a_child_of_fork_goes_on_working),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

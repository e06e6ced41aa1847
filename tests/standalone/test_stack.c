/* A call fits 128 KiB of stack, and on a shorter one it faults at the guard page instead of
 * stepping over it, although the module is compiled without -fstack-clash-protection. */
#include "stack.h"
#include "twin.h"

#ifdef __OPTIMIZE__
#define ENOUGH SMALL_STACK
#else
#define ENOUGH (192 * KIB)
#endif

enum { ROWS = 300, COLUMNS = 700 };

static double samples[ROWS * COLUMNS], results[ROWS * COLUMNS], sums[COLUMNS];
static char scratch[4 << 20];

static twin_tensor matrix(void *data, int64_t rows, int64_t columns) {
  return twin_row_major(data, TWIN_FLOAT64, TWIN_INTS(rows, columns));
}

/* Its lanes are strided, and so large that they need the widest kernel. */
static twin_tensor turned_samples(void) {
  return (twin_tensor){samples, TWIN_FLOAT64, 2, {ROWS, COLUMNS}, {1, ROWS}};
}

static void *sum_a_gradient(void *failure) {
  twin_context context = {.scratch = scratch, .scratch_bytes = sizeof scratch};
  twin_tensor x = turned_samples(), dx = matrix(results, ROWS, COLUMNS);
  twin_tensor weight = matrix(samples, 1, COLUMNS), dweight = matrix(sums, 1, COLUMNS);
  dx.dtype = TWIN_FLOAT16;
  return twin_rms_norm_backward(&context, &dx, &dweight, &x, &x, TWIN_INTS(1), &weight, TWIN_NONE)
             ? failure
             : NULL;
}

static void *reduce_one_long_lane(void *failure) {
  twin_tensor x = turned_samples(), mean = {results, TWIN_FLOAT64, 0, {0}, {0}};
  return twin_mean(NULL, &mean, &x, TWIN_ALL_AXES, false, TWIN_AUTO) ? failure : NULL;
}

static void *run_a_lane_kernel(void *failure) {
  twin_context context = {.scratch = scratch, .scratch_bytes = sizeof scratch};
  twin_tensor x = turned_samples(), values = matrix(results, ROWS, 2);
  twin_tensor indices = twin_row_major(sums, TWIN_INT64, TWIN_INTS(ROWS, 2));
  return twin_topk(&context, &values, &indices, &x, 2, 1, true) ? failure : NULL;
}

static void *ask_for_a_shape(void *failure) {
  twin_tensor x = turned_samples(), shape;
  return twin_lt_shape(NULL, &shape, &x, &x) ? failure : NULL;
}

/* A refusal goes deeper than a view that succeeds, since it prints a message. */
static void *be_refused_a_view(void *failure) {
  twin_tensor x = turned_samples(), view;
  return twin_reshape(NULL, &view, &x, TWIN_INTS(-1)) != TWIN_ERR_UNSUPPORTED ? failure : NULL;
}

static void *invert_a_view(void *failure) {
  twin_tensor x = turned_samples(), result = matrix(results, ROWS, COLUMNS);
  const twin_alias_closure whole = {0};
  result.dtype = TWIN_FLOAT32;
  return twin_alias_inverse(NULL, &result, whole, &x, &x) ? failure : NULL;
}

typedef struct trial {
  void *(*call)(void *failure);
} trial;

static void fits_or_meets_the_guard(void **state) {
  trial *t = *state;
  const size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN);
  if (SANITIZED || least > 32 * KIB) skip();
  assert_true(returns_on(ENOUGH, t->call, t));
  assert_false(returns_on(least, t->call, t));
  for (size_t bytes = least; !returns_on(bytes, t->call, t);) bytes += 4 * KIB;
}

#define TRIAL(call)                                               \
  {                                                               \
#call, fits_or_meets_the_guard, NULL, NULL, &(trial) { call } \
  }

int main(void) {
  for (int i = 0; i < ROWS * COLUMNS; i++) samples[i] = 1e302 * (i + 1);
  const struct CMUnitTest tests[] = {TRIAL(sum_a_gradient),    TRIAL(reduce_one_long_lane),
                                     TRIAL(run_a_lane_kernel), TRIAL(ask_for_a_shape),
                                     TRIAL(be_refused_a_view), TRIAL(invert_a_view)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every call fits the 128 KiB of stack that musl gives a thread, and one on a smaller stack faults
 * at its guard page instead of stepping over it. */
#include "stack.h"

static void *call_sample(void *samples) {
  for (vf_sample *sample = samples; sample < (vf_sample *)samples + 2; sample++) {
    vf_tensor *results[VF_MAX_RESULTS];
    vf_tensor_list list;
    if (vf_op_describe(sample->op)->list
            ? vf_op_call_list(sample->op, &list, sample->self, sample->args)
            : vf_op_call(sample->op, results, sample->self, sample->args))
      return sample;
  }
  return NULL;
}

static void every_op_fits(void **state) {
  if (SANITIZED) skip();
  rng r = rng_seeded(1);
  vf_sample samples[2];
  for (int large = 0; large < 2; large++) draw_sample(&samples[large], *state, &r, large);
  assert_true(returns_on(SMALL_STACK, call_sample, samples));
  for (int i = 0; i < 2; i++) vf_engine_release_sample(&samples[i]);
}

/* The deepest call: named, on a back end that falls back, with a gradient that is summed, operands
 * that are converted and transposed, and lanes that need the widest kernel. */
static void *call_deeply(void *input) {
  vf_tensor *x = input, *weight, *gradients[3];
  const bool failed = vf_select(&weight, x, VF_AXIS(0), 0) ||
                      vf_layer_norm_backward(gradients, gradients + 1, gradients + 2, x, x,
                                             VF_AXES(-1), weight, weight, 0) ||
                      vf_renorm_backward(gradients, x, x, 2, VF_AXIS(0), 1) ||
                      vf_sum(gradients, x, VF_ALL_AXES, false, VF_AUTO);
  return failed ? input : NULL;
}

static vf_tensor *deep_input(const char *backend) {
  vf_tensor *counted = counting(VF_FLOAT64, VF_INTS(300, 700)), *huge, *turned, *named;
  vf_tensor *scale = tensor_of(VF_FLOAT64, VF_INTS(1), 1e302);
  assert_ok(vf_mul(&huge, counted, scale));
  vf_tensor *moved = copy_to_backend(huge, backend);
  assert_ok(vf_transpose(&turned, moved, VF_AXIS(0), VF_AXIS(1)));
  assert_ok(vf_rename(&named, turned, VF_NAMES("row", "column")));
  release_all(counted, scale, huge, moved, turned);
  return named;
}

static void the_deepest_calls_fit(void **state) {
  (void)state;
  if (SANITIZED) skip();
  vf_tensor *on_host = deep_input("host"), *packed = deep_input("packed");
  assert_true(returns_on(SMALL_STACK, call_deeply, on_host));
  assert_true(returns_on(SMALL_STACK, call_deeply, packed));
  release_all(on_host, packed);
}

static void *call_sum(void *x) {
  vf_tensor *sum;
  return vf_sum(&sum, x, VF_AXES(0), false, VF_AUTO) ? x : NULL;
}

static void a_short_stack_meets_its_guard(void **state) {
  (void)state;
  const size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN);
  if (SANITIZED || least > 32 * KIB) skip();
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 2));
  int faults = 0;
  for (size_t bytes = least; bytes <= SMALL_STACK; bytes += 4 * KIB)
    faults += !returns_on(bytes, call_sum, x);
  assert_in_range(faults, 1, 20);
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_deepest_calls_fit),
                                     cmocka_unit_test(a_short_stack_meets_its_guard)};
  return cmocka_run_group_tests(tests, NULL, NULL) | test_each_op(every_op_fits);
}

/* The runtime in examples/embed, and through it the hooks for embedding. */
#include "support.h"

#include "../../examples/embed/runtime.h"
#include "heap_calls.h"

/* Enough work for every layer to go to the pool. */
enum { TOKENS = 1600, FEATURES = 67, CLASSES = 45, LAYERS = 3, THREADS = 3 };

static _Alignas(ARENA_ALIGNMENT) char memory[1 << 21];
static float samples[TOKENS][FEATURES], gain[FEATURES], bias[FEATURES], weights[CLASSES][FEATURES];
static const tensor input = {3, {2, TOKENS / 2, FEATURES}, &samples[0][0]};
static layer layers[LAYERS];
static runtime r;

static int start(void **state) {
  (void)state;
  rng random = rng_seeded(6);
  for (int f = 0; f < FEATURES; f++) {
    gain[f] = (float)(0.5 + rng_unit(&random));
    bias[f] = (float)(rng_unit(&random) - 0.5);
    for (int t = 0; t < TOKENS; t++) samples[t][f] = (float)(100 + 10 * rng_unit(&random));
    for (int c = 0; c < CLASSES; c++) weights[c][f] = (float)(rng_unit(&random) - 0.5);
  }
  layers[0] = (layer){LAYER_NORM, .weights = {1, {FEATURES}, gain}, .bias = {1, {FEATURES}, bias}};
  layers[1] = (layer){LAYER_LINEAR, .weights = {2, {CLASSES, FEATURES}, &weights[0][0]}};
  layers[2] = (layer){.kind = LAYER_SOFTMAX};
  return (int)runtime_start(&r, memory, sizeof memory, THREADS);
}

static int stop(void **state) {
  (void)state;
  runtime_stop(&r);
  return 0;
}

static void classify_slowly(double *probabilities, const float *x) {
  double mean = 0, variance = 0, total = 0;
  for (int f = 0; f < FEATURES; f++) mean += (double)x[f] / FEATURES;
  for (int f = 0; f < FEATURES; f++) variance += (x[f] - mean) * (x[f] - mean) / FEATURES;
  for (int c = 0; c < CLASSES; c++) {
    double logit = 0;
    for (int f = 0; f < FEATURES; f++)
      logit += weights[c][f] * ((x[f] - mean) / sqrt(variance + 1e-5) * gain[f] + bias[f]);
    probabilities[c] = exp(logit);
    total += probabilities[c];
  }
  for (int c = 0; c < CLASSES; c++) probabilities[c] /= total;
}

static void agrees_with_plain_loops(void **state) {
  (void)state;
  assert_ok(runtime_plan(&r, layers, LAYERS, &input));
  assert_ok(runtime_run(&r, layers, LAYERS, &input));
  const float *actual = layers[2].output.data;
  for (int t = 0; t < TOKENS; t++) {
    double expected[CLASSES];
    classify_slowly(expected, samples[t]);
    for (int c = 0; c < CLASSES; c++) assert_true(fabs(*actual++ / expected[c] - 1) < 2e-4);
  }
}

static void never_calls_malloc(void **state) {
  (void)state;
  const long before = heap_calls();
  if (before < 0) skip();
  assert_ok(runtime_plan(&r, layers, LAYERS, &input));
  const size_t planned = r.arena.used;
  for (int i = 0; i < 2; i++) assert_ok(runtime_run(&r, layers, LAYERS, &input));
  assert_int_equal(heap_calls(), before);
  assert_int_equal(r.arena.used, planned);
  assert_true(r.pool.jobs_run >= 2L * LAYERS);

  /* The count does see the library's own calls, once it is back on malloc. */
  assert_ok(vf_set_allocator(NULL));
  vf_tensor *x;
  assert_ok(vf_empty(&x, VF_FLOAT32, VF_INTS(3)));
  assert_true(heap_calls() > before);
  vf_release(x);
}

static void folds_need_no_memory_at_all(void **state) {
  (void)state;
  assert_ok(runtime_plan(&r, layers, LAYERS, &input));
  r.arena.capacity = r.arena.used;
  assert_ok(runtime_run(&r, &layers[0], 1, &input));
  assert_ok(runtime_run(&r, &layers[2], 1, &layers[1].output));
  assert_fails(VF_ERR_NOMEM, "unsqueeze: out of memory", runtime_run(&r, layers, LAYERS, &input));
}

static void plans_without_data(void **state) {
  (void)state;
  tensor shape = input;
  shape.data = layers[0].weights.data = layers[0].bias.data = layers[1].weights.data = NULL;
  assert_ok(runtime_plan(&r, layers, LAYERS, &shape));
  assert_ints(vf_ints_of(layers[2].output.sizes, layers[2].output.rank),
              VF_INTS(2, TOKENS / 2, CLASSES));

  shape.sizes[1] = INT64_C(1) << 40;
  assert_fails(VF_ERR_NOMEM, "the arena is too small", runtime_plan(&r, layers, LAYERS, &shape));
  shape.sizes[2]++;
  assert_fails(VF_ERR_SHAPE, "layer_norm: ", runtime_plan(&r, layers, LAYERS, &shape));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      /* First, so that whatever the library does only once is counted too. */
      cmocka_unit_test_setup_teardown(never_calls_malloc, start, stop),
      cmocka_unit_test_setup_teardown(agrees_with_plain_loops, start, stop),
      cmocka_unit_test_setup_teardown(folds_need_no_memory_at_all, start, stop),
      cmocka_unit_test_setup_teardown(plans_without_data, start, stop),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

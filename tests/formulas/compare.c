/* Calls each op of random.lua on random shapes, axes and layouts. Its results must be those of the
 * plain evaluator, and its gradients the evaluator's finite differences. */
#include <float.h>

#include "awkward.h"
#include "evaluator.h"

#define RANK 3
#define CALLS 8
#define NOISY_RUNS 6

extern const vf_module random_random_module;

/* The tensors in the order of the parameters. The first four have gradients. */
enum { SELF, W, B, U, LABEL, MASK, TENSORS };
static const char *const tensor_names[TENSORS] = {"self", "w", "b", "u", "label", "mask"};

typedef struct trial {
  const vf_op *op;
  int64_t sizes[RANK];
  bool in_lane[RANK];
  vf_axis axes[RANK];
  int axis_count;
  vf_tensor *tensors[TENSORS]; /* row-major */
  int64_t k;
  double s;
  bool flag;
} trial;

/* How many comparisons could have failed, so that the test cannot pass by excusing everything. */
typedef struct tally {
  int64_t all, strict;
} tally;

static tally results_compared, gradients_compared;
static evaluator e;

/* ---- Making a call ---- */

/* Quarters give ties and exact sums. Finite differences need numbers that have neither. */
static vf_tensor *draw_tensor(rng *r, vf_dtype dtype, const int64_t *sizes, bool smooth) {
  vf_tensor *wide = counting(VF_FLOAT64, vf_ints_of(sizes, RANK)), *tensor;
  const bool floats = dtype == VF_FLOAT32 || dtype == VF_FLOAT64;
  const int64_t lowest = rng_between(r, 0, 1) ? -10 : 1;
  double *items = vf_data(wide);
  for (int64_t i = 0; i < vf_numel(wide); i++)
    items[i] = ((double)rng_between(r, lowest, 10) + (smooth && floats ? rng_unit(r) : 0)) / 4;
  if (floats && !smooth && rng_between(r, 0, 7) == 0)
    items[rng_between(r, 0, vf_numel(wide) - 1)] = rng_between(r, 0, 1) ? NAN : -INFINITY;
  for (int64_t i = 0; dtype == VF_BOOL && i < vf_numel(wide); i++) items[i] = items[i] > 1;
  assert_ok(vf_cast(&tensor, wide, dtype));
  vf_release(wide);
  return tensor;
}

static void draw_shape(trial *t, rng *r) {
  static const int64_t sizes[] = {1, 2, 3, 4, 5, 9, 17, 33, 67, 300};
  const bool has_lanes = vf_op_describe(t->op)->kind != VF_OP_POINTWISE;
  do {
    for (int axis = 0; axis < RANK; axis++)
      t->sizes[axis] = sizes[rng_between(r, 0, COUNT_OF(sizes) - 1)];
  } while (t->sizes[0] * t->sizes[1] * t->sizes[2] > MOST_ELEMENTS);
  const int64_t chosen = has_lanes ? rng_between(r, 1, (1 << RANK) - 1) : 0;
  for (int axis = 0; axis < RANK; axis++) {
    t->in_lane[axis] = chosen >> axis & 1;
    if (t->in_lane[axis]) t->axes[t->axis_count++] = VF_AXIS(axis);
  }
}

static trial draw_trial(const vf_op *op, rng *r, bool smooth) {
  trial t = {.op = op, .k = rng_between(r, -2, 3), .flag = rng_between(r, 0, 1)};
  t.s = (double)rng_between(r, -3, 9) / 4;
  draw_shape(&t, r);
  for (int i = 0; i < TENSORS; i++) {
    int64_t sizes[RANK];
    for (int axis = 0; axis < RANK; axis++) {
      const bool shared = i == U || i == LABEL ? t.in_lane[axis] : i && rng_between(r, 0, 2) == 0;
      sizes[axis] = shared ? 1 : t.sizes[axis];
    }
    const vf_dtype dtype = i == LABEL ? VF_INT64 : i == MASK ? VF_BOOL : e.dtype;
    if (i != B || rng_between(r, 0, 2)) t.tensors[i] = draw_tensor(r, dtype, sizes, smooth);
  }
  return t;
}

static vf_value argument(const trial *t, const char *name, vf_tensor *const *tensors) {
  for (int i = 0; i < TENSORS; i++)
    if (strcmp(name, tensor_names[i]) == 0) return (vf_value){.tensor = tensors[i]};
  if (strcmp(name, "dim") == 0) return (vf_value){.axes = vf_axes_of(t->axes, t->axis_count)};
  if (strcmp(name, "k") == 0) return (vf_value){.integer = t->k};
  if (strcmp(name, "s") == 0) return (vf_value){.real = t->s};
  return (vf_value){.boolean = strcmp(name, "keepdim") == 0 || t->flag};
}

/* With `grad`, `op` is the backward op. */
static void call(vf_tensor **results, const vf_op *op, const trial *t, vf_tensor *grad, rng *r) {
  vf_tensor *laid_out[TENSORS];
  vf_value args[VF_MAX_PARAMS] = {{.tensor = grad}};
  const bool dense = rng_between(r, 0, 1);
  for (int i = 0; i < TENSORS; i++)
    laid_out[i] =
        dense || !t->tensors[i] ? vf_retain(t->tensors[i]) : awkward_layout(r, t->tensors[i]);
  for (int i = grad != NULL; vf_op_param(op, i); i++)
    args[i] = argument(t, vf_op_param(op, i)->name, laid_out);
  assert_ok(vf_op_call(op, results, laid_out[SELF], args));
  release_each(laid_out, TENSORS);
}

/* ---- Evaluating it ---- */

static void broadcast(double *items, const trial *t, const vf_tensor *tensor) {
  vf_tensor *expanded;
  assert_ok(vf_expand(&expanded, tensor, vf_ints_of(t->sizes, RANK)));
  double *values = values_of(expanded);
  memcpy(items, values, (size_t)e.count * sizeof *items);
  free(values);
  vf_release(expanded);
}

static void fill(const char *name, double number) {
  double *items = variable(&e, name);
  for (int64_t i = 0; i < e.count; i++) items[i] = number;
}

static void number_elements(const trial *t) {
  double *index = variable(&e, "index");
  e.count = t->sizes[0] * t->sizes[1] * t->sizes[2];
  for (int64_t i = 0; i < e.count; i++) {
    int64_t rest = i, places[2] = {0, 0}, weights[2] = {1, 1};
    for (int axis = RANK - 1; axis >= 0; rest /= t->sizes[axis--]) {
      places[t->in_lane[axis]] += rest % t->sizes[axis] * weights[t->in_lane[axis]];
      weights[t->in_lane[axis]] *= t->sizes[axis];
    }
    e.lanes = weights[0];
    e.lane_of[i] = places[0];
    e.index_of[i] = places[1];
    index[i] = (double)places[1];
  }
}

static void run_evaluator(const trial *t, int noise) {
  number_elements(t);
  fill("n", (double)e.count / (double)e.lanes);
  fill("k", (double)t->k);
  fill("s", t->s);
  fill("flag", t->flag);
  fill("b", 2);
  for (int i = 0; i < TENSORS; i++)
    if (t->tensors[i]) broadcast(variable(&e, tensor_names[i]), t, t->tensors[i]);
  e.noise = noise;
  evaluate(&e, vf_op_describe(t->op)->doc);
}

/* ---- Results ---- */

static double distance(double a, double b) {
  if (a == b || (isnan(a) && isnan(b))) return 0;
  return isfinite(a) && isfinite(b) ? fabs(a - b) : INFINITY;
}

static void compare(tally *counted, const char *name, double actual, double expected,
                    double tolerance) {
  counted->all++;
  counted->strict += isfinite(expected) && tolerance <= 1e-3 * (1 + fabs(expected));
  if (!(distance(actual, expected) <= tolerance))
    fail_msg("%s is %.17g, but must be %.17g, to within %g", name, actual, expected, tolerance);
}

static void check_results(const trial *t, rng *r) {
  static const char *const names[] = {"first", "second"};
  static double actual[MOST_ELEMENTS], expected[2][MOST_ELEMENTS], spread[2][MOST_ELEMENTS];
  vf_tensor *results[2];
  call(results, t->op, t, NULL, r);
  e.has_wrapped = false;
  for (int noise = 0; noise <= NOISY_RUNS; noise++) {
    run_evaluator(t, noise);
    for (int k = 0; k < 2; k++) {
      const double *items = variable(&e, names[k]);
      if (noise == 0) memcpy(expected[k], items, sizeof expected[k]);
      for (int64_t i = 0; i < e.count; i++)
        spread[k][i] = noise ? fmax(spread[k][i], distance(items[i], expected[k][i])) : 0;
    }
  }
  for (int k = 0; k < 2; k++) {
    assert_int_equal(vf_dtype_of(results[k]), e.dtype);
    broadcast(actual, t, results[k]);
    for (int64_t i = 0; i < e.count; i++)
      compare(&results_compared, names[k], actual[i], expected[k][i],
              e.has_wrapped ? INFINITY : 4 * spread[k][i]);
  }
  release_each(results, 2);
}

/* ---- Gradients ---- */

/* The inner product of `grad` with the change of the first result, over the step that caused it. */
static double slope(const trial *t, const double *grad, double *input, double step) {
  static double before[MOST_ELEMENTS];
  const double kept = *input;
  run_evaluator(t, 0);
  memcpy(before, variable(&e, "first"), sizeof before);
  *input += step;
  run_evaluator(t, 0);
  *input = kept;
  const double *after = variable(&e, "first");
  double change = 0;
  for (int64_t i = 0; i < e.count; i++) change += grad[i] * (after[i] - before[i]);
  return change / step;
}

static double rounding_of_slope(const double *grad, double step) {
  const double *first = variable(&e, "first");
  double total = 0;
  for (int64_t i = 0; i < e.count; i++) total += fabs(grad[i] * first[i]);
  return 64 * DBL_EPSILON * total / step;
}

/* The two sides disagree at a kink. A gradient that is not finite is no fault either: the chain
 * rule gives 0 times infinity for sqrt(x * 0), here as in PyTorch. */
static void check_gradients(const trial *t, const vf_op *backward, rng *r) {
  static double weights[MOST_ELEMENTS];
  const double step = 1e-6;
  vf_tensor *results[2], *gradients[LABEL];
  call(results, t->op, t, NULL, r);
  vf_tensor *grad = draw_tensor(r, VF_FLOAT64, vf_sizes(results[0]).items, true);
  call(gradients, backward, t, grad, r);
  number_elements(t);
  broadcast(weights, t, grad);
  for (int64_t i = 0; i < e.count; i++) weights[i] *= (double)vf_numel(grad) / (double)e.count;
  for (int i = 0; i < LABEL; i++) {
    if (!t->tensors[i]) continue;
    assert_shape(gradients[i], vf_sizes(t->tensors[i]));
    const int64_t at = rng_between(r, 0, vf_numel(t->tensors[i]) - 1);
    double *input = (double *)vf_data(t->tensors[i]) + at, *actual = values_of(gradients[i]);
    e.has_wrapped = false;
    const double left = slope(t, weights, input, -step), right = slope(t, weights, input, step);
    const double tolerance =
        4 * fabs(left - right) + 1e-5 * (1 + fabs(left)) + rounding_of_slope(weights, step);
    const bool is_open = !isfinite(tolerance) || !isfinite(actual[at]) || e.has_wrapped;
    compare(&gradients_compared, tensor_names[i], actual[at], (left + right) / 2,
            is_open ? INFINITY : tolerance);
    free(actual);
  }
  release_all(results[0], results[1], grad);
  release_each(gradients, LABEL);
}

/* ---- The tests ---- */

/* An op's name starts with its dtype. */
static void matches_the_evaluator(void **state) {
  const vf_op *op = *state, *backward;
  const char *name = vf_op_describe(op)->name;
  rng r = rng_seeded(strtoul(strchr(name, '_') + 1, NULL, 10));
  e.dtype = strstr(name, "float64") ? VF_FLOAT64 : strstr(name, "float32") ? VF_FLOAT32 : VF_INT32;
  const bool has_backward = vf_find_backward(&backward, &random_random_module, name) == VF_OK;
  assert_int_equal(has_backward, e.dtype == VF_FLOAT64);
  for (int i = 0; i < CALLS; i++) {
    const bool smooth = i % 2;
    trial t = draw_trial(op, &r, smooth);
    check_results(&t, &r);
    if (smooth && has_backward) check_gradients(&t, backward, &r);
    release_each(t.tensors, TENSORS);
  }
}

static void many_comparisons_were_strict(void **state) {
  const tally *counted = *state;
  print_message("%" PRId64 " of %" PRId64 "\n", counted->strict, counted->all);
  assert_true(counted->strict > counted->all / 3);
}

int main(void) {
  const vf_module *module = &random_random_module;
  struct CMUnitTest *tests = calloc((size_t)module->op_count + 2, sizeof *tests);
  size_t count = 0;
  if (!tests) return 1;
  for (int i = 0; i < module->op_count; i++) {
    const char *name = vf_op_describe(module->ops[i])->name;
    if (strstr(name, "backward")) continue;
    tests[count++] =
        (struct CMUnitTest){name, matches_the_evaluator, NULL, NULL, (void *)module->ops[i]};
  }
  tests[count++] =
      (struct CMUnitTest)cmocka_unit_test_prestate(many_comparisons_were_strict, &results_compared);
  tests[count++] = (struct CMUnitTest)cmocka_unit_test_prestate(many_comparisons_were_strict,
                                                                &gradients_compared);
  const int failed = _cmocka_run_group_tests("random formulas", tests, count, NULL, NULL);
  free(tests);
  return failed != 0;
}

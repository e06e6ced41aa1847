/* Calls each op of random.lua on random shapes, axes and layouts. Its results and its gradients
 * must be those of the plain evaluator, also at ties, zeros and infinities, and at any scale. */
#include <float.h>

#include "awkward.h"
#include "evaluator.h"

#define RANK 3
#define CALLS 24
#define NOISY_RUNS 6

extern const vf_module random_random_module;

/* The tensors in the order of the parameters. The first four have gradients. */
enum { SELF, W, B, U, LABEL, MASK, TENSORS };
static const char *const tensor_names[TENSORS] = {"self", "w", "b", "u", "label", "mask"};

static const char *const names[] = {"first", "second"};

typedef struct style {
  bool smooth, scaled;
} style;

typedef struct trial {
  const vf_op *op;
  style how;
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

/* Quarters give ties, zeros and exact sums, and smooth numbers give rounding. */
static vf_tensor *draw_tensor(rng *r, vf_dtype dtype, const int64_t *sizes, style how) {
  static const double scales[] = {1e-30, 1e-19, 1e-4, 1, 16, 1e4, 1e19, 1e30};
  static const double specials[] = {NAN, -INFINITY, INFINITY, 0};
  vf_tensor *wide = counting(VF_FLOAT64, vf_ints_of(sizes, RANK)), *tensor;
  const bool floats = is_float(dtype), smooth = floats && how.smooth;
  const double scale = floats && how.scaled ? scales[rng_between(r, 0, COUNT_OF(scales) - 1)] : 1;
  const int64_t lowest = rng_between(r, 0, 1) ? -10 : 1;
  double *items = vf_data(wide);
  for (int64_t i = 0; i < vf_numel(wide); i++)
    items[i] = scale * ((double)rng_between(r, lowest, 10) + (smooth ? rng_unit(r) : 0)) / 4;
  if (floats && !smooth && one_in(r, 4))
    items[rng_between(r, 0, vf_numel(wide) - 1)] = specials[rng_between(r, 0, 3)];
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

static trial draw_trial(const vf_op *op, rng *r, style how) {
  trial t = {.op = op, .how = how, .k = rng_between(r, -2, 3), .flag = rng_between(r, 0, 1)};
  t.s = (double)rng_between(r, -3, 9) / 4;
  draw_shape(&t, r);
  for (int i = 0; i < TENSORS; i++) {
    int64_t sizes[RANK];
    for (int axis = 0; axis < RANK; axis++) {
      const bool shared = i == U || i == LABEL ? t.in_lane[axis] : i && rng_between(r, 0, 2) == 0;
      sizes[axis] = shared ? 1 : t.sizes[axis];
    }
    const vf_dtype dtype = i == LABEL ? VF_INT64 : i == MASK ? VF_BOOL : e.dtype;
    if (i != B || rng_between(r, 0, 2)) t.tensors[i] = draw_tensor(r, dtype, sizes, how);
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

/* A backward op takes `seeds` gradients first. */
static void call(vf_tensor **results, const vf_op *op, const trial *t, vf_tensor *const *grads,
                 int seeds, rng *r) {
  vf_tensor *laid_out[TENSORS];
  vf_value args[VF_MAX_PARAMS];
  for (int i = 0; i < seeds; i++) args[i].tensor = grads[i];
  const bool dense = rng_between(r, 0, 1);
  for (int i = 0; i < TENSORS; i++)
    laid_out[i] =
        dense || !t->tensors[i] ? vf_retain(t->tensors[i]) : awkward_layout(r, t->tensors[i]);
  for (int i = seeds; vf_op_param(op, i); i++)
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
  double *items = variable(&e, name)->items;
  for (int64_t i = 0; i < e.count; i++) items[i] = number;
}

static void number_elements(const trial *t) {
  double *index = variable(&e, "index")->items;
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
    if (t->tensors[i]) broadcast(variable(&e, tensor_names[i])->items, t, t->tensors[i]);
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
  counted->strict += isfinite(expected) && tolerance <= 1e-3 * fabs(expected);
  if (!(distance(actual, expected) <= tolerance))
    fail_msg("%s is %.17g, but must be %.17g, to within %g", name, actual, expected, tolerance);
}

static int count_results(const trial *t) {
  return vf_op_describe(t->op)->result_count == 1 ? 1 : COUNT_OF(names);
}

static void check_results(const trial *t, rng *r) {
  static double actual[MOST_ELEMENTS], expected[2][MOST_ELEMENTS], spread[2][MOST_ELEMENTS];
  vf_tensor *results[2];
  const int count = count_results(t);
  call(results, t->op, t, NULL, 0, r);
  e.has_wrapped = e.unlimited = false;
  for (int noise = 0; noise <= NOISY_RUNS; noise++) {
    run_evaluator(t, noise);
    for (int k = 0; k < count; k++) {
      const double *items = variable(&e, names[k])->items;
      if (noise == 0) memcpy(expected[k], items, sizeof expected[k]);
      for (int64_t i = 0; i < e.count; i++)
        spread[k][i] = noise ? fmax(spread[k][i], distance(items[i], expected[k][i])) : 0;
    }
  }
  for (int k = 0; k < count; k++) {
    assert_int_equal(vf_dtype_of(results[k]), e.dtype);
    broadcast(actual, t, results[k]);
    for (int64_t i = 0; i < e.count; i++)
      compare(&results_compared, names[k], actual[i], expected[k][i],
              e.has_wrapped ? INFINITY : 4 * spread[k][i]);
  }
  release_each(results, count);
}

/* ---- Gradients ---- */

/* Gives the element `at` of one tensor the slope 1, wherever it is broadcast to. -1 is no tensor.
 */
static void choose_input(const trial *t, int tensor, int64_t at) {
  for (int i = 0; i < LABEL; i++) {
    value *input = variable(&e, tensor_names[i]);
    memset(input->slopes, 0, sizeof input->slopes);
    if (i == tensor) {
      vf_tensor *positions = counting(VF_FLOAT64, vf_sizes(t->tensors[i]));
      broadcast(input->slopes, t, positions);
      for (int64_t k = 0; k < e.count; k++) input->slopes[k] = input->slopes[k] == (double)at;
      vf_release(positions);
    }
    memcpy(input->bounds, input->slopes, sizeof input->bounds);
  }
}

/* The gradient for the chosen element, and in *bound the magnitudes of its terms. */
static double evaluate_gradient(double *bound, const trial *t, vf_tensor *const *grads, int noise) {
  static double weights[MOST_ELEMENTS];
  double gradient = *bound = 0;
  run_evaluator(t, noise);
  for (int k = 0; k < count_results(t); k++) {
    const value *result = variable(&e, names[k]);
    const double repeats = (double)e.count / (double)vf_numel(grads[k]);
    broadcast(weights, t, grads[k]);
    for (int64_t i = 0; i < e.count; i++) {
      if (weights[i] == 0 || result->bounds[i] == 0) continue;
      gradient += weights[i] * result->slopes[i] / repeats;
      *bound += fabs(weights[i]) * result->bounds[i] / repeats;
    }
  }
  return gradient;
}

/* A gradient may be anything only where one of its terms is not finite in the dtype. */
static void check_gradient(const trial *t, vf_tensor *const *grads, int tensor, double actual) {
  const bool single = e.dtype == VF_FLOAT32;
  double bound, noisy_bound, spread = 0;
  e.has_wrapped = false;
  e.unlimited = true;
  const double expected = evaluate_gradient(&bound, t, grads, 0);
  for (int noise = 1; noise <= NOISY_RUNS; noise++)
    spread = fmax(spread, distance(evaluate_gradient(&noisy_bound, t, grads, noise), expected));
  const double tolerance = 4 * spread + 64 * (single ? FLT_EPSILON : DBL_EPSILON) * bound +
                           (bound > 0 ? (single ? FLT_MIN : DBL_MIN) : 0);
  const bool is_open = !(bound < (single ? FLT_MAX : DBL_MAX)) || e.has_wrapped;
  compare(&gradients_compared, tensor_names[tensor], actual, expected,
          is_open ? INFINITY : tolerance);
}

static void check_gradients(const trial *t, const vf_op *backward, rng *r) {
  const int count = count_results(t);
  vf_tensor *results[2], *grads[2], *gradients[LABEL];
  call(results, t->op, t, NULL, 0, r);
  for (int k = 0; k < count; k++)
    grads[k] = draw_tensor(r, e.dtype, vf_sizes(results[k]).items, t->how);
  call(gradients, backward, t, grads, count, r);
  for (int i = 0; i < LABEL; i++) {
    if (!t->tensors[i]) continue;
    assert_shape(gradients[i], vf_sizes(t->tensors[i]));
    const int64_t at = rng_between(r, 0, vf_numel(t->tensors[i]) - 1);
    double *actual = values_of(gradients[i]);
    choose_input(t, i, at);
    check_gradient(t, grads, i, actual[at]);
    free(actual);
  }
  choose_input(t, -1, 0);
  release_each(results, count);
  release_each(grads, count);
  release_each(gradients, LABEL);
}

/* ---- The tests ---- */

/* An op's name starts with its dtype. */
static void matches_the_evaluator(void **state) {
  const vf_op *op = *state, *backward;
  const char *name = vf_op_describe(op)->name;
  rng r = rng_seeded(strtoul(strchr(name, '_') + 1, NULL, 10));
  e.dtype = strstr(name, "float64") ? VF_FLOAT64 : strstr(name, "float32") ? VF_FLOAT32 : VF_INT32;
  unsigned taken;
  const bool has_backward =
      vf_find_backward_all(&backward, &taken, &random_random_module, name) == VF_OK;
  assert_int_equal(has_backward, strstr(name, "trained") != NULL);
  for (int i = 0; i < CALLS; i++) {
    trial t = draw_trial(op, &r, (style){.smooth = i % 2, .scaled = i % 4 >= 2});
    check_results(&t, &r);
    if (has_backward) check_gradients(&t, backward, &r);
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

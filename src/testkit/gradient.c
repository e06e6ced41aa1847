/* The law that a backward op agrees with finite differences of its forward op.
 *
 * It invents a call of the forward op and a grad for each result that the backward op takes one
 * for. Together they make a scalar, the total of sum(grad * result) over those results. It then
 * moves one element at a time, by two steps either way. If the four slopes of that scalar agree,
 * the op is smooth there, and the backward op must give the same slope. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <viewfold/engine.h>

#include "core/dtype.h"
#include "core/error.h"
#include "core/tensor/tensor.h"
#include "engine/library/backward.h"
#include "testkit/outcome.h"
#include "testkit/random.h"
#include "testkit/sample.h"

enum { ROUNDS = 60, PROBES = 4, SLOPES = 4 };

/* A result above this may not change at all when an input moves, because the step is lost in its
 * rounding. A recurrence that grows gives such results. */
#define LARGE_RESULT 0x1p12

typedef struct precision {
  double epsilon, step;
  double relative, absolute; /* how far two slopes may differ */
} precision;

static const precision SINGLE = {FLT_EPSILON, 0x1p-10, 5e-3, 1e-3};
static const precision DOUBLE = {DBL_EPSILON, 0x1p-20, 2e-5, 1e-6};

typedef struct trial {
  vf_random r;
  vf_dtype dtype; /* of the tensors that have none of their own */
  vf_sample forward, backward;
  int input_count;
  vf_tensor *inputs[1 + VF_MAX_PARAMS]; /* those with a gradient, as in `forward`; NULL if absent */
  int seed_count;
  vf_tensor *results[VF_MAX_RESULTS]; /* one for each seed, row-major */
  vf_tensor_list gradients;
  int64_t compared;
} trial;

/* ---- Elements of row-major float32 and float64 tensors ---- */

static bool is_precise(vf_dtype dtype) { return dtype == VF_FLOAT32 || dtype == VF_FLOAT64; }

static double get(const vf_tensor *tensor, int64_t i) {
  const void *data = vf_data(tensor);
  return tensor->dtype == VF_FLOAT32 ? ((const float *)data)[i] : ((const double *)data)[i];
}

static void set(vf_tensor *tensor, int64_t i, double value) {
  if (tensor->dtype == VF_FLOAT32)
    ((float *)vf_data(tensor))[i] = (float)value;
  else
    ((double *)vf_data(tensor))[i] = value;
}

/* ---- Inventing the call ---- */

/* Cuts [-2, 2], or for functions such as log [0, 2], into a cell per element, and shuffles them.
 * Each element lies well inside its cell, so that a step does not change their order. */
static vf_status invent_tensor(vf_tensor **result, vf_dtype dtype, vf_ints sizes, vf_random *r) {
  VF_TRY(vf_empty(result, dtype, sizes));
  const int64_t count = vf_numel(*result);
  const double low = vf_one_in(r, 2) ? 0 : -2;
  for (int64_t i = 0; i < count; i++) {
    const int64_t other = vf_random_between(r, 0, i);
    const double cells = (double)i + 0.4 + 0.2 * vf_random_unit(r);
    if (other < i) set(*result, i, get(*result, other));
    set(*result, other, low + (2 - low) * cells / (double)count);
  }
  return VF_OK;
}

static int64_t nearest_to_zero(const vf_tensor *tensor) {
  int64_t nearest = 0;
  for (int64_t i = 1; i < tensor->numel; i++)
    if (fabs(get(tensor, i)) < fabs(get(tensor, nearest))) nearest = i;
  return nearest;
}

/* A zero finds a gradient that divides by an element, and a NaN one that forgets to skip it. */
static void add_special_value(vf_tensor *tensor, vf_random *r) {
  if (!tensor || tensor->numel == 0) return;
  if (vf_one_in(r, 4))
    set(tensor, nearest_to_zero(tensor), 0);
  else if (vf_one_in(r, 4))
    set(tensor, vf_random_between(r, 0, tensor->numel - 1), NAN);
}

/* Gives new elements to a tensor that has a gradient. `own` is the dtype in its description. */
static vf_status adopt_input(trial *t, vf_tensor **tensor, vf_dtype own) {
  if (own != VF_AUTO && !vf_is_float(own)) return VF_OK;
  vf_tensor **input = &t->inputs[t->input_count++];
  const vf_dtype dtype = own == VF_AUTO ? t->dtype : own;
  if (!*tensor || !is_precise(dtype)) return VF_OK;
  VF_TRY(invent_tensor(input, dtype, vf_sizes(*tensor), &t->r));
  vf_release(*tensor);
  *tensor = *input;
  return VF_OK;
}

static vf_status adopt_inputs(trial *t) {
  vf_sample *s = &t->forward;
  VF_TRY(adopt_input(t, &s->self, s->op->info.self_dtype));
  for (int i = 0; i < s->op->info.param_count; i++) {
    const vf_param_info *param = &s->op->params[i].info;
    if (param->type == VF_TYPE_TENSOR)
      VF_TRY(adopt_input(t, (vf_tensor **)&s->args[i].tensor, param->dtype));
    /* A dtype of 16 bits would round away each small step. */
    if (param->type == VF_TYPE_DTYPE && !is_precise(s->args[i].dtype) && param->optional)
      s->args[i].dtype = VF_AUTO;
  }
  add_special_value(t->inputs[0], &t->r);
  return VF_OK;
}

static bool is_finite(const vf_tensor *tensor) {
  for (int64_t i = 0; i < tensor->numel; i++)
    if (!isfinite(get(tensor, i))) return false;
  return true;
}

/* Fills in the result of each seed, in `results` that are NULL. They stay so if the op refuses
 * these elements, or gives any that is not finite. */
static vf_status run_forward(vf_tensor **results, const trial *t) {
  vf_tensor_list all;
  vf_status status = vf_run_sample(&all, &t->forward);
  if (status != VF_OK) return status == VF_ERR_NOMEM ? status : VF_OK;
  bool usable = true;
  for (int s = 0; s < t->seed_count && usable; s++) {
    const vf_tensor *result = all.items[vf_seeded_result(&t->backward.op->params[s])];
    if (is_precise(result->dtype)) status = vf_contiguous(&results[s], result);
    usable = results[s] && is_finite(results[s]);
  }
  for (int s = 0; s < t->seed_count && !usable; s++) {
    vf_release(results[s]);
    results[s] = NULL;
  }
  vf_tensor_list_release(&all);
  return status;
}

/* One of several seeds is left out at times. It always is where its result is the gradient of an
 * absent tensor, which depends on nothing. */
static bool leaves_out(trial *t, int seed) {
  if (t->seed_count == 1) return false;
  vf_plan plan;
  (void)vf_plan_sample(&plan, &t->forward);
  return vf_is_absent(&plan.results[vf_seeded_result(&t->backward.op->params[seed])]) ||
         vf_one_in(&t->r, 4);
}

static vf_status run_backward(trial *t) {
  vf_sample *s = &t->backward;
  s->self = vf_retain(t->forward.self);
  for (int i = t->seed_count; i < s->op->info.param_count; i++) {
    s->args[i] = t->forward.args[i - t->seed_count];
    if (s->op->params[i].info.type == VF_TYPE_TENSOR) vf_retain(s->args[i].tensor);
  }
  for (int i = 0; i < t->seed_count; i++)
    if (!leaves_out(t, i))
      VF_TRY(invent_tensor((vf_tensor **)&s->args[i].tensor, t->results[i]->dtype,
                           vf_sizes(t->results[i]), &t->r));
  return vf_run_sample(&t->gradients, s);
}

/* ---- Comparing ---- */

/* How much sum(grad * result) changes when one element moves, and the size of the terms that
 * may have changed, which bounds their rounding. The change is NaN if the op has no value there. */
static vf_status measure(double *change, double *size, const trial *t, vf_tensor *input, int64_t at,
                         double distance) {
  const double original = get(input, at);
  vf_tensor *moved[VF_MAX_RESULTS] = {NULL};
  set(input, at, original + distance);
  const vf_status status = run_forward(moved, t);
  set(input, at, original);
  *change = moved[0] ? 0 : NAN;
  for (int s = 0; moved[0] && s < t->seed_count; s++) {
    const vf_tensor *seed = t->backward.args[s].tensor;
    for (int64_t i = 0; seed && i < seed->numel; i++) {
      const double grad = get(seed, i), before = get(t->results[s], i), after = get(moved[s], i);
      *change += grad * (after - before);
      if (after != before || fabs(before) > LARGE_RESULT) *size = hypot(*size, grad * before);
    }
  }
  vf_release_all(moved, t->seed_count);
  return status;
}

static bool has_double_results(const trial *t) {
  for (int s = 0; s < t->seed_count; s++)
    if (t->results[s]->dtype != VF_FLOAT64) return false;
  return true;
}

/* `slope` is NaN at a kink, at a jump and at the edge of the op's domain. */
static vf_status estimate(double *slope, double *tolerance, const trial *t, vf_tensor *input,
                          int64_t at) {
  const bool is_double =
      t->dtype == VF_FLOAT64 && input->dtype == VF_FLOAT64 && has_double_results(t);
  const precision *p = is_double ? &DOUBLE : &SINGLE;
  double changes[SLOPES + 1] = {0}, size = 0;
  const int middle = SLOPES / 2;
  for (int k = 0; k <= SLOPES; k++)
    if (k != middle) VF_TRY(measure(&changes[k], &size, t, input, at, (k - middle) * p->step));
  *slope = (changes[middle + 1] - changes[middle - 1]) / (2 * p->step);
  *tolerance = p->relative * fabs(*slope) + p->absolute + 2 * p->epsilon * size / p->step;
  for (int k = 0; k < SLOPES; k++)
    if (!(fabs((changes[k + 1] - changes[k]) / p->step - *slope) <= *tolerance)) *slope = NAN;
  return VF_OK;
}

static vf_status compare_element(trial *t, int index, const vf_tensor *gradient, int64_t at) {
  double slope, tolerance;
  if (isnan(get(t->inputs[index], at))) return VF_OK;
  VF_TRY(estimate(&slope, &tolerance, t, t->inputs[index], at));
  if (isnan(slope)) return VF_OK;
  t->compared++;
  if (fabs(get(gradient, at) - slope) <= 4 * tolerance) return VF_OK;
  return vf_error(VF_DIFFERENT, "element %" PRId64 " of %s is %g, but the slope at %g is %g", at,
                  t->backward.op->info.result_names[index], get(gradient, at),
                  get(t->inputs[index], at), slope);
}

static int64_t largest(const vf_tensor *tensor) {
  int64_t best = 0;
  for (int64_t i = 1; i < tensor->numel; i++)
    if (!(fabs(get(tensor, i)) <= fabs(get(tensor, best)))) best = i;
  return best;
}

/* Most of a gradient may be 0, as that of a maximum is, so chance alone would miss what matters. */
static vf_status compare_gradient(trial *t, int index) {
  const vf_tensor *input = t->inputs[index];
  if (!input || input->numel == 0) return VF_OK;
  vf_tensor *gradient;
  VF_TRY(vf_contiguous(&gradient, t->gradients.items[index]));
  vf_status status = compare_element(t, index, gradient, largest(gradient));
  if (status == VF_OK) status = compare_element(t, index, gradient, nearest_to_zero(input));
  for (int i = 0; i < PROBES && status == VF_OK; i++)
    status = compare_element(t, index, gradient, vf_random_between(&t->r, 0, input->numel - 1));
  vf_release(gradient);
  return status;
}

static vf_status compare_gradients(trial *t) {
  VF_TRY(run_backward(t));
  for (int i = 0; i < t->input_count; i++) VF_TRY(compare_gradient(t, i));
  return VF_OK;
}

/* ---- Rounds ---- */

static bool has_kernel(const vf_op *op, vf_dtype dtype) {
  for (int i = 0; i < op->kernel_count; i++)
    if (op->kernels[i].dtype == dtype) return true;
  return false;
}

/* float64 shows the smaller faults, but float32 may have a kernel of its own. */
static vf_dtype choose_dtype(const vf_op *forward, const vf_op *backward, vf_random *r) {
  const bool doubles = has_kernel(forward, VF_FLOAT64) && has_kernel(backward, VF_FLOAT64);
  return doubles && !vf_one_in(r, 3) ? VF_FLOAT64 : VF_FLOAT32;
}

static vf_status try_once(int64_t *compared, const vf_op *forward, const vf_op *backward,
                          uint64_t seed) {
  trial t = {.r = {~seed}, .backward.op = backward, .seed_count = vf_count_seeds(backward)};
  t.dtype = choose_dtype(forward, backward, &t.r);
  VF_TRY(vf_engine_sample(&t.forward, forward, seed, false));
  vf_status status = adopt_inputs(&t);
  if (status == VF_OK) status = run_forward(t.results, &t);
  if (status == VF_OK && t.results[0])
    status = vf_blame_sample(&t.backward, "against finite differences", compare_gradients(&t));
  *compared += t.compared;
  vf_release_all(t.results, t.seed_count);
  vf_tensor_list_release(&t.gradients);
  vf_engine_release_sample(&t.backward);
  vf_engine_release_sample(&t.forward);
  return status == VF_ERR_ARGUMENT ? VF_DIFFERENT : status;
}

vf_status vf_engine_check_gradient(const vf_module *module, const vf_op *backward, uint64_t seed) {
  VF_REQUIRE(backward);
  VF_REQUIRE(backward->gradient_of);
  const vf_op *forward;
  if (vf_find_op(&forward, module, backward->gradient_of) != VF_OK)
    VF_TRY(vf_find_op(&forward, NULL, backward->gradient_of));
  int64_t compared = 0;
  for (int i = 0; i < ROUNDS; i++) {
    const vf_status status = try_once(&compared, forward, backward, seed * ROUNDS + (uint64_t)i);
    if (status != VF_OK && (status != VF_ERR_ARGUMENT || compared == 0)) return status;
  }
  if (compared > 0) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "%s was finite and smooth at none of the invented calls",
                  forward->info.name);
}

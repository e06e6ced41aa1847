/* The laws that generated test suites try. Each compares a varied call with the plain one. */
#include <inttypes.h>
#include <viewfold/backend.h>
#include <viewfold/closure.h>
#include <viewfold/engine.h>
#include <viewfold/runtime.h>

#include "core/dtype.h"
#include "core/error.h"
#include "testkit/guess.h"
#include "testkit/outcome.h"
#include "testkit/sample.h"
#include "testkit/vary.h"

enum { SMALL_ROUNDS = 60, LARGE_ROUNDS = 8, THREADS = 3 };

typedef struct trial {
  vf_sample sample;
  vf_tensor_list expected;
  vf_random r;
  const char *circumstance; /* of the varied call, for the message */
  int held_count;
  vf_tensor *held[12]; /* released after the trial */
} trial;

static vf_tensor **hold(trial *t) { return &t->held[t->held_count++]; }

static vf_status run_and_compare(const trial *t, const vf_sample *varied, vf_likeness likeness) {
  vf_tensor_list actual;
  VF_TRY(vf_run_sample(&actual, varied));
  const vf_status status = vf_compare_outcomes(actual, t->expected, likeness);
  vf_tensor_list_release(&actual);
  return status;
}

static vf_status with_tensors(trial *t, vf_change_fn *change, void *context, vf_likeness likeness) {
  vf_sample varied;
  VF_TRY(vf_copy_sample(&varied, &t->sample, change, context));
  const vf_status status = run_and_compare(t, &varied, likeness);
  vf_engine_release_sample(&varied);
  return status;
}

static vf_status try_strides(trial *t) {
  t->circumstance = "on other strides";
  const vf_status status = with_tensors(t, vf_scatter_strides, &t->r, VF_SAME_BUT_ROUNDED);
  /* Not every view exists on any strides. */
  return status == VF_ERR_SHAPE && t->sample.op->info.kind == VF_OP_VIEW ? VF_OK : status;
}

static vf_status try_axes(trial *t) {
  t->circumstance = "with its axes spelled another way";
  vf_sample varied;
  VF_TRY(vf_respell_axes(&varied, &t->sample, &t->r));
  const vf_status status = run_and_compare(t, &varied, VF_SAME_EXACTLY);
  vf_engine_release_sample(&varied);
  return status;
}

static vf_status move(vf_tensor **result, const vf_tensor *tensor, void *backend) {
  return vf_to_backend(result, tensor, backend);
}

static vf_status try_backends(trial *t) {
  vf_backend *backend;
  t->circumstance = "on the back end packed";
  VF_TRY(vf_find_backend(&backend, "packed"));
  VF_TRY(with_tensors(t, move, backend, VF_SAME_BUT_ROUNDED));
  t->circumstance = "on the back end meta";
  VF_TRY(vf_find_backend(&backend, "meta"));
  return with_tensors(t, move, backend, VF_SAME_SHAPE);
}

/* An op that refuses these elements on one thread has nothing to agree with. */
static vf_status compare_thread_counts(const vf_sample *sample) {
  vf_tensor_list alone, shared = {NULL, 0};
  VF_TRY(vf_set_threads(1));
  if (vf_run_sample(&alone, sample) != VF_OK) return VF_OK;
  vf_status status = vf_set_threads(THREADS);
  if (status == VF_OK) status = vf_run_sample(&shared, sample);
  if (status == VF_OK) status = vf_compare_outcomes(shared, alone, VF_SAME_EXACTLY);
  vf_tensor_list_release(&shared);
  vf_tensor_list_release(&alone);
  return status;
}

/* The invented elements have ties, which show whose part wins a merge. Their sums are exact in any
 * order, so it takes other elements to show a change of order. */
static vf_status try_threads(trial *t) {
  t->circumstance = "on several threads";
  VF_TRY(vf_set_threads(THREADS));
  VF_TRY(run_and_compare(t, &t->sample, VF_SAME_EXACTLY));
  if (!vf_is_float(vf_dtype_of(t->sample.self))) return VF_OK;
  vf_sample inexact;
  VF_TRY(vf_copy_sample(&inexact, &t->sample, vf_make_inexact, &t->r));
  const vf_status status = compare_thread_counts(&inexact);
  vf_engine_release_sample(&inexact);
  return status;
}

static vf_status try_in_place(trial *t) {
  const vf_sample *s = &t->sample;
  const vf_tensor *expected = t->expected.items[0];
  /* Otherwise the two forms are meant to differ: one keeps self's dtype and shape. */
  if (vf_compare_tensors(s->self, expected, VF_SAME_SHAPE) != VF_OK) return VF_OK;
  t->circumstance = "in place";
  vf_tensor **self = hold(t);
  VF_TRY(vf_scatter_strides(self, s->self, &t->r));
  VF_TRY(vf_op_call_inplace(s->op, *self, s->args));
  return vf_compare_tensors(*self, expected, VF_SAME_BUT_ROUNDED);
}

static vf_status try_out(trial *t) {
  const vf_sample *s = &t->sample;
  const vf_tensor_list out = {t->held, t->expected.count};
  t->circumstance = "into out";
  for (int i = 0; i < out.count; i++) VF_TRY(vf_noise_like(hold(t), t->expected.items[i], &t->r));
  VF_TRY(vf_op_call_out(s->op, out.items, s->self, s->args));
  VF_TRY(vf_compare_outcomes(out, t->expected, VF_SAME_BUT_ROUNDED));
  return s->op->info.inplace ? try_in_place(t) : VF_OK;
}

/* One piece of the view, if it is a list, of a copy of self with new elements. */
static vf_status view_of_new_base(vf_tensor **view, vf_tensor **base, trial *t, int64_t piece,
                                  bool record) {
  VF_TRY(vf_clone(base, t->sample.self));
  VF_TRY(vf_guess_elements(*base, &t->r));
  VF_TRY(vf_record_views(*base, record));
  vf_sample call = t->sample;
  vf_tensor_list pieces;
  call.self = *base;
  VF_TRY(vf_run_sample(&pieces, &call));
  *view = vf_retain(pieces.items[piece]);
  vf_tensor_list_release(&pieces);
  return VF_OK;
}

/* Of two int64 tensors of one shape, of which `a` is row-major. */
static vf_status inner_product(int64_t *result, const vf_tensor *a, const vf_tensor *b) {
  vf_tensor *dense;
  VF_TRY(vf_contiguous(&dense, b));
  const int64_t *x = vf_data(a), *y = vf_data(dense);
  *result = 0;
  for (int64_t i = 0; i < vf_numel(a); i++) *result += x[i] * y[i];
  vf_release(dense);
  return VF_OK;
}

static vf_status whole_numbers(vf_tensor **result, vf_ints sizes, vf_random *r) {
  VF_TRY(vf_empty(result, VF_INT64, sizes));
  return vf_guess_elements(*result, r);
}

/* The adjoint's definition: <adjoint(grad), x> equals <grad, view(x)>. */
static vf_status try_adjoint(trial *t, const vf_closure *closure) {
  t->circumstance = "through its adjoint";
  vf_tensor **x = hold(t), **view = hold(t), **grad = hold(t), **adjoint = hold(t);
  int64_t on_base, on_view;
  VF_TRY(whole_numbers(x, vf_sizes(t->sample.self), &t->r));
  VF_TRY(vf_replay(view, closure, *x));
  VF_TRY(whole_numbers(grad, vf_sizes(*view), &t->r));
  VF_TRY(vf_replay_adjoint(adjoint, closure, *x, *grad));
  VF_TRY(inner_product(&on_base, *adjoint, *x));
  VF_TRY(inner_product(&on_view, *grad, *view));
  if (on_base == on_view) return VF_OK;
  return vf_error(VF_DIFFERENT,
                  "the inner product is %" PRId64 " over the base, but %" PRId64 " over the view",
                  on_base, on_view);
}

static vf_status replay_both_ways(trial *t, const vf_closure *closure, int64_t piece) {
  vf_tensor **base = hold(t), **direct = hold(t), **replayed = hold(t);
  VF_TRY(view_of_new_base(direct, base, t, piece, false));
  VF_TRY(vf_replay(replayed, closure, *base));
  VF_TRY(vf_compare_tensors(*replayed, *direct, VF_SAME_EXACTLY));

  t->circumstance = "inverted";
  vf_tensor **values = hold(t), **inverted = hold(t);
  VF_TRY(vf_noise_like(values, *direct, &t->r));
  const vf_status inverse = vf_replay_inverse(inverted, closure, *base, *values);
  const vf_status write = vf_copy_(*direct, *values);
  if (inverse == VF_ERR_OVERLAP && write == VF_ERR_OVERLAP) return VF_OK;
  VF_TRY(inverse);
  VF_TRY(write);
  return vf_compare_tensors(*inverted, *base, VF_SAME_EXACTLY);
}

static vf_status try_replay(trial *t) {
  if (t->expected.count == 0) return VF_OK;
  t->circumstance = "replayed";
  const int64_t piece = vf_random_between(&t->r, 0, t->expected.count - 1);
  vf_tensor **base = hold(t), **view = hold(t);
  vf_closure *closure;
  VF_TRY(view_of_new_base(view, base, t, piece, true));
  /* A formula with may_copy may copy even a row-major base, and a copy has no closure. */
  if (t->sample.op->view.may_copy && vf_base_of(*view) != *base) return VF_OK;
  VF_TRY(vf_closure_of(&closure, *view));
  vf_status status = replay_both_ways(t, closure, piece);
  if (status == VF_OK) status = try_adjoint(t, closure);
  vf_closure_release(closure);
  return status;
}

static vf_status (*const laws[])(trial *t) = {
    [VF_LAW_STRIDES] = try_strides, [VF_LAW_AXES] = try_axes, [VF_LAW_BACKENDS] = try_backends,
    [VF_LAW_THREADS] = try_threads, [VF_LAW_OUT] = try_out,   [VF_LAW_REPLAY] = try_replay,
};

static vf_status try_once(const vf_op *op, vf_law law, uint64_t seed) {
  trial t = {.r = {~seed}, .circumstance = "called again"};
  VF_TRY(vf_set_threads(1));
  VF_TRY(vf_engine_sample(&t.sample, op, seed, law == VF_LAW_THREADS));
  vf_status status = vf_run_sample(&t.expected, &t.sample);
  if (status == VF_OK) status = laws[law](&t);
  status = vf_blame_sample(&t.sample, t.circumstance, status);
  for (int i = 0; i < t.held_count; i++) vf_release(t.held[i]);
  vf_tensor_list_release(&t.expected);
  vf_engine_release_sample(&t.sample);
  return status == VF_ERR_ARGUMENT ? VF_DIFFERENT : status;
}

vf_status vf_engine_check(const vf_op *op, vf_law law, uint64_t seed) {
  VF_REQUIRE(op);
  if ((unsigned)law >= VF_COUNT(laws)) return vf_error(VF_ERR_ARGUMENT, "%d is no law", (int)law);
  const int threads = vf_threads(), rounds = law == VF_LAW_THREADS ? LARGE_ROUNDS : SMALL_ROUNDS;
  vf_status status = VF_OK;
  for (int i = 0, misses = 0; i < rounds && status == VF_OK; i++) {
    status = try_once(op, law, seed * SMALL_ROUNDS + (uint64_t)i);
    /* An op is judged by the calls that were found, unless most rounds find none. */
    if (status == VF_ERR_ARGUMENT && (++misses < 4 || 2 * misses <= i)) status = VF_OK;
  }
  (void)vf_set_threads(threads);
  return status;
}

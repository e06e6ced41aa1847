/* Fails each allocation in turn, in every op and view of the table. A call must give VF_ERR_NOMEM,
 * leak nothing, store no result and leave its inputs as they were. */
#include "awkward.h"

#define SEEDS 3

/* What is done to the operands before the call. */
typedef enum setting { PLAIN, RECORDED, PACKED, NAMED, LOOPED, SETTINGS } setting;
typedef enum form { RETURNING, INTO_OUT, IN_PLACE, FORMS } form;

typedef struct trial {
  const vf_sample *sample;
  setting setting;
  form form;
} trial;

/* All that an attempt makes, so that it can stop at any point. */
typedef struct attempt {
  vf_tensor *held[4 * (VF_MAX_PARAMS + VF_MAX_RESULTS)];
  int count;
  vf_dim *dim;
  vf_closure *closure;
  vf_tensor_list pieces;
} attempt;

#define TRY(call)                     \
  do {                                \
    const vf_status tried = (call);   \
    if (tried != VF_OK) return tried; \
  } while (0)

static vf_tensor **hold(attempt *a, int count) {
  a->count += count;
  assert_true(a->count <= COUNT_OF(a->held));
  return &a->held[a->count - count];
}

static vf_status prepare(vf_tensor **result, attempt *a, const vf_tensor *given, setting how) {
  static const char *const names[VF_SAMPLE_LIST] = {"a", "b", "c", "d", "e", "f"};
  const int rank = vf_rank(given);
  vf_backend *packed;
  switch (how) {
  case PACKED: TRY(vf_find_backend(&packed, "packed")); return vf_to_backend(result, given, packed);
  case NAMED: return vf_rename(result, given, vf_names_of(names + VF_SAMPLE_LIST - rank, rank));
  case LOOPED:
    if (!a->dim) TRY(vf_dim_new(&a->dim, "batch", 2));
    return vf_expand_along(result, given, VF_DIMS(a->dim));
  default: TRY(vf_alias(result, given)); return vf_record_views(*result, how == RECORDED);
  }
}

static vf_status replay_and_invert(attempt *a, const vf_tensor *view) {
  const vf_tensor *base = vf_base_of(view);
  TRY(vf_closure_of(&a->closure, view));
  TRY(vf_replay(hold(a, 1), a->closure, base));
  const vf_status status = vf_replay_inverse(hold(a, 1), a->closure, base, view);
  return status == VF_ERR_OVERLAP ? VF_OK : status;
}

static vf_status call(attempt *a, const trial *t, vf_tensor *self, const vf_value *args) {
  const vf_op *op = t->sample->op;
  const vf_op_info *info = vf_op_describe(op);
  vf_tensor **results = hold(a, VF_MAX_RESULTS);
  if (t->form == IN_PLACE) {
    TRY(vf_clone(results, self));
    return vf_op_call_inplace(op, results[0], args);
  }
  const vf_status status = info->list ? vf_op_call_list(op, &a->pieces, self, args)
                                      : vf_op_call(op, results, self, args);
  if (status != VF_OK) {
    assert_null(a->pieces.items);
    for (int i = 0; i < VF_MAX_RESULTS; i++) assert_null(results[i]);
    return status;
  }
  if (t->form == INTO_OUT) return vf_op_call_out(op, results, self, args);

  const vf_tensor *first = a->pieces.count > 0 ? a->pieces.items[0] : results[0];
  if (!first) return VF_OK;
  TRY(vf_clone(hold(a, 1), first));
  return info->kind == VF_OP_VIEW && t->setting != LOOPED ? replay_and_invert(a, first) : VF_OK;
}

static vf_status prepare_and_call(attempt *a, const trial *t) {
  const vf_sample *sample = t->sample;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor **self = hold(a, 1);
  TRY(prepare(self, a, sample->self, t->setting));
  for (int i = 0; vf_op_param(sample->op, i); i++) {
    args[i] = sample->args[i];
    if (vf_op_param(sample->op, i)->type != VF_TYPE_TENSOR || !args[i].tensor) continue;
    vf_tensor **operand = hold(a, 1);
    TRY(prepare(operand, a, args[i].tensor, t->setting == PACKED ? PACKED : PLAIN));
    args[i].tensor = *operand;
  }
  return call(a, t, *self, args);
}

static vf_status run(void *trial) {
  attempt a = {.count = 0};
  const vf_status status = prepare_and_call(&a, trial);
  vf_tensor_list_release(&a.pieces);
  vf_closure_release(a.closure);
  release_each(a.held, a.count);
  vf_dim_release(a.dim);
  return status;
}

/* Not every op has every form, or takes names and dims. What is refused anyway is left out. */
static int64_t fail_in_each_way(const vf_sample *sample, setting limit) {
  int64_t failures = 0;
  vf_tensor *before;
  assert_ok(vf_clone(&before, sample->self));
  for (setting how = PLAIN; how < limit; how++) {
    for (form which = RETURNING; which < FORMS; which++) {
      trial t = {sample, how, which};
      if (run(&t) == VF_OK) failures += fail_each_allocation(run, &t);
    }
  }
  assert_same(sample->self, before);
  vf_release(before);
  return failures;
}

static void fail_in_each_call(void **state) {
  const vf_op *op = *state;
  rng r = rng_seeded(8);
  vf_sample sample;
  int64_t failures = 0;
  for (int round = 0; round <= SEEDS; round++) {
    /* The last round is large enough for threads, whose allocations can fail too. */
    const bool large = round == SEEDS;
    if (large && vf_op_describe(op)->kind == VF_OP_VIEW) break;
    draw_sample(&sample, op, &r, large);
    if (round % 2) {
      vf_tensor *dense = sample.self;
      sample.self = awkward_layout(&r, dense);
      vf_release(dense);
    }
    failures += fail_in_each_way(&sample, large ? PLAIN + 1 : SETTINGS);
    vf_engine_release_sample(&sample);
  }
  assert_true(failures > 0);
}

int main(void) { return test_each_op(fail_in_each_call); }

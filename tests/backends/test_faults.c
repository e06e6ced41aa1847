/* Failing each call of a back end, and each allocation, in turn. Every op and view must give a
 * clean status, leak nothing, and leave its inputs as they were. */
#include <viewfold/engine.h>

#include "mock.h"

enum { SEEDS = 2 };

static const int features[] = {FOUR_FUNCTIONS, WITH_GATHER | WITH_NATIVES, ALL_FEATURES};

typedef struct trial {
  mock *mock; /* NULL on packed */
  vf_backend *backend;
  vf_sample moved;
} trial;

/* ---- What is attempted. Each leaves the trial's tensors alone, and releases what it makes. ----
 */

static vf_status read_back(const vf_tensor *tensor) {
  vf_tensor *copy = NULL;
  const vf_status status = vf_to_backend(&copy, tensor, built_in("host"));
  vf_release(copy);
  return status;
}

/* Its self is a view, so that it has to be materialised. */
static vf_status use_op(void *context) {
  vf_sample call = ((trial *)context)->moved;
  outcome results = {{NULL}, 0};
  call.self = NULL;
  vf_status status = vf_alias(&call.self, ((trial *)context)->moved.self);
  if (status == VF_OK) status = run_sample(&results, &call);
  if (status == VF_OK) status = vf_op_call_out(call.op, results.items, call.self, call.args);
  release_each(results.items, results.count);
  vf_release(call.self);
  return status;
}

static vf_status use_closure(const vf_tensor *view, const vf_tensor *values) {
  vf_closure *closure = NULL;
  vf_tensor *replayed = NULL, *inverted = NULL;
  vf_status status = vf_closure_of(&closure, view);
  if (status == VF_OK) status = vf_replay(&replayed, closure, vf_base_of(view));
  if (status == VF_OK) status = vf_replay_inverse(&inverted, closure, vf_base_of(view), values);
  release_all(replayed, inverted);
  vf_closure_release(closure);
  return status == VF_ERR_OVERLAP ? VF_OK : status;
}

/* The transposition gives a route more than one pass. A copy has no closure. */
static vf_status use_piece(vf_tensor *piece, bool is_copy) {
  vf_tensor *view = NULL, *copy = NULL, *wide = NULL;
  vf_status status = vf_transpose(&view, piece, VF_AXIS(0), VF_AXIS(-1));
  if (status == VF_OK) status = read_back(view);
  if (status == VF_OK) status = vf_clone(&copy, view);
  if (status == VF_OK) status = vf_cast(&wide, view, VF_FLOAT64);
  if (status == VF_OK && !is_copy) status = use_closure(view, copy);
  if (status == VF_OK && !is_copy) status = use_closure(piece, piece);
  if (status == VF_OK) status = vf_fill_(view, VF_SCALAR(1));
  if (status == VF_OK) status = read_back(view);
  release_all(view, copy, wide);
  return status;
}

static vf_status use_view(void *context) {
  vf_sample call = ((trial *)context)->moved;
  outcome results = {{NULL}, 0};
  call.self = NULL;
  vf_status status = vf_clone(&call.self, ((trial *)context)->moved.self);
  if (status == VF_OK) status = run_sample(&results, &call);
  if (status == VF_OK && results.count > 0)
    status = use_piece(results.items[0],
                       call.op->view.may_copy && vf_base_of(results.items[0]) != call.self);
  release_each(results.items, results.count);
  vf_release(call.self);
  return status;
}

/* ---- Failing it ---- */

static void fail_each_call(mock *m, vf_status (*attempt)(void *context), void *context) {
  const int64_t buffers = m->buffers;
  for (m->failing = 1;; m->failing++) {
    forget_traffic(m);
    start_counting_allocations(0);
    const vf_status status = attempt(context);
    assert_int_equal(stop_counting_allocations().live, 0);
    assert_int_equal(m->buffers, buffers);
    if (m->seen.calls < m->failing) {
      assert_ok(status);
      break;
    }
    assert_fails(VF_ERR_BACKEND, "mock: the cable fell out", status);
  }
  m->failing = 0;
}

static void check_inputs_intact(const vf_sample *moved, const vf_sample *sample) {
  assert_same(moved->self, sample->self);
  for (int i = 0; vf_op_param(sample->op, i); i++)
    if (vf_op_param(sample->op, i)->type == VF_TYPE_TENSOR && sample->args[i].tensor)
      assert_same(moved->args[i].tensor, sample->args[i].tensor);
}

static void fail_op(const vf_op *op, void *context) {
  trial *t = context;
  vf_status (*attempt)(void *) = vf_op_describe(op)->kind == VF_OP_VIEW ? use_view : use_op;
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    vf_sample sample;
    assert_ok(vf_engine_sample(&sample, op, seed, false));
    move_sample(&t->moved, &sample, t->backend);
    if (t->mock) fail_each_call(t->mock, attempt, t);
    assert_true(fail_each_allocation(attempt, t) > 0);
    check_inputs_intact(&t->moved, &sample);
    vf_engine_release_sample(&t->moved);
    vf_engine_release_sample(&sample);
  }
}

static void every_op_and_view_fails_cleanly(void **state) {
  (void)state;
  for_each_op(fail_op, &(trial){.backend = built_in("packed")});
  for (int i = 0; i < COUNT_OF(features); i++) {
    mock m;
    mock_start(&m, features[i]);
    for_each_op(fail_op, &(trial){.mock = &m, .backend = m.backend});
    mock_stop(&m);
  }
}

/* A failed read must not be remembered, and a failed write must not hide behind a cache. */
static void a_view_is_right_again_after_a_failure(void **state) {
  (void)state;
  for (int i = 0; i < COUNT_OF(features); i++) {
    mock m;
    mock_start(&m, features[i]);
    vf_tensor *base = onto(m.backend, counting(VF_INT64, VF_INTS(3, 200))), *matrix, *column;
    assert_ok(vf_transpose(&matrix, base, VF_AXIS(0), VF_AXIS(1)));
    assert_ok(vf_select(&column, matrix, VF_AXIS(0), 1));
    vf_status status = VF_ERR_BACKEND;
    for (int64_t failing = 1; status != VF_OK; failing++) {
      forget_traffic(&m);
      m.failing = failing;
      status = vf_fill_(column, VF_SCALAR(-failing));
      if (status == VF_OK) status = read_back(column);
      m.failing = 0;
      double *all = values_of(base);
      assert_values(column, all[1], all[201], all[401]);
      for (int j = 0; j < 600; j++) assert_true(j % 200 == 1 || all[j] == j);
      free(all);
    }
    release_all(base, matrix, column);
    mock_stop(&m);
  }
}

static vf_status use_a_new_backend(void *context) {
  const vf_backend_table *table = context;
  vf_backend *backend = NULL;
  vf_tensor *empty = NULL, *packed = NULL, *scalar = NULL;
  vf_status status = vf_backend_new(&backend, table);
  if (status == VF_OK) status = vf_empty_on(&empty, backend, VF_INT16, VF_INTS(2, 3));
  if (status == VF_OK) status = vf_from_scalar(&scalar, VF_SCALAR(3), empty);
  if (status == VF_OK) status = vf_to_backend(&packed, scalar, built_in("packed"));
  if (status == VF_OK) status = vf_backend_sync(backend);
  vf_backend_release(backend);
  release_all(empty, packed, scalar);
  return status;
}

static void making_and_moving_fail_cleanly(void **state) {
  (void)state;
  mock m;
  vf_backend_table table = mock_table(&m, WITH_GATHER);
  fail_each_call(&m, use_a_new_backend, &table);
  assert_true(fail_each_allocation(use_a_new_backend, &table) > 0);
  assert_int_equal(m.buffers, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_and_view_fails_cleanly),
      cmocka_unit_test(a_view_is_right_again_after_a_failure),
      cmocka_unit_test(making_and_moving_fail_cleanly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The lazy example against the host: that each published graph is complete, and that work stays on
 * the device. Each test runs without strides and with them. */
#include "../../examples/backend/lazy/lazy.h"
#include "../labels/kept.h"
#include "mock.h"

#define FLOATS(...) kept(counting(VF_FLOAT32, VF_INTS(__VA_ARGS__)))

enum { MOST_OPS = 512 };

static lazy_device device;
static vf_backend_table example;
static vf_backend *lazy;

static struct {
  size_t largest; /* of the buffers */
  int count;
  const vf_op *lowered[MOST_OPS];
} seen;

static bool was_lowered(const vf_op *op) {
  for (int i = 0; i < seen.count; i++)
    if (seen.lowered[i] == op) return true;
  return false;
}

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  if (bytes > seen.largest) seen.largest = bytes;
  return example.allocate(call, context, handle, bytes);
}

static vf_status run(vf_call *call, void *context, const vf_op_run *op) {
  const vf_status status = example.run(call, context, op);
  assert_int_equal(status == VF_OK, op->formula != NULL);
  if (op->formula && !was_lowered(op->op) && seen.count < MOST_OPS)
    seen.lowered[seen.count++] = op->op;
  return status;
}

static int start(bool strided) {
  memset(&seen, 0, sizeof seen);
  vf_backend_table table = example = lazy_table(&device);
  table.allocate = allocate;
  table.run = run;
  table.strided = strided;
  if (strided) table.gather = table.scatter = NULL;
  return vf_backend_new(&lazy, &table) != VF_OK || vf_backend_forbid_fallbacks(lazy, true) != VF_OK;
}

static int start_dense(void **state) { return (void)state, start(false); }
static int start_strided(void **state) { return (void)state, start(true); }

static int stop(void **state) {
  release_kept(state);
  vf_backend_release(lazy);
  return 0;
}

static vf_tensor *sent(const vf_tensor *tensor) { return CALL(vf_to_backend, tensor, lazy); }

/* ---- Graphs ---- */

static void check_lowered(const vf_op *op, void *context) {
  (void)context;
  if (was_lowered(op) != (vf_op_graph(op) != NULL))
    fail_msg("the graph of %s was not tried", vf_op_describe(op)->name);
}

static void every_graph_gives_the_results_of_the_host(void **state) {
  (void)state;
  assert_ok(vf_backend_check(lazy));
  for_each_op(check_lowered, NULL);
  const char *const formulas[] = {"move_var_backward", "coupled_backward", "by_group_backward",
                                  "layer_norm_backward_backward", "product_backward_backward"};
  for (int i = 0; i < COUNT_OF(formulas); i++) assert_true(was_lowered(loaded_op(formulas[i])));
  assert_null(vf_op_graph(stock_op("sort")));
  assert_null(vf_op_graph(NULL));
}

static void a_variance_is_exactly_0_for_equal_elements(void **state) {
  (void)state;
  vf_tensor *x = sent(kept(tensor_of(VF_FLOAT64, VF_INTS(3), 0.1, 0.1, 0.1)));
  assert_values(CALL(vf_var, x, VF_ALL_AXES, 1, false), 0);
  assert_values(CALL(vf_layer_norm, x, VF_ALL_AXES, NULL, NULL, 1e-40), 0, 0, 0);
}

static void an_input_passes_through_the_dtype_that_was_asked_for(void **state) {
  (void)state;
  vf_tensor *x = kept(tensor_of(VF_FLOAT32, VF_INTS(3), 300, -1.75, 1.75));
  assert_same(CALL(vf_sum, sent(x), VF_ALL_AXES, false, VF_INT8),
              CALL(vf_sum, x, VF_ALL_AXES, false, VF_INT8));
}

/* ---- What stays on the device ---- */

static void a_broadcast_operand_is_not_written_out(void **state) {
  (void)state;
  enum { SIDE = 24 };
  vf_tensor *a = FLOATS(SIDE, 1, SIDE), *b = FLOATS(SIDE, SIDE);
  vf_tensor *expanded = CALL(vf_expand, CALL(vf_transpose_2d, sent(b)), VF_INTS(SIDE, SIDE, SIDE));
  vf_tensor *product = CALL(vf_vecdot, sent(a), expanded, VF_AXES(-1), false);
  assert_int_equal(seen.largest, sizeof(float[SIDE][SIDE]));
  assert_near(product, CALL(vf_vecdot, a, CALL(vf_transpose_2d, b), VF_AXES(-1), false), 1e-6);
}

/* Gives a tensor that all of the steps have gone into. */
static vf_tensor *cast_fill_and_copy(vf_tensor *x) {
  vf_tensor *y = CALL(vf_cast, CALL(vf_transpose_2d, x), VF_INT16);
  assert_ok(vf_fill_(AT(y, VF_SLICE(1, 20, 3)), VF_SCALAR(-7)));
  assert_ok(vf_copy_(AT(y, VF_SLICE(0, 4, 2)), AT(x, VF_SLICE(VF_NONE, VF_NONE, -1), 2)));
  assert_ok(vf_add_out(x, x, CALL(vf_clone, CALL(vf_transpose_2d, y))));
  assert_ok(vf_record_views(x, true));
  vf_tensor *windows = CALL(vf_unfold, x, VF_AXIS(1), 3, 2);
  vf_tensor *view = CALL(vf_expand, windows, VF_INTS(2, -1, -1, -1));
  vf_closure *closure;
  assert_ok(vf_closure_of(&closure, view));
  vf_tensor *gradient = CALL(vf_replay_adjoint, closure, x, view);
  vf_closure_release(closure);
  return gradient;
}

static void casts_fills_copies_and_adjoints_move_single_elements(void **state) {
  (void)state;
  vf_tensor *x = sent(FLOATS(30, 20));
  device.uploaded = 0;
  vf_tensor *result = cast_fill_and_copy(x);
  assert_int_equal(device.downloaded, 0);
  assert_in_range(device.uploaded, 1, 32);
  assert_same(result, cast_fill_and_copy(FLOATS(30, 20)));
}

/* ---- Tensor subscripts, on a device that has index_select ---- */

static void entries_are_not_downloaded(void **state) {
  mock m;
  mock_start(&m, WITH_GATHER | WITH_NATIVES);
  assert_ok(vf_backend_forbid_fallbacks(m.backend, true));
  vf_tensor *x = FLOATS(4, 5), *rows = kept(tensor_of(VF_INT8, VF_INTS(2, 1), -1, 2));
  vf_tensor *columns = ENTRIES(4, -5, 1), *refused;
  vf_tensor *there[] = {x, rows, columns, ENTRIES(5)};
  for (int i = 0; i < COUNT_OF(there); i++) there[i] = CALL(vf_to_backend, there[i], m.backend);
  vf_tensor *picked[] = {AT(there[0], there[1]), AT(there[0], there[1], there[2]),
                         AT(there[0], rows, there[2])};
  assert_int_equal(m.seen.downloads, 0);
  assert_ok(vf_backend_forbid_fallbacks(m.backend, false));
  assert_same(picked[0], AT(x, rows));
  assert_same(picked[1], AT(x, rows, columns));
  assert_same(picked[2], AT(x, rows, columns));
  assert_fails(VF_ERR_INDEX, "size 5", vf_index(&refused, there[0], VF_AT(ENTRIES(0), there[3])));
  release_kept(state);
  mock_stop(&m);
}

/* ---- What does not stay ---- */

/* While fallbacks are forbidden the call is refused, and nothing moves. Otherwise it is counted. */
#define assert_trip(m, what, call)                                             \
  do {                                                                         \
    const int64_t before = vf_backend_fallbacks((m).backend, NULL);            \
    forget_traffic(&(m));                                                      \
    assert_ok(vf_backend_forbid_fallbacks((m).backend, true));                 \
    assert_fails(VF_ERR_UNSUPPORTED, what " would go through the host", call); \
    assert_int_equal((m).seen.downloads, 0);                                   \
    assert_ok(vf_backend_forbid_fallbacks((m).backend, false));                \
    assert_ok(call);                                                           \
    assert_true(vf_backend_fallbacks((m).backend, NULL) > before);             \
  } while (0)

static void every_trip_through_the_host_is_counted(void **state) {
  mock m;
  vf_tensor *made[5];
  mock_start(&m, FOUR_FUNCTIONS);
  vf_tensor *x = CALL(vf_to_backend, FLOATS(2, 3), m.backend), *y = CALL(vf_clone, x);
  vf_tensor *mask = CALL(vf_cast, x, VF_BOOL), *none = CALL(vf_to_backend, ENTRIES(0), m.backend);
  assert_trip(m, "a cast", vf_cast(&made[0], x, VF_INT8));
  assert_trip(m, "a gather", vf_clone(&made[1], x));
  assert_trip(m, "a copy", vf_copy_(y, x));
  assert_trip(m, "a fill", vf_fill_(y, VF_SCALAR(1)));
  assert_trip(m, "a mask as a subscript", vf_index(&made[2], x, VF_AT(mask)));
  none = AT(none, VF_SLICE(0, 0, 1));
  assert_trip(m, "some are empty", vf_index_select(&made[3], x, VF_AXIS(0), none));
  release_each(made, 4);
  release_kept(state);
  mock_stop(&m);
}

static void a_device_without_run_sums_an_adjoint_on_the_host(void **state) {
  mock m;
  vf_closure *closure;
  vf_tensor *gradient;
  mock_start(&m, WITH_GATHER);
  vf_tensor *x = CALL(vf_to_backend, FLOATS(3), m.backend),
            *view = CALL(vf_expand, x, VF_INTS(2, 3));
  assert_ok(vf_closure_of(&closure, view));
  assert_trip(m, "repeats elements", vf_replay_adjoint(&gradient, closure, x, view));
  assert_values(kept(gradient), 0, 2, 4);
  vf_closure_release(closure);
  release_kept(state);
  mock_stop(&m);
}

#define BOTH_WAYS(test)                                     \
  cmocka_unit_test_setup_teardown(test, start_dense, stop), \
      cmocka_unit_test_setup_teardown(test, start_strided, stop)

int main(void) {
  const struct CMUnitTest tests[] = {
      BOTH_WAYS(every_graph_gives_the_results_of_the_host),
      BOTH_WAYS(a_variance_is_exactly_0_for_equal_elements),
      BOTH_WAYS(an_input_passes_through_the_dtype_that_was_asked_for),
      BOTH_WAYS(a_broadcast_operand_is_not_written_out),
      BOTH_WAYS(casts_fills_copies_and_adjoints_move_single_elements),
      KEPT_TEST(entries_are_not_downloaded),
      KEPT_TEST(every_trip_through_the_host_is_counted),
      KEPT_TEST(a_device_without_run_sums_an_adjoint_on_the_host),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

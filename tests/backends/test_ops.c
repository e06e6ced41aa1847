/* Every form of every op on a device, and every op and view on meta, against the host. */
#include <viewfold/engine.h>

#include "awkward.h"
#include "mock.h"

enum { SEEDS = 8 };

/* A unit in the last place of bfloat16, since strides may change the order of a sum. */
static const double tolerance = 0x1p-7;

/* The same elements, as a view that runs backwards through a new base on `backend`. */
static vf_tensor *reversed_on(vf_backend *backend, const vf_tensor *tensor) {
  if (vf_rank(tensor) == 0) return onto(backend, vf_retain(tensor));
  vf_tensor *backwards, *view;
  assert_ok(vf_slice(&backwards, tensor, VF_AXIS(-1), VF_NONE, VF_NONE, -1));
  backwards = onto(backend, backwards);
  assert_ok(vf_slice(&view, backwards, VF_AXIS(-1), VF_NONE, VF_NONE, -1));
  vf_release(backwards);
  return view;
}

static void check_out_form(const vf_sample *moved, const outcome *expected) {
  vf_tensor *out[VF_MAX_RESULTS] = {NULL};
  for (int i = 0; i < expected->count; i++) {
    vf_tensor *zeros;
    assert_ok(vf_zeros(&zeros, vf_dtype_of(expected->items[i]), vf_sizes(expected->items[i])));
    out[i] = reversed_on(vf_backend_of(moved->self), zeros);
    vf_release(zeros);
  }
  assert_ok(vf_op_call_out(moved->op, out, moved->self, moved->args));
  for (int i = 0; i < expected->count; i++) assert_near(out[i], expected->items[i], tolerance);
  release_each(out, expected->count);
}

static void check_forms(const vf_op *op, void *backend) {
  for (uint64_t seed = 0; seed < SEEDS && vf_op_describe(op)->kind != VF_OP_VIEW; seed++) {
    vf_sample sample, moved;
    outcome expected;
    assert_ok(vf_engine_sample(&sample, op, seed, false));
    move_sample(&moved, &sample, backend);
    vf_release(moved.self);
    moved.self = reversed_on(backend, sample.self);
    assert_ok(run_sample(&expected, &sample));
    check_out_form(&moved, &expected);

    const vf_status status = vf_op_call_inplace(op, sample.self, sample.args);
    assert_int_equal(vf_op_call_inplace(op, moved.self, moved.args), status);
    assert_near(moved.self, sample.self, tolerance);
    release_each(expected.items, expected.count);
    vf_engine_release_sample(&moved);
    vf_engine_release_sample(&sample);
  }
}

static void out_and_in_place_forms_write_through_views(void **state) {
  (void)state;
  for_each_op(check_forms, built_in("packed"));
  for (int features = FOUR_FUNCTIONS; features < DECLINING; features++) {
    mock m;
    mock_start(&m, features);
    for_each_op(check_forms, m.backend);
    mock_stop(&m);
  }
}

static void a_flattened_op_works_in_place(void **state) {
  (void)state;
  for (int features = FOUR_FUNCTIONS; features < DECLINING; features++) {
    mock m;
    mock_start(&m, features);
    vf_tensor *base = onto(m.backend, counting(VF_INT32, VF_INTS(2, 3))), *view;
    assert_ok(vf_transpose_2d(&view, base));
    assert_ok(vf_cumsum_(view, VF_FLATTEN, VF_AUTO));
    assert_values(base, 0, 4, 10, 3, 8, 15);
    release_all(base, view);
    mock_stop(&m);
  }
}

/* ---- meta ---- */

static bool reads_indices(const vf_op *op) {
  return op->info.kind == VF_OP_TENSOR || (op->axes && op->info.kind != VF_OP_VIEW);
}

/* Only an index's value, which meta does not have, may make the two end differently. */
static void compare_with_meta(const vf_sample *sample) {
  vf_sample moved;
  outcome expected, actual;
  char message[256];
  move_sample(&moved, sample, built_in("meta"));
  const vf_status status = run_sample(&expected, sample);
  (void)snprintf(message, sizeof message, "%s", vf_last_error());
  const vf_status planned = run_sample(&actual, &moved);
  if (status != VF_ERR_INDEX || !reads_indices(sample->op))
    check_status(status, status == VF_OK ? NULL : message, planned, message, __FILE__, __LINE__);
  for (int i = 0; status == VF_OK && i < expected.count; i++) {
    assert_ptr_equal(vf_backend_of(actual.items[i]), built_in("meta"));
    assert_int_equal(vf_dtype_of(actual.items[i]), vf_dtype_of(expected.items[i]));
    assert_shape(actual.items[i], vf_sizes(expected.items[i]));
    assert_ints(vf_strides(actual.items[i]), vf_strides(expected.items[i]));
  }
  release_each(expected.items, expected.count);
  release_each(actual.items, actual.count);
  vf_engine_release_sample(&moved);
}

/* Each call is tried again with another self, which the op mostly refuses. */
static void check_on_meta(const vf_op *op, void *r) {
  for (uint64_t seed = 0; seed < 4 * SEEDS; seed++) {
    vf_sample sample;
    assert_ok(vf_engine_sample(&sample, op, seed, false));
    compare_with_meta(&sample);
    const shape other = awkward_shape(r, 40);
    vf_release(sample.self);
    assert_ok(vf_zeros(&sample.self, awkward_dtype(r), sizes_of(&other)));
    compare_with_meta(&sample);
    vf_engine_release_sample(&sample);
  }
}

static void meta_gives_the_shapes_dtypes_and_errors_of_the_host(void **state) {
  (void)state;
  rng r = rng_seeded(9);
  for_each_op(check_on_meta, &r);
}

static void meta_holds_no_elements(void **state) {
  (void)state;
  vf_tensor *huge, *sums, *wide, *moved = NULL;
  start_counting_allocations(0);
  assert_ok(vf_empty_on(&huge, built_in("meta"), VF_INT8, VF_INTS(1000000, 1000000)));
  assert_ok(vf_sum(&sums, huge, VF_AXES(0), false, VF_AUTO));
  assert_ok(vf_cast(&wide, huge, VF_FLOAT64));
  assert_ok(vf_fill_(huge, VF_SCALAR(1)));
  assert_ok(vf_copy_(wide, sums));
  assert_in_range(stop_counting_allocations().largest, 1, 1024);
  assert_null(vf_data(huge));
  assert_int_equal(vf_dtype_of(sums), VF_INT64);
  assert_fails(VF_ERR_UNSUPPORTED, "on meta has a shape and a dtype, but no elements",
               vf_to_backend(&moved, sums, built_in("host")));
  assert_fails(VF_ERR_UNSUPPORTED, "no elements", vf_to_backend(&moved, sums, built_in("packed")));
  assert_null(moved);
  release_all(huge, sums, wide);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(out_and_in_place_forms_write_through_views),
      cmocka_unit_test(a_flattened_op_works_in_place),
      cmocka_unit_test(meta_gives_the_shapes_dtypes_and_errors_of_the_host),
      cmocka_unit_test(meta_holds_no_elements),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

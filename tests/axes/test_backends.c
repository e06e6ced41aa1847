/* Ops with brackets, and views with a formula, away from the host. */
#include "../backends/mock.h"
#include "../labels/kept.h"
#include "shaped.h"

#define DOUBLES(...) kept(counting(VF_FLOAT64, VF_INTS(__VA_ARGS__)))

static vf_tensor *on(vf_backend *backend, const vf_tensor *tensor) {
  return CALL(vf_to_backend, tensor, backend);
}

/* ---- Ops ---- */

static void check_fallback(vf_backend *backend, const char *refusal) {
  vf_tensor *a = DOUBLES(5, 2, 3), *b = DOUBLES(3, 4), *refused;
  const vf_op *op = loaded_op("product");
  const int64_t before = vf_backend_fallbacks(backend, op);
  vf_tensor *product = CALL(sh_product, on(backend, a), on(backend, b));
  assert_ptr_equal(vf_backend_of(product), backend);
  assert_same(product, CALL(sh_product, a, b));
  assert_int_equal(vf_backend_fallbacks(backend, op), before + 1);
  assert_ok(vf_backend_forbid_fallbacks(backend, true));
  assert_fails(VF_ERR_UNSUPPORTED, refusal, sh_product(&refused, on(backend, a), on(backend, b)));
  assert_ok(vf_backend_forbid_fallbacks(backend, false));
}

static void an_op_falls_back_and_is_counted(void **state) {
  (void)state;
  check_fallback(built_in("packed"), "packed has no native kernel for this op");
}

static void positions_are_checked_also_for_an_empty_result(void **state) {
  (void)state;
  vf_tensor *refused;
  assert_fails(VF_ERR_INDEX, "position 2 is outside the axis v",
               sh_rows_at(&refused, kept(counting(VF_FLOAT32, VF_INTS(2, 0))), ENTRIES(0, 2)));
}

static vf_status native_product(vf_call *call, void *context, const vf_buffer *result,
                                const vf_buffer *self, const vf_buffer *other) {
  (void)call;
  vf_slot slots[3];
  ((mock *)context)->seen.kernels++;
  return sh_product_out(mock_borrow(&slots[0], result), mock_borrow(&slots[1], self),
                        mock_borrow(&slots[2], other));
}

static void a_native_kernel_gets_each_tensor_in_its_own_shape(void **state) {
  mock m;
  mock_start(&m, WITH_GATHER);
  assert_ok(sh_backend_set_product(m.backend, native_product));
  vf_tensor *a = DOUBLES(2, 3), *b = DOUBLES(5, 3, 4);
  assert_same(CALL(sh_product, on(m.backend, a), on(m.backend, b)), CALL(sh_product, a, b));
  assert_int_equal(m.seen.kernels, 1);
  assert_int_equal(vf_backend_fallbacks(m.backend, NULL), 0);
  assert_ok(vf_backend_check(m.backend));
  release_kept(state);
  mock_stop(&m);
}

static void sparse_tensors_are_refused_as_by_any_op_or_view(void **state) {
  (void)state;
  vf_tensor *x = moved_to("sparse", DOUBLES(2, 2, 2)), *refused;
  assert_fails(VF_ERR_UNSUPPORTED, "make it dense", sh_product(&refused, x, x));
  assert_fails(VF_ERR_UNSUPPORTED, "make it dense", sh_merged(&refused, x));
}

/* ---- Views ---- */

typedef vf_tensor *viewer(const vf_tensor *base);

static vf_tensor *windows_backwards(const vf_tensor *base) {
  return CALL(sh_backwards, CALL(sh_windows, base, 2));
}

static vf_tensor *merged(const vf_tensor *base) { return CALL(sh_merged, base); }

/* `base` must allow the view without a copy. */
static vf_closure *closure_of(viewer *view, vf_tensor *base, const char *text) {
  vf_closure *closure;
  char printed[80];
  assert_ok(vf_record_views(base, true));
  assert_ok(vf_closure_of(&closure, view(base)));
  vf_closure_format(closure, printed, sizeof printed);
  assert_string_equal(printed, text);
  return closure;
}

static void check_views(vf_backend *backend) {
  vf_tensor *x = on(backend, DOUBLES(3, 2)), *ones = on(backend, DOUBLES(2, 2, 2)), *refused;
  assert_ok(vf_fill_(ones, VF_SCALAR(1)));
  vf_closure *closure = closure_of(windows_backwards, x, "windows(width=2).backwards()");
  assert_values(CALL(vf_replay, closure, x), 1, 0, 3, 2, 3, 2, 5, 4);
  assert_values(CALL(vf_replay_adjoint, closure, x, ones), 1, 1, 2, 2, 1, 1);
  assert_fails(VF_ERR_OVERLAP, "overlaps itself", vf_replay_inverse(&refused, closure, x, ones));
  vf_closure_release(closure);

  /* Only the second base makes the step copy. */
  closure = closure_of(merged, on(backend, DOUBLES(1, 3, 2)), "merged()");
  vf_tensor *base = on(backend, DOUBLES(2, 3, 2)), *values = on(backend, DOUBLES(3, 4));
  assert_values(merged(base), 0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11);
  assert_same(CALL(vf_replay, closure, base), merged(base));
  assert_values(CALL(vf_replay_inverse, closure, base, values), 0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10,
                11);
  assert_values(CALL(vf_replay_adjoint, closure, base, values), 0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10,
                11);
  vf_closure_release(closure);
}

static void check_views_without_fallbacks(vf_backend *backend) {
  assert_ok(vf_backend_forbid_fallbacks(backend, true));
  check_views(backend);
  assert_ok(vf_backend_forbid_fallbacks(backend, false));
}

static void closures_work_on_every_back_end(void **state) {
  (void)state;
  vf_backend *opencl;
  check_views(built_in("host"));
  /* Only the adjoint of the windows that overlap has sums to take, which packed cannot. */
  const int64_t before = vf_backend_fallbacks(built_in("packed"), NULL);
  check_views(built_in("packed"));
  assert_int_equal(vf_backend_fallbacks(built_in("packed"), NULL), before + 1);
  if (vf_find_backend(&opencl, "opencl") == VF_OK) check_views_without_fallbacks(opencl);
}

static void meta_gives_shapes(void **state) {
  (void)state;
  vf_tensor *base = moved_to("meta", DOUBLES(2, 3, 2));
  vf_closure *closure = closure_of(merged, moved_to("meta", DOUBLES(1, 3, 2)), "merged()");
  assert_shape(CALL(vf_replay, closure, base), VF_INTS(3, 4));
  assert_shape(CALL(vf_replay_inverse, closure, base, merged(base)), VF_INTS(2, 3, 2));
  assert_shape(CALL(vf_replay_adjoint, closure, base, merged(base)), VF_INTS(2, 3, 2));
  vf_closure_release(closure);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(an_op_falls_back_and_is_counted),
      KEPT_TEST(positions_are_checked_also_for_an_empty_result),
      KEPT_TEST(a_native_kernel_gets_each_tensor_in_its_own_shape),
      KEPT_TEST(sparse_tensors_are_refused_as_by_any_op_or_view),
      KEPT_TEST(closures_work_on_every_back_end),
      KEPT_TEST(meta_gives_shapes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

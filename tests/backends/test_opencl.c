/* The back end "opencl" against the host, with fallbacks forbidden. opencl.sh says how it is run.
 * Each op and type of number costs a compilation, so few ops meet many shapes. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#include <viewfold/engine.h>

#include "calls.h"
#include "fused.h"

/* Automake's exit status for a test that cannot run here. */
#define SKIPPED 77

static vf_backend *opencl;

static vf_tensor *noise(vf_dtype dtype, vf_ints sizes, uint64_t seed) {
  rng r = rng_seeded(seed);
  vf_tensor *wide = counting(VF_FLOAT64, sizes), *made;
  double *items = vf_data(wide);
  for (int64_t i = 0; i < vf_numel(wide); i++) items[i] = 8 * rng_unit(&r) - 4;
  assert_ok(vf_cast(&made, wide, dtype));
  vf_release(wide);
  return made;
}

static vf_tensor *beside(const vf_tensor *x, vf_tensor *tensor) {
  return onto(vf_backend_of(x), tensor);
}

/* It gives at most VF_MAX_RESULTS tensors. */
typedef void computation(vf_tensor **results, vf_tensor *x);

/* Takes over `x`. */
static void agree(computation *compute, vf_tensor *x, double tolerance) {
  vf_tensor *expected[VF_MAX_RESULTS] = {NULL}, *actual[VF_MAX_RESULTS] = {NULL};
  vf_tensor *moved = onto(opencl, vf_retain(x));
  compute(expected, x);
  compute(actual, moved);
  assert_non_null(expected[0]);
  for (int i = 0; i < VF_MAX_RESULTS && expected[i]; i++) {
    assert_ptr_equal(vf_backend_of(actual[i]), opencl);
    assert_near(actual[i], expected[i], tolerance);
    release_all(actual[i], expected[i]);
  }
  release_all(x, moved);
}

/* ---- The skeletons ---- */

/* Short lanes, teams and parts, both along the lanes and across them, and several axes at once. */
static void agree_in_every_layout(computation *compute, double tolerance) {
  static const int64_t shapes[][3] = {{1, 1, 1},     {700, 3, 1},  {5, 333, 1}, {2, 70001, 1},
                                      {1, 20001, 3}, {1, 333, 70}, {3, 17, 5}};
  for (int i = 0; i < COUNT_OF(shapes); i++)
    agree(compute, noise(VF_FLOAT32, vf_ints_of(shapes[i], 3), (uint64_t)i), tolerance);
}

static void folds(vf_tensor **results, vf_tensor *x) {
  vf_tensor *reversed;
  assert_ok(vf_slice(&reversed, x, VF_AXIS(1), VF_NONE, VF_NONE, -1));
  assert_ok(vf_mean(&results[0], reversed, VF_AXES(0, 1), false, VF_AUTO));
  assert_ok(vf_argmax(&results[1], reversed, VF_AXIS(1), true));
  assert_ok(vf_var(&results[2], x, VF_AXES(1), 0, false));
  assert_ok(vf_softmax(&results[3], x, VF_AXIS(1), VF_AUTO));
  vf_release(reversed);
}

static void folds_agree(void **state) {
  (void)state;
  agree_in_every_layout(folds, 1e-5);
}

static void scans(vf_tensor **results, vf_tensor *x) {
  vf_tensor *integers;
  assert_ok(vf_cast(&integers, x, VF_INT8));
  assert_ok(vf_cumsum(&results[0], integers, VF_AXIS(1), VF_AUTO));
  assert_ok(vf_cummax(&results[1], &results[2], x, VF_AXIS(1)));
  assert_ok(vf_cumsum(&results[3], integers, VF_AXIS(1), VF_FLOAT32));
  vf_release(integers);
}

static void scans_agree(void **state) {
  (void)state;
  agree_in_every_layout(scans, 0);
}

static void standardize(vf_tensor **results, vf_tensor *x) {
  vf_tensor *weight = beside(x, noise(VF_FLOAT16, VF_INTS(vf_sizes(x).items[1], 1), 9));
  assert_ok(fused_standardize(&results[0], &results[1], x, weight, NULL, 1e-5, VF_AXES(1)));
  vf_release(weight);
}

static void standardize_backward(vf_tensor **results, vf_tensor *x) {
  vf_tensor *weight = beside(x, noise(VF_FLOAT32, VF_INTS(vf_sizes(x).items[1], 1), 9));
  vf_tensor *grad = beside(x, noise(VF_FLOAT32, vf_sizes(x), 10));
  assert_ok(fused_standardize_backward(&results[0], &results[1], &results[2], x, grad, weight, NULL,
                                       0.5, VF_AXES(1)));
  release_all(weight, grad);
}

static void standardize_frozen(vf_tensor **results, vf_tensor *x) {
  vf_tensor *weight = beside(x, noise(VF_FLOAT32, VF_INTS(vf_sizes(x).items[1], 1), 9));
  vf_tensor *grad = beside(x, noise(VF_FLOAT32, vf_sizes(x), 10));
  assert_ok(
      fused_standardize_backward(&results[0], NULL, NULL, x, grad, weight, NULL, 0.5, VF_AXES(1)));
  release_all(weight, grad);
}

static void a_formula_and_its_gradient_agree(void **state) {
  (void)state;
  agree_in_every_layout(standardize, 1e-4);
  agree_in_every_layout(standardize_backward, 1e-4);
  agree_in_every_layout(standardize_frozen, 1e-4);
}

static int operation;

static void operate_on_pairs(vf_tensor **results, vf_tensor *x) {
  vf_tensor *column;
  assert_ok(vf_unsqueeze(&column, x, VF_AXIS(1)));
  assert_ok(fused_operate(results, column, x, operation));
  vf_release(column);
}

static void operators_agree(void **state) {
  (void)state;
#define EDGES(dtype, ...) tensor_of(dtype, VF_INTS(12), 0, 1, 2, 7, 31, 32, 63, 64, __VA_ARGS__)
  for (operation = 0; operation < 12; operation++) {
    agree(operate_on_pairs, EDGES(VF_INT32, -1, -7, INT32_MIN, INT32_MAX), 0);
    agree(operate_on_pairs, EDGES(VF_UINT64, 0x1p32, 0x1p63, 0x1.8p63, 1234567), 0);
    agree(operate_on_pairs, EDGES(VF_FLOAT32, 0.1, -7.25, INFINITY, NAN), 1e-5);
  }
#undef EDGES
}

static void *standardize_often(void *x) {
  vf_tensor *first = NULL, *result = NULL, *mean = NULL;
  bool same = true;
  for (int i = 0; i < 8 && same; i++) {
    same = fused_standardize(&result, &mean, x, NULL, NULL, 0, VF_ALL_AXES) == VF_OK;
    vf_tensor *on_host = NULL;
    vf_backend *host;
    same = same && vf_find_backend(&host, "host") == VF_OK &&
           vf_to_backend(&on_host, result, host) == VF_OK;
    if (!first) first = vf_retain(on_host);
    same = same && memcmp(vf_data(first), vf_data(on_host), 4 * (size_t)vf_numel(first)) == 0;
    release_all(result, mean, on_host);
  }
  vf_release(first);
  return same ? x : NULL;
}

static void every_run_on_every_thread_gives_the_same_bits(void **state) {
  (void)state;
  vf_tensor *x = onto(opencl, noise(VF_FLOAT32, VF_INTS(100003), 1));
  pthread_t threads[3];
  for (int i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, standardize_often, x), 0);
  for (int i = 0; i < COUNT_OF(threads); i++) {
    void *outcome;
    pthread_join(threads[i], &outcome);
    assert_non_null(outcome);
  }
  vf_release(x);
}

/* ---- Dtypes ---- */

static void every_cast_agrees(void **state) {
  (void)state;
  vf_tensor *reals = tensor_of(VF_FLOAT64, VF_INTS(20), 0, -0.5, 1.5, -129.5, 255.9, 65519.9, 65520,
                               -3e9, 5e9, 0x1p63, -0x1p63, 0x1p64, 1e300, 1e-7, 0x1.01000000001p0,
                               0x1.00200000001p0, NAN, INFINITY, -INFINITY, 0x1.0100000000001p60);
  FOR_EACH_DTYPE(from) {
    vf_tensor *source, *expected, *actual;
    assert_ok(vf_cast(&source, reals, from));
    vf_tensor *moved = onto(opencl, vf_retain(source));
    FOR_EACH_DTYPE(to) {
      assert_ok(vf_cast(&expected, source, to));
      const bool needs_host =
          getenv("VIEWFOLD_OPENCL_FLOAT64") && (from == VF_FLOAT64 || to == VF_FLOAT64);
      assert_ok(vf_backend_forbid_fallbacks(opencl, !needs_host));
      assert_ok(vf_cast(&actual, moved, to));
      assert_ok(vf_backend_forbid_fallbacks(opencl, true));
      assert_same(actual, expected);
      release_all(expected, actual);
    }
    release_all(source, moved);
  }
  vf_release(reals);
}

static void conversions(vf_tensor **results, vf_tensor *x) {
  vf_tensor *half, *tiny;
  assert_ok(vf_sum(&results[0], x, VF_ALL_AXES, false, VF_INT8));
  assert_ok(vf_mean(&results[1], x, VF_AXES(0), false, VF_BFLOAT16));
  assert_ok(vf_cast(&half, x, VF_FLOAT16));
  assert_ok(vf_from_scalar(&tiny, VF_SCALAR(1e-9), half));
  assert_ok(vf_div(&results[2], tiny, half));
  assert_ok(vf_clamp(&results[3], x, NULL, half));
  release_all(half, tiny);
}

static void operands_pass_through_their_own_dtype(void **state) {
  (void)state;
  agree(conversions, tensor_of(VF_FLOAT32, VF_INTS(4), 257.3, -256, 1e-6, 1.9), 0);
}

static void extremes(vf_tensor **results, vf_tensor *x) {
  assert_ok(vf_mean(&results[0], x, VF_ALL_AXES, false, VF_AUTO));
  assert_ok(vf_prod(&results[1], x, VF_ALL_AXES, false, VF_AUTO));
}

static void float32_keeps_its_range(void **state) {
  (void)state;
  agree(extremes, tensor_of(VF_FLOAT32, VF_INTS(4), 3e38, 3e38, 1e-30, 1e-30), 1e-6);
}

static void pick(vf_tensor **results, vf_tensor *x) {
  vf_tensor *near = beside(x, tensor_of(VF_INT64, VF_INTS(2), 0, 1));
  vf_tensor *far = beside(x, tensor_of(VF_INT64, VF_INTS(2), 0x1p32 + 1, 2));
  assert_ok(fused_pick(&results[0], x, near, 1, true, VF_AXES(1), false));
  assert_ok(fused_pick(&results[1], x, far, 0, false, VF_AXES(1), false));
  release_all(near, far);
}

static void integers_stay_exact(void **state) {
  (void)state;
  agree(pick, noise(VF_FLOAT32, VF_INTS(2, 3), 1), 0);

  vf_tensor *low = onto(opencl, tensor_of(VF_INT64, VF_INTS(1), 0x1p63)), *equal = NULL;
  vf_tensor *high = onto(opencl, tensor_of(VF_UINT64, VF_INTS(1), 0x1p63));
  assert_ok(vf_eq(&equal, low, high));
  assert_values(equal, 0);
  release_all(low, high, equal);
}

static void a_position_outside_is_reported_once_at_the_next_read(void **state) {
  (void)state;
  vf_tensor *x = onto(opencl, counting(VF_FLOAT32, VF_INTS(2, 3))), *wrong, *right;
  vf_tensor *outside = beside(x, tensor_of(VF_INT64, VF_INTS(2), 0, 0x1p32 + 1));
  vf_tensor *inside = beside(x, tensor_of(VF_INT64, VF_INTS(2), 2, 0));
  float read[6];
  assert_ok(fused_take(&wrong, x, outside, VF_AXIS(1), false));
  assert_fails(VF_ERR_INDEX, "outside its axis in the last call of take",
               vf_to_array(x, read, sizeof read));
  assert_ok(fused_take(&right, x, inside, VF_AXIS(1), false));
  assert_values(right, 2, 3);
  vf_release(wrong);
  assert_ok(fused_take(&wrong, x, outside, VF_AXIS(1), false));
  assert_fails(VF_ERR_INDEX, "outside its axis", vf_backend_sync(opencl));
  assert_ok(vf_backend_sync(opencl));
  release_all(x, outside, inside, wrong, right);
}

/* ---- Views ---- */

static void writes(vf_tensor **results, vf_tensor *x) {
  vf_tensor *windows, *transposed;
  assert_ok(vf_clone(&results[0], x));
  assert_ok(vf_transpose(&transposed, results[0], VF_AXIS(0), VF_AXIS(1)));
  assert_ok(vf_copy_(results[0], transposed));
  assert_ok(vf_as_strided(&windows, results[0], VF_INTS(2, 3), VF_INTS(2, 1), VF_SCALAR(7)));
  assert_ok(vf_fill_(windows, VF_SCALAR(9)));
  results[1] = transposed;
  vf_release(windows);
}

static void reversals(vf_tensor **results, vf_tensor *x) {
  vf_tensor *windows, *repeated, *row;
  vf_closure *overlapping, *plain;
  assert_ok(vf_record_views(x, true));
  assert_ok(vf_unfold(&windows, x, VF_AXIS(1), 3, 1));
  assert_ok(vf_expand(&repeated, windows, VF_INTS(2, -1, -1, -1)));
  assert_ok(vf_select(&row, x, VF_AXIS(0), 1));
  assert_ok(vf_closure_of(&overlapping, repeated));
  assert_ok(vf_closure_of(&plain, row));
  vf_tensor *grad = beside(x, counting(vf_dtype_of(x), vf_sizes(repeated)));
  vf_tensor *values = beside(x, counting(VF_INT8, vf_sizes(row)));
  assert_ok(vf_replay(&results[0], overlapping, x));
  assert_ok(vf_replay_adjoint(&results[1], overlapping, x, grad));
  assert_ok(vf_replay_inverse(&results[2], plain, x, values));
  vf_closure_release(overlapping);
  vf_closure_release(plain);
  release_all(windows, repeated, row, grad, values);
}

static void views_agree(void **state) {
  (void)state;
  agree(writes, noise(VF_FLOAT64, VF_INTS(40, 40), 1), 0);
  agree(reversals, noise(VF_FLOAT32, VF_INTS(4, 9), 1), 0);
}

/* Only the pages that are written take memory. */
static void offsets_pass_two_to_the_31(void **state) {
  (void)state;
  const int64_t far = ((int64_t)1 << 31) + 5;
  vf_tensor *large, *ends, *found;
  if (sizeof(size_t) < 8 || vf_empty_on(&large, opencl, VF_INT8, VF_INTS(far + 1)) != VF_OK) skip();
  vf_tensor *values = onto(opencl, tensor_of(VF_INT8, VF_INTS(2), 3, 4));
  assert_ok(vf_slice(&ends, large, VF_AXIS(0), VF_NONE, VF_NONE, far));
  assert_ok(vf_copy_(ends, values));
  assert_ok(vf_sum(&found, ends, VF_ALL_AXES, false, VF_AUTO));
  assert_values(found, 7);
  release_all(large, ends, found, values);
}

/* ---- Headers, fallbacks and errors ---- */

static void clip(vf_tensor **results, vf_tensor *x) {
  assert_ok(fused_clip(&results[0], x, VF_SCALAR(1.5), "both", VF_SCALAR(2)));
  assert_ok(fused_clip(&results[1], x, VF_NONE, "upper", VF_SCALAR(0.25)));
}

static void a_header_runs_if_it_compiles(void **state) {
  (void)state;
  agree(clip, noise(VF_FLOAT32, VF_INTS(300), 1), 0);

  vf_tensor *x = onto(opencl, counting(VF_FLOAT32, VF_INTS(2))), *result, *indices;
  assert_fails(VF_ERR_UNSUPPORTED, "stdlib.h is not part of", fused_lookup(&result, x));
  assert_fails(VF_ERR_UNSUPPORTED, "forbidden", vf_sort(&result, &indices, x, VF_AXIS(0), false));
  const int64_t before = vf_backend_fallbacks(opencl, NULL);
  assert_ok(vf_backend_forbid_fallbacks(opencl, false));
  assert_ok(fused_lookup(&result, x));
  assert_ok(vf_backend_forbid_fallbacks(opencl, true));
  assert_values(result, 2, 3);
  assert_int_equal(vf_backend_fallbacks(opencl, NULL), before + 1);
  release_all(x, result);
}

static void full_memory_is_an_error(void **state) {
  (void)state;
  vf_tensor *x;
  assert_fails(VF_ERR_NOMEM, "", vf_empty_on(&x, opencl, VF_INT8, VF_INTS((int64_t)1 << 50)));
}

static void float64_is_refused_but_kept(void **state) {
  (void)state;
  vf_tensor *x = onto(opencl, tensor_of(VF_FLOAT64, VF_INTS(1), 1e300)), *result;
  assert_fails(VF_ERR_UNSUPPORTED, "the device has no float64", vf_neg(&result, x));
  assert_values(x, 1e300);
  vf_release(x);
}

/* ---- What takes minutes ---- */

static void it_conforms(void **state) {
  (void)state;
  assert_ok(vf_backend_check(opencl));
  for (int m = 0; vf_stock_module(m); m++) {
    for (int i = 0; i < vf_stock_module(m)->op_count; i++) {
      const vf_op_info *info = vf_op_describe(vf_stock_module(m)->ops[i]);
      const int64_t fallbacks = vf_backend_fallbacks(opencl, vf_stock_module(m)->ops[i]);
      if (fallbacks > 0 && (info->kind == VF_OP_FOLD || info->kind == VF_OP_POINTWISE))
        fail_msg("%s ran on the host", info->name);
    }
  }
}

static void positions_pass_two_to_the_31(void **state) {
  (void)state;
  const int64_t n = ((int64_t)1 << 31) + 9;
  vf_tensor *one = onto(opencl, tensor_of(VF_FLOAT32, VF_INTS(1), 3)), *lane, *found;
  vf_tensor *label = onto(opencl, tensor_of(VF_INT64, VF_NO_INTS, (double)n - 1));
  assert_ok(vf_expand(&lane, one, VF_INTS(n)));
  assert_ok(fused_pick(&found, lane, label, 0, false, VF_AXES(0), false));
  assert_values(found, 3);
  release_all(one, lane, label, found);
}

static bool is_refused(vf_status status) {
  return status == VF_ERR_BACKEND && strstr(vf_last_error(), "before this process was forked");
}

static bool child_is_refused(vf_tensor *x) {
  vf_backend *found;
  vf_tensor *made;
  float read[2];
  return is_refused(vf_find_backend(&found, "opencl")) && is_refused(vf_backend_sync(opencl)) &&
         is_refused(vf_empty_on(&made, opencl, VF_FLOAT32, VF_INTS(2))) &&
         is_refused(vf_to_array(x, read, sizeof read)) && is_refused(vf_fill_(x, VF_SCALAR(1))) &&
         is_refused(vf_sum(&made, x, VF_ALL_AXES, false, VF_AUTO));
}

static void a_child_of_fork_is_refused_and_can_leave(void **state) {
  (void)state;
  vf_tensor *x = onto(opencl, tensor_of(VF_FLOAT32, VF_INTS(2), 1, 2));
  assert_ok(vf_fill_(x, VF_SCALAR(3)));
  assert_int_equal(fflush(NULL), 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120); /* turns a hang into a failure */
    const bool refused = child_is_refused(x);
    vf_release(x);
    exit(!refused);
  }
  int outcome;
  assert_int_equal(waitpid(child, &outcome, 0), child);
  assert_int_equal(outcome, 0);
  assert_values(x, 3, 3);
  vf_release(x);
}

int main(int count, char **arguments) {
  const struct CMUnitTest usual[] = {
      cmocka_unit_test(folds_agree),
      cmocka_unit_test(scans_agree),
      cmocka_unit_test(a_formula_and_its_gradient_agree),
      cmocka_unit_test(operators_agree),
      cmocka_unit_test(every_run_on_every_thread_gives_the_same_bits),
      cmocka_unit_test(every_cast_agrees),
      cmocka_unit_test(operands_pass_through_their_own_dtype),
      cmocka_unit_test(float32_keeps_its_range),
      cmocka_unit_test(integers_stay_exact),
      cmocka_unit_test(a_position_outside_is_reported_once_at_the_next_read),
      cmocka_unit_test(views_agree),
      cmocka_unit_test(offsets_pass_two_to_the_31),
      cmocka_unit_test(a_header_runs_if_it_compiles),
      cmocka_unit_test(full_memory_is_an_error),
      cmocka_unit_test(a_child_of_fork_is_refused_and_can_leave),
  };
  const struct CMUnitTest small[] = {
      cmocka_unit_test(folds_agree),
      cmocka_unit_test(scans_agree),
      cmocka_unit_test(a_formula_and_its_gradient_agree),
      cmocka_unit_test(every_cast_agrees),
      cmocka_unit_test(views_agree),
      cmocka_unit_test(float64_is_refused_but_kept),
  };
  const struct CMUnitTest conformance[] = {cmocka_unit_test(it_conforms)};
  const struct CMUnitTest huge[] = {cmocka_unit_test(positions_pass_two_to_the_31)};
  if (vf_find_backend(&opencl, "opencl") != VF_OK) {
    puts(vf_last_error());
    return SKIPPED;
  }
  const char *group = count > 1 ? arguments[1] : "usual";
  if (vf_backend_forbid_fallbacks(opencl, true) != VF_OK) return EXIT_FAILURE;
  if (strcmp(group, "small") == 0) return cmocka_run_group_tests(small, NULL, NULL);
  if (strcmp(group, "conformance") == 0) return cmocka_run_group_tests(conformance, NULL, NULL);
  if (strcmp(group, "huge") == 0) return cmocka_run_group_tests(huge, NULL, NULL);
  return cmocka_run_group_tests(usual, NULL, NULL);
}

/* Ops with eight results and with eight gradients, and backward ops that have backward ops. */
#include <viewfold/detail/check.h>

#include "results.h"
#include "stack.h"

#define EACH_OF(r) (r), (r) + 1, (r) + 2, (r) + 3, (r) + 4, (r) + 5, (r) + 6, (r) + 7

/* Programs have these compiled in, so a change to one needs a new soname. */
_Static_assert(VF_MAX_RANK == 64 && VF_MAX_PARAMS == 32 && VF_MAX_RESULTS == 8, "the ABI");

static void eight_results_of_five_operands(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT64, VF_INTS(2), 1, 2), *factors[4], *r[8];
  for (int i = 0; i < 4; i++) factors[i] = tensor_of(VF_FLOAT32, VF_INTS(1), 10 * (i + 1));
  assert_ok(many_multiples(EACH_OF(r), x, factors[0], factors[1], factors[2], factors[3]));
  for (int i = 0; i < 4; i++) {
    const double factor = 10 * (i + 1);
    assert_values(r[i], 1 + factor, 2 + factor);
    assert_values(r[4 + i], factor, 2 * factor);
  }
  assert_int_equal(vf_dtype_of(r[7]), VF_INT32);
  release_each(r, 8);
  release_each(factors, 4);
  vf_release(x);
}

static void eight_results_of_two_shapes(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT64, VF_INTS(2, 3), 1, 6, 2, 4, 0, 5), *r[8];
  assert_ok(many_summary(EACH_OF(r), x, VF_AXES(1)));
  assert_values(r[0], 9, 54, 18, 36, 0, 45);
  assert_values(r[1], 9, 9);
  assert_values(r[2], 1, 0);
  assert_values(r[3], 0, 5, 1, 4, 0, 5);
  assert_values(r[4], 6, 5);
  assert_values(r[5], 5, 0, 4, 1, 5, 0);
  assert_values(r[6], 1, 2);
  assert_values(r[7], -2, 3, -1, 1, -3, 2);
  release_each(r, 8);
  vf_release(x);
}

static void eight_gradients(void **state) {
  (void)state;
  vf_tensor *grad = tensor_of(VF_FLOAT64, VF_NO_INTS, 0.5), *t[8], *r[8];
  for (int i = 0; i < 8; i++) t[i] = counting(i % 2 ? VF_FLOAT32 : VF_FLOAT64, VF_INTS(i + 1));
  assert_ok(many_total_backward(EACH_OF(r), t[0], grad, t[1], t[2], t[3], t[4], t[5], t[6], t[7]));
  for (int i = 0; i < 8; i++) {
    assert_ok(vf_fill_(t[i], vf_scalar_float(0.5 * (i + 1))));
    assert_same(r[i], t[i]);
  }
  release_each(r, 8);
  release_each(t, 8);
  vf_release(grad);
}

static void five_gradients_are_summed_at_any_rank(void **state) {
  (void)state;
  int64_t ones[VF_MAX_RANK];
  for (int axis = 0; axis < VF_MAX_RANK; axis++) ones[axis] = 1;
  vf_tensor *x = tensor_of(VF_FLOAT64, VF_INTS(2), 1, 2), *r[6];
  for (int rank = 0; rank <= VF_MAX_RANK; rank++) {
    vf_tensor *one = tensor_of(VF_FLOAT64, vf_ints_of(ones, rank), 1);
    vf_tensor *grad;
    assert_ok(vf_pow(&grad, one, x)); /* ones in the result's shape */
    assert_ok(many_polynomial_backward(r, r + 1, r + 2, r + 3, r + 4, r + 5, x, grad, one, one, one,
                                       one, one));
    assert_values(r[0], 10, 49);
    for (int power = 0; power < 5; power++) assert_values(r[1 + power], 1 + (1 << power));
    release_each(r, 6);
    release_all(one, grad);
  }
  vf_release(x);
}

static void every_op_obeys_the_laws(void **state) {
  (void)state;
  for (int i = 0; i < many_results_module.op_count; i++)
    for (vf_law law = VF_LAW_STRIDES; law <= VF_LAW_OUT; law++)
      assert_ok(vf_engine_check(many_results_module.ops[i], law, 1));
}

static void gradients_agree_with_finite_differences(void **state) {
  (void)state;
  const char *const names[] = {"total_backward", "scale_backward", "scale_backward_backward"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    const vf_op *backward;
    assert_ok(vf_find_op(&backward, &many_results_module, names[i]));
    assert_ok(vf_engine_check_gradient(&many_results_module, backward, 1));
  }
}

static void a_chain_of_backward_ops_can_be_followed(void **state) {
  (void)state;
  const vf_module *module = &many_results_module;
  const vf_op *first, *second, *none;
  unsigned taken;
  assert_ok(vf_find_backward(&first, module, "scale"));
  const char *name = vf_op_describe(first)->name;
  assert_ok(vf_find_backward_all(&second, &taken, module, name));
  assert_string_equal(vf_op_describe(second)->name, "scale_backward_backward");
  assert_int_equal(taken, 3);
  assert_fails(VF_ERR_UNSUPPORTED, "use vf_find_backward_all",
               vf_find_backward(&none, module, name));
  assert_fails(VF_ERR_UNSUPPORTED, "scale_backward_backward has no backward op",
               vf_find_backward_all(&none, &taken, module, "scale_backward_backward"));
}

static void *call_with_eight_results(void *input) {
  vf_tensor *x = input, *r[8];
  const bool failed =
      many_multiples(EACH_OF(r), x, x, x, x, x) ||
      many_multiples_out(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], x, x, x, x, x) ||
      many_summary(EACH_OF(r), x, VF_AXES(0)) ||
      many_total_backward(EACH_OF(r), x, x, x, x, x, x, x, x, x);
  return failed ? input : NULL;
}

static void eight_results_fit_a_small_stack(void **state) {
  (void)state;
  if (SANITIZED) skip();
  vf_tensor *counted = counting(VF_FLOAT32, VF_INTS(300, 70)), *turned, *named;
  vf_tensor *packed = copy_to_backend(counted, "packed");
  assert_ok(vf_transpose(&turned, packed, VF_AXIS(0), VF_AXIS(1)));
  assert_ok(vf_rename(&named, turned, VF_NAMES("row", "column")));
  assert_true(returns_on(SMALL_STACK, call_with_eight_results, named));
  release_all(counted, packed, turned, named);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      /* It goes first, since QEMU cannot start a thread in the child of a process that has some. */
      cmocka_unit_test(eight_results_fit_a_small_stack),
      cmocka_unit_test(eight_results_of_five_operands),
      cmocka_unit_test(eight_results_of_two_shapes),
      cmocka_unit_test(eight_gradients),
      cmocka_unit_test(five_gradients_are_summed_at_any_rank),
      cmocka_unit_test(every_op_obeys_the_laws),
      cmocka_unit_test(gradients_agree_with_finite_differences),
      cmocka_unit_test(a_chain_of_backward_ops_can_be_followed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

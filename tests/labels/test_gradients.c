/* Gradients of tensors with names and dims. test_every_op.c loops each backward op over dims. */
#include "kept.h"

#define FLOATS(...) kept(counting(VF_FLOAT64, VF_INTS(__VA_ARGS__)))

static void a_product_of_matrices_is_summed_over_the_other_s_dim(void **state) {
  (void)state;
  const char *backends[] = {"host", "packed", "meta"};
  for (int b = 0; b < COUNT_OF(backends); b++) {
    vf_dim *i = new_dim("i"), *j = new_dim("j"), *k = new_dim("k");
    vf_tensor *x = AT(moved_to(backends[b], FLOATS(2, 2)), i, k);
    vf_tensor *w = AT(moved_to(backends[b], FLOATS(2, 3)), k, j);
    vf_tensor *grad = AT(moved_to(backends[b], FLOATS(3, 2)), j, i), *of_x, *of_w;
    assert_ok(vf_vecdot_backward(&of_x, &of_w, x, grad, w, VF_AXES(k), false));
    assert_axes(kept(of_x), "(i=2, k=2)[]");
    assert_axes(kept(of_w), "(k=2, j=3)[]");
    if (strcmp(backends[b], "meta") == 0) continue;
    assert_ok(vf_vecdot_backward_out(of_x, of_w, x, grad, w, VF_AXES(k), false));
    assert_values(ORDER(of_x, i, k), 10, 28, 13, 40);
    assert_values(ORDER(of_w, k, j), 2, 6, 10, 3, 11, 19);
  }
}

static void a_gradient_whose_place_is_null_is_left_out(void **state) {
  (void)state;
  const char *backends[] = {"host", "packed"};
  for (int b = 0; b < COUNT_OF(backends); b++) {
    vf_dim *i = new_dim("i");
    vf_tensor *x = AT(moved_to(backends[b], FLOATS(2, 1, 2)), i), *of_x, *of_w;
    vf_tensor *w = moved_to(backends[b], FLOATS(2, 1));
    vf_tensor *grad = AT(moved_to(backends[b], FLOATS(2, 1, 1)), i);
    assert_ok(vf_matmul_backward(&of_x, NULL, x, grad, w));
    assert_values(ORDER(kept(of_x), i), 0, 0, 0, 1);
    assert_ok(vf_matmul_backward(NULL, &of_w, x, grad, w));
    assert_values(kept(of_w), 2, 3);
    assert_ok(vf_fill_(of_w, VF_SCALAR(0)));
    assert_ok(vf_matmul_backward_out(NULL, of_w, x, grad, w));
    assert_values(of_w, 2, 3);
    assert_fails(VF_ERR_ARGUMENT, "the place for each gradient is NULL, but one must be wanted",
                 vf_matmul_backward(NULL, NULL, x, grad, w));
    assert_fails(VF_ERR_ARGUMENT, "the place for max is NULL",
                 vf_aminmax(&of_x, NULL, x, VF_ALL_AXES, false));
  }
}

static void a_loop_over_dims_leaves_a_gradient_out(void **state) {
  (void)state;
  vf_dim *i = new_dim("i");
  vf_tensor *x = AT(FLOATS(2, 2), i), *source = FLOATS(1), *index = ENTRIES(1), *of_source;
  const vf_scalar one = VF_SCALAR(1);
  assert_ok(vf_index_add_backward(NULL, &of_source, x, x, VF_AXIS(0), index, source, one));
  assert_values(kept(of_source), 4);
  vf_tensor *of_x = AT(FLOATS(2, 2), i);
  assert_ok(vf_fill_(of_x, one));
  assert_ok(vf_index_add_backward_out(of_x, NULL, x, x, VF_AXIS(0), index, source, one));
  assert_values(ORDER(of_x, i), 0, 1, 2, 3);
}

/* The totals of either weight would take 8 MB. */
static void a_gradient_that_is_left_out_takes_no_memory(void **state) {
  (void)state;
  vf_tensor *weight = FLOATS(1000, 1000), *x = FLOATS(2, 1000, 1000), *rows = FLOATS(2, 1, 1000);
  vf_tensor *of_x = FLOATS(2, 1000, 1000), *of_rows = FLOATS(2, 1, 1000);
  const int threads = vf_threads();
  assert_ok(vf_set_threads(1));
  start_counting_allocations(0);
  const vf_status of_lanes = vf_mul_backward_out(of_x, NULL, x, x, weight);
  const vf_status of_nests = vf_matmul_backward_out(of_rows, NULL, rows, rows, weight);
  assert_true(stop_counting_allocations().largest < 4000000);
  assert_ok(vf_set_threads(threads));
  assert_ok(of_lanes);
  assert_ok(of_nests);
}

static void a_tensor_gains_no_axis_from_those_that_it_meets(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *k = new_dim("k");
  vf_tensor *x = AT(FLOATS(2, 2, 3), i, k), *w = AT(FLOATS(2), k), *of_x, *of_w;
  assert_ok(vf_vecdot_backward(&of_x, &of_w, x, FLOATS(3), w, VF_AXES(i, k), false));
  assert_axes(kept(of_x), "(i=2, k=2)[3]");
  assert_axes(kept(of_w), "(k=2)[]");
  assert_values(ORDER(of_w, k), 28, 46);
}

static void a_table_is_summed_over_the_dims_of_its_index(void **state) {
  (void)state;
  vf_dim *i = new_dim("i");
  vf_tensor *index = AT(kept(tensor_of(VF_INT64, VF_INTS(3, 1), 2, 0, 2)), i);
  vf_tensor *grad = AT(kept(tensor_of(VF_FLOAT64, VF_INTS(3, 1), 1, 10, 100)), i);
  vf_tensor *by_op = CALL(vf_index_select_backward, FLOATS(3), grad, VF_AXIS(0), index);
  assert_axes(by_op, "[3]");
  assert_values(by_op, 10, 0, 101);
  assert_same(CALL(vf_index_backward, FLOATS(3), grad, VF_AT(index)), by_op);
}

static void a_quarter_turn_takes_its_gradient_by_dim(void **state) {
  (void)state;
  for (int columns = 2; columns <= 3; columns++) {
    vf_dim *i = new_dim("i"), *j = new_dim("j");
    vf_tensor *x = AT(FLOATS(2, columns), i, j), *turned = CALL(vf_rot90, x, 1, VF_AXES(i, j));
    assert_same(ORDER(CALL(vf_rot90_backward, x, turned, 1, VF_AXES(i, j)), i, j), ORDER(x, i, j));
  }
}

static void a_gradient_keeps_the_names_of_its_tensor(void **state) {
  (void)state;
  vf_tensor *x = NAMED(FLOATS(2, 2), "N", "C"), *source = NAMED(FLOATS(1, 2), "K", "C"), *a, *b;
  assert_ok(vf_index_add_backward(&a, &b, x, x, VF_AXIS("N"), ENTRIES(1), source, VF_SCALAR(1)));
  assert_axes(kept(a), "[N=2, C=2]");
  assert_axes(kept(b), "[K=1, C=2]");
  assert_fails(VF_ERR_NAME, "grad has the names (C, N), which the input has in the order (N, C)",
               vf_exp_backward(&a, x, CALL(vf_transpose_2d, x)));
}

static void joined_tensors_are_summed_over_the_dims_that_they_lack(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *n = new_dim("n"), *m = new_dim("m");
  vf_tensor *parts[] = {AT(FLOATS(2, 1), i), NAMED(CALL(vf_cast, FLOATS(1), VF_FLOAT16), "C")};
  vf_tensor_list tensors = {parts, 2}, grads;
  assert_ok(vf_cat_backward(&grads, tensors, AT(FLOATS(2, 2), i, n), VF_AXIS("C"), n));
  assert_values(ORDER(grads.items[0], i), 0, 2);
  assert_axes(grads.items[1], "[C=1]");
  assert_int_equal(vf_dtype_of(grads.items[1]), VF_FLOAT16);
  assert_values(grads.items[1], 4);
  vf_tensor_list_release(&grads);
  assert_ok(vf_stack_backward(&grads, tensors, AT(FLOATS(2, 2, 1), m, i), VF_AXIS(m)));
  assert_values(ORDER(grads.items[0], i), 0, 1);
  assert_values(grads.items[1], 5);
  vf_tensor_list_release(&grads);
}

static void grad_must_be_like_the_result(void **state) {
  (void)state;
  vf_tensor *x = FLOATS(3), *one = FLOATS(1), *result;
  vf_tensor_list grads, both = {(vf_tensor *[]){x, x}, 2};
  assert_fails(VF_ERR_SHAPE, "copy_backward: grad has shape [1], but must have the result's, [3]",
               vf_copy_backward(&result, x, one));
  assert_fails(VF_ERR_SHAPE, "cat_backward: grad has shape [1], but must have the result's, [6]",
               vf_cat_backward(&grads, both, one, VF_AXIS(0), NULL));
  assert_fails(VF_ERR_SHAPE, "must have the result's, [2, 3]",
               vf_stack_backward(&grads, both, x, VF_AXIS(0)));
  assert_fails(VF_ERR_DIM_MISMATCH, "index_backward: grad has the dim i",
               vf_index_backward(&result, x, AT(x, new_dim("i")), VF_AT(0)));
}

/* The context is a tensor with a dim, a table without one, and an index into that. */
static vf_status differentiate_all(void *context) {
  vf_tensor **given = context, *made[4] = {NULL};
  vf_tensor_list grads = {NULL, 0};
  vf_status status = vf_index_select_backward(&made[0], given[1], given[0], VF_AXIS(0), given[2]);
  if (status == VF_OK) status = vf_index_backward(&made[1], given[1], given[1], VF_AT(given[2]));
  if (status == VF_OK) status = vf_copy_backward(&made[2], given[0], given[0]);
  if (status == VF_OK) status = vf_cat_at(&made[3], (vf_tensor_list){given, 2}, VF_AXIS(0));
  if (status == VF_OK)
    status = vf_cat_backward(&grads, (vf_tensor_list){given, 2}, made[3], VF_AXIS(0), NULL);
  vf_tensor_list_release(&grads);
  release_each(made, COUNT_OF(made));
  return status;
}

static void any_allocation_may_fail(void **state) {
  (void)state;
  vf_tensor *given[] = {AT(FLOATS(3, 2), new_dim("i")), FLOATS(2), ENTRIES(1, 1)};
  assert_true(fail_each_allocation(differentiate_all, given) > 10);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(a_product_of_matrices_is_summed_over_the_other_s_dim),
      KEPT_TEST(a_gradient_whose_place_is_null_is_left_out),
      KEPT_TEST(a_loop_over_dims_leaves_a_gradient_out),
      KEPT_TEST(a_gradient_that_is_left_out_takes_no_memory),
      KEPT_TEST(a_tensor_gains_no_axis_from_those_that_it_meets),
      KEPT_TEST(a_table_is_summed_over_the_dims_of_its_index),
      KEPT_TEST(a_quarter_turn_takes_its_gradient_by_dim),
      KEPT_TEST(a_gradient_keeps_the_names_of_its_tensor),
      KEPT_TEST(joined_tensors_are_summed_over_the_dims_that_they_lack),
      KEPT_TEST(grad_must_be_like_the_result),
      KEPT_TEST(any_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

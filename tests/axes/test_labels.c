/* Names and dims in ops with brackets and in views with a formula. tests/labels/test_every_op.c
 * compares their values with those of calls by position. */
#include "../labels/kept.h"
#include "shaped.h"

#define FLOATS(...) kept(counting(VF_FLOAT32, VF_INTS(__VA_ARGS__)))

static void results_take_the_names_of_leading_axes_and_of_entries(void **state) {
  (void)state;
  vf_tensor *a = NAMED(FLOATS(5, 2, 3), "B", "rows", "in");
  vf_tensor *b = NAMED(FLOATS(6, 1, 3, 4), "A", NULL, "other", "out"), *refused;
  assert_axes(CALL(sh_product, a, b), "[A=6, B=5, rows=2, out=4]");
  assert_axes(CALL(sh_rows_at, NAMED(FLOATS(4, 3), "words", "width"), NAMED(COUNTING(2), "T")),
              "[T=2, width=3]");
  assert_fails(VF_ERR_NAME, "\"B\" meets \"C\"",
               sh_product(&refused, a, NAMED(FLOATS(5, 3, 4), "C", NULL, NULL)));
  assert_fails(VF_ERR_NAME, "the name \"rows\" twice",
               sh_product(&refused, a, NAMED(FLOATS(3, 4), NULL, "rows")));
}

static void a_split_axis_keeps_its_name_only_whole(void **state) {
  (void)state;
  vf_tensor *x = NAMED(FLOATS(2, 6), "N", "C"), *result, *peak;
  assert_ok(sh_scale_groups(&result, &peak, x, 3, NULL));
  assert_axes(kept(result), "[N=2, C=6]");
  assert_axes(kept(peak), "[N=2, 3]");
  assert_ok(sh_scale_groups(&result, &peak, x, 3, NAMED(FLOATS(3), "G")));
  kept(result);
  assert_axes(kept(peak), "[N=2, G=3]");
}

static void out_gains_names_and_must_have_the_dims(void **state) {
  (void)state;
  vf_dim *i = sized_dim("i", 5);
  vf_tensor *plain = FLOATS(5, 2, 3), *a = NAMED(AT(plain, i), "rows", NULL), *b = FLOATS(3, 3);
  vf_tensor *out = AT(kept(counting(VF_FLOAT64, VF_INTS(2, 5, 3))), VF_WHOLE, i);
  assert_ok(sh_product_out(out, a, b));
  assert_axes(out, "(i=5)[rows=2, 3]");
  assert_same(ORDER(out, i), CALL(vf_cast, CALL(sh_product, plain, b), VF_FLOAT64));
  assert_fails(VF_ERR_DIM_MISMATCH, "the result has the dim i", sh_product_out(FLOATS(2, 3), a, b));
  assert_ok(sh_product_(a, NAMED(b, NULL, "out")));
  assert_axes(a, "(i=5)[rows=2, out=3]");
  assert_same(ORDER(CALL(vf_cast, a, VF_FLOAT64), i), ORDER(out, i));
}

static void dims_are_no_entries(void **state) {
  (void)state;
  vf_tensor *x = AT(FLOATS(2, 3), new_dim("i")), *refused;
  assert_fails(VF_ERR_SHAPE, "self has shape [3], which has too few axes for [m, k]",
               sh_product(&refused, x, FLOATS(3, 4)));
  assert_fails(VF_ERR_SHAPE, "too few axes for [h, t, d]",
               sh_merged(&refused, AT(FLOATS(2, 3, 4), new_dim("j"))));
}

static int64_t allocations_with(int64_t size) {
  vf_tensor *a = AT(FLOATS(size, 2, 3), new_dim("i")), *b = AT(FLOATS(size, 3, 2), new_dim("j"));
  vf_tensor *product;
  start_counting_allocations(0);
  assert_ok(sh_product(&product, a, b));
  vf_release(product);
  return stop_counting_allocations().calls;
}

static void dims_join_one_call(void **state) {
  (void)state;
  assert_int_equal(allocations_with(9), allocations_with(2));
}

static void a_gradient_is_summed_over_the_dims_that_its_tensor_lacks(void **state) {
  (void)state;
  vf_dim *i = sized_dim("i", 5);
  vf_tensor *a = FLOATS(5, 2, 3), *b = FLOATS(3, 4), *grad = FLOATS(5, 2, 4), *of[2], *expected[2];
  assert_ok(sh_product_backward(&expected[0], &expected[1], a, grad, b));
  assert_ok(sh_product_backward(&of[0], &of[1], NAMED(AT(a, i), NULL, "in"),
                                NAMED(AT(grad, i), "rows", "out"), b));
  assert_axes(kept(of[0]), "(i=5)[rows=2, in=3]");
  assert_axes(kept(of[1]), "[in=3, out=4]");
  assert_same(ORDER(of[0], i), kept(expected[0]));
  assert_same(of[1], kept(expected[1]));
}

static void dim_may_be_a_name(void **state) {
  (void)state;
  vf_tensor *x = NAMED(FLOATS(4, 2), "T", "C"), *offset = FLOATS(2), *result, *weighted;
  assert_ok(sh_steps(&result, &weighted, x, FLOATS(4), offset, VF_AXIS("T")));
  assert_axes(kept(result), "[T=3, C=2]");
  assert_axes(kept(weighted), "[T=4, C=2]");
  assert_values(result, 2, 3, 6, 7, 10, 11);
  assert_fails(VF_ERR_NAME, "the axis i has the name \"T\", but in weight the name \"S\"",
               sh_steps(&result, &weighted, x, NAMED(FLOATS(4), "S"), offset, VF_AXIS(0)));
  assert_fails(VF_ERR_NAME, "dim is \"S\", but the tensor's names are (T, C)",
               sh_steps(&result, &weighted, x, FLOATS(4), offset, VF_AXIS("S")));
  assert_fails(VF_ERR_NAME, "in the longest tensor with an entry",
               sh_steps(&result, &weighted, x, NAMED(FLOATS(4), "S"), offset, VF_AXIS("S")));
}

static void dim_may_be_a_dim(void **state) {
  (void)state;
  vf_dim *t = sized_dim("t", 4);
  vf_tensor *x = AT(FLOATS(4, 2), t), *weights[] = {FLOATS(4), AT(FLOATS(4), t)};
  vf_tensor *result, *weighted;
  for (int i = 0; i < COUNT_OF(weights); i++) {
    assert_ok(sh_steps(&result, &weighted, x, weights[i], FLOATS(2), VF_AXIS(t)));
    assert_axes(kept(result), "[3, 2]");
    assert_axes(kept(weighted), "(t=4)[2]");
    assert_values(result, 2, 3, 6, 7, 10, 11);
  }
  assert_fails(VF_ERR_DIM_MISMATCH, "offset has the dim t, but its brackets have no entry",
               sh_steps(&result, &weighted, x, weights[0], weights[1], VF_AXIS(t)));
  assert_fails(VF_ERR_DIM_MISMATCH, "dim is the dim u",
               sh_steps(&result, &weighted, x, weights[0], FLOATS(2), VF_AXIS(sized_dim("u", 4))));
}

static void views_keep_the_names_of_whole_axes(void **state) {
  (void)state;
  vf_tensor *x = NAMED(FLOATS(2, 3, 4), "N", "T", "C");
  assert_axes(CALL(sh_windows, x, 2), "[N=2, 2, 2, C=4]");
  assert_axes(CALL(sh_backwards, x), "[N=2, T=3, C=4]");
  assert_axes(CALL(sh_merged, x), "[T=3, 8]");
}

static void a_view_that_copies_keeps_its_dims(void **state) {
  (void)state;
  vf_dim *i = sized_dim("i", 2);
  vf_tensor *x = FLOATS(2, 2, 3, 2), *merged = CALL(sh_merged, NAMED(AT(x, i), NULL, "T", NULL));
  assert_axes(merged, "(i=2)[T=3, 4]");
  assert_same(ORDER(merged, i), CALL(sh_merged, x));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(results_take_the_names_of_leading_axes_and_of_entries),
      KEPT_TEST(a_split_axis_keeps_its_name_only_whole),
      KEPT_TEST(out_gains_names_and_must_have_the_dims),
      KEPT_TEST(dims_are_no_entries),
      KEPT_TEST(dims_join_one_call),
      KEPT_TEST(a_gradient_is_summed_over_the_dims_that_its_tensor_lacks),
      KEPT_TEST(dim_may_be_a_name),
      KEPT_TEST(dim_may_be_a_dim),
      KEPT_TEST(views_keep_the_names_of_whole_axes),
      KEPT_TEST(a_view_that_copies_keeps_its_dims),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Dims, the functions that rearrange them, and ops and views on tensors that are bound to them. */
#include "kept.h"

#define LIST(...) ((vf_tensor_list){(vf_tensor *[]){__VA_ARGS__}, VF_DETAIL_COUNT(__VA_ARGS__)})

static void a_dim_is_sized_once(void **state) {
  (void)state;
  vf_dim *i = new_dim(NULL), *j = new_dim(NULL);
  assert_string_not_equal(vf_dim_name(i), vf_dim_name(j));
  assert_ok(vf_dim_set_size(i, 0));
  assert_ok(vf_dim_set_size(i, 0));
  assert_fails(VF_ERR_DIM_BIND, "has size 0", vf_dim_set_size(i, 1));
  assert_fails(VF_ERR_ARGUMENT, "size is -1", vf_dim_set_size(j, VF_UNSIZED));
  assert_fails(VF_ERR_ARGUMENT, "size is -2", vf_dim_new(&j, "j", -2));
}

static void ordering_makes_dims_positional(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *x = NAMED(AT(COUNTING(2, 3, 1, 1), i, j), "A", "B"), *y;
  assert_axes(ORDER(x, i), "(j=3)[2, A=1, B=1]");
  assert_axes(ORDER(x, -1, j), "(i=2)[B=1, 3, A=1]");
  assert_ptr_equal(vf_data(ORDER(x, VF_DIMS(i, j))), vf_data(x));
  assert_axes(ORDER(x, VF_DIMS(j, i)), "[6, A=1, B=1]");
  assert_values(ORDER(x, VF_DIMS(j, i)), 0, 3, 1, 4, 2, 5);
  assert_fails(VF_ERR_DIM_MISMATCH, "is the dim k, but the tensor's dims are (i, j)",
               vf_order(&y, x, VF_AT(new_dim("k"))));
  assert_fails(VF_ERR_DIM_BIND, "i is listed twice", vf_order(&y, x, VF_AT(i, VF_DIMS(j, i))));
  assert_fails(VF_ERR_AXIS, "listed twice", vf_order(&y, x, VF_AT(1, -1)));
  assert_fails(VF_ERR_ARGUMENT, "must be a dim", vf_order(&y, x, VF_AT(VF_WHOLE)));
}

static void indexing_along_dims_and_positions(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j"), *flat = new_dim("flat");
  vf_tensor *x = AT(COUNTING(2, 3, 2, 4), i, j), *y;
  assert_values(CALL(vf_index_along, x, VF_AT(j, -1, i), VF_AT(2, 3, 1)), 43, 47);
  assert_axes(CALL(vf_index_along, x, VF_AT(1), VF_AT(ENTRIES(0, 1, 2))), "(i=2, j=3)[2, 3]");
  assert_axes(CALL(vf_index_along, x, VF_AT(VF_DIMS(i, j)), VF_AT(flat)), "(flat=6)[2, 4]");
  assert_fails(VF_ERR_ARGUMENT, "equally many", vf_index_along(&y, x, VF_AT(i, j), VF_AT(0)));
  assert_fails(VF_ERR_ARGUMENT, "exactly one axis",
               vf_index_along(&y, x, VF_AT(i), VF_AT(VF_INSERT)));
}

static void expanding_repeats_along_new_dims(void **state) {
  (void)state;
  vf_dim *i = sized_dim("i", 3);
  vf_tensor *x = CALL(vf_expand_along, COUNTING(2), VF_DIMS(i));
  assert_values(ORDER(x, i), 0, 1, 0, 1, 0, 1);
  assert_fails(VF_ERR_DIM_BIND, "has the dim i already", vf_expand_along(&x, x, VF_DIMS(i)));
  assert_fails(VF_ERR_DIM_BIND, "j has no size yet", vf_expand_along(&x, x, VF_DIMS(new_dim("j"))));
}

static void parts_without_a_size_share_the_rest(void **state) {
  (void)state;
  vf_dim *whole = new_dim("whole"), *a = new_dim("a"), *b = sized_dim("b", 2), *c = new_dim("c");
  vf_tensor *x = AT(COUNTING(7), whole);
  vf_tensor_list parts;
  assert_fails(VF_ERR_DIM_BIND, "add up to the axis's size, 7",
               vf_split_among(&parts, x, VF_DIMS(b, b), VF_AXIS(whole)));
  assert_fails(VF_ERR_DIM_BIND, "add up", vf_split_among(&parts, x, VF_DIMS(a, a), VF_AXIS(whole)));
  assert_fails(VF_ERR_DIM_BIND, "add up",
               vf_split_among(&parts, x, VF_DIMS(a, sized_dim("huge", INT64_MAX)), VF_AXIS(whole)));
  assert_ok(vf_split_among(&parts, x, VF_DIMS(a, b, c), VF_AXIS(whole)));
  assert_int_equal(parts.count, 3);
  assert_values(ORDER(parts.items[0], a), 0, 1, 2);
  assert_values(ORDER(parts.items[1], b), 3, 4);
  assert_values(ORDER(parts.items[2], c), 5, 6);
  vf_tensor_list_release(&parts);
}

static void stacking_promotes_and_unites(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *n = new_dim("n");
  vf_tensor *rows = AT(COUNTING(2, 2), i),
            *halves = NAMED(kept(tensor_of(VF_FLOAT32, VF_INTS(2), 0.5, 1.5)), "C");
  vf_tensor *y;
  assert_fails(VF_ERR_SHAPE, "tensors[1] has shape [3]",
               vf_stack(&y, LIST(rows, COUNTING(3), rows), n));
  assert_fails(VF_ERR_DIM_BIND, "has the dim i already", vf_stack(&y, LIST(rows, rows), i));
  assert_fails(VF_ERR_ARGUMENT, "at least one", vf_stack(&y, (vf_tensor_list){NULL, 0}, n));
  assert_fails(VF_ERR_BACKEND, "is on packed",
               vf_stack(&y, LIST(rows, moved_to("packed", rows)), n));
  y = CALL(vf_stack, LIST(rows, halves), n);
  assert_axes(y, "(n=2, i=2)[C=2]");
  assert_values(ORDER(y, n, i), 0, 1, 2, 3, 0.5, 1.5, 0.5, 1.5);
}

static void cat_joins_along_a_dim_or_a_position(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *n = new_dim("n"), *m = new_dim("m");
  vf_tensor *y = CALL(vf_cat, LIST(AT(COUNTING(2), i), AT(ENTRIES(7, 8), i)), VF_AXIS(i), n);
  assert_values(ORDER(y, n), 0, 1, 7, 8);
  y = CALL(vf_cat, LIST(COUNTING(2, 1), COUNTING(2, 0), COUNTING(2, 2)), VF_AXIS(-1), m);
  assert_axes(y, "(m=3)[2]");
  assert_values(ORDER(y, 0, m), 0, 0, 1, 1, 2, 3);
  assert_fails(VF_ERR_DIM_BIND, "n has size 4", vf_cat(&y, LIST(COUNTING(2)), VF_AXIS(0), n));
  assert_fails(VF_ERR_SHAPE, "has shape",
               vf_cat(&y, LIST(COUNTING(2), COUNTING(2, 2)), VF_AXIS(0), n));
}

/* The reference: cutting the result along the axis gives the tensors back. */
static void joining_at_a_position_is_undone_by_cutting(void **state) {
  (void)state;
  vf_tensor *whole = COUNTING(3, 4, 5);
  for (int axis = -3; axis < 3; axis++) {
    vf_tensor *x = axis < 0 ? moved_to("packed", whole) : whole;
    vf_tensor_list pieces;
    assert_ok(vf_split_with_sizes(&pieces, x, VF_INTS(2, 0, vf_size(x, axis) - 2), VF_AXIS(axis)));
    assert_same(CALL(vf_cat_at, pieces, VF_AXIS(axis)), whole);
    vf_tensor_list_release(&pieces);
    assert_ok(vf_unbind(&pieces, x, VF_AXIS(axis)));
    assert_same(CALL(vf_stack_at, pieces, VF_AXIS(axis)), whole);
    vf_tensor_list_release(&pieces);
  }
  vf_tensor *nothing = COUNTING(0), *y;
  assert_same(CALL(vf_cat_at, LIST(nothing, whole, nothing), VF_AXIS(2)), whole);
  assert_same(CALL(vf_cat_at, LIST(nothing, nothing), VF_AXIS(0)), nothing);
  assert_fails(VF_ERR_SHAPE, "has shape", vf_stack_at(&y, LIST(nothing, ENTRIES(1)), VF_AXIS(0)));
  assert_fails(VF_ERR_AXIS, "axis is 4", vf_stack_at(&y, LIST(whole), VF_AXIS(4)));
}

static void joining_at_a_position_keeps_names_and_dims(void **state) {
  (void)state;
  vf_dim *i = new_dim("i");
  vf_tensor *rows = NAMED(AT(COUNTING(2, 2), i), "C"), *y;
  y = CALL(vf_cat_at, LIST(rows, ENTRIES(9)), VF_AXIS("C"));
  assert_axes(y, "(i=2)[C=3]");
  assert_values(ORDER(y, i), 0, 1, 9, 2, 3, 9);
  y = CALL(vf_stack_at, LIST(rows, ENTRIES(8, 9)), VF_AXIS(-1));
  assert_axes(y, "(i=2)[C=2, 2]");
  assert_values(ORDER(y, i), 0, 8, 1, 9, 2, 8, 3, 9);
  assert_axes(CALL(vf_stack_at, LIST(rows), VF_AXIS("C")), "(i=2)[1, C=2]");
  assert_axes(CALL(vf_stack_at, LIST(rows), VF_AXIS("K")), "(i=2)[K=1, C=2]");
  assert_fails(VF_ERR_NAME, "no name", vf_stack_at(&y, LIST(rows), VF_AXIS("no name")));
  assert_fails(VF_ERR_DIM_BIND, "needs a new dim", vf_cat_at(&y, LIST(rows), VF_AXIS(i)));
}

static void dims_as_values_make_a_mask(void **state) {
  (void)state;
  vf_dim *i = sized_dim("i", 2), *j = sized_dim("j", 3);
  vf_tensor *beside = moved_to("packed", COUNTING(1));
  vf_tensor *mask = CALL(vf_le, CALL(vf_from_dim, i, beside), CALL(vf_from_dim, j, beside));
  assert_ptr_equal(vf_backend_of(mask), vf_backend_of(beside));
  assert_values(ORDER(mask, i, j), 1, 1, 1, 0, 1, 1);
  assert_fails(VF_ERR_DIM_BIND, "no size yet", vf_from_dim(&mask, new_dim("k"), NULL));
}

static void positions_skip_the_dims(void **state) {
  (void)state;
  vf_dim *i = new_dim("i");
  vf_tensor *x = AT(COUNTING(2, 2, 3), i), *y;
  assert_values(ORDER(CALL(vf_sum, x, VF_ALL_AXES, false, VF_AUTO), i), 15, 51);
  assert_values(CALL(vf_sum, x, VF_AXES(1, i), false, VF_AUTO), 24, 42);
  assert_values(ORDER(CALL(vf_argmin, CALL(vf_neg, x), VF_FLATTEN, false), i), 5, 5);
  assert_axes(CALL(vf_as_strided, x, VF_INTS(2), VF_INTS(5), VF_NONE), "(i=2)[2]");
  assert_values(ORDER(CALL(vf_as_strided, x, VF_INTS(2), VF_INTS(5), VF_NONE), i), 0, 5, 6, 11);
  assert_fails(VF_ERR_AXIS, "dim is -3, but must be in [-2, 1]",
               vf_sum(&y, x, VF_AXES(-3), false, VF_AUTO));
  assert_fails(VF_ERR_AXIS, "dim is 2, but must be in [-2, 1]", vf_select(&y, x, VF_AXIS(2), 0));
  assert_fails(VF_ERR_AXIS, "the dims (i) count as the first axes",
               vf_sum(&y, x, VF_AXES(i, i), false, VF_AUTO));
  assert_fails(VF_ERR_SHAPE, "shapes [2, 3] and [2] do not", vf_add(&y, x, COUNTING(2)));
}

static void a_dim_cannot_change_its_size(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *x = AT(COUNTING(2, 3, 1), i, j), *values, *indices;
  assert_fails(VF_ERR_DIM_BIND, "keepdim cannot keep the dim j",
               vf_amax(&values, x, VF_AXES(j), true));
  assert_fails(VF_ERR_DIM_MISMATCH, "is the dim k",
               vf_amax(&values, x, VF_AXES(new_dim("k")), false));
  assert_fails(VF_ERR_DIM_MISMATCH, "bound to none",
               vf_amax(&values, COUNTING(2), VF_AXES(i), false));
  assert_ok(vf_topk(&values, &indices, x, 2, VF_AXIS(i), true));
  assert_axes(kept(indices), "(j=3)[2, 1]");
  assert_values(ORDER(kept(values), j), 3, 0, 4, 1, 5, 2);
  assert_axes(CALL(vf_slice, x, VF_AXIS(j), VF_SCALAR(1), VF_NONE, 1), "(i=2)[2, 1]");
  assert_axes(CALL(vf_slice, x, VF_AXIS(j), VF_NONE, VF_NONE, 1), "(i=2)[3, 1]");
  assert_axes(CALL(vf_index_select, x, VF_AXIS(j), ENTRIES(2)), "(i=2)[1, 1]");
  assert_axes(CALL(vf_roll, x, VF_INTS(1), VF_AXES(j)), "(i=2, j=3)[1]");
}

static void out_has_the_dims_of_the_result(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *a = AT(ENTRIES(1, 10), i), *b = AT(COUNTING(3), j), *out = COUNTING(3, 2);
  assert_ok(vf_mul_out(AT(out, j, i), a, b));
  assert_values(out, 0, 0, 1, 10, 2, 20);
  assert_fails(VF_ERR_DIM_MISMATCH, "the result has the dim i", vf_mul_out(AT(out, j), a, b));
  assert_fails(VF_ERR_DIM_MISMATCH, "out has the dim j", vf_neg_out(AT(out, j, i), a));
  assert_fails(VF_ERR_SHAPE, "out has rank 1", vf_neg_out(AT(COUNTING(2, 1), i), a));
}

static void a_refused_loop_writes_nothing(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *whole = COUNTING(2, 3), *x = AT(whole, i);
  vf_tensor *index = AT(ENTRIES(0, 3), i, VF_INSERT);
  assert_fails(VF_ERR_INDEX, "index_fill", vf_index_fill_(x, VF_AXIS(0), index, VF_SCALAR(9)));
  assert_fails(VF_ERR_INDEX, "index_fill",
               vf_index_fill_out(x, x, VF_AXIS(0), index, VF_SCALAR(9)));
  assert_fails(VF_ERR_DIM_BIND, "cannot be looped in place over j",
               vf_index_fill_(x, VF_AXIS(0), AT(COUNTING(2, 1), j), VF_SCALAR(9)));
  assert_fails(
      VF_ERR_OVERLAP, "self",
      vf_index_fill_(CALL(vf_expand_along, x, VF_DIMS(j)), VF_AXIS(0), ENTRIES(0), VF_SCALAR(9)));
  assert_values(whole, 0, 1, 2, 3, 4, 5);
}

static void looping_copies_no_input(void **state) {
  (void)state;
  enum { SIDE = 200, INPUT_BYTES = SIDE * SIDE * 8 };
  vf_dim *i = new_dim("i"), *j = new_dim("j"), *k = new_dim("k"), *b = new_dim("b");
  vf_tensor *x = COUNTING(SIDE, SIDE), *thin = AT(COUNTING(SIDE, 8), k, j);
  vf_tensor *cube = AT(COUNTING(20, 100, 20), VF_WHOLE, b), *index = ENTRIES(3);
  start_counting_allocations(0);
  CALL(vf_vecdot, AT(x, i, k), thin, VF_AXES(k), false);
  CALL(vf_sum, AT(x, VF_WHOLE, i), VF_ALL_AXES, false, VF_AUTO);
  CALL(vf_index_select, AT(x, VF_WHOLE, i), VF_AXIS(0), index);
  CALL(vf_argmax, cube, VF_FLATTEN, false);
  CALL(vf_transpose_2d, cube);
  assert_true(stop_counting_allocations().largest < INPUT_BYTES / 4);
}

static void a_closure_needs_positional_axes(void **state) {
  (void)state;
  vf_dim *i = new_dim("i");
  vf_tensor *x = COUNTING(2, 3), *y;
  vf_closure *closure;
  assert_fails(VF_ERR_DIM_BIND, "with order", vf_closure_of(&closure, AT(x, i)));
  assert_ok(vf_closure_of(&closure, ORDER(CALL(vf_select, AT(x, i), VF_AXIS(0), 1), i)));
  assert_values(CALL(vf_replay, closure, CALL(vf_neg, x)), -1, -4);
  assert_fails(VF_ERR_DIM_BIND, "with order", vf_replay(&y, closure, AT(x, i)));
  vf_closure_release(closure);
}

static void a_result_lies_as_its_largest_operand_does(void **state) {
  (void)state;
  vf_dim *b = new_dim("b"), *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *x = AT(COUNTING(2, 2, 3), b, i, j);
  vf_tensor *mask = CALL(vf_le, CALL(vf_from_dim, j, x), CALL(vf_from_dim, i, x));
  vf_tensor *masked = CALL(vf_where, mask, x, CALL(vf_from_scalar, VF_SCALAR(-1), x));
  assert_axes(masked, "(j=3, i=2, b=2)[]");
  assert_values(ORDER(masked, b, i, j), 0, -1, -1, 3, 4, -1, 6, -1, -1, 9, 10, -1);
  assert_true(vf_is_contiguous(ORDER(masked, b, i, j)));

  vf_tensor *running = CALL(vf_cumsum, masked, VF_AXIS(j), VF_AUTO);
  assert_axes(running, "(j=3, i=2, b=2)[]");
  assert_values(ORDER(running, b, i, j), 0, -1, -2, 3, 7, 6, 6, 5, 4, 9, 19, 18);
  assert_true(vf_is_contiguous(ORDER(running, b, i, j)));
  assert_true(vf_is_contiguous(ORDER(CALL(vf_amax, masked, VF_AXES(j), false), b, i)));

  vf_tensor *repeated = CALL(vf_expand_along, CALL(vf_from_dim, j, x), VF_DIMS(i, b));
  assert_true(vf_is_contiguous(ORDER(CALL(vf_add, repeated, x), b, i, j)));
}

static void a_pointwise_result_may_have_a_dim_innermost(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *x = NAMED(AT(COUNTING(2, 3, 2), i, VF_WHOLE, j), "C");
  vf_tensor *sum = CALL(vf_add, ENTRIES(100, 200, 300), x);
  assert_axes(sum, "(i=2, j=2)[C=3]");
  assert_values(ORDER(sum, i, 0, j), 100, 101, 202, 203, 304, 305, 106, 107, 208, 209, 310, 311);
  assert_true(vf_is_contiguous(ORDER(sum, i, 0, j)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(a_dim_is_sized_once),
      KEPT_TEST(ordering_makes_dims_positional),
      KEPT_TEST(indexing_along_dims_and_positions),
      KEPT_TEST(expanding_repeats_along_new_dims),
      KEPT_TEST(parts_without_a_size_share_the_rest),
      KEPT_TEST(stacking_promotes_and_unites),
      KEPT_TEST(cat_joins_along_a_dim_or_a_position),
      KEPT_TEST(joining_at_a_position_is_undone_by_cutting),
      KEPT_TEST(joining_at_a_position_keeps_names_and_dims),
      KEPT_TEST(dims_as_values_make_a_mask),
      KEPT_TEST(a_result_lies_as_its_largest_operand_does),
      KEPT_TEST(a_pointwise_result_may_have_a_dim_innermost),
      KEPT_TEST(positions_skip_the_dims),
      KEPT_TEST(a_dim_cannot_change_its_size),
      KEPT_TEST(out_has_the_dims_of_the_result),
      KEPT_TEST(a_refused_loop_writes_nothing),
      KEPT_TEST(looping_copies_no_input),
      KEPT_TEST(a_closure_needs_positional_axes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

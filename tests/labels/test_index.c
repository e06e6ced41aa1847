/* Indexing and assignment, with every kind of subscript. */
#include "kept.h"

static void plain_subscripts_make_a_view(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 3, 4), *y = AT(x, -1, VF_SLICE(VF_NONE, VF_NONE, -2), VF_INSERT, 1);
  assert_axes(y, "[2, 1]");
  assert_values(y, 21, 13);
  assert_ptr_equal(vf_data(y), (int64_t *)vf_data(x) + 21);
  assert_values(AT(x, VF_ELLIPSIS, 2, 3), 11, 23);
  assert_axes(AT(x, 0, 0, VF_ELLIPSIS, 0, VF_INSERT), "[1]");
  assert_axes(AT(x, VF_SLICE(INT64_MIN, INT64_MAX, INT64_MAX)), "[1, 3, 4]");
  assert_ptr_not_equal(CALL(vf_index, x, vf_subscripts_of(NULL, 0)), x);
}

static void a_bad_index_is_refused(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 3), *y = NULL;
  assert_fails(VF_ERR_INDEX, "index: 3 is out of range for axis 1 of size 3",
               vf_index(&y, x, VF_AT(0, 3)));
  assert_fails(VF_ERR_INDEX, "out of range", vf_index(&y, x, VF_AT(INT64_MIN)));
  assert_fails(VF_ERR_INDEX, "out of range", vf_index(&y, x, VF_AT(SIZE_MAX)));
  assert_fails(VF_ERR_INDEX, "is for 3 axes", vf_index(&y, x, VF_AT(0, 0, 0)));
  assert_fails(VF_ERR_INDEX, "one ellipsis", vf_index(&y, x, VF_AT(VF_ELLIPSIS, VF_ELLIPSIS)));
  assert_fails(VF_ERR_ARGUMENT, "step is 0", vf_index(&y, x, VF_AT(VF_SLICE(0, 1, 0))));
  assert_fails(VF_ERR_ARGUMENT, "dim is NULL", vf_index(&y, x, VF_AT((vf_dim *)NULL)));
  assert_fails(VF_ERR_ARGUMENT, "is NULL", vf_index(&y, x, VF_AT((vf_tensor *)NULL)));
  assert_fails(VF_ERR_ARGUMENT, "is NULL", vf_index(&y, x, VF_AT((vf_dim_list *)NULL)));
  assert_fails(VF_ERR_ARGUMENT, "no kind", vf_index(&y, x, VF_AT((vf_subscript){.kind = 99})));
  vf_subscript inserts[VF_MAX_RANK];
  for (int i = 0; i < VF_MAX_RANK; i++) inserts[i] = VF_INSERT;
  assert_fails(VF_ERR_SHAPE, "more than 64",
               vf_index(&y, x, vf_subscripts_of(inserts, VF_MAX_RANK)));
  assert_null(y);
}

static void an_index_is_recorded_step_by_step(void **state) {
  (void)state;
  vf_tensor *base = COUNTING(3, 3);
  vf_closure *closure;
  assert_ok(vf_record_views(base, true));
  assert_ok(vf_closure_of(&closure, AT(base, VF_SLICE(1, VF_NONE, 1), -1)));
  assert_values(CALL(vf_replay, closure, COUNTING(4, 2)), 3, 5, 7);
  vf_closure_release(closure);
}

static void a_dim_binds_its_axis(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  vf_tensor *x = AT(NAMED(COUNTING(2, 3, 4), "N", "C", "H"), i, VF_WHOLE, j);
  assert_axes(x, "(i=2, j=4)[C=3]");
  assert_int_equal(vf_rank(x), 1);
  assert_int_equal(vf_dim_size(j), 4);
  assert_int_equal(vf_bound_dims(x).count, 2);
  assert_ptr_equal(vf_bound_dims(x).items[1], j);
  assert_values(ORDER(AT(x, 2), j, i), 8, 20, 9, 21, 10, 22, 11, 23);
  assert_axes(CALL(vf_bind, COUNTING(4, 2, 1), VF_DIMS(j, i)), "(j=4, i=2)[1]");
  assert_fails(VF_ERR_INDEX, "there are 2 dims", vf_bind(&x, x, VF_DIMS(i, j)));
  assert_fails(VF_ERR_DIM_BIND, "dim i has size 2, and cannot be bound to size 3",
               vf_index(&x, x, VF_AT(i)));
}

static void a_dim_met_twice_takes_the_diagonal(void **state) {
  (void)state;
  vf_dim *i = new_dim("i"), *j = new_dim("j");
  assert_values(ORDER(AT(COUNTING(2, 2, 2), i, i, i), i), 0, 7);
  assert_values(ORDER(AT(AT(COUNTING(2, 3, 2), i), VF_WHOLE, i), i), 0, 2, 4, 7, 9, 11);
  assert_values(ORDER(AT(COUNTING(2, 2, 2, 2), i, j, j, i), i, j), 0, 6, 9, 15);
}

static void a_group_splits_an_axis(void **state) {
  (void)state;
  vf_dim *two = sized_dim("two", 2), *rest = new_dim("rest"), *a = new_dim("a"), *b = new_dim("b");
  vf_tensor *x = AT(COUNTING(6, 2), VF_SLICE(VF_NONE, VF_NONE, -1), 0),
            *y = AT(x, VF_DIMS(two, rest));
  assert_axes(y, "(two=2, rest=3)[]");
  assert_ptr_equal(vf_data(y), vf_data(x));
  assert_values(ORDER(y, rest, two), 10, 4, 8, 2, 6, 0);
  assert_fails(VF_ERR_DIM_BIND, "a and b have none", vf_index(&y, x, VF_AT(VF_DIMS(a, b))));
  assert_fails(VF_ERR_DIM_BIND, "known sizes multiply to 4",
               vf_index(&y, x, VF_AT(VF_DIMS(two, a, two))));
  assert_fails(VF_ERR_DIM_BIND, "whose sizes multiply to 2", vf_index(&y, x, VF_AT(VF_DIMS(two))));
  assert_fails(VF_ERR_DIM_BIND, "multiply to 0",
               vf_index(&y, COUNTING(0), VF_AT(VF_DIMS(sized_dim("none", 0), a))));
  assert_fails(VF_ERR_DIM_BIND, "more than 2^63",
               vf_index(&y, x, VF_AT(VF_DIMS(two, sized_dim("huge", INT64_MAX)))));
}

static void a_dim_list_takes_the_spare_axes(void **state) {
  (void)state;
  vf_dim_list *rest;
  assert_ok(vf_dim_list_new(&rest, "rest", VF_UNSIZED));
  vf_tensor *x = COUNTING(2, 1, 3), *y;
  assert_fails(VF_ERR_INDEX, "one ellipsis", vf_index(&y, x, VF_AT(rest, VF_ELLIPSIS)));
  assert_fails(VF_ERR_DIM_BIND, "no length yet", vf_order(&y, x, VF_AT(rest)));
  y = AT(x, rest, 1);
  assert_axes(y, "(rest0=2, rest1=1)[]");
  assert_values(ORDER(y, rest), 1, 4);
  assert_axes(AT(COUNTING(5, 2, 1), VF_ELLIPSIS, rest), "(rest0=2, rest1=1)[5]");
  assert_fails(VF_ERR_DIM_BIND, "has 2 dims", vf_dim_list_set_length(rest, 3));
  assert_fails(VF_ERR_ARGUMENT, "[0, 64]", vf_dim_list_new(&rest, NULL, 65));
  vf_dim_list_release(rest);
}

static void a_failed_call_sizes_nothing(void **state) {
  (void)state;
  vf_dim *i = new_dim("i");
  vf_dim_list *rest;
  assert_ok(vf_dim_list_new(&rest, NULL, VF_UNSIZED));
  vf_tensor *x = COUNTING(2, 4, 3), *y;
  assert_fails(VF_ERR_DIM_BIND, "size 3", vf_index(&y, x, VF_AT(i, rest, i)));
  assert_fails(VF_ERR_SHAPE, "does not broadcast", vf_assign_(x, VF_AT(i, rest), x));
  assert_int_equal(vf_dim_size(i), VF_UNSIZED);
  assert_int_equal(vf_dim_list_dims(rest).count, VF_UNSIZED);
  vf_dim_list_release(rest);
}

static void tensors_gather_as_in_numpy(void **state) {
  (void)state;
  for (int packed = 0; packed < 2; packed++) {
    vf_tensor *x = moved_to(packed ? "packed" : "host", NAMED(COUNTING(2, 3, 4), "N", "C", "H"));
    vf_tensor *pair = ENTRIES(-1, 0), *column = AT(ENTRIES(0, 2, 1), VF_WHOLE, VF_INSERT);
    assert_axes(AT(x, VF_WHOLE, pair), "[N=2, C=2, H=4]");
    assert_values(AT(x, VF_WHOLE, CALL(vf_cast, pair, VF_INT8), 1), 9, 1, 21, 13);
    assert_axes(AT(x, VF_WHOLE, column, pair), "[N=2, 3, 2]");
    assert_values(AT(x, VF_WHOLE, column, pair), 3, 0, 11, 8, 7, 4, 15, 12, 23, 20, 19, 16);
    assert_axes(AT(x, pair, VF_WHOLE, pair), "[2, C=3]");
    assert_values(AT(x, pair, VF_WHOLE, pair), 15, 19, 23, 0, 4, 8);
    assert_axes(AT(x, AT(pair, 0), VF_WHOLE, pair), "[C=3, 2]");
    assert_axes(AT(x, COUNTING(0)), "[N=0, C=3, H=4]");
  }
  assert_axes(AT(moved_to("meta", COUNTING(2, 3)), VF_WHOLE, moved_to("meta", COUNTING(4, 5))),
              "[2, 4, 5]");
}

static void bad_entries_are_refused(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 3), *y;
  assert_fails(VF_ERR_INDEX, "holds 3, which is out of range for an axis of size 3",
               vf_assign_(x, VF_AT(ENTRIES(0, 0), ENTRIES(0, 3)), ENTRIES(9)));
  assert_fails(VF_ERR_INDEX, "holds 18446744073709551615",
               vf_index(&y, x, VF_AT(CALL(vf_cast, ENTRIES(-1), VF_UINT64))));
  assert_fails(VF_ERR_DTYPE, "is float32",
               vf_index(&y, x, VF_AT(CALL(vf_cast, ENTRIES(1, 0), VF_FLOAT32))));
  assert_fails(VF_ERR_SHAPE, "do not broadcast",
               vf_index(&y, x, VF_AT(ENTRIES(0, 1), ENTRIES(0, 1, 2))));
  assert_fails(VF_ERR_BACKEND, "is on packed",
               vf_index(&y, x, VF_AT(moved_to("packed", ENTRIES(0)))));
  assert_values(x, 0, 1, 2, 3, 4, 5);
}

static void a_subscript_brings_its_dims(void **state) {
  (void)state;
  vf_dim *row = new_dim("row"), *k = new_dim("k");
  vf_tensor *x = COUNTING(3, 4), *chosen = AT(ENTRIES(3, 0, 1), row);
  assert_values(ORDER(AT(x, row, chosen), row), 3, 4, 9);
  assert_values(ORDER(AT(AT(x, row), chosen), row), 3, 4, 9);
  assert_axes(AT(x, row, AT(ENTRIES(1, 0), k)), "(k=2, row=3)[]");
  assert_values(ORDER(AT(x, row, AT(ENTRIES(1, 0), k)), row, k), 1, 0, 5, 4, 9, 8);
}

static void assignment_writes_through_any_index(void **state) {
  (void)state;
  for (int packed = 0; packed < 2; packed++) {
    const char *backend = packed ? "packed" : "host";
    vf_dim *i = new_dim("i"), *j = new_dim("j");
    vf_tensor *x = moved_to(backend, COUNTING(3, 3));
    assert_ok(vf_assign_(x, VF_AT(i, j), AT(x, j, i)));
    assert_values(x, 0, 3, 6, 1, 4, 7, 2, 5, 8);
    assert_ok(vf_assign_(x, VF_AT(i, i), CALL(vf_from_scalar, VF_SCALAR(-1.5), x)));
    assert_values(x, -1, 3, 6, 1, -1, 7, 2, 5, -1);
    assert_ok(
        vf_assign_(x, VF_AT(VF_WHOLE, ENTRIES(0, 2, 0)), moved_to(backend, ENTRIES(10, 20, 30))));
    assert_values(x, 30, 3, 20, 30, -1, 20, 30, 5, 20);
    assert_ok(vf_assign_(x, VF_AT(i, AT(ENTRIES(2, 0, 1), i)), CALL(vf_from_dim, i, x)));
    assert_values(x, 30, 3, 0, 1, -1, 20, 30, 2, 20);
    /* These two axes cannot be joined in a view. */
    vf_tensor *corner = AT(x, VF_SLICE(1, 3, 1), VF_SLICE(1, 3, 1));
    assert_ok(
        vf_assign_(corner, VF_AT(ENTRIES(0, 1), ENTRIES(1, 0)), moved_to(backend, ENTRIES(7, 8))));
    assert_values(x, 30, 3, 0, 1, -1, 7, 30, 8, 20);
    assert_fails(VF_ERR_DIM_MISMATCH, "source has the dim j, but the dims of the target are (i)",
                 vf_assign_(x, VF_AT(i), AT(x, j)));
  }
}

/* The picked axes are apart, and one runs backwards. Nothing may be allocated for the tensor. */
static void a_few_picks_cost_what_they_touch(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(100, 2, 100), *backwards = AT(x, VF_SLICE(VF_NONE, VF_NONE, -1));
  vf_tensor *rows = ENTRIES(0, -1, 0), *columns = ENTRIES(7, 0, 7), *values = COUNTING(3, 2), *y;
  start_counting_allocations(0);
  assert_ok(vf_index(&y, backwards, VF_AT(rows, VF_WHOLE, columns)));
  assert_ok(vf_assign_(backwards, VF_AT(rows, VF_WHOLE, columns), values));
  assert_true(stop_counting_allocations().largest < 10000);
  assert_values(kept(y), 19807, 19907, 0, 100, 19807, 19907);
  assert_values(AT(x, 99, VF_WHOLE, VF_SLICE(6, 9, 1)), 19806, 4, 19808, 19906, 5, 19908);
  assert_values(AT(x, 0, VF_WHOLE, 0), 2, 3);

  vf_tensor *repeated = CALL(vf_expand, AT(x, VF_WHOLE, VF_SLICE(0, 1, 1)), VF_INTS(100, 2, 100));
  assert_values(AT(repeated, ENTRIES(1), VF_WHOLE, ENTRIES(2)), 202, 202);
  assert_fails(VF_ERR_OVERLAP, "overlaps itself",
               vf_assign_(repeated, VF_AT(rows, VF_WHOLE, columns), values));
}

static void assigned_values_may_have_leading_axes_of_size_1(void **state) {
  (void)state;
  vf_tensor *x = COUNTING(2, 2), *row = AT(ENTRIES(7, 8), VF_INSERT, VF_INSERT);
  assert_ok(vf_assign_(x, VF_AT(0), row));
  assert_ok(vf_assign_(x, VF_AT(1, ENTRIES(1, 0)), row));
  assert_values(x, 7, 8, 8, 7);
  assert_fails(VF_ERR_SHAPE, "does not broadcast", vf_assign_(x, VF_AT(0), COUNTING(2, 2)));
}

#define MASK(sizes, ...) kept(tensor_of(VF_BOOL, sizes, __VA_ARGS__))

static void a_mask_picks_where_it_is_true(void **state) {
  (void)state;
  for (int packed = 0; packed < 2; packed++) {
    const char *backend = packed ? "packed" : "host";
    vf_tensor *x = moved_to(backend, COUNTING(2, 2, 3)), *square = MASK(VF_INTS(2, 2), 0, 1, 1, 0);
    vf_tensor *turned = CALL(vf_transpose, x, VF_AXIS(0), VF_AXIS(1));
    assert_axes(AT(x, square), "[2, 3]");
    assert_values(AT(x, moved_to(backend, square)), 3, 4, 5, 6, 7, 8);
    assert_values(AT(turned, square), 6, 7, 8, 3, 4, 5);
    assert_values(AT(x, VF_ELLIPSIS, MASK(VF_INTS(2, 3), 1, 0, 0, 0, 0, 1)), 0, 5, 6, 11);
    assert_values(AT(x, square, ENTRIES(0, 2)), 3, 8);
    assert_axes(AT(x, VF_WHOLE, MASK(VF_INTS(2), 0, 0)), "[2, 0, 3]");
    assert_axes(AT(x, MASK(VF_NO_INTS, 1)), "[1, 2, 2, 3]");
    assert_axes(AT(x, 0, MASK(VF_NO_INTS, 0)), "[0, 2, 3]");
    assert_ok(vf_assign_(turned, VF_AT(square, 0), moved_to(backend, ENTRIES(-1, -2))));
    assert_ok(vf_assign_(x, VF_AT(square, 2), moved_to(backend, ENTRIES(-3))));
    assert_values(x, 0, 1, 2, -2, 4, -3, -1, 7, -3, 9, 10, 11);
  }
}

static void a_bad_mask_is_refused(void **state) {
  (void)state;
  vf_tensor *x = NAMED(COUNTING(2, 3), "N", "C"), *pair = MASK(VF_INTS(2), 1, 0), *y;
  assert_axes(AT(x, NAMED(pair, "N")), "[N=1, C=3]");
  assert_fails(VF_ERR_INDEX, "size 2 for axis 1 of size 3", vf_index(&y, x, VF_AT(0, pair)));
  assert_fails(VF_ERR_INDEX, "is for 3 axes", vf_index(&y, x, VF_AT(MASK(VF_INTS(1, 1, 1), 1))));
  assert_fails(VF_ERR_NAME, "name C for the axis N", vf_index(&y, x, VF_AT(NAMED(pair, "C"))));
  assert_fails(VF_ERR_DIM_BIND, "use where", vf_index(&y, x, VF_AT(AT(pair, new_dim("i")))));
  assert_fails(VF_ERR_UNSUPPORTED, "no elements to read",
               vf_index(&y, moved_to("meta", x), VF_AT(moved_to("meta", pair))));
  assert_fails(VF_ERR_ARGUMENT, "exactly one axis",
               vf_index_along(&y, x, VF_AT(0), VF_AT(MASK(VF_NO_INTS, 1))));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(plain_subscripts_make_a_view),
      KEPT_TEST(a_bad_index_is_refused),
      KEPT_TEST(an_index_is_recorded_step_by_step),
      KEPT_TEST(a_dim_binds_its_axis),
      KEPT_TEST(a_dim_met_twice_takes_the_diagonal),
      KEPT_TEST(a_group_splits_an_axis),
      KEPT_TEST(a_dim_list_takes_the_spare_axes),
      KEPT_TEST(a_failed_call_sizes_nothing),
      KEPT_TEST(tensors_gather_as_in_numpy),
      KEPT_TEST(bad_entries_are_refused),
      KEPT_TEST(a_subscript_brings_its_dims),
      KEPT_TEST(assignment_writes_through_any_index),
      KEPT_TEST(a_few_picks_cost_what_they_touch),
      KEPT_TEST(assigned_values_may_have_leading_axes_of_size_1),
      KEPT_TEST(a_mask_picks_where_it_is_true),
      KEPT_TEST(a_bad_mask_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

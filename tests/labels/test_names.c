/* Giving names, and how they follow ops, views and writes. */
#include "kept.h"

static vf_tensor *nch(void) { return NAMED(COUNTING(2, 3, 4), "N", "C", "H"); }

static void a_tensor_is_made_from_pairs(void **state) {
  (void)state;
  vf_tensor *x = CALL(vf_zeros_named, VF_INT8, VF_NAMED_SIZES({"N", 1}, {NULL, 2}, {"höhe", 1}));
  assert_values(x, 0, 0);
  assert_true(vf_has_names(x));
  assert_string_equal(vf_name(x, 0), "N");
  assert_string_equal(vf_name(x, -1), "höhe");
  assert_null(vf_name(x, 1));
  assert_null(vf_name(x, 3));
  assert_null(vf_name(x, INT64_MIN));
  assert_fails(VF_ERR_ARGUMENT, "there are 0 (name, size) pairs",
               vf_empty_named(&x, VF_INT8, vf_named_sizes_of(NULL, 0)));
  assert_fails(VF_ERR_NAME, "\"N\" twice",
               vf_empty_named(&x, VF_INT8, VF_NAMED_SIZES({"N", 1}, {"N", 2})));
  assert_fails(VF_ERR_NAME, "is not a name",
               vf_empty_named(&x, VF_INT8, VF_NAMED_SIZES({"...", 1})));
}

static void renaming_takes_a_list_or_a_map(void **state) {
  (void)state;
  vf_tensor *x = nch();
  assert_axes(NAMED(x, "B", "...", NULL), "[B=2, C=3, 4]");
  assert_axes(NAMED(x, "a", "b", "...", "c"), "[a=2, b=3, c=4]");
  assert_axes(CALL(vf_rename_map, x, VF_NAMES("N", "H"), VF_NAMES("H", "N")), "[H=2, C=3, N=4]");
  assert_false(vf_has_names(CALL(vf_rename, x, VF_NO_NAMES)));
  assert_false(vf_has_names(NAMED(x, NULL, NULL, NULL)));
  assert_ptr_equal(vf_data(NAMED(x, "...")), vf_data(x));
  assert_axes(x, "[N=2, C=3, H=4]");

  vf_tensor *copy = CALL(vf_clone, x);
  assert_ok(vf_rename_map_(x, VF_NAMES("C"), VF_NAMES(NULL)));
  assert_ok(vf_rename_(x, VF_NAMES(vf_name(x, 2), "...", vf_name(x, 0))));
  assert_axes(x, "[H=2, 3, N=4]");
  assert_axes(copy, "[N=2, C=3, H=4]");
}

static void a_bad_renaming_shows_the_names(void **state) {
  (void)state;
  vf_tensor *x = nch(), *y = NULL;
  char endless[300] = "";
  memset(endless, 'a', sizeof endless - 1);
  assert_fails(
      VF_ERR_NAME,
      "rename: the count of names is 1, but the rank is 3; the tensor's names are (N, C, H)",
      vf_rename(&y, x, VF_NAMES("A")));
  assert_fails(VF_ERR_NAME, "count of names is 4",
               vf_rename_(x, VF_NAMES("a", "b", "...", "c", "d")));
  assert_fails(VF_ERR_NAME, "there are more; the tensor's names are (N, C, H)",
               vf_rename_(x, VF_NAMES("...", "A", "...")));
  assert_fails(VF_ERR_NAME, "\"H\" twice: (H, C, H); the tensor's names are (N, C, H)",
               vf_rename_(x, VF_NAMES("H", "...")));
  assert_fails(VF_ERR_NAME, "no axis is named \"Z\"; the tensor's names are (N, C, H)",
               vf_rename_map(&y, x, VF_NAMES("Z"), VF_NAMES("B")));
  assert_fails(VF_ERR_NAME, "renamed twice",
               vf_rename_map_(x, VF_NAMES("N", "N"), VF_NAMES("a", "b")));
  assert_fails(VF_ERR_NAME, "but to has 2", vf_rename_map_(x, VF_NAMES("N"), VF_NAMES("a", "b")));
  assert_fails(VF_ERR_NAME, "\"2d\" is not a name", vf_rename_(x, VF_NAMES("2d", "...")));
  assert_fails(VF_ERR_NAME, "the limit is 255", vf_rename_(x, VF_NAMES(endless, "...")));
  assert_fails(VF_ERR_ARGUMENT, "not a list", vf_rename_(x, vf_names_of(NULL, 3)));
  assert_fails(VF_ERR_NAME, "the limit is 64",
               vf_rename_(x, vf_names_of(VF_NAMES("a").items, INT64_MAX)));
  assert_null(y);
  assert_axes(x, "[N=2, C=3, H=4]");
}

static void refining_only_adds_names(void **state) {
  (void)state;
  vf_tensor *x = NAMED(COUNTING(2, 3, 4), NULL, "C", NULL);
  assert_axes(CALL(vf_refine_names, x, VF_NAMES("N", "...")), "[N=2, C=3, 4]");
  assert_axes(CALL(vf_refine_names, x, VF_NAMES(NULL, "C", "H")), "[2, C=3, H=4]");
  assert_fails(VF_ERR_NAME, "turn \"C\" into D", vf_refine_names(&x, x, VF_NAMES("...", "D", "H")));
  assert_fails(VF_ERR_NAME, "turn \"C\" into None", vf_refine_names(&x, x, VF_NO_NAMES));
}

static void aligning_orders_and_adds_axes(void **state) {
  (void)state;
  vf_tensor *x = NAMED(COUNTING(2, 3), "N", "C"),
            *y = CALL(vf_align_to, x, VF_NAMES("C", "H", "N"));
  assert_axes(y, "[C=3, H=1, N=2]");
  assert_values(y, 0, 3, 1, 4, 2, 5);
  y = NAMED(COUNTING(2, 3, 4), NULL, "C", "H");
  assert_axes(CALL(vf_align_to, y, VF_NAMES("H", "...", "W")), "[H=4, 2, C=3, W=1]");
  assert_axes(CALL(vf_align_to, AT(y, new_dim("i")), VF_NAMES("H", "C")), "(i=2)[H=4, C=3]");
  assert_fails(VF_ERR_NAME, "must list every axis", vf_align_to(&y, y, VF_NAMES("C", "H")));
  assert_fails(VF_ERR_NAME, "holds None", vf_align_to(&y, y, VF_NAMES(NULL, "C", "H")));
  assert_fails(VF_ERR_NAME, "twice", vf_align_to(&y, y, VF_NAMES("W", "...", "W")));
}

static void a_name_is_an_axis(void **state) {
  (void)state;
  vf_tensor *x = nch(), *y = CALL(vf_sum, x, VF_AXES(0, "H"), false, VF_AUTO);
  assert_axes(y, "[C=3]");
  assert_values(y, 60, 92, 124);
  assert_axes(CALL(vf_amax, x, VF_ALL_AXES, true), "[N=1, C=1, H=1]");
  assert_axes(CALL(vf_cumsum, x, VF_FLATTEN, VF_AUTO), "[24]");
  assert_fails(VF_ERR_NAME, "sum: dim is \"Z\", but the tensor's names are (N, C, H)",
               vf_sum(&y, x, VF_AXES("Z"), false, VF_AUTO));
  assert_fails(VF_ERR_NAME, "dim is \"Z\", but the tensor has no names",
               vf_select(&y, COUNTING(2), VF_AXIS("Z"), 0));
  assert_fails(VF_ERR_AXIS, "more than once", vf_sum(&y, x, VF_AXES(0, "N"), false, VF_AUTO));
  assert_fails(VF_ERR_AXIS, "must be a position", vf_select(&y, x, vf_axis_named(NULL), 0));
}

static void names_follow_their_axes(void **state) {
  (void)state;
  for (int packed = 0; packed < 2; packed++) {
    const char *backend = packed ? "packed" : "host";
    vf_tensor *x = moved_to(backend, nch()), *last = moved_to(backend, ENTRIES(3));
    assert_axes(CALL(vf_permute, x, VF_AXES("H", 0, "C")), "[H=4, N=2, C=3]");
    assert_axes(CALL(vf_unsqueeze, x, VF_AXIS("C")), "[N=2, 1, C=3, H=4]");
    assert_axes(CALL(vf_diagonal, x, 0, VF_AXIS("N"), VF_AXIS("H")), "[C=3, 2]");
    assert_axes(CALL(vf_unfold, x, VF_AXIS("C"), 2, 1), "[N=2, C=2, H=4, 2]");
    assert_axes(CALL(vf_expand, x, VF_INTS(5, -1, -1, -1)), "[5, N=2, C=3, H=4]");
    assert_axes(CALL(vf_view, x, VF_INTS(2, 12)), "[N=2, 12]");
    assert_axes(CALL(vf_reshape, CALL(vf_transpose, x, VF_AXIS(0), VF_AXIS(1)), VF_INTS(6, 4)),
                "[6, H=4]");
    assert_axes(AT(x, 0, VF_INSERT, VF_SLICE(1, VF_NONE, 1)), "[1, C=2, H=4]");
    assert_axes(CALL(vf_index_select, x, VF_AXIS("H"), last), "[N=2, C=3, H=1]");
    assert_axes(CALL(vf_cast, x, VF_INT8), "[N=2, C=3, H=4]");
  }
  assert_axes(CALL(vf_amin, moved_to("meta", nch()), VF_AXES("C"), false), "[N=2, H=4]");
}

static void a_sparse_tensor_keeps_its_names(void **state) {
  (void)state;
  vf_tensor *x = NAMED(moved_to("sparse", nch()), "B", "...");
  assert_axes(CALL(vf_values, x), "[23]");
  assert_axes(moved_to("host", x), "[B=2, C=3, H=4]");
}

static void operands_unify_from_the_right(void **state) {
  (void)state;
  vf_tensor *square = COUNTING(2, 2), *row = NAMED(COUNTING(2), "N"), *y;
  vf_tensor *left = NAMED(square, "N", NULL), *right = NAMED(square, NULL, "C");
  assert_axes(CALL(vf_add, left, right), "[N=2, C=2]");
  assert_axes(CALL(vf_add, square, row), "[2, N=2]");
  assert_axes(CALL(vf_add, row, square), "[2, N=2]");
  assert_axes(CALL(vf_vecdot, left, right, VF_AXES("C"), false), "[N=2]");
  assert_fails(VF_ERR_NAME, "add: names (None, C) and (N) do not match from the right",
               vf_add(&y, right, row));
  assert_fails(VF_ERR_NAME, "line them up with align_to", vf_add(&y, left, row));
  assert_fails(VF_ERR_NAME, "line them up with align_to", vf_add(&y, row, left));
}

static void a_written_tensor_takes_the_names(void **state) {
  (void)state;
  vf_tensor *x = nch(), *out = COUNTING(2, 4), *other = NAMED(COUNTING(2, 4), "N", "W");
  assert_ok(vf_amax_out(out, x, VF_AXES("C"), false));
  assert_axes(out, "[N=2, H=4]");
  assert_fails(VF_ERR_NAME, "\"W\" meets \"H\"", vf_amax_out(other, x, VF_AXES("C"), false));
  assert_fails(VF_ERR_NAME, "\"W\" meets \"H\"", vf_copy_(other, out));
  assert_values(other, 0, 1, 2, 3, 4, 5, 6, 7);

  vf_tensor *target = NAMED(COUNTING(2, 4), "B", NULL);
  const char *borrowed = vf_name(target, 0);
  assert_ok(vf_copy_(target, AT(out, 0)));
  assert_string_equal(borrowed, "B");
  assert_axes(target, "[B=2, H=4]");
  assert_values(target, 8, 9, 10, 11, 8, 9, 10, 11);
}

static void a_closure_holds_positions(void **state) {
  (void)state;
  vf_tensor *base = COUNTING(2, 3);
  vf_closure *closure;
  char text[128];
  assert_ok(vf_record_views(base, true));
  vf_tensor *view = CALL(vf_select, NAMED(base, "N", "C"), VF_AXIS("C"), -1);
  assert_ok(vf_closure_of(&closure, CALL(vf_unsqueeze, view, VF_AXIS(-1))));
  vf_closure_format(closure, text, sizeof text);
  assert_string_equal(text, "alias().select(dim=1, index=-1).unsqueeze(dim=-1)");
  view = CALL(vf_replay, closure, NAMED(COUNTING(3, 2), "A", "B"));
  assert_axes(view, "[A=3, 1]");
  assert_values(view, 1, 3, 5);
  vf_closure_release(closure);
}

static void saving_says_how_to_drop_labels(void **state) {
  (void)state;
  assert_fails(VF_ERR_NAME, "rename(None)", vf_save_npy(nch(), "never-written.npy"));
  assert_fails(VF_ERR_DIM_BIND, "with order",
               vf_save_npy(AT(COUNTING(2), new_dim("i")), "never-written.npy"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      KEPT_TEST(a_tensor_is_made_from_pairs),    KEPT_TEST(renaming_takes_a_list_or_a_map),
      KEPT_TEST(a_bad_renaming_shows_the_names), KEPT_TEST(refining_only_adds_names),
      KEPT_TEST(aligning_orders_and_adds_axes),  KEPT_TEST(a_name_is_an_axis),
      KEPT_TEST(names_follow_their_axes),        KEPT_TEST(a_sparse_tensor_keeps_its_names),
      KEPT_TEST(operands_unify_from_the_right),  KEPT_TEST(a_written_tensor_takes_the_names),
      KEPT_TEST(a_closure_holds_positions),      KEPT_TEST(saving_says_how_to_drop_labels),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

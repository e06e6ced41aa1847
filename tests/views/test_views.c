/* Every stock view. The base counts up, so an element's value says where it lies. */
#include "awkward.h"

static vf_tensor *x; /* int32[2, 3] */

/* `call` stores a view in `view`. */
#define assert_view(call, sizes, ...)      \
  do {                                     \
    vf_tensor *view;                       \
    assert_ok(call);                       \
    assert_shape(view, sizes);             \
    assert_values(view, __VA_ARGS__);      \
    assert_ptr_equal(vf_base_of(view), x); \
    vf_release(view);                      \
  } while (0)

#define assert_empty_view(call, sizes) \
  do {                                 \
    vf_tensor *view;                   \
    assert_ok(call);                   \
    assert_shape(view, sizes);         \
    vf_release(view);                  \
  } while (0)

#define assert_no_view(status, fragment, call) \
  do {                                         \
    vf_tensor *view = NULL;                    \
    assert_fails(status, fragment, call);      \
    assert_null(view);                         \
  } while (0)

static void axes_are_reordered(void **state) {
  (void)state;
  assert_view(vf_alias(&view, x), VF_INTS(2, 3), 0, 1, 2, 3, 4, 5);
  assert_view(vf_transpose_2d(&view, x), VF_INTS(3, 2), 0, 3, 1, 4, 2, 5);
  assert_view(vf_transpose(&view, x, VF_AXIS(-1), VF_AXIS(0)), VF_INTS(3, 2), 0, 3, 1, 4, 2, 5);
  assert_view(vf_permute(&view, x, VF_AXES(1, -2)), VF_INTS(3, 2), 0, 3, 1, 4, 2, 5);
  assert_no_view(VF_ERR_AXIS, "permute: ", vf_permute(&view, x, VF_AXES(0)));
  assert_no_view(VF_ERR_AXIS, "more than once", vf_permute(&view, x, VF_AXES(0, -2)));
  assert_no_view(VF_ERR_AXIS, "transpose: dim1 is 2",
                 vf_transpose(&view, x, VF_AXIS(0), VF_AXIS(2)));
  assert_no_view(VF_ERR_AXIS, "VF_FLATTEN", vf_transpose(&view, x, VF_FLATTEN, VF_AXIS(0)));
}

static void axes_of_size_1_come_and_go(void **state) {
  (void)state;
  vf_tensor *padded;
  assert_view(vf_unsqueeze(&view, x, VF_AXIS(-1)), VF_INTS(2, 3, 1), 0, 1, 2, 3, 4, 5);
  assert_no_view(VF_ERR_AXIS, "must be in [-3, 2]", vf_unsqueeze(&view, x, VF_AXIS(3)));
  assert_ok(vf_view(&padded, x, VF_INTS(1, 6, 1)));
  assert_view(vf_squeeze(&view, padded), VF_INTS(6), 0, 1, 2, 3, 4, 5);
  assert_view(vf_squeeze_dim(&view, padded, VF_AXIS(0)), VF_INTS(6, 1), 0, 1, 2, 3, 4, 5);
  assert_view(vf_squeeze_dim(&view, padded, VF_AXIS(1)), VF_INTS(1, 6, 1), 0, 1, 2, 3, 4, 5);
  vf_release(padded);
}

static void the_rank_stops_at_the_limit(void **state) {
  (void)state;
  const int64_t zeros[VF_MAX_RANK + 1] = {0};
  const vf_ints too_many = vf_ints_of(zeros, VF_MAX_RANK + 1);
  vf_tensor *full = counting(VF_INT8, vf_ints_of(zeros, VF_MAX_RANK)), *y = NULL;
  assert_int_not_equal(vf_unsqueeze(&y, full, VF_AXIS(0)), VF_OK);
  assert_non_null(strstr(vf_last_error(), "64"));
  assert_no_view(VF_ERR_SHAPE, "64", vf_unfold(&view, full, VF_AXIS(0), 0, 1));
  assert_no_view(VF_ERR_SHAPE, "64", vf_view(&view, full, too_many));
  assert_no_view(VF_ERR_SHAPE, "64", vf_expand(&view, full, too_many));
  assert_no_view(VF_ERR_SHAPE, "64", vf_as_strided(&view, full, too_many, too_many, VF_NONE));
  vf_release(full);
}

static void select_takes_one_index(void **state) {
  (void)state;
  assert_view(vf_select(&view, x, VF_AXIS(1), -1), VF_INTS(2), 2, 5);
  assert_no_view(VF_ERR_INDEX, "select: index 2 is out of range for axis 0 of size 2",
                 vf_select(&view, x, VF_AXIS(0), 2));
  assert_no_view(VF_ERR_INDEX, "out of range", vf_select(&view, x, VF_AXIS(0), INT64_MIN));
}

static void slices_are_pythons(void **state) {
  (void)state;
  const vf_axis last = VF_AXIS(1);
  const vf_scalar least = VF_SCALAR(INT64_MIN), most = VF_SCALAR(INT64_MAX);
  assert_view(vf_slice(&view, x, last, VF_SCALAR(-2), VF_NONE, 1), VF_INTS(2, 2), 1, 2, 4, 5);
  assert_view(vf_slice(&view, x, last, VF_NONE, VF_NONE, -2), VF_INTS(2, 2), 2, 0, 5, 3);
  assert_view(vf_slice(&view, x, last, VF_NONE, VF_SCALAR(0), -1), VF_INTS(2, 2), 2, 1, 5, 4);
  assert_view(vf_slice(&view, x, last, least, most, INT64_MAX), VF_INTS(2, 1), 0, 3);
  assert_view(vf_slice(&view, x, last, most, least, INT64_MIN), VF_INTS(2, 1), 2, 5);
  assert_empty_view(vf_slice(&view, x, last, VF_SCALAR(2), VF_SCALAR(1), 1), VF_INTS(2, 0));
  assert_empty_view(vf_slice(&view, x, last, least, VF_NONE, -1), VF_INTS(2, 0));
  assert_no_view(VF_ERR_ARGUMENT, "step", vf_slice(&view, x, last, VF_NONE, VF_NONE, 0));
  assert_no_view(VF_ERR_ARGUMENT, "start is 0.5",
                 vf_slice(&view, x, last, VF_SCALAR(0.5), VF_NONE, 1));
}

static void narrow_keeps_a_range_that_fits(void **state) {
  (void)state;
  assert_view(vf_narrow(&view, x, VF_AXIS(1), 1, 2), VF_INTS(2, 2), 1, 2, 4, 5);
  assert_view(vf_narrow(&view, x, VF_AXIS(-1), -3, 1), VF_INTS(2, 1), 0, 3);
  assert_empty_view(vf_narrow(&view, x, VF_AXIS(1), 3, 0), VF_INTS(2, 0));
  assert_no_view(VF_ERR_INDEX, "narrow: 2 elements from -1 do not fit",
                 vf_narrow(&view, x, VF_AXIS(1), -1, 2));
  assert_no_view(VF_ERR_INDEX, "do not fit", vf_narrow(&view, x, VF_AXIS(1), 4, 0));
  assert_no_view(VF_ERR_INDEX, "do not fit", vf_narrow(&view, x, VF_AXIS(1), INT64_MIN, INT64_MAX));
  assert_no_view(VF_ERR_ARGUMENT, "length is -1", vf_narrow(&view, x, VF_AXIS(1), 0, -1));
}

static void flip_reverses_any_axes(void **state) {
  (void)state;
  vf_tensor *empty = counting(VF_INT8, VF_INTS(0, 2));
  assert_view(vf_flip(&view, x, VF_AXES(-1)), VF_INTS(2, 3), 2, 1, 0, 5, 4, 3);
  assert_view(vf_flip(&view, x, VF_AXES(1, 0)), VF_INTS(2, 3), 5, 4, 3, 2, 1, 0);
  assert_empty_view(vf_flip(&view, empty, VF_AXES(0, 1)), VF_INTS(0, 2));
  assert_no_view(VF_ERR_AXIS, "more than once", vf_flip(&view, x, VF_AXES(0, -2)));
  vf_release(empty);
}

/* The reference: the moved axes are where they were sent, and the others keep their order. */
static void movedim_keeps_the_other_axes_in_order(void **state) {
  (void)state;
  vf_tensor *y = counting(VF_INT32, VF_INTS(2, 3, 4, 5)), *moved;
  for (int choice = 0; choice < 256; choice++) {
    const int a = choice & 3, b = choice >> 2 & 3, to_a = choice >> 4 & 3, to_b = choice >> 6;
    if (a == b || to_a == to_b) continue;
    assert_ok(vf_movedim(&moved, y, VF_AXES(a, b - 4), VF_AXES(to_a - 4, to_b)));
    for (int axis = 0, previous = -1; axis < 4; axis++) {
      const int from = (int)vf_size(moved, axis) - 2;
      assert_int_equal(vf_stride(moved, axis), vf_stride(y, from));
      assert_true(axis == to_a ? from == a : axis == to_b ? from == b : from > previous);
      if (axis != to_a && axis != to_b) previous = from;
    }
    vf_release(moved);
  }
  assert_no_view(VF_ERR_AXIS, "destination has 2", vf_movedim(&view, y, VF_AXES(0), VF_AXES(1, 2)));
  vf_release(y);
}

/* The reference: the elements keep their row-major order, whatever the strides. */
static void unflatten_undoes_flatten(void **state) {
  (void)state;
  rng r = rng_seeded(12);
  for (int i = 0; i < 300; i++) {
    const shape s = awkward_shape(&r, 200);
    const vf_ints sizes = sizes_of(&s);
    if (sizes.count == 0) continue;
    const int64_t first = rng_between(&r, 0, sizes.count - 1),
                  last = rng_between(&r, first, sizes.count - 1);
    vf_tensor *dense = counting(VF_INT32, sizes), *y = awkward_layout(&r, dense), *flat, *expected,
              *back;
    assert_ok(vf_flatten(&flat, y, VF_AXIS(first), VF_AXIS(last)));
    assert_int_equal(vf_rank(flat), sizes.count - (last - first));
    assert_ok(vf_view(&expected, dense, vf_sizes(flat)));
    assert_same(flat, expected);
    assert_ok(vf_unflatten(&back, flat, VF_AXIS(first),
                           vf_ints_of(sizes.items + first, last - first + 1)));
    assert_same(back, dense);
    release_all(dense, y, flat, expected, back);
  }
}

static void flatten_and_unflatten_have_edges(void **state) {
  (void)state;
  vf_tensor *number;
  assert_ok(vf_as_strided(&number, x, VF_NO_INTS, VF_NO_INTS, VF_SCALAR(4)));
  assert_view(vf_flatten(&view, number, VF_AXIS(0), VF_AXIS(-1)), VF_INTS(1), 4);
  assert_view(vf_flatten(&view, x, VF_AXIS(0), VF_AXIS(-1)), VF_INTS(6), 0, 1, 2, 3, 4, 5);
  assert_view(vf_unflatten(&view, x, VF_AXIS(0), VF_INTS(1, -1)), VF_INTS(1, 2, 3), 0, 1, 2, 3, 4,
              5);
  assert_no_view(VF_ERR_AXIS, "after end_dim", vf_flatten(&view, x, VF_AXIS(1), VF_AXIS(0)));
  assert_no_view(VF_ERR_SHAPE, "not a shape for 3",
                 vf_unflatten(&view, x, VF_AXIS(1), VF_INTS(2, -1)));
  assert_no_view(VF_ERR_SHAPE, "at least one", vf_unflatten(&view, x, VF_AXIS(1), VF_NO_INTS));
  assert_no_view(VF_ERR_AXIS, "no axis", vf_unflatten(&view, number, VF_AXIS(0), VF_INTS(1)));
  vf_release(number);
}

static void diagonals_take_any_offset(void **state) {
  (void)state;
  const vf_axis rows = VF_AXIS(0), columns = VF_AXIS(1);
  assert_view(vf_diagonal(&view, x, 1, rows, columns), VF_INTS(2), 1, 5);
  assert_view(vf_diagonal(&view, x, 1, columns, rows), VF_INTS(1), 3);
  assert_empty_view(vf_diagonal(&view, x, INT64_MAX, rows, columns), VF_INTS(0));
  assert_empty_view(vf_diagonal(&view, x, INT64_MIN, rows, columns), VF_INTS(0));
  assert_no_view(VF_ERR_AXIS, "diagonal: ", vf_diagonal(&view, x, 0, rows, VF_AXIS(-2)));
}

static void unfold_slides_a_window(void **state) {
  (void)state;
  assert_view(vf_unfold(&view, x, VF_AXIS(1), 2, 1), VF_INTS(2, 2, 2), 0, 1, 1, 2, 3, 4, 4, 5);
  assert_view(vf_unfold(&view, x, VF_AXIS(0), 1, INT64_MAX), VF_INTS(1, 3, 1), 0, 1, 2);
  assert_no_view(VF_ERR_ARGUMENT, "step is 0, but must be at least 1",
                 vf_unfold(&view, x, VF_AXIS(1), 2, 0));
  vf_tensor *y = NULL;
  assert_int_not_equal(vf_unfold(&y, x, VF_AXIS(1), 4, 1), VF_OK);
  assert_non_null(strstr(vf_last_error(), "unfold: size is 4"));
}

static void expand_repeats_without_a_copy(void **state) {
  (void)state;
  vf_tensor *column;
  assert_ok(vf_slice(&column, x, VF_AXIS(1), VF_SCALAR(2), VF_NONE, 1));
  assert_view(vf_expand(&view, column, VF_INTS(1, -1, 2)), VF_INTS(1, 2, 2), 2, 2, 5, 5);
  assert_no_view(VF_ERR_SHAPE, "expand: ", vf_expand(&view, column, VF_INTS(3, 1)));
  assert_no_view(VF_ERR_SHAPE, "expand: ", vf_expand(&view, column, VF_INTS(-1, 2, 1)));
  assert_no_view(VF_ERR_SHAPE, "expand: ", vf_expand(&view, column, VF_INTS(2)));
  assert_no_view(VF_ERR_SHAPE, "2^63", vf_expand(&view, column, VF_INTS(2, INT64_MAX)));
  vf_tensor *raised;
  assert_ok(vf_expand(&raised, x, VF_INTS(1, 4, 1, 2, 3)));
  assert_ints(vf_strides(raised), VF_INTS(0, 0, 6, 3, 1));
  release_all(column, raised);
}

static void reshape_copies_where_view_cannot(void **state) {
  (void)state;
  vf_tensor *turned, *copy;
  assert_view(vf_view(&view, x, VF_INTS(-1, 2)), VF_INTS(3, 2), 0, 1, 2, 3, 4, 5);
  assert_view(vf_reshape(&view, x, VF_INTS(6)), VF_INTS(6), 0, 1, 2, 3, 4, 5);
  assert_no_view(VF_ERR_SHAPE, "view: ", vf_view(&view, x, VF_INTS(4, -1)));
  assert_no_view(VF_ERR_SHAPE, "view: ", vf_view(&view, x, VF_INTS(-1, -1)));
  assert_no_view(VF_ERR_SHAPE, "view: ", vf_view(&view, x, VF_INTS(0, -1)));
  assert_no_view(VF_ERR_SHAPE, "view: ", vf_view(&view, x, VF_INTS(INT64_MAX, INT64_MAX, 6)));
  assert_ok(vf_transpose_2d(&turned, x));
  assert_no_view(VF_ERR_SHAPE, "strides", vf_view(&view, turned, VF_INTS(6)));
  assert_ok(vf_reshape(&copy, turned, VF_INTS(6)));
  assert_values(copy, 0, 3, 1, 4, 2, 5);
  release_all(turned, copy);
}

static void as_strided_stays_within_the_storage(void **state) {
  (void)state;
  vf_tensor *row;
  assert_ok(vf_select(&row, x, VF_AXIS(0), 1));
  assert_view(vf_as_strided(&view, row, VF_INTS(2), VF_INTS(-3), VF_NONE), VF_INTS(2), 3, 0);
  assert_view(vf_as_strided(&view, row, VF_INTS(2), VF_INTS(4), VF_SCALAR(1)), VF_INTS(2), 1, 5);
  assert_no_view(VF_ERR_SHAPE, "outside the storage of 6 elements",
                 vf_as_strided(&view, row, VF_INTS(4), VF_INTS(1), VF_NONE));
  assert_no_view(VF_ERR_SHAPE, "outside the storage",
                 vf_as_strided(&view, row, VF_INTS(3), VF_INTS(INT64_MIN), VF_NONE));
  vf_release(row);
}

/* The pieces' sizes along the last axis, and then the values of the last piece. */
static void assert_pieces(vf_tensor_list *list, vf_ints sizes, numbers last) {
  assert_int_equal(list->count, sizes.count);
  for (int64_t i = 0; i < sizes.count; i++)
    assert_int_equal(vf_size(list->items[i], -1), sizes.items[i]);
  check_values(list->items[list->count - 1], last, 0, __FILE__, __LINE__);
  vf_tensor_list_release(list);
  assert_int_equal(list->count, 0);
}

static void lists_cover_the_axis(void **state) {
  (void)state;
  vf_tensor_list list;
  assert_ok(vf_unbind(&list, x, VF_AXIS(1)));
  assert_pieces(&list, VF_INTS(2, 2, 2), NUMBERS(2, 5));
  assert_ok(vf_chunk(&list, x, 2, VF_AXIS(1)));
  assert_pieces(&list, VF_INTS(2, 1), NUMBERS(2, 5));
  assert_ok(vf_chunk(&list, x, INT64_MAX, VF_AXIS(1)));
  assert_pieces(&list, VF_INTS(1, 1, 1), NUMBERS(2, 5));
  assert_ok(vf_split(&list, x, INT64_MAX, VF_AXIS(1)));
  assert_pieces(&list, VF_INTS(3), NUMBERS(0, 1, 2, 3, 4, 5));
  assert_ok(vf_split_with_sizes(&list, x, VF_INTS(1, 0, 2), VF_AXIS(1)));
  assert_pieces(&list, VF_INTS(1, 0, 2), NUMBERS(1, 2, 4, 5));
  assert_fails(VF_ERR_ARGUMENT, "chunks is 0", vf_chunk(&list, x, 0, VF_AXIS(1)));
  assert_fails(VF_ERR_SHAPE, "split_with_sizes: ",
               vf_split_with_sizes(&list, x, VF_INTS(INT64_MAX, INT64_MAX, 5), VF_AXIS(1)));
}

static void an_endless_list_is_refused_at_once(void **state) {
  (void)state;
  vf_tensor *tall;
  vf_tensor_list list;
  assert_ok(vf_expand(&tall, x, VF_INTS((int64_t)1 << 50, 2, 3)));
  assert_fails(VF_ERR_SHAPE, "pieces, but the limit is", vf_unbind(&list, tall, VF_AXIS(0)));
  vf_release(tall);
}

static vf_status take_slice(void *base) {
  vf_tensor *view = NULL;
  const vf_status status = vf_slice(&view, base, VF_AXIS(1), VF_SCALAR(1), VF_NONE, 1);
  vf_release(view);
  return status;
}

static vf_status take_pieces(void *base) {
  vf_tensor_list list = {NULL, 0};
  const vf_status status = vf_unbind(&list, base, VF_AXIS(1));
  vf_tensor_list_release(&list);
  return status;
}

static void a_view_costs_one_allocation(void **state) {
  (void)state;
  assert_int_equal(fail_each_allocation(take_slice, x), 1);
  assert_int_equal(fail_each_allocation(take_pieces, x), 1 + 3);
}

static int make_base(void **state) {
  (void)state, x = counting(VF_INT32, VF_INTS(2, 3));
  return 0;
}

static int release_base(void **state) {
  (void)state, vf_release(x);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(axes_are_reordered),
      cmocka_unit_test(axes_of_size_1_come_and_go),
      cmocka_unit_test(the_rank_stops_at_the_limit),
      cmocka_unit_test(select_takes_one_index),
      cmocka_unit_test(slices_are_pythons),
      cmocka_unit_test(narrow_keeps_a_range_that_fits),
      cmocka_unit_test(flip_reverses_any_axes),
      cmocka_unit_test(movedim_keeps_the_other_axes_in_order),
      cmocka_unit_test(unflatten_undoes_flatten),
      cmocka_unit_test(flatten_and_unflatten_have_edges),
      cmocka_unit_test(diagonals_take_any_offset),
      cmocka_unit_test(unfold_slides_a_window),
      cmocka_unit_test(expand_repeats_without_a_copy),
      cmocka_unit_test(reshape_copies_where_view_cannot),
      cmocka_unit_test(as_strided_stays_within_the_storage),
      cmocka_unit_test(lists_cover_the_axis),
      cmocka_unit_test(an_endless_list_is_refused_at_once),
      cmocka_unit_test(a_view_costs_one_allocation),
  };
  return cmocka_run_group_tests(tests, make_base, release_base);
}

/* View closures on the host: printing, walking, replaying and inverting them. */
#include "support.h"

#include <pthread.h>

static vf_tensor *recording(vf_ints sizes) {
  vf_tensor *base = counting(VF_INT32, sizes);
  assert_ok(vf_record_views(base, true));
  return base;
}

/* Releases the view, which a closure does not need. */
static vf_closure *closure_of(vf_tensor *view) {
  vf_closure *closure = NULL;
  assert_ok(vf_closure_of(&closure, view));
  vf_release(view);
  return closure;
}

/* x[2:].t() */
static vf_closure *tail_transposed(const vf_tensor *base) {
  vf_tensor *rows, *view;
  assert_ok(vf_slice(&rows, base, VF_AXIS(0), VF_SCALAR(2), VF_NONE, 1));
  assert_ok(vf_transpose_2d(&view, rows));
  assert_ptr_equal(vf_base_of(view), base);
  vf_release(rows);
  return closure_of(view);
}

static void assert_prints(const vf_closure *closure, const char *expected) {
  char text[200];
  assert_int_equal(vf_closure_format(closure, NULL, 0), strlen(expected));
  vf_closure_format(closure, text, sizeof text);
  assert_string_equal(text, expected);
}

/* The inverse must put each value where the view of a counting base says that it lies. */
static void assert_inverts(const vf_closure *closure, const vf_tensor *base,
                           const vf_tensor *view) {
  vf_tensor *values = counting(VF_INT32, vf_sizes(view)), *updated;
  double *places = values_of(view), *expected = values_of(base);
  for (int64_t i = 0; i < vf_numel(view); i++) expected[(int64_t)places[i]] = (double)i;
  assert_ok(vf_replay_inverse(&updated, closure, base, values));
  assert_shape(updated, vf_sizes(base));
  check_values(updated, (numbers){expected, vf_numel(base)}, 0, __FILE__, __LINE__);
  free(places);
  free(expected);
  release_all(values, updated);
}

/* The adjoint must add each element of grad where the view of a counting base says that it lies. */
static void assert_adjoint(const vf_closure *closure, const vf_tensor *base,
                           const vf_tensor *view) {
  vf_tensor *grad = counting(VF_FLOAT32, vf_sizes(view));
  double *places = values_of(view), *expected = calloc((size_t)vf_numel(base), sizeof *expected);
  for (int64_t i = 0; i < vf_numel(view); i++) expected[(int64_t)places[i]] += (double)i;
  for (const char *const *name = (const char *const[]){"host", "packed", "meta", NULL}; *name;
       name++) {
    vf_tensor *moved = copy_to_backend(base, *name), *moved_grad = copy_to_backend(grad, *name),
              *sums;
    assert_ok(vf_replay_adjoint(&sums, closure, moved, moved_grad));
    assert_shape(sums, vf_sizes(base));
    assert_int_equal(vf_dtype_of(sums), VF_FLOAT32);
    assert_ptr_equal(vf_backend_of(sums), vf_backend_of(moved));
    if (strcmp(*name, "meta") != 0)
      check_values(sums, (numbers){expected, vf_numel(base)}, 0, __FILE__, __LINE__);
    release_all(moved, moved_grad, sums);
  }
  free(places);
  free(expected);
  vf_release(grad);
}

static void assert_closure(vf_tensor *view, const char *text) {
  vf_closure *closure = closure_of(vf_retain(view));
  vf_tensor *other = counting(VF_INT32, vf_sizes(vf_base_of(view))), *again;
  assert_prints(closure, text);
  assert_ok(vf_replay(&again, closure, other));
  assert_ints(vf_strides(again), vf_strides(view));
  assert_inverts(closure, other, view);
  assert_adjoint(closure, other, view);
  assert_same(again, view);
  vf_closure_release(closure);
  release_all(view, other, again);
}

#define CHECK(call, text) (assert_ok(call), assert_closure(v, text))
#define CHECK_PIECE(call, text) \
  (assert_ok(call), assert_closure(vf_retain(list.items[1]), text), vf_tensor_list_release(&list))

static void every_view_prints_replays_and_inverts(void **state) {
  (void)state;
  vf_tensor *x = recording(VF_INTS(3, 4)), *v;
  vf_tensor_list list;
  const vf_axis first = VF_AXIS(0), last = VF_AXIS(-1);
  CHECK(vf_alias(&v, x), "alias()");
  CHECK(vf_transpose_2d(&v, x), "t()");
  CHECK(vf_transpose(&v, x, last, first), "transpose(dim0=-1, dim1=0)");
  CHECK(vf_permute(&v, x, VF_AXES(-1, 0)), "permute(dims=(-1, 0))");
  CHECK(vf_squeeze(&v, x), "squeeze()");
  CHECK(vf_squeeze_dim(&v, x, last), "squeeze(dim=-1)");
  CHECK(vf_unsqueeze(&v, x, last), "unsqueeze(dim=-1)");
  CHECK(vf_expand(&v, x, VF_INTS(1, -1, 4)), "expand(size=(1, -1, 4))");
  CHECK(vf_select(&v, x, last, -2), "select(dim=-1, index=-2)");
  CHECK(vf_slice(&v, x, last, VF_NONE, VF_SCALAR(0), -2),
        "slice(dim=-1, start=None, end=0, step=-2)");
  CHECK(vf_diagonal(&v, x, 1, first, last), "diagonal(offset=1, dim1=0, dim2=-1)");
  CHECK(vf_unfold(&v, x, last, 1, 3), "unfold(dimension=-1, size=1, step=3)");
  CHECK(vf_view(&v, x, VF_INTS(-1)), "view(size=(-1,))");
  CHECK(vf_reshape(&v, x, VF_INTS(2, 6)), "reshape(shape=(2, 6))");
  CHECK(vf_flip(&v, x, VF_AXES(-1)), "flip(dims=(-1,))");
  CHECK(vf_movedim(&v, x, VF_AXES(0), VF_AXES(-1)), "movedim(source=(0,), destination=(-1,))");
  CHECK(vf_narrow(&v, x, last, -3, 2), "narrow(dim=-1, start=-3, length=2)");
  CHECK(vf_flatten(&v, x, first, last), "flatten(start_dim=0, end_dim=-1)");
  CHECK(vf_unflatten(&v, x, last, VF_INTS(2, -1)), "unflatten(dim=-1, sizes=(2, -1))");
  CHECK(vf_as_strided(&v, x, VF_INTS(2), VF_INTS(5), VF_SCALAR(1)),
        "as_strided(size=(2,), stride=(5,), storage_offset=1)");
  CHECK_PIECE(vf_unbind(&list, x, last), "unbind(dim=-1)[1]");
  CHECK_PIECE(vf_chunk(&list, x, 2, first), "chunk(chunks=2, dim=0)[1]");
  CHECK_PIECE(vf_split(&list, x, 3, last), "split(split_size=3, dim=-1)[1]");
  CHECK_PIECE(vf_split_with_sizes(&list, x, VF_INTS(1, 2), first),
              "split_with_sizes(split_sizes=(1, 2), dim=0)[1]");
  vf_release(x);
}

static void steps_replay_on_another_shape(void **state) {
  (void)state;
  vf_tensor *base = recording(VF_INTS(3, 3)), *longer = counting(VF_FLOAT64, VF_INTS(4, 2));
  vf_tensor *cube = counting(VF_INT8, VF_INTS(3, 3, 3)), *view = NULL;
  vf_closure *closure = tail_transposed(base);
  vf_release(base);
  assert_prints(closure, "slice(dim=0, start=2, end=None, step=1).t()");
  assert_int_not_equal(vf_replay(&view, closure, cube), VF_OK);
  assert_non_null(strstr(vf_last_error(), "replay: t: "));
  assert_null(view);
  assert_ok(vf_replay(&view, closure, longer));
  assert_values(view, 4, 6, 5, 7);
  assert_ptr_equal(vf_data(view), (double *)vf_data(longer) + 4);
  vf_closure_release(closure);
  release_all(longer, cube, view);
}

static void steps_can_be_walked_and_own_their_lists(void **state) {
  (void)state;
  int64_t sizes[] = {1, 3}, piece;
  const vf_op *op;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor_list list;
  vf_tensor *base = recording(VF_INTS(4));
  assert_ok(vf_split_with_sizes(&list, base, vf_ints_of(sizes, 2), VF_AXIS(-1)));
  sizes[0] = sizes[1] = 2;
  vf_closure *closure = closure_of(vf_retain(list.items[1]));
  vf_tensor_list_release(&list);
  assert_int_equal(vf_closure_length(closure), 1);
  assert_ok(vf_closure_step(&op, args, &piece, closure, 0));
  assert_string_equal(vf_op_describe(op)->name, "split_with_sizes");
  assert_ints(args[0].ints, VF_INTS(1, 3));
  assert_int_equal(args[1].axis.position, -1);
  assert_int_equal(piece, 1);
  assert_fails(VF_ERR_INDEX, "index is 1", vf_closure_step(&op, args, &piece, closure, 1));
  vf_closure_release(closure);
  vf_release(base);
}

/* Sizes 0, 1, 2, 0, 1, 2 and so on. A copy of them for each piece would be one more allocation. */
static void the_pieces_of_a_list_share_their_arguments(void **state) {
  (void)state;
  enum { COUNT = 300 };
  int64_t sizes[COUNT];
  for (int i = 0; i < COUNT; i++) sizes[i] = i % 3;
  for (int packed = 0; packed < 2; packed++) {
    vf_tensor *base = recording(VF_INTS(COUNT)),
              *x = copy_to_backend(base, packed ? "packed" : "host");
    vf_tensor_list list;
    start_counting_allocations(0);
    assert_ok(vf_split_with_sizes(&list, x, vf_ints_of(sizes, COUNT), VF_AXIS(0)));
    assert_true(stop_counting_allocations().calls <= 2 * COUNT + 2);
    for (int i = 0, start = 0; i < COUNT; start += i++ % 3) {
      assert_shape(list.items[i], VF_INTS(i % 3));
      assert_int_equal(vf_storage_offset(list.items[i]), start);
    }
    vf_closure *closure = closure_of(vf_retain(list.items[COUNT - 1]));
    vf_tensor *again;
    vf_tensor_list_release(&list);
    assert_ok(vf_replay(&again, closure, x));
    assert_values(again, COUNT - 2, COUNT - 1);
    vf_closure_release(closure);
    release_all(base, x, again);
  }
}

static void a_piece_must_exist_on_the_other_base(void **state) {
  (void)state;
  vf_tensor_list list;
  vf_tensor *base = recording(VF_INTS(3)), *shorter = counting(VF_INT32, VF_INTS(2)), *view;
  assert_ok(vf_unbind(&list, base, VF_AXIS(0)));
  vf_closure *closure = closure_of(vf_retain(list.items[2]));
  assert_fails(VF_ERR_INDEX, "no piece 2 among 2", vf_replay(&view, closure, shorter));
  vf_closure_release(closure);
  vf_tensor_list_release(&list);
  release_all(base, shorter);
}

static void an_unrecorded_closure_needs_the_same_layout(void **state) {
  (void)state;
  vf_tensor *base = counting(VF_INT32, VF_INTS(3, 2)),
            *stack = counting(VF_INT32, VF_INTS(2, 3, 2));
  vf_tensor *second, *view;
  vf_closure *closure = tail_transposed(base);
  assert_int_equal(vf_closure_length(closure), 0);
  assert_prints(closure, "as_strided(size=(2, 1), stride=(1, 2), storage_offset=4)");
  assert_fails(VF_ERR_SHAPE, "vf_record_views", vf_replay(&view, closure, stack));
  assert_ok(vf_select(&second, stack, VF_AXIS(0), 1));
  assert_ok(vf_replay(&view, closure, second));
  assert_values(view, 10, 11);
  vf_closure_release(closure);
  release_all(base, stack, second, view);
}

static void the_inverse_fails_only_if_the_last_view_overlaps(void **state) {
  (void)state;
  vf_tensor *base = recording(VF_INTS(2)), *repeated, *row, *updated = NULL;
  assert_ok(vf_expand(&repeated, base, VF_INTS(3, 2)));
  assert_ok(vf_select(&row, repeated, VF_AXIS(0), 2));
  assert_closure(row, "expand(size=(3, 2)).select(dim=0, index=2)");
  vf_closure *closure = closure_of(repeated);
  assert_fails(VF_ERR_OVERLAP, "overlaps itself", vf_replay_inverse(&updated, closure, base, base));
  assert_null(updated);
  vf_closure_release(closure);
  vf_release(base);
}

/* Releases the view, which is of a counting base. */
static void assert_has_adjoint(vf_tensor *view) {
  vf_closure *closure = closure_of(vf_retain(view));
  assert_adjoint(closure, vf_base_of(view), view);
  vf_closure_release(closure);
  vf_release(view);
}

static void the_adjoint_adds_up_what_overlaps(void **state) {
  (void)state;
  vf_tensor *x = recording(VF_INTS(2, 700)), *backwards, *repeated, *v;
  assert_ok(vf_slice(&backwards, x, VF_AXIS(1), VF_NONE, VF_NONE, -1));
  assert_ok(vf_expand(&repeated, backwards, VF_INTS(3, 2, 700)));
  assert_has_adjoint((assert_ok(vf_unfold(&v, backwards, VF_AXIS(1), 5, 2)), v));
  assert_has_adjoint(
      (assert_ok(vf_as_strided(&v, x, VF_INTS(4, 3), VF_INTS(2, 3), VF_SCALAR(9))), v));
  assert_has_adjoint((assert_ok(vf_expand(&v, x, VF_INTS(0, 2, 700))), v));
  assert_has_adjoint(repeated);
  assert_ok(vf_record_views(x, false));
  assert_has_adjoint((assert_ok(vf_unfold(&v, x, VF_AXIS(1), 3, 1)), v));
  release_all(x, backwards);
}

static void the_adjoint_rounds_once_and_checks_grad(void **state) {
  (void)state;
  vf_tensor *x = recording(VF_INTS(1)), *one = tensor_of(VF_BFLOAT16, VF_INTS(1), 1), *v, *ones,
            *sums;
  vf_tensor *flags = counting(VF_BOOL, VF_INTS(4096));
  assert_ok(vf_expand(&v, x, VF_INTS(4096)));
  assert_ok(vf_expand(&ones, one, VF_INTS(4096)));
  vf_tensor *elsewhere = copy_to_backend(ones, "packed");
  vf_closure *closure = closure_of(v);
  assert_fails(VF_ERR_SHAPE, "adjoint: grad has shape [1], but must have the view's, [4096]",
               vf_replay_adjoint(&sums, closure, x, one));
  assert_fails(VF_ERR_DTYPE, "grad is bool", vf_replay_adjoint(&sums, closure, x, flags));
  assert_fails(VF_ERR_BACKEND, "grad is on packed",
               vf_replay_adjoint(&sums, closure, x, elsewhere));
  assert_ok(vf_replay_adjoint(&sums, closure, x, ones));
  assert_values(sums, 4096);
  vf_closure_release(closure);
  release_all(x, one, ones, flags, elsewhere, sums);
}

/* The base is a column of a large matrix, and a step on the way is larger still. */
static void the_adjoint_needs_room_for_the_base_and_the_view_only(void **state) {
  (void)state;
  vf_tensor *matrix = counting(VF_INT32, VF_INTS(2, 10000)), *column, *vast, *v, *sums;
  vf_tensor *grad = counting(VF_INT32, VF_INTS(3, 2));
  assert_ok(vf_select(&column, matrix, VF_AXIS(1), 7));
  assert_ok(vf_record_views(column, true));
  assert_ok(vf_expand(&vast, column, VF_INTS((int64_t)1 << 40, 2)));
  assert_ok(vf_slice(&v, vast, VF_AXIS(0), VF_NONE, VF_SCALAR(3), 1));
  vf_closure *closure = closure_of(v);
  start_counting_allocations(0);
  assert_ok(vf_replay_adjoint(&sums, closure, column, grad));
  assert_true(stop_counting_allocations().largest < 1000);
  assert_values(sums, 6, 9);
  vf_closure_release(closure);
  release_all(matrix, column, vast, grad, sums);
}

static void a_reshape_that_copied_has_no_closure(void **state) {
  (void)state;
  for (int packed = 0; packed < 2; packed++) {
    vf_tensor *numbered = counting(VF_INT32, VF_INTS(2, 2)), *turned, *flat, *first;
    vf_tensor *x = copy_to_backend(numbered, packed ? "packed" : "host");
    vf_closure *closure = NULL;
    assert_ok(vf_record_views(x, true));
    assert_ok(vf_transpose_2d(&turned, x));
    assert_ok(vf_reshape(&flat, turned, VF_INTS(4)));
    assert_ok(vf_select(&first, flat, VF_AXIS(0), 0));
    assert_fails(VF_ERR_UNSUPPORTED, "had to copy", vf_closure_of(&closure, flat));
    assert_fails(VF_ERR_UNSUPPORTED, "had to copy", vf_closure_of(&closure, first));
    assert_null(closure);
    release_all(numbered, x, turned, flat, first);
  }
}

/* x.t().reshape(2, 3).t().reshape(-1), which copies nothing of a tensor that repeats one element.
 */
static vf_closure *reshaping_twice(void) {
  vf_tensor *one = counting(VF_INT32, VF_INTS(1)), *x, *turned, *folded, *back, *v;
  assert_ok(vf_expand(&x, one, VF_INTS(2, 3)));
  assert_ok(vf_record_views(x, true));
  assert_ok(vf_transpose_2d(&turned, x));
  assert_ok(vf_reshape(&folded, turned, VF_INTS(2, 3)));
  assert_ok(vf_transpose_2d(&back, folded));
  assert_ok(vf_reshape(&v, back, VF_INTS(-1)));
  release_all(one, x, turned, folded, back);
  return closure_of(v);
}

static void a_closure_goes_back_over_several_copies(void **state) {
  (void)state;
  vf_closure *closure = reshaping_twice();
  vf_tensor *base = counting(VF_INT32, VF_INTS(2, 3)), *view;
  assert_ok(vf_replay(&view, closure, base));
  assert_values(view, 0, 4, 3, 2, 1, 5);
  assert_inverts(closure, base, view);
  assert_adjoint(closure, base, view);
  vf_closure_release(closure);
  release_all(base, view);
}

/* x.expand(2, -1).reshape(-1) */
static vf_closure *repeating_in_a_row(void) {
  vf_tensor *one = recording(VF_INTS(1)), *repeated, *v;
  assert_ok(vf_expand(&repeated, one, VF_INTS(2, -1)));
  assert_ok(vf_reshape(&v, repeated, VF_INTS(-1)));
  release_all(one, repeated);
  return closure_of(v);
}

static void a_copy_of_repeated_elements_has_an_adjoint_but_no_inverse(void **state) {
  (void)state;
  vf_closure *closure = repeating_in_a_row();
  vf_tensor *base = counting(VF_INT32, VF_INTS(3)), *view, *updated;
  assert_ok(vf_replay(&view, closure, base));
  assert_values(view, 0, 1, 2, 0, 1, 2);
  assert_adjoint(closure, base, view);
  assert_fails(VF_ERR_OVERLAP, "had to copy", vf_replay_inverse(&updated, closure, base, view));
  vf_closure_release(closure);
  release_all(base, view);
}

static void a_recorded_reshape_takes_a_base_of_other_strides(void **state) {
  (void)state;
  vf_tensor *x = recording(VF_INTS(2, 3)), *numbered = counting(VF_INT32, VF_INTS(3, 2));
  vf_tensor *values = tensor_of(VF_INT32, VF_INTS(2), 8, 9), *flat, *v, *other, *again, *updated,
            *sums;
  assert_ok(vf_reshape(&flat, x, VF_INTS(6)));
  assert_ok(vf_slice(&v, flat, VF_AXIS(0), VF_SCALAR(1), VF_SCALAR(3), 1));
  assert_ok(vf_transpose_2d(&other, numbered));
  vf_closure *closure = closure_of(v);
  assert_ok(vf_replay(&again, closure, other));
  assert_ok(vf_replay_inverse(&updated, closure, other, values));
  assert_ok(vf_replay_adjoint(&sums, closure, other, values));
  assert_values(again, 2, 4);
  assert_values(updated, 0, 8, 9, 1, 3, 5);
  assert_values(sums, 0, 8, 9, 0, 0, 0);
  vf_closure_release(closure);
  release_all(x, numbered, values, flat, other, again, updated, sums);
}

enum { CHAIN = 1000000 };

/* Gives a copy of the replayed view, or NULL. Assertions cannot run on this thread. */
static void *replay_a_long_chain(void *context) {
  vf_tensor *base = context, *view = vf_retain(base), *again = NULL;
  vf_closure *closure = NULL;
  vf_status status = VF_OK;
  for (int i = 0; i <= CHAIN && status == VF_OK; i++) {
    vf_tensor *parent = view;
    status = vf_transpose_2d(&view, parent);
    if (status == VF_OK) vf_release(parent);
  }
  if (status == VF_OK) status = vf_closure_of(&closure, view);
  vf_release(view);
  if (status == VF_OK && vf_closure_format(closure, NULL, 0) == strlen(".t()") * CHAIN + 3)
    (void)vf_replay(&again, closure, base);
  vf_closure_release(closure);
  vf_tensor *copy = NULL;
  (void)vf_clone(&copy, again);
  vf_release(again);
  return copy;
}

static void a_chain_of_a_million_needs_no_stack(void **state) {
  (void)state;
  pthread_t thread;
  pthread_attr_t small;
  void *result;
  vf_tensor *base = recording(VF_INTS(2, 2));
  assert_int_equal(pthread_attr_init(&small), 0);
  assert_int_equal(pthread_attr_setstacksize(&small, 256 << 10), 0);
  assert_int_equal(pthread_create(&thread, &small, replay_a_long_chain, base), 0);
  assert_int_equal(pthread_join(thread, &result), 0);
  assert_non_null(result);
  assert_values(result, 0, 2, 1, 3);
  pthread_attr_destroy(&small);
  release_all(base, result);
}

static vf_status capture_replay_and_invert(void *base) {
  vf_tensor *turned = NULL, *view = NULL, *again = NULL, *updated = NULL;
  vf_closure *closure = NULL;
  vf_status status = vf_permute(&turned, base, VF_AXES(1, 0));
  if (status == VF_OK) status = vf_as_strided(&view, turned, VF_INTS(2), VF_INTS(2), VF_NONE);
  if (status == VF_OK) status = vf_closure_of(&closure, view);
  if (status == VF_OK) status = vf_replay(&again, closure, base);
  if (status == VF_OK) status = vf_replay_inverse(&updated, closure, base, again);
  vf_closure_release(closure);
  release_all(turned, view, again, updated);
  return status;
}

static vf_status reverse_through_a_copy(void *closure) {
  vf_tensor *base = NULL, *view = NULL, *sums = NULL;
  vf_status status = vf_zeros(&base, VF_INT32, VF_INTS(3));
  if (status == VF_OK) status = vf_replay(&view, closure, base);
  if (status == VF_OK) status = vf_replay_adjoint(&sums, closure, base, view);
  release_all(base, view, sums);
  return status;
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  vf_tensor *base = counting(VF_INT32, VF_INTS(2, 3));
  const int64_t unrecorded = fail_each_allocation(capture_replay_and_invert, base);
  assert_ok(vf_record_views(base, true));
  assert_true(fail_each_allocation(capture_replay_and_invert, base) > unrecorded);
  vf_closure *closure = repeating_in_a_row();
  assert_true(fail_each_allocation(reverse_through_a_copy, closure) > 10);
  vf_closure_release(closure);
  vf_release(base);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_view_prints_replays_and_inverts),
      cmocka_unit_test(steps_replay_on_another_shape),
      cmocka_unit_test(steps_can_be_walked_and_own_their_lists),
      cmocka_unit_test(the_pieces_of_a_list_share_their_arguments),
      cmocka_unit_test(a_piece_must_exist_on_the_other_base),
      cmocka_unit_test(an_unrecorded_closure_needs_the_same_layout),
      cmocka_unit_test(the_inverse_fails_only_if_the_last_view_overlaps),
      cmocka_unit_test(the_adjoint_adds_up_what_overlaps),
      cmocka_unit_test(the_adjoint_rounds_once_and_checks_grad),
      cmocka_unit_test(the_adjoint_needs_room_for_the_base_and_the_view_only),
      cmocka_unit_test(a_reshape_that_copied_has_no_closure),
      cmocka_unit_test(a_closure_goes_back_over_several_copies),
      cmocka_unit_test(a_copy_of_repeated_elements_has_an_adjoint_but_no_inverse),
      cmocka_unit_test(a_recorded_reshape_takes_a_base_of_other_strides),
      cmocka_unit_test(a_chain_of_a_million_needs_no_stack),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

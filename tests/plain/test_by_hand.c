/* What the target plain hands to the functions that its user writes, and what it refuses. */
#include "by_hand.h"
#include "support.h"

enum { KERNEL_FAILURE = 77 };

static struct {
  int calls, dtype;
  int64_t dim;
  bool keepdim;
  const own_geometry *self, *other;
} seen;

static own_geometry shaped(own_ints sizes) {
  own_geometry g = {.rank = sizes.count};
  memcpy(g.sizes, sizes.items, (size_t)sizes.count * sizeof *g.sizes);
  own_row_major(&g);
  return g;
}

#define SHAPED(...) shaped(OWN_INTS(__VA_ARGS__))
#define assert_sizes_are(g, ...) check_sizes(&(g), OWN_INTS(__VA_ARGS__))

static void check_sizes(const own_geometry *g, own_ints sizes) {
  assert_int_equal(g->rank, sizes.count);
  assert_memory_equal(g->sizes, sizes.items, (size_t)sizes.count * sizeof *g->sizes);
}

/* ---- The user's side ---- */

int own_moment_kernel(own_geometry *input, own_geometry *self_g, const own_geometry *shapes0,
                      const own_geometry *self, int64_t shapes, int64_t dim, int dtype,
                      const own_geometry *lanes, bool keepdim) {
  seen.calls++, seen.dim = dim, seen.dtype = dtype, seen.keepdim = keepdim;
  seen.self = self, seen.other = lanes;
  *input = shapes0[0], *self_g = shapes0[1];
  return shapes == 2 ? KERNEL_FAILURE : OWN_OK;
}

int own_pad_shape(own_geometry *g, const own_geometry *self, int64_t dim, const own_geometry *like,
                  own_ints widths) {
  if (widths.count != 2) return OWN_ERR_ARGUMENT;
  g->sizes[dim] = like ? like->sizes[0] : self->sizes[dim] + widths.items[0] + widths.items[1];
  return OWN_OK;
}

int own_pad_kernel(own_geometry *result, const own_geometry *shapes, const own_geometry *self,
                   int64_t dim, const own_geometry *like, own_ints widths) {
  (void)self, (void)dim, (void)like, (void)widths;
  *result = shapes[0];
  return OWN_OK;
}

int own_take_kernel(own_geometry *result, const own_geometry *shapes, const own_geometry *self,
                    int64_t dim, const own_geometry *at, bool sparse) {
  (void)self, (void)dim, (void)at, (void)sparse;
  *result = shapes[0];
  return OWN_OK;
}

int own_halves_count(int64_t *count, const own_geometry *g, int64_t dim) {
  *count = 2;
  return g->sizes[dim] % 2 ? OWN_ERR_SHAPE : OWN_OK;
}

int own_halves_geometry(own_geometry *g, int64_t piece, int64_t dim) {
  g->sizes[dim] /= 2;
  g->offset += piece * g->sizes[dim] * g->strides[dim];
  return OWN_OK;
}

int own_switch_geometry(own_geometry *g, int64_t offset, double scale, int64_t flag, int64_t along,
                        int mode, const char *closure, own_scalar fill, own_floats weights,
                        int as) {
  (void)scale, (void)flag, (void)mode, (void)closure, (void)fill, (void)weights, (void)as;
  seen.dim = along;
  if (offset != OWN_NONE) g->offset = offset;
  return OWN_OK;
}

/* ---- Wrappers ---- */

static void a_kernel_gets_the_callers_tensors_once(void **state) {
  (void)state;
  const own_geometry x = SHAPED(2, 3, 4), other = SHAPED(7);
  own_geometry a, b;
  seen.calls = 0;
  assert_int_equal(own_moment(&a, &b, &x, 3, -2, 42, &other, true), OWN_OK);
  assert_true(seen.calls == 1 && seen.self == &x && seen.other == &other);
  assert_true(seen.dim == 1 && seen.dtype == 42 && seen.keepdim);
  assert_sizes_are(a, 2, 1, 4);
  assert_sizes_are(b, 2, 1, 4);
  assert_true(b.strides[0] == 4 && b.strides[2] == 1 && b.offset == 0);
  assert_int_equal(own_moment(&a, &b, &x, 24, OWN_NONE, 0, NULL, false), OWN_OK);
  assert_true(seen.dim == OWN_NONE && a.rank == 0);
  assert_int_equal(own_moment(&a, &b, &x, 2, 0, 0, NULL, false), KERNEL_FAILURE);
}

static void a_refused_call_reaches_no_kernel(void **state) {
  (void)state;
  const own_geometry x = SHAPED(2, 3, 4);
  own_geometry a, b;
  seen.calls = 0;
  assert_int_equal(own_moment(&a, &b, &x, 4, 1, 0, NULL, false), OWN_ERR_ARGUMENT);
  assert_int_equal(own_moment(&a, &b, &x, 0, 1, 0, NULL, false), OWN_ERR_ARGUMENT);
  assert_int_equal(own_moment(&a, &b, &x, 1, 3, 0, NULL, false), OWN_ERR_AXIS);
  assert_int_equal(own_moment(&a, NULL, &x, 1, 1, 0, NULL, false), OWN_ERR_ARGUMENT);
  assert_int_equal(own_moment(&a, &b, NULL, 1, 1, 0, NULL, false), OWN_ERR_ARGUMENT);
  assert_int_equal(own_guessed(&a, &x, OWN_ALL_AXES, false, 1), OWN_ERR_UNSUPPORTED);
  assert_int_equal(seen.calls, 0);
}

static void shape_functions_decide_the_result(void **state) {
  (void)state;
  const own_geometry x = SHAPED(2, 3), like = SHAPED(9), at = SHAPED(1, 5), tall = SHAPED(3, 5);
  own_geometry y;
  assert_int_equal(own_pad(&y, &x, -1, NULL, OWN_INTS(1, 2)), OWN_OK);
  assert_sizes_are(y, 2, 6);
  assert_int_equal(y.strides[0], 6);
  assert_int_equal(own_pad(&y, &x, OWN_NONE, NULL, OWN_INTS(1, 2)), OWN_OK);
  assert_sizes_are(y, 9);
  assert_int_equal(own_pad(&y, &x, 0, &like, OWN_INTS(0, 0)), OWN_OK);
  assert_sizes_are(y, 9, 3);
  assert_int_equal(own_pad(&y, &x, 0, NULL, OWN_INTS(1)), OWN_ERR_ARGUMENT);
  assert_int_equal(own_pad(&y, &x, 0, NULL, OWN_INTS(1, -1)), OWN_ERR_ARGUMENT);
  assert_int_equal(own_pad(&y, &x, 0, NULL, OWN_INTS(INT64_MAX / 2, 0)), OWN_ERR_SHAPE);
  assert_int_equal(own_take(&y, &x, 1, &at, true), OWN_OK);
  assert_sizes_are(y, 1, 5);
  assert_int_equal(own_take(&y, &x, 1, &tall, true), OWN_ERR_SHAPE);
}

/* ---- Views and closures ---- */

static void handwritten_and_borrowed_views(void **state) {
  (void)state;
  const own_geometry x = SHAPED(3, 4);
  own_geometry y;
  int64_t count;
  assert_int_equal(own_swap(&y, &x, 0, -1, true), OWN_OK);
  assert_sizes_are(y, 4, 3);
  assert_int_equal(own_halves_pieces(&count, &x, -1), OWN_OK);
  assert_int_equal(count, 2);
  assert_int_equal(own_halves(&y, &x, -1, 1), OWN_OK);
  assert_sizes_are(y, 3, 2);
  assert_int_equal(y.offset, 2);
  assert_int_equal(own_halves(&y, &x, -1, 2), OWN_ERR_INDEX);
  assert_int_equal(own_halves(&y, &x, 0, 0), OWN_ERR_SHAPE);
  assert_int_equal(own_halves_pieces(NULL, &x, -1), OWN_ERR_ARGUMENT);
}

static own_closure switch_closure(void) {
  return own_switch_closure(OWN_NONE, 0.5, 1, -1, OWN_SWITCH_MODE_WRAP, "a",
                            (own_scalar){OWN_SCALAR_FLOAT, 0, 2.5}, (own_floats){2, {0.25, 1}}, 7);
}

static int replay_one(own_closure closure) {
  own_geometry g = SHAPED(3, 4);
  return own_chain_replay(&g, &g, &closure, 1);
}

#define assert_refused_with(status, member, value) \
  do {                                             \
    own_closure changed = switch_closure();        \
    changed.as.the_switch.member = value;          \
    assert_int_equal(replay_one(changed), status); \
  } while (0)

static void a_replay_checks_each_type_of_argument(void **state) {
  (void)state;
  assert_int_equal(replay_one(switch_closure()), OWN_OK);
  assert_int_equal(seen.dim, 1);
  assert_refused_with(OWN_ERR_ARGUMENT, offset, 10);
  assert_refused_with(OWN_ERR_SHAPE, offset, -1);
  assert_refused_with(OWN_ERR_ARGUMENT, scale, NAN);
  assert_refused_with(OWN_ERR_AXIS, along, 2);
  assert_refused_with(OWN_ERR_ARGUMENT, mode, 2);
  assert_refused_with(OWN_ERR_ARGUMENT, fill.kind, OWN_SCALAR_NONE);
  assert_refused_with(OWN_ERR_ARGUMENT, weights.count, OWN_MAX_ITEMS + 1);
  assert_refused_with(OWN_ERR_ARGUMENT, weights.items[1], 1.5);
  assert_int_equal(replay_one((own_closure){0}), OWN_ERR_ARGUMENT);
}

static void a_chain_prints_as_snprintf_does(void **state) {
  (void)state;
  const own_closure chain[] = {switch_closure(), own_halves_closure(-1, 1), {0}};
  const char *wanted = "switch(offset=None, scale=0.5, flag=1, along=-1, mode=\"wrap\", "
                       "closure=\"a\", fill=2.5, weights=(0.25, 1), as=7).halves(dim=-1)[1].?";
  char text[200];
  assert_int_equal(own_chain_print(text, sizeof text, chain, 3), strlen(wanted));
  assert_string_equal(text, wanted);
  memset(text, '!', sizeof text);
  assert_int_equal(own_chain_print(text, 10, chain, 3), strlen(wanted));
  assert_memory_equal(text, "switch(of\0!", 11);
  assert_int_equal(own_chain_print(NULL, 0, chain, 3), strlen(wanted));
  assert_int_equal(own_chain_print(text, sizeof text, NULL, 0), 0);
  assert_string_equal(text, "");
}

static void a_bad_geometry_is_refused_and_nothing_is_written(void **state) {
  (void)state;
  const own_geometry bad[] = {
      {.rank = -1},
      {.rank = OWN_MAX_RANK + 1},
      {.rank = 1, .sizes = {-1}},
      {.rank = 1, .sizes = {2}, .strides = {-1}},
      {.rank = 1, .sizes = {3}, .strides = {INT64_MAX / 2 + 1}},
      {.rank = 1, .sizes = {2}, .strides = {INT64_MIN}, .offset = 5},
      {.rank = 2, .sizes = {INT64_C(1) << 32, INT64_C(1) << 32}},
      {.offset = -1},
      {.offset = INT64_MAX},
  };
  own_geometry y = SHAPED(5);
  for (int i = 0; i < COUNT_OF(bad); i++) {
    assert_int_equal(own_extent(&bad[i]), -1);
    assert_int_equal(own_transpose(&y, &bad[i], 0, 0), OWN_ERR_SHAPE);
  }
  assert_int_equal(own_reshape_view(&y, &y, OWN_INTS(1, 1, 1, 1, 1, 1, 1, 1, 5)), OWN_ERR_SHAPE);
  assert_int_equal(own_chain_replay(&y, &y, NULL, 1), OWN_ERR_ARGUMENT);
  assert_int_equal(own_chain_replay(&y, NULL, NULL, 0), OWN_ERR_ARGUMENT);
  assert_int_equal(own_chain_invert(NULL, &y, NULL, 0), OWN_ERR_ARGUMENT);
  assert_sizes_are(y, 5);
}

static void interleaved_axes_invert_if_they_never_meet(void **state) {
  (void)state;
  const own_geometry base = SHAPED(100);
  const own_closure apart = own_as_strided_closure(OWN_INTS(2, 3), OWN_INTS(3, 2), 0);
  const own_closure meeting = own_as_strided_closure(OWN_INTS(3, 4), OWN_INTS(3, 2), 0);
  own_geometry places;
  assert_int_equal(own_chain_invert(&places, &base, &apart, 1), OWN_OK);
  assert_int_equal(own_chain_invert(&places, &base, &meeting, 1), OWN_ERR_OVERLAP);
}

/* Moves row-major values out of, or into, their places. */
static void move_values(int *values, int *storage, const own_geometry *places, bool scatters) {
  int64_t count = 1;
  for (int i = 0; i < places->rank; i++) count *= places->sizes[i];
  for (int64_t element = 0; element < count; element++) {
    int64_t place = places->offset, rest = element;
    for (int i = places->rank - 1; i >= 0; rest /= places->sizes[i--])
      place += rest % places->sizes[i] * places->strides[i];
    if (scatters) storage[place] = values[element];
    if (!scatters) values[element] = storage[place];
  }
}

static void a_chain_that_needs_a_copy_is_written_back_by_steps(void **state) {
  (void)state;
  const own_closure chain[] = {own_transpose_closure(0, 1), own_reshape_closure(OWN_INTS(-1)),
                               own_slice_closure(0, 1, 3, 1)};
  own_geometry base = SHAPED(2, 3), places[3];
  int values[4][6] = {{0, 1, 2, 3, 4, 5}};
  assert_int_equal(own_chain_invert(places, &base, chain, 3), OWN_ERR_UNSUPPORTED);
  for (int step = 0; step < 3; step++) {
    assert_int_equal(own_chain_invert(&places[step], &base, &chain[step], 1), OWN_OK);
    move_values(values[step + 1], values[step], &places[step], false);
    base = places[step];
    own_row_major(&base);
  }
  values[3][0] += 10, values[3][1] += 20;
  for (int step = 2; step >= 0; step--)
    move_values(values[step + 1], values[step], &places[step], true);
  assert_memory_equal(values[0], ((const int[]){0, 21, 2, 13, 4, 5}), sizeof values[0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_kernel_gets_the_callers_tensors_once),
      cmocka_unit_test(a_refused_call_reaches_no_kernel),
      cmocka_unit_test(shape_functions_decide_the_result),
      cmocka_unit_test(handwritten_and_borrowed_views),
      cmocka_unit_test(a_replay_checks_each_type_of_argument),
      cmocka_unit_test(a_chain_prints_as_snprintf_does),
      cmocka_unit_test(a_bad_geometry_is_refused_and_nothing_is_written),
      cmocka_unit_test(interleaved_axes_invert_if_they_never_meet),
      cmocka_unit_test(a_chain_that_needs_a_copy_is_written_back_by_steps),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

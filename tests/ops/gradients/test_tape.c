/* The example's tape against finite differences, on programs that its classifier does not have. */
#include "../../labels/kept.h"

#define main run_classifier
#include "../../../examples/tape.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

/* It records its calls on a [3, 4] parameter, and hands the last value to `finish`. */
typedef double program(vf_tensor *x);

/* Weighs each element differently, and differentiates the total, which it returns. A program calls
 * this itself, since the tape borrows lists from it. */
static double finish(vf_tensor *value) {
  vf_tensor *weights = CALL(vf_cos, kept(counting(VF_FLOAT64, vf_sizes(value))));
  weights = CALL(vf_to_backend, weights, vf_backend_of(value));
  vf_tensor *loss = APPLY("vecdot", value, {.tensor = weights}, {.axes = VF_ALL_AXES});
  const double total = number(loss);
  (void)APPLY("neg", loss, {0});
  differentiate(loss);
  return total;
}

static double run_with(program *run, const char *backend, int moved, double distance,
                       vf_tensor **grad) {
  double elements[12];
  for (int i = 0; i < 12; i++) elements[i] = sin(1.0 + 2 * i) + (i == moved ? distance : 0);
  vf_tensor *initial = CALL(vf_from_array, VF_FLOAT64, VF_INTS(3, 4), elements);
  vf_tensor *x = parameter(vf_retain(moved_to(backend, initial)));
  const double total = run(x);
  if (grad) *grad = kept(vf_retain(*grad_of(x)));
  while (tape) discard(pop());
  return total;
}

static void test_program(void **state) {
  program *run = *(program **)*state;
  const double step = 0x1p-12;
  double slopes[12];
  for (int i = 0; i < 12; i++) {
    slopes[i] = run_with(run, "host", i, step, NULL) - run_with(run, "host", i, -step, NULL);
    slopes[i] /= 2 * step;
    release_kept(NULL);
  }
  vf_tensor *grad;
  (void)run_with(run, "host", -1, 0, &grad);
  assert_shape(grad, VF_INTS(3, 4));
  assert_int_equal(vf_dtype_of(grad), VF_FLOAT64);
  check_values(grad, (numbers){slopes, 12}, 1e-3, __FILE__, __LINE__);
}

static double a_reshape_that_copies(vf_tensor *x) {
  vf_tensor *t = APPLY("t", APPLY("exp", x, {0}), {0});
  t = APPLY("reshape", t, {.ints = VF_INTS(2, 6)});
  t = APPLY("reshape", APPLY("t", t, {0}), {.ints = VF_INTS(-1)});
  return finish(APPLY("sin", t, {0}));
}

static double a_copy_of_repeated_elements(vf_tensor *x) {
  vf_tensor *t = APPLY("expand", x, {.ints = VF_INTS(2, 3, 4)});
  return finish(APPLY("flatten", t, {.axis = VF_AXIS(0)}, {.axis = VF_AXIS(-1)}));
}

static double a_long_chain_of_views(vf_tensor *x) {
  const vf_value shape = {.ints = VF_INTS(3, 4)};
  for (int i = 0; i < 40; i++) x = APPLY("reshape", APPLY("t", x, {0}), shape);
  return finish(x);
}

static double a_view_that_reaches_beyond_its_input(vf_tensor *x) {
  vf_tensor *row = subscript(x, VF_AT(1));
  return finish(APPLY("as_strided", row, {.ints = VF_INTS(2, 3)}, {.ints = VF_INTS(2, 2)},
                      {.scalar = VF_NONE}));
}

static double values_that_the_loss_does_not_use(vf_tensor *x) {
  vf_tensor *t = APPLY("tanh", x, {0});
  (void)APPLY("exp", t, {0});
  (void)APPLY("t", t, {0});
  (void)parameter(filled(VF_INTS(2), 1));
  vf_tensor **pieces = APPLY_ALL("unbind", t, {.axis = VF_AXIS(0)});
  return finish(APPLY("mul", pieces[0], {.tensor = pieces[2]}));
}

static double both_results(vf_tensor *x) {
  vf_tensor **ends = APPLY_ALL("aminmax", x, {.axes = VF_AXES(1)});
  return finish(APPLY("div", ends[1], {.tensor = ends[0]}));
}

static double the_second_result_alone(vf_tensor *x) {
  return finish(APPLY_ALL("aminmax", x, {.axes = VF_AXES(0)})[1]);
}

static double integers_and_conditions(vf_tensor *x) {
  vf_tensor *above = APPLY("gt", x, {.tensor = APPLY("mean", x, {.axes = VF_ALL_AXES})});
  vf_tensor *places = APPLY_ALL("sort", x, {.axis = VF_AXIS(1)})[1];
  vf_tensor *scaled = APPLY("mul", x, {.tensor = places});
  return finish(APPLY("where", above, {.tensor = scaled}, {.tensor = APPLY("exp", x, {0})}));
}

static double copies_and_casts(vf_tensor *x) {
  vf_tensor *narrow = copy(copy(APPLY("t", x, {0}), VF_AUTO), VF_FLOAT32);
  return finish(APPLY("sin", copy(narrow, VF_FLOAT64), {0}));
}

static double joins(vf_tensor *x) {
  vf_tensor *parts[] = {x, APPLY("exp", x, {0}), x};
  vf_tensor *wide = join((vf_tensor_list){parts, 3}, VF_AXIS(1), false);
  vf_tensor *layers[] = {wide, APPLY("roll", wide, {.ints = VF_INTS(5)}, {.axes = VF_AXES(1)})};
  return finish(join((vf_tensor_list){layers, 2}, VF_AXIS(-1), true));
}

static double index_tensors(vf_tensor *x) {
  vf_tensor *t = subscript(x, VF_AT(VF_SLICE(VF_NONE, VF_NONE, -1), ENTRIES(3, 0, 3, -1)));
  t = APPLY("reshape", t, {.ints = VF_INTS(2, 6)});
  return finish(subscript(t, VF_AT(ENTRIES(1, 1, 0), VF_INSERT, ENTRIES(5, 5, 2))));
}

static double masks(vf_tensor *x) {
  vf_tensor *t = APPLY("t", x, {0});
  return finish(subscript(t, VF_AT(APPLY("lt", t, {.tensor = kept(filled(VF_NO_INTS, 0.2))}))));
}

static double repeated_entries_of_scatter(vf_tensor *x) {
  vf_tensor *index = kept(tensor_of(VF_INT64, VF_INTS(2, 3), 1, 1, 0, 3, -1, 3));
  return finish(APPLY("scatter", x, {.axis = VF_AXIS(1)}, {.tensor = index},
                      {.tensor = APPLY("exp", x, {0})}));
}

/* A back end without strides records every view, also those that a gather or a reshape makes. */
static void gives_the_same_on_packed(void **state) {
  (void)state;
  program *const programs[] = {a_reshape_that_copies, index_tensors, joins, both_results};
  for (int i = 0; i < COUNT_OF(programs); i++) {
    vf_tensor *on_host, *on_packed;
    (void)run_with(programs[i], "host", -1, 0, &on_host);
    (void)run_with(programs[i], "packed", -1, 0, &on_packed);
    assert_near(on_packed, on_host, 1e-12);
  }
}

#define PROGRAM(name)                                              \
  {                                                                \
#name, test_program, NULL, release_kept, &(program *) { name } \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      PROGRAM(a_reshape_that_copies),
      PROGRAM(a_copy_of_repeated_elements),
      PROGRAM(a_long_chain_of_views),
      PROGRAM(a_view_that_reaches_beyond_its_input),
      PROGRAM(values_that_the_loss_does_not_use),
      PROGRAM(both_results),
      PROGRAM(the_second_result_alone),
      PROGRAM(integers_and_conditions),
      PROGRAM(copies_and_casts),
      PROGRAM(joins),
      PROGRAM(index_tensors),
      PROGRAM(masks),
      PROGRAM(repeated_entries_of_scatter),
      KEPT_TEST(gives_the_same_on_packed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The lane engine: a kernel must see each lane in row-major order, whatever the layout. */
#include "awkward.h"
#include "probes.h"

#define ROUNDS 400

/* A tensor with some of its axes chosen, and for each element its lane and its place in that. */
typedef struct example {
  shape s;
  vf_tensor *x;
  double *values;
  vf_axis axes[AWKWARD_MAX_RANK];
  int axis_count;
  int64_t lanes, n;
  int64_t *lane_of, *place_of;
} example;

static void locate_elements(example *e, unsigned chosen) {
  const int64_t numel = vf_numel(e->x);
  e->lane_of = calloc((size_t)numel + 1, sizeof *e->lane_of);
  e->place_of = calloc((size_t)numel + 1, sizeof *e->place_of);
  e->lanes = e->n = 1;
  for (int axis = e->s.rank - 1; axis >= 0; axis--) {
    const bool in_lane = chosen >> axis & 1;
    int64_t *total = in_lane ? &e->n : &e->lanes, *of = in_lane ? e->place_of : e->lane_of;
    for (int64_t i = 0; i < numel; i++) of[i] += i / (e->n * e->lanes) % e->s.sizes[axis] * *total;
    *total *= e->s.sizes[axis];
    if (in_lane) e->axes[e->axis_count++] = VF_AXIS(axis);
  }
}

/* Every eighth is large enough for threads. int16 has no kernel, and so is converted. */
static example random_example(rng *r, bool one_axis) {
  example e = {.s = awkward_shape(r, rng_between(r, 0, 7) ? 2000 : 100000)};
  if (one_axis && e.s.rank == 0) e.s = (shape){1, {1}};
  vf_tensor *dense = awkward_values(r, VF_INT16, sizes_of(&e.s)), *cast = NULL;
  assert_ok(vf_cast(&cast, dense, rng_between(r, 0, 2) ? VF_INT32 : VF_INT16));
  e.x = rng_between(r, 0, 2) ? awkward_layout(r, cast) : vf_retain(cast);
  e.values = values_of(e.x);
  locate_elements(&e, one_axis ? 1U << rng_between(r, 0, e.s.rank - 1) : (unsigned)rng_bits(r));
  release_all(dense, cast);
  return e;
}

static void free_example(example *e) {
  vf_release(e->x);
  free(e->values);
  free(e->lane_of);
  free(e->place_of);
}

/* Checks the elements, and frees `expected`. */
static void assert_elements(const vf_tensor *actual, double *expected, int64_t count) {
  check_values(actual, (numbers){expected, count}, 0, __FILE__, __LINE__);
  free(expected);
}

static double *zeros(int64_t count) { return calloc((size_t)count + 1, sizeof(double)); }

/* An `out` of another layout and dtype than `like`, with none of its values. */
static vf_tensor *awkward_out(rng *r, const vf_tensor *like) {
  return awkward_tensor(r, rng_between(r, 0, 1) ? vf_dtype_of(like) : VF_FLOAT64, vf_sizes(like));
}

static void assert_digest(const example *e, vf_tensor *const *results) {
  double *sums = zeros(e->lanes), *lengths = zeros(e->lanes), *lasts = zeros(e->lanes);
  for (int64_t lane = 0; lane < e->lanes; lane++) lengths[lane] = (double)e->n;
  for (int64_t i = 0; i < vf_numel(e->x); i++) {
    sums[e->lane_of[i]] += e->values[i] * (double)(e->place_of[i] + 1);
    lasts[e->lane_of[i]] = e->values[i];
  }
  assert_elements(results[0], sums, e->lanes);
  assert_elements(results[1], lengths, e->lanes);
  assert_elements(results[2], lasts, e->lanes);
}

static void reduces_any_axes(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  for (int round = 0; round < ROUNDS; round++) {
    example e = random_example(&r, false);
    const vf_axes axes = vf_axes_of(e.axes, e.axis_count);
    vf_tensor *made[3], *out[3];
    assert_ok(probe_digest(&made[0], &made[1], &made[2], e.x, axes, round % 2, INT64_MAX));
    assert_digest(&e, made);
    for (int i = 0; i < 3; i++) out[i] = awkward_out(&r, made[i]);
    assert_ok(probe_digest_out(out[0], out[1], out[2], e.x, axes, round % 2, INT64_MAX));
    assert_digest(&e, out);
    release_each(made, 3);
    release_each(out, 3);
    free_example(&e);
  }
}

static void assert_reversed(const example *e, const vf_tensor *result) {
  const int64_t numel = vf_numel(e->x);
  double *by_lane = zeros(numel), *expected = zeros(numel);
  for (int64_t i = 0; i < numel; i++) by_lane[e->lane_of[i] * e->n + e->place_of[i]] = e->values[i];
  for (int64_t i = 0; i < numel; i++)
    expected[i] = by_lane[e->lane_of[i] * e->n + e->n - 1 - e->place_of[i]];
  free(by_lane);
  assert_shape(result, sizes_of(&e->s));
  assert_elements(result, expected, numel);
}

static void maps_any_axes_also_in_place(void **state) {
  (void)state;
  rng r = rng_seeded(2);
  for (int round = 0; round < ROUNDS; round++) {
    example e = random_example(&r, false);
    const vf_axes axes = vf_axes_of(e.axes, e.axis_count);
    vf_tensor *made = NULL, *out = awkward_out(&r, e.x);
    assert_ok(probe_reversed(&made, e.x, axes));
    assert_reversed(&e, made);
    assert_ok(probe_reversed_out(out, e.x, axes));
    assert_reversed(&e, out);
    assert_ok(probe_reversed_(e.x, axes));
    assert_reversed(&e, e.x);
    release_all(made, out);
    free_example(&e);
  }
}

static void assert_padded(const example *e, const vf_tensor *result, int64_t extra) {
  int64_t inner = 1;
  for (int axis = e->s.rank - 1; axis > e->axes[0].position; axis--) inner *= e->s.sizes[axis];
  const int64_t length = e->n + extra, count = e->lanes * length;
  double *expected = zeros(count);
  for (int64_t i = 0, next = 0; i < count; i++) {
    const int64_t place = i / inner % length;
    expected[i] = place < e->n ? e->values[next++] : (double)(place - e->n + 1);
  }
  assert_elements(result, expected, count);
}

static void gives_lanes_of_another_length(void **state) {
  (void)state;
  rng r = rng_seeded(3);
  for (int round = 0; round < ROUNDS; round++) {
    example e = random_example(&r, true);
    vf_tensor *made = NULL;
    assert_ok(probe_padded(&made, e.x, e.axes[0], round % 3));
    assert_padded(&e, made, round % 3);
    vf_tensor *out = awkward_out(&r, made);
    assert_ok(probe_padded_out(out, e.x, e.axes[0], round % 3));
    assert_padded(&e, out, round % 3);
    release_all(made, out);
    free_example(&e);
  }
}

static void reports_a_failure_from_any_thread(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(1000, 100)), *sum = NULL, *length = NULL, *last = NULL;
  assert_fails(VF_ERR_ARGUMENT, "digest: poison at 98",
               probe_digest(&sum, &length, &last, x, VF_AXES(1), false, 99998));
  assert_fails(VF_ERR_ARGUMENT, "digest: poison at 999",
               probe_digest(&sum, &length, &last, x, VF_AXES(0), false, 99998));
  assert_true(!sum && !length && !last);
  vf_release(x);
}

static void reuses_scratch_from_lane_to_lane(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(500, 20)), *sum = NULL, *length = NULL, *last = NULL;
  start_counting_allocations(0);
  assert_ok(probe_digest(&sum, &length, &last, x, VF_AXES(1), false, -1));
  assert_in_range(stop_counting_allocations().calls, 3, 10);
  release_all(x, sum, length, last);
}

static void refuses_a_lane_beyond_memory(void **state) {
  (void)state;
  vf_tensor *one = counting(VF_INT32, VF_INTS(1)), *x = NULL, *sum = NULL, *length = NULL,
            *last = NULL;
  assert_ok(vf_expand(&x, one, VF_INTS((int64_t)1 << 60)));
  assert_fails(VF_ERR_NOMEM, "a lane of 1152921504606846976 elements does not fit in memory",
               probe_digest(&sum, &length, &last, x, VF_ALL_AXES, false, -1));
  release_all(one, x);
}

static void refuses_a_dtype_that_no_kernel_holds(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT64, VF_INTS(2)), *y = NULL;
  assert_fails(VF_ERR_DTYPE,
               "reversed: the input is int64, which none of the op's dtypes holds: int32",
               probe_reversed(&y, x, VF_ALL_AXES));
  vf_release(x);
}

static int use_three_threads(void **state) {
  (void)state;
  return vf_set_threads(3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reduces_any_axes),
      cmocka_unit_test(maps_any_axes_also_in_place),
      cmocka_unit_test(gives_lanes_of_another_length),
      cmocka_unit_test(reports_a_failure_from_any_thread),
      cmocka_unit_test(reuses_scratch_from_lane_to_lane),
      cmocka_unit_test(refuses_a_lane_beyond_memory),
      cmocka_unit_test(refuses_a_dtype_that_no_kernel_holds),
  };
  return cmocka_run_group_tests(tests, use_three_threads, NULL);
}

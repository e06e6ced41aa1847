/* A small call takes a short way to the loops, which must give the bits of the long way. */
#include "awkward.h"

static vf_tensor *random_values(rng *r, vf_dtype dtype, vf_ints sizes) {
  if (one_in(r, 3)) return awkward_values(r, dtype, sizes);
  vf_tensor *wide = counting(VF_FLOAT64, sizes), *x;
  for (int64_t i = 0; i < vf_numel(wide); i++) ((double *)vf_data(wide))[i] = 2 * rng_unit(r);
  assert_ok(vf_cast(&x, wide, dtype));
  vf_release(wide);
  return x;
}

/* The last axes of self, some of which may be broadcast. */
static vf_tensor *random_operand(rng *r, const vf_tensor *self) {
  shape s = {(int)rng_between(r, 0, vf_rank(self)), {0}};
  for (int i = 0; i < s.rank; i++) s.sizes[i] = one_in(r, 4) ? 1 : vf_size(self, i - s.rank);
  return random_values(r, vf_dtype_of(self), sizes_of(&s));
}

/* The short way takes no `out` that has gaps or another dtype. */
static vf_tensor *awkward_out(const vf_tensor *like) {
  int64_t strides[AWKWARD_MAX_RANK];
  for (int i = 0; i < vf_rank(like); i++) strides[i] = 2 * vf_stride(like, i);
  const vf_dtype dtype = vf_dtype_of(like) == VF_FLOAT32 ? VF_FLOAT64 : vf_dtype_of(like);
  vf_tensor *room = counting(dtype, VF_INTS(2 * vf_numel(like))), *out;
  assert_ok(vf_as_strided(&out, room, vf_sizes(like), vf_ints_of(strides, vf_rank(like)), VF_NONE));
  vf_release(room);
  return out;
}

static void check_both_ways(const vf_op *op, const vf_tensor *self, const vf_value *args) {
  vf_tensor *made[VF_MAX_RESULTS] = {NULL}, *out[VF_MAX_RESULTS] = {NULL};
  const int count = vf_op_describe(op)->result_count;
  assert_ok(vf_op_call(op, made, self, args));
  for (int i = 0; i < count; i++) out[i] = awkward_out(made[i]);
  assert_ok(vf_op_call_out(op, out, self, args));
  for (int i = 0; i < count; i++) {
    vf_tensor *stored;
    assert_ok(vf_cast(&stored, out[i], vf_dtype_of(made[i])));
    assert_same(made[i], stored);
    release_all(made[i], out[i], stored);
  }
}

static void check_random_call(rng *r, const vf_op *op) {
  static const vf_dtype dtypes[] = {VF_FLOAT32, VF_FLOAT32, VF_FLOAT64, VF_BFLOAT16, VF_INT32};
  static const int64_t longest[] = {3, 20, 70, 1100};
  shape s = {(int)rng_between(r, 1, 3), {0}};
  for (int i = 0; i < s.rank; i++)
    s.sizes[i] = rng_between(r, 1, longest[rng_between(r, 0, COUNT_OF(longest) - s.rank)]);
  vf_tensor *self = random_values(r, dtypes[rng_between(r, 0, COUNT_OF(dtypes) - 1)], sizes_of(&s));
  const vf_axis axes[] = {vf_axis_at(rng_between(r, 0, s.rank - 1)), vf_axis_at(s.rank - 1)};
  const int64_t listed = axes[0].position != axes[1].position && one_in(r, 2) ? 2 : 1;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *operands[VF_MAX_PARAMS] = {NULL};
  for (int i = 0; vf_op_param(op, i); i++) {
    const vf_type type = vf_op_param(op, i)->type;
    args[i] = vf_op_param(op, i)->default_value;
    if (type == VF_TYPE_DIM) args[i].axis = one_in(r, 5) ? VF_FLATTEN : axes[0];
    if (type == VF_TYPE_DIMS) args[i].axes = vf_axes_of(axes, listed);
    if (type == VF_TYPE_TENSOR) args[i].tensor = operands[i] = random_operand(r, self);
  }
  check_both_ways(op, self, args);
  release_each(operands, VF_MAX_PARAMS);
  vf_release(self);
}

static void both_ways_give_the_same_bits(void **state) {
  (void)state;
  static const char *const names[] = {"sum",    "max",          "var",    "any",        "prod",
                                      "vecdot", "logsumexp",    "cumsum", "softmax",    "cummax",
                                      "pow",    "logcumsumexp", "div",    "layer_norm", "nanmean"};
  rng r = rng_seeded(1);
  for (int i = 0; i < COUNT_OF(names); i++)
    for (int round = 0; round < 200; round++) check_random_call(&r, loaded_op(names[i]));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(both_ways_give_the_same_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

/* Extreme numbers in every parameter of every op and view, and extreme sizes in self. A call may
 * succeed or be refused, but the host and meta must agree, and nothing may leak, hang or overflow.
 * CI runs this under UBSan. */
#include <float.h>

#include "support.h"

#define SEEDS 3

static const int64_t integers[] = {INT64_MIN,         INT64_MIN + 1,    -(INT64_C(1) << 32),
                                   INT32_MIN,         INT64_C(1) << 31, (INT64_C(1) << 32) + 1,
                                   INT64_MAX / 2 + 1, INT64_MAX - 1,    INT64_MAX};
static const double reals[] = {-INFINITY, -DBL_MAX, -0x1p63, -0.0,    5e-324,
                               0x1p63,    DBL_MAX,  NAN,     INFINITY};
_Static_assert(COUNT_OF(integers) == COUNT_OF(reals), "one index serves both");

static vf_status call(const vf_op *op, const vf_tensor *self, const vf_value *args) {
  vf_tensor *results[VF_MAX_RESULTS] = {NULL};
  vf_tensor_list pieces = {NULL, 0};
  start_counting_allocations(0);
  refuse_allocations_above(1 << 22);
  const vf_status status = vf_op_describe(op)->list ? vf_op_call_list(op, &pieces, self, args)
                                                    : vf_op_call(op, results, self, args);
  release_each(results, VF_MAX_RESULTS);
  vf_tensor_list_release(&pieces);
  assert_int_equal(stop_counting_allocations().live, 0);
  if (status != VF_OK) assert_non_null(strstr(vf_last_error(), vf_op_describe(op)->name));
  return status;
}

/* A tensor of more bytes than memory can hold exists only as a view. */
static vf_tensor *on_meta(const vf_tensor *tensor) {
  vf_backend *meta;
  vf_tensor *one, *result;
  assert_ok(vf_find_backend(&meta, "meta"));
  if (vf_empty_on(&result, meta, vf_dtype_of(tensor), vf_sizes(tensor)) == VF_OK) return result;
  assert_ok(vf_empty_on(&one, meta, vf_dtype_of(tensor), VF_NO_INTS));
  assert_ok(vf_expand(&result, one, vf_sizes(tensor)));
  vf_release(one);
  return result;
}

static vf_status call_on_meta(const vf_op *op, const vf_tensor *self, const vf_value *given) {
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *moved[VF_MAX_PARAMS + 1] = {on_meta(self)};
  for (int i = 0; vf_op_param(op, i); i++) {
    args[i] = given[i];
    if (vf_op_param(op, i)->type == VF_TYPE_TENSOR && given[i].tensor)
      args[i].tensor = moved[i + 1] = on_meta(given[i].tensor);
  }
  const vf_status status = call(op, moved[0], args);
  release_each(moved, COUNT_OF(moved));
  return status;
}

static bool has_index_tensor(const vf_op *op) {
  for (int i = 0; vf_op_param(op, i); i++)
    if (vf_op_param(op, i)->type == VF_TYPE_TENSOR && vf_op_param(op, i)->dtype == VF_INT64)
      return true;
  return false;
}

/* Each must accept what the other does, and refuse with the same status. The exceptions are that
 * only the host can run out of memory, meet the limits of its loops over named axes, or see the
 * entries of an index. */
static void call_on_both(const vf_op *op, const vf_tensor *self, const vf_value *args) {
  const vf_status planned = call_on_meta(op, self, args), status = call(op, self, args);
  const bool is_too_long = status == VF_ERR_SHAPE && strstr(vf_last_error(), "these lengths need");
  const bool blames_entry = status == VF_ERR_INDEX ||
                            (status == VF_ERR_DTYPE && strstr(vf_last_error(), " holds integers"));
  const bool needs_data =
      status == VF_ERR_NOMEM || is_too_long || (blames_entry && has_index_tensor(op));
  if (status != planned && !(planned == VF_OK && needs_data))
    fail_msg("the host gives status %d, but meta %d: %s", status, planned, vf_last_error());
}

/* Puts the k-th extreme into an argument or, of a list, into one item. */
static void spoil(vf_sample *sample, int index, int k) {
  const vf_param_info *param = vf_op_param(sample->op, index);
  vf_value *arg = &sample->args[index];
  switch (param->type) {
  case VF_TYPE_INT:
    *arg = param->optional ? (vf_value){.scalar = vf_scalar_int(integers[k])}
                           : (vf_value){.integer = integers[k]};
    break;
  case VF_TYPE_FLOAT:
    *arg = param->optional ? (vf_value){.scalar = vf_scalar_float(reals[k])}
                           : (vf_value){.real = reals[k]};
    break;
  case VF_TYPE_SCALAR:
    arg->scalar = k % 2 ? vf_scalar_float(reals[k]) : vf_scalar_int(integers[k]);
    break;
  case VF_TYPE_DIM: arg->axis = vf_axis_at(integers[k]); break;
  case VF_TYPE_INTS:
    if (arg->ints.count > 0) sample->lists[index].ints[k % arg->ints.count] = integers[k];
    break;
  case VF_TYPE_DIMS:
    arg->axes = vf_axes_of(sample->lists[index].axes, 1);
    sample->lists[index].axes[0] = vf_axis_at(integers[k]);
    break;
  case VF_TYPE_TENSOR:
    if (arg->tensor && param->dtype == VF_INT64)
      (void)vf_fill_((vf_tensor *)arg->tensor, vf_scalar_int(integers[k]));
    break;
  default: break;
  }
}

static void try_extreme_arguments(const vf_op *op, rng *r) {
  for (int index = 0; vf_op_param(op, index); index++) {
    vf_sample sample;
    draw_sample(&sample, op, r, false);
    const vf_sample sound = sample;
    for (int k = 0; k < COUNT_OF(integers); k++) {
      spoil(&sample, index, k);
      call_on_both(op, sample.self, sample.args);
      const vf_type type = vf_op_param(op, index)->type;
      if (type == VF_TYPE_DIM || type == VF_TYPE_DIMS)
        assert_fails(VF_ERR_AXIS, "but must be in [", call(op, sample.self, sample.args));
      sample = sound;
    }
    vf_engine_release_sample(&sample);
  }
}

/* One axis is as long as can be. With another one empty, the host too must answer at once. */
static void try_extreme_sizes(const vf_sample *sample) {
  const int rank = vf_rank(sample->self);
  for (int i = 0; i < rank * rank; i++) {
    int64_t sizes[VF_SAMPLE_LIST], strides[VF_SAMPLE_LIST] = {0}, element = 0;
    for (int axis = 0; axis < rank; axis++) sizes[axis] = 1;
    sizes[i % rank] = 0;
    sizes[i / rank] = INT64_MAX;
    vf_slot slot;
    vf_tensor *x;
    assert_ok(vf_borrow(&x, &slot, vf_dtype_of(sample->self), vf_ints_of(sizes, rank),
                        vf_ints_of(strides, rank), &element, true));
    if (vf_numel(x) == 0)
      call_on_both(sample->op, x, sample->args);
    else
      call_on_meta(sample->op, x, sample->args);
  }
}

static void try_extremes(void **state) {
  rng r = rng_seeded(9);
  for (int round = 0; round < SEEDS; round++) {
    vf_sample sample;
    draw_sample(&sample, *state, &r, false);
    try_extreme_sizes(&sample);
    try_extreme_arguments(*state, &r);
    vf_engine_release_sample(&sample);
  }
}

int main(void) { return test_each_op(try_extremes); }

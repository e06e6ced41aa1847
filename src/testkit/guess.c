#include "testkit/guess.h"

#include <math.h>
#include <viewfold/engine.h>

#include "core/axes/axes.h"
#include "core/dtype.h"
#include "core/error.h"
#include "engine/library/backward.h"
#include "engine/nests/brackets.h"
#include "testkit/brackets.h"
#include "testkit/sample.h"

enum { MOST_BY_CHANCE = 4 };

/* Arguments must often agree, as an index does with its axis and its source. So all the guesses
 * for one call draw on the same few numbers. */
typedef struct theme {
  vf_random *r;
  vf_dtype dtype;
  vf_shape shape; /* of self */
  int axis;       /* what the first dim is */
  int64_t size;   /* of that axis */
  int64_t length; /* of an index tensor */
  int count;      /* of a list */
  bool axis_taken;
  bool must_broadcast; /* there are too many tensors for all to fit by chance */
} theme;

static int64_t product(const vf_shape *shape) {
  int64_t numel = 1;
  for (int i = 0; i < shape->rank; i++) numel *= shape->items[i];
  return numel;
}

int64_t vf_guess_size(vf_random *r) {
  static const int64_t sizes[] = {1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 17, 33, 70};
  return sizes[vf_random_below(r, VF_COUNT(sizes))];
}

static void guess_shape(vf_shape *shape, vf_random *r, vf_scale scale) {
  static const int ranks[] = {0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4};
  do {
    shape->rank = ranks[vf_random_below(r, VF_COUNT(ranks))];
    for (int i = 0; i < shape->rank; i++) shape->items[i] = vf_guess_size(r);
  } while (product(shape) > VF_SMALL_SAMPLE || (scale != VF_SCALE_SMALL && shape->rank == 0));
  if (scale == VF_SCALE_SMALL) return;
  const int64_t factor = scale == VF_SCALE_LARGE ? VF_LARGE_SAMPLE / product(shape) + 1 : 0;
  shape->items[vf_random_below(r, shape->rank)] *= factor;
}

static vf_dtype any_dtype(vf_random *r) {
  return (vf_dtype)vf_random_between(r, VF_BOOL, VF_FLOAT64);
}

static vf_dtype guess_dtype(const vf_op *op, vf_random *r) {
  const bool listed = op->kernel_count > 0 && !vf_one_in(r, 3);
  return listed ? op->kernels[vf_random_below(r, op->kernel_count)].dtype : any_dtype(r);
}

/* The theme has its shape already. */
static void choose_theme(theme *t) {
  t->axis = vf_random_below(t->r, t->shape.rank);
  t->size = t->shape.rank > 0 ? t->shape.items[t->axis] : 1;
  t->length = vf_one_in(t->r, 2) ? t->size : vf_random_between(t->r, 1, 4);
  t->count = vf_one_in(t->r, 2) ? t->shape.rank : vf_random_below(t->r, t->shape.rank + 1);
}

/* Whole numbers in [low, high], times `unit`. NaNs are few, or they would hide the rest. */
static vf_status fill(vf_tensor *tensor, vf_random *r, int64_t low, int64_t high, double unit) {
  const int nans = vf_is_float(vf_dtype_of(tensor)) && vf_one_in(r, 8) ? 2 : 0;
  vf_tensor *numbers;
  VF_TRY(vf_empty(&numbers, VF_FLOAT64, vf_sizes(tensor)));
  double *items = vf_data(numbers);
  const int64_t count = vf_numel(numbers);
  for (int64_t i = 0; i < count; i++) items[i] = (double)vf_random_between(r, low, high) * unit;
  for (int i = 0; i < nans && count > 0; i++) items[vf_random_between(r, 0, count - 1)] = NAN;
  const vf_status status = vf_copy_(tensor, numbers);
  vf_release(numbers);
  return status;
}

/* Quarters in [-2, 2] are exact in every float dtype, and so are their sums in any order. Their
 * products stay in range. */
vf_status vf_guess_elements(vf_tensor *tensor, vf_random *r) {
  const vf_kind kind = vf_kind_of(vf_dtype_of(tensor));
  const int64_t low = kind < VF_KIND_SIGNED || vf_one_in(r, 4) ? 0 : -8;
  return fill(tensor, r, low, kind == VF_KIND_BOOL ? 1 : 8, kind == VF_KIND_FLOAT ? 0.25 : 1);
}

/* A parameter with an integer dtype of its own is taken for indices into the axis. */
static vf_status fill_operand(vf_tensor *tensor, theme *t, vf_dtype own) {
  if (own != VF_AUTO && own != VF_BOOL && !vf_is_float(own))
    return fill(tensor, t->r, 0, t->size - 1, 1);
  return vf_guess_elements(tensor, t->r);
}

static vf_status make_tensor(vf_tensor **result, theme *t, vf_dtype own, const vf_shape *shape) {
  VF_TRY(vf_empty(result, own != VF_AUTO ? own : t->dtype, vf_items_of(shape)));
  return fill_operand(*result, t, own);
}

/* The first four shapes may not broadcast with self's. */
static vf_status guess_tensor(const vf_tensor **result, theme *t, vf_dtype own) {
  vf_shape shape = t->shape;
  switch (vf_random_between(t->r, t->must_broadcast ? 4 : 0, 5)) {
  case 0:
  case 1: shape.items[t->axis] = t->length; break;
  case 2:
  case 3: shape = (vf_shape){.rank = 1, .items = {t->length}}; break;
  case 4: shape.items[vf_random_below(t->r, shape.rank)] = 1; break;
  default: break;
  }
  return make_tensor((vf_tensor **)result, t, own, &shape);
}

vf_status vf_check_result_size(vf_ints sizes, const vf_sample *sample) {
  int64_t numel;
  VF_TRY(vf_count_elements(&numel, sizes));
  if (numel <= 8 * vf_numel(vf_largest_in_sample(sample)) + 4096) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "the result is too large for a test");
}

/* An operand that is not per element has one right shape, which the arguments after it may decide.
 * So it is made last, and the plan says what it must be. */
static vf_status fit_operand(vf_sample *sample, int index, theme *t) {
  const vf_param *param = &sample->op->params[index];
  vf_plan plan;
  vf_shape shape = {0};
  (void)vf_plan_sample(&plan, sample);
  const bool per_lane = param->role == VF_PER_LANE, keeps = vf_one_in(t->r, 2);
  if (!per_lane && plan.flatten) shape.items[shape.rank++] = plan.length;
  for (int axis = 0; (per_lane || !plan.flatten) && axis < plan.input.rank; axis++) {
    const int64_t size = plan.input.items[axis];
    if (!vf_has_axis(plan.axes, axis))
      shape.items[shape.rank++] = size;
    else if (!per_lane || keeps)
      shape.items[shape.rank++] = per_lane ? 1 : plan.resized ? plan.length : size;
  }
  vf_release((vf_tensor *)sample->args[index].tensor);
  sample->args[index].tensor = NULL;
  return make_tensor((vf_tensor **)&sample->args[index].tensor, t, param->info.dtype, &shape);
}

/* A tensor kernel's plan leaves the shape of a seed open, so the forward op's plan must say it. */
static vf_status fit_seed(vf_sample *sample, int index, theme *t) {
  const vf_param *param = &sample->op->params[index];
  const vf_request forward = vf_forward_request(
      &(vf_request){.op = sample->op, .self = sample->self, .args = sample->args});
  vf_plan plan;
  vf_shape shape;
  if (!forward.op) return VF_OK;
  VF_TRY(vf_plan_request(&plan, &forward));
  const vf_ints sizes = vf_result_sizes(&plan.results[vf_seeded_result(param)]);
  VF_TRY(vf_check_result_size(sizes, sample));
  VF_TRY(vf_hold_ints(&shape, sizes, param->info.name));
  vf_release((vf_tensor *)sample->args[index].tensor);
  sample->args[index].tensor = NULL;
  return make_tensor((vf_tensor **)&sample->args[index].tensor, t, param->info.dtype, &shape);
}

/* A small whole number, moved into the parameter's range. */
static int64_t guess_integer(theme *t, const vf_param *param) {
  const int64_t value = vf_random_between(t->r, -2, 5), distance = (int64_t)vf_magnitude(value);
  int64_t moved = value;
  if (param->min.kind == VF_SCALAR_INT && value < param->min.integer)
    if (!vf_checked_add(&moved, param->min.integer, distance)) moved = param->min.integer;
  return param->max.kind == VF_SCALAR_INT ? vf_lesser(moved, param->max.integer) : moved;
}

static double bound_or(vf_scalar bound, double otherwise) {
  const double value = bound.kind == VF_SCALAR_INT ? (double)bound.integer : bound.real;
  return bound.kind == VF_SCALAR_NONE || isinf(value) ? otherwise : value;
}

static double guess_real(theme *t, const vf_param *param) {
  const double low = bound_or(param->min, fmin(0, bound_or(param->max, 2) - 2));
  const double high = bound_or(param->max, low + 2);
  return low + (high - low) * vf_random_below(t->r, 9) / 8;
}

/* Lists of integers tend to be shapes, the parts of an axis, or an item for each of some axes. */
static vf_ints guess_ints(int64_t *items, theme *t, const vf_param *param) {
  const int rank = t->shape.rank, style = vf_random_below(t->r, 6);
  int count = 0, order[VF_SAMPLE_LIST];
  if (style == 0) {
    items[count++] = vf_random_between(t->r, 1, 3);
    for (int i = 0; i < rank; i++) items[count++] = t->shape.items[i];
  } else if (style == 1) {
    vf_random_order(t->r, order, rank);
    for (; count < rank; count++) items[count] = t->shape.items[order[count]];
  } else if (style == 2) {
    items[count++] = t->size;
    items[count++] = -1;
  } else if (style == 3) {
    items[count++] = vf_random_between(t->r, 0, t->size);
    items[count++] = t->size - items[0];
  } else {
    while (count < t->count) items[count++] = guess_integer(t, param);
  }
  return vf_ints_of(items, count);
}

static vf_floats guess_floats(double *items, theme *t, const vf_param *param) {
  for (int i = 0; i < t->count; i++) items[i] = guess_real(t, param);
  return vf_floats_of(items, t->count);
}

static vf_axis guess_axis(theme *t, const vf_param *param) {
  const bool themed = !t->axis_taken && param->added_axes == 0;
  t->axis_taken = true;
  return vf_axis_at(themed ? t->axis : vf_random_below(t->r, t->shape.rank + param->added_axes));
}

static vf_axes guess_axes(vf_axis *items, theme *t) {
  int order[VF_SAMPLE_LIST] = {0};
  vf_random_order(t->r, order, t->shape.rank);
  for (int i = 0; i < t->count; i++) items[i] = vf_axis_at(order[i]);
  return vf_axes_of(items, t->count);
}

static const char *guess_text(theme *t, const vf_param_info *info) {
  if (!info->choices) return info->default_text ? info->default_value.text : "text";
  int count = 0;
  while (info->choices[count]) count++;
  return info->choices[vf_random_below(t->r, count)];
}

static vf_value guess_number(theme *t, const vf_param *param) {
  const vf_type type = param->info.type;
  const bool tagged = param->info.optional || type == VF_TYPE_SCALAR;
  if (type == VF_TYPE_BOOL) {
    const bool flag = vf_one_in(t->r, 2);
    return tagged ? (vf_value){.scalar = vf_scalar_bool(flag)} : (vf_value){.boolean = flag};
  }
  if (type == VF_TYPE_FLOAT || (type == VF_TYPE_SCALAR && vf_is_float(t->dtype))) {
    const double real = guess_real(t, param);
    return tagged ? (vf_value){.scalar = vf_scalar_float(real)} : (vf_value){.real = real};
  }
  const int64_t integer = guess_integer(t, param);
  return tagged ? (vf_value){.scalar = vf_scalar_int(integer)} : (vf_value){.integer = integer};
}

static vf_status guess_argument(vf_sample *sample, int index, theme *t) {
  const vf_param *param = &sample->op->params[index];
  const vf_param_info *info = &param->info;
  vf_value *value = &sample->args[index];
  if (info->default_text && vf_one_in(t->r, info->type == VF_TYPE_DTYPE ? 2 : 4)) {
    *value = info->default_value;
    return VF_OK;
  }
  switch (info->type) {
  case VF_TYPE_TENSOR: return guess_tensor(&value->tensor, t, info->dtype);
  case VF_TYPE_STR: value->text = guess_text(t, info); break;
  case VF_TYPE_DTYPE: value->dtype = any_dtype(t->r); break;
  case VF_TYPE_DIM: value->axis = guess_axis(t, param); break;
  case VF_TYPE_DIMS: value->axes = guess_axes(sample->lists[index].axes, t); break;
  case VF_TYPE_INTS: value->ints = guess_ints(sample->lists[index].ints, t, param); break;
  case VF_TYPE_FLOATS: value->floats = guess_floats(sample->lists[index].floats, t, param); break;
  default: *value = guess_number(t, param);
  }
  return VF_OK;
}

static vf_status guess_arguments(vf_sample *sample, theme *t) {
  const vf_op *op = sample->op;
  choose_theme(t);
  t->must_broadcast = op->info.kind != VF_OP_TENSOR && vf_count_operands(op) > MOST_BY_CHANCE;
  VF_TRY(make_tensor(&sample->self, t, op->info.self_dtype, &t->shape));
  for (int i = 0; i < op->info.param_count; i++) VF_TRY(guess_argument(sample, i, t));
  return VF_OK;
}

/* Nothing says which named axis a tensor of labels counts along, so that too is guessed. */
static vf_status fill_bracketed(const vf_tensor *tensor, theme *t, vf_dtype own,
                                const vf_guessed_axes *axes, int count) {
  t->size = axes->lengths[vf_random_below(t->r, count)];
  return fill_operand((vf_tensor *)tensor, t, own);
}

/* The lengths depend on the other arguments, so the tensors get their shapes last. Until then the
 * theme's shape only has the rank that `dim` counts in. */
static vf_status guess_bracketed_call(vf_sample *sample, theme *t, vf_scale scale) {
  const vf_op *op = sample->op;
  vf_guessed_axes axes = {.lengths = {0}};
  vf_guess_axes(&axes, op, t->r);
  while (t->shape.rank <= axes.leading.rank) t->shape.items[t->shape.rank++] = 1;
  VF_TRY(guess_arguments(sample, t));
  VF_TRY(vf_fit_brackets(sample, &axes, scale, t->r));
  VF_TRY(fill_bracketed(sample->self, t, op->info.self_dtype, &axes, op->axes->count));
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param_info *param = &op->params[i].info;
    if (param->type == VF_TYPE_TENSOR && sample->args[i].tensor)
      VF_TRY(fill_bracketed(sample->args[i].tensor, t, param->dtype, &axes, op->axes->count));
  }
  return VF_OK;
}

vf_status vf_guess_call(vf_sample *sample, vf_random *r, vf_scale scale) {
  const vf_op *op = sample->op;
  theme t = {.r = r, .dtype = guess_dtype(op, r)};
  if (vf_has_brackets(op)) return guess_bracketed_call(sample, &t, scale);
  guess_shape(&t.shape, r, scale);
  VF_TRY(guess_arguments(sample, &t));
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_role role = op->params[i].role;
    if (role == VF_PER_ELEMENT || !sample->args[i].tensor) continue;
    if (role == VF_PER_LANE || role == VF_LIKE_RESULT) VF_TRY(fit_operand(sample, i, &t));
    if (role == VF_ANY_SHAPE && op->params[i].seeds) VF_TRY(fit_seed(sample, i, &t));
  }
  return VF_OK;
}

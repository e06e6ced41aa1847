/* The steps of a plan that check one argument, and store it as the kernel gets it. */
#include <inttypes.h>
#include <string.h>

#include "core/text.h"
#include "engine/plan.h"

vf_status vf_check_given(const char *name, bool given) {
  return given ? VF_OK : vf_error(VF_ERR_ARGUMENT, "%s is required, but none was given", name);
}

vf_status vf_check_dtype_argument(vf_dtype dtype) {
  return dtype == VF_AUTO ? VF_OK : vf_check_dtype(dtype);
}

/* ---- Numbers ---- */

static bool at_most(vf_scalar a, vf_scalar b) {
  if (a.kind == VF_SCALAR_NONE || b.kind == VF_SCALAR_NONE) return true;
  if (a.kind == VF_SCALAR_INT && b.kind == VF_SCALAR_INT) return a.integer <= b.integer;
  return vf_scalar_as_double(a) <= vf_scalar_as_double(b);
}

static VF_COLD vf_status refuse_range(const char *name, vf_scalar value, vf_scalar min,
                                      vf_scalar max) {
  const vf_shown shown = vf_show_scalar(value);
  if (min.kind != VF_SCALAR_NONE && max.kind != VF_SCALAR_NONE)
    return vf_error(VF_ERR_ARGUMENT, "%s is %s, but must be in [%s, %s]", name, shown.text,
                    vf_show_scalar(min).text, vf_show_scalar(max).text);
  const bool lower = min.kind != VF_SCALAR_NONE;
  return vf_error(VF_ERR_ARGUMENT, "%s is %s, but must be at %s %s", name, shown.text,
                  lower ? "least" : "most", vf_show_scalar(lower ? min : max).text);
}

vf_status vf_check_range(const char *name, vf_scalar value, vf_scalar min, vf_scalar max) {
  if (at_most(min, value) && at_most(value, max)) return VF_OK;
  return refuse_range(name, value, min, max);
}

vf_status vf_take_scalar(vf_value *value, const char *name, vf_scalar given, vf_type type) {
  value->scalar = given;
  if ((unsigned)given.kind > VF_SCALAR_FLOAT)
    return vf_error(VF_ERR_ARGUMENT, "%s is not a valid vf_scalar", name);
  if (given.kind == VF_SCALAR_NONE || type == VF_TYPE_SCALAR) return VF_OK;
  if (given.kind == VF_SCALAR_INT && type == VF_TYPE_INT) return VF_OK;
  if (type != VF_TYPE_FLOAT && given.kind > VF_SCALAR_INT)
    return vf_error(VF_ERR_ARGUMENT, "%s is %s, but must be a signed 64-bit integer", name,
                    vf_show_scalar(given).text);
  value->scalar = type == VF_TYPE_FLOAT ? vf_scalar_float(vf_scalar_as_double(given))
                  : type == VF_TYPE_INT ? vf_scalar_int(given.integer)
                                        : vf_scalar_bool(given.integer);
  return VF_OK;
}

vf_status vf_check_ints(const char *name, vf_ints list, vf_scalar min, vf_scalar max) {
  if (list.count != -1) VF_TRY(vf_check_list(name, list.items, list.count));
  const bool bounded = min.kind != VF_SCALAR_NONE || max.kind != VF_SCALAR_NONE;
  for (int64_t i = 0; bounded && i < list.count; i++)
    VF_TRY(vf_check_range(name, vf_scalar_int(list.items[i]), min, max));
  return VF_OK;
}

vf_status vf_check_floats(const char *name, vf_floats list, vf_scalar min, vf_scalar max) {
  if (list.count != -1) VF_TRY(vf_check_list(name, list.items, list.count));
  for (int64_t i = 0; i < list.count; i++)
    VF_TRY(vf_check_range(name, vf_scalar_float(list.items[i]), min, max));
  return VF_OK;
}

/* ---- Text ---- */

vf_status vf_take_choice(vf_value *value, const char *name, const char *given,
                         const char *const *choices) {
  value->integer = -1;
  if (!given) return VF_OK;
  for (value->integer = 0; choices[value->integer]; value->integer++)
    if (strcmp(given, choices[value->integer]) == 0) return VF_OK;
  vf_shown known;
  vf_text text = vf_text_in(known.text, sizeof known.text);
  for (int i = 0; choices[i]; i++) vf_text_add(&text, "%s\"%s\"", i ? ", " : "", choices[i]);
  return vf_error(VF_ERR_ARGUMENT, "%s is \"%.64s\", but must be one of %s", name, given,
                  known.text);
}

/* ---- Axes ---- */

/* A name or a dim gets this far only if no tensor of the call has any. */
static VF_COLD vf_status refuse_axis(const char *name, vf_axis axis) {
  if (axis.kind == VF_AXIS_NAME && axis.name)
    return vf_error(VF_ERR_NAME, "%s is \"%.64s\", but the tensor has no names", name, axis.name);
  if (axis.kind == VF_AXIS_DIM && axis.dim)
    return vf_error(VF_ERR_DIM_MISMATCH, "%s is a dim, but the tensor is bound to none", name);
  return vf_error(VF_ERR_AXIS, "%s must be one axis here, but is %s", name,
                  axis.kind == VF_AXIS_FLATTEN ? "None (VF_FLATTEN)" : "not a position");
}

vf_status vf_take_dim(vf_value *value, const char *name, vf_axis dim, int rank) {
  if (dim.kind != VF_AXIS_POSITION) return refuse_axis(name, dim);
  return vf_wrap_axis(&value->integer, dim.position, rank, name);
}

vf_status vf_take_optional_dim(vf_value *value, const char *name, vf_axis dim, int rank) {
  vf_value position = {0};
  value->scalar = VF_NONE;
  if (dim.kind == VF_AXIS_FLATTEN) return VF_OK;
  VF_TRY(vf_take_dim(&position, name, dim, rank));
  value->scalar = vf_scalar_int(position.integer);
  return VF_OK;
}

static inline vf_status take_dims(vf_value *value, vf_shape *list, vf_axis_set *set,
                                  const char *name, vf_axes dims, int rank, bool allow_repeats) {
  const bool all = dims.count == -1;
  if (!all) VF_TRY(vf_check_list(name, dims.items, dims.count));
  if (dims.count > VF_MAX_RANK || rank > VF_MAX_RANK)
    return vf_error(VF_ERR_AXIS, "%s goes beyond the limit of %d axes", name, VF_MAX_RANK);
  list->rank = all ? rank : (int)dims.count;
  for (int i = 0; i < list->rank; i++) {
    if (!all && dims.items[i].kind != VF_AXIS_POSITION) return refuse_axis(name, dims.items[i]);
    list->items[i] = all ? i : dims.items[i].position;
  }
  VF_TRY(vf_wrap_axes(list, set, rank, allow_repeats, name));
  value->ints = vf_items_of(list);
  return VF_OK;
}

vf_status vf_take_dims(vf_value *value, vf_shape *list, const char *name, vf_axes dims, int rank,
                       bool allow_repeats) {
  vf_axis_set set;
  return take_dims(value, list, &set, name, dims, rank, allow_repeats);
}

static void measure_lane(vf_plan *plan) {
  int64_t n = 1;
  for (int axis = 0; axis < plan->input.rank; axis++)
    if (vf_has_axis(plan->axes, axis)) n *= plan->input.items[axis];
  plan->length = plan->n = n;
}

vf_status vf_plan_single_dim(vf_plan *plan, vf_value *value, vf_axis dim) {
  const int rank = plan->input.rank;
  plan->flatten = dim.kind == VF_AXIS_FLATTEN;
  value->integer = 0;
  if (!plan->flatten) VF_TRY(vf_take_dim(value, "dim", dim, rank));
  plan->axes = plan->flatten || rank == 0 ? vf_all_axes(rank) : (vf_axis_set)1 << value->integer;
  measure_lane(plan);
  return VF_OK;
}

vf_status vf_plan_dims(vf_plan *plan, vf_value *value, vf_shape *list, vf_axes dim) {
  VF_TRY(take_dims(value, list, &plan->axes, "dim", dim, plan->input.rank, false));
  measure_lane(plan);
  return VF_OK;
}

#include "engine/arguments.h"

#include <inttypes.h>
#include <string.h>

#include "core/dtype.h"
#include "core/error.h"
#include "core/tensor/scalar.h"
#include "core/text.h"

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

static inline vf_status check_range(const vf_param *param, vf_scalar value) {
  if (param->min.kind == VF_SCALAR_NONE && param->max.kind == VF_SCALAR_NONE) return VF_OK;
  if (at_most(param->min, value) && at_most(value, param->max)) return VF_OK;
  return refuse_range(param->info.name, value, param->min, param->max);
}

static vf_status refuse_absent(const vf_param *param) {
  if (param->info.optional) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "%s is required, but none was given", param->info.name);
}

/* An optional int, float or bool reaches the kernel as that kind or as VF_NONE. */
static vf_status resolve_scalar(vf_scalar *value, const vf_param *param) {
  const vf_type type = param->info.type;
  if (value->kind == VF_SCALAR_NONE) return refuse_absent(param);
  if ((unsigned)value->kind > VF_SCALAR_FLOAT)
    return vf_error(VF_ERR_ARGUMENT, "%s is not a valid vf_scalar", param->info.name);
  if (type == VF_TYPE_FLOAT) {
    *value = vf_scalar_float(vf_scalar_as_double(*value));
  } else if (type != VF_TYPE_SCALAR) {
    if (value->kind > VF_SCALAR_INT)
      return vf_error(VF_ERR_ARGUMENT, "%s is %s, but must be a signed 64-bit integer",
                      param->info.name, vf_show_scalar(*value).text);
    *value = type == VF_TYPE_INT ? vf_scalar_int(value->integer) : vf_scalar_bool(value->integer);
  }
  return check_range(param, *value);
}

/* An optional choice that is absent resolves to -1. */
static VF_NOINLINE vf_status resolve_choice(vf_value *value, const vf_param *param) {
  const char *const *choices = param->info.choices;
  const char *given = value->text;
  value->integer = -1;
  if (!given) return refuse_absent(param);
  for (value->integer = 0; choices[value->integer]; value->integer++)
    if (strcmp(given, choices[value->integer]) == 0) return VF_OK;
  vf_shown known;
  vf_text text = vf_text_in(known.text, sizeof known.text);
  for (int i = 0; choices[i]; i++) vf_text_add(&text, "%s\"%s\"", i ? ", " : "", choices[i]);
  return vf_error(VF_ERR_ARGUMENT, "%s is \"%.64s\", but must be one of %s", param->info.name,
                  given, known.text);
}

static vf_status check_list(const vf_param *param, const void *items, int64_t count) {
  if (count == -1) return refuse_absent(param);
  return vf_check_list(param->info.name, items, count);
}

static vf_status check_ints(const vf_param *param, vf_ints list) {
  VF_TRY(check_list(param, list.items, list.count));
  for (int64_t i = 0; i < list.count; i++) VF_TRY(check_range(param, vf_scalar_int(list.items[i])));
  return VF_OK;
}

/* A name or a dim gets this far only if no tensor of the call has any. */
static VF_COLD vf_status refuse_axis(const vf_param *param, vf_axis axis) {
  if (axis.kind == VF_AXIS_NAME && axis.name)
    return vf_error(VF_ERR_NAME, "%s is \"%.64s\", but the tensor has no names", param->info.name,
                    axis.name);
  if (axis.kind == VF_AXIS_DIM && axis.dim)
    return vf_error(VF_ERR_DIM_MISMATCH, "%s is a dim, but the tensor is bound to none",
                    param->info.name);
  return vf_error(VF_ERR_AXIS, "%s must be one axis here, but is %s", param->info.name,
                  axis.kind == VF_AXIS_FLATTEN ? "None (VF_FLATTEN)" : "not a position");
}

static inline vf_status resolve_axis(vf_arguments *resolved, vf_value *value, vf_axis axis,
                                     const vf_param *param, int rank) {
  const bool own = param->role == VF_ROLE_AXES;
  if (axis.kind == VF_AXIS_FLATTEN && own) {
    resolved->flatten = true;
    resolved->axes = vf_all_axes(rank);
    value->integer = 0;
    return VF_OK;
  }
  if (axis.kind == VF_AXIS_FLATTEN && param->info.optional) {
    value->scalar = VF_NONE;
    return VF_OK;
  }
  if (axis.kind != VF_AXIS_POSITION) return refuse_axis(param, axis);
  int64_t position;
  VF_TRY(vf_wrap_axis(&position, axis.position, rank + param->added_axes, param->info.name));
  if (own && rank > 0) resolved->axes = (vf_axis_set)1 << position;
  if (param->info.optional && !own)
    value->scalar = vf_scalar_int(position);
  else
    value->integer = position;
  return VF_OK;
}

static VF_NOINLINE vf_status resolve_axes(vf_arguments *resolved, vf_value *value, vf_shape *list,
                                          const vf_param *param, int rank) {
  const vf_axes axes = value->axes;
  const bool all = axes.count == -1;
  rank += param->added_axes;
  if (!all) VF_TRY(check_list(param, axes.items, axes.count));
  if (axes.count > VF_MAX_RANK || rank > VF_MAX_RANK)
    return vf_error(VF_ERR_AXIS, "%s goes beyond the limit of %d axes", param->info.name,
                    VF_MAX_RANK);
  list->rank = all ? rank : (int)axes.count;
  for (int i = 0; i < list->rank; i++) {
    if (!all && axes.items[i].kind != VF_AXIS_POSITION) return refuse_axis(param, axes.items[i]);
    list->items[i] = all ? i : axes.items[i].position;
  }
  vf_axis_set set;
  VF_TRY(vf_wrap_axes(list, &set, rank, param->repeats, param->info.name));
  if (param->role == VF_ROLE_AXES) resolved->axes = set;
  value->ints = vf_items_of(list);
  return VF_OK;
}

static VF_NOINLINE vf_status resolve_plain(vf_value *value, const vf_param *param) {
  const bool optional = param->info.optional;
  switch (param->info.type) {
  case VF_TYPE_INT:
    return optional ? resolve_scalar(&value->scalar, param)
                    : check_range(param, vf_scalar_int(value->integer));
  case VF_TYPE_FLOAT:
    return optional ? resolve_scalar(&value->scalar, param)
                    : check_range(param, vf_scalar_float(value->real));
  case VF_TYPE_BOOL: return optional ? resolve_scalar(&value->scalar, param) : VF_OK;
  case VF_TYPE_SCALAR: return resolve_scalar(&value->scalar, param);
  case VF_TYPE_STR:
    if (param->info.choices) return resolve_choice(value, param);
    return value->text ? VF_OK : refuse_absent(param);
  case VF_TYPE_DTYPE:
    return value->dtype == VF_AUTO ? refuse_absent(param) : vf_check_dtype(value->dtype);
  case VF_TYPE_TENSOR: return value->tensor ? VF_OK : refuse_absent(param);
  default: return check_ints(param, value->ints);
  }
}

/* Most arguments are numbers that have no range, and reach the kernel as they are. */
static inline bool needs_nothing(const vf_value *value, const vf_param *param) {
  if (param->min.kind != VF_SCALAR_NONE || param->max.kind != VF_SCALAR_NONE) return false;
  if (!param->info.optional) return param->info.type <= VF_TYPE_BOOL;
  if (param->info.type == VF_TYPE_DTYPE) return value->dtype == VF_AUTO;
  return param->info.type == VF_TYPE_INT &&
         (value->scalar.kind == VF_SCALAR_INT || value->scalar.kind == VF_SCALAR_NONE);
}

vf_status vf_resolve_arguments(vf_arguments *resolved, const vf_op *op, const vf_value *given,
                               int rank) {
  vf_shape *list = resolved->lists;
  vf_value *value = resolved->values;
  resolved->axes = 0;
  resolved->flatten = resolved->keepdim = false;
  resolved->dtype = VF_AUTO;
  for (int i = 0, count = op->info.param_count; i < count; i++, value++) {
    const vf_param *param = &op->params[i];
    if (param->info.type == VF_TYPE_DIM) {
      VF_TRY(resolve_axis(resolved, value, given[i].axis, param, rank));
      continue;
    }
    *value = given[i];
    if (param->info.type == VF_TYPE_DIMS)
      VF_TRY(resolve_axes(resolved, value, list++, param, rank));
    else if (!needs_nothing(&given[i], param))
      VF_TRY(resolve_plain(value, param));
    if (param->role == VF_ROLE_KEEPDIM) resolved->keepdim = given[i].boolean;
    if (param->role == VF_ROLE_DTYPE) resolved->dtype = given[i].dtype;
  }
  return VF_OK;
}

vf_status vf_check_against_size(const vf_arguments *resolved, const vf_op *op, int64_t size) {
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_param *param = &op->params[i];
    if (param->max_is_size && resolved->values[i].integer > size)
      return vf_error(VF_ERR_ARGUMENT,
                      "%s is %" PRId64 ", but must be at most the axis's size, %" PRId64,
                      param->info.name, resolved->values[i].integer, size);
  }
  return VF_OK;
}

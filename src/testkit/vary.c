#include "testkit/vary.h"

#include <viewfold/engine.h>
#include <viewfold/names.h>

#include "core/dtype.h"
#include "core/tensor/tensor.h"
#include "testkit/guess.h"

/* Gives the strides and the offset, and returns the length of the storage that they need. */
static int64_t scatter_geometry(vf_geometry *g, vf_random *r) {
  int order[VF_MAX_RANK], gaps = 2;
  int64_t span = 1;
  vf_random_order(r, order, g->rank);
  g->offset = vf_random_below(r, 3);
  for (int i = 0; i < g->rank; i++) {
    const int axis = order[i];
    const int64_t size = vf_greater(g->sizes[axis], 1);
    if (vf_one_in(r, 3) && gaps-- > 0) span *= 2;
    const bool backwards = vf_one_in(r, 4);
    g->strides[axis] = backwards ? -span : span;
    if (backwards) g->offset += (size - 1) * span;
    span *= size;
  }
  return span + 2;
}

vf_status vf_noise_like(vf_tensor **result, const vf_tensor *tensor, vf_random *r) {
  vf_geometry g;
  vf_geometry_of(&g, tensor);
  const int64_t length = scatter_geometry(&g, r);
  vf_tensor *storage;
  VF_TRY(vf_empty(&storage, tensor->dtype, VF_INTS(length)));
  vf_status status = vf_guess_elements(storage, r);
  if (status == VF_OK) status = vf_view_of(result, storage, &g);
  vf_release(storage);
  return status;
}

vf_status vf_scatter_strides(vf_tensor **result, const vf_tensor *tensor, void *r) {
  vf_tensor *scattered;
  VF_TRY(vf_noise_like(&scattered, tensor, r));
  const vf_status status = vf_copy_(scattered, tensor);
  if (status == VF_OK)
    *result = scattered;
  else
    vf_release(scattered);
  return status;
}

vf_status vf_make_inexact(vf_tensor **result, const vf_tensor *tensor, void *r) {
  if (!vf_is_float(tensor->dtype)) return vf_clone(result, tensor);
  vf_tensor *numbers;
  VF_TRY(vf_empty(&numbers, VF_FLOAT64, vf_sizes(tensor)));
  vf_status status = vf_copy_(numbers, tensor);
  double *items = vf_data(numbers);
  for (int64_t i = 0; i < numbers->numel && status == VF_OK; i++)
    items[i] *= 1 - vf_random_unit(r) / 4;
  if (status == VF_OK) status = vf_cast(result, numbers, tensor->dtype);
  vf_release(numbers);
  return status;
}

static const char *const names[VF_SAMPLE_LIST] = {"a", "b", "c", "d", "e", "f"};

static vf_axis respell(vf_axis axis, int rank, bool named, vf_random *r) {
  if (axis.kind != VF_AXIS_POSITION) return axis;
  const int64_t count = vf_greater(rank, 1), position = (axis.position + count) % count;
  if (named && rank > 0 && vf_one_in(r, 2)) return vf_axis_named(names[position]);
  return vf_axis_at(axis.position < 0 ? position : position - count);
}

static vf_axes respell_list(vf_axis *items, vf_axes axes, int rank, bool named, vf_random *r) {
  const int64_t count = axes.count < 0 ? rank : axes.count;
  if (count > VF_SAMPLE_LIST) return axes;
  for (int i = 0; i < count; i++)
    items[i] = respell(axes.count < 0 ? vf_axis_at(i) : axes.items[i], rank, named, r);
  return vf_axes_of(items, count);
}

/* The rank that axes count in: self's, unless the op broadcasts it against a larger tensor, or self
 * has brackets without an entry for `dim`. */
static VF_NOINLINE int counted_rank(const vf_sample *sample) {
  vf_plan plan;
  const bool is_planned =
      sample->op->info.kind != VF_OP_VIEW && vf_plan_sample(&plan, sample) == VF_OK;
  return is_planned ? plan.input.rank : sample->self->rank;
}

vf_status vf_respell_axes(vf_sample *copy, const vf_sample *sample, vf_random *r) {
  const int rank = counted_rank(sample);
  const bool named = rank == sample->self->rank && vf_one_in(r, 2);
  vf_tensor *self = NULL;
  VF_TRY(vf_rename(&self, sample->self, named ? vf_names_of(names, rank) : VF_NO_NAMES));
  vf_sample renamed = *sample;
  renamed.self = self;
  const vf_status status = vf_copy_sample(copy, &renamed, NULL, NULL);
  vf_release(self);
  for (int i = 0; i < sample->op->info.param_count && status == VF_OK; i++) {
    const vf_param *param = &sample->op->params[i];
    const int axes = rank + param->added_axes;
    vf_value *value = &copy->args[i];
    if (param->info.type == VF_TYPE_DIM)
      value->axis = respell(value->axis, axes, named && axes == rank, r);
    else if (param->info.type == VF_TYPE_DIMS)
      value->axes = respell_list(copy->lists[i].axes, value->axes, axes, named && axes == rank, r);
  }
  return status;
}

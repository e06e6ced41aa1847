/* Indexing, and assignment through an index. */
#include <inttypes.h>

#include "api/gather.h"
#include "api/mask.h"
#include "core/axes/axes.h"
#include "core/error.h"
#include "labels/dim_list.h"

typedef struct indexing {
  vf_draft draft;
  int axis;     /* of the draft, to which the next subscript applies */
  int position; /* the same axis, as the caller counts it */
  int spare;    /* the axes that are left to the ellipsis, or to a dim list without a length */
  vf_picks picks;
  vf_size_log size_log;
  vf_dim_list *sized_list;
} indexing;

static bool is_mask(const vf_tensor *tensor) { return tensor && tensor->dtype == VF_BOOL; }

/* The axes that a subscript takes; VF_UNSIZED if it takes those that the others leave. */
static int64_t axes_taken(const vf_subscript *subscript) {
  switch (subscript->kind) {
  case VF_SUBSCRIPT_ELLIPSIS: return VF_UNSIZED;
  case VF_SUBSCRIPT_LIST: return vf_dim_list_dims(subscript->list).count;
  case VF_SUBSCRIPT_INSERT: return 0;
  case VF_SUBSCRIPT_TENSOR: return is_mask(subscript->tensor) ? vf_rank(subscript->tensor) : 1;
  default: return 1;
  }
}

static vf_status count_spare_axes(int *spare, vf_subscripts at, int rank) {
  int64_t taken = 0, open = 0;
  VF_TRY(vf_check_list("the index", at.items, at.count));
  for (int64_t i = 0; i < at.count; i++) {
    const int64_t count = axes_taken(&at.items[i]);
    open += count == VF_UNSIZED;
    taken += vf_greater(count, 0);
  }
  if (open > 1)
    return vf_error(VF_ERR_INDEX,
                    "an index may hold one ellipsis or dim list without a length, but has %" PRId64,
                    open);
  if (taken > rank)
    return vf_error(VF_ERR_INDEX,
                    "the index is for %" PRId64 " axes, but the tensor's positional rank is %d",
                    taken, rank);
  *spare = rank - (int)taken;
  return VF_OK;
}

static vf_status apply_integer(indexing *x, int64_t index) {
  const int64_t size = x->draft.tensor->sizes[x->axis];
  if (index >= -size && index < size) return vf_draft_select(&x->draft, x->axis, index);
  return vf_error(VF_ERR_INDEX, "%" PRId64 " is out of range for axis %d of size %" PRId64, index,
                  x->position, size);
}

/* Sizes the one dim of a group that may have no size, and checks the product. */
static vf_status size_group(vf_size_log *size_log, vf_dims group, int64_t size) {
  vf_dim *unknown = NULL;
  int64_t known = 1;
  for (int64_t i = 0; i < group.count; i++) {
    vf_dim *dim = group.items[i];
    if (dim->size == VF_UNSIZED && unknown)
      return vf_error(VF_ERR_DIM_BIND, "a group can infer one size, but %.64s and %.64s have none",
                      unknown->name, dim->name);
    if (dim->size == VF_UNSIZED)
      unknown = dim;
    else if (!vf_checked_mul(&known, known, dim->size))
      return vf_error(VF_ERR_DIM_BIND, "a group's sizes multiply to more than 2^63 - 1");
  }
  if (unknown && known > 0 && size % known == 0)
    return vf_bind_size(size_log, unknown, size / known);
  if (!unknown && known == size) return VF_OK;
  return vf_error(VF_ERR_DIM_BIND,
                  "an axis of size %" PRId64 " cannot be split among dims whose %ssizes multiply "
                  "to %" PRId64,
                  size, unknown ? "known " : "", known);
}

static vf_status bind_each(indexing *x, vf_dims dims) {
  for (int64_t i = 0; i < dims.count; i++)
    VF_TRY(vf_draft_bind(&x->draft, &x->size_log, x->axis++, dims.items[i]));
  return VF_OK;
}

static vf_status apply_group(indexing *x, vf_dims group) {
  int64_t sizes[VF_MAX_RANK];
  VF_TRY(vf_check_dims(group, "group"));
  if (group.count > VF_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "a group has more than %d dims", VF_MAX_RANK);
  VF_TRY(size_group(&x->size_log, group, x->draft.tensor->sizes[x->axis]));
  for (int64_t i = 0; i < group.count; i++) sizes[i] = group.items[i]->size;
  VF_TRY(vf_draft_reshape(&x->draft, x->axis, 1, vf_ints_of(sizes, group.count)));
  return bind_each(x, group);
}

static vf_status apply_list(indexing *x, vf_dim_list *list) {
  if (!list) return vf_error(VF_ERR_ARGUMENT, "a dim list is NULL");
  if (vf_dim_list_dims(list).count == VF_UNSIZED) {
    VF_TRY(vf_dim_list_set_length(list, x->spare));
    x->sized_list = list;
  }
  return bind_each(x, vf_dim_list_dims(list));
}

static vf_status apply_tensor(indexing *x, const vf_tensor *indices) {
  if (!indices) return vf_error(VF_ERR_ARGUMENT, "a tensor subscript is NULL");
  if (is_mask(indices))
    return vf_pick_by_mask(&x->picks, &x->draft, &x->axis, x->position, indices);
  vf_add_pick(&x->picks, x->axis++, indices);
  return VF_OK;
}

static vf_status apply(indexing *x, const vf_subscript *subscript) {
  switch (subscript->kind) {
  case VF_SUBSCRIPT_INTEGER: return apply_integer(x, subscript->integer);
  case VF_SUBSCRIPT_SLICE: return vf_draft_slice(&x->draft, x->axis++, subscript->slice);
  case VF_SUBSCRIPT_ELLIPSIS: x->axis += x->spare; return VF_OK;
  case VF_SUBSCRIPT_INSERT: return vf_draft_insert(&x->draft, x->axis++, 1, VF_NO_LABEL);
  case VF_SUBSCRIPT_DIM: return bind_each(x, vf_dims_of(&subscript->dim, 1));
  case VF_SUBSCRIPT_GROUP: return apply_group(x, subscript->group);
  case VF_SUBSCRIPT_LIST: return apply_list(x, subscript->list);
  case VF_SUBSCRIPT_TENSOR: return apply_tensor(x, subscript->tensor);
  }
  return vf_error(VF_ERR_ARGUMENT, "%d is no kind of subscript", (int)subscript->kind);
}

/* Applies every subscript that makes a view, and notes the others in `picks`. */
static vf_status start_indexing(indexing *x, const vf_tensor *self, vf_subscripts at) {
  x->axis = self->bound;
  x->position = x->picks.count = 0;
  x->size_log.last = NULL;
  x->sized_list = NULL;
  VF_TRY(vf_start_draft(&x->draft, self));
  VF_TRY(count_spare_axes(&x->spare, at, vf_rank(self)));
  for (int64_t i = 0; i < at.count; i++) {
    const int64_t taken = axes_taken(&at.items[i]);
    VF_TRY(apply(x, &at.items[i]));
    x->position += taken == VF_UNSIZED ? x->spare : (int)taken;
  }
  return VF_OK;
}

static vf_status end_indexing(indexing *x, vf_status status) {
  vf_drop_picks(&x->picks);
  vf_undo_sizes_on_failure(&x->size_log, status);
  if (status != VF_OK) vf_reset_dim_list(x->sized_list);
  return status;
}

vf_status vf_index(vf_tensor **result, const vf_tensor *self, vf_subscripts at) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  indexing x;
  vf_status status = start_indexing(&x, self, at);
  if (status == VF_OK && x.picks.count > 0) status = vf_gather_picks(&x.draft, &x.picks);
  return vf_blame("index", end_indexing(&x, vf_finish_draft(result, &x.draft, status)));
}

vf_status vf_assign_(vf_tensor *self, vf_subscripts at, const vf_tensor *values) {
  VF_REQUIRE(self);
  VF_REQUIRE(values);
  indexing x;
  vf_tensor *target = NULL;
  vf_status status = start_indexing(&x, self, at);
  if (status == VF_OK && x.picks.count > 0) {
    status = vf_scatter_picks(&x.draft, &x.picks, values);
    vf_drop_draft(&x.draft);
  } else {
    status = vf_finish_draft(&target, &x.draft, status);
    if (status == VF_OK) status = vf_assign_values(target, values);
    vf_release(target);
  }
  return vf_blame("assign_", end_indexing(&x, status));
}

vf_status vf_bind(vf_tensor **result, const vf_tensor *self, vf_dims dims) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  VF_TRY(vf_blame("bind", vf_check_dims(dims, "dims")));
  if (dims.count > vf_rank(self))
    return vf_error(VF_ERR_INDEX,
                    "bind: there are %" PRId64 " dims, but the tensor's positional rank is %d",
                    dims.count, vf_rank(self));
  vf_subscript at[VF_MAX_RANK];
  for (int64_t i = 0; i < dims.count; i++) at[i] = vf_subscript_dim(dims.items[i]);
  return vf_index(result, self, vf_subscripts_of(at, dims.count));
}

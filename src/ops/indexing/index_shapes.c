/* The shape functions of the ops that take an index. They refuse all that needs no data. */
#include <inttypes.h>
#include <viewfold/indexing_kernels.h>

#include "indexing/alpha.h"
#include "indexing/parts.h"

static vf_status check_list(vf_call *call, const vf_tensor *index) {
  if (vf_rank(index) <= 1) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "index has %d axes, but may have at most 1", vf_rank(index));
}

static vf_status check_rank(vf_call *call, const char *name, const vf_tensor *tensor,
                            const vf_tensor *self) {
  if (vf_axis_count(tensor) == vf_axis_count(self)) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "%s has %d axes, but must have as many as self, %d", name,
                 vf_rank(tensor), vf_rank(self));
}

/* `source` holds one slice of self per entry. */
static vf_status check_slices(vf_call *call, const vf_tensor *self, int64_t dim,
                              const vf_tensor *index, const vf_tensor *source) {
  VF_TRY(check_list(call, index));
  VF_TRY(check_rank(call, "source", source, self));
  for (int axis = 0; axis < vf_axis_count(self); axis++) {
    const int64_t wanted = axis == dim ? vf_numel(index) : vf_size(self, axis);
    if (vf_size(source, axis) != wanted)
      return vf_fail(call, VF_ERR_SHAPE,
                     "source has size %" PRId64 " on axis %d, but must have that of %s, %" PRId64,
                     vf_size(source, axis), axis, axis == dim ? "index" : "self", wanted);
  }
  return VF_OK;
}

static vf_status check_within(vf_call *call, const vf_tensor *index, const char *name,
                              const vf_tensor *tensor, int64_t free_axis) {
  for (int axis = 0; axis < vf_axis_count(index); axis++)
    if (axis != free_axis && vf_size(index, axis) > vf_size(tensor, axis))
      return vf_fail(call, VF_ERR_SHAPE,
                     "index has size %" PRId64 " on axis %d, but %s has only %" PRId64,
                     vf_size(index, axis), axis, name, vf_size(tensor, axis));
  return VF_OK;
}

/* `src` may be NULL. An index without entries names nothing, whatever its shape. */
static vf_status check_elements(vf_call *call, const vf_tensor *self, int64_t dim,
                                const vf_tensor *index, const vf_tensor *src) {
  if (vf_numel(index) == 0) return VF_OK;
  VF_TRY(check_rank(call, "index", index, self));
  VF_TRY(check_within(call, index, "self", self, dim));
  if (!src) return VF_OK;
  VF_TRY(check_rank(call, "src", src, self));
  return check_within(call, index, "src", src, -1);
}

vf_status vf_index_select_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                                const vf_tensor *index) {
  VF_TRY(check_list(call, index));
  if (vf_rank(self) == 0 && vf_numel(index) != 1)
    return vf_fail(call, VF_ERR_SHAPE, "index has %" PRId64 " entries, but a 0-d self takes one",
                   vf_numel(index));
  g->sizes[dim] = vf_numel(index);
  return VF_OK;
}

vf_status vf_gather_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                          const vf_tensor *index) {
  VF_TRY(check_elements(call, self, dim, index, NULL));
  const bool aligned = vf_rank(index) == g->rank;
  g->rank = vf_rank(index);
  for (int axis = 0; axis < g->rank; axis++) {
    g->sizes[axis] = vf_size(index, axis);
    if (!aligned) g->origin[axis] = VF_NEW_AXIS;
  }
  return VF_OK;
}

vf_status vf_index_add_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                             const vf_tensor *index, const vf_tensor *source, vf_scalar alpha) {
  (void)g;
  VF_TRY(check_slices(call, self, dim, index, source));
  return vf_fit_alpha(call, &alpha, vf_dtype_of(self));
}

vf_status vf_index_copy_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                              const vf_tensor *index, const vf_tensor *source) {
  (void)g;
  return check_slices(call, self, dim, index, source);
}

vf_status vf_index_fill_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                              const vf_tensor *index, vf_scalar value) {
  (void)g, (void)dim;
  VF_TRY(check_list(call, index));
  vf_part number;
  int64_t element;
  return vf_borrow_number(&number, &element, vf_dtype_of(self), value);
}

vf_status vf_scatter_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                           const vf_tensor *index, const vf_tensor *src) {
  (void)g;
  return check_elements(call, self, dim, index, src);
}

vf_status vf_scatter_add_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                               const vf_tensor *index, const vf_tensor *src) {
  return vf_scatter_shape(call, g, self, dim, index, src);
}

vf_status vf_scatter_reduce_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t dim,
                                  const vf_tensor *index, const vf_tensor *src, int64_t reduce,
                                  bool include_self) {
  (void)reduce, (void)include_self;
  return vf_scatter_shape(call, g, self, dim, index, src);
}

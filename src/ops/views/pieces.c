/* Views that cut an axis into a list of pieces. */
#include <inttypes.h>
#include <viewfold/views_kernels.h>

#include "integers.h"

static vf_status check_has_axes(vf_call *call, const vf_geometry *g) {
  return g->rank > 0 ? VF_OK : vf_fail(call, VF_ERR_AXIS, "a tensor of rank 0 has no axis to cut");
}

vf_status vf_unbind_count(vf_call *call, int64_t *count, const vf_geometry *g, int64_t dim) {
  *count = g->sizes[dim];
  return check_has_axes(call, g);
}

vf_status vf_unbind_geometry(vf_call *call, vf_geometry *g, int64_t piece, int64_t dim) {
  return vf_geometry_select(call, g, dim, piece);
}

/* An empty axis is one empty piece. */
vf_status vf_split_count(vf_call *call, int64_t *count, const vf_geometry *g, int64_t split_size,
                         int64_t dim) {
  const int64_t size = g->sizes[dim];
  if (split_size == 0 && size > 0)
    return vf_fail(call, VF_ERR_ARGUMENT,
                   "split_size is 0, but must be positive for an axis of size %" PRId64, size);
  *count = size == 0 ? 1 : divide_up(size, split_size);
  return check_has_axes(call, g);
}

vf_status vf_split_geometry(vf_call *call, vf_geometry *g, int64_t piece, int64_t split_size,
                            int64_t dim) {
  const int64_t start = piece * split_size;
  return vf_geometry_slice(call, g, dim, start, min64(split_size, g->sizes[dim] - start), 1);
}

/* An empty axis gives as many empty chunks as were asked for. */
vf_status vf_chunk_count(vf_call *call, int64_t *count, const vf_geometry *g, int64_t chunks,
                         int64_t dim) {
  const int64_t size = g->sizes[dim];
  *count = size == 0 ? chunks : divide_up(size, divide_up(size, chunks));
  return check_has_axes(call, g);
}

vf_status vf_chunk_geometry(vf_call *call, vf_geometry *g, int64_t piece, int64_t chunks,
                            int64_t dim) {
  return vf_split_geometry(call, g, piece, divide_up(g->sizes[dim], chunks), dim);
}

/* -1 if it overflows. */
static int64_t sum_of_first(vf_ints sizes, int64_t count) {
  int64_t total = 0;
  for (int64_t i = 0; i < count; i++)
    if (!vf_checked_add(&total, total, sizes.items[i])) return -1;
  return total;
}

vf_status vf_split_with_sizes_count(vf_call *call, int64_t *count, const vf_geometry *g,
                                    vf_ints split_sizes, int64_t dim) {
  VF_TRY(check_has_axes(call, g));
  *count = split_sizes.count;
  if (sum_of_first(split_sizes, *count) == g->sizes[dim]) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "split_sizes must add up to the axis's size, %" PRId64,
                 g->sizes[dim]);
}

vf_status vf_split_with_sizes_geometry(vf_call *call, vf_geometry *g, int64_t piece,
                                       vf_ints split_sizes, int64_t dim) {
  int64_t *next = vf_carried(call);
  const int64_t start = next ? *next : sum_of_first(split_sizes, piece),
                size = split_sizes.items[piece];
  if (next) *next += size;
  return vf_geometry_slice(call, g, dim, start, size, 1);
}

/* Views that move, add or remove whole axes. */
#include <inttypes.h>
#include <viewfold/views_kernels.h>

vf_status vf_alias_geometry(vf_call *call, vf_geometry *g) {
  (void)call, (void)g;
  return VF_OK;
}

vf_status vf_transpose_geometry(vf_call *call, vf_geometry *g, int64_t dim0, int64_t dim1) {
  (void)call;
  const int64_t size = g->sizes[dim0], stride = g->strides[dim0];
  const int origin = g->origin[dim0];
  g->sizes[dim0] = g->sizes[dim1];
  g->strides[dim0] = g->strides[dim1];
  g->origin[dim0] = g->origin[dim1];
  g->sizes[dim1] = size;
  g->strides[dim1] = stride;
  g->origin[dim1] = origin;
  return VF_OK;
}

vf_status vf_transpose_2d_geometry(vf_call *call, vf_geometry *g) {
  if (g->rank > 2)
    return vf_fail(call, VF_ERR_SHAPE, "self has rank %d, but may have at most 2 axes", g->rank);
  return g->rank == 2 ? vf_transpose_geometry(call, g, 0, 1) : VF_OK;
}

vf_status vf_permute_geometry(vf_call *call, vf_geometry *g, vf_ints dims) {
  return vf_geometry_permute(call, g, dims);
}

vf_status vf_movedim_geometry(vf_call *call, vf_geometry *g, vf_ints source, vf_ints destination) {
  if (source.count != destination.count)
    return vf_fail(call, VF_ERR_AXIS, "source has %" PRId64 " axes, but destination has %" PRId64,
                   source.count, destination.count);
  int64_t order[VF_MAX_RANK];
  bool moved[VF_MAX_RANK] = {false}, taken[VF_MAX_RANK] = {false};
  for (int64_t i = 0; i < source.count; i++) {
    order[destination.items[i]] = source.items[i];
    moved[source.items[i]] = taken[destination.items[i]] = true;
  }
  for (int axis = 0, place = 0; axis < g->rank; axis++) {
    if (moved[axis]) continue;
    while (taken[place]) place++;
    order[place++] = axis;
  }
  return vf_geometry_permute(call, g, vf_ints_of(order, g->rank));
}

vf_status vf_squeeze_dim_geometry(vf_call *call, vf_geometry *g, int64_t dim) {
  return g->rank > 0 && g->sizes[dim] == 1 ? vf_geometry_drop(call, g, dim) : VF_OK;
}

vf_status vf_squeeze_geometry(vf_call *call, vf_geometry *g) {
  vf_status status = VF_OK;
  for (int dim = g->rank - 1; dim >= 0 && status == VF_OK; dim--)
    status = vf_squeeze_dim_geometry(call, g, dim);
  return status;
}

/* The stride for a new axis of size 1 in front of `axis`. No address uses it, so it may wrap. */
static int64_t span_of(const vf_geometry *g, int64_t axis) {
  return (int64_t)((uint64_t)g->sizes[axis] * (uint64_t)g->strides[axis]);
}

vf_status vf_unsqueeze_geometry(vf_call *call, vf_geometry *g, int64_t dim) {
  return vf_geometry_insert(call, g, dim, 1, dim < g->rank ? span_of(g, dim) : 1);
}

vf_status vf_expand_geometry(vf_call *call, vf_geometry *g, vf_ints size) {
  if (size.count < g->rank)
    return vf_fail(call, VF_ERR_SHAPE, "size has %" PRId64 " items, but self has %d axes",
                   size.count, g->rank);
  const int64_t added = size.count - g->rank;
  for (int64_t i = 0; i < size.count; i++) {
    const int64_t wanted = size.items[i];
    const vf_status status = i < added ? vf_geometry_insert(call, g, i, 1, 0) : VF_OK;
    if (status != VF_OK) return status;
    if (wanted == g->sizes[i] || (wanted == -1 && i >= added)) continue;
    if (g->sizes[i] != 1 || wanted < 0)
      return vf_fail(call, VF_ERR_SHAPE,
                     "size[%" PRId64 "] is %" PRId64 ", which %s axis of size %" PRId64
                     " cannot expand to",
                     i, wanted, i < added ? "a new" : "an", g->sizes[i]);
    g->sizes[i] = wanted;
    g->strides[i] = 0;
  }
  /* A new axis that stays at size 1 has the stride that unsqueeze would give it. */
  for (int64_t i = added - 1; i >= 0; i--)
    if (g->sizes[i] == 1 && added < g->rank) g->strides[i] = span_of(g, i + 1);
  return VF_OK;
}

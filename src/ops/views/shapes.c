/* Views that give the elements a new shape. */
#include <inttypes.h>
#include <viewfold/views_kernels.h>

#include "integers.h"

static vf_status check_rank(vf_call *call, vf_ints size) {
  if (size.count <= VF_MAX_RANK) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "size has %" PRId64 " items, but the limit is %d", size.count,
                 VF_MAX_RANK);
}

vf_status vf_as_strided_geometry(vf_call *call, vf_geometry *g, vf_ints size, vf_ints stride,
                                 vf_scalar storage_offset) {
  VF_TRY(check_rank(call, size));
  if (stride.count != size.count)
    return vf_fail(call, VF_ERR_SHAPE, "size has %" PRId64 " items, but stride has %" PRId64,
                   size.count, stride.count);
  g->rank = (int)size.count;
  if (storage_offset.kind != VF_SCALAR_NONE) g->offset = storage_offset.integer;
  for (int i = 0; i < g->rank; i++) {
    g->sizes[i] = size.items[i];
    g->strides[i] = stride.items[i];
    g->origin[i] = VF_NEW_AXIS;
  }
  return VF_OK;
}

/* Fills in the one size that may be -1, and checks that the sizes hold `numel` elements. */
static vf_status infer_sizes(vf_call *call, vf_geometry *to, vf_ints size, int64_t numel) {
  int64_t known = 1;
  int unknown = -1;
  bool valid = true;
  to->rank = (int)size.count;
  for (int i = 0; i < to->rank; i++) {
    to->sizes[i] = size.items[i];
    if (size.items[i] == -1 && unknown < 0)
      unknown = i;
    else
      valid &= size.items[i] >= 0 && vf_checked_mul(&known, known, size.items[i]);
  }
  if (valid && unknown >= 0 && known > 0) {
    to->sizes[unknown] = numel / known;
    known *= to->sizes[unknown];
  }
  if (valid && known == numel && (unknown < 0 || to->sizes[unknown] >= 0)) return VF_OK;
  return vf_fail(call, VF_ERR_SHAPE, "%s is not a shape for %" PRId64 " elements",
                 vf_show_ints(size).text, numel);
}

/* 0 if there is a remainder. Both are positive. A division is slow, and often not needed. */
static int64_t exact_quotient(int64_t dividend, int64_t divisor) {
  if (dividend <= divisor) return dividend == divisor;
  return dividend % divisor == 0 ? dividend / divisor : 0;
}

/* Hands out the input's elements to the new axes, from the innermost. `run` counts those that lie
 * evenly at `stride` and are not handed out yet; a new axis may not reach across two runs. */
static bool infer_strides(vf_geometry *to, const vf_geometry *from) {
  int64_t run = 1, stride = 1;
  for (int i = to->rank - 1, next = from->rank - 1; i >= 0; i--) {
    const int64_t size = to->sizes[i];
    int taken = 0;
    const bool aligned = run == 1;
    int64_t rest;
    for (; (rest = exact_quotient(run, size)) == 0 && next >= 0; next--) {
      if (from->sizes[next] == 1) continue;
      if (run == 1)
        stride = from->strides[next];
      else if (from->strides[next] != stride * run)
        return false;
      run *= from->sizes[next];
      taken++;
    }
    /* An axis that is neither split nor joined is still the same axis. */
    to->origin[i] = aligned && taken == 1 && run == size ? from->origin[next + 1] : VF_NEW_AXIS;
    to->strides[i] = stride;
    stride *= size;
    run = rest;
  }
  return true;
}

/* With no elements any strides will do, and these are a row-major tensor's. */
static void lay_out_empty(vf_geometry *to) {
  uint64_t stride = 1;
  for (int i = to->rank - 1; i >= 0; i--) {
    to->strides[i] = (int64_t)stride;
    to->origin[i] = VF_NEW_AXIS;
    stride *= (uint64_t)max64(to->sizes[i], 1);
  }
}

vf_status vf_view_geometry(vf_call *call, vf_geometry *g, vf_ints size) {
  vf_geometry to;
  int64_t numel = 1;
  for (int i = 0; i < g->rank; i++) numel *= g->sizes[i];
  VF_TRY(check_rank(call, size));
  VF_TRY(infer_sizes(call, &to, size, numel));
  if (numel == 0)
    lay_out_empty(&to);
  else if (!infer_strides(&to, g))
    return vf_fail(call, VF_ERR_SHAPE,
                   "sizes %s with strides %s cannot be viewed as %s without a copy: use reshape",
                   vf_show_ints(vf_ints_of(g->sizes, g->rank)).text,
                   vf_show_ints(vf_ints_of(g->strides, g->rank)).text, vf_show_ints(size).text);
  g->rank = to.rank;
  for (int i = 0; i < to.rank; i++) {
    g->sizes[i] = to.sizes[i];
    g->strides[i] = to.strides[i];
    g->origin[i] = to.origin[i];
  }
  return VF_OK;
}

vf_status vf_reshape_geometry(vf_call *call, vf_geometry *g, vf_ints shape) {
  return vf_view_geometry(call, g, shape);
}

/* Views `count` axes from `first` on as `size`, and leaves the others alone. */
static vf_status view_some_axes(vf_call *call, vf_geometry *g, int first, int count, vf_ints size) {
  vf_geometry part;
  bool empty = false;
  part.rank = count;
  for (int i = 0; i < g->rank; i++) empty |= g->sizes[i] == 0;
  for (int i = 0; i < count; i++) {
    part.sizes[i] = g->sizes[first];
    part.strides[i] = g->strides[first];
    part.origin[i] = g->origin[first];
    VF_TRY(vf_geometry_drop(call, g, first));
  }
  const int origin = count == 1 && size.count == 1 ? part.origin[0] : VF_NEW_AXIS;
  if (empty) lay_out_empty(&part);
  VF_TRY(vf_view_geometry(call, &part, size));
  for (int i = 0; i < part.rank; i++)
    VF_TRY(vf_geometry_insert(call, g, first + i, part.sizes[i], part.strides[i]));
  g->origin[first] = origin;
  return VF_OK;
}

vf_status vf_flatten_geometry(vf_call *call, vf_geometry *g, int64_t start_dim, int64_t end_dim) {
  if (start_dim > end_dim)
    return vf_fail(call, VF_ERR_AXIS,
                   "start_dim is axis %" PRId64 ", which comes after end_dim, axis %" PRId64,
                   start_dim, end_dim);
  if (g->rank == 0) return vf_geometry_insert(call, g, 0, 1, 1);
  return view_some_axes(call, g, (int)start_dim, (int)(end_dim - start_dim) + 1, VF_INTS(-1));
}

vf_status vf_unflatten_geometry(vf_call *call, vf_geometry *g, int64_t dim, vf_ints sizes) {
  if (sizes.count == 0) return vf_fail(call, VF_ERR_SHAPE, "sizes must have at least one item");
  return view_some_axes(call, g, (int)dim, 1, sizes);
}

#include "backends/device/transfer.h"

#include "core/strided/walk.h"

/* A gap of up to this many bytes is moved along with the elements around it, to save a call. */
#define SMALL_GAP 1024

/* Disjoint ranges of a buffer, all of one length, that hold every element of a geometry. On the
 * host they lie end to end, in a staging tensor. */
typedef struct ranges {
  int64_t first, length, count;
  vf_walk starts; /* from one range to the next, upwards */
  vf_extent room[VF_MAX_RANK];
  bool gaps;          /* they may hold other elements too */
  int64_t numel;      /* of the geometry */
  vf_geometry staged; /* the geometry's elements in the staging tensor */
} ranges;

/* Lists the axes that move through the buffer, by rising stride. */
static int moving_axes(int *axes, const vf_geometry *g) {
  int count = 0;
  for (int axis = 0; axis < g->rank; axis++) {
    if (g->sizes[axis] == 1 || g->strides[axis] == 0) continue;
    int at = count++;
    for (; at > 0 && vf_magnitude(g->strides[axes[at - 1]]) > vf_magnitude(g->strides[axis]); at--)
      axes[at] = axes[at - 1];
    axes[at] = axis;
  }
  return count;
}

/* How many of `axes`, from the first, lie within one range. The first axes do while their gaps are
 * small. An axis whose stride is less than the span of those before it interleaves with them, so it
 * and all before it must too, or the ranges would overlap. */
static int count_inner(const vf_geometry *g, const int *axes, int count, int64_t small_gap) {
  int inner = 0;
  int64_t reach = 1;
  for (int i = 0; i < count; i++) {
    const int64_t stride = (int64_t)vf_magnitude(g->strides[axes[i]]);
    if (stride < reach || (inner == i && stride - reach <= small_gap)) inner = i + 1;
    reach += (g->sizes[axes[i]] - 1) * stride;
  }
  return inner;
}

/* `g` is not empty. */
static void find_ranges(ranges *r, const vf_geometry *g, vf_dtype dtype) {
  int axes[VF_MAX_RANK];
  const int count = moving_axes(axes, g);
  const int inner = count_inner(g, axes, count, SMALL_GAP / vf_item_bytes(dtype));
  r->first = g->offset;
  r->length = r->count = r->numel = 1;
  r->gaps = false;
  r->staged = *g;
  r->staged.offset = 0;
  for (int axis = 0; axis < g->rank; axis++) r->numel *= g->sizes[axis];
  for (int i = 0; i < count; i++) {
    const int64_t size = g->sizes[axes[i]], stride = (int64_t)vf_magnitude(g->strides[axes[i]]);
    const int64_t staged = i < inner ? stride : r->count * r->length;
    r->gaps |= i < inner && stride > r->length;
    if (i < inner)
      r->length += (size - 1) * stride;
    else
      r->count *= size;
    r->staged.strides[axes[i]] = g->strides[axes[i]] < 0 ? -staged : staged;
    if (g->strides[axes[i]] > 0) continue;
    r->first -= (size - 1) * stride;
    r->staged.offset += (size - 1) * staged;
  }
  vf_walk_start(&r->starts, r->room, 1);
  for (int i = count - 1; i >= inner; i--)
    vf_walk_add(&r->starts,
                &(vf_extent){g->sizes[axes[i]], {(int64_t)vf_magnitude(g->strides[axes[i]])}});
}

bool vf_transfers_well(const vf_geometry *g, vf_dtype dtype) {
  ranges r;
  find_ranges(&r, g, dtype);
  const int64_t moved = r.count * r.length;
  return moved < r.numel || (moved == r.numel && r.count == 1);
}

static vf_status move_ranges(const ranges *r, const vf_tensor *root, const vf_tensor *staging,
                             bool upload) {
  char *data = staging->storage->data;
  for (int64_t i = 0; i < r->count; i++, data += r->length * vf_item_bytes(root->dtype)) {
    int64_t at[VF_MAX_STREAMS] = {r->first};
    vf_walk_seek(&r->starts, i, at);
    VF_TRY(upload ? vf_upload(root, at[0], data, r->length)
                  : vf_download(root, at[0], data, r->length));
  }
  return VF_OK;
}

/* A view, by `r->staged`, of a new staging tensor. */
static vf_status new_staging_view(vf_tensor **result, const ranges *r, vf_dtype dtype) {
  vf_tensor *staging;
  VF_TRY(vf_new_root(&staging, dtype, VF_INTS(r->count, r->length), NULL));
  const vf_status status = vf_view_of(result, staging, &r->staged);
  vf_release(staging);
  return status;
}

/* The number of elements if they are row-major, and otherwise -1. */
static int64_t row_major_length(const vf_geometry *g) {
  int64_t length = 1;
  bool in_order = true;
  for (int axis = g->rank - 1; axis >= 0; axis--) {
    in_order &= g->sizes[axis] == 1 || g->strides[axis] == length;
    length *= g->sizes[axis];
  }
  return in_order || length == 0 ? length : -1;
}

static vf_status fetch_ranges(vf_tensor **result, const vf_tensor *root, const vf_geometry *g) {
  ranges r;
  vf_tensor *staged;
  find_ranges(&r, g, root->dtype);
  VF_TRY(new_staging_view(&staged, &r, root->dtype));
  vf_status status = move_ranges(&r, root, staged, false);
  /* The result may be cached, so it does not keep the gaps. */
  if (status == VF_OK && r.count * r.length > r.numel)
    status = vf_host_copy(result, staged, staged->dtype);
  else if (status == VF_OK)
    *result = vf_retain(staged);
  vf_release(staged);
  return status;
}

vf_status vf_fetch(vf_tensor **result, const vf_tensor *root, const vf_geometry *g) {
  if (row_major_length(g) < 0) return fetch_ranges(result, root, g);
  vf_tensor *made;
  VF_TRY(vf_new_root(&made, root->dtype, vf_ints_of(g->sizes, g->rank), NULL));
  const vf_status status = vf_download(root, g->offset, made->storage->data, made->numel);
  if (status == VF_OK)
    *result = made;
  else
    vf_release(made);
  return status;
}

vf_status vf_store(const vf_tensor *root, const vf_geometry *g, const vf_tensor *source) {
  const int64_t length = row_major_length(g);
  if (length == 0) return VF_OK;
  if (length == source->numel && source->dtype == root->dtype && vf_is_contiguous(source))
    return vf_upload(root, g->offset, vf_array_of(source).data, length);
  ranges r;
  vf_tensor *staged;
  find_ranges(&r, g, root->dtype);
  VF_TRY(new_staging_view(&staged, &r, root->dtype));
  /* Ranges are uploaded whole, so the elements in their gaps have to be downloaded first. */
  vf_status status = r.gaps ? move_ranges(&r, root, staged, false) : VF_OK;
  if (status == VF_OK) {
    vf_copy_array(vf_array_of(staged), vf_array_of(source));
    status = move_ranges(&r, root, staged, true);
  }
  vf_release(staged);
  return status;
}

vf_status vf_fetch_tensor(vf_tensor **result, const vf_tensor *tensor) {
  vf_geometry g;
  vf_geometry_of(&g, tensor);
  return vf_fetch(result, tensor->storage->root, &g);
}

vf_status vf_store_tensor(const vf_tensor *target, const vf_tensor *source) {
  vf_geometry g;
  vf_geometry_of(&g, target);
  return vf_store(target->storage->root, &g, source);
}

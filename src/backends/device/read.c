#include "backends/device/read.h"

#include "backends/device/replay.h"
#include "backends/device/transfer.h"
#include "core/memory.h"

typedef enum side { ON_DEVICE, ON_HOST, SIDES } side;

typedef struct cache {
  vf_attachment attachment;
  uint64_t version; /* of the root, when the copies were made */
  vf_tensor *copies[SIDES];
} cache;

static void release_cache(vf_attachment *attachment) {
  cache *kept = (cache *)attachment;
  vf_release_all(kept->copies, SIDES);
  vf_free(kept);
}

/* The view's cache, or an empty one in place of a stale one; NULL for want of memory. The root is
 * locked. The view never points at a cache that is half made or half freed: see
 * core/library/fork.h. */
static cache *current_cache(const vf_tensor *view) {
  const uint64_t version = vf_memory_of(view)->version;
  cache *kept = (cache *)view->cache;
  if (kept && kept->version == version && !vf_memory_of(view)->exposed) return kept;
  cache *fresh = vf_allocate(sizeof *fresh);
  if (!fresh) return NULL;
  *fresh = (cache){{release_cache}, version, {NULL}};
  vf_order_for_fork();
  ((vf_tensor *)view)->cache = &fresh->attachment;
  if (kept) release_cache(&kept->attachment);
  return fresh;
}

static vf_status make_on_host(vf_tensor **result, const vf_tensor *view, const vf_route *route) {
  const vf_geometry *g = &route->passes[0].g;
  if (route->direct && (!vf_device_of(view)->table.gather || vf_transfers_well(g, view->dtype)))
    return vf_fetch(result, view->storage->root, g);
  vf_tensor *dense;
  VF_TRY(vf_follow_route(&dense, route, view->storage->root));
  const vf_status status = vf_fetch_tensor(result, dense);
  vf_release(dense);
  return status;
}

static bool covers_root_in_order(const vf_tensor *view) {
  return view->numel == view->storage->length && vf_is_contiguous(view);
}

static vf_status make_copy(cache *kept, const vf_tensor *view, side where) {
  const vf_tensor *root = view->storage->root, *dense = kept->copies[ON_DEVICE];
  if (where == ON_HOST && dense && dense != root)
    return vf_fetch_tensor(&kept->copies[ON_HOST], dense);
  vf_route route;
  vf_plan_route(&route, view);
  if (where == ON_HOST) return make_on_host(&kept->copies[ON_HOST], view, &route);
  if (!route.direct || !covers_root_in_order(view))
    return vf_follow_route(&kept->copies[ON_DEVICE], &route, root);
  kept->copies[ON_DEVICE] = vf_retain(root);
  return VF_OK;
}

static vf_status read_view(vf_tensor **result, const vf_tensor *view, side where) {
  vf_lock_memory(vf_memory_of(view));
  cache *kept = current_cache(view);
  vf_status status = kept ? VF_OK : VF_ERR_NOMEM;
  if (status == VF_OK && !kept->copies[where]) status = make_copy(kept, view, where);
  if (status == VF_OK) *result = vf_retain(kept->copies[where]);
  vf_unlock_memory(vf_memory_of(view));
  return status;
}

/* A root keeps no copy: that would hold every tensor on the host as well as on the device. */
vf_status vf_read_to_host(vf_tensor **result, const vf_tensor *source) {
  if (vf_is_root(source) || source->numel == 0) return vf_fetch_tensor(result, source);
  return read_view(result, source, ON_HOST);
}

static void broadcast_to(vf_geometry *g, vf_array array, int64_t offset, vf_ints sizes) {
  vf_lay_out_densely(g, offset, sizes);
  for (int axis = 0; axis < g->rank; axis++)
    g->strides[axis] = vf_broadcast_stride(array, g->rank, axis);
}

static vf_status read_broadcast(vf_tensor **result, const vf_tensor *source, vf_ints sizes) {
  vf_geometry g;
  broadcast_to(&g, vf_array_without_data(source), source->offset, sizes);
  vf_tensor *broadcast;
  VF_TRY(vf_view_of(&broadcast, source, &g));
  const vf_status status = vf_read_to_new_buffer(result, broadcast);
  vf_release(broadcast);
  return status;
}

vf_status vf_read_to_buffer(vf_tensor **result, const vf_tensor *source, vf_ints sizes) {
  int64_t numel;
  VF_TRY(vf_count_elements(&numel, sizes));
  if (numel != source->numel) return read_broadcast(result, source, sizes);
  if (!vf_is_root(source)) return read_view(result, source, ON_DEVICE);
  *result = vf_retain(source);
  return VF_OK;
}

vf_status vf_drop_repeats(vf_tensor **result, const vf_tensor *tensor) {
  vf_geometry g;
  bool repeats = false;
  vf_geometry_of(&g, tensor);
  for (int axis = 0; axis < g.rank; axis++) {
    repeats |= g.strides[axis] == 0 && g.sizes[axis] > 1;
    if (g.strides[axis] == 0) g.sizes[axis] = 1;
  }
  if (repeats) return vf_view_of(result, tensor, &g);
  *result = vf_retain(tensor);
  return VF_OK;
}

vf_status vf_read_in_place(vf_tensor **result, vf_geometry *g, const vf_tensor *source,
                           vf_ints sizes) {
  if (vf_is_strided(source->storage->backend)) {
    broadcast_to(g, vf_array_without_data(source), source->offset, sizes);
    *result = vf_retain(source);
    return VF_OK;
  }
  int64_t strides[VF_MAX_RANK];
  vf_tensor *distinct;
  VF_TRY(vf_drop_repeats(&distinct, source));
  vf_row_major_strides(strides, vf_all_sizes(distinct));
  broadcast_to(g, (vf_array){NULL, source->dtype, source->rank, distinct->sizes, strides}, 0,
               sizes);
  const vf_status status = vf_read_to_buffer(result, distinct, vf_all_sizes(distinct));
  vf_release(distinct);
  return status;
}

vf_status vf_read_to_new_buffer(vf_tensor **result, const vf_tensor *source) {
  if (source->numel == 0)
    return vf_new_buffer(result, source->storage->backend, source->dtype, vf_all_sizes(source));
  vf_route route;
  vf_plan_route(&route, source);
  vf_lock_memory(vf_memory_of(source));
  const vf_status status = vf_follow_route(result, &route, source->storage->root);
  vf_unlock_memory(vf_memory_of(source));
  return status;
}

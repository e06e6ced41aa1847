#include "io/excerpt.h"

#include "core/tensor/scalar.h"

#define MAX_UNABRIDGED 1000
#define EDGE 3

/* Decides how many entries each axis shows, from the innermost axis outwards. Once the excerpt is
 * full, each further axis shows only its first. */
static void choose_entries(vf_excerpt *e) {
  const vf_tensor *tensor = e->tensor;
  e->count = 1;
  for (int axis = tensor->rank - 1; axis >= 0; axis--) {
    const bool abridged = tensor->numel > MAX_UNABRIDGED && tensor->sizes[axis] > 2 * EDGE;
    const int64_t head = abridged ? EDGE : tensor->sizes[axis], tail = abridged ? EDGE : 0;
    const bool fits = head + tail <= VF_MAX_EXCERPT / e->count;
    e->head[axis] = fits ? head : 1;
    e->tail[axis] = fits ? tail : 0;
    e->count *= e->head[axis] + e->tail[axis];
  }
}

static void add_axis(vf_geometry *g, int64_t size, int64_t stride) {
  g->sizes[g->rank] = size;
  g->strides[g->rank++] = stride;
}

/* A view of just the shown elements. An abridged axis becomes two: one of size 2 picks the end, and
 * the next the entry at that end. Axes that show one entry are left out, so the rank stays small.
 */
static void corners_of(vf_geometry *g, const vf_excerpt *e) {
  const vf_tensor *tensor = e->tensor;
  g->rank = 0;
  g->offset = tensor->offset;
  for (int axis = 0; axis < tensor->rank; axis++) {
    const int64_t stride = tensor->strides[axis];
    if (e->tail[axis] > 0) add_axis(g, 2, (tensor->sizes[axis] - e->tail[axis]) * stride);
    if (e->head[axis] > 1) add_axis(g, e->head[axis], stride);
  }
}

vf_status vf_take_excerpt(vf_excerpt *excerpt, const vf_tensor *tensor) {
  excerpt->tensor = tensor;
  excerpt->count = 0;
  if (tensor->numel == 0) return VF_OK;
  choose_entries(excerpt);
  vf_geometry g;
  vf_tensor *corners;
  corners_of(&g, excerpt);
  VF_TRY(vf_view_of(&corners, tensor, &g));
  const vf_status status = vf_to_array(corners, excerpt->elements, sizeof excerpt->elements);
  vf_release(corners);
  return status;
}

vf_scalar vf_excerpt_item(const vf_excerpt *excerpt, int64_t index) {
  const vf_dtype dtype = excerpt->tensor->dtype;
  return vf_load_scalar((const char *)excerpt->elements + index * vf_item_bytes(dtype), dtype);
}

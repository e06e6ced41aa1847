/* vf_visit_tiles: the loop nest that tensor kernels share. */
#include "core/axes/axes.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/strided/tiling.h"
#include "core/tensor/tensor.h"

/* The last stream orders the loops: it moves as far as all the tensors together. */
#define MAX_TENSORS 8
#define DISTANCE MAX_TENSORS
_Static_assert(DISTANCE < VF_MAX_STREAMS, "a walk has a stream to spare");

#define WINDOW_ELEMENTS 16384

/* Rows that accumulate cannot be shared out, so their columns are, in strips that stay in cache. */
#define STRIP_COLUMNS 512

typedef struct tour {
  int count;
  vf_array arrays[MAX_TENSORS];
  vf_cut down, right; /* threads share the outer loops of `right`, and not those of `down` */
  vf_extent shared_room[VF_MAX_RANK], own_room[VF_MAX_RANK];
  vf_tile_fn *visit;
  void *context;
} tour;

static bool accumulates(const vf_extent *extent) {
  return extent->size > 1 && extent->strides[0] == 0;
}

static vf_status visit_window(vf_call *call, const tour *t, vf_window window, int64_t round) {
  vf_plane planes[MAX_TENSORS];
  vf_walk_seek(&t->down.outer, round, window.offsets);
  for (int s = 0; s < t->count; s++) {
    const vf_array *array = &t->arrays[s];
    planes[s] = (vf_plane){array->data + window.offsets[s] * vf_item_bytes(array->dtype),
                           array->dtype, t->down.loop.strides[s], t->right.loop.strides[s]};
  }
  vf_call_rewind(call);
  return t->visit(call, t->context, planes, window.rows, window.columns);
}

static vf_status visit_range(vf_call *call, void *job, int64_t first, int64_t last) {
  const tour *t = job;
  const int64_t rounds = vf_walk_length(&t->down.outer);
  for (int64_t index = first; index < last; index++) {
    vf_window window = {0};
    vf_find_window(&window, &t->down, &t->right, index);
    for (int64_t round = 0; round < rounds; round++) VF_TRY(visit_window(call, t, window, round));
  }
  return VF_OK;
}

static void order_loops(tour *t, const vf_shape *shape) {
  vf_walk *loops = &t->right.outer;
  vf_walk_start(loops, t->shared_room, t->count);
  for (int axis = 0; axis < shape->rank; axis++) {
    vf_extent extent = {.size = shape->items[axis]};
    for (int s = 0; s < t->count; s++) {
      extent.strides[s] = vf_broadcast_stride(t->arrays[s], shape->rank, axis);
      extent.strides[DISTANCE] += (int64_t)vf_magnitude(extent.strides[s]);
    }
    vf_walk_add(loops, &extent);
  }
  vf_walk_sort(loops, DISTANCE);
  vf_walk_merge(loops);
}

/* A loop along which the first tensor accumulates is neither cut nor shared among threads. */
static void choose_windows(tour *t) {
  vf_walk *shared = &t->right.outer;
  t->right.loop = vf_walk_take_inner(shared, 1);
  vf_cut_grid(&t->down, &t->right, WINDOW_ELEMENTS, false, 1);
  vf_walk_start(&t->down.outer, t->own_room, t->count);
  if (accumulates(&t->down.loop)) {
    vf_cut_loop(&t->down, INT64_MAX, 1);
    vf_cut_loop(&t->right, STRIP_COLUMNS, 1);
  }
  if (accumulates(&t->right.loop)) vf_cut_loop(&t->right, INT64_MAX, 1);
  for (int i = 0; i < shared->count;) {
    if (accumulates(&shared->extents[i]))
      t->down.outer.extents[t->down.outer.count++] = vf_walk_take(shared, i);
    else
      i++;
  }
}

static vf_status gather_arrays(tour *t, vf_shape *shape, const vf_tensor *const *tensors) {
  if (t->count < 1 || t->count > MAX_TENSORS)
    return vf_error(VF_ERR_ARGUMENT, "vf_visit_tiles: count is %d, but must be in [1, %d]",
                    t->count, MAX_TENSORS);
  shape->rank = 0;
  for (int s = 0; s < t->count; s++) {
    if (!tensors[s] || tensors[s]->storage->backend)
      return vf_error(VF_ERR_ARGUMENT, "vf_visit_tiles: tensor %d is not on the host", s);
    t->arrays[s] = vf_array_of(tensors[s]);
    VF_TRY(vf_broadcast_with(shape, vf_all_sizes(tensors[s])));
  }
  return VF_OK;
}

vf_status vf_visit_tiles(vf_call *call, const vf_tensor *const *tensors, int count,
                         vf_tile_fn *visit, void *context) {
  VF_REQUIRE(tensors);
  VF_REQUIRE(visit);
  tour t;
  vf_shape shape;
  int64_t numel;
  t.count = count;
  t.visit = visit;
  t.context = context;
  VF_TRY(gather_arrays(&t, &shape, tensors));
  VF_TRY(vf_count_elements(&numel, vf_items_of(&shape)));
  if (numel == 0) return VF_OK;
  order_loops(&t, &shape);
  choose_windows(&t);
  return vf_parallel(call ? call->name : __func__, vf_count_windows(&t.down, &t.right), numel,
                     visit_range, &t);
}

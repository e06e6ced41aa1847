/* vf_visit_tiles: the loop nest that tensor kernels share. */
#include "core/axes/axes.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/strided/walk.h"
#include "core/tensor/tensor.h"

/* The last stream orders the loops: it moves as far as all the tensors together. */
#define MAX_TENSORS 8
#define DISTANCE MAX_TENSORS
_Static_assert(DISTANCE < VF_MAX_STREAMS, "a walk has a stream to spare");

#define TILE_ELEMENTS 16384

/* Rows that accumulate cannot be shared out, so their columns are, in strips that stay in cache. */
#define STRIP_COLUMNS 512

typedef struct tour {
  int count;
  vf_array arrays[MAX_TENSORS];
  vf_walk shared, serial; /* the outer loops that threads may split, and the others */
  vf_extent rows, columns;
  int64_t height, width, tiles_down, tiles_across;
  vf_tile_fn *visit;
  void *context;
} tour;

static bool accumulates(const vf_extent *extent) {
  return extent->size > 1 && extent->strides[0] == 0;
}

static vf_status visit_round(vf_call *call, const tour *t, int64_t tile, int64_t round) {
  const int64_t band = tile / t->tiles_across;
  const int64_t row = band % t->tiles_down * t->height, column = tile % t->tiles_across * t->width;
  int64_t offsets[VF_MAX_STREAMS] = {0};
  vf_walk_seek(&t->shared, band / t->tiles_down, offsets);
  vf_walk_seek(&t->serial, round, offsets);
  vf_plane planes[MAX_TENSORS];
  for (int s = 0; s < t->count; s++) {
    const vf_array *array = &t->arrays[s];
    const int64_t down = t->rows.strides[s], right = t->columns.strides[s];
    const int64_t offset = offsets[s] + row * down + column * right;
    planes[s] =
        (vf_plane){array->data + offset * vf_item_bytes(array->dtype), array->dtype, down, right};
  }
  vf_call_rewind(call);
  return t->visit(call, t->context, planes, vf_lesser(t->height, t->rows.size - row),
                  vf_lesser(t->width, t->columns.size - column));
}

static vf_status visit_range(vf_call *call, void *job, int64_t first, int64_t last) {
  const tour *t = job;
  const int64_t rounds = vf_walk_length(&t->serial);
  for (int64_t tile = first; tile < last; tile++)
    for (int64_t round = 0; round < rounds; round++) VF_TRY(visit_round(call, t, tile, round));
  return VF_OK;
}

static void order_loops(tour *t, const vf_shape *shape) {
  vf_walk_start(&t->shared, t->count);
  for (int axis = 0; axis < shape->rank; axis++) {
    vf_extent extent = {.size = shape->items[axis]};
    for (int s = 0; s < t->count; s++) {
      extent.strides[s] = vf_broadcast_stride(t->arrays[s], shape->rank, axis);
      extent.strides[DISTANCE] += (int64_t)vf_magnitude(extent.strides[s]);
    }
    vf_walk_add(&t->shared, &extent);
  }
  vf_walk_sort(&t->shared, DISTANCE);
  vf_walk_merge(&t->shared);
  t->columns = vf_walk_take_inner(&t->shared, 1);
  t->rows = vf_walk_take_inner(&t->shared, 1);
  vf_walk_start(&t->serial, t->count);
  for (int i = 0; i < t->shared.count;) {
    if (accumulates(&t->shared.extents[i]))
      t->serial.extents[t->serial.count++] = vf_walk_take(&t->shared, i);
    else
      i++;
  }
}

static void choose_tiles(tour *t) {
  const int64_t widest = accumulates(&t->rows) ? STRIP_COLUMNS : TILE_ELEMENTS;
  t->width = accumulates(&t->columns) ? t->columns.size : vf_lesser(t->columns.size, widest);
  t->height = accumulates(&t->rows) ? t->rows.size : vf_divide_up(TILE_ELEMENTS, t->width);
  t->tiles_down = vf_divide_up(t->rows.size, t->height);
  t->tiles_across = vf_divide_up(t->columns.size, t->width);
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
  choose_tiles(&t);
  const int64_t tiles = vf_walk_length(&t.shared) * t.tiles_down * t.tiles_across;
  return vf_parallel(call ? call->name : __func__, tiles, numel, visit_range, &t);
}

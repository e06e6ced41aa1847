#include "core/strided/array.h"

#include "core/dtype.h"
#include "core/parallel.h"
#include "core/strided/move.h"
#include "core/strided/walk.h"

enum { TO, FROM };

/* A tile of this many elements stays in cache even when it is read across its rows. */
#define TILE_ELEMENTS 16384
#define TILE_SIDE 128

typedef struct copy {
  vf_array to, from;
  vf_walk outer;
  vf_extent rows, columns;
  int64_t height, width, tiles_down, tiles_across;
} copy;

static vf_plane plane_of(const copy *c, vf_array array, int stream, int64_t offset) {
  return (vf_plane){array.data + offset * vf_item_bytes(array.dtype), array.dtype,
                    c->rows.strides[stream], c->columns.strides[stream]};
}

static vf_status copy_tiles(vf_call *call, void *job, int64_t first, int64_t last) {
  (void)call;
  const copy *c = job;
  for (int64_t tile = first; tile < last; tile++) {
    const int64_t band = tile / c->tiles_across;
    const int64_t row = band % c->tiles_down * c->height,
                  column = tile % c->tiles_across * c->width;
    int64_t offsets[VF_MAX_STREAMS] = {0};
    for (int s = TO; s <= FROM; s++)
      offsets[s] = row * c->rows.strides[s] + column * c->columns.strides[s];
    vf_walk_seek(&c->outer, band / c->tiles_down, offsets);
    vf_move(plane_of(c, c->to, TO, offsets[TO]), plane_of(c, c->from, FROM, offsets[FROM]),
            vf_lesser(c->height, c->rows.size - row),
            vf_lesser(c->width, c->columns.size - column));
  }
  return VF_OK;
}

/* Columns follow the destination's memory and rows the source's, so a tile is a transposition. */
static void choose_tiles(copy *c) {
  vf_walk_sort(&c->outer, TO);
  vf_walk_merge(&c->outer);
  c->columns = vf_walk_take_inner(&c->outer, 1);
  const bool crossed = vf_magnitude(c->columns.strides[FROM]) > 1;
  if (crossed) vf_walk_sort(&c->outer, FROM);
  c->rows = vf_walk_take_inner(&c->outer, 1);
  const int64_t least_height = crossed ? vf_lesser(c->rows.size, TILE_SIDE) : 1;
  c->width = vf_lesser(c->columns.size, TILE_ELEMENTS / least_height);
  c->height = TILE_ELEMENTS / c->width;
  c->tiles_down = vf_divide_up(c->rows.size, c->height);
  c->tiles_across = vf_divide_up(c->columns.size, c->width);
}

void vf_copy_array(vf_array to, vf_array from) {
  copy c;
  c.to = to;
  c.from = from;
  vf_walk_start(&c.outer, 2);
  for (int axis = 0; axis < to.rank; axis++) {
    const vf_extent extent = {to.sizes[axis],
                              {to.strides[axis], vf_broadcast_stride(from, to.rank, axis)}};
    if (extent.size == 0) return;
    if (extent.strides[TO] != 0) vf_walk_add(&c.outer, &extent);
  }
  const int64_t work = vf_walk_length(&c.outer);
  choose_tiles(&c);
  const int64_t tiles = vf_walk_length(&c.outer) * c.tiles_down * c.tiles_across;
  (void)vf_parallel("copy", tiles, work, copy_tiles, &c);
}

#include "core/strided/array.h"

#include "core/parallel.h"
#include "core/strided/move.h"
#include "core/strided/tiling.h"

enum { TO, FROM };

/* A window of this many elements stays in cache even when it is read across its rows. */
#define WINDOW_ELEMENTS 16384

typedef struct copy {
  vf_array to, from;
  vf_cut down, right;
} copy;

static vf_plane plane_of(const copy *c, vf_array array, int stream, const vf_window *window) {
  return (vf_plane){array.data + window->offsets[stream] * vf_item_bytes(array.dtype), array.dtype,
                    c->down.loop.strides[stream], c->right.loop.strides[stream]};
}

static vf_status copy_windows(vf_call *call, void *job, int64_t first, int64_t last) {
  (void)call;
  const copy *c = job;
  for (int64_t index = first; index < last; index++) {
    vf_window window = {0};
    vf_find_window(&window, &c->down, &c->right, index);
    vf_move(plane_of(c, c->to, TO, &window), plane_of(c, c->from, FROM, &window), window.rows,
            window.columns);
  }
  return VF_OK;
}

/* Columns follow the destination's memory and rows the source's, so a window is a transposition. */
static void choose_windows(copy *c) {
  vf_walk *loops = &c->right.outer;
  vf_walk_sort(loops, TO);
  vf_walk_merge(loops);
  c->right.loop = vf_walk_take_inner(loops, 1);
  const bool crossed = vf_magnitude(c->right.loop.strides[FROM]) > 1;
  if (crossed) vf_walk_sort(loops, FROM);
  vf_cut_grid(&c->down, &c->right, WINDOW_ELEMENTS, crossed, 1);
}

void vf_copy_array(vf_array to, vf_array from) {
  copy c;
  c.to = to;
  c.from = from;
  vf_extent room[VF_MAX_RANK];
  vf_walk_start(&c.right.outer, room, 2);
  for (int axis = 0; axis < to.rank; axis++) {
    const vf_extent extent = {to.sizes[axis],
                              {to.strides[axis], vf_broadcast_stride(from, to.rank, axis)}};
    if (extent.size == 0) return;
    if (extent.strides[TO] != 0) vf_walk_add(&c.right.outer, &extent);
  }
  const int64_t work = vf_walk_length(&c.right.outer);
  choose_windows(&c);
  (void)vf_parallel("copy", vf_count_windows(&c.down, &c.right), work, copy_windows, &c);
}

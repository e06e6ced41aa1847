/* Staging: vector loops want rows of adjacent elements, in a dtype that they can load. A stream
 * that has those is used where it lies, and so is one that is constant along a row. Any other goes
 * through a buffer that stays in cache, a block at a time. That buffer is the stage.
 *
 * The stage is started once for a tile, opened once for each loop, and then runs that loop over any
 * number of windows. */
#ifndef VF_ENGINE_VECTOR_STAGE_H
#define VF_ENGINE_VECTOR_STAGE_H

#include "core/memory.h"
#include "engine/vector/range.h"
#include "engine/vector/schedule.h"

#define VF_STAGE_BYTES 16384

/* A block whose results are summed has this many rows, to go to the totals together. */
#define VF_SUMMED_ROWS 8

/* The lanes that one thread has in hand. */
typedef struct vf_tile {
  const vf_schedule *schedule;
  const vf_window *window;
  char *room;     /* VF_TILE_BYTES */
  bool rehearsal; /* its results per element go to buffers, and no further */
} vf_tile;

typedef struct vf_stage {
  const vf_schedule *schedule;
  const vf_tile *tile;
  vf_range_watch *watch;
  const vf_loop *loop;
  bool along;                    /* each row of a block is a lane; otherwise each column is one */
  const vf_extent *down, *right; /* the loops from row to row, and from column to column */
  unsigned streams;              /* the operands and results in use */
  unsigned staged;               /* those of them that go through `bytes` */
  unsigned kept;                 /* the kept values in use, from bit 0 */
  int64_t padding;               /* columns beyond the window's, which repeat its last */
  int64_t capacity;              /* in elements of each staged stream */
  vf_block block;
  _Alignas(VF_ALIGNMENT) char bytes[VF_STAGE_BYTES];
} vf_stage;

/* The dtype of a stream's plain format. */
static inline vf_dtype vf_plain_dtype(const vf_loops *loops, int s) {
  if (vf_has_stream(loops->mask_streams, s)) return VF_BOOL;
  return vf_has_stream(loops->integer_streams, s) ? loops->integers : loops->numbers;
}

/* Whether the loops have a stream as a vf_vec, and not as integers or as a mask. */
static inline bool vf_is_of_numbers(const vf_loops *loops, int s) {
  return !vf_has_stream(loops->mask_streams | loops->integer_streams, s);
}

/* Whether the loops convert a stream of numbers from this dtype as they load it. */
static inline bool vf_can_load(const vf_loops *loops, vf_dtype dtype) {
  return loops->converts >> dtype & 1 && vf_item_bytes(dtype) > 1;
}

/* Where the range is watched, a result is narrowed outside the loops, unless it is to bfloat16 or
 * to bytes: those raise neither of the flags. */
static inline bool vf_can_store(const vf_kernel *kernel, const vf_loops *loops, vf_dtype dtype) {
  if (vf_item_bytes(dtype) == 1) return loops->converts >> dtype & 1;
  return vf_can_load(loops, dtype) && vf_is_float(dtype) == vf_is_float(loops->numbers) &&
         (!kernel->watches_range || dtype == VF_BFLOAT16);
}

/* Gives the schedule's streams the dtypes in which they are staged. */
VF_INTERNAL void vf_choose_raw_dtypes(vf_schedule *schedule);

/* Whether a stream must go through the stage, in rows that run along `right`. */
VF_INTERNAL bool vf_is_staged(const vf_schedule *schedule, int s, const vf_extent *right);

/* How many elements of each of `streams` the stage holds, in rows that run along `right`;
 * INT64_MAX if none is staged. */
VF_INTERNAL int64_t vf_stage_capacity(const vf_schedule *schedule, unsigned streams,
                                      const vf_extent *right);

/* The same if every stream is staged. */
VF_INTERNAL int64_t vf_least_capacity(const vf_schedule *schedule);

/* Whether one of `streams` is crossed: it has gaps along `right`, so a cache line may hold
 * elements of several rows. */
VF_INTERNAL bool vf_is_crossed(const vf_layout *layout, unsigned streams, const vf_extent *right);

/* The most columns of one block, for a window of `rows` rows along the lanes. It is at least two
 * vectors. */
VF_INTERNAL int64_t vf_widest_block(const vf_schedule *schedule, unsigned streams, int64_t rows);

/* Fills in what is the same for every block of a tile. */
VF_INTERNAL void vf_start_stage(vf_stage *stage, const vf_tile *tile, vf_range_watch *watch);

/* Prepares a loop for windows whose rows are lanes if `along`, and whose columns are otherwise. It
 * will run over `padding` more columns than the windows have. */
VF_INTERNAL void vf_open_stage(vf_stage *stage, const vf_loop *loop, bool along, int64_t padding);

/* Runs that loop over a window, in as many blocks as it takes, and stores the results. */
VF_INTERNAL void vf_run_window(vf_stage *stage, const vf_window *window);

#endif

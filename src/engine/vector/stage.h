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

typedef struct vf_stage {
  const vf_schedule *schedule;
  vf_range_watch *watch;
  bool rehearsal;                /* results go to buffers, and no further */
  const vf_extent *down, *right; /* the loops from row to row, and from column to column */
  unsigned streams;              /* those in use */
  unsigned staged;               /* those of them that go through `bytes` */
  unsigned constant;             /* those of them with one value for a whole row */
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
  return loops->converts >> dtype & 1;
}

/* Where the range is watched, a result is narrowed outside the loops, unless it is to bfloat16:
 * that is integer arithmetic, and raises no flag. */
static inline bool vf_can_store(const vf_kernel *kernel, const vf_loops *loops, vf_dtype dtype) {
  return vf_can_load(loops, dtype) && vf_is_float(dtype) == vf_is_float(loops->numbers) &&
         (!kernel->watches_range || dtype == VF_BFLOAT16);
}

/* Gives the schedule's streams the dtypes in which they are staged. */
void vf_choose_raw_dtypes(vf_schedule *schedule);

/* How many elements of each of `streams` the stage holds, in rows that run along `right`;
 * INT64_MAX if none is staged. */
int64_t vf_stage_capacity(const vf_schedule *schedule, unsigned streams, const vf_extent *right);

/* The same if every stream is staged. */
int64_t vf_least_capacity(const vf_layout *layout);

/* Whether one of `streams` is crossed: it has gaps along `right`, so a cache line may hold
 * elements of several rows. */
bool vf_is_crossed(const vf_layout *layout, unsigned streams, const vf_extent *right);

/* The most columns of one block, for a window of `rows` rows along the lanes. It is at least two
 * vectors. */
int64_t vf_widest_block(const vf_schedule *schedule, unsigned streams, int64_t rows);

/* Fills in what is the same for every block of a tile. `lanes` is its room for values per lane. */
void vf_start_stage(vf_stage *stage, const vf_schedule *schedule, vf_range_watch *watch,
                    void *lanes);

/* Prepares for windows of `streams` whose rows are lanes if `along`, and whose columns are
 * otherwise. The loops will run over `padding` more columns than the windows have. */
void vf_open_stage(vf_stage *stage, unsigned streams, bool along, int64_t padding);

/* Runs a loop over a window, in as many blocks as it takes, and stores the results. */
void vf_run_window(vf_stage *stage, vf_block_fn *loop, const vf_window *window);

#endif

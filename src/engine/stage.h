/* Staging: vector loops want adjacent elements of their own dtype. A stream that has those is used
 * where it lies. Any other goes through a buffer that stays in cache, a block at a time. */
#ifndef VF_ENGINE_STAGE_H
#define VF_ENGINE_STAGE_H

#include "core/memory.h"
#include "engine/layout.h"

#define VF_STAGE_BYTES 24576

typedef struct vf_stage {
  _Alignas(VF_ALIGNMENT) char bytes[VF_STAGE_BYTES];
} vf_stage;

/* A rectangle of a layout. */
typedef struct vf_window {
  int64_t offsets[VF_MAX_STREAMS]; /* of its first element */
  const vf_extent *down, *right;
  int64_t rows, columns;
  int64_t padded; /* the columns that the loops will run over; the extra ones repeat the last */
} vf_window;

/* Gives the layout the raw dtypes of vector loops whose kernel is of `dtype`. */
void vf_use_loops(vf_layout *layout, const vf_op *op, vf_dtype dtype, const vf_loops *loops);

/* Whether all the streams in [first, last) can be used where they lie along `right`. */
bool vf_are_direct(const vf_layout *layout, int first, int last, const vf_extent *right);

/* How many elements of each of the streams in [first, last) the stage holds at once. */
int64_t vf_stage_capacity(const vf_layout *layout, int first, int last);

/* Points the block at the window for the streams in [first, last), and fetches the operands among
 * them. */
void vf_stage_block(vf_block *block, vf_stage *stage, const vf_layout *layout,
                    const vf_window *window, int first, int last);

/* Stores those of the block's results that were staged. */
void vf_deliver_block(const vf_block *block, const vf_layout *layout, const vf_window *window);

static inline void vf_shift_window(vf_window *window, int streams, int64_t rows, int64_t columns) {
  for (int s = 0; s < streams; s++)
    window->offsets[s] += rows * window->down->strides[s] + columns * window->right->strides[s];
}

#endif

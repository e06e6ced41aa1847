/* A small call on row-major tensors is one block, which needs no layout, schedule or stage. Those
 * would take several times as long as its arithmetic. */
#ifndef VF_ENGINE_VECTOR_ONE_BLOCK_H
#define VF_ENGINE_VECTOR_ONE_BLOCK_H

#include "core/memory.h"
#include "engine/layout.h"

/* A whole number of vectors of any width. */
#define VF_ONE_BLOCK_LANES 64

typedef struct vf_one_block {
  const vf_plan *plan;
  const vf_kernel *kernel;
  const vf_outputs *outputs;
  const vf_loops *loops;
  int64_t rows, columns;
  vf_block block;
  /* The results per lane are written in whole vectors, and converted afterwards. */
  _Alignas(VF_ALIGNMENT) int64_t per_lane[VF_MAX_RESULTS][VF_ONE_BLOCK_LANES];
} vf_one_block;

/* Fills in the rest, once the plan, the kernel and the outputs are set. False if the call is of
 * another kind. */
bool vf_find_one_block(vf_one_block *c);

/* Calls the loops just as a schedule would, so the bits are the same. False if the arithmetic left
 * its range. */
bool vf_run_one_block(vf_one_block *c);

#endif

/* What one thread does with one tile: its elements go into states, the states into values per lane,
 * and those into results per element. */
#ifndef VF_ENGINE_VECTOR_PASSES_H
#define VF_ENGINE_VECTOR_PASSES_H

#include "engine/vector/stage.h"

/* Each of these takes a stage that has been started for the tile. */

/* The whole of one pass. */
VF_INTERNAL void vf_run_pass(vf_stage *stage, const vf_pass *pass);

/* The same in steps: each part's leaves [first, last) give states, which go to the tile's room. */
VF_INTERNAL void vf_absorb_part(vf_stage *stage, const vf_pass *pass, int64_t part, int64_t first,
                                int64_t last);
VF_INTERNAL void vf_finish_parts(vf_stage *stage, const vf_pass *pass);

/* Writes the results per element of the leaves [first, last). */
VF_INTERNAL void vf_emit_leaves(vf_stage *stage, int64_t first, int64_t last);

#endif

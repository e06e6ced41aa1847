/* What one thread does with one tile: its elements go into states, the states into values per lane,
 * and those into results per element. */
#ifndef VF_ENGINE_VECTOR_PASSES_H
#define VF_ENGINE_VECTOR_PASSES_H

#include <stdatomic.h>

#include "engine/vector/stage.h"

#define VF_NO_PART (-1)

/* The leaves [first, last) of a tile. */
typedef struct vf_part {
  int index;
  int64_t first, last;
  atomic_int
      *settler; /* shared by the parts: one that settled the tile, or VF_NO_PART. May be NULL */
} vf_part;

/* Whether the remaining elements cannot change one state of such a pass. */
VF_INTERNAL bool vf_is_settled(const char *state, const vf_pass *pass, const vf_loops *loops,
                               bool along);

/* Each of these takes a stage that has been started for the tile. */

/* The whole of one pass. */
VF_INTERNAL void vf_run_pass(vf_stage *stage, const vf_pass *pass);

/* The same if the first elements settle the tile, which spares waking threads. Otherwise false. */
VF_INTERNAL bool vf_settle_at_once(vf_stage *stage, const vf_pass *pass);

/* The same in steps: each part gives states, which go to the tile's room. */
VF_INTERNAL void vf_absorb_part(vf_stage *stage, const vf_pass *pass, const vf_part *part);
VF_INTERNAL void vf_finish_parts(vf_stage *stage, const vf_pass *pass, int settler);

/* Writes the results per element of the leaves [first, last). */
VF_INTERNAL void vf_emit_leaves(vf_stage *stage, int64_t first, int64_t last);

#endif

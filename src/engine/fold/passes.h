/* A fold's two passes over one tile: elements into states, and states into results. */
#ifndef VF_ENGINE_FOLD_PASSES_H
#define VF_ENGINE_FOLD_PASSES_H

#include "engine/fold/schedule.h"

/* One thread's memory. */
typedef struct vf_fold_space {
  vf_stage stage;
  _Alignas(VF_ALIGNMENT) char tree[VF_TREE_BYTES];
} vf_fold_space;

/* Absorbs the leaves [first, last), and returns the states, which lie in `space`. */
char *vf_absorb(const vf_fold *fold, vf_fold_space *space, const vf_fold_tile *tile, int64_t first,
                int64_t last);

/* Writes each lane's result. */
void vf_emit_lanes(const vf_fold *fold, vf_stage *stage, const vf_fold_tile *tile, char *states);

/* Writes a result for each element of the leaves [first, last). A scan updates the states. */
void vf_emit_elements(const vf_fold *fold, vf_stage *stage, const vf_fold_tile *tile, char *states,
                      int64_t first, int64_t last);

#endif

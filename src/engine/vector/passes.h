/* What one thread does with one tile: its elements go into states, the states into values per lane,
 * and those into results per element. */
#ifndef VF_ENGINE_VECTOR_PASSES_H
#define VF_ENGINE_VECTOR_PASSES_H

#include "engine/vector/range.h"
#include "engine/vector/schedule.h"

typedef struct vf_tile {
  const vf_schedule *schedule;
  const vf_window *window;
  void *lanes;    /* VF_LANE_VALUE_BYTES, for what the passes keep */
  bool rehearsal; /* its results per element are not stored */
} vf_tile;

/* The whole of one pass. */
void vf_run_pass(const vf_tile *tile, const vf_pass *pass, vf_range_watch *watch);

/* The same in steps: each part's leaves [first, last) give states, which lie side by side in
 * `parts`. */
void vf_absorb_part(const vf_tile *tile, const vf_pass *pass, vf_range_watch *watch, int64_t first,
                    int64_t last, char *states);
void vf_finish_parts(const vf_tile *tile, const vf_pass *pass, vf_range_watch *watch, char *parts);

static inline int64_t vf_part_bytes(const vf_tile *tile, const vf_pass *pass) {
  return vf_states_for(tile->schedule, tile->window->columns) * pass->state_bytes;
}

/* Writes the results per element of the leaves [first, last). */
void vf_emit_leaves(const vf_tile *tile, vf_range_watch *watch, int64_t first, int64_t last);

#endif

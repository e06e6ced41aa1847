/* The two halves of a small call, for a caller that finds its block once and runs it many times. */
#ifndef VF_ENGINE_VECTOR_SMALL_H
#define VF_ENGINE_VECTOR_SMALL_H

#include "engine/plan.h"

/* The most room that a small call gets for what the passes carry, the states, the kept values and
 * the results that need a buffer. */
#define VF_SMALL_ROOM_BYTES 12288

typedef struct vf_small_call {
  const vf_kernel *kernel;
  const vf_loops *loops;
  vf_axis_set down, right; /* the input's axes that make the rows and columns; none of size 1 */
  int64_t rows, columns, lanes;
  bool along;
  bool probes;       /* the lanes are long, but their first vectors may settle them */
  int64_t padded;    /* the lanes, as many as a pass finishes */
  unsigned buffered; /* the streams of the results per lane that are stored in the room first */
  char *results[VF_MAX_RESULTS]; /* where they go from there */
  char *room;
  int64_t room_bytes, used;
  vf_block block;
} vf_small_call;

/* Fills in the rest, once the room is set. False if the call is not small and simple enough. The
 * block can run only if `used` is then within the room. */
VF_INTERNAL bool vf_find_small_block(vf_small_call *call, const vf_plan *plan,
                                     const vf_kernel *kernel, vf_tensor *const *results);

/* False if the call must go the long way after all, as when it has left its range. */
VF_INTERNAL bool vf_run_small_block(vf_small_call *call, const vf_plan *plan);

#endif

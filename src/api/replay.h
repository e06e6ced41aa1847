/* Replaying a closure, and noting where it left its storage. The inverse and the adjoint need that
 * to carry their writes back to the base. */
#ifndef VF_API_REPLAY_H
#define VF_API_REPLAY_H

#include "api/closure.h"

/* A crossing is a step whose result does not lie in its input's storage: one that copied, as
 * reshape may, or one that the back end provided. */
typedef struct vf_crossing {
  struct vf_crossing *previous;
  vf_tensor *from, *to;
  bool copied; /* then the root of `to` is the row-major copy of `from` */
} vf_crossing;

/* As vf_replay. Unless `last` is NULL, it adds each crossing to that list, which the caller
 * releases, even on failure. */
vf_status vf_follow_closure(vf_tensor **result, vf_crossing **last, const vf_closure *closure,
                            const vf_tensor *base);

void vf_release_crossings(vf_crossing *last);

#endif

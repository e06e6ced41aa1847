/* What a kernel may ask of its caller: a name for its messages, and scratch memory.
 * Each thread of a call has a vf_call of its own. */
#ifndef VF_CORE_CALL_H
#define VF_CORE_CALL_H

#include <viewfold/kernel.h>

#include "core/common.h"

struct vf_call {
  const char *name;
  struct vf_scratch_block *scratch; /* the newest block, which is also the largest */
  size_t scratch_used;
  bool declined; /* see vf_decline */
  vf_tensor *
      *provided; /* where vf_provide puts its tensor; NULL in a kernel that may not call it */
};

void vf_free_scratch(vf_call *call, bool keep_largest);

/* Takes back what was lent, but keeps the memory for the kernel's next run. */
static inline void vf_call_rewind(vf_call *call) {
  if (call->scratch_used) vf_free_scratch(call, true);
}

static inline void vf_call_end(vf_call *call) {
  if (call->scratch) vf_free_scratch(call, false);
}

#endif

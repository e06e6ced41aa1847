/* The scratch memory that a vf_call lends. */
#ifndef VF_CORE_CALL_H
#define VF_CORE_CALL_H

#include <viewfold/detail/plan.h>

#include "core/common.h"

VF_INTERNAL void vf_free_scratch(vf_call *call, bool keep_largest);

/* Takes back what was lent, but keeps the memory for the kernel's next run. */
static inline void vf_call_rewind(vf_call *call) {
  if (call->scratch_used) vf_free_scratch(call, true);
}

static inline void vf_call_end(vf_call *call) {
  if (call->scratch) vf_free_scratch(call, false);
}

#endif

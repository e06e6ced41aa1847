/* The state of one call. The library keeps its error message, its heap and its threads in the
 * process. Here the caller's context supplies all three, and the rest is in this struct, on the
 * stack. */
#ifndef VF_STANDALONE_HOST_H
#define VF_STANDALONE_HOST_H

#include "engine/plan.h"
#include "standalone/interface.h"

typedef struct vf_host {
  vf_call call;
  const vf_op *op;
  prefix_context *context, no_context;
  int part, parts;     /* of the tasks that are shared out next */
  size_t scratch_used; /* by the engine; a kernel's scratch lies above that */
  unsigned messages;   /* how many have been set so far */
  bool shapes_only;    /* no element will be read, so tensors need no memory */
  int slots_used, lists_used;
  vf_slot slots[VF_MAX_PORTS];
  vf_axis lists[VF_MAX_AXIS_LISTS][VF_MAX_RANK];
  vf_plan plan;
} vf_host;

/* Nothing defines this. The generator gives a parameter `call` to each function that leads here and
 * has none, and puts that in its place. */
vf_call *vf_current_call(void);

static inline vf_host *vf_current_host(void) { return vf_current_call()->host; }

/* Every wrapper begins and ends with these. */
vf_call *vf_enter(vf_host *host, prefix_context *context, const vf_op *op);
prefix_status vf_leave(vf_status status);

/* Refuses a part that does not exist. */
vf_status vf_check_part(void);

/* For work that cannot be shared: the first part does all of it, and the others get false. */
bool vf_work_alone(void);

#endif

/* The state of one call. The library keeps its error message, its heap and its threads in the
 * process. Here the caller's context supplies all three, and the rest is in this struct, on the
 * stack. */
#ifndef VF_STANDALONE_HOST_H
#define VF_STANDALONE_HOST_H

#include "engine/execute.h"
#include "standalone/interface.h"

/* The most tensors that one call takes, with its results. NAME.c defines it. */
#ifndef VF_MOST_TENSORS
#define VF_MOST_TENSORS VF_MAX_PORTS
#endif

typedef struct vf_host {
  struct vf_host *outer; /* of the call whose kernel made this one, if any */
  const vf_op *op;
  prefix_context *context, no_context;
  int part, parts;     /* of the tasks that are shared out next */
  size_t scratch_used; /* by the engine; a kernel's scratch lies above that */
  unsigned messages;   /* how many have been set so far */
  bool shapes_only;    /* no element will be read, so tensors need no memory */
  int rooms_used, lists_used;
  int64_t rooms[VF_MOST_TENSORS][VF_ROOT_BYTES(PREFIX_MAX_RANK) / sizeof(int64_t) + 1];
  vf_axis lists[VF_MAX_AXIS_LISTS][VF_MAX_RANK];
  vf_plan plan;
} vf_host;

/* The frames of a call are larger than the page that guards the end of a stack, and are compiled
 * with their user's flags, so they could step over that page. Before it has such a frame, a wrapper
 * goes as deep in small steps, which meet the page if the stack is too short. */
VF_INTERNAL void vf_probe_stack(int64_t bytes);

/* The depth of a call that reads no element, and of one that does. */
#define VF_PLANNING_STACK_BYTES ((int64_t)sizeof(vf_host) + (24 << 10))
#ifdef __OPTIMIZE__
#define VF_RUNNING_STACK_BYTES ((int64_t)sizeof(vf_host) + VF_ENGINE_STACK_BYTES)
#else
#define VF_RUNNING_STACK_BYTES ((int64_t)sizeof(vf_host) + VF_ENGINE_STACK_BYTES * 3 / 2)
#endif

/* Every call begins and ends with these. Between them, `host` is the thread's current one. */
VF_INTERNAL void vf_enter(vf_host *host, prefix_context *context, const vf_op *op);
VF_INTERNAL prefix_status vf_leave(vf_status status);
VF_INTERNAL vf_host *vf_current_host(void);

/* Refuses a part that does not exist. */
VF_INTERNAL vf_status vf_check_part(void);

/* For work that cannot be shared: the first part does all of it, and the others get false. */
VF_INTERNAL bool vf_work_alone(void);

#endif

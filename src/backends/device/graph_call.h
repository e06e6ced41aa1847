/* Lining a call's tensors up with the axes of its op's graph, for a device's `run`. */
#ifndef VF_BACKENDS_DEVICE_GRAPH_CALL_H
#define VF_BACKENDS_DEVICE_GRAPH_CALL_H

#include <viewfold/backend.h>

#include "engine/plan.h"

/* Whether the op has a graph, and that gives what the host would in this call. */
bool vf_graph_covers(const vf_plan *plan);

/* For such a call. The result points at the buffers. Free it with vf_free; NULL for want of memory.
 */
vf_graph_call *vf_new_graph_call(const vf_plan *plan, const vf_op_run *run,
                                 vf_tensor *const *results);

#endif

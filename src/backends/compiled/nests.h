/* The axes of a job, and the nests of loops that a stage makes of them. */
#ifndef VF_BACKENDS_COMPILED_NESTS_H
#define VF_BACKENDS_COMPILED_NESTS_H

#include "backends/compiled/job.h"
#include "engine/plan.h"

/* Gives the job its axes, from a plan whose operands and results are its streams. */
vf_status vf_line_up_streams(vf_job *job, const vf_plan *plan);

/* Puts the leading axes in the order in which they lie in a stream, and numbers the lanes. */
void vf_order_lanes(vf_job *job, int stream);

/* Fills in the nests of the job's work, and gives the iterations of the first. `gradient` is the
 * stream that is summed over the axes along which it is broadcast, or -1. If `takes_positions`,
 * the axes of a lane are among those. */
int64_t vf_make_nests(vf_job *job, int gradient, bool takes_positions);

#endif

/* Running an op once per index of some leading axes, for the calls in which those axes cannot
 * simply be more axes of the input. Each iteration works on views, so no input is copied.
 *
 * Every tensor of the request is bare and starts with the looped axes, with stride 0 along any
 * that it lacks. The arguments count the axes of one iteration. A gradient has the shape of its
 * tensor, and so is summed along the looped axes that the tensor lacks. */
#ifndef VF_LABELS_LOOP_H
#define VF_LABELS_LOOP_H

#include "engine/request.h"

/* Plans one iteration, even if the loop is empty, and ignores `out`. Only the plan's results are of
 * use. */
vf_status vf_plan_iteration(vf_plan *plan, const vf_request *request, int looped);

/* As vf_placed_op. `out` is written only once every iteration has succeeded. The plan's result is
 * that of one iteration. */
vf_status vf_looped_op(vf_tensor **results, vf_plan *plan, const vf_request *request, vf_ints loop);

#endif

/* A bare op makes row-major results, so the order in which it gets the axes decides how its results
 * lie in memory. The order of a frame's dims is only that in which the operands name them. This
 * module gives the op the dims in the order of its largest operand's memory, so that nothing is
 * transposed, and then lists a result's dims as the frame does. */
#ifndef VF_LABELS_ARRANGE_H
#define VF_LABELS_ARRANGE_H

#include "engine/request.h"
#include "labels/stored.h"

/* Permutes the axes of a call, whose dims come first. `given` are the dims that the op works along.
 * Only for a pointwise op may a dim end up after the positional axes. */
void vf_follow_memory(vf_labels *axes, const vf_request *request, const vf_labels *given);

/* Brings a result's dims to the front, in the order that they have in `frame`. */
void vf_list_dims_as(vf_labels *labels, const vf_labels *frame);

#endif

/* From the names and dims among a call's arguments to positions. */
#ifndef VF_LABELS_RESOLVE_H
#define VF_LABELS_RESOLVE_H

#include <viewfold/engine.h>

#include "labels/labels.h"

typedef struct vf_positional_args {
  vf_value values[VF_MAX_PARAMS];
  vf_axis lists[VF_MAX_AXIS_LISTS][VF_MAX_RANK]; /* the items of each dim[] in `values` */
} vf_positional_args;

/* The axes that an argument spells out. It has none if it is of another type, stands for all axes,
 * or is a malformed list, which the engine will refuse. */
vf_axes vf_axes_given(const vf_param *param, const vf_value *value);

/* The dims that the arguments give as axes, in order. Each must be among `labels`. */
vf_status vf_dims_given(vf_labels *given, const vf_labels *labels, const vf_op *op,
                        const vf_value *args);

/* Splits a frame for a loop: `looped` are the dims that are not `given`, and `inner` is what one
 * iteration sees, which is the given dims and then the positional axes. */
void vf_split_frame(vf_labels *looped, vf_labels *inner, const vf_labels *frame,
                    const vf_labels *given);

/* The arguments for a call on a bare tensor whose axes are `labels`. A position, and "all axes",
 * skip the dims. With no dims a negative position stays negative, so that a closure which records
 * it can be replayed on a tensor of another rank. */
vf_status vf_resolve_labels(vf_positional_args *resolved, const vf_labels *labels, const vf_op *op,
                            const vf_value *args);

/* Returns the status of such a call. A message about axes counts the dims among them, so this adds
 * a remark that says so. */
vf_status vf_explain_dims(vf_status status, const vf_labels *labels);

#endif

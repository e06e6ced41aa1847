/* From the arguments that a caller gave to those that a kernel gets. */
#ifndef VF_ENGINE_ARGUMENTS_H
#define VF_ENGINE_ARGUMENTS_H

#include <viewfold/engine.h>

#include "core/axes/axes.h"

typedef struct vf_arguments {
  vf_value values[VF_MAX_PARAMS]; /* resolved, as <viewfold/engine.h> describes */
  /* What the op's own dim, keepdim and dtype said: */
  vf_axis_set axes;
  bool flatten, keepdim;
  vf_dtype dtype;
  vf_shape lists[VF_MAX_AXIS_LISTS]; /* the items of each dim[] in `values` */
} vf_arguments;

/* Checks every argument against its parameter, for a self of `rank` axes. Axes must be positions:
 * names and dims are resolved before this. */
vf_status vf_resolve_arguments(vf_arguments *resolved, const vf_op *op, const vf_value *given,
                               int rank);

/* The checks that need the length of the op's axis. */
vf_status vf_check_against_size(const vf_arguments *resolved, const vf_op *op, int64_t size);

#endif

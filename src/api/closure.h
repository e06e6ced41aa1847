/* A closure is a view's recorded steps or, if it has none, its geometry. */
#ifndef VF_API_CLOSURE_H
#define VF_API_CLOSURE_H

#include <viewfold/closure.h>

#include "views/step.h"

/* An unrecorded view and its root. The view's offset counts from the root's. */
typedef struct vf_placement {
  vf_geometry root, view;
} vf_placement;

struct vf_closure {
  vf_placement *placement; /* NULL for a closure of steps */
  int64_t length;
  vf_step *steps[]; /* from the base on; the reference to the last one keeps them all */
};

#endif

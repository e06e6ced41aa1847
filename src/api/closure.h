/* A closure is a view's recorded steps or, if it has none, its geometry. A root is the tensor that
 * a storage was made for. */
#ifndef VF_API_CLOSURE_H
#define VF_API_CLOSURE_H

#include <viewfold/closure.h>

#include "views/step.h"

/* The geometries of an unrecorded view and of its root. The view's offset counts from the root's.
 */
typedef struct vf_unrecorded {
  vf_geometry root, view;
} vf_unrecorded;

struct vf_closure {
  vf_unrecorded *unrecorded; /* NULL for a closure of steps */
  int64_t length;
  vf_step *steps[]; /* from the base on; the reference to the last one keeps them all */
};

#endif

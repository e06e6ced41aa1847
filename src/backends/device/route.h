/* The way from a root's buffer to a view's elements, as passes from one dense buffer to the next.
 *
 * A step with a native kernel is a pass, and so is each run of other steps. The direct route, one
 * pass by the view's own geometry, is always right. It is taken when no step is native, or when the
 * route through native kernels is impossible or would cost far more. */
#ifndef VF_BACKENDS_DEVICE_ROUTE_H
#define VF_BACKENDS_DEVICE_ROUTE_H

#include "views/step.h"

#define VF_MAX_PASSES 8

typedef struct vf_route_pass {
  const vf_step *native; /* NULL for a gather or a scatter */
  vf_geometry g;         /* the pass's result in its dense input */
} vf_route_pass;

typedef struct vf_route {
  bool direct;
  int count;
  vf_route_pass passes[VF_MAX_PASSES];
} vf_route;

static inline vf_ints vf_pass_sizes(const vf_route_pass *pass) {
  return vf_ints_of(pass->g.sizes, pass->g.rank);
}

/* For a tensor on a device. Only the last pass may overlap itself. */
void vf_plan_route(vf_route *route, const vf_tensor *view);

#endif

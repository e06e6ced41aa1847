/* What a back end is to the rest of the runtime. A storage on the host has none: it holds NULL. */
#ifndef VF_BACKENDS_PLACE_H
#define VF_BACKENDS_PLACE_H

#include <viewfold/backend.h>

#include "engine/request.h"

/* The functions of one kind of back end: meta, sparse, a device, or a device that compiles. Each
 * does the work of the vf_placed_ function of the same name, which placed.h describes. */
typedef struct vf_place {
  vf_status (*empty)(vf_tensor **result, vf_backend *backend, vf_dtype dtype, vf_ints sizes);
  /* The copy is on `backend`, and `source` may be on any back end. */
  vf_status (*copy)(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                    vf_dtype dtype);
  /* If `source` is a root, the result is a new row-major root that nothing else refers to. */
  vf_status (*read)(vf_tensor **result, const vf_tensor *source);
  vf_status (*write)(vf_tensor *target, const vf_tensor *source);
  /* Makes new row-major results, here or on the host. The caller releases them, even on failure. */
  vf_status (*op)(vf_tensor **results, const vf_plan *plan);
  vf_status (*view)(vf_tensor **result, vf_geometry *g, const vf_op *op, const vf_tensor *self,
                    const vf_value *args, int64_t piece);
} vf_place;

struct vf_backend {
  const vf_place *place; /* NULL for the host */
  const char *name;
  struct vf_natives *natives; /* VF_MAX_NATIVES of them; NULL if it takes no kernels */
};

extern vf_backend vf_host_backend, vf_meta_backend;

/* Counts a trip through the host that is no op's fallback, or refuses it. `what` is such as "a
 * cast". It does nothing for NULL, or any other back end than a device. */
vf_status vf_count_trip(vf_backend *backend, const char *what);

/* Makes a root for each of the plan's results. The caller releases them, even on failure. */
vf_status vf_new_results(vf_tensor **results, const vf_plan *plan, vf_backend *backend);

#endif

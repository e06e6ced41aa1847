/* What a back end is to the rest of the runtime. A storage on the host has none: it holds NULL. */
#ifndef VF_BACKENDS_PLACE_H
#define VF_BACKENDS_PLACE_H

#include <viewfold/backend.h>

#include "engine/request.h"

/* One way of keeping elements. placed.h describes the functions of the same names. */
typedef struct vf_place {
  vf_status (*empty)(vf_tensor **result, vf_backend *backend, vf_dtype dtype, vf_ints sizes);
  /* `source` may be anywhere. */
  vf_status (*copy)(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                    vf_dtype dtype);
  /* A root gives a new row-major root. */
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

/* Makes a root for each of the plan's results. The caller releases them, even on failure. */
vf_status vf_new_results(vf_tensor **results, const vf_plan *plan, vf_backend *backend);

#endif

#include "labels/dim.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/axes/axes.h"
#include "core/error.h"
#include "core/memory.h"

extern inline vf_dims vf_dims_of(vf_dim *const *items, int64_t count);

vf_status vf_dim_new(vf_dim **result, const char *name, int64_t size) {
  static atomic_uint unnamed;
  char numbered[16];
  VF_REQUIRE(result);
  if (size < VF_UNSIZED)
    return vf_error(VF_ERR_ARGUMENT,
                    "vf_dim_new: size is %" PRId64 ", but must be at least 0, or VF_UNSIZED", size);
  if (!name) {
    (void)snprintf(numbered, sizeof numbered, "d%u", atomic_fetch_add(&unnamed, 1));
    name = numbered;
  }
  const size_t bytes = strlen(name) + 1;
  vf_dim *dim = vf_allocate(sizeof *dim + bytes);
  if (!dim) return vf_blame(__func__, VF_ERR_NOMEM);
  atomic_init(&dim->references, 1);
  dim->size = size;
  memcpy(dim->name, name, bytes);
  *result = dim;
  return VF_OK;
}

vf_dim *vf_dim_retain(const vf_dim *dim) {
  vf_dim *shared = (vf_dim *)dim;
  if (shared) atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
  return shared;
}

void vf_dim_release(vf_dim *dim) {
  if (dim && atomic_fetch_sub_explicit(&dim->references, 1, memory_order_acq_rel) == 1)
    vf_free(dim);
}

const char *vf_dim_name(const vf_dim *dim) { return dim ? dim->name : NULL; }

int64_t vf_dim_size(const vf_dim *dim) { return dim ? dim->size : VF_UNSIZED; }

vf_status vf_dim_set_size(vf_dim *dim, int64_t size) {
  VF_REQUIRE(dim);
  if (size < 0)
    return vf_error(VF_ERR_ARGUMENT, "vf_dim_set_size: size is %" PRId64 ", but must be at least 0",
                    size);
  return vf_bind_size(&(vf_size_log){NULL}, dim, size);
}

vf_status vf_bind_size(vf_size_log *size_log, vf_dim *dim, int64_t size) {
  if (dim->size == size) return VF_OK;
  if (dim->size != VF_UNSIZED)
    return vf_error(VF_ERR_DIM_BIND,
                    "dim %.64s has size %" PRId64 ", and cannot be bound to size %" PRId64,
                    dim->name, dim->size, size);
  dim->size = size;
  dim->next_in_log = size_log->last;
  size_log->last = dim;
  return VF_OK;
}

vf_status vf_undo_sizes_on_failure(vf_size_log *size_log, vf_status status) {
  for (vf_dim *dim = size_log->last; dim && status != VF_OK; dim = dim->next_in_log)
    dim->size = VF_UNSIZED;
  size_log->last = NULL;
  return status;
}

vf_status vf_check_sized(const vf_dim *dim) {
  if (!dim) return vf_error(VF_ERR_ARGUMENT, "a dim is NULL");
  if (dim->size != VF_UNSIZED) return VF_OK;
  return vf_error(VF_ERR_DIM_BIND, "dim %.64s has no size yet: set one, or bind it to an axis",
                  dim->name);
}

vf_status vf_check_dims(vf_dims dims, const char *what) {
  VF_TRY(vf_check_list(what, dims.items, dims.count));
  for (int64_t i = 0; i < dims.count; i++)
    if (!dims.items[i]) return vf_error(VF_ERR_ARGUMENT, "%s[%" PRId64 "] is NULL", what, i);
  return VF_OK;
}

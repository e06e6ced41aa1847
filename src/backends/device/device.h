/* A device is a back end that was made from a vf_backend_table. */
#ifndef VF_BACKENDS_DEVICE_DEVICE_H
#define VF_BACKENDS_DEVICE_DEVICE_H

#include "backends/natives.h"
#include "core/call.h"

typedef struct vf_device {
  vf_backend backend;
  vf_backend_table table;
  bool built_in;
  atomic_int_fast64_t references;
  atomic_bool forbids_fallbacks;
  atomic_int_fast64_t fallbacks;
  vf_natives natives[VF_MAX_NATIVES];
} vf_device;

extern const vf_place vf_device_place;

/* NULL for any other back end. */
static inline vf_device *vf_as_device(const vf_backend *backend) {
  return backend && backend->place == &vf_device_place ? (vf_device *)backend : NULL;
}

static inline vf_device *vf_device_of(const vf_tensor *tensor) {
  return (vf_device *)tensor->storage->backend;
}

/* Refuses a back end that is no device. */
vf_status vf_require_device(vf_device **device, const vf_backend *backend);

/* Sets up a zeroed device that is never freed. */
void vf_init_built_in(vf_device *device, const vf_backend_table *table);

void vf_retain_device(vf_device *device);

/* Counts a call that is about to run on the host, or refuses it. */
vf_status vf_count_fallback(vf_device *device, const vf_op *op);

/* Every call of a device's own code goes between these two. */
typedef struct vf_device_call {
  vf_call call;
  unsigned serial;
} vf_device_call;

vf_device_call vf_begin_device_call(const vf_device *device);

/* Gives the status to report. `done` is false if the function declined; it is NULL for one that
 * may not. */
vf_status vf_end_device_call(bool *done, vf_device_call *running, vf_status status);

#endif

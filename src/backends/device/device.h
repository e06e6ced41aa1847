/* A device is a back end that was made from a vf_backend_table. */
#ifndef VF_BACKENDS_DEVICE_DEVICE_H
#define VF_BACKENDS_DEVICE_DEVICE_H

#include "backends/natives.h"
#include "core/call.h"
#include "core/library/fork.h"

#define VF_PROGRAM_LISTS 256

/* Where compiled kernels say that a position was outside its axis. */
typedef struct vf_position_flag {
  void *handle;     /* of one int32; NULL until the first such kernel */
  int calls;        /* those since it was last read, but at most 2 */
  char latest[128]; /* the name of the last one's op */
} vf_position_flag;

typedef struct vf_device {
  vf_backend backend;
  vf_backend_table table;
  bool built_in;
  atomic_int_fast64_t references;
  atomic_bool forbids_fallbacks;
  atomic_int_fast64_t fallbacks;
  vf_natives natives[VF_MAX_NATIVES];
  pthread_mutex_t programs_lock;
  atomic_uint programs_lock_depth;
  struct vf_program *programs[VF_PROGRAM_LISTS]; /* what it has compiled, as a hash table */
  vf_position_flag positions;                    /* under the same lock */
} vf_device;

/* The places of a device whose table lacks `compile`, and of one whose table has it. */
extern const vf_place vf_device_place, vf_compiling_place;

/* The `view` function of both. */
vf_status vf_view_on_device(vf_tensor **result, vf_geometry *g, const vf_op *op,
                            const vf_tensor *self, const vf_value *args, int64_t piece);

/* NULL for any other back end. */
static inline vf_device *vf_as_device(const vf_backend *backend) {
  const vf_place *place = backend ? backend->place : NULL;
  return place == &vf_device_place || place == &vf_compiling_place ? (vf_device *)backend : NULL;
}

static inline bool vf_is_strided(const vf_backend *backend) {
  return vf_as_device(backend) && vf_as_device(backend)->table.strided;
}

static inline vf_device *vf_device_of(const vf_tensor *tensor) {
  return (vf_device *)tensor->storage->backend;
}

/* vf_array_of for a tensor on a device, whose elements have no address on the host. */
static inline vf_array vf_array_without_data(const vf_tensor *tensor) {
  return (vf_array){NULL, tensor->dtype, tensor->rank, tensor->sizes, tensor->strides};
}

/* Refuses a back end that is no device. */
vf_status vf_require_device(vf_device **device, const vf_backend *backend);

/* Sets up a zeroed device that is never freed. */
void vf_init_built_in(vf_device *device, const vf_backend_table *table);

void vf_retain_device(vf_device *device);

/* Counts a call that is about to run on the host, or refuses it. `obstacle` is why no compiled
 * program took it, or NULL if the device compiles none. */
vf_status vf_count_fallback(vf_device *device, const vf_op *op, const char *obstacle);

/* Every call of a device's own code goes between these two. */
typedef struct vf_device_call {
  vf_call call;
  unsigned serial; /* vf_message_serial before the call, to tell whether it set a message */
} vf_device_call;

vf_device_call vf_begin_device_call(const vf_device *device);

/* Gives the status to report. A function that declined gives VF_OK and sets *done to false. Pass
 * NULL for `done` if the function may not decline. */
vf_status vf_end_device_call(bool *done, vf_device_call *running, vf_status status);

#endif

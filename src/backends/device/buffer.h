/* The buffer behind a root on a device. The runtime's own temporary buffers are such roots too. */
#ifndef VF_BACKENDS_DEVICE_BUFFER_H
#define VF_BACKENDS_DEVICE_BUFFER_H

#include "backends/device/device.h"

/* What the storage's `data` points at. */
typedef struct vf_device_memory {
  vf_device *device;
  void *handle;
  bool owned; /* whether to free `handle`, for which NULL is a valid value too */
  /* A write through a view may rewrite the elements around its own, so writes take turns, and so do
   * reads of views. The lock also guards `version` and the caches of the root's views. */
  pthread_mutex_t lock;
  atomic_uint lock_depth;
  uint64_t version; /* goes up with every write */
  bool exposed;     /* a provided view may write the buffer unseen, so no cache can be trusted */
} vf_device_memory;

static inline vf_device_memory *vf_memory_of(const vf_tensor *tensor) {
  return tensor->storage->data;
}

static inline void vf_lock_memory(vf_device_memory *memory) {
  vf_lock(&memory->lock, &memory->lock_depth);
}

static inline void vf_unlock_memory(vf_device_memory *memory) {
  pthread_mutex_unlock(&memory->lock);
}

/* A root with uninitialised elements. An empty one has no buffer. */
vf_status vf_new_buffer(vf_tensor **result, vf_backend *backend, vf_dtype dtype, vf_ints sizes);

/* All of a root's buffer, in a shape of as many elements. It points at `sizes`. */
vf_buffer vf_buffer_of(const vf_tensor *root, vf_ints sizes);

/* The elements at `g` in a tensor's buffer. It points into `g`, which vf_buffer_geometry finds. */
vf_buffer vf_buffer_at(const vf_tensor *tensor, const vf_geometry *g);

/* Makes `g` row-major. */
void vf_lay_out_densely(vf_geometry *g, int64_t offset, vf_ints sizes);

/* `first` and `count` are in elements. */
vf_status vf_upload(const vf_tensor *root, int64_t first, const void *data, int64_t count);
vf_status vf_download(const vf_tensor *root, int64_t first, void *data, int64_t count);

#endif

#include "backends/device/buffer.h"

#include "core/error.h"
#include "core/memory.h"

static void free_memory(void *context) {
  vf_device_memory *memory = context;
  vf_device *device = memory->device;
  if (memory->owned) device->table.free(device->table.context, memory->handle);
  pthread_mutex_destroy(&memory->lock);
  vf_free(memory);
  vf_backend_release(&device->backend);
}

static vf_status new_root_without_buffer(vf_tensor **result, vf_device *device, vf_dtype dtype,
                                         vf_ints sizes) {
  vf_tensor *root;
  VF_TRY(vf_new_root(&root, dtype, sizes, &device->backend));
  vf_device_memory *memory = vf_allocate(sizeof *memory);
  if (!memory) {
    vf_release(root);
    return VF_ERR_NOMEM;
  }
  *memory = (vf_device_memory){.device = device, .lock = PTHREAD_MUTEX_INITIALIZER};
  vf_retain_device(device);
  root->storage->data = root->storage->context = memory;
  root->storage->deleter = free_memory;
  *result = root;
  return VF_OK;
}

static size_t bytes_of(const vf_tensor *root, int64_t elements) {
  return (size_t)(elements * vf_item_bytes(root->dtype));
}

static vf_status allocate(const vf_tensor *root) {
  vf_device_memory *memory = vf_memory_of(root);
  const vf_backend_table *table = &memory->device->table;
  vf_device_call running = vf_begin_device_call(memory->device);
  const vf_status status =
      table->allocate(&running.call, table->context, &memory->handle, bytes_of(root, root->numel));
  memory->owned = status == VF_OK;
  return vf_end_device_call(NULL, &running, status);
}

vf_status vf_new_buffer(vf_tensor **result, vf_backend *backend, vf_dtype dtype, vf_ints sizes) {
  vf_tensor *root;
  VF_TRY(new_root_without_buffer(&root, (vf_device *)backend, dtype, sizes));
  const vf_status status = root->numel > 0 ? allocate(root) : VF_OK;
  if (status == VF_OK)
    *result = root;
  else
    vf_release(root);
  return status;
}

vf_buffer vf_buffer_of(const vf_tensor *root, vf_ints sizes) {
  static const int64_t one = 1;
  return (vf_buffer){vf_memory_of(root)->handle, root->dtype, (int)sizes.count,
                     sizes.count > 0 ? sizes.items : &one, root->numel};
}

vf_buffer vf_buffer_at(const vf_tensor *tensor, const vf_geometry *g) {
  int64_t numel = 1;
  for (int axis = 0; axis < g->rank; axis++) numel *= g->sizes[axis];
  return (vf_buffer){vf_memory_of(tensor)->handle, tensor->dtype, g->rank, g->sizes, numel};
}

const vf_geometry *vf_buffer_geometry(const vf_buffer *buffer) {
  return (const vf_geometry *)((const char *)buffer->sizes - offsetof(vf_geometry, sizes));
}

void vf_lay_out_densely(vf_geometry *g, int64_t offset, vf_ints sizes) {
  *g = (vf_geometry){.rank = (int)sizes.count, .offset = offset, .sizes = {1}, .strides = {1}};
  for (int axis = 0; axis < g->rank; axis++) g->sizes[axis] = sizes.items[axis];
  vf_row_major_strides(g->strides, sizes);
}

vf_status vf_upload(const vf_tensor *root, int64_t first, const void *data, int64_t count) {
  if (count == 0) return VF_OK;
  const vf_backend_table *table = &vf_device_of(root)->table;
  vf_device_call running = vf_begin_device_call(vf_device_of(root));
  const vf_status status = table->upload(&running.call, table->context, vf_memory_of(root)->handle,
                                         bytes_of(root, first), data, bytes_of(root, count));
  return vf_end_device_call(NULL, &running, status);
}

vf_status vf_download(const vf_tensor *root, int64_t first, void *data, int64_t count) {
  if (count == 0) return VF_OK;
  const vf_backend_table *table = &vf_device_of(root)->table;
  vf_device_call running = vf_begin_device_call(vf_device_of(root));
  const vf_status status =
      table->download(&running.call, table->context, vf_memory_of(root)->handle,
                      bytes_of(root, first), data, bytes_of(root, count));
  return vf_end_device_call(NULL, &running, status);
}

vf_status vf_adopt_buffer(vf_tensor **result, vf_backend *backend, vf_dtype dtype, vf_ints sizes,
                          void *handle) {
  vf_device *device;
  VF_REQUIRE(result);
  VF_TRY(vf_blame(__func__, vf_require_device(&device, backend)));
  VF_TRY(vf_blame(__func__, new_root_without_buffer(result, device, dtype, sizes)));
  vf_memory_of(*result)->handle = handle;
  vf_memory_of(*result)->owned = true;
  return VF_OK;
}

static vf_status check_sole_owner(const vf_tensor *tensor) {
  vf_device *device;
  VF_TRY(vf_require_device(&device, vf_backend_of(tensor)));
  if (!vf_is_root(tensor))
    return vf_error(VF_ERR_ARGUMENT,
                    "the tensor is a view, and has no buffer of its own: clone it first");
  if (atomic_load(&tensor->references) == 1) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT,
                  "the tensor is still in use: release its views and other references first");
}

vf_status vf_hand_back_buffer(void **handle, vf_tensor *tensor) {
  VF_REQUIRE(handle);
  VF_REQUIRE(tensor);
  VF_TRY(vf_blame(__func__, check_sole_owner(tensor)));
  VF_TRY(vf_blame(__func__, vf_backend_sync(tensor->storage->backend)));
  *handle = vf_memory_of(tensor)->handle;
  vf_memory_of(tensor)->owned = false;
  vf_release(tensor);
  return VF_OK;
}

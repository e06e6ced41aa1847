#include "backends/device/copy.h"

#include "backends/device/read.h"

/* Whether a geometry is all of the tensor's buffer in row-major order, but for repeats. */
static bool is_dense(const vf_tensor *tensor, const vf_geometry *g) {
  int64_t length = 1;
  for (int axis = g->rank - 1; axis >= 0; axis--) {
    if (g->sizes[axis] == 1 || g->strides[axis] == 0) continue;
    if (g->strides[axis] != length) return false;
    length *= g->sizes[axis];
  }
  return length == tensor->storage->length;
}

static bool copy_takes(const vf_tensor *tensor, const vf_geometry *g) {
  const vf_backend_table *table = &vf_device_of(tensor)->table;
  return table->copy && (table->strided || is_dense(tensor, g));
}

vf_status vf_try_copy_at(bool *done, const vf_tensor *target, const vf_geometry *to,
                         const vf_tensor *source, const vf_geometry *from) {
  if (!copy_takes(target, to) || !copy_takes(source, from)) return VF_OK;
  const vf_device *device = vf_device_of(target);
  const vf_buffer into = vf_buffer_at(target, to), values = vf_buffer_at(source, from);
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = device->table.copy(&running.call, device->table.context, &into, &values);
  return vf_end_device_call(done, &running, status);
}

vf_status vf_try_copy(bool *done, vf_tensor *target, const vf_tensor *source) {
  vf_geometry to, from;
  vf_tensor *values;
  vf_geometry_of(&to, target);
  if (source->storage == target->storage || !copy_takes(target, &to)) return VF_OK;
  VF_TRY(vf_read_in_place(&values, &from, source, vf_all_sizes(target)));
  vf_device_memory *memory = vf_memory_of(target);
  vf_lock_memory(memory);
  memory->version++;
  const vf_status status = vf_try_copy_at(done, target, &to, values, &from);
  vf_unlock_memory(memory);
  vf_release(values);
  return status;
}

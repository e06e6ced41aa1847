/* A device as the rest of the runtime sees it. Making a view moves nothing: it records a step. */
#include "backends/device/buffer.h"
#include "backends/device/op.h"
#include "backends/device/read.h"
#include "backends/device/write.h"
#include "backends/provided.h"
#include "core/error.h"
#include "views/view.h"

static vf_status copy(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                      vf_dtype dtype) {
  if (source->storage->backend != backend)
    return vf_send_to_device(result, backend, source, dtype, vf_all_sizes(source));
  return source->dtype == dtype ? vf_read_to_new_buffer(result, source)
                                : vf_cast_on_device(result, source, dtype);
}

vf_status vf_view_on_device(vf_tensor **result, vf_geometry *g, const vf_op *op,
                            const vf_tensor *self, const vf_value *args, int64_t piece) {
  if (!vf_is_provided(op, self)) return vf_make_view(result, g, op, self, args, piece);
  if (self->numel == 0)
    return vf_error(VF_ERR_UNSUPPORTED, "an empty tensor has no buffer to provide this view of");
  vf_device_memory *memory = vf_memory_of(self);
  vf_lock_memory(memory);
  memory->exposed = true;
  vf_unlock_memory(memory);
  return vf_provided_view(result, g, op, self, args, memory->device->table.context, memory->handle);
}

const vf_place vf_device_place = {.empty = vf_new_buffer,
                                  .copy = copy,
                                  .read = vf_read_to_host,
                                  .write = vf_write_to_device,
                                  .op = vf_run_on_device,
                                  .view = vf_view_on_device};

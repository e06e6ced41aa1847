/* A device as the rest of the runtime sees it. Making a view moves nothing: it records a step. */
#include "backends/device/buffer.h"
#include "backends/device/op.h"
#include "backends/device/read.h"
#include "backends/device/write.h"
#include "views/view.h"

static vf_status copy(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                      vf_dtype dtype) {
  if (source->storage->backend == backend && source->dtype == dtype)
    return vf_read_to_new_buffer(result, source);
  return vf_send_to_device(result, backend, source, dtype, vf_all_sizes(source));
}

const vf_place vf_device_place = {.empty = vf_new_buffer,
                                  .copy = copy,
                                  .read = vf_read_to_host,
                                  .write = vf_write_to_device,
                                  .op = vf_run_on_device,
                                  .view = vf_make_view};

#include "backends/provided.h"

#include "backends/device/device.h"
#include "core/error.h"
#include "views/step.h"
#include "views/view.h"

bool vf_is_provided(const vf_op *op, const vf_tensor *self) {
  return !op->view.geometry && vf_natives_of(self->storage->backend, op)->forward;
}

bool vf_is_whole(const vf_tensor *tensor) {
  return vf_is_contiguous(tensor) &&
         vf_same_ints(vf_all_sizes(tensor), vf_all_sizes(tensor->storage->root));
}

vf_status vf_provide(vf_call *call, const vf_tensor *tensor) {
  if (!call || !call->provided)
    return vf_fail(call, VF_ERR_ARGUMENT, "vf_provide is for a view without a geometry");
  if (!tensor || tensor->bound > 0)
    return vf_fail(call, VF_ERR_ARGUMENT, "vf_provide needs a tensor, and one without dims");
  vf_release(*call->provided);
  *call->provided = vf_retain(tensor);
  return VF_OK;
}

/* The caller releases *provided, even on failure. */
static vf_status run_kernel(vf_tensor **provided, const vf_op *op, const vf_tensor *self,
                            const vf_value *args, void *context, void *handle) {
  const vf_backend *backend = self->storage->backend;
  vf_geometry g;
  vf_view_plan plan;
  vf_geometry_of(&g, self);
  VF_TRY(vf_plan_view(&plan, &g, op, args));
  if (!vf_is_whole(self))
    return vf_error(VF_ERR_UNSUPPORTED,
                    "this view has no geometry, and so cannot be taken of another view");
  const vf_buffer unused = {0}, base = {handle, self->dtype, g.rank, g.sizes, self->numel};
  vf_device_call running = {{.name = backend->name, .provided = provided}, vf_message_serial()};
  bool done;
  const vf_status status =
      op->call_native(vf_natives_of(backend, op)->forward, &running.call, context, &unused,
                      (const vf_buffer *[]){&base}, 0, plan.args.values);
  VF_TRY(vf_end_device_call(&done, &running, status));
  if (!done) return vf_error(VF_ERR_UNSUPPORTED, "%s declined this view", backend->name);
  if (*provided) return VF_OK;
  return vf_error(VF_ERR_BACKEND, "the kernel of %s did not call vf_provide", backend->name);
}

/* The view shares the provided tensor's storage, but is recorded as a step from `self`, so that its
 * closure replays on another tensor of the back end. */
vf_status vf_provided_view(vf_tensor **result, vf_geometry *g, const vf_op *op,
                           const vf_tensor *self, const vf_value *args, void *context,
                           void *handle) {
  vf_tensor *provided = NULL, *view = NULL;
  vf_status status = run_kernel(&provided, op, self, args, context, handle);
  if (status == VF_OK) {
    vf_geometry_of(g, provided);
    for (int axis = 0; axis < g->rank; axis++) g->origin[axis] = VF_NEW_AXIS;
    status = vf_view_of(&view, provided, g);
  }
  if (status == VF_OK) status = vf_record_step(view, self, op, args, 0);
  if (status == VF_OK)
    *result = view;
  else
    vf_release(view);
  vf_release(provided);
  return status;
}

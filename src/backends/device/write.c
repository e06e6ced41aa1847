#include "backends/device/write.h"

#include "backends/device/read.h"
#include "backends/device/replay.h"
#include "backends/device/transfer.h"
#include "backends/placed.h"
#include "core/tensor/overlap.h"

vf_status vf_send_to_device(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                            vf_dtype dtype, vf_ints sizes) {
  vf_tensor *values, *made = NULL;
  VF_TRY(vf_placed_read(&values, source));
  vf_status status = vf_new_buffer(&made, backend, dtype, sizes);
  if (status == VF_OK) status = vf_store_tensor(made, values);
  if (status == VF_OK)
    *result = made;
  else
    vf_release(made);
  vf_release(values);
  return status;
}

/* A device has no way to convert, so values of another dtype come by way of the host. */
static bool can_stay_on_device(const vf_tensor *source, const vf_tensor *target) {
  return source->storage->backend && source->dtype == target->dtype;
}

/* The target's new elements, in a buffer other than its root's. */
static vf_status values_on_device(vf_tensor **result, const vf_tensor *target,
                                  const vf_tensor *source) {
  if (!can_stay_on_device(source, target))
    return vf_send_to_device(result, target->storage->backend, source, target->dtype,
                             vf_all_sizes(target));
  if (source->storage == target->storage && source->numel == target->numel)
    return vf_read_to_new_buffer(result, source);
  return vf_read_to_buffer(result, source, vf_all_sizes(target));
}

/* Whether to write by inverting the route on the device, rather than by uploading byte ranges. A
 * fill may have a target that overlaps itself, which no scatter or inverse may be given. */
static vf_status choose_inverse(bool *inverse, const vf_route *route, const vf_tensor *target,
                                const vf_tensor *source) {
  bool overlaps = false;
  *inverse = !route->direct || (vf_device_of(target)->table.scatter &&
                                (can_stay_on_device(source, target) ||
                                 !vf_transfers_well(&route->passes[0].g, target->dtype)));
  if (*inverse) VF_TRY(vf_overlaps_itself(&overlaps, vf_all_sizes(target), target->strides));
  *inverse &= !overlaps;
  return VF_OK;
}

/* The source is read before the target is locked, so no thread ever holds two locks. */
vf_status vf_write_to_device(vf_tensor *target, const vf_tensor *source) {
  if (target->numel == 0) return VF_OK;
  vf_route route;
  vf_tensor *values;
  bool inverse;
  vf_plan_route(&route, target);
  VF_TRY(choose_inverse(&inverse, &route, target, source));
  VF_TRY(inverse ? values_on_device(&values, target, source) : vf_placed_read(&values, source));

  vf_device_memory *memory = vf_memory_of(target);
  vf_lock_memory(memory);
  memory->version++; /* even a write that fails may have changed something */
  const vf_status status = inverse ? vf_invert_route(&route, target->storage->root, values)
                                   : vf_store_tensor(target, values);
  vf_unlock_memory(memory);
  vf_release(values);
  return status;
}

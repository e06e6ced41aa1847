#include "backends/device/write.h"

#include "backends/device/copy.h"
#include "backends/device/read.h"
#include "backends/device/replay.h"
#include "backends/device/transfer.h"
#include "backends/placed.h"
#include "core/tensor/overlap.h"

vf_status vf_send_to_device(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                            vf_dtype dtype, vf_ints sizes) {
  vf_tensor *values, *made = NULL;
  if (source->storage->backend == backend && source->numel > 0)
    VF_TRY(vf_count_trip(backend, "a cast"));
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

vf_status vf_cast_on_device(vf_tensor **result, const vf_tensor *source, vf_dtype dtype) {
  vf_backend *backend = source->storage->backend;
  bool done = false;
  if (source->numel > 0 && vf_device_of(source)->table.copy) {
    vf_tensor *made;
    VF_TRY(vf_new_buffer(&made, backend, dtype, vf_all_sizes(source)));
    const vf_status status = vf_try_copy(&done, made, source);
    if (status == VF_OK && done)
      *result = made;
    else
      vf_release(made);
    VF_TRY(status);
  }
  return done ? VF_OK : vf_send_to_device(result, backend, source, dtype, vf_all_sizes(source));
}

/* Takes over `values`. Those on the device go back along the route, and those on the host are
 * uploaded as byte ranges. They were read before the target is locked here, so no thread ever holds
 * two locks. */
static vf_status write_values(vf_tensor *target, const vf_route *route, vf_tensor *values) {
  vf_device_memory *memory = vf_memory_of(target);
  vf_lock_memory(memory);
  memory->version++; /* even a write that fails may have changed something */
  const vf_status status = values->storage->backend
                               ? vf_invert_route(route, target->storage->root, values)
                               : vf_store_tensor(target, values);
  vf_unlock_memory(memory);
  vf_release(values);
  return status;
}

/* ---- From the host ---- */

/* A fill may have a target that overlaps itself, which no scatter or inverse may be given. */
static vf_status write_from_host(vf_tensor *target, const vf_route *route, const vf_tensor *source,
                                 bool overlaps) {
  const bool scatters =
      vf_device_of(target)->table.scatter && !vf_transfers_well(&route->passes[0].g, target->dtype);
  if (overlaps || (route->direct && !scatters))
    return write_values(target, route, vf_retain(source));
  vf_tensor *values;
  VF_TRY(vf_send_to_device(&values, target->storage->backend, source, target->dtype,
                           vf_all_sizes(target)));
  return write_values(target, route, values);
}

/* ---- Within the device ---- */

/* The target's new elements, in a buffer other than its root's. */
static vf_status values_on_device(vf_tensor **result, const vf_tensor *target,
                                  const vf_tensor *source) {
  if (source->storage == target->storage && source->numel == target->numel)
    return vf_read_to_new_buffer(result, source);
  vf_tensor *converted = NULL;
  if (source->dtype != target->dtype) VF_TRY(vf_cast_on_device(&converted, source, target->dtype));
  const vf_status status =
      vf_read_to_buffer(result, converted ? converted : source, vf_all_sizes(target));
  vf_release(converted);
  return status;
}

/* Whether the device has the functions to write a source of this dtype by itself. */
static bool can_write(const vf_tensor *target, const vf_route *route, vf_dtype dtype) {
  const vf_backend_table *table = &vf_device_of(target)->table;
  return table->copy || (dtype == target->dtype && (table->scatter || !route->direct));
}

static vf_status write_from_device(vf_tensor *target, const vf_route *route,
                                   const vf_tensor *source) {
  vf_tensor *values;
  bool done = false;
  if (!can_write(target, route, source->dtype)) {
    VF_TRY(vf_count_trip(target->storage->backend, "a copy"));
    VF_TRY(vf_placed_read(&values, source));
    const vf_status status = write_from_host(target, route, values, false);
    vf_release(values);
    return status;
  }
  if (route->direct) VF_TRY(vf_try_copy(&done, target, source));
  if (done) return VF_OK;
  VF_TRY(values_on_device(&values, target, source));
  return write_values(target, route, values);
}

/* The one element is uploaded, and the device repeats it. */
static vf_status fill(vf_tensor *target, const vf_route *route, const vf_tensor *source) {
  vf_backend *backend = target->storage->backend;
  const vf_backend_table *table = &vf_device_of(target)->table;
  bool overlaps;
  VF_TRY(vf_overlaps_itself(&overlaps, vf_all_sizes(target), target->strides));
  if (overlaps || !(table->copy || table->gather) || !can_write(target, route, target->dtype)) {
    VF_TRY(vf_count_trip(backend, "a fill"));
    return write_from_host(target, route, source, overlaps);
  }
  vf_tensor *element;
  VF_TRY(vf_send_to_device(&element, backend, source, target->dtype, vf_all_sizes(source)));
  const vf_status status = write_from_device(target, route, element);
  vf_release(element);
  return status;
}

static vf_status write_elements(vf_tensor *target, const vf_tensor *source) {
  vf_route route;
  vf_plan_route(&route, target);
  if (source->storage->backend) return write_from_device(target, &route, source);
  if (source->numel == 1 && target->numel > 1) return fill(target, &route, source);
  return write_from_host(target, &route, source, false);
}

/* Axes with a stride of 0 are dropped from the target. Only a fill may have them, and it need write
 * each element only once. */
vf_status vf_write_to_device(vf_tensor *target, const vf_tensor *source) {
  if (target->numel == 0) return VF_OK;
  vf_tensor *distinct;
  VF_TRY(vf_drop_repeats(&distinct, target));
  const vf_status status = write_elements(distinct, source);
  vf_release(distinct);
  return status;
}

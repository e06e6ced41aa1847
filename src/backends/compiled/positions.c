#include "backends/compiled/positions.h"

#include <stdio.h>

#include "core/error.h"

static vf_status lower(vf_device *device, void *handle) {
  const int32_t zero = 0;
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status =
      device->table.upload(&running.call, device->table.context, handle, 0, &zero, sizeof zero);
  return vf_end_device_call(NULL, &running, status);
}

static vf_status make_flag(vf_device *device) {
  const vf_backend_table *table = &device->table;
  void *handle = NULL;
  vf_device_call running = vf_begin_device_call(device);
  VF_TRY(vf_end_device_call(
      NULL, &running, table->allocate(&running.call, table->context, &handle, sizeof(int32_t))));
  const vf_status status = lower(device, handle);
  if (status == VF_OK)
    device->positions.handle = handle;
  else
    table->free(table->context, handle);
  return status;
}

vf_status vf_find_position_flag(void **handle, vf_device *device) {
  vf_lock(&device->programs_lock, &device->programs_lock_depth);
  const vf_status status = device->positions.handle ? VF_OK : make_flag(device);
  *handle = device->positions.handle;
  pthread_mutex_unlock(&device->programs_lock);
  return status;
}

void vf_note_position_check(vf_device *device, const char *op) {
  vf_position_flag *flag = &device->positions;
  vf_lock(&device->programs_lock, &device->programs_lock_depth);
  flag->calls += flag->calls < 2;
  (void)snprintf(flag->latest, sizeof flag->latest, "%s", op);
  pthread_mutex_unlock(&device->programs_lock);
}

static vf_status read_flag(vf_device *device, vf_position_flag *flag) {
  int32_t is_raised = 0;
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = device->table.download(&running.call, device->table.context,
                                                  flag->handle, 0, &is_raised, sizeof is_raised);
  VF_TRY(vf_end_device_call(NULL, &running, status));
  if (is_raised) VF_TRY(lower(device, flag->handle));
  const bool is_ambiguous = flag->calls > 1;
  flag->calls = 0;
  if (!is_raised) return VF_OK;
  return vf_error(VF_ERR_INDEX, "a position was outside its axis in the last call of %s%s",
                  flag->latest, is_ambiguous ? ", or in an earlier call with a subscript" : "");
}

vf_status vf_report_positions(vf_device *device) {
  vf_lock(&device->programs_lock, &device->programs_lock_depth);
  const vf_status status =
      device->positions.calls > 0 ? read_flag(device, &device->positions) : VF_OK;
  pthread_mutex_unlock(&device->programs_lock);
  return status;
}

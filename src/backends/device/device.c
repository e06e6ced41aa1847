/* Making and releasing a device, counting its fallbacks, and calling its functions. */
#include "backends/device/device.h"

#include <string.h>

#include "backends/compiled/positions.h"
#include "backends/compiled/programs.h"
#include "core/error.h"
#include "core/memory.h"

static vf_status check_compiler(const vf_backend_table *table) {
  if (!table->compile || (table->strided && table->launch && table->free_program &&
                          table->group_size > 0 && table->local_bytes > 0))
    return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "the table has compile, and so needs strided, launch, "
                                   "free_program, group_size and local_bytes");
}

static vf_status check_table(const vf_backend_table *table) {
  if (table->size < sizeof *table)
    return vf_error(VF_ERR_ARGUMENT,
                    "the table's size is %zu, but must be sizeof(vf_backend_table)", table->size);
  const char *missing = !table->name || !*table->name ? "name"
                        : !table->allocate            ? "allocate"
                        : !table->free                ? "free"
                        : !table->upload              ? "upload"
                        : !table->download            ? "download"
                                                      : NULL;
  if (!missing) return check_compiler(table);
  return vf_error(VF_ERR_ARGUMENT,
                  "the table has no %s, but needs name, allocate, free, upload and download",
                  missing);
}

static void init(vf_device *device, const vf_backend_table *table, const char *name) {
  const vf_place *place = table->compile ? &vf_compiling_place : &vf_device_place;
  device->backend = (vf_backend){place, name, device->natives};
  device->table = *table;
  device->table.name = name;
  atomic_init(&device->references, 1);
  pthread_mutex_init(&device->programs_lock, NULL);
}

void vf_init_built_in(vf_device *device, const vf_backend_table *table) {
  init(device, table, table->name);
  device->built_in = true;
}

vf_status vf_backend_new(vf_backend **result, const vf_backend_table *table) {
  VF_REQUIRE(result);
  VF_REQUIRE(table);
  VF_TRY(vf_blame(__func__, check_table(table)));
  const size_t name_bytes = strlen(table->name) + 1;
  vf_device *device = vf_allocate_zeroed(1, sizeof *device + name_bytes);
  if (!device) return vf_blame(__func__, VF_ERR_NOMEM);
  init(device, table, memcpy(device + 1, table->name, name_bytes));
  *result = &device->backend;
  return VF_OK;
}

void vf_retain_device(vf_device *device) {
  if (!device->built_in) atomic_fetch_add_explicit(&device->references, 1, memory_order_relaxed);
}

void vf_backend_release(vf_backend *backend) {
  vf_device *device = vf_as_device(backend);
  if (!device || device->built_in || atomic_fetch_sub(&device->references, 1) > 1) return;
  vf_free_programs(device);
  pthread_mutex_destroy(&device->programs_lock);
  if (device->table.destroy) device->table.destroy(device->table.context);
  vf_free(device);
}

vf_status vf_require_device(vf_device **device, const vf_backend *backend) {
  if (!backend) return vf_error(VF_ERR_ARGUMENT, "backend is NULL");
  *device = vf_as_device(backend);
  if (*device) return VF_OK;
  return vf_error(VF_ERR_UNSUPPORTED, "backend is %s, but must be one with a vf_backend_table",
                  backend->name);
}

vf_status vf_count_fallback(vf_device *device, const vf_op *op, const char *obstacle) {
  if (atomic_load(&device->forbids_fallbacks))
    return vf_error(VF_ERR_UNSUPPORTED, "%s %s, and fallbacks to the host are forbidden%s%s",
                    device->backend.name,
                    vf_natives_of(&device->backend, op)->forward || device->table.run
                        ? "declined this call"
                        : "has no native kernel for this op",
                    obstacle ? ": " : "", obstacle ? obstacle : "");
  vf_natives *entry = vf_claim_natives(&device->backend, op);
  if (entry) atomic_fetch_add(&entry->fallbacks, 1);
  atomic_fetch_add(&device->fallbacks, 1);
  return VF_OK;
}

vf_status vf_count_trip(vf_backend *backend, const char *what) {
  vf_device *device = vf_as_device(backend);
  if (!device) return VF_OK;
  if (atomic_load(&device->forbids_fallbacks))
    return vf_error(VF_ERR_UNSUPPORTED,
                    "on %s, %s would go through the host, and such fallbacks are forbidden",
                    backend->name, what);
  atomic_fetch_add(&device->fallbacks, 1);
  return VF_OK;
}

int64_t vf_backend_fallbacks(const vf_backend *backend, const vf_op *op) {
  const vf_device *device = vf_as_device(backend);
  if (!device) return 0;
  return atomic_load(op ? &vf_natives_of(&device->backend, op)->fallbacks : &device->fallbacks);
}

vf_status vf_backend_forbid_fallbacks(vf_backend *backend, bool forbid) {
  vf_device *device;
  VF_TRY(vf_blame(__func__, vf_require_device(&device, backend)));
  atomic_store(&device->forbids_fallbacks, forbid);
  return VF_OK;
}

vf_status vf_backend_sync(vf_backend *backend) {
  VF_REQUIRE(backend);
  vf_device *device = vf_as_device(backend);
  if (device && device->table.compile) VF_TRY(vf_blame(__func__, vf_report_positions(device)));
  if (!device || !device->table.sync) return VF_OK;
  vf_device_call running = vf_begin_device_call(device);
  const vf_status status = device->table.sync(&running.call, device->table.context);
  return vf_blame(__func__, vf_end_device_call(NULL, &running, status));
}

vf_status vf_decline(vf_call *call) {
  if (call) call->declined = true;
  return VF_ERR_UNSUPPORTED;
}

vf_device_call vf_begin_device_call(const vf_device *device) {
  return (vf_device_call){{.name = device->backend.name}, vf_message_serial()};
}

/* VF_ERR_NOMEM and VF_ERR_INDEX mean what they do on the host, and are passed on. Any other failure
 * becomes VF_ERR_BACKEND. */
vf_status vf_end_device_call(bool *done, vf_device_call *running, vf_status status) {
  vf_call_end(&running->call);
  if (done) *done = !running->call.declined;
  if (status == VF_OK || (done && !*done)) return VF_OK;
  (void)vf_blame(running->call.name, vf_explain(status, running->serial));
  return status == VF_ERR_NOMEM || status == VF_ERR_INDEX ? status : VF_ERR_BACKEND;
}

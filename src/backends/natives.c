#include "backends/natives.h"

#include "backends/device/device.h"
#include "core/error.h"

/* Open addressing. Entries are never removed, so a search ends at the first free one. */
static vf_natives *find_entry(const vf_backend *backend, const vf_op *op, bool claim) {
  const uintptr_t start = (uintptr_t)op / sizeof *op;
  for (uintptr_t i = 0; backend->natives && i < VF_MAX_NATIVES; i++) {
    vf_natives *entry = &backend->natives[(start + i) % VF_MAX_NATIVES];
    const vf_op *owner = atomic_load(&entry->op);
    if (!owner && !claim) return NULL;
    if (!owner && atomic_compare_exchange_strong(&entry->op, &owner, op)) return entry;
    if (owner == op) return entry;
  }
  return NULL;
}

const vf_natives *vf_natives_of(const vf_backend *backend, const vf_op *op) {
  static const vf_natives unknown;
  const vf_natives *entry = find_entry(backend, op, false);
  return entry ? entry : &unknown;
}

vf_natives *vf_claim_natives(vf_backend *backend, const vf_op *op) {
  return find_entry(backend, op, true);
}

/* A view without a geometry takes a kernel on any back end with a table of natives, sparse
 * included. All other kernels work on buffers, which only a device has. */
static vf_status check_native(const vf_backend *backend, const vf_op *op, vf_native_fn forward,
                              vf_native_fn inverse) {
  vf_device *device;
  const bool provided = op->info.kind == VF_OP_VIEW && !op->view.geometry;
  if (op->view.geometry && vf_is_strided(backend))
    return vf_error(VF_ERR_UNSUPPORTED, "%s has strides, so this view needs no kernel there",
                    backend->name);
  if (!provided || !backend || !backend->natives) return vf_require_device(&device, backend);
  if (forward && !inverse) return VF_OK;
  return vf_error(VF_ERR_UNSUPPORTED,
                  "a view without a geometry takes a forward kernel and no inverse");
}

static vf_status set_native(vf_backend *backend, const vf_op *op, vf_native_fn forward,
                            vf_native_fn inverse) {
  VF_TRY(check_native(backend, op, forward, inverse));
  vf_natives *entry = vf_claim_natives(backend, op);
  if (!entry)
    return vf_error(VF_ERR_UNSUPPORTED, "%s already knows %d ops, which is the limit",
                    backend->name, VF_MAX_NATIVES);
  entry->forward = forward;
  entry->inverse = inverse;
  return VF_OK;
}

vf_status vf_backend_set_native(vf_backend *backend, const vf_module *module, const char *op,
                                vf_native_fn forward, vf_native_fn inverse) {
  const vf_op *found;
  VF_TRY(vf_find_op(&found, module, op));
  return vf_blame(op, set_native(backend, found, forward, inverse));
}

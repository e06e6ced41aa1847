/* The conformance suite: which calls are tried, and in what order. */
#include <stdio.h>

#include "backends/device/device.h"
#include "core/error.h"
#include "testkit/conformance/trials.h"

/* The calls to try of one op. The effort goes where the back end's own code runs. A compiled op
 * gets few, since each of its dtypes costs a compilation. */
typedef struct effort {
  int small, large;
} effort;

static bool is_native(const vf_device *device, const vf_op *op) {
  const vf_natives *natives = vf_natives_of(&device->backend, op);
  return natives->forward || natives->inverse;
}

static effort effort_for(const vf_device *device, const vf_op *op) {
  const vf_backend_table *table = &device->table;
  if (is_native(device, op)) return (effort){200, 3};
  if (op->info.kind != VF_OP_VIEW && table->run) return (effort){30, 0};
  if (op->info.kind != VF_OP_VIEW) return (effort){4, table->compile && op->device_code};
  return (effort){30, table->compile || (table->gather && table->scatter)};
}

static vf_status try_sample(vf_backend *backend, const vf_sample *sample, vf_random *r) {
  vf_trial trial = {.backend = backend, .sample = sample, .moved.op = sample->op, .random = r};
  const vf_status status = (sample->op->info.kind == VF_OP_VIEW ? vf_try_view : vf_try_op)(&trial);
  vf_tensor_list_release(&trial.actual);
  vf_tensor_list_release(&trial.expected);
  vf_engine_release_sample(&trial.moved);
  char circumstance[VF_MESSAGE_BYTES / 4];
  (void)snprintf(circumstance, sizeof circumstance, "on %.64s, %s", backend->name, trial.moment);
  return vf_blame_sample(sample, circumstance, status);
}

static vf_status check_op(vf_device *device, const vf_op *op) {
  const effort calls = effort_for(device, op);
  vf_random r = {0};
  for (int i = 0; i < calls.small + calls.large; i++) {
    vf_sample sample;
    vf_status status = vf_engine_sample(&sample, op, (uint64_t)i, i >= calls.small);
    /* Not finding a call matters only if it leaves a native kernel untried. */
    if (status != VF_OK)
      return status == VF_ERR_NOMEM || (i == 0 && is_native(device, op)) ? status : VF_OK;
    status = try_sample(&device->backend, &sample, &r);
    vf_engine_release_sample(&sample);
    VF_TRY(status);
  }
  return VF_OK;
}

static vf_status check_all(vf_device *device, bool views) {
  const vf_module *module;
  for (int i = 0; (module = vf_loaded_module(i)); i++) {
    for (int j = 0; j < module->op_count; j++) {
      const vf_op *op = module->ops[j];
      if (views ? op->view.geometry : op->info.kind != VF_OP_VIEW) VF_TRY(check_op(device, op));
    }
  }
  return VF_OK;
}

/* Views come first: an op's operands are broadcast by a gather, whose fault is not that op's. */
vf_status vf_backend_check(vf_backend *backend) {
  vf_device *device;
  VF_TRY(vf_blame(__func__, vf_require_device(&device, backend)));
  const bool forbade = atomic_exchange(&device->forbids_fallbacks, false);
  vf_status status = check_all(device, true);
  if (status == VF_OK) status = check_all(device, false);
  if (status == VF_OK) status = vf_backend_sync(backend);
  atomic_store(&device->forbids_fallbacks, forbade);
  return vf_blame(__func__, status);
}

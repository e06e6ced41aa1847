/* Finding a built-in back end by its name. */
#include <string.h>

#include "backends/builtin.h"
#include "backends/device/device.h"
#include "backends/opencl/api.h"
#include "core/error.h"
#include "core/library/fork.h"

static vf_device packed, opencl;

static void init_packed(void) {
  vf_init_built_in(&packed, &vf_packed_table);
  vf_add_packed_natives(&packed.backend);
}

/* After a failure, the next call tries again. */
static vf_status find_opencl(vf_backend **result) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static atomic_uint lock_depth;
  vf_backend_table table;
  VF_TRY(vf_refuse_inherited_opencl());
  vf_lock(&lock, &lock_depth);
  const bool is_open = opencl.built_in;
  const vf_status status = is_open ? VF_OK : vf_open_opencl(&table);
  if (!is_open && status == VF_OK) vf_init_built_in(&opencl, &table);
  pthread_mutex_unlock(&lock);
  if (status == VF_OK) *result = &opencl.backend;
  return status;
}

vf_status vf_find_backend(vf_backend **result, const char *name) {
  static vf_once once = {.lock = PTHREAD_MUTEX_INITIALIZER};
  vf_backend *const backends[] = {&vf_host_backend, &packed.backend, &vf_meta_backend,
                                  vf_sparse_backend()};
  VF_REQUIRE(result);
  VF_REQUIRE(name);
  if (strcmp(name, "opencl") == 0) return vf_blame(__func__, find_opencl(result));
  vf_run_once(&once, init_packed);
  for (int i = 0; i < VF_COUNT(backends); i++) {
    if (strcmp(name, backends[i]->name) != 0) continue;
    *result = backends[i];
    return VF_OK;
  }
  return vf_error(VF_ERR_ARGUMENT,
                  "vf_find_backend: name is \"%.64s\", but must be \"host\", \"packed\", "
                  "\"meta\", \"sparse\" or \"opencl\"",
                  name);
}

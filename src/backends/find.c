/* Finding a built-in back end by its name. */
#include <pthread.h>
#include <string.h>

#include "backends/builtin.h"
#include "backends/device/device.h"
#include "core/error.h"

static vf_device packed;

static void init_packed(void) {
  vf_init_built_in(&packed, &vf_packed_table);
  vf_add_packed_natives(&packed.backend);
}

vf_status vf_find_backend(vf_backend **result, const char *name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  vf_backend *const backends[] = {&vf_host_backend, &packed.backend, &vf_meta_backend,
                                  vf_sparse_backend()};
  VF_REQUIRE(result);
  VF_REQUIRE(name);
  pthread_once(&once, init_packed);
  for (int i = 0; i < VF_COUNT(backends); i++) {
    if (strcmp(name, backends[i]->name) != 0) continue;
    *result = backends[i];
    return VF_OK;
  }
  return vf_error(
      VF_ERR_ARGUMENT,
      "vf_find_backend: name is \"%.64s\", but must be \"host\", \"packed\", \"meta\" or \"sparse\"",
      name);
}

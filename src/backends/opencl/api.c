#include "backends/opencl/api.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/library/fork.h"
#include "core/library/loader.h"

#define LIBRARY "libOpenCL.so.1"
#define MOST_PLATFORMS 16
#define MOST_DEVICES 64

/* The vf_fork_depth of the process that started the drivers. */
#define NOT_STARTED UINT_MAX
static atomic_uint starter = NOT_STARTED;

bool vf_opencl_is_inherited(void) { return atomic_load(&starter) < vf_fork_depth(); }

vf_status vf_refuse_inherited_opencl(void) {
  if (!vf_opencl_is_inherited()) return VF_OK;
  return vf_error(VF_ERR_BACKEND,
                  "OpenCL was started before this process was forked, and a child cannot use it: "
                  "fork first, or start the child with exec (in Python, the method \"spawn\")");
}

/* The drivers run until the process ends. This library stays as long, or else loading it again
 * would open a second context, and forget who started them. */
static void note_start(void) {
  atomic_store(&starter, vf_fork_depth());
  vf_keep_loaded(note_start);
}

static vf_status find_function(void *pointer, void *library, const char *name) {
  void *function = dlsym(library, name);
  if (!function) return vf_error(VF_ERR_BACKEND, LIBRARY " has no %s", name);
  memcpy(pointer, &function, sizeof function);
  return VF_OK;
}

vf_status vf_load_opencl(vf_opencl_api *api) {
  void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (!library) return vf_error(VF_ERR_BACKEND, "OpenCL is not installed: %s", dlerror());
  note_start();
#define ENTRY(result, name, ...) {&api->name, "cl" #name},
  const struct {
    void *pointer;
    const char *name;
  } functions[] = {VF_OPENCL_FUNCTIONS(ENTRY)};
  for (int i = 0; i < VF_COUNT(functions); i++)
    VF_TRY(find_function(functions[i].pointer, library, functions[i].name));
  return VF_OK;
}

/* Those of all platforms, in the order in which `clinfo -l` shows them. */
static int list_devices(cl_device_id *devices, const vf_opencl_api *cl) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint platform_count = 0;
  int count = 0;
  if (cl->GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return 0;
  for (int i = 0; i < vf_lesser(platform_count, MOST_PLATFORMS) && count < MOST_DEVICES; i++) {
    cl_uint found = 0;
    if (cl->GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_DEVICES - count),
                         devices + count, &found) == CL_SUCCESS)
      count = (int)vf_lesser((int64_t)count + found, MOST_DEVICES);
  }
  return count;
}

/* A cl_bool or a cl_device_type; 0 if the device does not answer. */
static cl_ulong ask(cl_device_id device, cl_uint what, const vf_opencl_api *cl) {
  union {
    cl_uint holds;
    cl_ulong bits;
  } answer = {.bits = 0};
  (void)cl->GetDeviceInfo(device, what, sizeof answer, &answer, NULL);
  return what == CL_DEVICE_TYPE ? answer.bits : answer.holds;
}

/* Why a device cannot run kernels, or NULL if it can. */
static const char *find_defect(cl_device_id device, const vf_opencl_api *cl) {
  if (!ask(device, CL_DEVICE_AVAILABLE, cl)) return "is not available";
  return ask(device, CL_DEVICE_COMPILER_AVAILABLE, cl) ? NULL : "has no compiler";
}

/* The first GPU that can run kernels, or else the first such device, or else the first. */
static long choose_by_default(const cl_device_id *devices, int count, const vf_opencl_api *cl) {
  long usable = -1;
  for (int i = 0; i < count; i++) {
    if (find_defect(devices[i], cl)) continue;
    if (ask(devices[i], CL_DEVICE_TYPE, cl) & CL_DEVICE_TYPE_GPU) return i;
    if (usable < 0) usable = i;
  }
  return usable < 0 ? 0 : usable;
}

vf_status vf_choose_opencl_device(cl_device_id *result, const vf_opencl_api *cl) {
  cl_device_id devices[MOST_DEVICES];
  const int count = list_devices(devices, cl);
  if (count == 0)
    return vf_error(VF_ERR_BACKEND,
                    "there is no OpenCL platform with a device: install a driver, such as PoCL");
  const char *wanted = getenv("VIEWFOLD_OPENCL_DEVICE");
  char *end = NULL;
  const long index =
      wanted && *wanted ? strtol(wanted, &end, 10) : choose_by_default(devices, count, cl);
  if ((end && *end) || index < 0 || index >= count)
    return vf_error(VF_ERR_BACKEND,
                    "VIEWFOLD_OPENCL_DEVICE is \"%.64s\", but must be a number from 0 to %d",
                    wanted, count - 1);
  const char *defect = find_defect(devices[index], cl);
  if (defect) return vf_error(VF_ERR_BACKEND, "OpenCL's device %ld %s", index, defect);
  *result = devices[index];
  return VF_OK;
}

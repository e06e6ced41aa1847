/* The part of OpenCL 1.2 that the back end uses. It is declared here and looked up at run time, so
 * the library needs OpenCL neither to be built nor to be loaded. */
#ifndef VF_BACKENDS_OPENCL_API_H
#define VF_BACKENDS_OPENCL_API_H

#include <viewfold/kernel.h>

typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef void *cl_platform_id, *cl_device_id, *cl_context, *cl_command_queue, *cl_mem, *cl_program,
    *cl_kernel;

enum {
  CL_SUCCESS = 0,
  CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
  CL_OUT_OF_RESOURCES = -5,
  CL_OUT_OF_HOST_MEMORY = -6,
  CL_BUILD_PROGRAM_FAILURE = -11,
  CL_INVALID_BUFFER_SIZE = -61,

  CL_DEVICE_TYPE_GPU = 1 << 2,
  CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
  CL_MEM_READ_WRITE = 1 << 0,
  CL_MEM_READ_ONLY = 1 << 2,
  CL_MEM_COPY_HOST_PTR = 1 << 5,

  CL_DEVICE_TYPE = 0x1000,
  CL_DEVICE_AVAILABLE = 0x1027,
  CL_DEVICE_COMPILER_AVAILABLE = 0x1028,
  CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
  CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
  CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
  CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
  CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
  CL_PROGRAM_BUILD_LOG = 0x1183,
  CL_KERNEL_WORK_GROUP_SIZE = 0x11B0
};

#define CL_DEVICE_TYPE_ALL 0xFFFFFFFFU

/* X(what it returns, its name after "cl", its parameters). Events and callbacks are never used. */
#define VF_OPENCL_FUNCTIONS(X)                                                                     \
  X(cl_int, GetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)                                  \
  X(cl_int, GetDeviceIDs, cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *)            \
  X(cl_int, GetDeviceInfo, cl_device_id, cl_uint, size_t, void *, size_t *)                        \
  X(cl_context, CreateContext, const void *, cl_uint, const cl_device_id *, void *, void *,        \
    cl_int *)                                                                                      \
  X(cl_int, ReleaseContext, cl_context)                                                            \
  X(cl_command_queue, CreateCommandQueue, cl_context, cl_device_id, cl_ulong, cl_int *)            \
  X(cl_int, Flush, cl_command_queue)                                                               \
  X(cl_int, Finish, cl_command_queue)                                                              \
  X(cl_mem, CreateBuffer, cl_context, cl_ulong, size_t, const void *, cl_int *)                    \
  X(cl_int, ReleaseMemObject, cl_mem)                                                              \
  X(cl_int, EnqueueWriteBuffer, cl_command_queue, cl_mem, cl_uint, size_t, size_t, const void *,   \
    cl_uint, const void *, void *)                                                                 \
  X(cl_int, EnqueueReadBuffer, cl_command_queue, cl_mem, cl_uint, size_t, size_t, void *, cl_uint, \
    const void *, void *)                                                                          \
  X(cl_program, CreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *,       \
    cl_int *)                                                                                      \
  X(cl_int, BuildProgram, cl_program, cl_uint, const cl_device_id *, const char *, void *, void *) \
  X(cl_int, GetProgramBuildInfo, cl_program, cl_device_id, cl_uint, size_t, void *, size_t *)      \
  X(cl_int, ReleaseProgram, cl_program)                                                            \
  X(cl_kernel, CreateKernel, cl_program, const char *, cl_int *)                                   \
  X(cl_int, GetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_uint, size_t, void *, size_t *)    \
  X(cl_int, SetKernelArg, cl_kernel, cl_uint, size_t, const void *)                                \
  X(cl_int, EnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *,            \
    const size_t *, const size_t *, cl_uint, const void *, void *)                                 \
  X(cl_int, ReleaseKernel, cl_kernel)

typedef struct vf_opencl_api {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define VF_OPENCL_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
  VF_OPENCL_FUNCTIONS(VF_OPENCL_MEMBER)
} vf_opencl_api;

/* Loads the system's OpenCL library, which stays loaded. */
vf_status vf_load_opencl(vf_opencl_api *api);

/* Whether this process is a child of the one that started the drivers. Their threads did not come
 * with it, and their locks may be held, so any call of OpenCL could hang. */
bool vf_opencl_is_inherited(void);
vf_status vf_refuse_inherited_opencl(void);

/* The device that VIEWFOLD_OPENCL_DEVICE names; by default the first GPU, or else the first. */
vf_status vf_choose_opencl_device(cl_device_id *result, const vf_opencl_api *cl);

#endif

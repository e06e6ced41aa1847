/* The back end "opencl", as a vf_backend_table. A buffer's handle is a cl_mem, and a program's a
 * cl_kernel. All work goes into one in-order queue, so only transfers have to wait.
 * In a child of fork, no function of the table reaches the driver: each fails, or frees nothing. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/builtin.h"
#include "backends/opencl/api.h"

typedef struct opencl {
  vf_opencl_api cl;
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  char options[128];
  pthread_mutex_t launching; /* a cl_kernel holds the arguments of its next launch */
} opencl;

static vf_status report(vf_call *call, const char *what, cl_int error) {
  if (error == CL_SUCCESS) return VF_OK;
  if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_RESOURCES ||
      error == CL_OUT_OF_HOST_MEMORY)
    return vf_fail(call, VF_ERR_NOMEM, "the device is out of memory (error %d in %s)", error, what);
  return vf_fail(call, VF_ERR_BACKEND, "%s gave OpenCL's error %d", what, error);
}

/* ---- Buffers ---- */

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  VF_TRY(vf_refuse_inherited_opencl());
  const opencl *o = context;
  cl_int error;
  *handle = o->cl.CreateBuffer(o->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
  if (error == CL_INVALID_BUFFER_SIZE)
    return vf_fail(call, VF_ERR_NOMEM, "the device has no room for a buffer of %zu bytes", bytes);
  return report(call, "clCreateBuffer", error);
}

/* OpenCL keeps the buffer until the queued work that uses it is done. */
static void release(void *context, void *handle) {
  const opencl *o = context;
  if (!vf_opencl_is_inherited()) o->cl.ReleaseMemObject(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  VF_TRY(vf_refuse_inherited_opencl());
  const opencl *o = context;
  return report(
      call, "clEnqueueWriteBuffer",
      o->cl.EnqueueWriteBuffer(o->queue, handle, true, offset, bytes, data, 0, NULL, NULL));
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  VF_TRY(vf_refuse_inherited_opencl());
  const opencl *o = context;
  return report(
      call, "clEnqueueReadBuffer",
      o->cl.EnqueueReadBuffer(o->queue, handle, true, offset, bytes, data, 0, NULL, NULL));
}

static vf_status finish(vf_call *call, void *context) {
  VF_TRY(vf_refuse_inherited_opencl());
  const opencl *o = context;
  return report(call, "clFinish", o->cl.Finish(o->queue));
}

/* ---- Programs ---- */

static vf_status report_log(vf_call *call, const opencl *o, cl_program program) {
  size_t bytes = 0;
  (void)o->cl.GetProgramBuildInfo(program, o->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
  char *log = vf_scratch(call, bytes + 1);
  if (!log) return VF_ERR_NOMEM;
  memset(log, 0, bytes + 1);
  (void)o->cl.GetProgramBuildInfo(program, o->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  return vf_fail(call, VF_ERR_BACKEND, "the kernel does not compile:\n%s", log);
}

static vf_status build(vf_call *call, const opencl *o, cl_program program, void **kernel,
                       size_t *group_size) {
  cl_int error = o->cl.BuildProgram(program, 1, &o->id, o->options, NULL, NULL);
  if (error == CL_BUILD_PROGRAM_FAILURE) return report_log(call, o, program);
  VF_TRY(report(call, "clBuildProgram", error));
  *kernel = o->cl.CreateKernel(program, "vf_run", &error);
  VF_TRY(report(call, "clCreateKernel", error));
  /* If this fails, *group_size stays as it was, and a launch reports a group that is too large. */
  (void)o->cl.GetKernelWorkGroupInfo(*kernel, o->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof *group_size,
                                     group_size, NULL);
  return VF_OK;
}

/* The kernel keeps its program alive. */
static vf_status compile(vf_call *call, void *context, void **kernel, size_t *group_size,
                         const char *source) {
  VF_TRY(vf_refuse_inherited_opencl());
  const opencl *o = context;
  cl_int error;
  cl_program program = o->cl.CreateProgramWithSource(o->context, 1, &source, NULL, &error);
  VF_TRY(report(call, "clCreateProgramWithSource", error));
  const vf_status status = build(call, o, program, kernel, group_size);
  o->cl.ReleaseProgram(program);
  return status;
}

static void release_kernel(void *context, void *kernel) {
  const opencl *o = context;
  if (!vf_opencl_is_inherited()) o->cl.ReleaseKernel(kernel);
}

static vf_status enqueue(vf_call *call, const opencl *o, const vf_launch *l, cl_mem data) {
  const size_t items = l->groups * l->group_size;
  cl_int error = o->cl.SetKernelArg(l->program, 0, sizeof data, &data);
  for (int i = 0; i < l->buffer_count && !error; i++)
    error = o->cl.SetKernelArg(l->program, (cl_uint)i + 1, sizeof(cl_mem), &l->buffers[i]);
  VF_TRY(report(call, "clSetKernelArg", error));
  error = o->cl.EnqueueNDRangeKernel(o->queue, l->program, 1, NULL, &items, &l->group_size, 0, NULL,
                                     NULL);
  return report(call, "clEnqueueNDRangeKernel", error);
}

static vf_status launch(vf_call *call, void *context, const vf_launch *l) {
  VF_TRY(vf_refuse_inherited_opencl());
  opencl *o = context;
  cl_int error;
  cl_mem data = o->cl.CreateBuffer(o->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, l->bytes,
                                   l->data, &error);
  VF_TRY(report(call, "clCreateBuffer", error));
  pthread_mutex_lock(&o->launching);
  const vf_status status = enqueue(call, o, l, data);
  pthread_mutex_unlock(&o->launching);
  o->cl.ReleaseMemObject(data);
  VF_TRY(status);
  return report(call, "clFlush", o->cl.Flush(o->queue));
}

/* ---- Opening the device ---- */

/* 0 if the device does not know the question, as an old one may not know of float64. */
static cl_ulong ask(const opencl *o, cl_uint what) {
  cl_ulong answer = 0;
  (void)o->cl.GetDeviceInfo(o->id, what, sizeof answer, &answer, NULL);
  return answer;
}

/* Of a list of sizes, the first. */
static size_t ask_size(const opencl *o, cl_uint what) {
  size_t answer[16] = {1};
  (void)o->cl.GetDeviceInfo(o->id, what, sizeof answer, answer, NULL);
  return answer[0];
}

static void read_limits(vf_backend_table *table, opencl *o) {
  const char *wanted = getenv("VIEWFOLD_OPENCL_FLOAT64");
  const size_t group = ask_size(o, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const size_t row = ask_size(o, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  table->group_size = group < row ? group : row;
  /* A driver may want some local memory for itself. */
  table->local_bytes = (size_t)(ask(o, CL_DEVICE_LOCAL_MEM_SIZE) / 2);
  table->has_float64 = ask(o, CL_DEVICE_DOUBLE_FP_CONFIG) && !(wanted && strcmp(wanted, "0") == 0);
  const bool rounds = ask(o, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  (void)snprintf(o->options, sizeof o->options, "-cl-std=CL1.2 -w%s%s",
                 rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                 table->has_float64 ? "" : " -cl-single-precision-constant");
}

static vf_status open_queue(opencl *o) {
  cl_int error;
  o->context = o->cl.CreateContext(NULL, 1, &o->id, NULL, NULL, &error);
  VF_TRY(report(NULL, "clCreateContext", error));
  o->queue = o->cl.CreateCommandQueue(o->context, o->id, 0, &error);
  if (error) o->cl.ReleaseContext(o->context);
  return report(NULL, "clCreateCommandQueue", error);
}

vf_status vf_open_opencl(vf_backend_table *table) {
  static opencl o = {.launching = PTHREAD_MUTEX_INITIALIZER};
  VF_TRY(vf_load_opencl(&o.cl));
  VF_TRY(vf_choose_opencl_device(&o.id, &o.cl));
  VF_TRY(open_queue(&o));
  *table = (vf_backend_table){.size = sizeof *table,
                              .name = "opencl",
                              .context = &o,
                              .allocate = allocate,
                              .free = release,
                              .upload = upload,
                              .download = download,
                              .sync = finish,
                              .strided = true,
                              .compile = compile,
                              .launch = launch,
                              .free_program = release_kernel};
  read_limits(table, &o);
  return VF_OK;
}

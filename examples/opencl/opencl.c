/* A handle is a cl_mem. All work goes into one in-order queue, so only transfers have to wait. */
#include "opencl.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

typedef struct device {
  cl_context context;
  cl_command_queue queue;
  cl_program program;
} device;

static vf_status report(vf_call *call, const char *what, cl_int error) {
  if (error == CL_SUCCESS) return VF_OK;
  const bool full = error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_INVALID_BUFFER_SIZE;
  return vf_fail(call, full ? VF_ERR_NOMEM : VF_ERR_BACKEND, "%s gave error %d", what, error);
}

/* ---- The four functions that every back end needs ---- */

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  const device *d = context;
  cl_int error;
  *handle = clCreateBuffer(d->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
  return report(call, "clCreateBuffer", error);
}

/* OpenCL keeps the buffer until the queued work that uses it is done. */
static void release(void *context, void *handle) {
  (void)context;
  clReleaseMemObject(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  const device *d = context;
  return report(
      call, "clEnqueueWriteBuffer",
      clEnqueueWriteBuffer(d->queue, handle, CL_TRUE, offset, bytes, data, 0, NULL, NULL));
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  const device *d = context;
  return report(call, "clEnqueueReadBuffer",
                clEnqueueReadBuffer(d->queue, handle, CL_TRUE, offset, bytes, data, 0, NULL, NULL));
}

/* ---- Kernels: each has a work item per element of `dense`, and a few numbers to go by ---- */

#define MAX_RANK 7

static const char *source =
    "#define KERNEL(name, type) \\\n"
    "  kernel void name(global type *dense, global type *other, long count, long8 a, long8 b)\n"
    "#define ITEM long i = get_global_id(0); if (i >= count) return\n"
    "\n"
    "void copy(global char *to, long i, global const char *from, long j, long bytes) {\n"
    "  for (long k = 0; k < bytes; k++) to[i * bytes + k] = from[j * bytes + k];\n"
    "}\n"
    "\n"
    "/* Seven sizes and the bytes of an element; seven strides and the offset. */\n"
    "long locate(long i, long8 a, long8 b) {\n"
    "  long sizes[8], strides[8], at = b.s7;\n"
    "  vstore8(a, 0, sizes);\n"
    "  vstore8(b, 0, strides);\n"
    "  for (int axis = 6; axis >= 0; i /= sizes[axis--]) at += i % sizes[axis] * strides[axis];\n"
    "  return at;\n"
    "}\n"
    "KERNEL(gather, char) { ITEM; copy(dense, i, other, locate(i, a, b), a.s7); }\n"
    "KERNEL(scatter, char) { ITEM; copy(other, locate(i, a, b), dense, i, a.s7); }\n"
    "\n"
    "/* From [any, m, between, n, inner] to [any, n, between, m, inner]. */\n"
    "KERNEL(swap, char) {\n"
    "  ITEM;\n"
    "  long m = a.s0, between = a.s1, n = a.s2, inner = a.s3, run = i / inner;\n"
    "  long x = run % m, y = run / m % between, z = run / m / between % n;\n"
    "  long first = run - run % (m * between * n);\n"
    "  copy(dense, i, other, (first + (x * between + y) * n + z) * inner + i % inner, a.s4);\n"
    "}\n"
    "\n"
    "/* From [any, n, inner] to [any, inner], by Kahan's method. */\n"
    "KERNEL(sum, float) {\n"
    "  ITEM;\n"
    "  long n = a.s0, inner = a.s1;\n"
    "  float total = 0, excess = 0;\n"
    "  for (long k = 0; k < n; k++) {\n"
    "    float term = other[(i / inner * n + k) * inner + i % inner] - excess, next = total + term;\n"
    "    excess = isfinite(next) ? (next - total) - term : 0;\n"
    "    total = next;\n"
    "  }\n"
    "  dense[i] = total;\n"
    "}\n";

/* Threads cannot share a cl_kernel's arguments, so each launch makes its own. */
static vf_status launch(vf_call *call, const device *d, const char *name, const vf_buffer *dense,
                        const vf_buffer *other, const cl_long8 numbers[2]) {
  const cl_long count = dense->numel;
  const size_t group = 64, items = ((size_t)count + group - 1) / group * group;
  cl_int error;
  cl_kernel kernel = clCreateKernel(d->program, name, &error);
  if (error) return report(call, name, error);
  error = clSetKernelArg(kernel, 0, sizeof(cl_mem), &dense->handle);
  if (!error) error = clSetKernelArg(kernel, 1, sizeof(cl_mem), &other->handle);
  if (!error) error = clSetKernelArg(kernel, 2, sizeof count, &count);
  if (!error) error = clSetKernelArg(kernel, 3, sizeof *numbers, &numbers[0]);
  if (!error) error = clSetKernelArg(kernel, 4, sizeof *numbers, &numbers[1]);
  if (!error)
    error = clEnqueueNDRangeKernel(d->queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
  clReleaseKernel(kernel);
  return report(call, name, error);
}

static vf_status finish(vf_call *call, void *context) {
  const device *d = context;
  return report(call, "clFinish", clFinish(d->queue));
}

/* ---- Gather and scatter, which keep every view on the device ---- */

static vf_status move(vf_call *call, const device *d, const char *name, const vf_buffer *view,
                      const vf_buffer *base, const vf_geometry *g) {
  if (g->rank > MAX_RANK) return vf_decline(call);
  cl_long8 numbers[2];
  for (int axis = 0; axis < MAX_RANK; axis++) {
    numbers[0].s[axis] = axis < g->rank ? g->sizes[axis] : 1;
    numbers[1].s[axis] = axis < g->rank ? g->strides[axis] : 0;
  }
  numbers[0].s[MAX_RANK] = (cl_long)vf_dtype_size(view->dtype);
  numbers[1].s[MAX_RANK] = g->offset;
  return launch(call, d, name, view, base, numbers);
}

static vf_status gather(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                        const vf_geometry *g) {
  return move(call, context, "gather", view, base, g);
}

static vf_status scatter(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                         const vf_geometry *g) {
  return move(call, context, "scatter", view, base, g);
}

/* ---- A native view and a native op ---- */

/* The product of the sizes of the axes in [first, last). */
static cl_long span(const vf_buffer *buffer, int64_t first, int64_t last) {
  cl_long product = 1;
  for (int64_t axis = first; axis < last; axis++) product *= buffer->sizes[axis];
  return product;
}

static vf_status transpose(vf_call *call, void *context, const vf_buffer *view,
                           const vf_buffer *base, int64_t dim0, int64_t dim1) {
  if (dim0 == dim1) return vf_decline(call);
  const int64_t low = dim0 < dim1 ? dim0 : dim1, high = dim0 + dim1 - low;
  const cl_long8 numbers[2] = {
      {{base->sizes[low], span(base, low + 1, high), base->sizes[high],
        span(base, high + 1, base->rank), (cl_long)vf_dtype_size(base->dtype)}}};
  return launch(call, context, "swap", view, base, numbers);
}

/* A transposition undoes itself, so the two buffers just change places. */
static vf_status transpose_back(vf_call *call, void *context, const vf_buffer *from,
                                const vf_buffer *to, int64_t dim0, int64_t dim1) {
  return transpose(call, context, to, from, dim0, dim1);
}

/* For float32 and neighbouring axes. The library has made `result`, so keepdim needs no thought. */
static vf_status sum(vf_call *call, void *context, const vf_buffer *result, const vf_buffer *self,
                     vf_ints dim, bool keepdim, vf_dtype dtype) {
  (void)keepdim, (void)dtype;
  int64_t low = self->rank, high = -1;
  for (int64_t i = 0; i < dim.count; i++) {
    if (dim.items[i] < low) low = dim.items[i];
    if (dim.items[i] > high) high = dim.items[i];
  }
  if (self->dtype != VF_FLOAT32 || result->dtype != VF_FLOAT32 || high - low + 1 != dim.count)
    return vf_decline(call);
  const cl_long8 numbers[2] = {{{span(self, low, high + 1), span(self, high + 1, self->rank)}}};
  return launch(call, context, "sum", result, self, numbers);
}

/* ---- Putting it together ---- */

static void destroy(void *context) {
  device *d = context;
  if (d->queue) clFinish(d->queue), clReleaseCommandQueue(d->queue);
  if (d->program) clReleaseProgram(d->program);
  if (d->context) clReleaseContext(d->context);
  free(d);
}

static vf_status open_device(device *d) {
  cl_platform_id platform;
  cl_device_id id;
  cl_int error = clGetPlatformIDs(1, &platform, NULL);
  if (!error) error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL);
  if (error)
    return vf_fail(NULL, VF_ERR_UNSUPPORTED, "there is no OpenCL device (error %d)", error);
  d->context = clCreateContext(NULL, 1, &id, NULL, NULL, &error);
  if (!error) d->queue = clCreateCommandQueue(d->context, id, 0, &error);
  if (!error) d->program = clCreateProgramWithSource(d->context, 1, &source, NULL, &error);
  if (!error) error = clBuildProgram(d->program, 1, &id, "", NULL, NULL);
  return report(NULL, "setting up OpenCL", error);
}

vf_status opencl_backend_new(vf_backend **result) {
  device *d = calloc(1, sizeof *d);
  if (!d) return vf_fail(NULL, VF_ERR_NOMEM, "out of memory");
  const vf_backend_table table = {.size = sizeof table,
                                  .name = "opencl",
                                  .context = d,
                                  .allocate = allocate,
                                  .free = release,
                                  .upload = upload,
                                  .download = download,
                                  .gather = gather,
                                  .scatter = scatter,
                                  .sync = finish,
                                  .destroy = destroy};
  vf_backend *backend = NULL;
  vf_status status = open_device(d);
  if (status == VF_OK) status = vf_backend_new(&backend, &table);
  if (status == VF_OK) status = vf_backend_set_transpose(backend, transpose, transpose_back);
  if (status == VF_OK) status = vf_backend_set_sum(backend, sum);
  if (status == VF_OK)
    *result = backend;
  else if (backend)
    vf_backend_release(backend);
  else
    destroy(d);
  return status;
}

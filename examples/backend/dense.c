/* The heap stands in for the device's memory, so a handle is a pointer, and a kernel is a loop. */
#include "dense.h"

#include <stdlib.h>
#include <string.h>

/* ---- The four functions that every back end needs ---- */

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)context;
  *handle = malloc(bytes);
  return *handle ? VF_OK : vf_fail(call, VF_ERR_NOMEM, "there is no room for %zu bytes", bytes);
}

static void release(void *context, void *handle) {
  (void)context;
  free(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  (void)call, (void)context;
  memcpy((char *)handle + offset, data, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  (void)call, (void)context;
  memcpy(data, (char *)handle + offset, bytes);
  return VF_OK;
}

/* ---- Gather and scatter, which keep every view on the device ---- */

static void copy_element(const vf_buffer *to, int64_t i, const vf_buffer *from, int64_t j) {
  const int64_t bytes = (int64_t)vf_dtype_size(to->dtype);
  memcpy((char *)to->handle + i * bytes, (char *)from->handle + j * bytes, (size_t)bytes);
}

/* Where a view's i-th element is in its base. */
static int64_t locate(const vf_geometry *g, int64_t i) {
  int64_t at = g->offset;
  for (int axis = g->rank - 1; axis >= 0; i /= g->sizes[axis--])
    at += i % g->sizes[axis] * g->strides[axis];
  return at;
}

static vf_status gather(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                        const vf_geometry *g) {
  (void)call, (void)context;
  for (int64_t i = 0; i < view->numel; i++) copy_element(view, i, base, locate(g, i));
  return VF_OK;
}

static vf_status scatter(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                         const vf_geometry *g) {
  (void)call, (void)context;
  for (int64_t i = 0; i < view->numel; i++) copy_element(base, locate(g, i), view, i);
  return VF_OK;
}

/* ---- A native view and a native op, both for matrices only ---- */

static vf_status transpose(vf_call *call, void *context, const vf_buffer *view,
                           const vf_buffer *base, int64_t dim0, int64_t dim1) {
  (void)context;
  if (base->rank != 2 || dim0 == dim1) return vf_decline(call);
  const int64_t rows = base->sizes[0], columns = base->sizes[1];
  for (int64_t i = 0; i < rows; i++)
    for (int64_t j = 0; j < columns; j++) copy_element(view, j * rows + i, base, i * columns + j);
  return VF_OK;
}

/* A transposition undoes itself, so the two buffers just change places. */
static vf_status transpose_back(vf_call *call, void *context, const vf_buffer *from,
                                const vf_buffer *to, int64_t dim0, int64_t dim1) {
  return transpose(call, context, to, from, dim0, dim1);
}

/* Sums each row, in float32. The library has made `result`, so keepdim needs no thought. */
static vf_status sum(vf_call *call, void *context, const vf_buffer *result, const vf_buffer *self,
                     vf_ints dim, bool keepdim, vf_dtype dtype) {
  (void)context, (void)keepdim, (void)dtype;
  if (self->dtype != VF_FLOAT32 || result->dtype != VF_FLOAT32) return vf_decline(call);
  if (self->rank != 2 || dim.count != 1 || dim.items[0] != 1) return vf_decline(call);
  const float *x = self->handle;
  float *totals = result->handle;
  for (int64_t i = 0; i < self->sizes[0]; i++) {
    double total = 0;
    for (int64_t j = 0; j < self->sizes[1]; j++) total += *x++;
    totals[i] = (float)total;
  }
  return VF_OK;
}

/* ---- Putting it together ---- */

vf_status dense_backend_new(vf_backend **result) {
  const vf_backend_table table = {.size = sizeof table,
                                  .name = "dense",
                                  .allocate = allocate,
                                  .free = release,
                                  .upload = upload,
                                  .download = download,
                                  .gather = gather,
                                  .scatter = scatter};
  vf_backend *backend = NULL;
  vf_status status = vf_backend_new(&backend, &table);
  if (status == VF_OK) status = vf_backend_set_transpose(backend, transpose, transpose_back);
  if (status == VF_OK) status = vf_backend_set_sum(backend, sum);
  if (status == VF_OK)
    *result = backend;
  else
    vf_backend_release(backend);
  return status;
}

/* Host memory under the rules of a back end without strides, written on the public interface alone.
 * A handle is a row-major tensor on the host, so its memory comes from the library's allocator. */
#include <string.h>
#include <viewfold/viewfold.h>

#include "backends/builtin.h"

static char *bytes_at(void *handle, size_t offset) { return (char *)vf_data(handle) + offset; }

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)call, (void)context;
  vf_tensor *memory = NULL;
  const vf_status status = vf_empty(&memory, VF_UINT8, VF_INTS((int64_t)bytes));
  *handle = memory;
  return status;
}

static void release(void *context, void *handle) {
  (void)context;
  vf_release(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  (void)call, (void)context;
  memcpy(bytes_at(handle, offset), data, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  (void)call, (void)context;
  memcpy(data, bytes_at(handle, offset), bytes);
  return VF_OK;
}

typedef enum direction { TO_VIEW, TO_BASE } direction;

/* The elements at `g` in a buffer, as a tensor. */
static vf_status borrow(vf_tensor **result, vf_slot *room, const vf_buffer *buffer,
                        const vf_geometry *g) {
  char *first = bytes_at(buffer->handle, (size_t)g->offset * vf_dtype_size(buffer->dtype));
  return vf_borrow(result, room, buffer->dtype, vf_ints_of(g->sizes, g->rank),
                   vf_ints_of(g->strides, g->rank), first, false);
}

static vf_status copy(vf_call *call, void *context, const vf_buffer *target,
                      const vf_buffer *source) {
  (void)call, (void)context;
  vf_slot rooms[2];
  vf_tensor *to, *from;
  VF_TRY(borrow(&to, &rooms[0], target, vf_buffer_geometry(target)));
  VF_TRY(borrow(&from, &rooms[1], source, vf_buffer_geometry(source)));
  return vf_copy_(to, from);
}

/* Copies between `view` and the elements at `g` in `base`. */
static vf_status move(direction way, const vf_buffer *view, const vf_buffer *base,
                      const vf_geometry *g) {
  vf_slot rooms[2];
  vf_tensor *dense, *strided;
  VF_TRY(vf_borrow(&dense, &rooms[0], view->dtype, vf_ints_of(g->sizes, g->rank), VF_NO_INTS,
                   vf_data(view->handle), false));
  VF_TRY(borrow(&strided, &rooms[1], base, g));
  return way == TO_BASE ? vf_copy_(strided, dense) : vf_copy_(dense, strided);
}

static vf_status gather(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                        const vf_geometry *g) {
  (void)call, (void)context;
  return move(TO_VIEW, view, base, g);
}

static vf_status scatter(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                         const vf_geometry *g) {
  (void)call, (void)context;
  return move(TO_BASE, view, base, g);
}

const vf_backend_table vf_packed_table = {.size = sizeof(vf_backend_table),
                                          .name = "packed",
                                          .allocate = allocate,
                                          .free = release,
                                          .upload = upload,
                                          .download = download,
                                          .gather = gather,
                                          .scatter = scatter,
                                          .copy = copy};

/* ---- Native views: each works from its closure's arguments alone. ---- */

static vf_geometry row_major_geometry(const vf_buffer *buffer) {
  vf_geometry g = {.rank = buffer->rank};
  int64_t stride = 1;
  for (int axis = g.rank - 1; axis >= 0; axis--) {
    g.sizes[axis] = buffer->sizes[axis];
    g.strides[axis] = stride;
    stride *= buffer->sizes[axis];
  }
  return g;
}

static vf_status move_permuted(vf_call *call, direction way, const vf_buffer *view,
                               const vf_buffer *base, vf_ints order) {
  vf_geometry g = row_major_geometry(base);
  const vf_status status = vf_geometry_permute(call, &g, order);
  return status == VF_OK ? move(way, view, base, &g) : status;
}

static vf_status move_selected(vf_call *call, direction way, const vf_buffer *view,
                               const vf_buffer *base, int64_t dim, int64_t index) {
  vf_geometry g = row_major_geometry(base);
  const vf_status status = vf_geometry_select(call, &g, dim, index);
  return status == VF_OK ? move(way, view, base, &g) : status;
}

static vf_status move_transposed(vf_call *call, direction way, const vf_buffer *view,
                                 const vf_buffer *base, int64_t dim0, int64_t dim1) {
  vf_shape order;
  const vf_status status = vf_transpose_permutation(&order, base->rank, dim0, dim1);
  return status == VF_OK ? move_permuted(call, way, view, base, vf_ints_of(order.items, order.rank))
                         : status;
}

static vf_status permute_forward(vf_call *call, void *context, const vf_buffer *view,
                                 const vf_buffer *base, vf_ints dims) {
  (void)context;
  return move_permuted(call, TO_VIEW, view, base, dims);
}

static vf_status permute_inverse(vf_call *call, void *context, const vf_buffer *view,
                                 const vf_buffer *base, vf_ints dims) {
  (void)context;
  return move_permuted(call, TO_BASE, view, base, dims);
}

static vf_status select_forward(vf_call *call, void *context, const vf_buffer *view,
                                const vf_buffer *base, int64_t dim, int64_t index) {
  (void)context;
  return move_selected(call, TO_VIEW, view, base, dim, index);
}

static vf_status select_inverse(vf_call *call, void *context, const vf_buffer *view,
                                const vf_buffer *base, int64_t dim, int64_t index) {
  (void)context;
  return move_selected(call, TO_BASE, view, base, dim, index);
}

static vf_status transpose_forward(vf_call *call, void *context, const vf_buffer *view,
                                   const vf_buffer *base, int64_t dim0, int64_t dim1) {
  (void)context;
  return move_transposed(call, TO_VIEW, view, base, dim0, dim1);
}

static vf_status transpose_inverse(vf_call *call, void *context, const vf_buffer *view,
                                   const vf_buffer *base, int64_t dim0, int64_t dim1) {
  (void)context;
  return move_transposed(call, TO_BASE, view, base, dim0, dim1);
}

/* A setter fails only on a back end that is full, and this one is new. */
void vf_add_packed_natives(vf_backend *backend) {
  (void)vf_backend_set_permute(backend, permute_forward, permute_inverse);
  (void)vf_backend_set_select(backend, select_forward, select_inverse);
  (void)vf_backend_set_transpose(backend, transpose_forward, transpose_inverse);
}

#include "mock.h"

typedef struct block {
  size_t bytes;
  max_align_t data[];
} block;

/* Not a cmocka assertion, since other threads get here too. */
#define PROMISED(condition) ((condition) ? (void)0 : broken(#condition))

static void broken(const char *promise) {
  (void)fprintf(stderr, "the library broke the promise that %s\n", promise);
  abort();
}

static char *range_of(void *handle, size_t offset, size_t bytes) {
  block *b = handle;
  PROMISED(bytes > 0 && offset < b->bytes && bytes <= b->bytes - offset);
  return (char *)b->data + offset;
}

static size_t bytes_of(const vf_buffer *buffer) {
  return (size_t)buffer->numel * vf_dtype_size(buffer->dtype);
}

vf_tensor *mock_borrow(vf_slot *slot, const vf_buffer *buffer) {
  vf_tensor *tensor = NULL;
  char *data = range_of(buffer->handle, 0, bytes_of(buffer));
  PROMISED(vf_borrow(&tensor, slot, buffer->dtype, vf_ints_of(buffer->sizes, buffer->rank),
                     VF_NO_INTS, data, false) == VF_OK);
  PROMISED(vf_numel(tensor) == buffer->numel);
  return tensor;
}

static vf_status begin(vf_call *call, mock *m, _Atomic int64_t *counter) {
  if (++m->seen.calls == m->failing) return vf_fail(call, VF_ERR_BACKEND, "the cable fell out");
  if (counter) ++*counter;
  return VF_OK;
}

static vf_status begin_or_decline(vf_call *call, mock *m, _Atomic int64_t *counter) {
  return (m->features & DECLINING) && m->chances++ % 2 ? vf_decline(call) : begin(call, m, counter);
}

/* ---- The table ---- */

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  mock *m = context;
  PROMISED(bytes > 0);
  if (begin(call, m, NULL) != VF_OK) return VF_ERR_BACKEND;
  block *b = malloc(sizeof *b + bytes);
  if (!b) return vf_fail(call, VF_ERR_NOMEM, "out of memory");
  b->bytes = bytes;
  memset(b->data, 0x5b, bytes);
  m->buffers++;
  *handle = b;
  return VF_OK;
}

static void release(void *context, void *handle) {
  ((mock *)context)->buffers--;
  free(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  mock *m = context;
  if (begin(call, m, &m->seen.uploads) != VF_OK) return VF_ERR_BACKEND;
  m->seen.transferred += (int64_t)bytes;
  memcpy(range_of(handle, offset, bytes), data, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  mock *m = context;
  if (begin(call, m, &m->seen.downloads) != VF_OK) return VF_ERR_BACKEND;
  m->seen.transferred += (int64_t)bytes;
  memcpy(data, range_of(handle, offset, bytes), bytes);
  return VF_OK;
}

static int64_t locate(const vf_geometry *g, int64_t index) {
  int64_t at = g->offset;
  for (int axis = g->rank - 1; axis >= 0; index /= g->sizes[axis--])
    at += index % g->sizes[axis] * g->strides[axis];
  return at;
}

static void move(mock *m, const vf_buffer *view, const vf_buffer *base, const vf_geometry *g,
                 bool to_base) {
  const size_t item = vf_dtype_size(view->dtype);
  bool *written = calloc((size_t)base->numel, sizeof *written);
  PROMISED(written && view->handle != base->handle && view->dtype == base->dtype &&
           view->rank == g->rank);
  PROMISED(memcmp(view->sizes, g->sizes, (size_t)g->rank * sizeof(int64_t)) == 0);
  for (int64_t i = 0; i < view->numel; i++) {
    const int64_t at = locate(g, i);
    PROMISED(at >= 0 && at < base->numel && !written[at]);
    char *dense = range_of(view->handle, (size_t)i * item, item),
         *strided = range_of(base->handle, (size_t)at * item, item);
    memcpy(to_base ? strided : dense, to_base ? dense : strided, item);
    written[at] = to_base;
  }
  free(written);
  m->seen.moved += (int64_t)bytes_of(view);
}

static vf_status gather(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                        const vf_geometry *g) {
  const vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.gathers);
  if (status == VF_OK) move(context, view, base, g, false);
  return status;
}

static vf_status scatter(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                         const vf_geometry *g) {
  const vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.scatters);
  if (status == VF_OK) move(context, view, base, g, true);
  return status;
}

static vf_status finish(vf_call *call, void *context) {
  return begin(call, context, &((mock *)context)->seen.syncs);
}

static void destroy(void *context) {
  mock *m = context;
  PROMISED(m->buffers == 0);
  m->destroyed++;
}

/* ---- Native kernels, which have the host work on their buffers ---- */

static vf_status copy_view(mock *m, const vf_buffer *view, vf_tensor *strided, bool to_base) {
  vf_slot slot;
  vf_tensor *dense = mock_borrow(&slot, view);
  PROMISED(vf_rank(dense) == vf_rank(strided) && vf_numel(dense) == vf_numel(strided));
  m->seen.moved += (int64_t)bytes_of(view);
  const vf_status status = to_base ? vf_copy_(strided, dense) : vf_copy_(dense, strided);
  vf_release(strided);
  return status;
}

/* `make` sets `strided` to the view of `whole`. */
#define NATIVE_PASS(function, counter, to_base, make, ...)                                \
  static vf_status function(vf_call *call, void *context, const vf_buffer *view,          \
                            const vf_buffer *base, __VA_ARGS__) {                         \
    vf_slot slot;                                                                         \
    vf_tensor *whole = mock_borrow(&slot, base), *strided = NULL;                         \
    vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.counter); \
    if (status == VF_OK) status = (make);                                                 \
    return status == VF_OK ? copy_view(context, view, strided, to_base) : status;         \
  }

#define NATIVE_VIEW(name, make, ...)                              \
  NATIVE_PASS(name##_forward, forwards, false, make, __VA_ARGS__) \
  NATIVE_PASS(name##_inverse, inverses, true, make, __VA_ARGS__)

static vf_status piece_of_split(vf_tensor **result, const vf_tensor *self, int64_t piece,
                                int64_t size, int64_t dim) {
  return vf_slice(result, self, VF_AXIS(dim), VF_SCALAR(piece * size),
                  VF_SCALAR((piece + 1) * size), 1);
}

/* clang-format off */
NATIVE_VIEW(transpose, vf_transpose(&strided, whole, VF_AXIS(dim0), VF_AXIS(dim1)),
            int64_t dim0, int64_t dim1)
NATIVE_VIEW(slice, vf_slice(&strided, whole, VF_AXIS(dim), start, end, step),
            int64_t dim, vf_scalar start, vf_scalar end, int64_t step)
NATIVE_VIEW(expand, vf_expand(&strided, whole, size),
            vf_ints size)
NATIVE_VIEW(unfold, vf_unfold(&strided, whole, VF_AXIS(dim), size, step),
            int64_t dim, int64_t size, int64_t step)
NATIVE_VIEW(as_strided, vf_as_strided(&strided, whole, size, stride, offset),
            vf_ints size, vf_ints stride, vf_scalar offset)
NATIVE_VIEW(split, piece_of_split(&strided, whole, piece, size, dim),
            int64_t piece, int64_t size, int64_t dim)
/* clang-format on */

static vf_status native_max(vf_call *call, void *context, const vf_buffer *values,
                            const vf_buffer *indices, const vf_buffer *self, int64_t dim,
                            bool keepdim) {
  vf_slot slots[3];
  const vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.kernels);
  if (status != VF_OK) return status;
  return vf_max_out(mock_borrow(&slots[0], values), mock_borrow(&slots[1], indices),
                    mock_borrow(&slots[2], self), VF_AXIS(dim), keepdim);
}

static vf_status native_cumsum(vf_call *call, void *context, const vf_buffer *result,
                               const vf_buffer *self, int64_t dim, vf_dtype dtype) {
  vf_slot slots[2];
  (void)dtype;
  const vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.kernels);
  if (status != VF_OK) return status;
  return vf_cumsum_out(mock_borrow(&slots[0], result), mock_borrow(&slots[1], self), VF_AXIS(dim),
                       result->dtype);
}

static vf_status native_add(vf_call *call, void *context, const vf_buffer *result,
                            const vf_buffer *self, const vf_buffer *other) {
  vf_slot slots[3];
  PROMISED(self->numel == result->numel && other->numel == result->numel &&
           other->rank == result->rank);
  const vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.kernels);
  if (status != VF_OK) return status;
  return vf_add_out(mock_borrow(&slots[0], result), mock_borrow(&slots[1], self),
                    mock_borrow(&slots[2], other));
}

static vf_status native_index_select(vf_call *call, void *context, const vf_buffer *result,
                                     const vf_buffer *self, int64_t dim, const vf_buffer *index) {
  vf_slot slots[3];
  const vf_status status = begin_or_decline(call, context, &((mock *)context)->seen.kernels);
  if (status != VF_OK) return status;
  return vf_index_select_out(mock_borrow(&slots[0], result), mock_borrow(&slots[1], self),
                             VF_AXIS(dim), mock_borrow(&slots[2], index));
}

static void add_natives(vf_backend *backend) {
  assert_ok(vf_backend_set_transpose(backend, transpose_forward, transpose_inverse));
  assert_ok(vf_backend_set_slice(backend, slice_forward, slice_inverse));
  assert_ok(vf_backend_set_expand(backend, expand_forward, expand_inverse));
  assert_ok(vf_backend_set_unfold(backend, unfold_forward, unfold_inverse));
  assert_ok(vf_backend_set_as_strided(backend, as_strided_forward, as_strided_inverse));
  assert_ok(vf_backend_set_split(backend, split_forward, split_inverse));
  assert_ok(vf_backend_set_max(backend, native_max));
  assert_ok(vf_backend_set_cumsum(backend, native_cumsum));
  assert_ok(vf_backend_set_add(backend, native_add));
  assert_ok(vf_backend_set_index_select(backend, native_index_select));
}

/* ---- Its life ---- */

vf_backend_table mock_table(mock *m, int features) {
  memset(m, 0, sizeof *m);
  m->features = features;
  const bool gathers = features & WITH_GATHER;
  return (vf_backend_table){.size = sizeof(vf_backend_table),
                            .name = "mock",
                            .context = m,
                            .allocate = allocate,
                            .free = release,
                            .upload = upload,
                            .download = download,
                            .gather = gathers ? gather : NULL,
                            .scatter = gathers ? scatter : NULL,
                            .sync = gathers ? finish : NULL,
                            .destroy = destroy};
}

void mock_start_with(mock *m, const vf_backend_table *table) {
  assert_ok(vf_backend_new(&m->backend, table));
  if (m->features & WITH_NATIVES) add_natives(m->backend);
}

void mock_start(mock *m, int features) {
  const vf_backend_table table = mock_table(m, features);
  mock_start_with(m, &table);
}

void mock_stop(mock *m) {
  vf_backend_release(m->backend);
  assert_int_equal(m->buffers, 0);
  assert_int_equal(m->destroyed, 1);
}

void forget_traffic(mock *m) {
  memset(&m->seen, 0, sizeof m->seen);
  m->chances = 0;
}

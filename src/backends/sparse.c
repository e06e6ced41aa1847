/* Sparse tensors. The storage of one lists some of its elements, and all the others are zero. */
#include <inttypes.h>
#include <string.h>
#include <viewfold/viewfold.h>

#include "backends/builtin.h"
#include "backends/natives.h"
#include "backends/placed.h"
#include "backends/provided.h"
#include "core/error.h"
#include "core/library/fork.h"
#include "core/memory.h"
#include "core/text.h"

typedef struct entries {
  vf_tensor *values;   /* a 1-D root on the host */
  int64_t positions[]; /* of each value in the row-major tensor, rising */
} entries;

static entries *entries_of(const vf_tensor *sparse) { return sparse->storage->data; }

static char *element_of(const vf_tensor *root, int64_t index) {
  return (char *)root->storage->data + index * vf_item_bytes(root->dtype);
}

static void free_entries(void *context) {
  vf_release(((entries *)context)->values);
  vf_free(context);
}

static vf_status add_entries(vf_tensor *sparse, int64_t count) {
  entries *made = vf_allocate_array(count + 1, sizeof(int64_t));
  _Static_assert(sizeof *made <= sizeof(int64_t), "the header fits the room of one position");
  if (!made) return VF_ERR_NOMEM;
  made->values = NULL;
  sparse->storage->data = sparse->storage->context = made;
  sparse->storage->deleter = free_entries;
  return vf_new_root(&made->values, sparse->dtype, VF_INTS(count), NULL);
}

/* The caller fills in the `count` entries. */
static vf_status new_sparse(vf_tensor **result, vf_dtype dtype, vf_ints sizes, int64_t count) {
  vf_tensor *sparse;
  VF_TRY(vf_new_root(&sparse, dtype, sizes, vf_sparse_backend()));
  const vf_status status = add_entries(sparse, count);
  if (status == VF_OK)
    *result = sparse;
  else
    vf_release(sparse);
  return status;
}

static vf_status refuse(void) {
  return vf_error(
      VF_ERR_UNSUPPORTED,
      "a sparse tensor has only the view values: make it dense with vf_to_backend first");
}

/* Names and dims make aliases of a sparse tensor, and dims may permute its axes. The positions are
 * those of the root, so a permuted alias is refused. */
static vf_status check_whole(const vf_tensor *sparse) {
  return vf_is_whole(sparse) ? VF_OK : refuse();
}

/* ---- From and to dense ---- */

/* Compares bits and not values, so that -0.0 is stored and keeps its sign. */
static bool is_stored(const vf_tensor *dense, int64_t position) {
  static const char zero[sizeof(int64_t)];
  return memcmp(element_of(dense, position), zero, vf_dtype_size(dense->dtype)) != 0;
}

static vf_status compress(vf_tensor **result, const vf_tensor *dense) {
  int64_t count = 0;
  for (int64_t position = 0; position < dense->numel; position++)
    count += is_stored(dense, position);
  VF_TRY(new_sparse(result, dense->dtype, vf_all_sizes(dense), count));
  entries *made = entries_of(*result);
  for (int64_t position = 0, i = 0; i < count; position++) {
    if (!is_stored(dense, position)) continue;
    made->positions[i] = position;
    memcpy(element_of(made->values, i++), element_of(dense, position), vf_dtype_size(dense->dtype));
  }
  return VF_OK;
}

static vf_status from_dense(vf_tensor **result, const vf_tensor *source, vf_dtype dtype) {
  vf_tensor *dense;
  VF_TRY(vf_placed_copy_to_host(&dense, source, dtype));
  const vf_status status = compress(result, dense);
  vf_release(dense);
  return status;
}

static vf_status sparse_read(vf_tensor **result, const vf_tensor *source) {
  const entries *stored = entries_of(source);
  const size_t bytes = vf_dtype_size(source->dtype);
  VF_TRY(check_whole(source));
  VF_TRY(vf_new_root(result, source->dtype, vf_all_sizes(source), NULL));
  memset(element_of(*result, 0), 0, (size_t)source->numel * bytes);
  for (int64_t i = 0; i < stored->values->numel; i++)
    memcpy(element_of(*result, stored->positions[i]), element_of(stored->values, i), bytes);
  return VF_OK;
}

static vf_status sparse_copy(vf_tensor **result, vf_backend *backend, const vf_tensor *source,
                             vf_dtype dtype) {
  if (source->storage->backend != backend) return from_dense(result, source, dtype);
  const entries *stored = entries_of(source);
  const int64_t count = stored->values->numel;
  VF_TRY(check_whole(source));
  VF_TRY(new_sparse(result, dtype, vf_all_sizes(source), count));
  memcpy(entries_of(*result)->positions, stored->positions, (size_t)count * sizeof(int64_t));
  vf_copy_array(vf_array_of(entries_of(*result)->values), vf_array_of(stored->values));
  return VF_OK;
}

/* ---- The other functions of its vf_place ---- */

static vf_status sparse_empty(vf_tensor **result, vf_backend *backend, vf_dtype dtype,
                              vf_ints sizes) {
  (void)backend;
  return new_sparse(result, dtype, sizes, 0);
}

static vf_status sparse_write(vf_tensor *target, const vf_tensor *source) {
  (void)target, (void)source;
  return refuse();
}

static vf_status sparse_op(vf_tensor **results, const vf_plan *plan) {
  (void)results, (void)plan;
  return refuse();
}

static vf_status sparse_view(vf_tensor **result, vf_geometry *g, const vf_op *op,
                             const vf_tensor *self, const vf_value *args, int64_t piece) {
  (void)piece;
  if (!vf_is_provided(op, self)) return refuse();
  return vf_provided_view(result, g, op, self, args, NULL, entries_of(self)->values);
}

static const vf_place place = {sparse_empty, sparse_copy, sparse_read,
                               sparse_write, sparse_op,   sparse_view};

static vf_natives natives[VF_MAX_NATIVES];
static vf_backend sparse_backend = {&place, "sparse", natives};

static vf_status provide_values(vf_call *call, void *context, const vf_buffer *view,
                                const vf_buffer *base) {
  (void)context, (void)view;
  return vf_provide(call, base->handle);
}

/* A setter fails only on a back end that is full, and this one is new. */
static void add_natives(void) {
  (void)vf_backend_set_values(&sparse_backend, provide_values, NULL);
}

vf_backend *vf_sparse_backend(void) {
  static vf_once once = {.lock = PTHREAD_MUTEX_INITIALIZER};
  vf_run_once(&once, add_natives);
  return &sparse_backend;
}

/* ---- From and to coordinates ---- */

static vf_status check_coordinates(vf_ints sizes, const vf_tensor *indices,
                                   const vf_tensor *values) {
  int64_t numel;
  VF_TRY(vf_count_elements(&numel, sizes));
  if (indices->bound > 0 || values->bound > 0)
    return vf_error(VF_ERR_DIM_BIND,
                    "indices or values has dims: make them positional with order first");
  if (indices->dtype != VF_INT64)
    return vf_error(VF_ERR_DTYPE, "indices is %s, but must be int64",
                    vf_dtype_name(indices->dtype));
  if (values->rank != 1 || values->numel > numel)
    return vf_error(VF_ERR_SHAPE,
                    "values has shape %s, but must be 1-D with at most %" PRId64 " elements",
                    vf_show_ints(vf_all_sizes(values)).text, numel);
  const vf_ints wanted = VF_INTS(sizes.count, values->numel);
  if (vf_same_ints(vf_all_sizes(indices), wanted)) return VF_OK;
  return vf_error(VF_ERR_SHAPE,
                  "indices has shape %s, but must have %s: a row per axis and a column per value",
                  vf_show_ints(vf_all_sizes(indices)).text, vf_show_ints(wanted).text);
}

static vf_status set_positions(vf_tensor *sparse, const int64_t *indices, int64_t count) {
  int64_t *positions = entries_of(sparse)->positions;
  for (int64_t i = 0; i < count; i++) {
    positions[i] = 0;
    for (int axis = 0; axis < sparse->rank; axis++) {
      const int64_t index = indices[axis * count + i];
      if (index < 0 || index >= sparse->sizes[axis])
        return vf_error(VF_ERR_INDEX,
                        "indices[%d, %" PRId64 "] is %" PRId64 ", but must be in [0, %" PRId64 ")",
                        axis, i, index, sparse->sizes[axis]);
      positions[i] += index * sparse->strides[axis];
    }
    if (i > 0 && positions[i] <= positions[i - 1])
      return vf_error(VF_ERR_INDEX,
                      "column %" PRId64 " of indices does not come after column %" PRId64
                      " in row-major order",
                      i, i - 1);
  }
  return VF_OK;
}

static vf_status from_coordinates(vf_tensor **result, vf_ints sizes, const vf_tensor *indices,
                                  const vf_tensor *values) {
  vf_tensor *sparse = NULL, *coordinates = NULL, *elements = NULL;
  VF_TRY(check_coordinates(sizes, indices, values));
  vf_status status = vf_placed_copy_to_host(&coordinates, indices, VF_INT64);
  if (status == VF_OK) status = vf_placed_read(&elements, values);
  if (status == VF_OK) status = new_sparse(&sparse, values->dtype, sizes, values->numel);
  if (status == VF_OK) status = set_positions(sparse, coordinates->storage->data, values->numel);
  if (status == VF_OK) status = vf_placed_write(entries_of(sparse)->values, elements);
  if (status == VF_OK)
    *result = sparse;
  else
    vf_release(sparse);
  vf_release(elements);
  vf_release(coordinates);
  return status;
}

vf_status vf_sparse_coo(vf_tensor **result, vf_ints sizes, const vf_tensor *indices,
                        const vf_tensor *values) {
  VF_REQUIRE(result);
  VF_REQUIRE(indices);
  VF_REQUIRE(values);
  return vf_blame(__func__, from_coordinates(result, sizes, indices, values));
}

static vf_status to_coordinates(vf_tensor **result, const vf_tensor *self) {
  if (self->storage->backend != vf_sparse_backend())
    return vf_error(VF_ERR_UNSUPPORTED, "self is on %s, but must be sparse",
                    vf_backend_of(self)->name);
  const entries *stored = entries_of(self);
  const int64_t count = stored->values->numel;
  VF_TRY(check_whole(self));
  VF_TRY(vf_new_root(result, VF_INT64, VF_INTS(self->rank, count), NULL));
  int64_t *index = (*result)->storage->data;
  for (int axis = 0; axis < self->rank; axis++)
    for (int64_t i = 0; i < count; i++)
      *index++ = stored->positions[i] / self->storage->root->strides[axis] % self->sizes[axis];
  return VF_OK;
}

vf_status vf_sparse_indices(vf_tensor **result, const vf_tensor *self) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  return vf_blame(__func__, to_coordinates(result, self));
}

#include <viewfold/io.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/tensor/tensor.h"
#include "core/text.h"
#include "io/npy_header.h"

/* A tensor that is not row-major on the host is written through a buffer of at most this size. */
#define BLOCK_BYTES ((int64_t)1 << 20)

typedef struct writer {
  const vf_tensor *tensor;
  vf_file *file;
  void *buffer;
  int64_t capacity; /* of the buffer, in elements */
} writer;

static vf_status write_block(const writer *s, const vf_geometry *g) {
  vf_tensor *block;
  VF_TRY(vf_view_of(&block, s->tensor, g));
  const int64_t bytes = block->numel * vf_item_bytes(block->dtype);
  const vf_status status = vf_to_array(block, s->buffer, (size_t)bytes);
  vf_release(block);
  return status == VF_OK ? vf_write_bytes(s->file, s->buffer, bytes) : status;
}

/* Writes the `numel` elements of `g`, whose axes before `axis` have size 1. If they do not fit the
 * buffer, it cuts `axis` into pieces and writes each in the same way. */
static vf_status write_blocks(const writer *s, vf_geometry *g, int axis, int64_t numel) {
  if (numel <= s->capacity) return write_block(s, g);
  const int64_t size = g->sizes[axis], offset = g->offset, inner = numel / size;
  const int64_t step = vf_greater(s->capacity / inner, 1);
  for (int64_t first = 0; first < size; first += g->sizes[axis]) {
    g->sizes[axis] = vf_lesser(step, size - first);
    g->offset = offset + first * g->strides[axis];
    VF_TRY(write_blocks(s, g, axis + 1, g->sizes[axis] * inner));
  }
  g->sizes[axis] = size;
  return VF_OK;
}

static vf_status write_tensor(vf_file *file, void *context) {
  const vf_tensor *tensor = context;
  const int64_t width = vf_item_bytes(tensor->dtype);
  VF_TRY(vf_write_npy_header(file, tensor->dtype, vf_all_sizes(tensor)));
  if (vf_data(tensor) && vf_is_contiguous(tensor))
    return vf_write_bytes(file, vf_data(tensor), tensor->numel * width);

  const int64_t capacity = vf_lesser(tensor->numel, BLOCK_BYTES / width);
  const writer s = {tensor, file, vf_allocate_array(capacity, (size_t)width), capacity};
  if (!s.buffer) return VF_ERR_NOMEM;
  vf_geometry g;
  vf_geometry_of(&g, tensor);
  const vf_status status = write_blocks(&s, &g, 0, tensor->numel);
  vf_free(s.buffer);
  return status;
}

static vf_status save(const vf_tensor *tensor, const char *path) {
  if (tensor->bound > 0)
    return vf_error(VF_ERR_DIM_BIND,
                    "a .npy file cannot hold dims: make them positional with order first");
  if (tensor->labels)
    return vf_error(VF_ERR_NAME, "a .npy file cannot hold names: drop them first with "
                                 "rename(None), which is vf_rename with VF_NO_NAMES in C");
  if (tensor->dtype == VF_BFLOAT16)
    return vf_error(VF_ERR_DTYPE,
                    "a .npy file cannot hold bfloat16: cast to float32 first, which is exact");
  if (tensor->numel > INT64_MAX / vf_item_bytes(tensor->dtype))
    return vf_error(VF_ERR_SHAPE, "%s%s has more bytes than a file can",
                    vf_dtype_name(tensor->dtype), vf_show_ints(vf_all_sizes(tensor)).text);
  return vf_replace_file(path, write_tensor, (void *)tensor);
}

vf_status vf_save_npy(const vf_tensor *tensor, const char *path) {
  VF_REQUIRE(tensor);
  VF_REQUIRE(path);
  return vf_blame_file(__func__, path, save(tensor, path));
}

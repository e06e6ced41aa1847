#include <inttypes.h>
#include <viewfold/io.h>

#include "core/error.h"
#include "core/tensor/tensor.h"
#include "core/text.h"
#include "io/npy_header.h"

static vf_status check_length(const vf_file *file, vf_dtype dtype, vf_ints sizes) {
  int64_t numel;
  if (vf_count_elements(&numel, sizes) != VF_OK) return VF_ERR_FORMAT;
  const int64_t held = file->left / vf_item_bytes(dtype);
  if (numel <= held) return VF_OK;
  return vf_error(VF_ERR_FORMAT,
                  "the file is cut short: %s%s has %" PRId64 " elements, but it holds %" PRId64,
                  vf_dtype_name(dtype), vf_show_ints(sizes).text, numel, held);
}

static void swap_bytes(uint8_t *bytes, int64_t count, int64_t width) {
  for (uint8_t *item = bytes; item < bytes + count * width; item += width) {
    for (int64_t low = 0, high = width - 1; low < high; low++, high--) {
      const uint8_t held = item[low];
      item[low] = item[high];
      item[high] = held;
    }
  }
}

/* NumPy takes any other byte than 0 as true, but a C bool must be 0 or 1. */
static void normalise_bools(uint8_t *bytes, int64_t count) {
  for (int64_t i = 0; i < count; i++) bytes[i] = bytes[i] != 0;
}

static void make_column_major(vf_tensor *root) {
  int64_t stride = 1;
  for (int i = 0; i < root->rank; i++) {
    root->strides[i] = stride;
    stride *= vf_greater(root->sizes[i], 1);
  }
}

static vf_status read_elements(vf_tensor *root, vf_file *file, const vf_npy_header *header) {
  const int64_t width = vf_item_bytes(root->dtype);
  VF_TRY(vf_read_bytes(file, root->storage->data, root->numel * width));
  if (header->swapped) swap_bytes(root->storage->data, root->numel, width);
  if (root->dtype == VF_BOOL) normalise_bools(root->storage->data, root->numel);
  if (header->fortran_order) make_column_major(root);
  return VF_OK;
}

static vf_status read_tensor(vf_file *file, void *result) {
  vf_npy_header header;
  vf_tensor *root;
  VF_TRY(vf_read_npy_header(&header, file));
  const vf_ints sizes = vf_ints_of(header.shape.items, header.shape.rank);
  VF_TRY(check_length(file, header.dtype, sizes));
  VF_TRY(vf_new_root(&root, header.dtype, sizes, NULL));
  const vf_status status = read_elements(root, file, &header);
  if (status == VF_OK)
    *(vf_tensor **)result = root;
  else
    vf_release(root);
  return status;
}

vf_status vf_load_npy(vf_tensor **result, const char *path) {
  VF_REQUIRE(result);
  VF_REQUIRE(path);
  return vf_blame_file(__func__, path, vf_read_file(path, read_tensor, result));
}

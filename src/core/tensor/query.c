/* Asking about a tensor. These have no status to fail with, so NULL gets an answer too. */
#include "core/tensor/tensor.h"

int vf_rank(const vf_tensor *tensor) { return tensor ? tensor->rank - tensor->bound : 0; }

vf_ints vf_sizes(const vf_tensor *tensor) {
  return tensor ? vf_ints_of(tensor->sizes + tensor->bound, vf_rank(tensor)) : VF_NO_INTS;
}

vf_ints vf_strides(const vf_tensor *tensor) {
  return tensor ? vf_ints_of(tensor->strides + tensor->bound, vf_rank(tensor)) : VF_NO_INTS;
}

static int64_t item_at(vf_ints list, int64_t axis, int64_t otherwise) {
  if (list.count == 0 && (axis == 0 || axis == -1)) return 1;
  if (axis < -list.count || axis >= list.count) return otherwise;
  return list.items[axis < 0 ? axis + list.count : axis];
}

int64_t vf_size(const vf_tensor *tensor, int64_t axis) {
  return tensor ? item_at(vf_sizes(tensor), axis, -1) : -1;
}

int64_t vf_stride(const vf_tensor *tensor, int64_t axis) {
  return tensor ? item_at(vf_strides(tensor), axis, 0) : 0;
}

int64_t vf_numel(const vf_tensor *tensor) {
  if (!tensor) return 0;
  int64_t numel = 1;
  for (int i = tensor->bound; i < tensor->rank; i++) numel *= tensor->sizes[i];
  return numel;
}

int64_t vf_storage_offset(const vf_tensor *tensor) { return tensor ? tensor->offset : 0; }

vf_dtype vf_dtype_of(const vf_tensor *tensor) { return tensor ? tensor->dtype : VF_AUTO; }

bool vf_is_readonly(const vf_tensor *tensor) { return tensor && tensor->storage->readonly; }

void *vf_data(const vf_tensor *tensor) {
  return !tensor || tensor->storage->backend ? NULL : vf_array_of(tensor).data;
}

bool vf_is_contiguous(const vf_tensor *tensor) {
  if (!tensor) return false;
  int64_t expected = 1;
  for (int i = tensor->rank - 1; i >= 0 && tensor->numel > 0; i--) {
    if (tensor->sizes[i] != 1 && tensor->strides[i] != expected) return false;
    expected *= tensor->sizes[i];
  }
  return true;
}

bool vf_same_ints(vf_ints a, vf_ints b) {
  if (a.count != b.count) return false;
  for (int64_t i = 0; i < a.count; i++)
    if (a.items[i] != b.items[i]) return false;
  return true;
}

#include "indexing/parts.h"

void vf_outline(vf_geometry *g, const vf_tensor *tensor) {
  g->rank = vf_axis_count(tensor);
  g->offset = vf_storage_offset(tensor);
  for (int axis = 0; axis < g->rank; axis++) {
    g->sizes[axis] = vf_size(tensor, axis);
    g->strides[axis] = vf_stride(tensor, axis);
    g->origin[axis] = axis;
  }
}

vf_status vf_borrow_part(vf_part *part, const vf_tensor *whole, const vf_geometry *g) {
  const vf_dtype dtype = vf_dtype_of(whole);
  char *first = vf_data(whole);
  bool empty = false;
  for (int axis = 0; axis < g->rank; axis++) empty |= g->sizes[axis] == 0;
  if (!empty) first += (g->offset - vf_storage_offset(whole)) * (int64_t)vf_dtype_size(dtype);
  return vf_borrow(&part->tensor, &part->room, dtype, vf_ints_of(g->sizes, g->rank),
                   vf_ints_of(g->strides, g->rank), first, vf_is_readonly(whole));
}

vf_status vf_borrow_number(vf_part *part, void *element, vf_dtype dtype, vf_scalar value) {
  VF_TRY(vf_borrow(&part->tensor, &part->room, dtype, VF_NO_INTS, VF_NO_INTS, element, false));
  return vf_fill_(part->tensor, value);
}

vf_status vf_borrow_scratch(vf_call *call, vf_part *part, vf_dtype dtype, vf_ints sizes) {
  int64_t bytes = (int64_t)vf_dtype_size(dtype);
  bool fits = true;
  for (int axis = 0; axis < sizes.count; axis++)
    fits &= vf_checked_mul(&bytes, bytes, sizes.items[axis]);
  void *memory =
      vf_scratch(call, fits && (uint64_t)bytes == (size_t)bytes ? (size_t)bytes : SIZE_MAX);
  if (!memory) return VF_ERR_NOMEM;
  return vf_borrow(&part->tensor, &part->room, dtype, sizes, VF_NO_INTS, memory, false);
}

vf_status vf_borrow_zeros(vf_call *call, vf_part *part, vf_dtype dtype, vf_ints sizes) {
  VF_TRY(vf_borrow_scratch(call, part, dtype, sizes));
  return vf_fill_(part->tensor, VF_SCALAR(0));
}

vf_status vf_borrow_converted(vf_call *call, vf_part *part, const vf_tensor *tensor,
                              vf_dtype dtype) {
  VF_TRY(vf_borrow_scratch(call, part, dtype, vf_sizes(tensor)));
  return vf_copy_(part->tensor, tensor);
}

#include "indexing/entries.h"

#include <inttypes.h>
#include <viewfold/isa.h>

/* The result's top bit is set if the entry is outside [-size, size). That takes no branch, and
 * cannot overflow. */
static inline uint64_t excess(int64_t entry, int64_t size) {
  const uint64_t from_nearer_end = (uint64_t)entry ^ -((uint64_t)entry >> 63);
  return (uint64_t)size - 1 - from_nearer_end;
}

#define VF_ISA_BODY "indexing/entry_check.h"
#include <viewfold/each_isa.h>

static vf_status check_tile(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                            int64_t columns) {
  const int64_t size = *(const int64_t *)context, step = planes[0].column_stride;
  for (int64_t row = 0; row < rows; row++) {
    const int64_t *entries = vf_element_at(planes[0], sizeof *entries, row, 0);
    const uint64_t suspect =
        step == 1 ? VF_ISA_PICK(joint_excess)(entries, columns, size) : UINT64_MAX;
    for (int64_t i = 0; suspect >> 63 && i < columns; i++)
      if (excess(entries[i * step], size) >> 63)
        return vf_fail(call, VF_ERR_INDEX,
                       "index holds %" PRId64
                       ", which is out of range for an axis of size %" PRId64,
                       entries[i * step], size);
  }
  return VF_OK;
}

/* An expanded index repeats its entries, which are checked once. */
static vf_status check_entries(vf_call *call, const vf_tensor *index, int64_t size) {
  vf_geometry g;
  vf_part distinct;
  vf_outline(&g, index);
  for (int axis = 0; axis < g.rank; axis++)
    if (g.strides[axis] == 0) g.sizes[axis] = min64(g.sizes[axis], 1);
  VF_TRY(vf_borrow_part(&distinct, index, &g));
  return vf_visit_tiles(call, (const vf_tensor *[]){distinct.tensor}, 1, check_tile, &size);
}

vf_status vf_element_entries(vf_call *call, vf_entries *entries, const vf_tensor *self, int64_t dim,
                             const vf_tensor *index) {
  VF_TRY(check_entries(call, index, vf_size(self, dim)));
  vf_geometry g;
  vf_outline(&g, index);
  entries->dim = dim;
  return vf_borrow_part(&entries->index, index, &g);
}

vf_status vf_slice_entries(vf_call *call, vf_entries *entries, const vf_tensor *self, int64_t dim,
                           const vf_tensor *index) {
  VF_TRY(check_entries(call, index, vf_size(self, dim)));
  vf_geometry g;
  vf_outline(&g, self);
  g.offset = vf_storage_offset(index);
  g.sizes[dim] = vf_numel(index);
  for (int axis = 0; axis < g.rank; axis++) g.strides[axis] = axis == dim ? vf_stride(index, 0) : 0;
  entries->dim = dim;
  return vf_borrow_part(&entries->index, index, &g);
}

/* A view of the start of `tensor`, in the shape of the index. An `addressed` tensor gets the stride
 * 0 along `dim`, because there the entries of the index give the position. */
static vf_status corner_of(vf_part *corner, const vf_tensor *tensor, const vf_entries *entries,
                           bool addressed) {
  const vf_tensor *index = entries->index.tensor;
  vf_geometry g;
  g.rank = vf_rank(index);
  g.offset = vf_storage_offset(tensor);
  for (int axis = 0; axis < g.rank; axis++) {
    const bool still = vf_rank(tensor) == 0 || (addressed && axis == entries->dim);
    g.sizes[axis] = vf_size(index, axis);
    g.strides[axis] = still ? 0 : vf_stride(tensor, axis);
  }
  return vf_borrow_part(corner, tensor, &g);
}

static vf_status transfer(vf_call *call, vf_tensor *to, const vf_tensor *from,
                          const vf_entries *entries, bool scatters, vf_update update,
                          vf_scalar alpha) {
  const vf_tensor *index = entries->index.tensor, *addressed = scatters ? to : from;
  if (vf_numel(index) == 0) return VF_OK;
  vf_part target, source;
  VF_TRY(corner_of(&target, to, entries, scatters));
  VF_TRY(corner_of(&source, from, entries, !scatters));
  const int64_t stride = vf_stride(addressed, entries->dim);
  vf_entry_job job = {.size = vf_size(addressed, entries->dim),
                      .to_stride = scatters ? stride : 0,
                      .from_stride = scatters ? 0 : stride,
                      .alpha = alpha};
  return vf_visit_tiles(call, (const vf_tensor *[]){target.tensor, source.tensor, index}, 3,
                        vf_entry_loop(update, vf_dtype_of(to)), &job);
}

vf_status vf_read_entries(vf_call *call, vf_tensor *result, const vf_tensor *self,
                          const vf_entries *entries) {
  return transfer(call, result, self, entries, false, VF_UPDATE_COPY, VF_SCALAR(1));
}

vf_status vf_write_entries(vf_call *call, vf_tensor *target, const vf_entries *entries,
                           const vf_tensor *source, vf_update update, vf_scalar alpha) {
  return transfer(call, target, source, entries, true, update, alpha);
}

vf_status vf_write_number(vf_call *call, vf_tensor *target, const vf_entries *entries,
                          vf_scalar value, vf_update update) {
  vf_part number;
  int64_t element;
  VF_TRY(vf_borrow_number(&number, &element, vf_dtype_of(target), value));
  return vf_write_entries(call, target, entries, number.tensor, update, VF_SCALAR(1));
}

/* The kernel of index_add, which sums in a wider dtype where entries repeat often. */
#include <viewfold/indexing_kernels.h>

#include "indexing/alpha.h"
#include "indexing/sums.h"

/* For each entry, the position of the last one that names the same slice. Only the named elements
 * of `positions` are written and read, so the cost does not grow with `size`. */
static vf_status find_last_repeats(vf_call *call, vf_part *last, const vf_tensor *index,
                                   int64_t size) {
  const int64_t count = vf_numel(index), step = vf_stride(index, 0), *entries = vf_data(index);
  vf_part positions;
  VF_TRY(vf_borrow_scratch(call, last, VF_INT64, vf_ints_of(&count, 1)));
  VF_TRY(vf_borrow_scratch(call, &positions, VF_INT64, vf_ints_of(&size, 1)));
  int64_t *of_slice = vf_data(positions.tensor), *of_entry = vf_data(last->tensor);
  for (int64_t i = 0; i < count; i++) of_slice[vf_wrap_entry(entries[i * step], size)] = i;
  for (int64_t i = 0; i < count; i++)
    of_entry[i] = of_slice[vf_wrap_entry(entries[i * step], size)];
  return VF_OK;
}

/* Widens only the slices that the index names. They are copied out, one for each entry. The sum of
 * a repeated entry goes to its last copy, which is the one that wins when they are copied back. */
static vf_status add_to_named_slices(vf_call *call, vf_tensor *target, const vf_entries *entries,
                                     const vf_tensor *index, const vf_tensor *source,
                                     vf_scalar alpha) {
  vf_part slices, last;
  vf_entries among_slices;
  VF_TRY(vf_borrow_scratch(call, &slices, vf_dtype_of(target), vf_sizes(entries->index.tensor)));
  VF_TRY(vf_read_entries(call, slices.tensor, target, entries));
  VF_TRY(find_last_repeats(call, &last, index, vf_size(target, entries->dim)));
  VF_TRY(vf_slice_entries(call, &among_slices, slices.tensor, entries->dim, last.tensor));
  VF_TRY(vf_add_entries(call, slices.tensor, &among_slices, source, alpha));
  return vf_write_entries(call, target, entries, slices.tensor, VF_UPDATE_COPY, VF_SCALAR(1));
}

vf_status vf_index_add_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t dim,
                              const vf_tensor *index, const vf_tensor *source, vf_scalar alpha) {
  vf_entries entries;
  VF_TRY(vf_fit_alpha(call, &alpha, vf_dtype_of(self)));
  VF_TRY(vf_slice_entries(call, &entries, self, dim, index));
  VF_TRY(vf_copy_(result, self));
  if (vf_numel(source) == 0) return VF_OK;
  vf_dtype dtype;
  VF_TRY(vf_choose_sum_dtype(call, &dtype, result, &entries));
  if (dtype != vf_dtype_of(self) && vf_numel(index) < vf_size(self, dim) / 2)
    return add_to_named_slices(call, result, &entries, index, source, alpha);
  return vf_write_entries_as(call, dtype, result, &entries, source, VF_UPDATE_ADD, alpha);
}

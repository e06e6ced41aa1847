/* The kernels that are one pass over an index. Each checks the entries before it writes. In place,
 * `result` is self, and copying one to the other does nothing. */
#include <viewfold/indexing_kernels.h>

#include "indexing/sums.h"

vf_status vf_index_select_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                 int64_t dim, const vf_tensor *index) {
  vf_entries entries;
  VF_TRY(vf_slice_entries(call, &entries, self, dim, index));
  return vf_read_entries(call, result, self, &entries);
}

vf_status vf_gather_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t dim,
                           const vf_tensor *index) {
  vf_entries entries;
  VF_TRY(vf_element_entries(call, &entries, self, dim, index));
  return vf_read_entries(call, result, self, &entries);
}

vf_status vf_index_copy_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t dim,
                               const vf_tensor *index, const vf_tensor *source) {
  vf_entries entries;
  VF_TRY(vf_slice_entries(call, &entries, self, dim, index));
  VF_TRY(vf_copy_(result, self));
  return vf_write_entries(call, result, &entries, source, VF_UPDATE_COPY, VF_SCALAR(1));
}

vf_status vf_index_fill_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t dim,
                               const vf_tensor *index, vf_scalar value) {
  vf_entries entries;
  VF_TRY(vf_slice_entries(call, &entries, self, dim, index));
  VF_TRY(vf_copy_(result, self));
  return vf_write_number(call, result, &entries, value, VF_UPDATE_COPY);
}

vf_status vf_scatter_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t dim,
                            const vf_tensor *index, const vf_tensor *src) {
  vf_entries entries;
  VF_TRY(vf_element_entries(call, &entries, self, dim, index));
  VF_TRY(vf_copy_(result, self));
  return vf_write_entries(call, result, &entries, src, VF_UPDATE_COPY, VF_SCALAR(1));
}

vf_status vf_scatter_add_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                int64_t dim, const vf_tensor *index, const vf_tensor *src) {
  vf_entries entries;
  VF_TRY(vf_element_entries(call, &entries, self, dim, index));
  VF_TRY(vf_copy_(result, self));
  return vf_add_entries(call, result, &entries, src, VF_SCALAR(1));
}

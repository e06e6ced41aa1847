/* diff, as a subtraction of two overlapping views of its input. That follows the memory along any
 * axis. */
#include <viewfold/indexing_kernels.h>
#include <viewfold/pointwise.h>

#include "indexing/parts.h"

static vf_status borrow_slice(vf_call *call, vf_part *part, const vf_tensor *whole, int64_t dim,
                              int64_t start, int64_t count) {
  vf_geometry g;
  vf_outline(&g, whole);
  VF_TRY(vf_geometry_slice(call, &g, dim, start, count, 1));
  return vf_borrow_part(part, whole, &g);
}

/* Writes the first `count` differences of `from` at the start of `to`. */
static vf_status subtract_neighbours(vf_call *call, vf_tensor *to, const vf_tensor *from,
                                     int64_t dim, int64_t count) {
  vf_part target, later, earlier;
  VF_TRY(borrow_slice(call, &target, to, dim, 0, count));
  VF_TRY(borrow_slice(call, &later, from, dim, 1, count));
  VF_TRY(borrow_slice(call, &earlier, from, dim, 0, count));
  if (vf_dtype_of(from) == VF_BOOL) return vf_ne_out(target.tensor, later.tensor, earlier.tensor);
  return vf_sub_out(target.tensor, later.tensor, earlier.tensor);
}

/* The passes alternate between two buffers. Those hold 16-bit floats as float32, so that only the
 * last pass rounds to 16 bits. */
static vf_status subtract_repeatedly(vf_call *call, vf_tensor *result, const vf_tensor *self,
                                     int64_t dim, int64_t times) {
  const vf_dtype own = vf_dtype_of(self), dtype = vf_is_half(own) ? VF_FLOAT32 : own;
  vf_part buffers[2];
  const vf_tensor *from = self;
  if (dtype != own) {
    VF_TRY(vf_borrow_converted(call, &buffers[0], self, dtype));
    from = buffers[0].tensor;
  } else if (times > 2) {
    VF_TRY(vf_borrow_scratch(call, &buffers[0], dtype, vf_sizes(self)));
  }
  VF_TRY(vf_borrow_scratch(call, &buffers[1], dtype, vf_sizes(self)));
  for (int64_t pass = 1; pass <= times; pass++) {
    vf_tensor *to = pass == times ? result : buffers[pass % 2].tensor;
    VF_TRY(subtract_neighbours(call, to, from, dim, vf_size(self, dim) - pass));
    from = to;
  }
  return VF_OK;
}

vf_status vf_diff_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t times,
                         int64_t dim) {
  if (vf_numel(result) == 0) return VF_OK;
  if (times == 0) return vf_copy_(result, self);
  if (times == 1) return subtract_neighbours(call, result, self, dim, vf_size(result, dim));
  return subtract_repeatedly(call, result, self, dim, times);
}

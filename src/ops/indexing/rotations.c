/* roll and rot90. */
#include <inttypes.h>
#include <viewfold/indexing_kernels.h>
#include <viewfold/views_kernels.h>

#include "indexing/parts.h"

/* A 0-d tensor's axes are accepted and then dropped, so there they cannot be counted. */
vf_status vf_roll_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, vf_ints shifts,
                        vf_ints dims) {
  (void)self;
  if (g->rank == 0 || shifts.count == dims.count) return VF_OK;
  return vf_fail(call, VF_ERR_ARGUMENT,
                 "shifts has %" PRId64 " items and dims has %" PRId64 ", but they must match",
                 shifts.count, dims.count);
}

/* Each axis with a shift is cut in two, and the halves trade places. Bit i of `piece` picks the
 * half of the i-th such axis. */
static vf_status copy_piece(vf_call *call, vf_tensor *result, const vf_tensor *self,
                            const int64_t *shifts, uint64_t piece) {
  vf_geometry to, from;
  vf_outline(&to, result);
  vf_outline(&from, self);
  for (int axis = 0; axis < vf_rank(self); axis++) {
    const int64_t shift = shifts[axis], rest = to.sizes[axis] - shift;
    if (shift == 0) continue;
    const bool wraps = piece & 1;
    piece >>= 1;
    VF_TRY(vf_geometry_slice(call, &to, axis, wraps ? 0 : shift, wraps ? shift : rest, 1));
    VF_TRY(vf_geometry_slice(call, &from, axis, wraps ? rest : 0, wraps ? shift : rest, 1));
  }
  vf_part target, source;
  VF_TRY(vf_borrow_part(&target, result, &to));
  VF_TRY(vf_borrow_part(&source, self, &from));
  return vf_copy_(target.tensor, source.tensor);
}

/* No piece is empty, so there are no more pieces than elements. */
vf_status vf_roll_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, vf_ints shifts,
                         vf_ints dims) {
  if (vf_numel(self) == 0) return VF_OK;
  int64_t totals[VF_MAX_RANK] = {0};
  for (int64_t i = 0; i < dims.count; i++) {
    const int64_t axis = dims.items[i], size = vf_size(self, axis);
    totals[axis] = (totals[axis] + shifts.items[i] % size + size) % size;
  }
  uint64_t pieces = 1;
  for (int axis = 0; axis < vf_rank(self); axis++) pieces <<= totals[axis] != 0;
  for (uint64_t piece = 0; piece < pieces; piece++)
    VF_TRY(copy_piece(call, result, self, totals, piece));
  return VF_OK;
}

vf_status vf_rot90_shape(vf_call *call, vf_geometry *g, const vf_tensor *self, int64_t k,
                         vf_ints dims) {
  (void)self;
  if (dims.count != 2)
    return vf_fail(call, VF_ERR_AXIS, "dims must name 2 axes, but names %" PRId64, dims.count);
  return k % 2 ? vf_transpose_geometry(call, g, dims.items[0], dims.items[1]) : VF_OK;
}

static vf_status flip(vf_call *call, vf_geometry *g, int64_t axis) {
  return vf_geometry_slice(call, g, axis, g->sizes[axis] - 1, g->sizes[axis], -1);
}

vf_status vf_rot90_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self, int64_t k,
                          vf_ints dims) {
  const uint64_t turns = (uint64_t)k % 4;
  vf_geometry g;
  vf_part turned;
  vf_outline(&g, self);
  if (turns == 1 || turns == 2) VF_TRY(flip(call, &g, dims.items[1]));
  if (turns == 2 || turns == 3) VF_TRY(flip(call, &g, dims.items[0]));
  VF_TRY(vf_rot90_shape(call, &g, self, k, dims));
  VF_TRY(vf_borrow_part(&turned, self, &g));
  return vf_copy_(result, turned.tensor);
}

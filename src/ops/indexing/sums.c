#include "indexing/sums.h"

#include <string.h>

/* A plain sum of this many float32 terms is off by at most 2^-17 of their magnitudes. */
#define FEW_REPEATS 128

/* The entries along the axis, at one position on the other axes. */
typedef struct entry_lane {
  const int64_t *entries;
  int64_t count, step;
} entry_lane;

/* Of many counters only the named ones are cleared, so the cost does not grow with `size`. */
static void clear_counters(entry_lane lane, uint8_t *counters, int64_t size) {
  if (size / 32 < lane.count) {
    memset(counters, 0, (size_t)size);
    return;
  }
  for (int64_t i = 0; i < lane.count; i++)
    counters[vf_wrap_entry(lane.entries[i * lane.step], size)] = 0;
}

static bool lane_repeats_often(entry_lane lane, uint8_t *counters, int64_t size) {
  clear_counters(lane, counters, size);
  for (int64_t i = 0; i < lane.count; i++)
    if (++counters[vf_wrap_entry(lane.entries[i * lane.step], size)] > FEW_REPEATS) return true;
  return false;
}

/* Along an axis with a stride of 0 the lanes are the same, so only the first is read. */
static bool any_lane_repeats_often(const vf_entries *entries, uint8_t *counters, int64_t size) {
  const vf_tensor *index = entries->index.tensor;
  int64_t sizes[VF_MAX_RANK], lanes = 1;
  for (int axis = 0; axis < vf_rank(index); axis++) {
    sizes[axis] = axis == entries->dim || vf_stride(index, axis) == 0 ? 1 : vf_size(index, axis);
    lanes *= sizes[axis];
  }
  for (int64_t i = 0; i < lanes; i++) {
    entry_lane lane = {vf_data(index), vf_size(index, entries->dim),
                       vf_stride(index, entries->dim)};
    int64_t rest = i;
    for (int axis = vf_rank(index) - 1; axis >= 0; rest /= sizes[axis--])
      lane.entries += rest % sizes[axis] * vf_stride(index, axis);
    if (lane_repeats_often(lane, counters, size)) return true;
  }
  return false;
}

vf_status vf_choose_sum_dtype(vf_call *call, vf_dtype *dtype, const vf_tensor *target,
                              const vf_entries *entries) {
  const vf_dtype own = vf_dtype_of(target);
  const vf_tensor *index = entries->index.tensor;
  *dtype = vf_is_half(own) ? VF_FLOAT32 : vf_dtype_size(own) < 4 ? VF_INT32 : own;
  if (*dtype != VF_FLOAT32 || vf_numel(index) == 0 || vf_size(index, entries->dim) <= FEW_REPEATS)
    return VF_OK;
  const int64_t size = vf_size(target, entries->dim);
  uint8_t *counters = vf_scratch(call, (size_t)size);
  if (!counters) return VF_ERR_NOMEM;
  if (any_lane_repeats_often(entries, counters, size)) *dtype = VF_FLOAT64;
  return VF_OK;
}

vf_status vf_write_entries_as(vf_call *call, vf_dtype dtype, vf_tensor *target,
                              const vf_entries *entries, const vf_tensor *source, vf_update update,
                              vf_scalar alpha) {
  if (dtype == vf_dtype_of(target))
    return vf_write_entries(call, target, entries, source, update, alpha);
  vf_part totals, terms;
  VF_TRY(vf_borrow_converted(call, &totals, target, dtype));
  VF_TRY(vf_borrow_converted(call, &terms, source, dtype));
  VF_TRY(vf_write_entries(call, totals.tensor, entries, terms.tensor, update, alpha));
  return vf_copy_(target, totals.tensor);
}

vf_status vf_add_entries(vf_call *call, vf_tensor *target, const vf_entries *entries,
                         const vf_tensor *source, vf_scalar alpha) {
  vf_dtype dtype;
  VF_TRY(vf_choose_sum_dtype(call, &dtype, target, entries));
  return vf_write_entries_as(call, dtype, target, entries, source, VF_UPDATE_ADD, alpha);
}

#include "api/mask.h"

#include <inttypes.h>
#include <string.h>

#include "backends/place.h"
#include "backends/placed.h"
#include "core/error.h"

static vf_status check_mask(const vf_draft *draft, int first, int position, const vf_tensor *mask) {
  vf_labels labels;
  vf_labels_of(&labels, mask);
  if (mask->bound > 0)
    return vf_error(VF_ERR_DIM_BIND, "a mask cannot have dims, since its count of true elements "
                                     "would differ along them: use where");
  if (mask->storage->backend) VF_TRY(vf_check_same_backend(draft->tensor, mask, "a mask"));
  for (int i = 0; i < mask->rank; i++) {
    const int64_t size = draft->tensor->sizes[first + i];
    const char *name = draft->labels.items[first + i].name, *mask_name = labels.items[i].name;
    if (mask->sizes[i] != size)
      return vf_error(VF_ERR_INDEX, "a mask has size %" PRId64 " for axis %d of size %" PRId64,
                      mask->sizes[i], position + i, size);
    if (name && mask_name && strcmp(name, mask_name) != 0)
      return vf_error(VF_ERR_NAME, "a mask has the name %.64s for the axis %.64s", mask_name, name);
  }
  return VF_OK;
}

/* Each position is written, and the next one overwrites it if its byte is 0. A branch on the byte
 * would be mispredicted for half of a random mask. */
static vf_status list_nonzero(vf_tensor **positions, const uint8_t *bytes, int64_t length) {
  int64_t count = 0;
  for (int64_t i = 0; i < length; i++) count += bytes[i] != 0;
  VF_TRY(vf_empty(positions, VF_INT64, VF_INTS(count)));
  int64_t *list = vf_data(*positions);
  for (int64_t i = 0, found = 0; found < count && i < length; i++) {
    list[found] = i;
    found += bytes[i] != 0;
  }
  return VF_OK;
}

/* The row-major positions of the true elements, on the host. */
static vf_status find_true(vf_tensor **positions, const vf_tensor *mask) {
  vf_tensor *dense;
  if (mask->numel > 0) VF_TRY(vf_count_trip(mask->storage->backend, "a mask as a subscript"));
  VF_TRY(vf_empty(&dense, VF_BOOL, vf_sizes(mask)));
  vf_status status = vf_to_array(mask, vf_data(dense), (size_t)dense->numel);
  if (status == VF_OK) status = list_nonzero(positions, vf_data(dense), dense->numel);
  vf_release(dense);
  return status;
}

/* Whether these axes can be flattened into one without a copy. An assignment must not go to a copy.
 */
static bool are_adjacent(const vf_tensor *tensor, int first, int count) {
  int64_t span;
  for (int i = first + 1; i < first + count; i++)
    if (!vf_checked_mul(&span, tensor->strides[i], tensor->sizes[i]) ||
        tensor->strides[i - 1] != span)
      return false;
  return true;
}

/* Turns the row-major positions into one integer subscript for each axis of the mask. */
static vf_status pick_by_coordinates(vf_picks *picks, int *axis, vf_ints sizes,
                                     const vf_tensor *positions) {
  const int64_t *position = vf_data(positions);
  int64_t strides[VF_MAX_RANK];
  vf_row_major_strides(strides, sizes);
  for (int64_t i = 0; i < sizes.count; i++) {
    vf_tensor *coordinates;
    VF_TRY(vf_empty(&coordinates, VF_INT64, vf_sizes(positions)));
    int64_t *coordinate = vf_data(coordinates);
    for (int64_t k = 0; k < positions->numel; k++)
      coordinate[k] = position[k] / strides[i] % sizes.items[i];
    vf_add_pick(picks, (*axis)++, coordinates);
    vf_release(coordinates);
  }
  return VF_OK;
}

/* A 0-d mask picks from a new axis of size 1. */
static vf_status pick(vf_picks *picks, vf_draft *draft, int *axis, const vf_tensor *mask,
                      const vf_tensor *positions) {
  if (!are_adjacent(draft->tensor, *axis, mask->rank))
    return pick_by_coordinates(picks, axis, vf_sizes(mask), positions);
  if (mask->rank != 1) VF_TRY(vf_draft_flatten(draft, *axis, mask->rank));
  vf_add_pick(picks, (*axis)++, positions);
  return VF_OK;
}

vf_status vf_pick_by_mask(vf_picks *picks, vf_draft *draft, int *axis, int position,
                          const vf_tensor *mask) {
  vf_tensor *positions;
  VF_TRY(check_mask(draft, *axis, position, mask));
  VF_TRY(find_true(&positions, mask));
  const vf_status status = pick(picks, draft, axis, mask, positions);
  vf_release(positions);
  return status;
}

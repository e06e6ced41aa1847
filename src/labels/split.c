/* Cutting an axis into parts, each bound to a dim of its own. */
#include <inttypes.h>

#include "core/error.h"
#include "core/memory.h"
#include "labels/draft.h"

/* The unsized parts divide what the others leave as `chunk` does: equally, with a shorter last one.
 */
static vf_status size_parts(vf_size_log *size_log, vf_dims parts, int64_t size) {
  int64_t left = size, unsized = 0;
  for (int64_t i = 0; i < parts.count && left >= 0; i++) {
    unsized += parts.items[i]->size == VF_UNSIZED;
    left -= vf_greater(parts.items[i]->size, 0);
  }
  const int64_t share = unsized > 0 && left > 0 ? vf_divide_up(left, unsized) : 0;
  int64_t total = 0;
  for (int64_t i = 0; i < parts.count && left >= 0; i++) {
    vf_dim *part = parts.items[i];
    if (part->size == VF_UNSIZED) {
      VF_TRY(vf_bind_size(size_log, part, vf_lesser(share, left)));
      left -= part->size;
    }
    if (!vf_checked_add(&total, total, part->size)) left = -1;
  }
  if (left >= 0 && total == size) return VF_OK;
  return vf_error(VF_ERR_DIM_BIND,
                  "the sizes of the parts must add up to the axis's size, %" PRId64, size);
}

static vf_status cut(vf_draft *draft, const vf_tensor *self, int axis, int64_t start,
                     vf_dim *part) {
  const vf_range range = {vf_scalar_int(start), vf_scalar_int(start + part->size), 1};
  VF_TRY(vf_start_draft(draft, self));
  draft->labels.items[axis] = (vf_label){part, NULL};
  return vf_draft_slice(draft, axis, range);
}

static vf_status split_among(vf_tensor_list *list, vf_size_log *size_log, const vf_tensor *self,
                             vf_dims parts, vf_axis given) {
  vf_labels labels;
  int axis;
  vf_labels_of(&labels, self);
  VF_TRY(vf_check_dims(parts, "parts"));
  VF_TRY(vf_find_axis(&axis, &labels, given, 0, "axis"));
  VF_TRY(size_parts(size_log, parts, self->sizes[axis]));
  list->items = vf_allocate_array(parts.count, sizeof(vf_tensor *));
  if (!list->items) return VF_ERR_NOMEM;
  for (int64_t start = 0; list->count < parts.count; list->count++) {
    vf_dim *part = parts.items[list->count];
    vf_draft draft;
    VF_TRY(
        vf_finish_draft(&list->items[list->count], &draft, cut(&draft, self, axis, start, part)));
    start += part->size;
  }
  return VF_OK;
}

vf_status vf_split_among(vf_tensor_list *results, const vf_tensor *self, vf_dims parts,
                         vf_axis axis) {
  VF_REQUIRE(results);
  VF_REQUIRE(self);
  vf_tensor_list list = {NULL, 0};
  vf_size_log size_log = {NULL};
  const vf_status status = split_among(&list, &size_log, self, parts, axis);
  if (status == VF_OK)
    *results = list;
  else
    vf_tensor_list_release(&list);
  return vf_blame("split", vf_undo_sizes_on_failure(&size_log, status));
}

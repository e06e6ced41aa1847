/* Giving a tensor other names, as a view or in place. */
#include "core/error.h"
#include "labels/draft.h"
#include "labels/name_lists.h"

vf_status vf_rename(vf_tensor **result, const vf_tensor *self, vf_names names) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  vf_draft draft;
  vf_status status = vf_start_draft(&draft, self);
  if (status == VF_OK) status = vf_rename_labels(&draft.labels, names);
  return vf_blame("rename", vf_finish_draft(result, &draft, status));
}

vf_status vf_rename_map(vf_tensor **result, const vf_tensor *self, vf_names from, vf_names to) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  vf_draft draft;
  vf_status status = vf_start_draft(&draft, self);
  if (status == VF_OK) status = vf_rename_labels_by_map(&draft.labels, from, to);
  return vf_blame("rename", vf_finish_draft(result, &draft, status));
}

vf_status vf_refine_names(vf_tensor **result, const vf_tensor *self, vf_names names) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  vf_draft draft;
  vf_status status = vf_start_draft(&draft, self);
  if (status == VF_OK) status = vf_refine_labels(&draft.labels, names);
  return vf_blame("refine_names", vf_finish_draft(result, &draft, status));
}

static vf_status align_to(vf_draft *draft, const vf_tensor *self, vf_names names) {
  int order[VF_MAX_RANK];
  VF_TRY(vf_start_draft(draft, self));
  vf_labels extended = draft->labels;
  VF_TRY(vf_align_to_order(order, &extended, names));
  for (int axis = self->rank; axis < extended.rank; axis++)
    VF_TRY(vf_draft_insert(draft, axis, 1, extended.items[axis]));
  return vf_draft_permute(draft, order);
}

vf_status vf_align_to(vf_tensor **result, const vf_tensor *self, vf_names names) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  vf_draft draft;
  return vf_blame("align_to", vf_finish_draft(result, &draft, align_to(&draft, self, names)));
}

vf_status vf_rename_(vf_tensor *self, vf_names names) {
  VF_REQUIRE(self);
  vf_labels labels;
  vf_labels_of(&labels, self);
  VF_TRY(vf_blame("rename_", vf_rename_labels(&labels, names)));
  return vf_blame("rename_", vf_set_labels(self, &labels));
}

vf_status vf_rename_map_(vf_tensor *self, vf_names from, vf_names to) {
  VF_REQUIRE(self);
  vf_labels labels;
  vf_labels_of(&labels, self);
  VF_TRY(vf_blame("rename_", vf_rename_labels_by_map(&labels, from, to)));
  return vf_blame("rename_", vf_set_labels(self, &labels));
}

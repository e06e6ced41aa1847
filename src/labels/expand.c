/* Making an axis from a dim: vf_expand_along repeats a tensor along it, and vf_from_dim gives its
 * indices. */
#include <viewfold/backend.h>

#include "core/error.h"
#include "labels/draft.h"

static vf_status expand_along(vf_draft *draft, const vf_tensor *self, vf_dims dims) {
  VF_TRY(vf_start_draft(draft, self));
  VF_TRY(vf_check_dims(dims, "dims"));
  for (int64_t i = 0; i < dims.count; i++) {
    vf_dim *dim = dims.items[i];
    VF_TRY(vf_check_sized(dim));
    if (vf_find_dim(&draft->labels, dim) != VF_NOT_FOUND)
      return vf_error(VF_ERR_DIM_BIND, "the tensor has the dim %.64s already", dim->name);
    VF_TRY(vf_draft_insert(draft, (int)i, dim->size, (vf_label){dim, NULL}));
  }
  return VF_OK;
}

vf_status vf_expand_along(vf_tensor **result, const vf_tensor *self, vf_dims dims) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  vf_draft draft;
  return vf_blame("expand", vf_finish_draft(result, &draft, expand_along(&draft, self, dims)));
}

static vf_status count_along(vf_tensor **result, vf_dim *dim, const vf_tensor *beside) {
  vf_tensor *counted, *placed;
  VF_TRY(vf_check_sized(dim));
  VF_TRY(vf_new_root(&counted, VF_INT64, vf_ints_of(&dim->size, 1), NULL));
  int64_t *values = vf_data(counted);
  for (int64_t i = 0; i < dim->size; i++) values[i] = i;
  const vf_status status =
      vf_to_backend(&placed, counted, vf_backend_of(beside ? beside : counted));
  vf_release(counted);
  VF_TRY(status);
  return vf_label_result(result, placed, &(vf_labels){1, {{dim, NULL}}});
}

vf_status vf_from_dim(vf_tensor **result, vf_dim *dim, const vf_tensor *beside) {
  VF_REQUIRE(result);
  return vf_blame(__func__, count_along(result, dim, beside));
}

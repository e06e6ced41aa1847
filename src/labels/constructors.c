/* Making new tensors with names. */
#include <inttypes.h>
#include <string.h>
#include <viewfold/names.h>

#include "core/axes/axes.h"
#include "core/axes/name.h"
#include "core/error.h"
#include "labels/stored.h"

extern inline vf_named_sizes vf_named_sizes_of(const vf_named_size *items, int64_t count);

typedef vf_status constructor(vf_tensor **result, vf_dtype dtype, vf_ints sizes);

static vf_status make_named(vf_tensor **result, vf_dtype dtype, vf_named_sizes pairs,
                            constructor *make) {
  if (pairs.count < 1 || pairs.count > VF_MAX_RANK)
    return vf_error(VF_ERR_ARGUMENT,
                    "there are %" PRId64 " (name, size) pairs, but there must be 1 to %d",
                    pairs.count, VF_MAX_RANK);
  VF_TRY(vf_check_list("sizes", pairs.items, pairs.count));
  int64_t sizes[VF_MAX_RANK];
  vf_labels labels = {.rank = (int)pairs.count};
  for (int axis = 0; axis < labels.rank; axis++) {
    const char *name = pairs.items[axis].name;
    if (name) VF_TRY(vf_check_name(name, strlen(name)));
    labels.items[axis].name = name;
    sizes[axis] = pairs.items[axis].size;
  }
  vf_tensor *bare;
  VF_TRY(make(&bare, dtype, vf_ints_of(sizes, pairs.count)));
  return vf_label_result(result, bare, &labels);
}

vf_status vf_empty_named(vf_tensor **result, vf_dtype dtype, vf_named_sizes sizes) {
  VF_REQUIRE(result);
  return vf_blame(__func__, make_named(result, dtype, sizes, vf_empty));
}

vf_status vf_zeros_named(vf_tensor **result, vf_dtype dtype, vf_named_sizes sizes) {
  VF_REQUIRE(result);
  return vf_blame(__func__, make_named(result, dtype, sizes, vf_zeros));
}

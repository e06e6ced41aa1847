/* vf_coerce, which is made of a cast and a stock view. */
#include <viewfold/viewfold.h>

#include "core/dtype.h"
#include "core/error.h"

static vf_status check_options(vf_dtype from, vf_dtype to, vf_casting casting, vf_copying copy,
                               int ndmin) {
  static const char *const rules[] = {"no", "equiv", "safe", "same_kind", "unsafe"};
  VF_TRY(vf_check_dtype(to));
  if ((unsigned)casting > VF_CAST_UNSAFE || (unsigned)copy > VF_COPY_NEVER)
    return vf_error(VF_ERR_ARGUMENT,
                    "casting is %d and copy is %d, but each must be one of its enumerators",
                    (int)casting, (int)copy);
  if (ndmin < 0 || ndmin > VF_MAX_RANK)
    return vf_error(VF_ERR_ARGUMENT, "ndmin is %d, but must be in [0, %d]", ndmin, VF_MAX_RANK);
  if (!vf_can_cast(from, to, casting))
    return vf_error(VF_ERR_DTYPE, "the rule \"%s\" does not allow a cast from %s to %s",
                    rules[casting], vf_dtype_name(from), vf_dtype_name(to));
  if (from != to && copy == VF_COPY_NEVER)
    return vf_error(VF_ERR_ARGUMENT, "a cast from %s to %s needs a copy, but copy is VF_COPY_NEVER",
                    vf_dtype_name(from), vf_dtype_name(to));
  return VF_OK;
}

vf_status vf_coerce(vf_tensor **result, const vf_tensor *self, vf_dtype dtype, vf_casting casting,
                    vf_copying copy, int ndmin) {
  VF_REQUIRE(result);
  VF_REQUIRE(self);
  const vf_dtype own = vf_dtype_of(self), wanted = dtype == VF_AUTO ? own : dtype;
  VF_TRY(vf_blame(__func__, check_options(own, wanted, casting, copy, ndmin)));
  vf_tensor *made;
  VF_TRY(wanted == own && copy == VF_COPY_ALWAYS ? vf_clone(&made, self)
                                                 : vf_cast(&made, self, wanted));
  while (vf_rank(made) < ndmin) {
    vf_tensor *lower = made;
    const vf_status status = vf_unsqueeze(&made, lower, VF_AXIS(0));
    vf_release(lower);
    VF_TRY(status);
  }
  *result = made;
  return VF_OK;
}

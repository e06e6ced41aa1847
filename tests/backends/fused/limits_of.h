/* The number in a scalar, which is infinite if it was left out. */
#include <math.h>

VF_INLINE vf_vec VF_FN(limit_of)(vf_scalar x) {
  if (x.kind == VF_SCALAR_NONE) return vf_vec_of(INFINITY);
  return x.kind == VF_SCALAR_FLOAT ? vf_vec_of(x.real) : vf_vec_of(x.integer);
}

/* Where a quantile lies, for its kernel and for that of its gradient. */
#ifndef VF_OPS_ORDERING_QUANTILE_H
#define VF_OPS_ORDERING_QUANTILE_H

#include <viewfold/ordering_kernels.h>

/* A place among sorted elements: `fraction` of the way from `rank` to the next. */
typedef struct vf_sorted_position {
  int64_t rank;
  double fraction;
} vf_sorted_position;

/* nanquantile has the same choices as quantile. */
static inline vf_sorted_position vf_locate_quantile(int64_t count, double q,
                                                    int64_t interpolation) {
  const double exact = q * (double)(count - 1);
  const int64_t rank = (int64_t)exact;
  const double fraction = exact - (double)rank;
  switch (interpolation) {
  case VF_QUANTILE_INTERPOLATION_LOWER: return (vf_sorted_position){rank, 0};
  case VF_QUANTILE_INTERPOLATION_HIGHER: return (vf_sorted_position){rank + (fraction > 0), 0};
  case VF_QUANTILE_INTERPOLATION_NEAREST:
    return (vf_sorted_position){rank + (fraction == 0.5 ? rank % 2 : fraction > 0.5), 0};
  case VF_QUANTILE_INTERPOLATION_MIDPOINT:
    return (vf_sorted_position){rank, fraction > 0 ? 0.5 : 0};
  default: return (vf_sorted_position){rank, fraction};
  }
}

#endif

#include "limits_of.h"

VF_INLINE vf_vec VF_FN(clip)(vf_vec x, vf_context c) {
  const vf_vec limit = VF_FN(limit_of)(c.limit), lowered = vf_vec_min(x, limit);
  return (c.side == FUSED_CLIP_SIDE_BOTH ? vf_vec_max(lowered, -limit) : lowered) +
         VF_FN(limit_of)(c.offset);
}

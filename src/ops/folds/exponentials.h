/* logcumsumexp, without overflow.
 * The sum of the exponentials is held as total * e^peak, where peak is the largest element. */
#include <float.h>

typedef struct {
  vf_vec peak, total;
} vf_state;

VF_INLINE vf_vec VF_FN(largest_finite)(void) {
  return vf_vec_of(sizeof(vf_number) == sizeof(float) ? FLT_MAX : DBL_MAX);
}

/* The peak starts finite, or its difference from an element of -inf would be NaN. */
VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
  s->peak = -VF_FN(largest_finite)();
}

/* A NaN reaches the total through `low`. Two peaks of +inf would also give one, so `low` is kept
 * finite. */
VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_vec high = vf_vec_max(other->peak, s->peak), low = vf_vec_min(s->peak, other->peak);
  const vf_vec scale = vf_vec_exp_nonpositive(vf_vec_min(VF_FN(largest_finite)(), low) - high);
  s->total = vf_vec_select(other->peak > s->peak, s->total * scale + other->total,
                           other->total * scale + s->total);
  s->peak = high;
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  const vf_state element = {x, vf_vec_of(1)};
  VF_FN(merge)(s, &element, c);
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->peak + vf_vec_log(s->total);
}

/* max, argmax and cummax, and the same for min.
 * Defines: LARGEST; LAST, if the last of equal elements wins; VALUES, if they are returned. */

typedef struct {
  vf_vec value;
  vf_ivec index;
} vf_state;

/* Whether `a` is at least as extreme as `b`. NaN is the most extreme. */
VF_INLINE vf_ivec VF_FN(matches)(vf_vec a, vf_vec b) {
  return (LARGEST ? a >= b : a <= b) | vf_vec_is_nan(a);
}

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
  *s = (vf_state){first, c.index};
}

VF_INLINE void VF_FN(keep_or_take)(vf_state *s, vf_ivec keep, vf_vec value, vf_ivec index) {
  *s = (vf_state){vf_vec_select(keep, s->value, value), vf_ivec_select(keep, s->index, index)};
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  const vf_ivec keep = LAST ? VF_FN(matches)(x, s->value) == 0 : VF_FN(matches)(s->value, x);
  VF_FN(keep_or_take)(s, keep, x, c.index);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_ivec wins_tie = LAST ? s->index > other->index : s->index < other->index;
  const vf_ivec ahead = VF_FN(matches)(other->value, s->value) == 0;
  const vf_ivec keep = ahead | (VF_FN(matches)(s->value, other->value) & wins_tie);
  VF_FN(keep_or_take)(s, keep, other->value, other->index);
}

#if VALUES
VF_INLINE void VF_FN(finish)(vf_vec *values, vf_ivec *indices, const vf_state *s, vf_context c) {
  *values = s->value;
  *indices = s->index;
}
#else
VF_INLINE void VF_FN(finish)(vf_ivec *indices, const vf_state *s, vf_context c) {
  *indices = s->index;
}
#endif

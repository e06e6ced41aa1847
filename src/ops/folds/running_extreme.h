/* cummax and cummin. The last of equal elements wins. Defines: LARGEST. */

typedef struct {
  vf_vec value;
  vf_ivec index;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
  s->value = first;
  s->index = c.index;
}

/* `other` has the later elements. NaN is the most extreme. */
VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_vec x = other->value;
  const vf_ivec takes = (LARGEST ? x >= s->value : x <= s->value) | vf_vec_is_nan(x);
  s->value = vf_vec_select(takes, x, s->value);
  s->index = vf_ivec_select(takes, other->index, s->index);
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  const vf_state element = {x, c.index};
  VF_FN(merge)(s, &element, c);
}

VF_INLINE void VF_FN(finish)(vf_vec *values, vf_ivec *indices, const vf_state *s, vf_context c) {
  *values = s->value;
  *indices = s->index;
}

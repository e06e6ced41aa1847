typedef struct {
  vf_vec level;
  vf_ivec index;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
  s->level = vf_vec_of(LARGEST ? -INFINITY : INFINITY);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_ivec better =
      vf_ivec_from_mask(LARGEST ? other->level > s->level : other->level < s->level);
  const vf_ivec earlier = vf_ivec_from_mask((other->level == s->level) & (other->index < s->index));
  s->index = vf_ivec_select((better | earlier) != 0, other->index, s->index);
  s->level = vf_vec_select(better != 0, other->level, s->level);
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  const vf_state one = {vf_vec_abs(x), c.index};
  VF_FN(merge)(s, &one, c);
}

VF_INLINE void VF_FN(finish)(vf_vec *values, vf_ivec *indices, const vf_state *s, vf_context c) {
  *values = s->level;
  *indices = s->index;
}

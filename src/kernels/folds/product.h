/* prod and cumprod. */

typedef struct {
  vf_vec product;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->product = vf_vec_of(1); }

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) { s->product *= x; }

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->product *= other->product;
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->product;
}

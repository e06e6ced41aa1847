/* cumsum. */

typedef struct {
  vf_vec total;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->total = vf_vec_of(0); }
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  s->total = vf_vec_add(s->total, x);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->total = vf_vec_add(s->total, other->total);
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->total;
}

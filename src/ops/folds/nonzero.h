/* count_nonzero, any and all. Defines: ALL. A bool result is true where it is not 0. */

typedef struct {
  vf_ivec count;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->count = vf_ivec_of(0); }

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  s->count += vf_ivec_from_mask(x != 0);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->count += other->count;
}

VF_INLINE void VF_FN(finish)(vf_ivec *result, const vf_state *s, vf_context c) {
  *result = ALL ? s->count == vf_ivec_of(c.n) : s->count;
}

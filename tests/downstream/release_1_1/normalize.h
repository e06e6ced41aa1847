typedef struct {
  vf_vec squares;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->squares = vf_vec_of(0); }
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) { s->squares += x * x; }

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->squares += other->squares;
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_vec x, vf_context c) {
  *result = x / vf_vec_sqrt(s->squares);
}

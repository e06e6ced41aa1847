/* The folds of operands.lua, which differ in the term that they add. */
typedef struct {
  vf_vec total;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->total = vf_vec_of(0); }

#if defined(PRODUCTS)
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_vec w, vf_context c) { s->total += x * w; }
#elif defined(MATCHES)
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_vec labels, vf_context c) {
  s->total += vf_vec_select(x == labels, vf_vec_of(1), vf_vec_of(0));
}
#elif defined(MAGNITUDES)
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) { s->total += vf_vec_abs(x); }
#elif defined(TALLIES)
/* The total is the lane's length only if `seen` is right at each state's last step. */
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_vec p, vf_vec q, vf_vec r, vf_vec t, vf_vec u,
                           vf_vec v, vf_vec w, vf_context c) {
  s->total = vf_vec_of(c.seen + 1);
}
#else
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) { s->total += x; }
#endif

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->total += other->total;
}

#ifdef POSITIONS
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_vec x, vf_context c) {
  *result = vf_vec_from_ivec(c.index);
}
#else
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->total;
}
#endif

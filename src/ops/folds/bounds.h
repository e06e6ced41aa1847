/* amin, amax and aminmax. Defines: LOWER, UPPER. */

typedef struct {
#if LOWER
  vf_vec lower;
#endif
#if UPPER
  vf_vec upper;
#endif
} vf_state;

VF_INLINE vf_vec VF_FN(nan_or_zero)(vf_vec x) {
  return vf_vec_select(vf_vec_is_nan(x), x, vf_vec_of(0));
}

/* vf_vec_min and vf_vec_max keep a bound that is NaN already, and the subtraction brings in a new
 * one. */
VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
#if LOWER
  s->lower = vf_vec_min(other->lower, s->lower) - VF_FN(nan_or_zero)(other->lower);
#endif
#if UPPER
  s->upper = vf_vec_max(other->upper, s->upper) - VF_FN(nan_or_zero)(other->upper);
#endif
}

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
#if LOWER
  s->lower = first;
#endif
#if UPPER
  s->upper = first;
#endif
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  vf_state alone;
  VF_FN(init)(&alone, x, c);
  VF_FN(merge)(s, &alone, c);
}

#if LOWER && UPPER
VF_INLINE void VF_FN(finish)(vf_vec *min, vf_vec *max, const vf_state *s, vf_context c) {
  *min = s->lower;
  *max = s->upper;
}
#elif LOWER
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->lower;
}
#else
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->upper;
}
#endif

/* sum, mean, their NaN-skipping forms, and cumsum. Defines: SKIP_NAN, AVERAGE. */

typedef struct {
  vf_vec total;
#if SKIP_NAN && AVERAGE
  vf_ivec count;
#endif
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->total = vf_vec_of(0); }

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
#if SKIP_NAN
  const vf_ivec present = vf_vec_is_nan(x) == 0;
  x = vf_vec_select(present, x, vf_vec_of(0));
#endif
#if SKIP_NAN && AVERAGE
  s->count += vf_ivec_from_mask(present);
#endif
  s->total += x;
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->total += other->total;
#if SKIP_NAN && AVERAGE
  s->count += other->count;
#endif
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
#if SKIP_NAN && AVERAGE
  *result = s->total / vf_vec_from_ivec(s->count);
#elif AVERAGE
  *result = s->total / vf_vec_of(c.n);
#else
  *result = s->total;
#endif
}

/* logsumexp, logcumsumexp and softmax, in one pass and without overflow. Defines: SOFTMAX.
 * The sum of the exponentials is held as total * e^peak, where peak is the largest element. */

typedef struct {
  vf_vec peak, total;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
  s->peak = vf_vec_of(-INFINITY);
}

/* Equal infinities are no distance apart, though their difference is NaN. */
VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_vec rise = vf_vec_select(other->peak != s->peak, other->peak - s->peak, vf_vec_of(0));
  const vf_vec scale = vf_vec_exp_nonpositive(-vf_vec_abs(rise));
  s->total =
      vf_vec_select(rise > 0, s->total * scale + other->total, other->total * scale + s->total);
  s->peak = vf_vec_max(other->peak, s->peak);
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  VF_FN(merge)(s, &(vf_state){x, vf_vec_of(1)}, c);
}

#if SOFTMAX
/* An infinite peak makes the whole lane NaN. */
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_vec x, vf_context c) {
  *result = vf_vec_exp(x - s->peak) * (1 / (s->total + s->peak * 0));
}
#else
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->peak + vf_vec_log(s->total);
}
#endif

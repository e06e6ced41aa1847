/* add, sub, mul, div, neg and abs. */

/* Integers are computed unsigned, so that they wrap. */
#if VF_IS_FLOAT
#define WRAPPING(x) (x)
#else
#define WRAPPING(x) ((vf_uvec)(x))
#endif

VF_INLINE vf_vec VF_FN(add)(vf_vec x, vf_vec other, vf_context c) {
  return (vf_vec)(WRAPPING(x) + WRAPPING(other));
}

VF_INLINE vf_vec VF_FN(sub)(vf_vec x, vf_vec other, vf_context c) {
  return (vf_vec)(WRAPPING(x) - WRAPPING(other));
}

VF_INLINE vf_vec VF_FN(mul)(vf_vec x, vf_vec other, vf_context c) {
  return (vf_vec)(WRAPPING(x) * WRAPPING(other));
}

VF_INLINE vf_vec VF_FN(div)(vf_vec x, vf_vec other, vf_context c) { return x / other; }
VF_INLINE vf_vec VF_FN(neg)(vf_vec x, vf_context c) { return (vf_vec)(-WRAPPING(x)); }
VF_INLINE vf_vec VF_FN(abs)(vf_vec x, vf_context c) { return vf_vec_abs(x); }

#undef WRAPPING

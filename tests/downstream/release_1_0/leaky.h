VF_INLINE vf_vec VF_FN(leaky)(vf_vec x, vf_context c) {
  return vf_vec_select(x < 0, x * vf_vec_of(c.slope), x);
}

/* maximum, minimum and where. */

VF_INLINE vf_vec VF_FN(maximum)(vf_vec x, vf_vec other, vf_context c) {
  return vf_vec_maximum(x, other);
}

VF_INLINE vf_vec VF_FN(minimum)(vf_vec x, vf_vec other, vf_context c) {
  return vf_vec_minimum(x, other);
}

VF_INLINE vf_vec VF_FN(where)(vf_vec condition, vf_vec a, vf_vec b, vf_context c) {
  return vf_vec_select(condition != 0, a, b);
}

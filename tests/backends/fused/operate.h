/* One of the operations that only formulas have. The parameter `which` is 0 to 11. */
VF_INLINE vf_vec VF_FN(operate)(vf_vec a, vf_vec b, vf_context c) {
  const vf_ivec i = vf_vec_to_integer(a), j = vf_vec_to_integer(b);
  switch (c.which) {
  case 0: return vf_vec_floordiv(a, b);
  case 1: return vf_vec_mod(a, b);
  case 2: return vf_vec_add(vf_vec_trunc(a), vf_vec_from_ivec(vf_ivec_from_mask(vf_vec_is_inf(b))));
  case 3: return vf_vec_from_ivec(vf_ivec_bxor(vf_ivec_floordiv(i, j), vf_ivec_shr(i, j)));
#if VF_IS_FLOAT
  case 4: return vf_vec_atan2(a, b);
  case 5: return vf_vec_exp2(a);
  case 6: return vf_vec_log2(a);
  case 7: return vf_vec_erfc(a);
  case 8: return vf_vec_tan(a);
  case 9: return vf_vec_lgamma(a);
  case 10: return vf_vec_digamma(a);
  default: return vf_vec_trigamma(a);
#else
  case 4: return vf_vec_band(a, b);
  case 5: return vf_vec_bor(a, b);
  case 6: return vf_vec_bxor(a, b);
  case 7: return vf_vec_bnot(a);
  case 8: return vf_vec_shl(a, b);
  case 9: return vf_vec_shr(a, b);
  case 10: return vf_vec_from_ivec(vf_ivec_mod(i, j));
  default: return vf_vec_from_ivec(vf_ivec_shl(i, j));
#endif
  }
}

/* The pointwise op of operands.lua. */
VF_INLINE void VF_FN(modf)(vf_vec *fraction, vf_ivec *whole, vf_vec x, vf_vec factor,
                           vf_context c) {
  const vf_vec product = x * factor;
  *fraction = product - vf_vec_trunc(product);
  *whole = vf_ivec_from_vec(product);
}

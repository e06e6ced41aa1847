/* pow. */

VF_INLINE bool VF_FN(is_everywhere)(vf_vec x, vf_number value) {
  const vf_ivec differs = x != value, nowhere = vf_ivec_of(0);
  return memcmp(&differs, &nowhere, sizeof differs) == 0;
}

#if VF_IS_FLOAT
/* A square is the same on both ways, so no result depends on its neighbours in the vector. */
VF_INLINE vf_vec VF_FN(pow)(vf_vec x, vf_vec other, vf_context c) {
  vf_vec power = x * x;
  if (VF_FN(is_everywhere)(other, 2)) return power;
  for (int i = 0; i < VF_WIDTH; i++) {
    const vf_number base = VF_LANE(x, i), exponent = VF_LANE(other, i);
    if (exponent != 2)
      VF_LANE(power, i) = _Generic(base, float : powf, double : pow)(base, exponent);
  }
  return power;
}
#else
/* By repeated squaring. Only 1 and -1 have negative powers that are not 0, and for those the lowest
 * bit of the exponent decides. */
VF_INLINE vf_vec VF_FN(pow)(vf_vec x, vf_vec other, vf_context c) {
  const vf_ivec negative = other < vf_vec_of(0);
  const vf_vec one = vf_vec_of(1);
  vf_vec power = vf_vec_select(negative & (vf_vec_abs(x) != 1), vf_vec_of(0), one);
  vf_vec bits = vf_vec_select(negative, other & 1, other);
  for (; !VF_FN(is_everywhere)(bits, 0); bits >>= 1) {
    power = (vf_vec)((vf_uvec)power * (vf_uvec)vf_vec_select((bits & 1) != 0, x, one));
    x = (vf_vec)((vf_uvec)x * (vf_uvec)x);
  }
  return power;
}
#endif

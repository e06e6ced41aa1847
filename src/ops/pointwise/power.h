/* pow. */

VF_INLINE bool VF_FN(is_everywhere)(vf_vec x, vf_number value) {
  const vf_ivec differs = x != value;
  uint64_t words[(sizeof differs + 7) / 8] = {0}, any = 0;
  memcpy(words, &differs, sizeof differs);
  for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) any |= words[i];
  return any == 0;
}

#if VF_IS_FLOAT
/* The usual exponents need no logarithm. Unlike sqrt, pow takes -0 to 0 and -inf to inf. */
VF_INLINE bool VF_FN(closed_form)(vf_vec *power, vf_vec x, vf_number exponent) {
  if (exponent == 2 || exponent == 3) {
    *power = exponent == 2 ? x * x : x * x * x;
  } else if (exponent == -1 || exponent == -2) {
    *power = exponent == -1 ? 1 / x : (1 / x) * (1 / x);
  } else if (exponent == 0.5 || exponent == -0.5) {
    const vf_vec root = vf_vec_sqrt(vf_vec_select((x == 0) | (x == -INFINITY), vf_vec_abs(x), x));
    *power = exponent > 0 ? root : 1 / root;
  } else {
    return false;
  }
  return true;
}

/* A lane takes the closed form on both ways, so no result depends on its neighbours. */
VF_INLINE vf_vec VF_FN(pow)(vf_vec x, vf_vec other, vf_context c) {
  vf_vec power;
  const vf_number first = VF_LANE(other, 0);
  if (VF_FN(is_everywhere)(other, first) && VF_FN(closed_form)(&power, x, first)) return power;
  vf_number lanes[VF_WIDTH];
  for (int i = 0; i < VF_WIDTH; i++) {
    const vf_number base = VF_LANE(x, i), exponent = VF_LANE(other, i);
    const bool closed = VF_FN(closed_form)(&power, vf_vec_of(base), exponent);
    lanes[i] = closed ? VF_LANE(power, 0)
                      : _Generic(base, float
                                 : powf, double
                                 : pow)(base, exponent);
  }
  memcpy(&power, lanes, sizeof power);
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

/* Part of vector_math.h: logarithms. Each splits its argument into 2^k (1 + f), where k is a whole
 * number and 1 + f lies between sqrt(1/2) and sqrt(2). */

/* k for a positive normal number, in the place of the exponent's bits. Subtracting it from the bits
 * of a number divides that number by 2^k. */
VF_INLINE vf_uvec VF_VEC(log_exponent)(vf_vec x) {
  const vf_uvec above_root = (vf_uvec)x - (vf_uvec)vf_vec_of(0.7071067811865476);
  return above_root & (vf_uvec)vf_vec_of(-INFINITY);
}

/* That k as a number. It goes through the low bits of a large number, since few instruction sets
 * convert 64-bit integers. */
VF_INLINE vf_vec VF_VEC(log_exponent_value)(vf_uvec exponent) {
  const vf_vec large = vf_vec_of((int64_t)1 << VF_MANTISSA);
  const vf_uvec biased = (exponent + (vf_uvec)vf_vec_of(1)) >> VF_MANTISSA;
  return (vf_vec)(biased | (vf_uvec)large) - (large + VF_BIAS);
}

/* k ln 2 + log(1 + f). With s = f / (2 + f), log(1 + f) = 2 atanh s = f - s (f - tail), where the
 * tail is the rest of that series: 2 s^2 / 3 + 2 s^4 / 5 + ... */
VF_INLINE vf_vec VF_VEC(log_reduced)(vf_vec k, vf_vec f) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {0.66666776F, 0.39977577F, 0.29871124F};
#else
  static const vf_number terms[] = {0.6666666666666734,  0.39999999999416286, 0.28571428742175,
                                    0.22222198583444008, 0.1818356431076673,  0.15314038865851623,
                                    0.1479618004298614};
#endif
  const vf_vec s = f / (f + 2), square = s * s;
  const vf_vec series = VF_HORNER(square, terms);
  const vf_vec small = vf_vec_fma(s, vf_vec_fma(square, series, -f), k * vf_vec_of(VF_LN2_LOW));
  return vf_vec_fma(k, vf_vec_of(VF_LN2_HIGH), f + small);
}

/* Corrects a logarithm of x where x is not a positive finite number. */
VF_INLINE vf_vec VF_VEC(log_limits)(vf_vec logarithm, vf_vec x) {
  const vf_vec infinity = vf_vec_of(INFINITY);
  const vf_vec limit = vf_vec_select(x == 0, -infinity, vf_vec_select(x < 0, vf_vec_of(NAN), x));
  return vf_vec_select((x > 0) & (x < infinity), logarithm, limit);
}

/* Returns k and sets *f. Small arguments are scaled up, which makes the subnormal ones normal. */
VF_INLINE vf_vec VF_VEC(log_split)(vf_vec *f, vf_vec x) {
  const vf_ivec small = vf_vec_abs(x) < 1;
  const vf_vec normal =
      x * vf_vec_select(small, vf_vec_of((int64_t)1 << VF_MANTISSA), vf_vec_of(1));
  const vf_uvec exponent = VF_VEC(log_exponent)(normal);
  *f = (vf_vec)((vf_uvec)normal - exponent) - 1;
  return VF_VEC(log_exponent_value)(exponent) -
         vf_vec_select(small, vf_vec_of(VF_MANTISSA), vf_vec_of(0));
}

VF_INLINE vf_vec vf_vec_log(vf_vec x) {
  vf_vec f;
  const vf_vec k = VF_VEC(log_split)(&f, x);
  return VF_VEC(log_limits)(VF_VEC(log_reduced)(k, f), x);
}

VF_INLINE vf_vec vf_vec_log2(vf_vec x) {
  vf_vec f;
  const vf_vec k = VF_VEC(log_split)(&f, x), natural = VF_VEC(log_reduced)(vf_vec_of(0), f);
  return VF_VEC(log_limits)(vf_vec_fma(natural, vf_vec_of(1 / VF_LN2), k), x);
}

/* The rounded 1 + x only chooses k. Then f = x / 2^k + (1 / 2^k - 1) keeps the low bits of x. */
VF_INLINE vf_vec vf_vec_log1p(vf_vec x) {
  const vf_ivec tiny = vf_vec_abs(x) < vf_vec_of(VF_NUMBER_BYTES == 4 ? 0x1p-25 : 0x1p-54);
  /* Adding 1 to the largest number would overflow when rounding upwards. */
  const vf_vec one = vf_vec_select(x < vf_vec_of(0x1p60), vf_vec_of(1), vf_vec_of(0)),
               sum = x + one;
  const vf_uvec exponent = VF_VEC(log_exponent)(sum);
  const vf_vec inverse = vf_vec_select(one > 0, (vf_vec)((vf_uvec)one - exponent), one);
  const vf_vec f = (vf_vec)((vf_uvec)x - exponent) + (inverse - 1);
  const vf_vec logarithm = VF_VEC(log_reduced)(VF_VEC(log_exponent_value)(exponent),
                                               vf_vec_select(tiny, vf_vec_of(0), f));
  return vf_vec_select(tiny, x, VF_VEC(log_limits)(logarithm, sum));
}

/* Part of vector_math.h: exp, and the functions that are built on it. Each splits e^x into 2^k e^r,
 * where k is a whole number and |r| <= ln 2 / 2. */

/* Returns k, which is x / ln 2 rounded, and sets *scale to 2^(k + offset). One step below the
 * normal numbers that scale is 0, and one step above them it is infinite.
 *
 * Adding a large constant leaves x / ln 2 + 1/2 in the low bits of the sum, as a fixed-point
 * number. Masking off its fraction then rounds in the same way whatever the rounding mode. */
VF_INLINE vf_vec VF_VEC(exp_split)(vf_vec *scale, vf_vec x, int offset) {
  const int fraction_bits = 10;
  const vf_number large =
      (vf_number)(((int64_t)3 << (VF_MANTISSA - 1 - fraction_bits)) + VF_BIAS + offset);
  const vf_vec sum =
      vf_vec_fma(VF_VEC(safe_factor)(x), vf_vec_of(1 / VF_LN2), vf_vec_of(large + 0.5));
  const vf_uvec whole = (vf_uvec)sum & (vf_uvec)vf_ivec_of(-(1 << fraction_bits));
  *scale = (vf_vec)(whole << (VF_MANTISSA - fraction_bits));
  return (vf_vec)whole - large;
}

/* r = x - k ln 2 */
VF_INLINE vf_vec VF_VEC(exp_remainder)(vf_vec x, vf_vec k) {
  return vf_vec_fma(k, vf_vec_of(-VF_LN2_LOW), vf_vec_fma(k, vf_vec_of(-VF_LN2_HIGH), x));
}

/* (e^r - 1 - r) / r^2 */
VF_INLINE vf_vec VF_VEC(exp_tail)(vf_vec r) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {0.49999997F, 0.16666546F, 0.041667346F, 0.008366362F,
                                    0.0013878525F};
#else
  static const vf_number terms[] = {
      0.5000000000000006,     0.16666666666666619,    0.0416666666665723,    0.008333333333362248,
      0.0013888888933050803,  0.00019841269797381869, 2.480150343386637e-05, 2.75573198629865e-06,
      2.7626794565852246e-07, 2.5087269896335153e-08};
#endif
  return VF_POLYNOMIAL(r, terms);
}

/* e^r */
VF_INLINE vf_vec VF_VEC(exp_reduced)(vf_vec r) {
  return vf_vec_fma(VF_VEC(safe_product)(r, r), VF_VEC(exp_tail)(r), r) + 1;
}

/* e^r - 1, with a small relative error even for a tiny r. */
VF_INLINE vf_vec VF_VEC(expm1_reduced)(vf_vec r) {
  return vf_vec_fma(VF_VEC(safe_product)(r, VF_VEC(exp_tail)(r)), r, r);
}

/* Multiplying by 2^VF_HEADROOM makes every subnormal number normal. */
#define VF_HEADROOM (8 * VF_NUMBER_BYTES)
#define VF_TWO_TO_HEADROOM (VF_NUMBER_BYTES == 4 ? 0x1p32 : 0x1p64)

/* e^r 2^k, where `both` is exp_split's scale for the offset VF_BIAS, and x has the sign of k.
 *
 * 2^k is applied as two factors, each a normal number, so that the result overflows and underflows
 * as it should. At the lowest k, -(VF_BIAS + VF_HEADROOM), the first factor is 0, which costs no
 * flag and no slow path. */
VF_INLINE vf_vec VF_VEC(exp_scaled)(vf_vec r, vf_vec both, vf_vec x) {
  const vf_vec second =
      vf_vec_select(x < 0, vf_vec_of(1 / VF_TWO_TO_HEADROOM), vf_vec_of(VF_TWO_TO_HEADROOM));
  const vf_vec first = (vf_vec)((vf_uvec)both - (vf_uvec)second);
  /* The maximum lets an infinite or NaN x through. */
  return VF_VEC(exp_reduced)(r) * first * vf_vec_max(second, x);
}

VF_INLINE vf_vec vf_vec_exp(vf_vec x) {
  const vf_vec bound = vf_vec_of((VF_BIAS + VF_HEADROOM) * VF_LN2);
  const vf_vec bounded = vf_vec_min(vf_vec_max(x, -bound), bound);
  vf_vec both;
  const vf_vec k = VF_VEC(exp_split)(&both, bounded, VF_BIAS);
  return VF_VEC(exp_scaled)(VF_VEC(exp_remainder)(bounded, k), both, x);
}

VF_INLINE vf_vec vf_vec_exp2(vf_vec x) {
  const vf_vec bound = vf_vec_of(VF_BIAS + VF_HEADROOM), ln2 = vf_vec_of(VF_LN2);
  const vf_vec bounded = VF_VEC(unless_negligible)(vf_vec_min(vf_vec_max(x, -bound), bound));
  vf_vec both;
  const vf_vec k = VF_VEC(exp_split)(&both, bounded * ln2, VF_BIAS);
  return VF_VEC(exp_scaled)((bounded - k) * ln2, both, x);
}

/* For a = |x| and u = a / (a + 4), erfc a = e^(-a^2) (1 + u P(2u - 1)) / (1 + 2a). The square of
 * a's upper half is exact, and the rest of a^2 joins the remainder. At the larger bound the result
 * is 0. The smaller one keeps erfc(-a) = 2 - erfc a from underflowing. */
VF_INLINE vf_vec vf_vec_erfc(vf_vec x) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {0.465990275F,  -0.745232344F, 0.775986671F, -0.639802814F,
                                    0.437824368F,  -0.250148177F, 0.116910331F, -0.0441705734F,
                                    0.0121484036F, 0.00172704447F};
#else
  static const vf_number terms[] = {
      0.465990237251105,       -0.7452324709322304,     0.775991775137472,
      -0.6397976666280234,     0.437719534555365,       -0.2502538645611683,
      0.11759313293689551,     -0.043258101819041196,   0.01086263371395981,
      -0.0007986941521169721,  -0.0007168526069391069,  0.0003183413639874262,
      -1.7096619202129512e-05, -3.1709026217948545e-05, 9.258946817094994e-06,
      2.1754270856458214e-06,  -1.572230924358816e-06,  -9.629002517560876e-08,
      2.2163239279909284e-07,  7.731527939047246e-09,   -2.3447727649439627e-08,
      -3.462502277401908e-09};
#endif
  const vf_vec bound =
      vf_vec_select(x < 0, vf_vec_of(6), vf_vec_of(VF_NUMBER_BYTES == 4 ? 10.498 : 27.449));
  const vf_vec a = VF_VEC(unless_negligible)(vf_vec_min(bound, vf_vec_abs(x))), u = a / (a + 4);
  const vf_vec upper = (vf_vec)((vf_ivec)a & vf_ivec_of(-(1 << (VF_MANTISSA / 2 + 1))));
  vf_vec both;
  const vf_vec k = VF_VEC(exp_split)(&both, -a * a, VF_BIAS);
  const vf_vec r = vf_vec_fma(upper - a, upper + a, VF_VEC(exp_remainder)(-upper * upper, k));
  const vf_vec factor = vf_vec_fma(u, VF_POLYNOMIAL(u + u - 1, terms), vf_vec_of(1)) / (a + a + 1);
  const vf_vec of_abs = VF_VEC(exp_scaled)(r, both, vf_vec_of(-1)) * factor;
  return vf_vec_select(x < 0, 2 - of_abs, of_abs);
}

/* 2^f for |f| <= 1/2 */
VF_INLINE vf_vec VF_VEC(exp2_reduced)(vf_vec f) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {
      1, 0.693147F, 0.24022242F, 0.055507336F, 0.009671513F, 0.0013264724F};
#else
  static const vf_number terms[] = {1,
                                    0.6931471805599493,
                                    0.24022650695909137,
                                    0.055504108664475006,
                                    0.009618129107964902,
                                    0.0013333558226945599,
                                    0.00015403530021608912,
                                    1.5252658727115382e-05,
                                    1.3215638088841834e-06,
                                    1.0208463848747936e-07,
                                    7.041119756144528e-09};
#endif
  return VF_HORNER(f, terms);
}

/* This saves steps by using a rounded 1 / ln 2, which costs as much accuracy as rounding x does. */
VF_INLINE vf_vec vf_vec_exp_nonpositive(vf_vec x) {
#if VF_X86 && VF_ISA_BYTES == 64
  const vf_vec power = x * vf_vec_of(1 / VF_LN2), f = VF_NATIVE(reduce, power, 0);
  const vf_ivec vanishes = power < 1 - VF_BIAS;
  return VF_NATIVE(scalef, vf_vec_select(vanishes, vf_vec_of(0), VF_VEC(exp2_reduced)(f)),
                   power - f);
#else
  const vf_vec bounded = vf_vec_max(vf_vec_of(-VF_BIAS * VF_LN2), x);
  vf_vec scale;
  const vf_vec k = VF_VEC(exp_split)(&scale, bounded, 0);
  const vf_vec f = vf_vec_fma(VF_VEC(safe_factor)(bounded), vf_vec_of(1 / VF_LN2), -k);
  return VF_VEC(exp2_reduced)(f) * scale;
#endif
}

/* 2^k (e^r - 1) + (2^k - 1). The largest k is too large for a scale, so large results are computed
 * at half their size. */
VF_INLINE vf_vec vf_vec_expm1(vf_vec x) {
  const vf_vec low = vf_vec_of(-(VF_MANTISSA + 3) * VF_LN2),
               high = vf_vec_of((VF_BIAS + 1.25) * VF_LN2);
  const vf_ivec infinite = x == vf_vec_of(INFINITY);
  const vf_vec bounded =
      vf_vec_select(infinite, vf_vec_of(0), vf_vec_min(high, vf_vec_max(low, x)));
  vf_vec half_scale;
  const vf_vec k = VF_VEC(exp_split)(&half_scale, bounded, -1);
  const vf_vec reduced = VF_VEC(expm1_reduced)(VF_VEC(exp_remainder)(bounded, k));
  const vf_ivec unscaled = k == 0;
  const vf_vec half = vf_vec_fma(vf_vec_select(unscaled, vf_vec_of(0), reduced), half_scale,
                                 half_scale - vf_vec_of(0.5));
  const vf_vec result = vf_vec_select(unscaled, VF_VEC(copy_sign)(reduced, x), half + half);
  return vf_vec_select(infinite, x, result);
}

/* 1 / (1 + e^-x), with both sides divided by 2^VF_HEADROOM so that e^-x cannot overflow. At the
 * lower bound the scale is infinite, and the result 0. */
VF_INLINE vf_vec vf_vec_sigmoid(vf_vec x) {
  const vf_vec low = vf_vec_of(-(VF_BIAS + VF_HEADROOM + 1) * VF_LN2), high = vf_vec_of(40);
  const vf_vec power = -vf_vec_min(high, vf_vec_max(low, x)),
               one = vf_vec_of(1 / VF_TWO_TO_HEADROOM);
  vf_vec scale;
  const vf_vec k = VF_VEC(exp_split)(&scale, power, -VF_HEADROOM);
  return one / vf_vec_fma(VF_VEC(exp_reduced)(VF_VEC(exp_remainder)(power, k)), scale, one);
}

#undef VF_HEADROOM
#undef VF_TWO_TO_HEADROOM

/* For a = |x|, tanh a is a + a^3 P(a^2) near 0, and 1 - 2 / (e^2a + 1) elsewhere. */
VF_INLINE vf_vec vf_vec_tanh(vf_vec x) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {-0.333333F,   0.13332242F,    -0.0538536F,
                                    0.021306546F, -0.0074142166F, 0.0015870739F};
#else
  static const vf_number terms[] = {
      -0.3333333333333305,     0.13333333333297817,  -0.0539682539527641,     0.02186948819512855,
      -0.008863231087243977,   0.003592090686443506, -0.001455621015242319,   0.0005891733328195982,
      -0.00023669418991557588, 9.19476469400577e-05, -3.2061928279060936e-05, 8.551761668789109e-06,
      -1.2341988699751602e-06};
#endif
  const vf_vec a = vf_vec_min(vf_vec_of(VF_NUMBER_BYTES == 4 ? 10 : 20), vf_vec_abs(x));
  const vf_vec square = VF_VEC(safe_product)(a, a);
  const vf_vec near = vf_vec_fma(square * VF_POLYNOMIAL(square, terms), a, a);
  vf_vec scale;
  const vf_vec k = VF_VEC(exp_split)(&scale, a + a, 0);
  const vf_vec reduced = VF_VEC(exp_reduced)(VF_VEC(exp_remainder)(a + a, k));
  const vf_vec far = 1 - 2 / vf_vec_fma(reduced, scale, vf_vec_of(1));
  return VF_VEC(copy_sign)(vf_vec_select(a < vf_vec_of(0.8), near, far), x);
}

/* For a = |x|, erf a = 1 - e^-g, where g = -log erfc a = a + a P(a). That one form serves the whole
 * range, since P need only be accurate where erfc is not small. */
VF_INLINE vf_vec vf_vec_erf(vf_vec x) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {0.12837917F,    0.63661957F,    0.1027763F,
                                    -0.019147785F,  -0.0001696013F, 0.001675794F,
                                    -0.0006374359F, 0.00011888312F, -9.390483e-06F};
#else
  static const vf_number terms[] = {
      0.12837916709551256,     0.6366197723675898,      0.10277260330135721,
      -0.019128446993797482,   -0.0002091948472064986,  0.0016962076290702704,
      -0.0005901322611333868,  2.5903998774403415e-05,  6.442157081217713e-05,
      -2.957749439518582e-05,  3.1720141826762896e-06,  3.130617225265554e-06,
      -2.0353408550484226e-06, 5.694817347404396e-07,   -1.1141315954907599e-08,
      -6.59536998338668e-08,   3.465169618778046e-08,   -1.0788989763897844e-08,
      2.3632678326121523e-09,  -3.7642178248567686e-10, 4.3048010634906774e-11,
      -3.365864388921516e-12,  1.615143502178112e-13,   -3.591655698392204e-15};
#endif
  const vf_vec a = vf_vec_min(vf_vec_of(VF_NUMBER_BYTES == 4 ? 4 : 6), vf_vec_abs(x));
  const vf_vec power = vf_vec_fma(-a, VF_POLYNOMIAL(a, terms), -a);
  vf_vec scale;
  const vf_vec k = VF_VEC(exp_split)(&scale, power, 0);
  /* The error of a rounded ln 2 grows with k, but its weight 2^k shrinks faster. */
  const vf_vec reduced = VF_VEC(expm1_reduced)(vf_vec_fma(k, vf_vec_of(-VF_LN2), power));
  return VF_VEC(copy_sign)(vf_vec_fma(reduced, scale, scale - 1), x);
}

/* A quicker erf for a sum with 1, which hides any small relative error: its absolute error is below
 * three epsilons. */
VF_INLINE vf_vec vf_vec_erf_beside_one(vf_vec x) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {-1.12838376F,    -0.636537492F,   -0.103251755F,  0.0204118025F,
                                    -0.00159333623F, -0.00032087139F, 6.96049756e-05F};
  const vf_vec a = VF_VEC(safe_factor)(vf_vec_min(vf_vec_of(4), vf_vec_abs(x)));
  return VF_VEC(copy_sign)(1 - vf_vec_exp_nonpositive(a * VF_HORNER(a, terms)), x);
#else
  return vf_vec_erf(x);
#endif
}

/* Part of vector_math.h: sin, cos, tan and atan2. The first three subtract a multiple of pi / 2
 * from their argument, and take the sine or the cosine of a remainder of at most pi / 4. */

/* VF_PI_PARTS add up to pi, and a multiple of each is subtracted in turn (Cody and Waite's method).
 * Without a fused multiply-add the parts are short, so that their multiples are exact. Arguments
 * above VF_TRIG_LIMIT need more of pi than that, and go to the C library. */
#if VF_NUMBER_BYTES == 4 && VF_FUSED
#define VF_PI_PARTS 0x1.921fb6p+1F, -0x1.777a5cp-24F, -0x1.ee59dap-49F
#define VF_TRIG_LIMIT 0x1p17
#elif VF_NUMBER_BYTES == 4
#define VF_PI_PARTS 0x1.922p+1F, -0x1.2afp-17F, 0x1.0b4p-33F, 0x1.84698ap-47F
#define VF_TRIG_LIMIT 0x1p11
#elif VF_FUSED
#define VF_PI_PARTS 0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109
#define VF_TRIG_LIMIT 0x1p30
#else
#define VF_PI_PARTS 0x1.921fb544p+1, 0x1.0b4611a6p-33, 0x1.3198a2ep-68, 0x1.b839a252049c1p-103
#define VF_TRIG_LIMIT 0x1p21
#endif

/* sin(a + quarters pi / 2), for 0 <= a <= VF_TRIG_LIMIT. */
VF_INLINE vf_vec VF_VEC(shifted_sine)(vf_vec a, int quarters) {
  static const vf_number pi[] = {VF_PI_PARTS};
#if VF_NUMBER_BYTES == 4
  static const vf_number sine_terms[] = {-0.16666652F, 0.008332013F, -0.00019495434F};
  static const vf_number cosine_terms[] = {1, -0.5F, 0.04166664F, -0.0013887127F, 2.4411438e-05F};
#else
  static const vf_number sine_terms[] = {-0.16666666666666616,    0.008333333333318317,
                                         -0.00019841269826504536, 2.755731254205757e-06,
                                         -2.5050577987776304e-08, 1.5886372557065764e-10};
  static const vf_number cosine_terms[] = {1,
                                           -0.5,
                                           0.04166666666666656,
                                           -0.0013888888888867411,
                                           2.4801587285339336e-05,
                                           -2.7557313169952777e-07,
                                           2.0875564541122514e-09,
                                           -1.1351533086600557e-11};
#endif
  /* k is the integer nearest to a / (pi / 2), in any rounding mode. */
  const vf_vec k = vf_vec_trunc(
      vf_vec_fma(VF_VEC(safe_factor)(a), vf_vec_of(0.6366197723675814), vf_vec_of(0.5)));
  vf_vec r = a;
  VF_UNROLL
  for (int i = 0; i < VF_LENGTH(pi); i++) r = vf_vec_fma(k, vf_vec_of(-pi[i] / 2), r);
  const vf_vec square = VF_VEC(safe_product)(r, r);
  const vf_vec sine = vf_vec_fma(square * VF_HORNER(square, sine_terms), r, r);
  const vf_vec cosine = VF_HORNER(square, cosine_terms);
  /* The sum has the quadrant in its two lowest bits. One picks the function, the other the sign. */
  const vf_uvec quadrant = (vf_uvec)(k + vf_vec_of(((int64_t)1 << VF_MANTISSA) + quarters));
  const vf_vec value = vf_vec_select(-(vf_ivec)(quadrant & 1), cosine, sine);
  return (vf_vec)((vf_uvec)value ^ (quadrant >> 1 << (8 * VF_NUMBER_BYTES - 1)));
}

/* Replaces the results whose arguments are above the limit. */
VF_RARE vf_vec VF_VEC(trig_of_huge)(vf_number (*function)(vf_number), vf_vec x, vf_vec result) {
  const vf_ivec huge = vf_vec_abs(x) > vf_vec_of(VF_TRIG_LIMIT);
  for (int i = 0; i < VF_WIDTH; i++)
    if (huge[i]) result[i] = function(x[i]);
  return result;
}

VF_INLINE vf_vec vf_vec_sin(vf_vec x) {
  const vf_vec a = vf_vec_abs(x), limit = vf_vec_of(VF_TRIG_LIMIT);
  const vf_vec sine_of_abs = VF_VEC(shifted_sine)(vf_vec_min(limit, a), 0);
  /* The sine is odd, and x ^ a is the sign bit of x. */
  const vf_vec result = (vf_vec)((vf_uvec)sine_of_abs ^ (vf_uvec)x ^ (vf_uvec)a);
  return vf_ivec_any(a > limit) ? VF_VEC(trig_of_huge)(VF_LIBM(sin), x, result) : result;
}

/* The lower bound on `a` keeps the sine, which is computed too, from underflowing. */
VF_INLINE vf_vec vf_vec_cos(vf_vec x) {
  const vf_vec a = vf_vec_max(vf_vec_of(0x1p-60), vf_vec_abs(x)), limit = vf_vec_of(VF_TRIG_LIMIT);
  const vf_vec result = VF_VEC(shifted_sine)(vf_vec_min(limit, a), 1);
  return vf_ivec_any(a > limit) ? VF_VEC(trig_of_huge)(VF_LIBM(cos), x, result) : result;
}

VF_INLINE vf_vec vf_vec_tan(vf_vec x) {
  const vf_vec a = vf_vec_abs(x), limit = vf_vec_of(VF_TRIG_LIMIT), bounded = vf_vec_min(limit, a);
  const vf_vec of_abs = VF_VEC(shifted_sine)(bounded, 0) / VF_VEC(shifted_sine)(bounded, 1);
  const vf_vec result = (vf_vec)((vf_uvec)of_abs ^ (vf_uvec)x ^ (vf_uvec)a);
  return vf_ivec_any(a > limit) ? VF_VEC(trig_of_huge)(VF_LIBM(tan), x, result) : result;
}

/* atan t = t + t^3 P(t^2), for 0 <= t <= 1. */
VF_INLINE vf_vec VF_VEC(atan_reduced)(vf_vec t) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {-0.333331555F,  0.199938267F,  -0.14211446F,   0.10667415F,
                                    -0.0755503327F, 0.0432434827F, -0.0163865909F, 0.00292520202F};
#else
  static const vf_number terms[] = {
      -0.3333333333333307,    0.19999999999951756,    -0.14285714282588588,
      0.11111111007357741,    -0.09090907008090064,   0.07692279892479494,
      -0.06666404453981306,   0.058805300004133775,   -0.05253527686615844,
      0.047223516163431574,   -0.04219252605589436,   0.03664335435003734,
      -0.029906072268389233,  0.0219874969958225,     -0.01390299026887449,
      0.007198188368099854,   -0.0028857705748870257, 0.0008316181998356552,
      -0.0001522242162488458, 1.3231348580401385e-05};
#endif
  const vf_vec kept = VF_VEC(unless_negligible)(t), square = kept * kept;
  return vf_vec_fma(square * VF_POLYNOMIAL(square, terms), kept, t);
}

/* Finds the angle to the nearest axis. Unless that is the positive x axis, a tiny angle is lost in
 * the sum and must not underflow, so the exponents are compared before dividing. */
VF_INLINE vf_vec vf_vec_atan2(vf_vec y, vf_vec x) {
  const vf_vec across = vf_vec_abs(x), up = vf_vec_abs(y), zero = vf_vec_of(0), one = vf_vec_of(1);
  const vf_vec low = vf_vec_min(across, up), high = vf_vec_max(across, up);
  const vf_ivec steep = up > across, left = (vf_ivec)x < 0, diagonal = across == up;
  const vf_ivec lost =
      (steep | left) & ((vf_ivec)high - (vf_ivec)low > vf_ivec_of((int64_t)60 << VF_MANTISSA));
  const vf_vec ratio = vf_vec_select(lost, zero, low) / high;
  const vf_vec angle =
      VF_VEC(atan_reduced)(vf_vec_select(diagonal, vf_vec_select(up == 0, zero, one), ratio));
  const vf_vec axis = vf_vec_select(steep, vf_vec_of(1.5707963267948966),
                                    vf_vec_select(left, vf_vec_of(3.141592653589793), zero));
  const vf_vec result = VF_VEC(copy_sign)(axis + vf_vec_select(steep ^ left, -angle, angle), y);
  return VF_VEC(or_nan)(VF_VEC(or_nan)(result, x), y);
}

#undef VF_PI_PARTS
#undef VF_TRIG_LIMIT

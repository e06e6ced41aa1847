/* Part of vector_math.h: sin and cos. Each subtracts a multiple of pi / 2 from its argument, and
 * takes the sine or the cosine of a remainder of at most pi / 4. */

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

#undef VF_PI_PARTS
#undef VF_TRIG_LIMIT

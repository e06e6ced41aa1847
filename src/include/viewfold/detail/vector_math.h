/* sqrt, exp and log of <viewfold/vector.h>, for one kernel and instruction set. They are written
 * out here because a call into a library would spill every state that a loop keeps in registers,
 * and because even alone they are no slower than SLEEF's: bench/vector_math.c races the two.
 *
 * exp and log err by at most 1.5 ulp. The worst that tests/ops/pointwise/test_vector_math.c finds:
 *                                  exp    log
 *   every float32, with FMA        0.97   0.90
 *   every float32, without         1.24   0.96
 *   sampled float64, either way    1.22   0.85 */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is pasted. */
#define VF_LIBM(name, x) _Generic((x), float : name##f, double : name, long double : name##l)(x)

VF_INLINE vf_vec vf_vec_sqrt(vf_vec x) {
#ifdef VF_NATIVE
  return VF_NATIVE(sqrt, x);
#elif defined(__aarch64__) && VF_WIDTH == 4
  return vsqrtq_f32(x);
#elif defined(__aarch64__) && VF_WIDTH == 2
  return vsqrtq_f64(x);
#else
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(x, i) = VF_LIBM(sqrt, VF_LANE(x, i));
  return x;
#endif
}

#if VF_WIDTH == 1
VF_INLINE vf_vec vf_vec_exp(vf_vec x) { return VF_LIBM(exp, x); }
VF_INLINE vf_vec vf_vec_exp_nonpositive(vf_vec x) { return VF_LIBM(exp, x); }
VF_INLINE vf_vec vf_vec_log(vf_vec x) { return VF_LIBM(log, x); }
#else

/* VF_EXP_TERMS interpolates (e^r - 1 - r) / r^2 at Chebyshev nodes of |r| <= ln 2 / 2, highest
 * power first. VF_LN2_HIGH has few enough bits that its product with any exponent is exact. */
#if VF_NUMBER_BYTES == 4
#define VF_MANTISSA 23
#define VF_BIAS 127
#define VF_EXP_TERMS 0.0013926204F, 0.008363195F, 0.041666556F, 0.16666576F, 0.5F
#define VF_EXP2_TERMS 0.0013264724F, 0.009671513F, 0.055507336F, 0.24022242F, 0.693147F
#define VF_LOG_TERMS 4
#define VF_LN2_HIGH 0x1.62e4p-1F
#define VF_LN2_LOW 0x1.7f7d1cp-20F
#else
#define VF_MANTISSA 52
#define VF_BIAS 1023
#define VF_EXP_TERMS                                                                             \
  2.5100411102933063e-08, 2.7620121717391605e-07, 2.755726840614051e-06, 2.4801521225986412e-05, \
      0.00019841269863088293, 0.0013888888917258759, 0.008333333333330055, 0.04166666666662404,  \
      0.16666666666666669, 0.5000000000000001
#define VF_EXP2_TERMS                                                                           \
  7.038182556675278e-09, 1.020832316450835e-07, 1.3215653579102326e-06, 1.5252659426747047e-05, \
      0.0001540352999427386, 0.0013333558225802067, 0.009618129107983119, 0.055504108664481806, \
      0.240226506959091, 0.6931471805599492
#define VF_LOG_TERMS 10
#define VF_LN2_HIGH 0x1.62e42feep-1
#define VF_LN2_LOW 0x1.a39ef35793c76p-33
#endif
#define VF_LN2 0.6931471805599453

/* Adding this rounds to an integer, which is then the low bits of the sum. */
#define VF_ROUNDER ((double)((int64_t)3 << (VF_MANTISSA - 1)))

/* Splits e^x into 2^k e^r. It returns e^r, and leaves k + bias in the low bits of *exponent. */
VF_INLINE vf_vec VF_FN(vec_split_exp)(vf_uvec *exponent, vf_vec x, int bias) {
  const vf_number terms[] = {VF_EXP_TERMS};
  const vf_vec rounded = x * vf_vec_of(1 / VF_LN2) + vf_vec_of(VF_ROUNDER + bias);
  const vf_vec k = rounded - vf_vec_of(VF_ROUNDER + bias);
  const vf_vec r = (x - k * VF_LN2_HIGH) - k * VF_LN2_LOW;
  vf_vec sum = vf_vec_of(terms[0]);
  VF_UNROLL
  for (size_t i = 1; i < sizeof terms / sizeof terms[0]; i++) sum = sum * r + terms[i];
  *exponent = (vf_uvec)rounded;
  return (sum * r + 1) * r + 1;
}

/* 2^f for |f| <= 1/2, by the polynomial of least relative error. */
VF_INLINE vf_vec VF_FN(vec_exp2_fraction)(vf_vec f) {
  const vf_number terms[] = {VF_EXP2_TERMS};
  vf_vec sum = vf_vec_of(terms[0]);
  VF_UNROLL
  for (size_t i = 1; i < sizeof terms / sizeof terms[0]; i++) sum = sum * f + terms[i];
  return sum * f + 1;
}

/* This saves steps by rounding x / ln 2, which costs as much accuracy as rounding x does. */
VF_INLINE vf_vec vf_vec_exp_nonpositive(vf_vec x) {
#if VF_X86 && VF_ISA_BYTES == 64
  const vf_vec power = x * vf_vec_of(1 / VF_LN2), f = VF_NATIVE(reduce, power, 0);
  return VF_NATIVE(scalef, VF_FN(vec_exp2_fraction)(f), power - f);
#else
  /* At the lower bound the biased exponent is 0, which makes the scale 0. */
  const vf_vec power = vf_vec_max(vf_vec_of(-VF_BIAS * VF_LN2), x) * vf_vec_of(1 / VF_LN2);
  const vf_vec rounded = power + vf_vec_of(VF_ROUNDER + VF_BIAS);
  const vf_vec f = power - (rounded - vf_vec_of(VF_ROUNDER + VF_BIAS));
  return VF_FN(vec_exp2_fraction)(f) * (vf_vec)((vf_uvec)rounded << VF_MANTISSA);
#endif
}

/* 2^k is applied in two halves, each a normal number, so the result overflows and underflows as it
 * should. */
VF_INLINE vf_vec vf_vec_exp(vf_vec x) {
  vf_uvec exponent;
  const vf_vec bound = vf_vec_of((VF_BIAS + VF_MANTISSA + 2) * VF_LN2);
  const vf_vec bounded = vf_vec_min(bound, vf_vec_max(-bound, x));
  const vf_vec fraction = VF_FN(vec_split_exp)(&exponent, bounded, 2 * VF_BIAS);
  const vf_uvec half = exponent >> 1;
  return fraction * (vf_vec)(half << VF_MANTISSA) * (vf_vec)((exponent - half) << VF_MANTISSA);
}

/* With x = 2^k (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh s = f - s (f - tail), where the
 * tail is the rest of that series: 2 s^2 / 3 + 2 s^4 / 5 + ... */
VF_INLINE vf_vec vf_vec_log(vf_vec x) {
  const vf_uvec one = (vf_uvec)vf_vec_of(1), root_half = (vf_uvec)vf_vec_of(0.7071067811865476);
  const vf_vec scale = vf_vec_of((int64_t)1 << VF_MANTISSA);
  const vf_ivec small = x < 1;
  const vf_uvec bits = (vf_uvec)(x * vf_vec_select(small, scale, vf_vec_of(1)));
  const vf_uvec exponent = (bits + (one - root_half)) >> VF_MANTISSA;
  const vf_vec f = (vf_vec)(bits - (exponent << VF_MANTISSA) + one) - 1;
  const vf_vec bias = vf_vec_select(small, vf_vec_of(VF_BIAS + VF_MANTISSA), vf_vec_of(VF_BIAS));
  const vf_vec k = (vf_vec)(exponent | (vf_uvec)scale) - (scale + bias);

  const vf_vec s = f / (f + 2), square = s * s;
  vf_vec tail = vf_vec_of(0);
  VF_UNROLL
  for (int i = VF_LOG_TERMS; i > 0; i--) tail = (tail + vf_vec_of(2.0 / (2 * i + 1))) * square;
  const vf_vec result = k * VF_LN2_HIGH + (f - (s * (f - tail) - k * VF_LN2_LOW));

  const vf_vec infinity = vf_vec_of(INFINITY);
  const vf_vec special = vf_vec_select(x == 0, -infinity, vf_vec_select(x < 0, vf_vec_of(NAN), x));
  return vf_vec_select((x > 0) & (x < infinity), result, special);
}

#undef VF_MANTISSA
#undef VF_BIAS
#undef VF_EXP_TERMS
#undef VF_EXP2_TERMS
#undef VF_LOG_TERMS
#undef VF_LN2_HIGH
#undef VF_LN2_LOW
#undef VF_LN2
#undef VF_ROUNDER
#endif
#undef VF_LIBM

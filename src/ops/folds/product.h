/* prod and cumprod. Defines: SPLITS, if a product of floats keeps its exponent apart, so that no
 * step on the way can overflow or underflow. Scaling by a power of two is exact, so it rounds as a
 * plain product does. */

#if SPLITS && VF_IS_FLOAT
#include <string.h>

typedef struct {
  vf_vec fraction;
  vf_ivec exponent;
} vf_state;

#define MANTISSA (sizeof(vf_number) == 4 ? 23 : 52)
#define BIAS (sizeof(vf_number) == 4 ? 127 : 1023)

VF_INLINE vf_ivec VF_FN(bits_of)(vf_vec x) {
  vf_ivec bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

VF_INLINE vf_vec VF_FN(float_of)(vf_ivec bits) {
  vf_vec x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

VF_INLINE vf_vec VF_FN(power_of_two)(vf_ivec exponent) {
  return VF_FN(float_of)((exponent + BIAS) << MANTISSA);
}

/* Moves x's exponent to *exponent, but for its two lowest bits, so that the power of two that does
 * so is a normal number for any x. What is left of a normal number is in [1/2, 8), and of a
 * subnormal one at least 2^-MANTISSA. A zero, an infinity and a NaN stay what they are. */
VF_INLINE vf_vec VF_FN(split)(vf_vec x, vf_ivec *exponent) {
  const vf_ivec upper_bits = vf_ivec_of((int64_t)(2 * BIAS - 2) << MANTISSA);
  const vf_ivec scale = (~VF_FN(bits_of)(x) & upper_bits) | vf_ivec_of((int64_t)1 << MANTISSA);
  *exponent += BIAS - (vf_ivec)((vf_uvec)scale >> MANTISSA);
  return x * VF_FN(float_of)(scale);
}

VF_INLINE vf_ivec VF_FN(limited)(vf_ivec x, int64_t lowest, int64_t highest) {
  const vf_ivec low = vf_ivec_of(lowest), high = vf_ivec_of(highest);
  return vf_ivec_select(x < low, low, vf_ivec_select(x > high, high, x));
}

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->fraction = vf_vec_of(1); }

/* Four such factors cannot leave the range. */
VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  s->fraction *= VF_FN(split)(x, &s->exponent);
  if (c.seen % 4 == 3) s->fraction = VF_FN(split)(s->fraction, &s->exponent);
}

/* The limit keeps the sum of two exponents from wrapping. */
VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const int64_t far = (int64_t)1 << (8 * sizeof(vf_number) - 3);
  vf_ivec exponent = VF_FN(limited)(s->exponent + other->exponent, -far, far);
  const vf_vec own = VF_FN(split)(s->fraction, &exponent);
  s->fraction = own * VF_FN(split)(other->fraction, &exponent);
  s->exponent = exponent;
}

/* The exponent goes back in two halves, each a normal number, so only the last step rounds. */
VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  vf_ivec exponent = s->exponent;
  const vf_vec fraction = VF_FN(split)(s->fraction, &exponent);
  exponent = VF_FN(limited)(exponent, -(BIAS + MANTISSA + 4), BIAS + 2);
  const vf_ivec half = exponent >> 1;
  *result = fraction * VF_FN(power_of_two)(half) * VF_FN(power_of_two)(exponent - half);
}

#undef MANTISSA
#undef BIAS
#else
typedef struct {
  vf_vec product;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->product = vf_vec_of(1); }

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  s->product = vf_vec_mul(s->product, x);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->product = vf_vec_mul(s->product, other->product);
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->product;
}
#endif

/* float16 and bfloat16, to and from wider floats. Each function is free of branches once the
 * compiler has turned its choices into selects, so loops over them vectorise. */
#ifndef VF_CORE_STRIDED_HALF_H
#define VF_CORE_STRIDED_HALF_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <viewfold/detail/isa.h>

VF_ALWAYS_INLINE uint32_t vf_bits_of(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

VF_ALWAYS_INLINE float vf_float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

VF_ALWAYS_INLINE uint32_t vf_choose_bits(bool condition, uint32_t a, uint32_t b) {
  const uint32_t mask = -(uint32_t)condition;
  return (a & mask) | (b & ~mask);
}

/* Rounds to a float whose last bit is set if anything was lost. Rounding that again, to fewer
 * bits, gives what rounding the double once would. */
VF_ALWAYS_INLINE float vf_round_to_odd(double value) {
  const float nearest = (float)value;
  const uint32_t beyond = fabs((double)nearest) > fabs(value), inexact = nearest != value;
  return vf_float_of((vf_bits_of(nearest) - beyond) | inexact);
}

/* The same for integers that a double cannot hold: their 11 lowest bits fold into the next. */
VF_ALWAYS_INLINE float vf_round_uint64_to_odd(uint64_t value) {
  const uint64_t low = 0x7ff, folded = (value | ((value & low) + low)) & ~low;
  return vf_round_to_odd((double)(value >> 53 ? folded : value));
}

VF_ALWAYS_INLINE float vf_round_int64_to_odd(int64_t value) {
  const float magnitude = vf_round_uint64_to_odd(value < 0 ? -(uint64_t)value : (uint64_t)value);
  return value < 0 ? -magnitude : magnitude;
}

VF_ALWAYS_INLINE float vf_widen_bfloat16(uint16_t half) {
  return vf_float_of((uint32_t)half << 16);
}

VF_ALWAYS_INLINE uint16_t vf_narrow_bfloat16(float value) {
  const uint32_t bits = vf_bits_of(value);
  const uint32_t to_even = bits + 0x7fffU + (bits >> 16 & 1U);
  return (uint16_t)(vf_choose_bits(isnan(value), bits | 0x400000U, to_even) >> 16);
}

/* What turns a float16 exponent into a float32 one, in place. */
#define VF_HALF_REBIAS ((127U - 15U) << 23)

VF_ALWAYS_INLINE float vf_widen_float16(uint16_t half) {
  const uint32_t magnitude = half & 0x7fffU, sign = (half & 0x8000U) << 16;
  const uint32_t normal = (magnitude << 13) + VF_HALF_REBIAS;
  const uint32_t large = vf_choose_bits(magnitude >= 0x7c00U, normal + VF_HALF_REBIAS, normal);
  const uint32_t small = vf_bits_of((float)(int32_t)magnitude * 0x1p-24F);
  return vf_float_of(sign | vf_choose_bits(magnitude < 0x400U, small, large));
}

VF_ALWAYS_INLINE uint16_t vf_narrow_float16(float value) {
  const uint32_t bits = vf_bits_of(value), magnitude = bits & 0x7fffffffU;
  const uint32_t normal = (magnitude - VF_HALF_REBIAS + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
  /* Next to 0.5 a float's last place is 2^-24, so this addition rounds to a subnormal half. */
  const uint32_t small = vf_bits_of(vf_float_of(magnitude) + 0.5F) - vf_bits_of(0.5F);
  const uint32_t finite = vf_choose_bits(magnitude < vf_bits_of(0x1p-14F), small, normal);
  const uint32_t special = vf_choose_bits(isnan(value), 0x7e00U, 0x7c00U);
  const uint32_t half = vf_choose_bits(magnitude < vf_bits_of(0x1p16F), finite, special);
  return (uint16_t)(half | (bits >> 16 & 0x8000U));
}

#endif

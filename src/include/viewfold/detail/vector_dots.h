/* Sums of products of bytes, for one instance. A vf_shorts has VF_SHORTS integers of 16 bits, and a
 * vf_dots has VF_DOTS partial sums of 32. The bytes are widened first, so -128 is as exact as any
 * other. These vectors stop at 32 bytes, which a quantised block can fill. */

#ifndef VF_SHORTS
#define VF_SHORTS (VF_ISA_BYTES == 0 ? 1 : VF_ISA_BYTES == 16 ? 8 : 16)
#define VF_DOTS ((VF_SHORTS + 1) / 2)
#define VF_BYTES_PER_RUN 16384

#define vf_shorts VF_VEC(shorts)
#define vf_dots VF_VEC(dots)
#define vf_shorts_before(last, position) ((unsigned)vf_at_most((last) - (position), VF_SHORTS))
#define vf_shorts_of VF_VEC(shorts_of)
#define vf_shorts_band(a, b) ((a) & (b))
#define vf_shorts_bor(a, b) ((a) | (b))
#define vf_shorts_bxor(a, b) ((a) ^ (b))
#define vf_shorts_shr(x, count) ((x) >> (vf_within(count, 15) ? (int)(count) : 15))
#define vf_get_shorts VF_VEC(get_shorts)
#define vf_no_dots() ((vf_dots){0})
#define vf_add_products VF_VEC(add_products)
#define vf_sum_of_dots VF_VEC(sum_of_dots)
#define vf_sums_of_dots VF_VEC(sums_of_dots)
#endif

#if VF_ISA_BYTES > 0
typedef int16_t vf_shorts __attribute__((vector_size(2 * VF_SHORTS)));
typedef int32_t vf_dots __attribute__((vector_size(2 * VF_SHORTS)));
#else
typedef int32_t vf_shorts, vf_dots;
#endif

VF_INLINE vf_shorts vf_shorts_of(int64_t value) { return (vf_shorts){0} + (int16_t)value; }

VF_SELDOM vf_shorts VF_VEC(get_some_shorts)(const void *items, vf_dtype dtype, vf_offset at,
                                            unsigned count) {
  vf_shorts x = {0};
  for (unsigned i = 0; i < count; i++)
    VF_LANE(x, i) = (int16_t)VF_VEC(get_integer)(items, dtype, at + i);
  return x;
}

/* The bytes are adjacent, so `step` is 1. */
VF_INLINE vf_shorts vf_get_shorts(const void *items, vf_dtype dtype, vf_offset at, vf_offset step,
                                  unsigned count) {
#if VF_ISA_BYTES > 0
  if (VF_LIKELY(count == VF_SHORTS)) {
    int8_t __attribute__((vector_size(VF_SHORTS))) bytes;
    memcpy(&bytes, (const char *)items + (int64_t)at, sizeof bytes);
#if VF_ISA_BYTES > 16
    return (vf_shorts)(dtype == VF_INT8 ? _mm256_cvtepi8_epi16((__m128i)bytes)
                                        : _mm256_cvtepu8_epi16((__m128i)bytes));
#else
    return __builtin_convertvector(bytes, vf_shorts) & vf_shorts_of(dtype == VF_INT8 ? -1 : 255);
#endif
  }
#endif
  return VF_VEC(get_some_shorts)(items, dtype, at, count);
}

VF_INLINE vf_dots vf_add_products(vf_dots sums, vf_shorts a, vf_shorts b, unsigned count) {
  for (unsigned i = count; i < VF_SHORTS; i++) VF_LANE(a, i) = 0;
#if VF_X86 && VF_ISA_BYTES > 16
  return sums + (vf_dots)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif VF_X86 && VF_ISA_BYTES == 16
  return sums + (vf_dots)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif defined(__aarch64__) && VF_ISA_BYTES == 16
  return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
#else
  for (int i = 0; i < VF_SHORTS; i++) VF_LANE(sums, i / 2) += VF_LANE(a, i) * VF_LANE(b, i);
  return sums;
#endif
}

VF_INLINE int32_t vf_sum_of_dots(vf_dots x) {
  int32_t sum = 0;
  VF_UNROLL
  for (int i = 0; i < VF_DOTS; i++) sum += VF_LANE(x, i);
  return sum;
}

/* Slot i gets the sum of x[i]. */
VF_INLINE vf_dots VF_VEC(transposed_sums)(const vf_dots *x) {
#if VF_X86 && VF_ISA_BYTES > 16
#define VF_PAIRS(bits, a, b)                                              \
  _mm256_add_epi32(_mm256_unpacklo_epi##bits((__m256i)(a), (__m256i)(b)), \
                   _mm256_unpackhi_epi##bits((__m256i)(a), (__m256i)(b)))
  const __m256i low = VF_PAIRS(64, VF_PAIRS(32, x[0], x[1]), VF_PAIRS(32, x[2], x[3]));
  const __m256i high = VF_PAIRS(64, VF_PAIRS(32, x[4], x[5]), VF_PAIRS(32, x[6], x[7]));
#undef VF_PAIRS
  return (vf_dots)_mm256_blend_epi32(low, high, 0xf0) +
         (vf_dots)_mm256_permute2x128_si256(low, high, 0x21);
#elif defined(__aarch64__) && VF_ISA_BYTES == 16
  return vpaddq_s32(vpaddq_s32(x[0], x[1]), vpaddq_s32(x[2], x[3]));
#else
  vf_dots sums = {0};
  VF_UNROLL
  for (int i = 0; i < VF_DOTS; i++) VF_LANE(sums, i) = vf_sum_of_dots(x[i]);
  return sums;
#endif
}

/* The same for VF_WIDTH of them, which may be fewer or more than VF_DOTS. */
VF_INLINE vf_ivec vf_sums_of_dots(const vf_dots *x) {
  enum { groups = (VF_WIDTH + VF_DOTS - 1) / VF_DOTS };
  vf_dots sums[groups];
  VF_UNROLL
  for (int g = 0; g < groups; g++) {
    vf_dots group[VF_DOTS];
    VF_UNROLL
    for (int i = 0; i < VF_DOTS; i++) group[i] = x[(g * VF_DOTS + i) % VF_WIDTH];
    sums[g] = VF_VEC(transposed_sums)(group);
  }
#if VF_NUMBER_BYTES == 4 && VF_WIDTH == VF_DOTS
  return (vf_ivec)sums[0];
#else
#define VF_SUM(unused, i) VF_LANE(sums[(i) / VF_DOTS], (i) % VF_DOTS)
  return (vf_ivec){VF_EACH_SLOT(VF_SUM, 0)};
#undef VF_SUM
#endif
}

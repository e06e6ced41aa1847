/* Sums of products of bytes, for one instance. A vf_dots has VF_DOTS partial sums of 32 bits. The
 * factors are vf_int8s if both are signed bytes, and otherwise vf_shorts, which have 16 bits. All
 * products are exact, even of -128. These vectors stop at 32 bytes, which a quantised block fills.
 */

#ifndef VF_SHORTS
#define VF_SHORTS (VF_ISA_BYTES == 0 ? 1 : VF_ISA_BYTES == 16 ? 8 : 16)
#define VF_DOTS ((VF_SHORTS + 1) / 2)
#define VF_INT8S (VF_ISA_BYTES == 0 ? 1 : 2 * VF_SHORTS)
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
#define vf_int8s VF_VEC(int8s)
#define vf_int8s_before(last, position) ((unsigned)vf_at_most((last) - (position), VF_INT8S))
#define vf_int8s_of(value) ((vf_int8s)((vf_int8s){0} + (uint8_t)(value)))
#define vf_int8s_band(a, b) ((a) & (b))
#define vf_int8s_shr(x, count) \
  (vf_within(count, 8) ? (vf_int8s)(x) >> (int)(count) : vf_int8s_of(0))
#define vf_get_int8s VF_VEC(get_int8s)
#define vf_add_int8_products VF_VEC(add_int8_products)
#define vf_no_dots() ((vf_dots){0})
#define vf_add_products VF_VEC(add_products)
#define vf_sum_of_dots VF_VEC(sum_of_dots)
#define vf_sums_of_dots VF_VEC(sums_of_dots)

/* Returns what a VNNI instruction adds to `sums`, if the processor has it. Not all with AVX-512 do,
 * so those kernels ask, at the cost of a branch that always goes the same way. The instruction is
 * in assembly since the compiler must not use it elsewhere, and volatile to stay behind the test.
 */
#define VF_RETURN_BY_VNNI(name, sums, a, b) VF_JOIN(VF_VNNI_IF, VF_ISA_BYTES)(name, sums, a, b)
#define VF_VNNI_IF_64(name, sums, a, b)                                                    \
  if (VF_LIKELY(__builtin_cpu_supports("avx512vnni") != 0)) {                              \
    __asm__ volatile("vp" #name " {%2, %1, %0|%0, %1, %2}" : "+v"(sums) : "v"(a), "v"(b)); \
    return sums;                                                                           \
  }
#ifdef __AVXVNNI__
#define VF_VNNI_IF_32(name, sums, a, b) \
  return (vf_dots)_mm256_##name##_avx_epi32((__m256i)(sums), (__m256i)(a), (__m256i)(b));
#else
#define VF_VNNI_IF_32(name, sums, a, b)
#endif
#endif

#if VF_ISA_BYTES > 0
typedef int16_t vf_shorts __attribute__((vector_size(2 * VF_SHORTS)));
typedef uint8_t vf_int8s __attribute__((vector_size(VF_INT8S))); /* unsigned, so as to wrap */
typedef int32_t vf_dots __attribute__((vector_size(2 * VF_SHORTS)));
#else
typedef int32_t vf_shorts, vf_dots;
typedef uint8_t vf_int8s;
#endif

/* ---- Factors of 16 bits ---- */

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
  VF_RETURN_BY_VNNI(dpwssd, sums, a, b)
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

/* ---- Factors of 8 bits ---- */

/* The bytes are adjacent, so `step` is 1. Idle slots get 0. */
VF_INLINE vf_int8s vf_get_int8s(const void *items, vf_dtype dtype, vf_offset at, vf_offset step,
                                unsigned count) {
  const void *first = (const char *)items + (int64_t)at;
  if (VF_LIKELY(count == VF_INT8S)) {
    vf_int8s x;
    memcpy(&x, first, sizeof x);
    return x;
  }
  vf_int8s some = {0};
  memcpy(&some, first, count);
  return some;
}

#if VF_X86 && VF_ISA_BYTES > 16
/* The sums of four products of sizes, from 0 to 128, and signed bytes. No two saturate 16 bits. */
VF_INLINE vf_dots VF_VEC(sums_of_four)(__m256i sizes, __m256i bytes) {
  return (vf_dots)_mm256_madd_epi16(_mm256_maddubs_epi16(sizes, bytes), _mm256_set1_epi16(1));
}

/* x86 multiplies unsigned bytes by signed ones. So b gives its sign to a, but as ~a, since -a would
 * be wrong for -128. That is 1 too little, which is made up for by a sum that needs only b. */
VF_INLINE vf_dots VF_VEC(add_by_sizes)(vf_dots sums, __m256i a, __m256i b) {
  const __m256i sizes = _mm256_abs_epi8(b), signs = _mm256_cmpgt_epi8(_mm256_setzero_si256(), b);
  const __m256i flipped = a ^ signs;
  sums += VF_VEC(sums_of_four)(sizes, _mm256_abs_epi8(signs));
  VF_RETURN_BY_VNNI(dpbusd, sums, sizes, flipped)
  return sums + VF_VEC(sums_of_four)(sizes, flipped);
}
#endif

VF_INLINE vf_dots vf_add_int8_products(vf_dots sums, vf_int8s a, vf_int8s b, unsigned count) {
  for (unsigned i = count; i < VF_INT8S; i++) VF_LANE(b, i) = 0;
#if VF_X86 && VF_ISA_BYTES > 16
  return VF_VEC(add_by_sizes)(sums, (__m256i)a, (__m256i)b);
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD) && VF_ISA_BYTES == 16
  return vdotq_s32(sums, (int8x16_t)a, (int8x16_t)b);
#elif defined(__aarch64__) && VF_ISA_BYTES == 16
  sums = vpadalq_s16(sums, vmull_s8(vget_low_s8((int8x16_t)a), vget_low_s8((int8x16_t)b)));
  return vpadalq_s16(sums, vmull_high_s8((int8x16_t)a, (int8x16_t)b));
#elif VF_ISA_BYTES > 0
  typedef uint16_t pairs __attribute__((vector_size(VF_INT8S)));
  sums = vf_add_products(sums, (vf_shorts)a >> 8, (vf_shorts)b >> 8, VF_SHORTS);
  return vf_add_products(sums, (vf_shorts)((pairs)a << 8) >> 8, (vf_shorts)((pairs)b << 8) >> 8,
                         VF_SHORTS);
#else
  return sums + (int8_t)a * (int8_t)b;
#endif
}

/* ---- Partial sums ---- */

VF_INLINE int32_t vf_sum_of_dots(vf_dots x) {
  int32_t sum = 0;
  VF_UNROLL
  for (int i = 0; i < VF_DOTS; i++) sum += VF_LANE(x, i);
  return sum;
}

/* In each piece of 16 bytes, slot i gets the sum of that piece of x[i], for four vectors. `mm` is
 * the prefix of the instructions for their size. */
#define VF_PAIRS(mm, bits, a, b) \
  mm##_add_epi32(mm##_unpacklo_epi##bits(a, b), mm##_unpackhi_epi##bits(a, b))
#define VF_SUMS_OF_PIECES(mm, type, x)                           \
  VF_PAIRS(mm, 64, VF_PAIRS(mm, 32, (type)(x)[0], (type)(x)[1]), \
           VF_PAIRS(mm, 32, (type)(x)[2], (type)(x)[3]))

/* Slot i gets the sum of x[i]. */
VF_INLINE vf_dots VF_VEC(transposed_sums)(const vf_dots *x) {
#if VF_X86 && VF_ISA_BYTES > 16
  const __m256i low = VF_SUMS_OF_PIECES(_mm256, __m256i, x);
  const __m256i high = VF_SUMS_OF_PIECES(_mm256, __m256i, x + 4);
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
#if VF_X86 && VF_ISA_BYTES == 64 && VF_NUMBER_BYTES == 4
VF_INLINE vf_ivec vf_sums_of_dots(const vf_dots *x) {
  __m512i pairs[8];
  VF_UNROLL
  for (int i = 0; i < 8; i++) {
    const vf_dots *first = x + i / 4 * 8 + i % 4;
    pairs[i] = _mm512_inserti64x4(_mm512_castsi256_si512((__m256i)first[0]), (__m256i)first[4], 1);
  }
  const __m512i low = VF_SUMS_OF_PIECES(_mm512, __m512i, pairs);
  const __m512i high = VF_SUMS_OF_PIECES(_mm512, __m512i, pairs + 4);
  return (vf_ivec)_mm512_shuffle_i32x4(low, high, _MM_SHUFFLE(2, 0, 2, 0)) +
         (vf_ivec)_mm512_shuffle_i32x4(low, high, _MM_SHUFFLE(3, 1, 3, 1));
}
#else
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
#endif

#undef VF_SUMS_OF_PIECES
#undef VF_PAIRS

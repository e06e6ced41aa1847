<|
Sums of numbers, and of products of bytes.
|>
vfm_typed(total, <|/* A carry collects what the additions to its sum have rounded away. */
typedef struct {
  vfm_vec sum, carry;
} vfm_(total);|>)

vfm_typed(clear_vecs, <|VF_INLINE void vfm_(clear_vecs)(vfm_vec *x, int count) {
  VF_UNROLL for (int i = 0; i < count; i++) x[i] = vfm_(vec_of)(0);
}|>)

vfm_typed(with_carry, <|/* Beside an infinite sum the carry is NaN, and is left out. */
VF_INLINE vfm_vec vfm_(with_carry)(vfm_vec sum, vfm_vec carry) {
vfm_if_float(<|vfm_either(<|  const vfm_ivec room = ((vfm_ivec)sum & INT<||>vfm_number(bits)_MAX) - (vfm_ivec)vfm_(vec_of)(INFINITY);
  return sum + (vfm_vec)((vfm_ivec)carry & room >> vfm_top_bit);|>, <|  return isfinite(sum) ? sum + carry : sum;|>)|>,
  <|  return sum + carry;|>)
}|>)

vfm_typed(add_to_total, <|vfm_if_float(<|/* Knuth's two-sum. The sum then takes what it can of the carry, which would otherwise drift. */
VF_INLINE void vfm_(add_to_total)(vfm_(total) *total, vfm_vec x) {
  const vfm_vec sum = total->sum + x, taken = sum - total->sum;
  const vfm_vec carry = total->carry + ((total->sum - (sum - taken)) + (x - taken));
  total->sum = vfm_(with_carry)(sum, carry);
  total->carry = carry - (total->sum - sum);
}|>, <|VF_INLINE void vfm_(add_to_total)(vfm_(total) *total, vfm_vec x) { total->sum = vfm_(vec_add)(total->sum, x); }|>)|>)

m4_define(<|vfm_plus|>, <|vfm_if_float(<|$1 + $2|>, <|vfm_(vec_add)($1, $2)|>)|>)

vfm_shared(STEPS_PER_RUN, <|enum { VF_STEPS_PER_RUN = 128 };|>)

vfm_typed(end_run, <|/* The first run starts the total, so a short sum never touches it. */
VF_OUT_OF_LINE void vfm_(end_run)(vfm_(total) *total, const vfm_vec *x, int64_t steps) {
  if (steps == vfm_(STEPS_PER_RUN)) memset(total, 0, sizeof *total);
  vfm_(add_to_total)(total, *x);
}|>)

vfm_typed(count_step, <|/* After each run of steps the sums go to their totals, so the error does not grow with the length. */
VF_INLINE void vfm_(count_step)(int64_t *steps, vfm_vec *sums, vfm_(total) *totals, int cells) {
  if (VF_LIKELY(++*steps % vfm_(STEPS_PER_RUN) != 0)) return;
  VF_UNROLL for (int i = 0; i < cells; i++) {
    const vfm_vec sum = sums[i];
    vfm_(end_run)(&totals[i], &sum, *steps);
    sums[i] = vfm_(vec_of)(0);
  }
}|>)

vfm_typed(settle_sums, <|VF_INLINE void vfm_(settle_sums)(int64_t steps, vfm_vec *sums, const vfm_(total) *totals, int cells) {
  if (steps < vfm_(STEPS_PER_RUN)) return;
  VF_UNROLL for (int i = 0; i < cells; i++) sums[i] = vfm_plus(totals[i].sum, sums[i]);
}|>)

vfm_typed(sum_of_vecs, <|VF_INLINE vfm_vec vfm_(sum_of_vecs)(const vfm_vec *x, int count) {
  vfm_vec sum = x[0];
  VF_UNROLL for (int i = 1; i < count; i++) sum = vfm_plus(sum, x[i]);
  return sum;
}|>)

vfm_typed(sum_of_slots, <|/* Every slot gets the same sum, since each addition has the same two terms as its partner's. */
VF_INLINE vfm_vec vfm_(sum_of_slots)(vfm_vec x) {
  VF_UNROLL for (int bit = 1; bit < vfm_width; bit *= 2) x = vfm_plus(x, <|vfm_(vec_swap_slots)(x, bit)|>);
  return x;
}|>)

vfm_typed(add_up_slots, <|VF_INLINE void vfm_(add_up_slots)(vfm_vec *x, int cells) {
  VF_UNROLL for (int i = 0; i < cells; i++) x[i] = vfm_(sum_of_slots)(x[i]);
}|>)

vfm_typed(add_slots, <|/* One slot at a time, since several may have the same place. */
VF_OUT_OF_LINE void vfm_(add_slots)(vfm_number(c) *sums, vfm_number(c) *carries, uint64_t at, uint64_t step, unsigned slots, const vfm_vec *x) {
  for (int i = 0; slots != 0; i++, slots /= 2, at += step) {
    if (slots % 2 == 0) continue;
vfm_if_float(<|    const vfm_number(c) term = vfm_slot(*x, i), sum = sums[at] + term, taken = sum - sums[at];
    const vfm_number(c) carry = carries[at] + ((sums[at] - (sum - taken)) + (term - taken));
    sums[at] = isfinite(sum) ? sum + carry : sum;
    carries[at] = carry - (sums[at] - sum);|>, <|    sums[at] = (vfm_number(c))((uint64_t)sums[at] + (uint64_t)vfm_slot(*x, i));
    carries[at] = 0;|>)
  }
}|>)

vfm_typed(add_vec, <|VF_INLINE void vfm_(add_vec)(vfm_number(c) *sums, vfm_number(c) *carries, uint64_t at, uint64_t step, unsigned slots, vfm_vec x) {
  if (VF_LIKELY(slots == vfm_(first_slots)(vfm_width) && step == 1)) {
    vfm_(total) total;
    memcpy(&total.sum, &sums[at], sizeof x);
    memcpy(&total.carry, &carries[at], sizeof x);
    vfm_(add_to_total)(&total, x);
    memcpy(&sums[at], &total.sum, sizeof x);
    memcpy(&carries[at], &total.carry, sizeof x);
  } else {
    const vfm_vec some = x;
    vfm_(add_slots)(sums, carries, at, step, slots, &some);
  }
}|>)

<|
The bytes are widened first, so -128 is as exact as any other.
|>
vfm_shared(shorts, <|/* Products of bytes take factors of 16 bits, and have partial sums of 32. */
#if VF_BYTES == 32 && defined(__AVX2__)
#include <immintrin.h>
#define VF_SHORTS 16
#elif VF_BYTES && defined(__x86_64__)
#include <emmintrin.h>
#define VF_SHORTS 8
#elif VF_BYTES && defined(__aarch64__)
#include <arm_neon.h>
#define VF_SHORTS 8
#else
#define VF_SHORTS 1
#endif
#define VF_DOTS ((VF_SHORTS + 1) / 2)
#if VF_SHORTS > 1
typedef int16_t vf_shorts __attribute__((vector_size(2 * VF_SHORTS)));
typedef int32_t vf_dots __attribute__((vector_size(2 * VF_SHORTS)));
#else
typedef int32_t vf_shorts, vf_dots;
#endif|>)

m4_define(<|vfm_beside_shorts|>, <|vfm_shared($1, <|m4_ifelse(vfm_(shorts))|>)|>)
vfm_for_each(<|vfm_beside_shorts|>, dots, SHORTS)

vfm_shared(BYTES_PER_RUN, <|enum { VF_BYTES_PER_RUN = 16384 }; /* 32 bits hold the sum of so many products. */|>)
vfm_shared(shorts_before, <|VF_INLINE unsigned vf_shorts_before(int64_t last, int64_t at) { return (unsigned)vfm_(at_most)(last - at, vfm_(SHORTS)); }|>)

vfm_shared(shorts_of, <|VF_INLINE vfm_(shorts) vf_shorts_of(int64_t value) {
  const vf_shorts zero = {0};
  return zero + (int16_t)value;
}|>)

vfm_shared(no_dots, <|VF_INLINE vfm_(dots) vf_no_dots(void) {
  const vf_dots zero = {0};
  return zero;
}|>)

m4_define(<|vfm_on_shorts|>, <|vfm_shared(shorts_$1, <|VF_INLINE vfm_(shorts) vf_shorts_$1(vf_shorts a, vf_shorts b) { return a $2 b; }|>)|>)
vfm_on_shorts(band, &)
vfm_on_shorts(bor, |)
vfm_on_shorts(bxor, ^)
vfm_shared(shorts_shr, <|VF_INLINE vfm_(shorts) vf_shorts_shr(vf_shorts x, int64_t count) { return x >> (vfm_(within)(count, 15) ? (int)count : 15); }|>)

m4_define(<|vfm_signed|>, <|vfm_if(vfm_item(is_unsigned), <|$2|>, <|$1|>)|>)
vfm_moving(get_shorts, <|/* The bytes are adjacent, so `step` is 1. Idle slots get 0. */
VF_INLINE vfm_(shorts) vfm_(get_shorts)(const vfm_run) {
  vfm_item(c) some[VF_SHORTS] = {0};
  const vfm_item(c) *bytes = count == VF_SHORTS ? &items[at] : (vfm_item(c) *)memcpy(some, &items[at], count);
  (void)step;
#if VF_SHORTS == 16
  return (vf_shorts)_mm256_cvtep<||>vfm_signed(i, u)8_epi16(_mm_loadu_si128((const __m128i *)bytes));
#elif VF_SHORTS == 8 && defined(__x86_64__)
  const __m128i low = _mm_loadl_epi64((const __m128i *)bytes);
  return (vf_shorts)vfm_signed(<|_mm_unpacklo_epi8(low, low) >> 8|>, <|_mm_unpacklo_epi8(low, _mm_setzero_si128())|>);
#elif VF_SHORTS == 8
  return (vf_shorts)vfm_signed(<|vmovl_s8(vld1_s8(bytes))|>, <|vmovl_u8(vld1_u8(bytes))|>);
#else
  return bytes[0];
#endif
}|>)

vfm_shared(add_products, <|VF_INLINE vfm_(dots) vf_add_products(vf_dots sums, vf_shorts a, vf_shorts b, unsigned count) {
#if VF_SHORTS > 1
  for (unsigned i = count; i < VF_SHORTS; i++) a[i] = 0;
#endif
#if VF_SHORTS == 16 && defined(__AVXVNNI__)
  return (vf_dots)_mm256_dpwssd_avx_epi32((__m256i)sums, (__m256i)a, (__m256i)b);
#elif VF_SHORTS == 16 && defined(__AVX512VNNI__) && defined(__AVX512VL__)
  return (vf_dots)_mm256_dpwssd_epi32((__m256i)sums, (__m256i)a, (__m256i)b);
#elif VF_SHORTS == 16
  return sums + (vf_dots)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif VF_SHORTS == 8 && defined(__x86_64__)
  return sums + (vf_dots)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif VF_SHORTS == 8
  return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
#else
  return sums + (count ? a * b : 0);
#endif
}|>)

vfm_shared(sum_of_dots, <|VF_INLINE int32_t vf_sum_of_dots(vfm_(dots) x) {
  int32_t slots[VF_DOTS], sum = 0;
  memcpy(slots, &x, sizeof x);
  VF_UNROLL for (int i = 0; i < VF_DOTS; i++) sum += slots[i];
  return sum;
}|>)

vfm_shared(transposed_sums, <|/* Slot i gets the sum of x[i]. */
VF_INLINE vfm_(dots) vf_transposed_sums(const vf_dots *x) {
#if VF_SHORTS == 16
  const __m256i *v = (const __m256i *)x;
  const __m256i low = _mm256_hadd_epi32(_mm256_hadd_epi32(v[0], v[1]), _mm256_hadd_epi32(v[2], v[3]));
  const __m256i high = _mm256_hadd_epi32(_mm256_hadd_epi32(v[4], v[5]), _mm256_hadd_epi32(v[6], v[7]));
  return (vf_dots)_mm256_blend_epi32(low, high, 0xf0) + (vf_dots)_mm256_permute2x128_si256(low, high, 0x21);
#elif VF_SHORTS == 8 && defined(__x86_64__)
  const __m128i *v = (const __m128i *)x;
  const __m128i a = _mm_add_epi32(_mm_unpacklo_epi32(v[0], v[1]), _mm_unpackhi_epi32(v[0], v[1]));
  const __m128i b = _mm_add_epi32(_mm_unpacklo_epi32(v[2], v[3]), _mm_unpackhi_epi32(v[2], v[3]));
  return (vf_dots)_mm_unpacklo_epi64(a, b) + (vf_dots)_mm_unpackhi_epi64(a, b);
#elif VF_SHORTS == 8
  return vpaddq_s32(vpaddq_s32(x[0], x[1]), vpaddq_s32(x[2], x[3]));
#else
  return x[0];
#endif
}|>)

vfm_typed(sums_of_dots, <|/* The same for one vector of dots in each slot. */
VF_INLINE vfm_ivec vfm_(sums_of_dots)(const vfm_(dots) *x) {
  int32_t sums[vfm_width + VF_DOTS];
  VF_UNROLL for (int i = 0; i + VF_DOTS <= vfm_width; i += VF_DOTS) {
    const vf_dots some = vfm_(transposed_sums)(&x[i]);
    memcpy(&sums[i], &some, sizeof some);
  }
  for (int i = vfm_width / VF_DOTS * VF_DOTS; i < vfm_width; i++) sums[i] = vfm_(sum_of_dots)(x[i]);
m4_ifelse(vfm_number(bits), 32, <|  return vfm_(ivec_at)(sums);|>, <|vfm_of_slots(ivec, sums[i])|>)
}|>)

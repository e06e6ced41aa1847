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

vfm_typed(clear_totals, <|VF_INLINE void vfm_(clear_totals)(vfm_(total) *totals, int count) {
  VF_UNROLL for (int i = 0; i < count; i++) totals[i].sum = totals[i].carry = vfm_(vec_of)(0);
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

vfm_typed(add_to_total_apart, <|VF_OUT_OF_LINE void vfm_(add_to_total_apart)(vfm_(total) *total, const vfm_vec *x) {
  vfm_(add_to_total)(total, *x);
}|>)

vfm_typed(count_step, <|/* After each run of steps the sums go to their totals, so the error does not grow with the length. */
VF_INLINE void vfm_(count_step)(int64_t *steps, vfm_vec *sums, vfm_(total) *totals, int cells) {
  if (VF_LIKELY(++*steps % vfm_(STEPS_PER_RUN) != 0)) return;
  VF_UNROLL for (int i = 0; i < cells; i++) {
    const vfm_vec sum = sums[i];
    vfm_(add_to_total_apart)(&totals[i], &sum);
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
#if VF_BYTES && defined(__x86_64__)
#include <emmintrin.h>
#endif
#if VF_BYTES
typedef int16_t vf_shorts __attribute__((vector_size(16)));
typedef int32_t vf_dots __attribute__((vector_size(16)));
enum { VF_SHORTS = 8, VF_DOTS = 4 };
#else
typedef int32_t vf_shorts, vf_dots;
enum { VF_SHORTS = 1, VF_DOTS = 1 };
#endif|>)

m4_define(<|vfm_beside_shorts|>, <|vfm_shared($1, <|m4_ifelse(vfm_(shorts))|>)|>)
vfm_for_each(<|vfm_beside_shorts|>, dots, SHORTS, DOTS)

vfm_shared(BYTES_PER_RUN, <|enum { VF_BYTES_PER_RUN = 16384 }; /* 32 bits hold the sum of so many products. */|>)
vfm_shared(shorts_before, <|VF_INLINE unsigned vf_shorts_before(int64_t last, int64_t at) { return (unsigned)vfm_(at_most)(last - at, vfm_(SHORTS)); }|>)
vfm_shared(dots_before, <|VF_INLINE unsigned vf_dots_before(int64_t last, int64_t at) { return (unsigned)vfm_(at_most)(last - at, vfm_(DOTS)); }|>)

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

vfm_moving(get_shorts, <|VF_INLINE vfm_(shorts) vfm_(get_shorts)(const vfm_run) {
#if VF_BYTES && defined(__x86_64__)
  if (VF_LIKELY(count == VF_SHORTS)) {
    const __m128i bytes = _mm_loadl_epi64((const __m128i *)&items[at]);
    return (vf_shorts)vfm_if(vfm_item(is_unsigned), <|_mm_unpacklo_epi8(bytes, _mm_setzero_si128())|>, <|_mm_unpacklo_epi8(bytes, bytes) >> 8|>);
  }
#endif
  vf_shorts x = {0};
  for (unsigned i = 0; i < count; i++) VF_SLOT(x, i) = items[at + i * step];
  return x;
}|>)

vfm_shared(add_products, <|VF_INLINE vfm_(dots) vf_add_products(vf_dots sums, vf_shorts a, vf_shorts b, unsigned count) {
#if VF_BYTES && defined(__x86_64__)
  if (VF_LIKELY(count == VF_SHORTS)) return sums + (vf_dots)_mm_madd_epi16((__m128i)a, (__m128i)b);
#endif
  for (unsigned i = 0; i < count; i++) VF_SLOT(sums, i % VF_DOTS) += VF_SLOT(a, i) * VF_SLOT(b, i);
  return sums;
}|>)

vfm_shared(sum_of_dots, <|VF_INLINE int32_t vf_sum_of_dots(vfm_(dots) x) {
  int32_t sum = 0;
  VF_UNROLL for (int i = 0; i < VF_DOTS; i++) sum += VF_SLOT(x, i);
  return sum;
}|>)

vfm_moving(put_dots, <|/* Stores the sums of `count` blocks. */
VF_INLINE void vfm_(put_dots)(vfm_run, const vfm_(dots) *blocks) {
  VF_UNROLL for (unsigned i = 0; i < VF_DOTS; i++)
    if (i < count) items[at + i * step] = vfm_(sum_of_dots)(blocks[i]);
}|>)

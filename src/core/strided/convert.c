/* Conversion between dtypes. A loop for each of the 156 pairs would be large, so four dtypes serve
 * as intermediates: int32, int64, float32 and float64, in which kernels compute. Every dtype has a
 * loop to each of those and back. Any other pair takes two steps, through an intermediate dtype
 * that holds its values. */
#include "core/strided/convert.h"

#include "core/dtype.h"
#include "core/strided/half.h"

#if VF_X86
#include <immintrin.h>
#endif

/* ---- The pairs that have a loop ---- */

/* Each dtype as four items: its name, the C type that stores it, and the suffixes of its READ_ and
 * WRITE_ macros below. The intermediate dtypes are listed twice, because the pairs of two of them
 * need one list inside the other, and a macro cannot expand inside itself. */
/* clang-format off */
#define EACH_INTERMEDIATE(X, ...)                 \
  X(INT32, int32_t, PLAIN, INTEGER, __VA_ARGS__)  \
  X(INT64, int64_t, PLAIN, INTEGER, __VA_ARGS__)  \
  X(FLOAT32, float, PLAIN, PLAIN, __VA_ARGS__)    \
  X(FLOAT64, double, PLAIN, PLAIN, __VA_ARGS__)
#define EACH_INTERMEDIATE_AGAIN(X)                \
  X(INT32, int32_t, PLAIN, INTEGER)               \
  X(INT64, int64_t, PLAIN, INTEGER)               \
  X(FLOAT32, float, PLAIN, PLAIN)                 \
  X(FLOAT64, double, PLAIN, PLAIN)
#define EACH_OTHER(X)                             \
  X(BOOL, uint8_t, BOOL, BOOL)                    \
  X(INT8, int8_t, PLAIN, INTEGER)                 \
  X(INT16, int16_t, PLAIN, INTEGER)               \
  X(UINT8, uint8_t, PLAIN, INTEGER)               \
  X(UINT16, uint16_t, PLAIN, INTEGER)             \
  X(UINT32, uint32_t, PLAIN, INTEGER)             \
  X(UINT64, uint64_t, PLAIN, INTEGER)             \
  X(FLOAT16, uint16_t, FLOAT16, FLOAT16)          \
  X(BFLOAT16, uint16_t, BFLOAT16, BFLOAT16)
/* clang-format on */

/* EACH_PAIR gives PAIR(the destination's four items, the source's) for every pair that has a loop,
 * and convert_loops.h defines PAIR. Three pairs have one although neither dtype is an intermediate.
 * From uint64 to bfloat16, two steps would round twice. The other two are for speed: a kernel of
 * small integers writes the result of a comparison as int8 or int16. */
/* clang-format off */
#define EACH_PAIR                                                                \
  EACH_INTERMEDIATE_AGAIN(TO_INTERMEDIATES)                                      \
  EACH_OTHER(TO_INTERMEDIATES)                                                   \
  EACH_OTHER(FROM_INTERMEDIATES)                                                 \
  PAIR(BFLOAT16, uint16_t, BFLOAT16, BFLOAT16, UINT64, uint64_t, PLAIN, INTEGER) \
  PAIR(BOOL, uint8_t, BOOL, BOOL, INT8, int8_t, PLAIN, INTEGER)                  \
  PAIR(BOOL, uint8_t, BOOL, BOOL, INT16, int16_t, PLAIN, INTEGER)
/* clang-format on */
#define TO_INTERMEDIATES(...) EACH_INTERMEDIATE(PAIR, __VA_ARGS__)
#define FROM_INTERMEDIATES(...) EACH_INTERMEDIATE(REVERSED_PAIR, __VA_ARGS__)
#define REVERSED_PAIR(dtype, type, read, write, ...) PAIR(__VA_ARGS__, dtype, type, read, write)

/* ---- One element ---- */

/* How a stored element reads as a C number. Any byte but 0 is a true bool. */
#define READ_PLAIN(x) (x)
#define READ_BOOL(x) ((x) != 0)
#define READ_FLOAT16 vf_widen_float16
#define READ_BFLOAT16 vf_widen_bfloat16

/* A float that rounds to the same 16-bit float as x does. */
/* clang-format off */
#define AS_FLOAT(x)                                  \
  _Generic((x),                                      \
    float: (float)(x),                               \
    int64_t: vf_round_int64_to_odd((int64_t)(x)),    \
    uint64_t: vf_round_uint64_to_odd((uint64_t)(x)), \
    default: vf_round_to_odd((double)(x)))
/* clang-format on */

/* Truncates and saturates, and NaN gives 0. It has no branch, so a loop over it vectorises. */
VF_ALWAYS_INLINE int32_t int32_of_float(float x) {
  const int32_t inside = (int32_t)vf_float_of(vf_choose_bits(fabsf(x) < 0x1p31F, vf_bits_of(x), 0));
  return inside | (-(x >= 0x1p31F) & INT32_MAX) | (-(x <= -0x1p31F) & INT32_MIN);
}

VF_ALWAYS_INLINE int32_t clamp_int32(int32_t x, int32_t low, int32_t high) {
  const int32_t raised = x > low ? x : low;
  return raised < high ? raised : high;
}

/* The same for each integer dtype. A float goes through int32 wherever that holds the range. */
#define SATURATING(dtype, type, low, high)                                                     \
  VF_ALWAYS_INLINE type double_to_##dtype(double x) {                                          \
    return isnan(x) ? 0 : x <= (double)(low) ? (low) : x >= (double)(high) ? (high) : (type)x; \
  }                                                                                            \
  VF_ALWAYS_INLINE type float_to_##dtype(float x) {                                            \
    if ((high) > INT32_MAX) return double_to_##dtype(x);                                       \
    return (type)clamp_int32(int32_of_float(x), (int32_t)(low), (int32_t)(high));              \
  }
SATURATING(INT8, int8_t, INT8_MIN, INT8_MAX)
SATURATING(INT16, int16_t, INT16_MIN, INT16_MAX)
SATURATING(INT32, int32_t, INT32_MIN, INT32_MAX)
SATURATING(INT64, int64_t, INT64_MIN, INT64_MAX)
SATURATING(UINT8, uint8_t, 0, UINT8_MAX)
SATURATING(UINT16, uint16_t, 0, UINT16_MAX)
SATURATING(UINT32, uint32_t, 0, UINT32_MAX)
SATURATING(UINT64, uint64_t, 0, UINT64_MAX)

/* How a C number is stored. */
/* clang-format off */
#define WRITE_INTEGER(dtype, type, x)       \
  _Generic((x),                             \
    float: float_to_##dtype((float)(x)),    \
    double: double_to_##dtype((double)(x)), \
    default: (type)(x))
/* clang-format on */
#define WRITE_PLAIN(dtype, type, x) ((type)(x))
#define WRITE_BOOL(dtype, type, x) ((x) != 0)
#define WRITE_FLOAT16(dtype, type, x) vf_narrow_float16(AS_FLOAT(x))
#define WRITE_BFLOAT16(dtype, type, x) vf_narrow_bfloat16(AS_FLOAT(x))

/* ---- The loops ---- */

typedef void loop_fn(void *restrict to, const void *restrict from, int64_t count);
typedef loop_fn *loop_table[VF_DTYPE_LIMIT][VF_DTYPE_LIMIT];

/* VF_TUNED_DTYPES has a bit for each dtype whose pairs get a loop for each instruction set. Any
 * other pair uses the baseline's. The library tunes them all. To stay small, a module that stands
 * alone tunes only the dtypes that it mentions, and float16, since F16C treats NaN in its own way.
 * Such a module is built without the library's flags, so it must ask gcc to vectorise the loops. */
#if defined(VF_TUNED_DTYPES) && defined(__GNUC__) && !defined(__clang__)
#define TUNING_avx2 __attribute__((optimize("tree-vectorize", "vect-cost-model=dynamic")))
#else
#define TUNING_avx2
#endif
#define TUNING_baseline
#define TUNING_avx512
#ifndef VF_TUNED_DTYPES
#define VF_TUNED_DTYPES (~0U)
#endif
#define IS_TUNED(to, from) ((VF_TUNED_DTYPES >> (to)) & (VF_TUNED_DTYPES >> (from)) & 1)

/* HEAD_<set> converts leading elements with special instructions, if the set has any for the pair,
 * and gives their count. */
#define HEAD_baseline(to, to_dtype, from, from_dtype, count) 0
#if VF_X86
#define HEAD_avx2 convert_head
#define HEAD_avx512 convert_head

VF_ALWAYS_INLINE VF_TARGET_avx2 int64_t convert_with_f16c(void *to, vf_dtype to_dtype,
                                                          const void *from, vf_dtype from_dtype,
                                                          int64_t count) {
  int64_t done = 0;
  if (to_dtype == VF_FLOAT32 && from_dtype == VF_FLOAT16) {
#pragma GCC unroll 4
    for (; done + 8 <= count; done += 8) {
      const uint16_t *halves = (const uint16_t *)from + done;
      VF_PREFETCH((uintptr_t)halves + VF_AHEAD);
      _mm256_storeu_ps((float *)to + done, _mm256_cvtph_ps(_mm_loadu_si128((const void *)halves)));
    }
  }
  for (; to_dtype == VF_FLOAT16 && from_dtype == VF_FLOAT32 && done + 8 <= count; done += 8) {
    const __m256 floats = _mm256_loadu_ps((const float *)from + done);
    _mm_storeu_si128((void *)((uint16_t *)to + done),
                     _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
  }
  return done;
}

/* Packing saturates. So only NaN needs care, and a large number, which would convert to INT32_MIN.
 */
VF_ALWAYS_INLINE VF_TARGET_avx2 __m256i truncate_for_packing(const float *from) {
  const __m256 x = _mm256_loadu_ps(from),
               number = _mm256_and_ps(x, _mm256_cmp_ps(x, x, _CMP_ORD_Q));
  return _mm256_cvttps_epi32(_mm256_min_ps(number, _mm256_set1_ps(UINT8_MAX)));
}

VF_ALWAYS_INLINE VF_TARGET_avx2 int64_t pack_into_bytes(char *to, bool is_signed, const float *from,
                                                        int64_t count) {
  const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7); /* packs work by halves */
  int64_t done = 0;
  for (; done + 32 <= count; done += 32) {
    const float *x = from + done;
    const __m256i a = _mm256_packs_epi32(truncate_for_packing(x), truncate_for_packing(x + 8));
    const __m256i b =
        _mm256_packs_epi32(truncate_for_packing(x + 16), truncate_for_packing(x + 24));
    const __m256i bytes = is_signed ? _mm256_packs_epi16(a, b) : _mm256_packus_epi16(a, b);
    _mm256_storeu_si256((void *)(to + done), _mm256_permutevar8x32_epi32(bytes, in_order));
  }
  return done;
}

VF_ALWAYS_INLINE VF_TARGET_avx2 int64_t convert_head(void *to, vf_dtype to_dtype, const void *from,
                                                     vf_dtype from_dtype, int64_t count) {
  if (from_dtype == VF_FLOAT32 && (to_dtype == VF_INT8 || to_dtype == VF_UINT8))
    return pack_into_bytes(to, to_dtype == VF_INT8, from, count);
  return convert_with_f16c(to, to_dtype, from, from_dtype, count);
}
#endif

#define VF_ISA_BODY "core/strided/convert_loops.h"
#include <viewfold/each_isa.h>

/* ---- Any pair ---- */

static vf_dtype intermediate_dtype(vf_dtype to, vf_dtype from) {
  const bool narrow = vf_item_bytes(from) <= 2;
  if (vf_is_float(to) || vf_is_float(from)) return narrow ? VF_FLOAT32 : VF_FLOAT64;
  return narrow ? VF_INT32 : VF_INT64;
}

static VF_NOINLINE void convert_in_two_steps(char *to, vf_dtype to_dtype, const char *from,
                                             vf_dtype from_dtype, int64_t count) {
  const vf_dtype between = intermediate_dtype(to_dtype, from_dtype);
  const loop_table *table = VF_ISA_PICK(loops);
  _Alignas(64) char buffer[2048];
  const int64_t capacity = (int64_t)sizeof buffer / vf_item_bytes(between);
  for (int64_t done = 0; done < count; done += capacity) {
    const int64_t step = vf_lesser(capacity, count - done);
    (*table)[between][from_dtype](buffer, from + done * vf_item_bytes(from_dtype), step);
    (*table)[to_dtype][between](to + done * vf_item_bytes(to_dtype), buffer, step);
  }
}

void vf_convert(void *to, vf_dtype to_dtype, const void *from, vf_dtype from_dtype, int64_t count) {
  if (to_dtype == from_dtype) {
    memcpy(to, from, (size_t)(count * vf_item_bytes(to_dtype)));
    return;
  }
  loop_fn *direct = (*VF_ISA_PICK(loops))[to_dtype][from_dtype];
  if (direct)
    direct(to, from, count);
  else
    convert_in_two_steps(to, to_dtype, from, from_dtype, count);
}

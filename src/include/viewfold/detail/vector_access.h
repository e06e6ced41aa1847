/* Loading and storing vectors, for one type of number and instruction set.
 *
 * A loop takes a stream in any of a few formats, and branches on the format once for a whole group
 * of vectors. The branch always goes the same way, and spares a copy of the loop for each dtype. */

VF_INLINE vf_vec vf_vec_load(const vf_number *items) {
  vf_vec x;
  memcpy(&x, items, sizeof x);
  return x;
}

VF_INLINE void vf_vec_store(vf_number *items, vf_vec x) { memcpy(items, &x, sizeof x); }

VF_INLINE vf_vec VF_VEC(load_plain)(const char *data) {
  return VF_WIDTH == 1 ? vf_vec_of(*(const VF_PLAIN_TYPE *)data)
                       : vf_vec_load((const vf_number *)data);
}

VF_INLINE void VF_VEC(store_plain)(char *data, vf_vec x) {
  if (VF_WIDTH == 1)
    *(VF_PLAIN_TYPE *)data = (VF_PLAIN_TYPE)VF_LANE(x, 0);
  else
    vf_vec_store((vf_number *)data, x);
}

/* ---- Elements of half the width ---- */

VF_INLINE vf_vec VF_VEC(load_half_width)(const VF_HALF_WIDTH_TYPE *items) {
  return (vf_vec){VF_EACH_SLOT(VF_SLOT_ITEM, items)};
}

VF_INLINE void VF_VEC(store_half_width)(VF_HALF_WIDTH_TYPE *items, vf_vec x) {
#if VF_WIDTH > 1
  typedef VF_HALF_WIDTH_TYPE narrow __attribute__((vector_size(VF_WIDTH * sizeof *items)));
  const narrow stored = __builtin_convertvector(x, narrow);
  memcpy(items, &stored, sizeof stored);
#else
  *items = (VF_HALF_WIDTH_TYPE)x;
#endif
}

/* ---- 16-bit floats ----
 * VF_OTHER_DTYPES are those that every loop of this type of number converts. */

#undef VF_OTHER_DTYPES
#undef VF_HAS_BFLOAT16
#undef VF_HAS_FLOAT16
#define VF_HAS_BFLOAT16 (VF_NUMBER_IS(float32) && VF_WIDTH > 1)
#define VF_HAS_FLOAT16 (VF_NUMBER_IS(float32) && VF_ISA_BYTES > 16)
#define VF_OTHER_DTYPES \
  ((unsigned)VF_HAS_BFLOAT16 << VF_BFLOAT16 | (unsigned)VF_HAS_FLOAT16 << VF_FLOAT16)

#if VF_HAS_BFLOAT16
typedef uint16_t VF_VEC(halves) __attribute__((vector_size(2 * VF_WIDTH), aligned(2), may_alias));

VF_INLINE vf_vec VF_VEC(load_bfloat16)(const VF_VEC(halves) * items) {
#if VF_ISA_BYTES == 64
  return (vf_vec)((vf_uvec)_mm512_cvtepu16_epi32((__m256i)*items) << 16);
#elif VF_ISA_BYTES == 32
  /* Loading the items into both halves is free, and then one shuffle does the work of widening and
   * shifting. Slot i takes bytes 2i and 2i + 1 as its upper two, and 0x80 clears the others. */
  const vf_uvec slots = {VF_EACH_SLOT(VF_SLOT_NUMBER, 0)}, bytes = slots * 0x02020000 + 0x01008080;
  const __m256 twice = _mm256_broadcast_ps((const void *)items);
  return (vf_vec)_mm256_shuffle_epi8((__m256i)twice, (__m256i)bytes);
#else
  return (vf_vec)(__builtin_convertvector(*items, vf_uvec) << 16);
#endif
}

/* Leaves x in the upper halves, rounded to nearest with ties to even. A NaN becomes all ones, so
 * that rounding cannot carry it away. */
VF_INLINE vf_uvec VF_VEC(round_to_bfloat16)(vf_vec x) {
  const vf_uvec bits = (vf_uvec)x;
#if VF_ISA_BYTES == 64
  const __mmask16 odd = _mm512_test_epi32_mask((__m512i)bits, (__m512i)vf_ivec_of(0x10000));
  const __m512i half =
      _mm512_mask_blend_epi32(odd, (__m512i)vf_ivec_of(0x7fff), (__m512i)vf_ivec_of(0x8000));
  return (vf_uvec)_mm512_mask_add_epi32((__m512i)vf_ivec_of(-1),
                                        _mm512_cmp_ps_mask(x, x, _CMP_ORD_Q), (__m512i)bits, half);
#else
  return (bits + 0x7fff + (bits >> 16 & 1)) | (vf_uvec)vf_vec_is_nan(x);
#endif
}

/* Stores `count` vectors, 1 or 2. One instruction packs two as quickly as one. */
VF_INLINE void VF_VEC(store_bfloat16)(VF_VEC(halves) * items, const vf_vec *x, int count) {
  typedef uint16_t pair __attribute__((vector_size(VF_ISA_BYTES)));
  const vf_uvec a = VF_VEC(round_to_bfloat16)(x[0]), b = VF_VEC(round_to_bfloat16)(x[count - 1]);
#if VF_ISA_BYTES == 64
  const pair packed = VF_SHUFFLE(pair, (pair)a, (pair)b, VF_SLOTS_32(VF_SLOT_ALTERNATE, 1));
#elif VF_ISA_BYTES == 32
  const pair packed = (pair)_mm256_permute4x64_epi64(
      _mm256_packus_epi32((__m256i)(a >> 16), (__m256i)(b >> 16)), _MM_SHUFFLE(3, 1, 2, 0));
#else
  const pair packed =
      VF_SHUFFLE(pair, (pair)a, (pair)b,
                 VF_SLOTS_8(VF_SLOT_ALTERNATE, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__));
#endif
  memcpy(items, &packed, (size_t)count * sizeof *items);
}
#endif

#if VF_HAS_FLOAT16 && VF_ISA_BYTES == 64
VF_INLINE vf_vec VF_VEC(load_float16)(const VF_VEC(halves) * items) {
  return _mm512_cvtph_ps((__m256i)*items);
}
VF_INLINE void VF_VEC(store_float16)(VF_VEC(halves) * items, vf_vec x) {
  *items = (VF_VEC(halves))_mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT);
}
#elif VF_HAS_FLOAT16
VF_INLINE vf_vec VF_VEC(load_float16)(const VF_VEC(halves) * items) {
  return _mm256_cvtph_ps((__m128i)*items);
}
VF_INLINE void VF_VEC(store_float16)(VF_VEC(halves) * items, vf_vec x) {
  *items = (VF_VEC(halves))_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
}
#endif

/* ---- A group of `count` vectors of a stream ----
 * `count` and `converts`, which is as in vf_loops, are constants. */

/* Runs a statement for each k below the local variable `count`. */
#undef VF_EACH
#define VF_EACH(statement) \
  VF_UNROLL                \
  for (int k = 0; k < count; k++) statement

VF_INLINE void VF_VEC(load_vec)(vf_vec *x, int count, const char *data, unsigned format,
                                unsigned converts) {
  if (VF_LIKELY(format == VF_FORMAT_PLAIN)) {
    VF_EACH(x[k] = VF_VEC(load_plain)(data + k * VF_WIDTH * sizeof(VF_PLAIN_TYPE)));
#if VF_HAS_BFLOAT16
  } else if (converts && format == VF_BFLOAT16) {
    VF_EACH(x[k] = VF_VEC(load_bfloat16)((const VF_VEC(halves) *)data + k));
#endif
#if VF_HAS_FLOAT16
  } else if (converts && format == VF_FLOAT16) {
    VF_EACH(x[k] = VF_VEC(load_float16)((const VF_VEC(halves) *)data + k));
#endif
#if VF_NUMBER_BYTES == 8
  } else if (converts && format != VF_FORMAT_CONSTANT) {
    VF_EACH(x[k] = VF_VEC(load_half_width)((const VF_HALF_WIDTH_TYPE *)data + k * VF_WIDTH));
#endif
  } else {
    VF_EACH(x[k] = vf_vec_of(*(const VF_PLAIN_TYPE *)data));
  }
}

VF_INLINE void VF_VEC(store_vec)(char *data, const vf_vec *x, int count, unsigned format,
                                 unsigned converts) {
  if (VF_LIKELY(format == VF_FORMAT_PLAIN) || !converts) {
    VF_EACH(VF_VEC(store_plain)(data + k * VF_WIDTH * sizeof(VF_PLAIN_TYPE), x[k]));
#if VF_HAS_FLOAT16
  } else if (format == VF_FLOAT16) {
    VF_EACH(VF_VEC(store_float16)((VF_VEC(halves) *)data + k, x[k]));
#endif
  } else {
#if VF_HAS_BFLOAT16
    VF_UNROLL
    for (int k = 0; k < count; k += 2)
      VF_VEC(store_bfloat16)((VF_VEC(halves) *)data + k, x + k, count > 1 ? 2 : 1);
#else
    VF_EACH(VF_VEC(store_half_width)((VF_HALF_WIDTH_TYPE *)data + k * VF_WIDTH, x[k]));
#endif
  }
}

VF_INLINE void VF_VEC(load_ivec)(vf_ivec *x, int count, const char *data, unsigned format,
                                 unsigned converts) {
  if (format == VF_FORMAT_PLAIN) {
    VF_EACH(memcpy(&x[k], data + k * sizeof *x, sizeof *x));
  } else {
    VF_EACH(x[k] = vf_ivec_of(*(const VF_VEC(int) *)data));
  }
}

VF_INLINE void VF_VEC(store_ivec)(char *data, const vf_ivec *x, int count, unsigned format,
                                  unsigned converts) {
  VF_EACH(memcpy(data + k * sizeof *x, &x[k], sizeof *x));
}

/* Any byte but 0 is a true bool. */
VF_INLINE vf_ivec VF_VEC(load_bools)(const uint8_t *items) {
#if VF_ISA_BYTES == 64 && VF_WIDTH == 16
  return (vf_ivec)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)items)) != 0;
#elif VF_ISA_BYTES == 32 && VF_WIDTH == 8
  return (vf_ivec)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)items)) != 0;
#else
  return (vf_ivec){VF_EACH_SLOT(VF_SLOT_ITEM, items)} != 0;
#endif
}

VF_INLINE void VF_VEC(load_mask)(vf_ivec *x, int count, const char *data, unsigned format,
                                 unsigned converts) {
  if (format == VF_FORMAT_PLAIN) {
    VF_EACH(x[k] = VF_VEC(load_bools)((const uint8_t *)data + k * VF_WIDTH));
  } else {
    VF_EACH(x[k] = vf_ivec_of(*data) != 0);
  }
}

/* ---- Structs of vectors ---- */

/* Copies one slot of each of `count` vectors to all slots of a vector. */
VF_INLINE void VF_VEC(broadcast_slot)(vf_ivec *to, const void *from, size_t count, size_t slot) {
  VF_UNROLL
  for (size_t i = 0; i < count; i++) {
    VF_VEC(int) bits;
    memcpy(&bits, (const char *)from + (i * VF_WIDTH + slot) * sizeof bits, sizeof bits);
    to[i] = vf_ivec_of(bits);
  }
}

/* A row's last vector moves back to fit, and so overlaps the one before it. */
VF_INLINE int64_t VF_VEC(fit)(int64_t column, int64_t columns) {
  return column < columns - VF_WIDTH ? column : columns - VF_WIDTH;
}

/* The positions in a lane of a vector's elements, where each is `step` beyond the one before. */
VF_INLINE vf_ivec VF_VEC(positions)(int64_t first, int64_t step) {
  const vf_uvec slots = {VF_EACH_SLOT(VF_SLOT_NUMBER, 0)};
  return (vf_ivec)((vf_uvec)vf_ivec_of(first) + slots * (vf_uvec)vf_ivec_of(step));
}

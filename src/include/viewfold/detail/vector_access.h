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

VF_INLINE vf_vec VF_VEC(load_plain)(const VF_PLAIN_TYPE *items) {
  return VF_WIDTH == 1 ? vf_vec_of(*items) : vf_vec_load((const vf_number *)items);
}

VF_INLINE void VF_VEC(store_plain)(VF_PLAIN_TYPE *items, vf_vec x) {
  if (VF_WIDTH == 1)
    *items = (VF_PLAIN_TYPE)VF_LANE(x, 0);
  else
    vf_vec_store((vf_number *)items, x);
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

/* The bit of that dtype, if there is one. */
#undef VF_HALF_WIDTH
#define VF_HALF_WIDTH (VF_HALF_WIDTH_DTYPE == VF_AUTO ? 0U : 1U << VF_HALF_WIDTH_DTYPE)

/* ---- 16-bit floats ---- */

#undef VF_SHORT_FLOATS
#undef VF_HAS_BFLOAT16
#undef VF_HAS_FLOAT16
#define VF_HAS_BFLOAT16 (VF_NUMBER_IS(float32) && VF_WIDTH > 1)
#define VF_HAS_FLOAT16 (VF_NUMBER_IS(float32) && VF_ISA_BYTES > 16)
#define VF_SHORT_FLOATS \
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

/* ---- Bytes ----
 * Only a formula that declares a result of int8 or uint8 stores these, and none loads them. */

#undef VF_BYTE_RESULTS
#define VF_BYTE_RESULTS (VF_HAS_BFLOAT16 ? 1U << VF_INT8 | 1U << VF_UINT8 : 0)

#if VF_HAS_BFLOAT16
/* Converts as a cast does: toward zero, within the ends of the dtype, and NaN to 0. */
VF_INLINE vf_ivec VF_VEC(within_a_byte)(vf_vec x, bool is_signed) {
  const vf_vec low = vf_vec_of(is_signed ? INT8_MIN : 0), high = low + UINT8_MAX;
  const vf_vec number = vf_vec_select(vf_vec_is_nan(x), vf_vec_of(0), x);
  return __builtin_convertvector(vf_vec_min(vf_vec_max(number, low), high), vf_ivec);
}

/* Stores `count` vectors: 1, 2 or 4. */
VF_INLINE void VF_VEC(store_bytes)(uint8_t *items, const vf_vec *x, int count, bool is_signed) {
#define VF_BYTE_AT(k) VF_VEC(within_a_byte)(x[(k) % count], is_signed)
#if VF_ISA_BYTES > 16
#if VF_ISA_BYTES == 64
#define VF_PACK(name, a, b) ((vf_ivec)_mm512_##name((__m512i)(a), (__m512i)(b)))
#else
#define VF_PACK(name, a, b) ((vf_ivec)_mm256_##name((__m256i)(a), (__m256i)(b)))
#endif
  /* A pack works on each piece of 16 bytes apart, and the last step puts the pieces in order. */
#define VF_PACKED_AT(unused, i) ((i) % (VF_WIDTH / 4) * 4 + (i) / (VF_WIDTH / 4))
  const vf_ivec a = VF_PACK(packs_epi32, VF_BYTE_AT(0), VF_BYTE_AT(1));
  const vf_ivec b = VF_PACK(packs_epi32, VF_BYTE_AT(2), VF_BYTE_AT(3));
  const vf_ivec packed = is_signed ? VF_PACK(packs_epi16, a, b) : VF_PACK(packus_epi16, a, b);
  const vf_ivec stored = VF_SHUFFLE(vf_ivec, packed, packed, VF_EACH_SLOT(VF_PACKED_AT, 0));
  memcpy(items, &stored, (size_t)count * VF_WIDTH);
#undef VF_PACKED_AT
#undef VF_PACK
#else
  /* Narrowing in two steps keeps gcc from moving each slot by itself. */
  typedef uint8_t bytes __attribute__((vector_size(VF_WIDTH)));
  VF_UNROLL
  for (int k = 0; k < count; k++) {
    const bytes stored =
        __builtin_convertvector(__builtin_convertvector(VF_BYTE_AT(k), VF_VEC(halves)), bytes);
    memcpy(items + k * VF_WIDTH, &stored, sizeof stored);
  }
#endif
#undef VF_BYTE_AT
}
#endif

/* ---- Vectors of a stream ----
 * `count` and `converts`, which is as in vf_loops, are constants. */

/* Runs a statement for each k below the local variable `count`. */
#undef VF_EACH
#define VF_EACH(statement) \
  VF_UNROLL                \
  for (int k = 0; k < count; k++) statement

VF_INLINE char *VF_VEC(find)(vf_port port, int64_t row, int64_t column) {
  return port.data + row * port.down + column * port.right;
}

/* Prefetches for the bytes of a group from `first` up to `end`. A single vector ends a row, or else
 * has so much work that the processor's own prefetching keeps up. */
VF_INLINE void VF_VEC(prefetch)(const char *data, vf_port port, int count, int first, int end) {
  if (count == 1) return;
  VF_UNROLL
  for (int line = first; line < end; line += 64)
    VF_PREFETCH((uintptr_t)data + (uintptr_t)port.ahead + (uintptr_t)line);
}

/* Finds a group, and prefetches as much of it as a format of half the width has. */
VF_INLINE char *VF_VEC(reach)(vf_port port, int64_t row, int64_t column, int count) {
  char *data = VF_VEC(find)(port, row, column);
  VF_VEC(prefetch)(data, port, count, 0, count * VF_ISA_BYTES / 2);
  return data;
}

/* Prefetches the rest of it, for the plain format. */
VF_INLINE void VF_VEC(reach_further)(const char *data, vf_port port, int count) {
  VF_VEC(prefetch)(data, port, count, (count * VF_ISA_BYTES / 2 + 63) & -64, count * VF_ISA_BYTES);
}

/* The k-th vector's items, of a type, from the local variable `data` on. */
#undef VF_ITEMS
#define VF_ITEMS(type) ((type *)data + k * VF_WIDTH)

VF_INLINE void VF_VEC(load_vecs)(vf_vec *x, int count, vf_port port, int64_t row, int64_t column,
                                 unsigned converts) {
  const char *data = VF_VEC(reach)(port, row, column, count);
  if (VF_LIKELY(port.format == VF_FORMAT_PLAIN)) {
    VF_VEC(reach_further)(data, port, count);
    VF_EACH(x[k] = VF_VEC(load_plain)(VF_ITEMS(const VF_PLAIN_TYPE)));
#if VF_HAS_BFLOAT16
  } else if (converts && VF_LIKELY(port.format == VF_BFLOAT16)) {
    VF_EACH(x[k] = VF_VEC(load_bfloat16)((const VF_VEC(halves) *)data + k));
#endif
#if VF_HAS_FLOAT16
  } else if (converts && VF_LIKELY(port.format == VF_FLOAT16)) {
    VF_EACH(x[k] = VF_VEC(load_float16)((const VF_VEC(halves) *)data + k));
#endif
#if VF_NUMBER_BYTES == 8
  } else if (converts && port.format != VF_FORMAT_CONSTANT) {
    VF_EACH(x[k] = VF_VEC(load_half_width)(VF_ITEMS(const VF_HALF_WIDTH_TYPE)));
#endif
  } else {
    VF_EACH(x[k] = vf_vec_of(*(const VF_PLAIN_TYPE *)data));
  }
}

VF_INLINE void VF_VEC(store_vecs)(vf_port port, int64_t row, int64_t column, const vf_vec *x,
                                  int count, unsigned converts) {
  char *data = VF_VEC(reach)(port, row, column, count);
  if (VF_LIKELY(port.format == VF_FORMAT_PLAIN) || !converts) {
    VF_VEC(reach_further)(data, port, count);
    VF_EACH(VF_VEC(store_plain)(VF_ITEMS(VF_PLAIN_TYPE), x[k]));
    return;
  }
#if VF_HAS_BFLOAT16
  if (converts & VF_BYTE_RESULTS && port.right == 1) {
    VF_UNROLL
    for (int k = 0; k < count; k += 4)
      VF_VEC(store_bytes)(VF_ITEMS(uint8_t), x + k, count < 4 ? count : 4, port.format == VF_INT8);
    return;
  }
  VF_VEC(halves) *items = (VF_VEC(halves) *)data;
#if VF_HAS_FLOAT16
  if (port.format == VF_FLOAT16) {
    VF_EACH(VF_VEC(store_float16)(items + k, x[k]));
    return;
  }
#endif
  VF_UNROLL
  for (int k = 0; k < count; k += 2) VF_VEC(store_bfloat16)(items + k, x + k, count > 1 ? 2 : 1);
#else
  VF_EACH(VF_VEC(store_half_width)(VF_ITEMS(VF_HALF_WIDTH_TYPE), x[k]));
#endif
}

/* A kept value is always in the plain format. */
VF_INLINE void vf_load_kept_vecs(vf_vec *x, int count, vf_port port, int64_t row, int64_t column) {
  port.format = VF_FORMAT_PLAIN;
  port.right = sizeof(VF_PLAIN_TYPE);
  VF_VEC(load_vecs)(x, count, port, row, column, 0);
}

VF_INLINE void vf_store_kept_vecs(vf_port port, int64_t row, int64_t column, const vf_vec *x,
                                  int count) {
  port.right = sizeof(VF_PLAIN_TYPE);
  VF_VEC(store_vecs)(port, row, column, x, count, 0);
}

VF_INLINE void vf_load_ivecs(vf_ivec *x, int count, vf_port port, int64_t row, int64_t column) {
  const char *data = VF_VEC(reach)(port, row, column, count);
  if (port.format == VF_FORMAT_PLAIN) {
    VF_EACH(memcpy(&x[k], VF_ITEMS(const VF_VEC(int)), sizeof *x));
  } else {
    VF_EACH(x[k] = vf_ivec_of(*(const VF_VEC(int) *)data));
  }
}

VF_INLINE void vf_store_ivecs(vf_port port, int64_t row, int64_t column, const vf_ivec *x,
                              int count) {
  char *data = VF_VEC(reach)(port, row, column, count);
  VF_EACH(memcpy(VF_ITEMS(VF_VEC(int)), &x[k], sizeof *x));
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

VF_INLINE void vf_load_masks(vf_ivec *x, int count, vf_port port, int64_t row, int64_t column) {
  const char *data = VF_VEC(reach)(port, row, column, count > 1 ? 2 : 1);
  if (port.format == VF_FORMAT_PLAIN) {
    VF_EACH(x[k] = VF_VEC(load_bools)(VF_ITEMS(const uint8_t)));
  } else {
    VF_EACH(x[k] = vf_mask_of(*data));
  }
}

/* ---- The same for one vector ---- */

VF_INLINE vf_vec VF_VEC(load_vec)(vf_port port, int64_t row, int64_t column, unsigned converts) {
  vf_vec x;
  VF_VEC(load_vecs)(&x, 1, port, row, column, converts);
  return x;
}

VF_INLINE vf_vec vf_load_kept_vec(vf_port port, int64_t row, int64_t column) {
  vf_vec x;
  vf_load_kept_vecs(&x, 1, port, row, column);
  return x;
}

VF_INLINE vf_ivec vf_load_ivec(vf_port port, int64_t row, int64_t column) {
  vf_ivec x;
  vf_load_ivecs(&x, 1, port, row, column);
  return x;
}

VF_INLINE vf_ivec vf_load_mask(vf_port port, int64_t row, int64_t column) {
  vf_ivec x;
  vf_load_masks(&x, 1, port, row, column);
  return x;
}

VF_INLINE void VF_VEC(store_vec)(vf_port port, int64_t row, int64_t column, vf_vec x,
                                 unsigned converts) {
  VF_VEC(store_vecs)(port, row, column, &x, 1, converts);
}

VF_INLINE void vf_store_kept_vec(vf_port port, int64_t row, int64_t column, vf_vec x) {
  vf_store_kept_vecs(port, row, column, &x, 1);
}

VF_INLINE void vf_store_ivec(vf_port port, int64_t row, int64_t column, vf_ivec x) {
  vf_store_ivecs(port, row, column, &x, 1);
}

/* ---- Single elements, each of which stands in every slot ----
 * They are those of one column, in `count` rows. Only scans take these, and they convert nothing
 * but half their width. */

#undef VF_ELEMENT
#define VF_ELEMENT(type) *(type *)VF_VEC(find)(port, row + k, column)

VF_INLINE void VF_VEC(load_elements)(vf_vec *x, int count, vf_port port, int64_t row,
                                     int64_t column, unsigned converts) {
  if (converts && VF_LIKELY(port.format == (int)VF_HALF_WIDTH_DTYPE)) {
    VF_EACH(x[k] = vf_vec_of(VF_ELEMENT(const VF_HALF_WIDTH_TYPE)));
  } else {
    VF_EACH(x[k] = vf_vec_of(VF_ELEMENT(const VF_PLAIN_TYPE)));
  }
}

VF_INLINE void VF_VEC(store_elements)(vf_port port, int64_t row, int64_t column, const vf_vec *x,
                                      int count, unsigned converts) {
  if (converts && port.format != VF_FORMAT_PLAIN) {
    VF_EACH(VF_ELEMENT(VF_HALF_WIDTH_TYPE) = (VF_HALF_WIDTH_TYPE)VF_LANE(x[k], 0));
  } else {
    VF_EACH(VF_ELEMENT(VF_PLAIN_TYPE) = VF_LANE(x[k], 0));
  }
}

VF_INLINE void vf_store_ivec_elements(vf_port port, int64_t row, int64_t column, const vf_ivec *x,
                                      int count) {
  VF_EACH(VF_ELEMENT(VF_VEC(int)) = VF_LANE(x[k], 0));
}

VF_INLINE vf_vec VF_VEC(load_element)(vf_port port, int64_t row, int64_t column,
                                      unsigned converts) {
  vf_vec x;
  VF_VEC(load_elements)(&x, 1, port, row, column, converts);
  return x;
}

VF_INLINE void VF_VEC(store_element)(vf_port port, int64_t row, int64_t column, vf_vec x,
                                     unsigned converts) {
  VF_VEC(store_elements)(port, row, column, &x, 1, converts);
}

VF_INLINE void vf_store_ivec_element(vf_port port, int64_t row, int64_t column, vf_ivec x) {
  vf_store_ivec_elements(port, row, column, &x, 1);
}

/* Vectors of keys: all that selection and sorting need to know of an instruction set. A vector has
 * WIDTH slots of one key each. A set of slots is an unsigned with a bit for each. */

#define key OWN(key)
#define unsigned_key OWN(unsigned_key)
#define vec OWN(vector)
#define narrow_vec NARROW(vector)

#undef KEY_MAX
#undef INFINITY_BITS
#if KEY_BITS == 32
typedef int32_t key;
typedef uint32_t unsigned_key;
#define KEY_MAX INT32_MAX
#define INFINITY_BITS 0x7f800000
#else
typedef int64_t key;
typedef uint64_t unsigned_key;
#define KEY_MAX INT64_MAX
#define INFINITY_BITS 0x7ff0000000000000
#endif
#define KEY_MIN (-KEY_MAX - 1)

/* With room for only two keys, shuffles cost more than they gain, so a plain number is used. */
#undef WIDTH
#if VF_ISA_BYTES * 8 / KEY_BITS == 16
#define WIDTH 16
#elif VF_ISA_BYTES * 8 / KEY_BITS == 8
#define WIDTH 8
#elif VF_ISA_BYTES * 8 / KEY_BITS == 4
#define WIDTH 4
#else
#define WIDTH 1
#endif
#define ALL_SLOTS ((1U << WIDTH) - 1)

/* EACH_SLOT(f, a) is f(a, 0), f(a, 1) and so on. */
#define EACH_SLOT(f, a) VF_JOIN(SLOTS, WIDTH)(f, a)

#undef SLOT
#undef WHERE
#if WIDTH > 1
typedef key vec __attribute__((vector_size(VF_ISA_BYTES)));
#define SLOT(v, i) ((v)[i])
#define WHERE(comparison) (comparison)
#else
typedef key vec;
#define SLOT(v, i) (*((void)(i), &(v)))
#define WHERE(comparison) (-(key)(comparison))
#endif

/* The intrinsic of that name for this size of key. */
#define AVX512(name) VF_JOIN(_mm512_##name, VF_JOIN(AVX512_SUFFIX, KEY_BITS))
#define AVX512_SUFFIX_32 epi32
#define AVX512_SUFFIX_64 epi64

INLINE vec OWN(broadcast)(key value) { return (vec){EACH_SLOT(SLOT_SAME, value)}; }
INLINE vec OWN(slot_numbers)(void) { return (vec){EACH_SLOT(SLOT_NUMBER, 0)}; }

/* `where` has all bits set in the slots that take `a`, and none in the others. */
INLINE vec OWN(blend)(vec where, vec a, vec b) { return (a & where) | (b & ~where); }

INLINE vec OWN(load)(const void *from) {
  vec v;
  memcpy(&v, from, sizeof v);
  return v;
}

INLINE void OWN(store)(key *to, vec v) { memcpy(to, &v, sizeof v); }

/* The first `count` slots, or all. */
INLINE unsigned OWN(first_slots)(int64_t count) {
  return count < WIDTH ? (1U << count) - 1 : ALL_SLOTS;
}

/* Reads fewer elements than a vector holds. The other slots repeat the first. */
INLINE vec OWN(load_partial)(const char *from, int64_t count) {
  key first;
  memcpy(&first, from, sizeof first);
  vec v = OWN(broadcast)(first);
#if VF_ISA_BYTES == 64
  return (vec)AVX512(mask_loadu)((__m512i)v, (1U << count) - 1, from);
#elif VF_ISA_BYTES == 32
  const vec wanted = OWN(slot_numbers)() < (key)count;
  return OWN(blend)(wanted, (vec)_mm256_maskload_epi32((const int *)from, (__m256i)wanted), v);
#else
  VF_UNROLL
  for (int i = 1; i < WIDTH; i++) {
    key element;
    memcpy(&element, from + (i < count ? i : 0) * sizeof(key), sizeof element);
    SLOT(v, i) = element;
  }
  return v;
#endif
}

#undef NATIVE
#if VF_ISA_BYTES == 64
#define NATIVE(name, a, b) (vec) AVX512(name)((__m512i)(a), (__m512i)(b))
#elif VF_ISA_BYTES == 32 && KEY_BITS == 32
#define NATIVE(name, a, b) (vec) _mm256_##name##_epi32((__m256i)(a), (__m256i)(b))
#elif defined(__aarch64__) && WIDTH == 4
#define NATIVE(name, a, b) (vec) v##name##q_s32((int32x4_t)(a), (int32x4_t)(b))
#endif

#ifdef NATIVE
INLINE vec OWN(min)(vec a, vec b) { return NATIVE(min, a, b); }
INLINE vec OWN(max)(vec a, vec b) { return NATIVE(max, a, b); }
#else
INLINE vec OWN(min)(vec a, vec b) { return a ^ ((a ^ b) & WHERE(a > b)); }
INLINE vec OWN(max)(vec a, vec b) { return b ^ ((a ^ b) & WHERE(a > b)); }
#endif

#if VF_ISA_BYTES == 64
INLINE unsigned OWN(less)(vec a, vec b) {
  return VF_JOIN(AVX512(cmplt), mask)((__m512i)a, (__m512i)b);
}
INLINE unsigned OWN(equal)(vec a, vec b) {
  return VF_JOIN(AVX512(cmpeq), mask)((__m512i)a, (__m512i)b);
}
#else
INLINE unsigned OWN(slots_of)(vec where) {
#if VF_ISA_BYTES == 32 && KEY_BITS == 32
  return (unsigned)_mm256_movemask_ps((__m256)where);
#elif VF_ISA_BYTES == 32
  return (unsigned)_mm256_movemask_pd((__m256d)where);
#elif WIDTH == 1
  return where & 1;
#elif VF_X86
  return (unsigned)_mm_movemask_ps((__m128)where);
#else
  const vec bits = where & (vec){1, 2, 4, 8};
  return (unsigned)(bits[0] + bits[1] + bits[2] + bits[3]);
#endif
}

INLINE unsigned OWN(less)(vec a, vec b) { return OWN(slots_of)(WHERE(a < b)); }
INLINE unsigned OWN(equal)(vec a, vec b) { return OWN(slots_of)(WHERE(a == b)); }
#endif

INLINE int64_t OWN(count_slots)(unsigned slots) {
#if VF_ISA_BYTES > 16
  return __builtin_popcount(slots);
#else
  return WIDTH == 1 ? slots : POPCOUNT_4(slots);
#endif
}

/* Stores the given slots side by side. It may overwrite WIDTH keys in all. */
INLINE void OWN(compress_store)(key *to, vec v, unsigned slots) {
#if VF_ISA_BYTES == 64
  OWN(store)(to, (vec)AVX512(mask_compress)((__m512i)v, slots, (__m512i)v));
#elif VF_ISA_BYTES == 32
  /* A slot of 64 bits moves as two of 32. */
  const __m256i nibbles = _mm256_set1_epi32((int)compress_table[slots]);
  const int parts = KEY_BITS / 32;
  const narrow_vec part = NARROW(slot_numbers)();
  const narrow_vec source = ((narrow_vec)nibbles >> part / parts * 4 & 7) * parts + part % parts;
  OWN(store)(to, (vec)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)source));
#else
  VF_UNROLL
  for (int i = 0; i < WIDTH; i++) {
    *to = SLOT(v, i);
    to += slots >> i & 1;
  }
#endif
}

/* A float's sign and magnitude become two's complement, so -0.0 and 0.0 get the same key. */
INLINE vec OWN(to_keys)(vec bits, vf_keyed_lane lane) {
  if (lane.is_float) {
    const vec magnitude = bits & KEY_MAX, negative = bits >> (KEY_BITS - 1);
    bits = OWN(blend)(WHERE(magnitude > INFINITY_BITS), OWN(broadcast)(KEY_MAX),
                      (magnitude ^ negative) - negative);
  }
  return bits ^ (key)lane.flip;
}

INLINE const char *OWN(element_at)(vf_keyed_lane lane, int64_t index) {
  return (const char *)lane.elements + index * (int64_t)sizeof(key);
}

/* The keys from `index` on. Slots past the end repeat the first. */
INLINE vec OWN(keys_at)(vf_keyed_lane lane, int64_t index) {
  const char *from = OWN(element_at)(lane, index);
  const int64_t left = lane.n - index;
  return OWN(to_keys)(left >= WIDTH ? OWN(load)(from) : OWN(load_partial)(from, left), lane);
}

/* One element's key, in every slot. */
INLINE vec OWN(key_of)(vf_keyed_lane lane, int64_t index) {
  key bits;
  memcpy(&bits, OWN(element_at)(lane, index), sizeof bits);
  return OWN(to_keys)(OWN(broadcast)(bits), lane);
}

/* Elements that are keys already. */
INLINE vf_keyed_lane OWN(lane_of_keys)(const key *keys, int64_t n) {
  return (vf_keyed_lane){keys, n, false, 0};
}

/* The types and basic operations of <viewfold/vector.h>, for one instance. */

typedef VF_NUMBER_TYPE vf_number;
typedef VF_PASTE(int, VF_NUMBER_BITS, _t) VF_VEC(int);
typedef VF_PASTE(uint, VF_NUMBER_BITS, _t) VF_VEC(uint);

#if VF_WIDTH > 1
typedef vf_number vf_vec __attribute__((vector_size(VF_ISA_BYTES)));
typedef VF_VEC(int) vf_ivec __attribute__((vector_size(VF_ISA_BYTES)));
typedef VF_VEC(uint) vf_uvec __attribute__((vector_size(VF_ISA_BYTES)));
#else
typedef vf_number vf_vec;
typedef VF_VEC(int) vf_ivec;
typedef VF_VEC(uint) vf_uvec;
#endif

/* VF_NATIVE(max, a, b) is the instruction of that name, where the set has a fitting one. */
#undef VF_NATIVE
#undef VF_NATIVE_SUFFIX
#if VF_NUMBER_BYTES == 4
#define VF_NATIVE_SUFFIX(name) VF_JOIN(name, ps)
#else
#define VF_NATIVE_SUFFIX(name) VF_JOIN(name, pd)
#endif
#if VF_X86 && VF_IS_FLOAT && VF_ISA_BYTES == 16
#define VF_NATIVE(name, ...) VF_NATIVE_SUFFIX(_mm_##name)(__VA_ARGS__)
#elif VF_X86 && VF_IS_FLOAT && VF_ISA_BYTES == 32
#define VF_NATIVE(name, ...) VF_NATIVE_SUFFIX(_mm256_##name)(__VA_ARGS__)
#elif VF_X86 && VF_IS_FLOAT && VF_ISA_BYTES == 64
#define VF_NATIVE(name, ...) VF_NATIVE_SUFFIX(_mm512_##name)(__VA_ARGS__)
#endif

/* VF_NEON(vsqrtq, x) is the same for AArch64. */
#undef VF_NEON
#if VF_NUMBER_BYTES == 4
#define VF_NEON(name, ...) name##_f32(__VA_ARGS__)
#else
#define VF_NEON(name, ...) name##_f64(__VA_ARGS__)
#endif

VF_INLINE vf_vec VF_VEC(of)(vf_number value) { return (vf_vec){VF_EACH_SLOT(VF_SLOT_SAME, value)}; }

VF_INLINE vf_ivec VF_VEC(signed_of)(int64_t value) {
  return (vf_ivec){VF_EACH_SLOT(VF_SLOT_SAME, (VF_VEC(int))value)};
}

#if VF_WIDTH > 1
VF_INLINE vf_vec vf_vec_from_ivec(vf_ivec integers) {
  return __builtin_convertvector(integers, vf_vec);
}
VF_INLINE vf_ivec vf_ivec_from_mask(vf_ivec mask) { return -mask; }

/* gcc makes one AVX-512 blend of this sum, but two instructions of the same with `|`. Comparing the
 * mask changes no slot, and lets it do so where several selections share a mask. */
VF_INLINE vf_ivec vf_ivec_select(vf_ivec mask, vf_ivec a, vf_ivec b) {
  const vf_ivec chosen = VF_ISA_BYTES == 64 ? mask < 0 : mask;
  return (a & chosen) + (b & ~chosen);
}

VF_INLINE vf_vec vf_vec_select(vf_ivec mask, vf_vec a, vf_vec b) {
  return (vf_vec)vf_ivec_select(mask, (vf_ivec)a, (vf_ivec)b);
}
#else
VF_INLINE vf_vec vf_vec_from_ivec(vf_ivec integers) { return (vf_vec)integers; }
VF_INLINE vf_ivec vf_ivec_from_mask(vf_ivec mask) { return mask != 0; }
VF_INLINE vf_ivec vf_ivec_select(vf_ivec mask, vf_ivec a, vf_ivec b) { return mask ? a : b; }
VF_INLINE vf_vec vf_vec_select(vf_ivec mask, vf_vec a, vf_vec b) { return mask ? a : b; }
#endif

/* C leaves the overflow of signed integers undefined, so these compute in unsigned ones. A plain
 * number must not be promoted to int either. */
#if VF_WIDTH > 1
#define VF_BITS(x) ((vf_uvec)(x))
#else
#define VF_BITS(x) ((uint64_t)(x))
#endif
VF_INLINE vf_ivec vf_ivec_add(vf_ivec a, vf_ivec b) { return (vf_ivec)(VF_BITS(a) + VF_BITS(b)); }
VF_INLINE vf_ivec vf_ivec_sub(vf_ivec a, vf_ivec b) { return (vf_ivec)(VF_BITS(a) - VF_BITS(b)); }
VF_INLINE vf_ivec vf_ivec_neg(vf_ivec a) { return (vf_ivec)-VF_BITS(a); }

VF_INLINE vf_ivec vf_ivec_mul(vf_ivec a, vf_ivec b) {
#if VF_X86 && VF_NUMBER_BYTES == 1 && VF_WIDTH > 1
  /* x86 has no product of bytes. Taking the even and the odd ones where they lie, as halves of
   * 16-bit numbers, spares the shuffles with which a compiler would widen them. */
  typedef uint16_t pairs __attribute__((vector_size(VF_ISA_BYTES)));
  const pairs x = (pairs)a, y = (pairs)b;
  return (vf_ivec)((x * y & 0x00ff) | (x >> 8) * (y & 0xff00));
#else
  return (vf_ivec)(VF_BITS(a) * VF_BITS(b));
#endif
}

#if VF_IS_FLOAT
#undef VF_BITS
#define VF_BITS(x) (x)
VF_INLINE vf_vec vf_vec_mul(vf_vec a, vf_vec b) { return a * b; }
#else
VF_INLINE vf_vec vf_vec_mul(vf_vec a, vf_vec b) {
  return (vf_vec)vf_ivec_mul((vf_ivec)a, (vf_ivec)b);
}
#endif
VF_INLINE vf_vec vf_vec_add(vf_vec a, vf_vec b) { return (vf_vec)(VF_BITS(a) + VF_BITS(b)); }
VF_INLINE vf_vec vf_vec_sub(vf_vec a, vf_vec b) { return (vf_vec)(VF_BITS(a) - VF_BITS(b)); }
VF_INLINE vf_vec vf_vec_neg(vf_vec a) { return (vf_vec)-VF_BITS(a); }
#undef VF_BITS

/* a * b + c, which rounds once where the instruction set has a fused multiply-add. */
VF_INLINE vf_vec vf_vec_fma(vf_vec a, vf_vec b, vf_vec c) {
#if defined(VF_NATIVE) && VF_ISA_BYTES > 16
  return VF_NATIVE(fmadd, a, b, c);
#elif defined(__aarch64__) && VF_IS_FLOAT && VF_WIDTH > 1
  return VF_NEON(vfmaq, c, a, b);
#else
  return vf_vec_add(vf_vec_mul(a, b), c);
#endif
}

VF_INLINE bool vf_ivec_any(vf_ivec mask) {
#if VF_X86 && VF_ISA_BYTES == 64
  return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif VF_X86 && VF_ISA_BYTES == 32
  return _mm256_movemask_epi8((__m256i)mask) != 0;
#else
  uint64_t words[(sizeof mask + 7) / 8] = {0}, any = 0;
  memcpy(words, &mask, sizeof mask);
  for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) any |= words[i];
  return any != 0;
#endif
}

VF_INLINE vf_ivec vf_vec_is_nan(vf_vec x) {
  const vf_vec same = x;
  return x != same;
}

#ifdef VF_NATIVE
VF_INLINE vf_vec vf_vec_max(vf_vec a, vf_vec b) { return VF_NATIVE(max, a, b); }
VF_INLINE vf_vec vf_vec_min(vf_vec a, vf_vec b) { return VF_NATIVE(min, a, b); }
#elif VF_X86 && (VF_ISA_BYTES == 64 || (VF_ISA_BYTES == 32 && VF_NUMBER_BYTES < 8))
#define VF_ON_INTEGERS(name, a, b)                               \
  ((vf_vec)((vf_number)-1 < 1 ? VF_INSTRUCTION(name##_epi, a, b) \
                              : VF_INSTRUCTION(name##_epu, a, b)))
#if VF_ISA_BYTES == 64
#define VF_INSTRUCTION(name, a, b) \
  VF_PASTE(_mm512_, name, VF_NUMBER_BITS)((__m512i)(a), (__m512i)(b))
#else
#define VF_INSTRUCTION(name, a, b) \
  VF_PASTE(_mm256_, name, VF_NUMBER_BITS)((__m256i)(a), (__m256i)(b))
#endif
VF_INLINE vf_vec vf_vec_max(vf_vec a, vf_vec b) { return VF_ON_INTEGERS(max, a, b); }
VF_INLINE vf_vec vf_vec_min(vf_vec a, vf_vec b) { return VF_ON_INTEGERS(min, a, b); }
#undef VF_ON_INTEGERS
#undef VF_INSTRUCTION
#else
VF_INLINE vf_vec vf_vec_max(vf_vec a, vf_vec b) { return vf_vec_select(a > b, a, b); }
VF_INLINE vf_vec vf_vec_min(vf_vec a, vf_vec b) { return vf_vec_select(a < b, a, b); }
#endif

/* The most negative integer stays as it is. */
VF_INLINE vf_vec vf_vec_abs(vf_vec x) {
#if VF_IS_FLOAT && VF_WIDTH > 1
  return (vf_vec)((vf_uvec)x & ~(vf_uvec)vf_vec_of(-0.0));
#elif VF_IS_FLOAT
  return signbit(x) ? -x : x;
#else
  return vf_vec_select(x > 0, x, vf_vec_neg(x));
#endif
}

/* `extreme` is the max or min of a and b, and so is NaN already if b was. This makes it NaN where a
 * is too, with a mask of all ones, which is a NaN. */
VF_INLINE vf_vec VF_VEC(or_nan)(vf_vec extreme, vf_vec a) {
#if VF_WIDTH > 1
  return (vf_vec)((vf_ivec)extreme | vf_vec_is_nan(a));
#else
  return vf_vec_is_nan(a) ? a : extreme;
#endif
}

VF_INLINE vf_vec vf_vec_maximum(vf_vec a, vf_vec b) { return VF_VEC(or_nan)(vf_vec_max(a, b), a); }
VF_INLINE vf_vec vf_vec_minimum(vf_vec a, vf_vec b) { return VF_VEC(or_nan)(vf_vec_min(a, b), a); }

VF_INLINE vf_vec vf_vec_sign(vf_vec x) {
  const vf_vec zero = vf_vec_of(0);
  return vf_vec_select(x > zero, vf_vec_of(1), vf_vec_select(x < zero, vf_vec_of(-1), zero));
}

#if VF_IS_FLOAT
VF_INLINE vf_ivec vf_vec_is_finite(vf_vec x) { return vf_vec_abs(x) < vf_vec_of(INFINITY); }
#else
VF_INLINE vf_ivec vf_vec_is_finite(vf_vec x) { return vf_vec_is_nan(x) == 0; }

/* By repeated squaring. Only 1 and -1 have negative powers that are not 0, and for those the lowest
 * bit of the exponent decides. */
VF_INLINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) {
  const vf_vec zero = vf_vec_of(0), one = vf_vec_of(1);
  const vf_ivec negative = y < zero;
  vf_vec power = vf_vec_select(negative & (vf_vec_abs(x) != 1), zero, one);
  for (vf_vec bits = vf_vec_select(negative, y & 1, y); vf_ivec_any(bits != 0); bits >>= 1) {
    power = vf_vec_mul(power, vf_vec_select((bits & 1) != 0, x, one));
    x = vf_vec_mul(x, x);
  }
  return power;
}
#endif

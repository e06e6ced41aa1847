/* Part of vector_math.h: rounding to whole numbers. No result depends on the rounding mode. */

#if VF_X86 && VF_ISA_BYTES == 64
#define VF_ROUND(x86, neon, x) VF_NATIVE(roundscale, x, _MM_FROUND_##x86 | _MM_FROUND_NO_EXC)
#elif VF_X86 && VF_ISA_BYTES == 32
#define VF_ROUND(x86, neon, x) VF_NATIVE(round, x, _MM_FROUND_##x86 | _MM_FROUND_NO_EXC)
#elif defined(__aarch64__) && VF_WIDTH > 1
#define VF_ROUND(x86, neon, x) VF_NEON(neon, x)
#endif

#ifdef VF_ROUND
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) { return VF_ROUND(TO_ZERO, vrndq, x); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return VF_ROUND(TO_NEG_INF, vrndmq, x); }
VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return VF_ROUND(TO_POS_INF, vrndpq, x); }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return VF_ROUND(TO_NEAREST_INT, vrndnq, x); }
#undef VF_ROUND
#else
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) {
#if VF_OWN_MATH
  /* Numbers from `whole` up have no fraction, so adding it rounds one way or the other. */
  const vf_vec whole = vf_vec_of((int64_t)1 << VF_MANTISSA), size = vf_vec_abs(x);
  const vf_vec near = (vf_vec_min(size, whole) + whole) - whole;
  const vf_vec below = near - vf_vec_select(near > size, vf_vec_of(1), vf_vec_of(0));
  return vf_vec_select(size < whole, VF_VEC(copy_sign)(below, x), x);
#else
  return VF_VEC(each_slot)(VF_LIBM(trunc), x);
#endif
}

/* Where the mask holds, this steps from `whole`, which is trunc(x), away from zero. */
VF_INLINE vf_vec VF_VEC(step_outwards)(vf_ivec mask, vf_vec whole, vf_vec x) {
  return whole + VF_VEC(copy_sign)(vf_vec_select(mask, vf_vec_of(1), vf_vec_of(0)), x);
}

VF_INLINE vf_vec vf_vec_floor(vf_vec x) {
  const vf_vec whole = vf_vec_trunc(x);
  return VF_VEC(step_outwards)(whole > x, whole, x);
}

VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return -vf_vec_floor(-x); }

VF_INLINE vf_vec vf_vec_round(vf_vec x) {
  const vf_vec whole = vf_vec_trunc(x), fraction = vf_vec_abs(x - whole), half = vf_vec_of(0.5);
  const vf_ivec odd = vf_vec_trunc(whole * half) != whole * half;
  return VF_VEC(step_outwards)((fraction > half) | ((fraction == half) & odd), whole, x);
}
#endif

VF_INLINE vf_ivec vf_ivec_from_vec(vf_vec x) {
  const int64_t largest = VF_NUMBER_BYTES == 4 ? INT32_MAX : INT64_MAX;
  const vf_vec limit = vf_vec_of((uint64_t)largest + 1);
  const vf_vec inside = vf_vec_select(vf_vec_abs(x) < limit, x, vf_vec_of(0));
#if VF_WIDTH > 1
  const vf_ivec integers = __builtin_convertvector(inside, vf_ivec);
#else
  const vf_ivec integers = (vf_ivec)inside;
#endif
  return vf_ivec_select(x >= limit, vf_ivec_of(largest),
                        vf_ivec_select(x <= -limit, vf_ivec_of(-largest - 1), integers));
}

VF_INLINE vf_ivec vf_vec_to_integer(vf_vec x) { return vf_ivec_from_vec(x); }

VF_OUT_OF_LINE vf_vec VF_VEC(fmod_by_slot)(vf_vec a, vf_vec b) {
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(a, i) = VF_LIBM(fmod)(VF_LANE(a, i), VF_LANE(b, i));
  return a;
}

/* C's fmod, which is exact. While the quotient fits the mantissa, its computed whole part is right
 * or 1 too large, and either way a fused multiply-add leaves a remainder that needs no rounding. */
VF_INLINE vf_vec VF_VEC(fmod)(vf_vec a, vf_vec b) {
#if VF_FUSED
  const vf_vec size = vf_vec_abs(a), unit = vf_vec_abs(b), zero = vf_vec_of(0);
  const vf_ivec fits =
      (vf_ivec)size - (vf_ivec)unit < vf_ivec_of((int64_t)(VF_MANTISSA - 1) << VF_MANTISSA);
  const vf_ivec normal =
      (unit >= vf_vec_of(VF_NUMBER_BYTES == 4 ? FLT_MIN : DBL_MIN)) & vf_vec_is_finite(b);
  if (!vf_ivec_any(~(fits & normal & vf_vec_is_finite(a)))) {
    const vf_vec whole = vf_vec_trunc(vf_vec_select(size < unit, zero, size) / unit);
    const vf_vec rest = vf_vec_fma(-whole, unit, size);
    return VF_VEC(copy_sign)(rest + vf_vec_select(rest < 0, unit, zero), a);
  }
#endif
  return VF_VEC(fmod_by_slot)(a, b);
}

/* These take the steps of vf_real_mod and vf_real_floordiv. */
VF_INLINE vf_vec vf_vec_mod(vf_vec a, vf_vec b) {
  const vf_vec rest = VF_VEC(fmod)(a, b);
  const vf_ivec rounded_up = (rest != 0) & ((a < 0) ^ (b < 0));
  return VF_VEC(copy_sign)(rest + vf_vec_select(rounded_up, b, vf_vec_of(0)), b);
}

VF_INLINE vf_vec vf_vec_floordiv(vf_vec a, vf_vec b) {
  const vf_vec zero = vf_vec_of(0), one = vf_vec_of(1);
  const vf_vec rest = vf_vec_select(b == 0, zero, VF_VEC(fmod)(a, b));
  const vf_ivec rounded_up = (rest != 0) & ((a < 0) ^ (b < 0));
  const vf_vec near = (a - rest) / b - vf_vec_select(rounded_up, one, zero);
  const vf_vec whole = vf_vec_floor(near);
  return VF_VEC(copy_sign)(whole + vf_vec_select(near - whole > vf_vec_of(0.5), one, zero),
                           a * VF_VEC(copy_sign)(one, b));
}

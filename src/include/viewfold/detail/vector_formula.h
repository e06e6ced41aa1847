/* What generated code needs beyond <viewfold/vector.h>, for one instance. */

#if VF_IS_FLOAT || VF_NUMBER_IS(uint64)
typedef vf_number VF_WIDENED;
#else
typedef int64_t VF_WIDENED;
#endif

/* Where a maximum or a minimum starts. */
VF_INLINE vf_ivec vf_ivec_highest(void) {
  return vf_ivec_of(INT64_MAX >> (64 - 8 * VF_NUMBER_BYTES));
}
VF_INLINE vf_ivec vf_ivec_lowest(void) { return ~vf_ivec_highest(); }

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_highest(void) { return vf_vec_of(INFINITY); }
VF_INLINE vf_vec vf_vec_lowest(void) { return vf_vec_of(-INFINITY); }
#else
VF_INLINE vf_vec vf_vec_lowest(void) {
  return (vf_number)-1 < 1 ? (vf_vec)vf_ivec_lowest() : vf_vec_of(0);
}
VF_INLINE vf_vec vf_vec_highest(void) { return ~vf_vec_lowest(); }
#endif

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_nan(void) { return vf_vec_of(NAN); }
#else
VF_INLINE vf_vec vf_vec_nan(void) { return vf_vec_of(0); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) { return x; }
#endif

VF_INLINE vf_ivec vf_vec_is_inf(vf_vec x) { return (vf_vec_is_finite(x) | vf_vec_is_nan(x)) == 0; }

VF_INLINE vf_vec vf_vec_clamp(vf_vec x, vf_vec low, vf_vec high) {
  return vf_vec_minimum(vf_vec_maximum(x, low), high);
}

/* In a kernel of integers the infinities are the ends of its dtype. This makes them `low` and
 * `high`, the ends of a result's. An unsigned kernel cannot tell its low end from a true 0. */
VF_INLINE vf_vec vf_vec_move_ends(vf_vec x, vf_vec low, vf_vec high) {
  if (VF_IS_FLOAT) return x;
  const vf_vec raised = (vf_number)-1 < 1 ? vf_vec_select(x == vf_vec_lowest(), low, x) : x;
  return vf_vec_select(x == vf_vec_highest(), high, raised);
}

/* ---- Division and bits ----
 * "scalars.h" has the rules. */

/* C's division traps on 0 and may on -1, so those become 1. Their quotient is a * b. */
VF_INLINE vf_ivec vf_ivec_floordiv(vf_ivec a, vf_ivec b) {
  const vf_ivec traps = (b == 0) | (b == -1), divisor = vf_ivec_select(traps, vf_ivec_of(1), b);
  const vf_ivec quotient = a / divisor, rounded_up = (quotient * divisor != a) & ((a ^ b) < 0);
  return vf_ivec_select(traps, vf_ivec_mul(a, b), quotient - vf_ivec_from_mask(rounded_up));
}
VF_INLINE vf_ivec vf_ivec_mod(vf_ivec a, vf_ivec b) {
  return vf_ivec_select(b == 0, b, vf_ivec_sub(a, vf_ivec_mul(vf_ivec_floordiv(a, b), b)));
}

VF_INLINE vf_ivec vf_ivec_band(vf_ivec a, vf_ivec b) { return a & b; }
VF_INLINE vf_ivec vf_ivec_bor(vf_ivec a, vf_ivec b) { return a | b; }
VF_INLINE vf_ivec vf_ivec_bxor(vf_ivec a, vf_ivec b) { return a ^ b; }
VF_INLINE vf_ivec vf_ivec_bnot(vf_ivec a) { return ~a; }

/* Applies a shift operator to unsigned integers. */
#define VF_SHIFTED(a, operator, count)                                                \
  vf_ivec_select((vf_uvec)(count) < VF_NUMBER_BITS,                                   \
                 (vf_ivec)((vf_uvec)(a) operator((vf_uvec)(count) % VF_NUMBER_BITS)), \
                 vf_ivec_of(0))

VF_INLINE vf_ivec vf_ivec_shl(vf_ivec a, vf_ivec count) { return VF_SHIFTED(a, <<, count); }
VF_INLINE vf_ivec vf_ivec_shr(vf_ivec a, vf_ivec count) {
  return a >>
         vf_ivec_select((vf_uvec)count < VF_NUMBER_BITS, count, vf_ivec_of(VF_NUMBER_BITS - 1));
}

#if !VF_IS_FLOAT
VF_INLINE vf_ivec vf_vec_to_integer(vf_vec x) { return (vf_ivec)x; }

VF_INLINE vf_vec vf_vec_floordiv(vf_vec a, vf_vec b) {
  if ((vf_number)-1 < 1) return (vf_vec)vf_ivec_floordiv((vf_ivec)a, (vf_ivec)b);
  return vf_vec_select(b == 0, b, a / vf_vec_select(b == 0, vf_vec_of(1), b));
}
VF_INLINE vf_vec vf_vec_mod(vf_vec a, vf_vec b) {
  return vf_vec_select(b == 0, b, vf_vec_sub(a, vf_vec_mul(vf_vec_floordiv(a, b), b)));
}

VF_INLINE vf_vec vf_vec_band(vf_vec a, vf_vec b) { return a & b; }
VF_INLINE vf_vec vf_vec_bor(vf_vec a, vf_vec b) { return a | b; }
VF_INLINE vf_vec vf_vec_bxor(vf_vec a, vf_vec b) { return a ^ b; }
VF_INLINE vf_vec vf_vec_bnot(vf_vec a) { return ~a; }
VF_INLINE vf_vec vf_vec_shl(vf_vec a, vf_vec count) { return (vf_vec)VF_SHIFTED(a, <<, count); }
VF_INLINE vf_vec vf_vec_shr(vf_vec a, vf_vec count) {
  return (vf_vec)((vf_number)-1 < 1 ? vf_ivec_shr((vf_ivec)a, (vf_ivec)count)
                                    : VF_SHIFTED(a, >>, count));
}
#endif
#undef VF_SHIFTED

/* ---- The arithmetic of gradients ----
 * In a gradient 0 times anything is 0, even infinity or NaN. Testing every factor would halve the
 * speed, so float32 multiplies plainly and only checks its results. A NaN there raises the overflow
 * flag, and the engine computes that lane again in float64, which does test the factors. */

#if VF_NUMBER_IS(float32)
VF_INLINE vf_vec vf_vec_weigh(vf_vec a, vf_vec b) { return a * b; }
VF_INLINE vf_vec vf_vec_weigh_add(vf_vec a, vf_vec b, vf_vec c) { return vf_vec_fma(a, b, c); }
VF_INLINE vf_vec vf_vec_share(vf_vec a, vf_vec b) { return a / b; }

VF_INLINE vf_ivec VF_VEC(either_is_nan)(vf_vec a, vf_vec b) {
#if VF_X86 && VF_ISA_BYTES == 32
  return (vf_ivec)VF_NATIVE(cmp, a, b, _CMP_UNORD_Q);
#else
  return vf_vec_is_nan(a) | vf_vec_is_nan(b);
#endif
}

/* `count` is 1 or even. */
VF_INLINE void vf_check_vecs(const vf_vec *gradients, int count) {
  vf_ivec is_nan = VF_VEC(either_is_nan)(gradients[0], gradients[count > 1]);
  VF_UNROLL
  for (int k = 2; k < count; k += 2)
    is_nan |= VF_VEC(either_is_nan)(gradients[k], gradients[k + 1]);
  if (VF_LIKELY(!vf_ivec_any(is_nan))) return;
  volatile float huge = FLT_MAX;
  huge *= huge;
}

#elif VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_weigh(vf_vec a, vf_vec b) {
  return vf_vec_select((a == 0) | (b == 0), vf_vec_of(0), a * b);
}
VF_INLINE vf_vec vf_vec_weigh_add(vf_vec a, vf_vec b, vf_vec c) { return vf_vec_weigh(a, b) + c; }
VF_INLINE vf_vec vf_vec_share(vf_vec a, vf_vec b) {
  return vf_vec_select(a == 0, vf_vec_of(0), a / b);
}
VF_INLINE void vf_check_vecs(const vf_vec *gradients, int count) {}
#endif

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_checked(vf_vec gradient) {
  vf_check_vecs(&gradient, 1);
  return gradient;
}
#endif

/* The numbers of <viewfold/vector.h> for a device. The elementary functions are the device's own.
 */

typedef vf_number vf_vec;

#define vf_vec_of(number) ((vf_vec)(number))
#define vf_number_of(x) (x)

VF_INLINE vf_mask vf_vec_lt(vf_vec a, vf_vec b) { return a < b; }
VF_INLINE vf_mask vf_vec_le(vf_vec a, vf_vec b) { return a <= b; }
VF_INLINE vf_mask vf_vec_eq(vf_vec a, vf_vec b) { return a == b; }

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_add(vf_vec a, vf_vec b) { return a + b; }
VF_INLINE vf_vec vf_vec_mul(vf_vec a, vf_vec b) { return vf_unfused_product(a, b); }
VF_INLINE vf_vec vf_vec_div(vf_vec a, vf_vec b) { return a / b; }
VF_INLINE vf_vec vf_vec_neg(vf_vec x) { return -x; }
VF_INLINE vf_vec vf_vec_abs(vf_vec x) { return fabs(x); }
VF_INLINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) { return pow(x, y); }
VF_INLINE vf_vec vf_vec_sqrt(vf_vec x) { return sqrt(x); }
VF_INLINE vf_vec vf_vec_exp(vf_vec x) { return exp(x); }
VF_INLINE vf_vec vf_vec_expm1(vf_vec x) { return expm1(x); }
VF_INLINE vf_vec vf_vec_log(vf_vec x) { return log(x); }
VF_INLINE vf_vec vf_vec_log1p(vf_vec x) { return log1p(x); }
VF_INLINE vf_vec vf_vec_sin(vf_vec x) { return sin(x); }
VF_INLINE vf_vec vf_vec_cos(vf_vec x) { return cos(x); }
VF_INLINE vf_vec vf_vec_tanh(vf_vec x) { return tanh(x); }
VF_INLINE vf_vec vf_vec_erf(vf_vec x) { return erf(x); }
VF_INLINE vf_vec vf_vec_erfc(vf_vec x) { return erfc(x); }
VF_INLINE vf_vec vf_vec_exp2(vf_vec x) { return exp2(x); }
VF_INLINE vf_vec vf_vec_log2(vf_vec x) { return log2(x); }
VF_INLINE vf_vec vf_vec_tan(vf_vec x) { return tan(x); }
VF_INLINE vf_vec vf_vec_lgamma(vf_vec x) { return lgamma(x); }
VF_INLINE vf_vec vf_vec_digamma(vf_vec x) { return (vf_vec)vf_real_digamma(x); }
VF_INLINE vf_vec vf_vec_trigamma(vf_vec x) { return (vf_vec)vf_real_trigamma(x); }
VF_INLINE vf_vec vf_vec_atan2(vf_vec y, vf_vec x) { return atan2(y, x); }
VF_INLINE vf_vec vf_vec_fmod(vf_vec a, vf_vec b) { return fmod(a, b); }
VF_INLINE vf_vec vf_vec_copy_sign(vf_vec size, vf_vec x) { return copysign(size, x); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return floor(x); }
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) { return trunc(x); }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return rint(x); }

#else
VF_INLINE vf_vec vf_vec_add(vf_vec a, vf_vec b) { return (vf_vec)((vf_uvec)a + (vf_uvec)b); }
VF_INLINE vf_vec vf_vec_mul(vf_vec a, vf_vec b) { return (vf_vec)((vf_uvec)a * (vf_uvec)b); }
VF_INLINE vf_vec vf_vec_neg(vf_vec x) { return (vf_vec)(0 - (vf_uvec)x); }
VF_INLINE vf_vec vf_vec_abs(vf_vec x) { return x > 0 ? x : vf_vec_neg(x); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) { return x; }
VF_INLINE vf_ivec vf_vec_to_integer(vf_vec x) { return (vf_ivec)x; }
VF_INLINE vf_vec vf_vec_band(vf_vec a, vf_vec b) { return a & b; }
VF_INLINE vf_vec vf_vec_bor(vf_vec a, vf_vec b) { return a | b; }
VF_INLINE vf_vec vf_vec_bxor(vf_vec a, vf_vec b) { return a ^ b; }
VF_INLINE vf_vec vf_vec_bnot(vf_vec a) { return ~a; }
VF_INLINE vf_vec vf_vec_shl(vf_vec a, vf_vec count) { return (vf_vec)vf_int_shl(a, count); }

VF_INLINE vf_vec vf_vec_shr(vf_vec a, vf_vec count) {
  if (VF_NUMBER == VF_INTEGERS) return (vf_vec)vf_int_shr(a, count);
  return count < 8 * sizeof a ? a >> count : 0;
}
VF_INLINE vf_vec vf_vec_floordiv(vf_vec a, vf_vec b) {
  if (VF_NUMBER == VF_INTEGERS) return (vf_vec)vf_int_floordiv(a, b);
  return b == 0 ? 0 : a / b;
}
VF_INLINE vf_vec vf_vec_mod(vf_vec a, vf_vec b) {
  return b == 0 ? 0 : vf_vec_add(a, vf_vec_neg(vf_vec_mul(vf_vec_floordiv(a, b), b)));
}

/* By repeated squaring. Only 1 and -1 have negative powers that are not 0. */
VF_INLINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) {
  vf_uvec power = y >= 0 || vf_vec_abs(x) == 1, factor = (vf_uvec)x;
  for (vf_uvec bits = (vf_uvec)(y < 0 ? y & 1 : y); bits != 0; bits >>= 1, factor *= factor)
    if (bits & 1) power *= factor;
  return (vf_vec)power;
}
#endif

/* The rest of <viewfold/vector.h> for a device, made from "vector.cl" or from "ranged.cl". */

VF_INLINE vf_vec vf_vec_from_ivec(vf_ivec x) { return vf_vec_of(x); }
VF_INLINE vf_vec vf_vec_select(vf_mask mask, vf_vec a, vf_vec b) { return mask ? a : b; }
VF_INLINE vf_vec vf_vec_sub(vf_vec a, vf_vec b) { return vf_vec_add(a, vf_vec_neg(b)); }
VF_INLINE vf_vec vf_vec_fma(vf_vec a, vf_vec b, vf_vec c) {
  return vf_vec_add(vf_vec_mul(a, b), c);
}
VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return vf_vec_neg(vf_vec_floor(vf_vec_neg(x))); }
VF_INLINE vf_mask vf_vec_gt(vf_vec a, vf_vec b) { return vf_vec_lt(b, a); }
VF_INLINE vf_mask vf_vec_ge(vf_vec a, vf_vec b) { return vf_vec_le(b, a); }
VF_INLINE vf_mask vf_vec_ne(vf_vec a, vf_vec b) { return !vf_vec_eq(a, b); }
VF_INLINE vf_mask vf_vec_is_nan(vf_vec x) { return vf_vec_ne(x, x); }
VF_INLINE vf_vec vf_vec_max(vf_vec a, vf_vec b) { return vf_vec_gt(a, b) ? a : b; }
VF_INLINE vf_vec vf_vec_min(vf_vec a, vf_vec b) { return vf_vec_lt(a, b) ? a : b; }
VF_INLINE vf_vec vf_vec_maximum(vf_vec a, vf_vec b) {
  return vf_vec_is_nan(a) ? a : vf_vec_max(a, b);
}
VF_INLINE vf_vec vf_vec_minimum(vf_vec a, vf_vec b) {
  return vf_vec_is_nan(a) ? a : vf_vec_min(a, b);
}

VF_INLINE vf_vec vf_vec_clamp(vf_vec x, vf_vec low, vf_vec high) {
  return vf_vec_minimum(vf_vec_maximum(x, low), high);
}

VF_INLINE vf_vec vf_vec_sign(vf_vec x) {
  return vf_vec_of(vf_vec_gt(x, vf_vec_of(0)) - vf_vec_lt(x, vf_vec_of(0)));
}

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_highest(void) { return vf_vec_of(INFINITY); }
VF_INLINE vf_vec vf_vec_lowest(void) { return vf_vec_of(-INFINITY); }
VF_INLINE vf_vec vf_vec_nan(void) { return vf_vec_of(NAN); }
VF_INLINE vf_vec vf_vec_move_ends(vf_vec x, vf_vec low, vf_vec high) { return x; }
VF_INLINE vf_mask vf_vec_is_finite(vf_vec x) { return vf_vec_lt(vf_vec_abs(x), vf_vec_highest()); }
VF_INLINE vf_vec vf_vec_rsqrt(vf_vec x) { return vf_vec_div(vf_vec_of(1), vf_vec_sqrt(x)); }
VF_INLINE vf_vec vf_vec_exp_nonpositive(vf_vec x) { return vf_vec_exp(x); }
VF_INLINE vf_vec vf_vec_erf_beside_one(vf_vec x) { return vf_vec_erf(x); }

VF_INLINE vf_ivec vf_ivec_from_vec(vf_vec x) {
  return (vf_ivec)vf_saturate(vf_number_of(x), VF_INTEGERS);
}

VF_INLINE vf_ivec vf_vec_to_integer(vf_vec x) { return vf_ivec_from_vec(x); }
VF_INLINE vf_mask vf_vec_is_inf(vf_vec x) { return vf_vec_eq(vf_vec_abs(x), vf_vec_highest()); }

/* Whether the quotient that left `rest` was rounded up, because it is negative. */
VF_INLINE bool vf_rounded_up(vf_vec a, vf_vec b, vf_vec rest) {
  const vf_vec zero = vf_vec_of(0);
  return vf_vec_ne(rest, zero) && vf_vec_lt(a, zero) != vf_vec_lt(b, zero);
}

/* These take the steps of vf_real_mod and vf_real_floordiv. */
VF_INLINE vf_vec vf_vec_mod(vf_vec a, vf_vec b) {
  const vf_vec rest = vf_vec_fmod(a, b);
  return vf_rounded_up(a, b, rest) ? vf_vec_add(rest, b) : vf_vec_copy_sign(rest, b);
}

VF_INLINE vf_vec vf_vec_floordiv(vf_vec a, vf_vec b) {
  if (vf_vec_eq(b, vf_vec_of(0))) return vf_vec_div(a, b);
  const vf_vec rest = vf_vec_fmod(a, b), truncated = vf_vec_div(vf_vec_sub(a, rest), b);
  const vf_vec near = vf_vec_sub(truncated, vf_vec_of(vf_rounded_up(a, b, rest)));
  const vf_vec whole = vf_vec_floor(near);
  const vf_vec carry = vf_vec_of(vf_vec_gt(vf_vec_sub(near, whole), vf_vec_of(0.5)));
  return vf_vec_copy_sign(vf_vec_add(whole, carry),
                          vf_vec_mul(a, vf_vec_copy_sign(vf_vec_of(1), b)));
}

/* The exponential is at most 1, so it cannot overflow. */
VF_INLINE vf_vec vf_vec_sigmoid(vf_vec x) {
  const vf_vec one = vf_vec_of(1), decay = vf_vec_exp(vf_vec_neg(vf_vec_abs(x)));
  return vf_vec_div(vf_vec_lt(x, vf_vec_of(0)) ? decay : one, vf_vec_add(one, decay));
}

/* In a gradient 0 times anything is 0. A device always tests the factors. */
VF_INLINE vf_vec vf_vec_weigh(vf_vec a, vf_vec b) {
  const vf_vec zero = vf_vec_of(0);
  return vf_vec_eq(a, zero) || vf_vec_eq(b, zero) ? zero : vf_vec_mul(a, b);
}
VF_INLINE vf_vec vf_vec_weigh_add(vf_vec a, vf_vec b, vf_vec c) {
  return vf_vec_add(vf_vec_weigh(a, b), c);
}
VF_INLINE vf_vec vf_vec_share(vf_vec a, vf_vec b) {
  return vf_vec_eq(a, vf_vec_of(0)) ? a : vf_vec_div(a, b);
}
VF_INLINE vf_vec vf_vec_checked(vf_vec gradient) { return gradient; }

#else
VF_INLINE vf_vec vf_vec_highest(void) {
  return VF_NUMBER == VF_INTEGERS ? (vf_vec)vf_ivec_highest() : ~(vf_vec)0;
}
VF_INLINE vf_vec vf_vec_lowest(void) { return ~vf_vec_highest(); }
VF_INLINE vf_vec vf_vec_nan(void) { return 0; }
VF_INLINE vf_mask vf_vec_is_finite(vf_vec x) { return 1; }
VF_INLINE vf_mask vf_vec_is_inf(vf_vec x) { return 0; }

VF_INLINE vf_vec vf_vec_move_ends(vf_vec x, vf_vec low, vf_vec high) {
  return x == vf_vec_highest() ? high : x == vf_vec_lowest() && x != 0 ? low : x;
}
#endif

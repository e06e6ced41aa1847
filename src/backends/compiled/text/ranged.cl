/* Takes the place of "vector.cl" where the device's widest float has too little range. A number is
 * that float and an exponent of its own, and rounds as the float would if it had no limits. */

/* The fraction is in [1/2, 1), or else is 0, infinite or NaN with an exponent of 0. */
typedef struct {
  vf_number fraction;
  int exponent;
} vf_vec;

/* Beyond this exponent a number is 0 or infinite, so that the sum of two cannot wrap. */
#define VF_FARTHEST (1 << 28)

/* Within this exponent every float is normal. Below its negative, sin x and the like are x. */
#define VF_ORDINARY 100

#define VF_LN2 ((vf_number)0.6931471805599453)

VF_OUT_OF_LINE vf_vec vf_scaled(vf_number x, int exponent) {
  vf_vec scaled = {x, 0};
  if (x == 0 || !isfinite(x)) return scaled;
  if (exponent < -VF_FARTHEST || exponent > VF_FARTHEST) {
    scaled.fraction *= exponent < 0 ? 0 : (vf_number)INFINITY;
    return scaled;
  }
  scaled.fraction = frexp(x, &scaled.exponent);
  scaled.exponent += exponent;
  return scaled;
}

#define vf_vec_of(number) vf_scaled((vf_number)(number), 0)

VF_OUT_OF_LINE vf_number vf_number_of(vf_vec x) { return ldexp(x.fraction, x.exponent); }

VF_INLINE bool vf_is_ordinary(vf_vec x) {
  return x.exponent > -VF_ORDINARY && x.exponent < VF_ORDINARY;
}

/* The exponent to which two numbers are brought, to add or compare them. */
VF_INLINE int vf_common_exponent(vf_vec a, vf_vec b) {
  return a.fraction == 0 || (b.fraction != 0 && b.exponent > a.exponent) ? b.exponent : a.exponent;
}

VF_INLINE vf_number vf_fraction_at(vf_vec x, int exponent) {
  x.exponent -= exponent;
  return vf_number_of(x);
}

#define VF_ALIGNED(a, operator, b) \
  (vf_fraction_at(a, vf_common_exponent(a, b)) operator vf_fraction_at(b, vf_common_exponent(a, b)))

VF_OUT_OF_LINE vf_mask vf_vec_lt(vf_vec a, vf_vec b) { return VF_ALIGNED(a, <, b); }
VF_OUT_OF_LINE vf_mask vf_vec_le(vf_vec a, vf_vec b) { return VF_ALIGNED(a, <=, b); }
VF_INLINE vf_mask vf_vec_eq(vf_vec a, vf_vec b) {
  return a.fraction == b.fraction && a.exponent == b.exponent;
}

VF_OUT_OF_LINE vf_vec vf_vec_add(vf_vec a, vf_vec b) {
  return vf_scaled(VF_ALIGNED(a, +, b), vf_common_exponent(a, b));
}
VF_INLINE vf_vec vf_vec_mul(vf_vec a, vf_vec b) {
  return vf_scaled(a.fraction * b.fraction, a.exponent + b.exponent);
}
VF_INLINE vf_vec vf_vec_div(vf_vec a, vf_vec b) {
  return vf_scaled(a.fraction / b.fraction, a.exponent - b.exponent);
}
VF_INLINE vf_vec vf_vec_neg(vf_vec x) { return vf_scaled(-x.fraction, x.exponent); }
VF_INLINE vf_vec vf_vec_abs(vf_vec x) { return vf_scaled(fabs(x.fraction), x.exponent); }

VF_INLINE vf_vec vf_vec_copy_sign(vf_vec size, vf_vec x) {
  return vf_scaled(copysign(size.fraction, x.fraction), size.exponent);
}

/* Long division, 64 bits at a time. A quotient beyond the range of the host's long double gives
 * NaN, as infinity does, which bounds the time. */
VF_OUT_OF_LINE vf_vec vf_vec_fmod(vf_vec a, vf_vec b) {
  if (vf_vec_lt(vf_vec_abs(a), vf_vec_abs(b))) return a;
  int bits = a.exponent - b.exponent;
  if (bits > 1 << 15) return vf_vec_of(NAN);
  for (; bits > 64; bits -= 64) a.fraction = fmod(ldexp(a.fraction, 64), b.fraction);
  return vf_scaled(fmod(ldexp(a.fraction, bits), b.fraction), b.exponent);
}

VF_INLINE vf_vec vf_vec_sqrt(vf_vec x) {
  const int odd = x.exponent & 1;
  return vf_scaled(sqrt(x.fraction * (1 + odd)), (x.exponent - odd) / 2);
}

/* e^x = (e^(x / 2))^2, for as long as the device's own function would leave its range. */
VF_OUT_OF_LINE vf_vec vf_vec_exp(vf_vec x) {
  int halvings = 0;
  for (; x.exponent > 6 && halvings < 32; halvings++) x.exponent--;
  vf_vec power = vf_vec_of(exp(vf_number_of(x)));
  for (; halvings > 0; halvings--) power = vf_vec_mul(power, power);
  return power;
}

VF_OUT_OF_LINE vf_vec vf_vec_log(vf_vec x) {
  if (vf_is_ordinary(x)) return vf_vec_of(log(vf_number_of(x)));
  return vf_vec_of(log(x.fraction) + x.exponent * VF_LN2);
}

VF_OUT_OF_LINE vf_vec vf_vec_exp2(vf_vec x) {
  const vf_number far = 2 * (vf_number)VF_FARTHEST, power = vf_number_of(x);
  const vf_number whole = fmin(fmax(rint(power), -far), far);
  return vf_scaled(exp2(power - whole), (int)whole);
}

VF_OUT_OF_LINE vf_vec vf_vec_log2(vf_vec x) {
  return vf_vec_of(vf_is_ordinary(x) ? log2(vf_number_of(x)) : log2(x.fraction) + x.exponent);
}

/* x^y = f^y 2^(e y) for x = f 2^e. Halving y keeps f^y in range, and the fraction of e y is found
 * exactly, since it decides the result's last digits. */
VF_OUT_OF_LINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) {
  const vf_number plain = pow(vf_number_of(x), vf_number_of(y));
  const bool is_special = x.fraction == 0 || !isfinite(x.fraction) || !isfinite(vf_number_of(y));
  const vf_vec near = vf_vec_of(plain);
  if (is_special || isnan(plain) ||
      (vf_is_ordinary(x) && plain != 0 && isfinite(plain) && vf_is_ordinary(near)))
    return near;
  const vf_number sign = pow(x.fraction < 0 ? (vf_number)-1 : (vf_number)1, vf_number_of(y));
  int halvings = 0;
  for (; y.exponent > 6 && halvings < 32; halvings++) y.exponent--;
  const vf_number power = fmin(fmax(vf_number_of(y), (vf_number)-64), (vf_number)64);
  const vf_number whole = rint(power * x.exponent),
                  rest = fma(power, (vf_number)x.exponent, -whole);
  const vf_number far = 2 * (vf_number)VF_FARTHEST;
  vf_vec result =
      vf_scaled(pow(fabs(x.fraction), power) * exp2(rest), (int)fmin(fmax(whole, -far), far));
  for (; halvings > 0; halvings--) result = vf_vec_mul(result, result);
  return vf_vec_mul(result, vf_vec_of(sign));
}

/* These are x itself, or a multiple of it, where x is tiny. */
#define VF_UNLESS_TINY(function, x, tiny) \
  ((x).exponent <= -VF_ORDINARY ? (tiny) : vf_vec_of(function(vf_number_of(x))))

VF_INLINE vf_vec vf_vec_sin(vf_vec x) { return VF_UNLESS_TINY(sin, x, x); }
VF_INLINE vf_vec vf_vec_cos(vf_vec x) { return vf_vec_of(cos(vf_number_of(x))); }
VF_INLINE vf_vec vf_vec_tan(vf_vec x) { return VF_UNLESS_TINY(tan, x, x); }
VF_INLINE vf_vec vf_vec_tanh(vf_vec x) { return VF_UNLESS_TINY(tanh, x, x); }
VF_INLINE vf_vec vf_vec_erf(vf_vec x) {
  return VF_UNLESS_TINY(erf, x, vf_vec_mul(x, vf_vec_of(1.1283791670955126)));
}
VF_INLINE vf_vec vf_vec_expm1(vf_vec x) {
  return vf_number_of(x) > 64 ? vf_vec_exp(x) : VF_UNLESS_TINY(expm1, x, x);
}
VF_INLINE vf_vec vf_vec_log1p(vf_vec x) {
  return x.exponent >= VF_ORDINARY ? vf_vec_log(x) : VF_UNLESS_TINY(log1p, x, x);
}

VF_OUT_OF_LINE vf_vec vf_vec_atan2(vf_vec y, vf_vec x) {
  if (x.fraction > 0 && isfinite(y.fraction) && y.exponent - x.exponent <= -VF_ORDINARY)
    return vf_vec_div(y, x);
  const int exponent = vf_common_exponent(y, x);
  return vf_vec_of(atan2(vf_fraction_at(y, exponent), vf_fraction_at(x, exponent)));
}

/* Where the device's own function would underflow, Laplace's continued fraction converges fast. */
VF_OUT_OF_LINE vf_vec vf_vec_erfc(vf_vec x) {
  const vf_number a = vf_number_of(x);
  if (!(a > (sizeof a == 4 ? 9 : 26))) return vf_vec_of(erfc(a));
  vf_number divisor = a;
  for (int i = 8; i > 0; i--) divisor = a + i / (2 * divisor);
  return vf_vec_mul(vf_vec_exp(vf_vec_neg(vf_vec_mul(x, x))),
                    vf_vec_of((vf_number)0.5641895835477563 / divisor));
}

/* For a tiny or a huge x, the gamma functions are the first terms of their series. A huge negative
 * x is whole, and so a pole. */
VF_INLINE bool vf_is_tiny(vf_vec x) { return x.exponent <= -VF_ORDINARY / 2; }
VF_INLINE bool vf_is_huge(vf_vec x) { return x.exponent >= VF_ORDINARY; }

VF_OUT_OF_LINE vf_vec vf_vec_lgamma(vf_vec x) {
  if (vf_is_tiny(x)) return vf_vec_neg(vf_vec_log(vf_vec_abs(x)));
  if (!vf_is_huge(x)) return vf_vec_of(lgamma(vf_number_of(x)));
  return x.fraction < 0 ? vf_vec_of(INFINITY)
                        : vf_vec_mul(x, vf_vec_add(vf_vec_log(x), vf_vec_of(-1)));
}

VF_OUT_OF_LINE vf_vec vf_vec_digamma(vf_vec x) {
  if (vf_is_tiny(x)) return vf_vec_div(vf_vec_of(-1), x);
  return vf_is_huge(x) ? vf_vec_log(x) : vf_vec_of(vf_real_digamma(vf_number_of(x)));
}

VF_OUT_OF_LINE vf_vec vf_vec_trigamma(vf_vec x) {
  if (vf_is_tiny(x)) return vf_vec_div(vf_vec_of(1), vf_vec_mul(x, x));
  if (!vf_is_huge(x)) return vf_vec_of(vf_real_trigamma(vf_number_of(x)));
  return x.fraction < 0 ? vf_vec_of(INFINITY) : vf_vec_div(vf_vec_of(1), x);
}

/* A large number is whole. A tiny one rounds as any other of its sign that is below a half. */
VF_INLINE vf_number vf_to_round(vf_vec x) {
  return x.exponent < -1 ? x.fraction / 2 : vf_number_of(x);
}
VF_INLINE vf_vec vf_vec_floor(vf_vec x) {
  return x.exponent >= VF_ORDINARY ? x : vf_vec_of(floor(vf_to_round(x)));
}
VF_INLINE vf_vec vf_vec_round(vf_vec x) {
  return x.exponent >= VF_ORDINARY ? x : vf_vec_of(rint(vf_to_round(x)));
}
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) {
  return x.exponent >= VF_ORDINARY ? x : vf_vec_of(trunc(vf_to_round(x)));
}

/* Part of vector_math.h: pow. A few exponents have a closed form. The others take exp(y log x),
 * with a logarithm of nearly twice the precision, or else go to the C library. */

VF_INLINE vf_ivec VF_VEC(has_closed_power)(vf_vec y) {
  const vf_vec magnitude = vf_vec_abs(y);
  return (magnitude == 1) | (magnitude == 2) | (magnitude == vf_vec_of(0.5)) | (y == 3);
}

/* Sets *power and returns true for the exponents that has_closed_power accepts. */
VF_INLINE bool VF_VEC(closed_power)(vf_vec *power, vf_vec x, vf_number y) {
  if (y == 2 || y == 3) {
    *power = y == 2 ? x * x : x * x * x;
  } else if (y == 1 || y == -1) {
    *power = y == 1 ? x : 1 / x;
  } else if (y == -2) {
    /* The scale keeps the square normal wherever the result is neither 0 nor infinite. */
    const vf_vec scale = vf_vec_select(vf_vec_abs(x) > 1, vf_vec_of(0x1p-40), vf_vec_of(0x1p40));
    *power = (scale * scale) / ((x * scale) * (x * scale));
  } else if (y == (vf_number)0.5 || y == (vf_number)-0.5) {
    /* Unlike sqrt, pow takes -0 to 0 and -inf to inf. */
    const vf_ivec unsigned_limit = (x == 0) | (x == vf_vec_of(-INFINITY));
    const vf_vec root = vf_vec_sqrt(vf_vec_select(unsigned_limit, vf_vec_abs(x), x));
    *power = y > 0 ? root : 1 / root;
  } else {
    return false;
  }
  return true;
}

/* Replaces the results where the mask holds, one slot at a time. */
VF_RARE vf_vec VF_VEC(pow_by_slot)(vf_ivec mask, vf_vec x, vf_vec y, vf_vec result) {
  for (int i = 0; i < VF_WIDTH; i++) {
    if (!VF_LANE(mask, i)) continue;
    vf_vec power;
    const bool closed = VF_VEC(closed_power)(&power, vf_vec_of(VF_LANE(x, i)), VF_LANE(y, i));
    VF_LANE(result, i) = closed ? VF_LANE(power, 0) : VF_LIBM(pow)(VF_LANE(x, i), VF_LANE(y, i));
  }
  return result;
}

#if VF_FUSED
/* A number held as the sum of two, of which `low` is much the smaller. */
typedef struct {
  vf_vec high, low;
} VF_VEC(pair);

/* The exact sum, if a is 0 or |a| >= |b| (Dekker's fast two-sum). */
VF_INLINE VF_VEC(pair) VF_VEC(exact_sum)(vf_vec a, vf_vec b) {
  const vf_vec high = a + b;
  return (VF_VEC(pair)){high, (a - high) + b};
}

VF_INLINE VF_VEC(pair) VF_VEC(pair_times)(VF_VEC(pair) a, vf_vec b) {
  const vf_vec high = a.high * b;
  return (VF_VEC(pair)){high, vf_vec_fma(a.low, b, vf_vec_fma(a.high, b, -high))};
}

/* For a normal x = 2^k (1 + f) and s = f / (2 + f), log x = k ln 2 + 2 s + 2 s^3 / 3 + s^5 P(s^2).
 * All but the last term keep their rounding errors. */
VF_INLINE VF_VEC(pair) VF_VEC(precise_log)(vf_vec x) {
#if VF_NUMBER_BYTES == 4
  static const vf_number terms[] = {0.40000153F, 0.2854709F, 0.23419595F};
  const vf_vec two_thirds_low = vf_vec_of(-0x1p-24 / 3);
#else
  static const vf_number terms[] = {0.4000000000000226,  0.28571428570096835, 0.222222225204306,
                                    0.18181784321132216, 0.15386759518795798, 0.13256765271123017,
                                    0.13196829367842003};
  const vf_vec two_thirds_low = vf_vec_of(0x1p-53 / 3);
#endif
  const vf_uvec exponent = VF_VEC(log_exponent)(x);
  const vf_vec k = VF_VEC(log_exponent_value)(exponent), f = (vf_vec)((vf_uvec)x - exponent) - 1;
  const vf_vec inverse = 1 / (f + 2), s = f * inverse;
  const vf_vec s_low = vf_vec_fma(-s, f, f - (s + s)) * inverse;

  const vf_vec square = s * s;
  const VF_VEC(pair) cube =
      VF_VEC(pair_times)((VF_VEC(pair)){square, vf_vec_fma(s, s, -square)}, s);
  const VF_VEC(pair) cubic = VF_VEC(pair_times)(cube, vf_vec_of(2.0 / 3));
  const vf_vec series = VF_HORNER(square, terms);
  /* The slope of 2 atanh s is 2 / (1 - s^2). */
  const vf_vec slope = 2 * (vf_vec_fma(square, square, square) + 1);
  vf_vec low = vf_vec_fma(s_low, slope, vf_vec_fma(k, vf_vec_of(VF_LN2_LOW), cubic.low));

  const VF_VEC(pair) first = VF_VEC(exact_sum)(k * vf_vec_of(VF_LN2_HIGH), s + s);
  const VF_VEC(pair) second = VF_VEC(exact_sum)(first.high, cubic.high);
  low += first.low + second.low;
  return VF_VEC(exact_sum)(second.high,
                           vf_vec_fma(cube.high, vf_vec_fma(square, series, two_thirds_low), low));
}

/* exp(x), where that is a normal number. Only the last addition rounds by much, so a power that the
 * type can hold comes out exact. */
VF_INLINE vf_vec VF_VEC(precise_exp)(VF_VEC(pair) x) {
  vf_vec scale;
  const vf_vec k = VF_VEC(exp_split)(&scale, x.high, 0);
  const vf_vec high = vf_vec_fma(k, vf_vec_of(-VF_LN2_HIGH), x.high);
  const vf_vec low = vf_vec_fma(k, vf_vec_of(-VF_LN2_LOW), x.low), r = high + low;
  const VF_VEC(pair) linear = VF_VEC(exact_sum)(vf_vec_of(1), high);
  return (linear.high +
          vf_vec_fma(VF_VEC(safe_product)(r, r), VF_VEC(exp_tail)(r), linear.low + low)) *
         scale;
}

/* Turns |x|^y into x^y, for a finite y. */
VF_INLINE vf_vec VF_VEC(pow_with_sign)(vf_vec power, vf_vec x, vf_vec y) {
  const vf_vec half = y * vf_vec_of(0.5);
  const vf_vec if_integer =
      vf_vec_select(vf_vec_trunc(half) == half, power, VF_VEC(copy_sign)(power, x));
  return vf_vec_select(vf_vec_trunc(y) == y, if_integer,
                       vf_vec_select(x < 0, vf_vec_of(NAN), power));
}

/* It is too long to inline. Slots that it leaves to pow_by_slot get an exponent of 0 here. */
VF_OUT_OF_LINE vf_vec VF_VEC(general_pow)(vf_vec x, vf_vec y) {
  const vf_vec magnitude = vf_vec_abs(x), zero = vf_vec_of(0);
  const vf_ivec moderate = (vf_vec_abs(y) > vf_vec_of(0x1p-30)) &
                           (vf_vec_abs(y) < vf_vec_of(0x1p60)) & ~VF_VEC(has_closed_power)(y);
  const vf_vec exponent = vf_vec_select(moderate, y, zero);
  const VF_VEC(pair) product = VF_VEC(pair_times)(VF_VEC(precise_log)(magnitude), exponent);
  const vf_ivec normal = (magnitude >= vf_vec_of(VF_NUMBER_BYTES == 4 ? FLT_MIN : DBL_MIN)) &
                         (magnitude < vf_vec_of(INFINITY));
  const vf_ivec usual =
      moderate & normal & (vf_vec_abs(product.high) < vf_vec_of((VF_BIAS - 2) * VF_LN2));
  vf_vec power = VF_VEC(precise_exp)((VF_VEC(pair)){vf_vec_select(usual, product.high, zero),
                                                    vf_vec_select(usual, product.low, zero)});
  if (!vf_ivec_any(~usual | (x < 0))) return power;

  const vf_ivec vanishes = (x == 0) & (exponent > 0), remaining = ~(usual | vanishes);
  power = VF_VEC(pow_with_sign)(vf_vec_select(vanishes, zero, power), x, exponent);
  return vf_ivec_any(remaining) ? VF_VEC(pow_by_slot)(remaining, x, y, power) : power;
}
#else
/* Without a fused multiply-add, the C library is the quicker. */
VF_INLINE vf_vec VF_VEC(general_pow)(vf_vec x, vf_vec y) {
  return VF_VEC(pow_by_slot)(vf_ivec_of(-1), x, y, x);
}
#endif

/* The shortcut is for vectors with one exponent in all slots. general_pow uses the same closed
 * forms, so no result depends on the other slots. */
VF_INLINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) {
#if VF_OWN_MATH
  vf_vec power;
  if (!vf_ivec_any(y != y[0]) && VF_VEC(closed_power)(&power, x, y[0])) return power;
#endif
  return VF_VEC(general_pow)(x, y);
}

<|
The helpers of kernels for devices, on one number each. The name of such a helper begins with one_.

vfm_on_numbers(NAME, PARAMETERS, VALUE)  PARAMETERS is the count of a, b and c
|>
m4_define(<|vfm_name_typed|>, <|vfm_name_shared(m4_patsubst($1, <|^one_|>))<||>vfm_number(suffix)|>)
m4_define(<|vfm_used_helpers|>, <|vfm_shared_helpers<||>vfm_each(number, vfm_plain(numbers), <|vfm_typed_helpers|>)|>)

m4_define(<|vfm_static|>, VF_INLINE)

m4_define(<|vfm_on_numbers|>, <|vfm_typed(one_$1, <|VF_INLINE vfm_number(c) vfm_(one_$1)(m4_dnl
vfm_number(c) a<||>m4_ifelse($2, 1, <||>, <|, vfm_number(c) b|>)<||>m4_ifelse($2, 3, <|, vfm_number(c) c|>)) {
  return $3;
}|>)|>)
m4_define(<|vfm_bits|>, <|(uint<||>vfm_number(bits)_t)|>)
m4_define(<|vfm_as_number_type|>, <|(vfm_number(c))|>)

vfm_on_numbers(maximum, 2, <|a > b vfm_if_float(<||| a != a |>)? a : b|>)
vfm_on_numbers(minimum, 2, <|a < b vfm_if_float(<||| a != a |>)? a : b|>)
vfm_on_numbers(clamp, 3, <|vfm_(one_minimum)(vfm_(one_maximum)(a, b), c)|>)
vfm_on_numbers(sign, 1, <|vfm_as_number_type<||>((a > 0) - (a < 0))|>)
vfm_on_numbers(digamma, 1, <|vfm_as_number_type<||>vfm_(real_digamma)(a)|>)
vfm_on_numbers(trigamma, 1, <|vfm_as_number_type<||>vfm_(real_trigamma)(a)|>)

vfm_typed(one_sigmoid, <|/* The exponential is at most 1, so it cannot overflow. */
VF_INLINE vfm_number(c) vfm_(one_sigmoid)(vfm_number(c) x) {
  const vfm_number(c) small = exp(-fabs(x));
  return (x < 0 ? small : 1) / (1 + small);
}|>)

<|
In a gradient, 0 times anything is 0.
|>
vfm_on_numbers(weigh, 2, <|a == 0 || b == 0 ? 0 : a * b|>)
vfm_on_numbers(weigh_add, 3, <|a == 0 || b == 0 ? c : fma(a, b, c)|>)
vfm_on_numbers(share, 2, <|a == 0 ? 0 : a / b|>)

m4_define(<|vfm_quotient_of_two|>, <|vfm_on_numbers($1, 2, <|vfm_if(vfm_number(is_unsigned), <|b == 0 ? 0 : a $2 b|>,
  <|vfm_as_number_type<||>vfm_(vfm_if_float(real, int)_$1)(a, b)|>)|>)|>)
vfm_quotient_of_two(floordiv, /)
vfm_quotient_of_two(mod, %)

<|
In a kernel of integers, arithmetic wraps, and the infinities are the ends of the type.
|>
m4_define(<|vfm_wrapping_two|>, <|vfm_on_numbers($1, 2, <|vfm_as_number_type<||>(vfm_bits<||>a $2 vfm_bits<||>b)|>)|>)
vfm_wrapping_two(add, +)
vfm_wrapping_two(sub, -)
vfm_wrapping_two(mul, *)
vfm_on_numbers(neg, 1, <|vfm_(one_sub)(0, a)|>)
vfm_on_numbers(fma, 3, <|vfm_(one_add)(vfm_(one_mul)(a, b), c)|>)
vfm_on_numbers(abs, 1, <|a > 0 ? a : vfm_(one_neg)(a)|>)
vfm_on_numbers(band, 2, a & b)
vfm_on_numbers(bor, 2, a | b)
vfm_on_numbers(bxor, 2, a ^ b)
vfm_on_numbers(bnot, 1, ~a)
vfm_on_numbers(shl, 2, <|vfm_bits<||>b < vfm_number(bits) ? vfm_as_number_type<||>(vfm_bits<||>a << b) : 0|>)
vfm_on_numbers(shr, 2, <|vfm_bits<||>b < vfm_number(bits) ? a >> b : a >> vfm_top_bit >> 1|>)
vfm_on_numbers(pow, 2, <|vfm_as_number_type<||>vfm_(int_pow)(a, b, vfm_if(vfm_number(is_unsigned), false, true))|>)
m4_define(<|vfm_already_whole|>, <|vfm_on_numbers($1, 1, a)|>)
vfm_for_each(<|vfm_already_whole|>, floor, ceil, trunc, round)
vfm_on_numbers(is_nan, 1, 0)
vfm_on_numbers(is_inf, 1, 0)
vfm_on_numbers(is_finite, 1, 1)
vfm_on_numbers(move_ends, 3, <|vfm_if_float(a, <|a == vfm_form_vec_highest ? c : vfm_if(vfm_number(is_unsigned), <||>, <|a == vfm_form_vec_lowest ? b : |>)a|>)|>)

<|
Sums, and scratch.
|>
vfm_typed(sum, <|/* A sum, and what its additions have rounded away. */
typedef struct {
  vfm_number(c) rounded, lost;
} vfm_(sum);|>)

vfm_typed(add_term, <|/* Knuth's two-sum. */
VF_INLINE void vfm_(add_term)(vfm_(sum) *sum, vfm_number(c) term) {
  const vfm_number(c) rounded = sum->rounded + term, taken = rounded - sum->rounded;
  sum->lost += (sum->rounded - (rounded - taken)) + (term - taken);
  sum->rounded = rounded;
}|>)

vfm_typed(sum_of, <|VF_INLINE vfm_number(c) vfm_(sum_of)(vfm_(sum) sum) {
  return isfinite(sum.lost) ? sum.rounded + sum.lost : sum.rounded;
}|>)

vfm_shared(after, <|/* Each buffer in the scratch begins at a multiple of 64 bytes. */
VF_INLINE vfm_global<||>uint8_t *vf_after(vfm_global<||>void *end) {
  return (vfm_global<||>uint8_t *)end + (0 - (size_t)end) % 64;
}|>)

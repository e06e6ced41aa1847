<|
The functions of formulas. Most are the C library's, one slot at a time.

vfm_through(NAME, FUNCTION)      applies a function of C to each slot. Integers stay as they are
vfm_uniform(NAME, VALUE)         the same function of a vector x whose slots are all the same
vfm_by_slots(KIND, NAME, VALUE)  a function of a and b, whose slot i is VALUE
|>
vfm_typed(each_slot, <|VF_OUT_OF_LINE void vfm_(each_slot)(vfm_number(c) (*function)(vfm_number(c)), vfm_vec *x) {
  for (int i = 0; i < vfm_width; i++) vfm_slot(*x, i) = function(vfm_slot(*x, i));
}|>)

m4_define(<|vfm_uniform|>, <|vfm_typed(uniform_vec_$1, <|/* For a vector whose slots are all the same. */
VF_INLINE vfm_vec vfm_(uniform_vec_$1)(vfm_vec x) { return $2; }|>)|>)

m4_define(<|vfm_through|>, <|vfm_typed(vec_$1, <|VF_INLINE vfm_vec vfm_(vec_$1)(vfm_vec x) {
vfm_if_float(<|  vfm_(each_slot)($2, &x);
|>)  return x;
}|>)
vfm_uniform($1, <|vfm_if_float(<|vfm_(vec_of)($2(vfm_slot(x, 0)))|>, x)|>)|>)
m4_define(<|vfm_through_libm|>, <|m4_ifelse($1, exp, <||>, <|vfm_through($1, <|$1<||>vfm_number(math)|>)|>)|>)
vfm_of_libm(<|vfm_through_libm|>)
vfm_typed(vec_round, <|VF_INLINE vfm_vec vfm_(vec_round)(vfm_vec x) {
vfm_if_float(<|vfm_either(<|  /* Numbers from `whole` up have no fraction, so adding it rounds. */
  const vfm_number(c) whole = INT64_C(1) << m4_ifelse(vfm_number(bits), 32, 23, 52);
  const vfm_vec size = vfm_(vec_abs)(x), rounded = vfm_(vec_select)(size < whole, size + whole - whole, size);
  return (vfm_vec)((vfm_ivec)rounded | ((vfm_ivec)x ^ (vfm_ivec)size));|>, <|  return rint<||>vfm_number(math)(x);|>)|>, <|  return x;|>)
}|>)
vfm_unary(vec, rsqrt, <|1 / vfm_(vec_sqrt)(x)|>)
vfm_uniform(rsqrt, <|vfm_(vec_of)(1 / sqrt<||>vfm_number(math)(vfm_slot(x, 0)))|>)

m4_define(<|vfm_by_slots|>, <|vfm_typed($1_$2, <|VF_INLINE vfm_$1 vfm_($1_$2)(vfm_$1 a, vfm_$1 b) {
  for (int i = 0; i < vfm_width; i++)
    vfm_slot(a, i) = $3;
  return a;
}|>)|>)
m4_define(<|vfm_slots_of_both|>, <|vfm_slot(a, i), vfm_slot(b, i)|>)

m4_define(<|vfm_through_double|>, <|vfm_typed(vec_$1, <|VF_INLINE vfm_vec vfm_(vec_$1)(vfm_vec x) {
  for (int i = 0; i < vfm_width; i++) vfm_slot(x, i) = (vfm_number(c))vfm_(real_$1)((double)vfm_slot(x, i));
  return x;
}|>)|>)
vfm_for_each(<|vfm_through_double|>, lgamma, digamma, trigamma)

vfm_shared(int_pow, <|/* By repeated squaring. Only 1 and -1 have negative powers that are not 0. */
vfm_static uint64_t vf_int_pow(uint64_t x, uint64_t y, bool is_signed) {
  uint64_t power = is_signed && y >> 63 && x != 1 && x != UINT64_MAX ? 0 : 1;
  for (; y != 0; y /= 2, x *= x) power *= y % 2 ? x : 1;
  return power;
}|>)

m4_define(<|vfm_quotient|>,
<|vfm_if_float(<|(vfm_number(c))vfm_(real_$1)((double)vfm_slot(a, i), (double)vfm_slot(b, i))|>,
  <|vfm_if(vfm_number(is_unsigned), <|vfm_slot(b, i) ? vfm_slot(a, i) $2 vfm_slot(b, i) : 0|>,
    <|(vfm_int)vfm_(int_$1)(vfm_slots_of_both)|>)|>)|>)
vfm_by_slots(vec, floordiv, <|vfm_quotient(floordiv, /)|>)
vfm_by_slots(vec, mod, <|vfm_quotient(mod, %)|>)
vfm_by_slots(ivec, floordiv, <|(vfm_int)vfm_(int_floordiv)(vfm_slots_of_both)|>)
vfm_by_slots(ivec, mod, <|(vfm_int)vfm_(int_mod)(vfm_slots_of_both)|>)
vfm_by_slots(vec, atan2, <|atan2<||>vfm_number(math)(vfm_slots_of_both)|>)
vfm_by_slots(vec, pow, <|vfm_if_float(<|pow<||>vfm_number(math)(vfm_slots_of_both)|>,
  <|(vfm_number(c))vfm_(int_pow)(vfm_slots_of_both, vfm_if(vfm_number(is_unsigned), false, true))|>)|>)

vfm_typed(uniform_vec_pow, <|VF_INLINE vfm_vec vfm_(uniform_vec_pow)(vfm_vec a, vfm_vec b) {
  return vfm_if_float(<|vfm_(vec_of)(pow<||>vfm_number(math)(vfm_slot(a, 0), vfm_slot(b, 0)))|>, <|vfm_(vec_pow)(a, b)|>);
}|>)

m4_define(<|vfm_integer_of|>, <|vfm_if_float(<|vfm_(to_int$1)((double)$2)|>, <|(int$1_t)$2|>)|>)
vfm_typed(first_integer, <|VF_INLINE int64_t vfm_(first_integer)(vfm_vec x) { return vfm_integer_of(64, <|vfm_slot(x, 0)|>); }|>)
vfm_typed(vec_to_integer, <|VF_INLINE vfm_ivec vfm_(vec_to_integer)(vfm_vec x) {
  vfm_ivec integers = {0};
  for (int i = 0; i < vfm_width; i++) vfm_slot(integers, i) = vfm_integer_of(vfm_number(bits), <|vfm_slot(x, i)|>);
  return integers;
}|>)

<|
Softmax and the activations spend their time in exp, so vectors of float have their own.
|>
vfm_typed(vec_exp, <|m4_ifelse(vfm_number(name), float32,
<|/* e^x = 2^k e^r, where k is the whole number nearest to x / ln 2. Adding `large` rounds it, and leaves it
 * in the low bits. 2^k is applied in two halves, so that the result overflows and underflows as it should. */
VF_INLINE vfm_vec vfm_(vec_exp)(vfm_vec x) {
vfm_either(<|  const float large = 3 << 22;
  x = vfm_(vec_select)(x < -110, vfm_(vec_of)(-110), vfm_(vec_select)(x > 90, vfm_(vec_of)(90), x));
  const vfm_vec sum = x * 1.442695F + large, k = sum - large, r = x - k * 0.69314575F - k * 1.4286068e-6F;
  const vfm_vec tail = 0.49999997F + r * (0.16666546F + r * (0.041667346F + r * (0.008366362F + r * 0.0013878525F)));
  const vfm_uvec both = (vfm_uvec)sum - (vfm_uvec)vfm_(vec_of)(large) + 2 * 127, half = both >> 1;
  return (r * r * tail + r + 1) * (vfm_vec)(half << 23) * (vfm_vec)((both - half) << 23);|>, <|  return expf(x);|>)
}|>, <|VF_INLINE vfm_vec vfm_(vec_exp)(vfm_vec x) {
  vfm_(each_slot)(exp<||>vfm_number(math), &x);
  return x;
}|>)|>)

vfm_unary(vec, exp_nonpositive, <|vfm_(vec_exp)(x)|>)
vfm_unary(vec, erf_beside_one, <|vfm_(vec_erf)(x)|>)

vfm_typed(vec_sigmoid, <|VF_INLINE vfm_vec vfm_(vec_sigmoid)(vfm_vec x) {
  const vfm_vec small = vfm_(vec_exp)(-vfm_(vec_abs)(x));
  return vfm_(vec_select)(x < 0, small, vfm_(vec_of)(1)) / (1 + small);
}|>)

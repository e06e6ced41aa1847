<|
Vectors, and their arithmetic. Where a compiler has none, and for long double, a vector is one number,
and a mask is 0 or 1. In a true vector a mask has all bits of a slot, or none.

vfm_vec, vfm_ivec, vfm_uvec  the types
vfm_width
vfm_int                      a slot of an ivec
vfm_top_bit                  the number of its sign bit
vfm_slot(VECTOR, INDEX)
vfm_either(VECTORS, PLAIN)   lines for true vectors, and for plain numbers
vfm_if_float(THEN, ELSE)
|>
m4_define(<|vfm_vec|>, <|vfm_(vec)|>)
m4_define(<|vfm_ivec|>, <|vfm_(ivec)|>)
m4_define(<|vfm_uvec|>, <|vfm_(uvec)|>)
m4_define(<|vfm_width|>, <|vfm_(WIDTH)|>)
m4_define(<|vfm_int|>, <|int<||>vfm_number(bits)_t|>)
m4_define(<|vfm_top_bit|>, <|m4_decr(vfm_number(bits))|>)
m4_define(<|vfm_slot|>, <|vfm_if(vfm_number(has_vectors), <|VF_SLOT($1, $2)|>, <|$1|>)|>)
m4_define(<|vfm_either|>, <|vfm_if(vfm_number(has_vectors), <|#if VF_BYTES
$1
#else
$2
#endif|>, <|$2|>)|>)
m4_define(<|vfm_if_float|>, <|vfm_if(vfm_number(is_float), <|$1|>, <|$2|>)|>)
m4_define(<|vfm_as_vector|>, <|vfm_if(vfm_number(has_vectors), <| VF_VECTOR|>)|>)

vfm_typed(vec, <|typedef vfm_number(c) vfm_vec<||>vfm_as_vector;|>)
vfm_typed(ivec, <|typedef vfm_int vfm_ivec<||>vfm_as_vector;|>)
vfm_typed(uvec, <|typedef u<||>vfm_int vfm_uvec<||>vfm_as_vector;|>)
vfm_typed(WIDTH, <|enum { vfm_width = sizeof(vfm_vec) / sizeof(vfm_number(c)) };|>)

<|
vfm_slot_type(KIND)         of a vec or an ivec
vfm_of_slots(KIND, VALUE)   lines that return the vector whose slot i is VALUE. gcc makes a vector well
                            from an array, but not from a list or slot by slot
vfm_for_both(MACRO)         calls it with vec, and with ivec
|>
m4_define(<|vfm_slot_type|>, <|m4_ifelse($1, vec, <|vfm_number(c)|>, <|vfm_int|>)|>)
m4_define(<|vfm_of_slots|>, <|  vfm_slot_type($1) slots[vfm_width];
  VF_UNROLL for (int i = 0; i < vfm_width; i++) slots[i] = $2;
  return vfm_($1_at)(slots);|>)
m4_define(<|vfm_for_both|>, <|$1(vec)$1(ivec)|>)

m4_define(<|vfm_reading|>, <|vfm_typed($1_at, <|VF_INLINE vfm_$1 vfm_($1_at)(const vfm_slot_type($1) *slots) {
  vfm_$1 x;
  memcpy(&x, slots, sizeof x);
  return x;
}|>)|>)
vfm_for_both(<|vfm_reading|>)

vfm_typed(vec_of, <|VF_INLINE vfm_vec vfm_(vec_of)(vfm_number(c) value) {
vfm_of_slots(vec, value)
}|>)

vfm_typed(ivec_of, <|VF_INLINE vfm_ivec vfm_(ivec_of)(int64_t value) {
vfm_of_slots(ivec, <|(vfm_int)value|>)
}|>)

vfm_typed(mask_of, <|VF_INLINE vfm_ivec vfm_(mask_of)(bool holds) { return vfm_(ivec_of)(holds) != 0; }|>)
vfm_typed(ivec_from_mask, <|VF_INLINE vfm_ivec vfm_(ivec_from_mask)(vfm_ivec mask) { return mask & 1; }|>)

vfm_typed(first_slot, <|#define vfm_(first_slot)(vector) (vfm_slot(<|vector|>, 0))|>)

vfm_typed(vec_from_ivec, <|VF_INLINE vfm_vec vfm_(vec_from_ivec)(vfm_ivec x) {
vfm_either(<|  return __builtin_convertvector(x, vfm_vec);|>, <|  return (vfm_vec)x;|>)
}|>)

m4_define(<|vfm_selecting|>, <|vfm_typed($1_select, <|VF_INLINE vfm_$1 vfm_($1_select)(vfm_ivec mask, vfm_$1 a, vfm_$1 b) {
vfm_either(<|  return (vfm_$1)(((vfm_ivec)a & mask) | ((vfm_ivec)b & ~mask));|>, <|  return mask ? a : b;|>)
}|>)|>)
vfm_for_both(<|vfm_selecting|>)
vfm_typed(mask_select, <|VF_INLINE vfm_ivec vfm_(mask_select)(vfm_ivec mask, vfm_ivec a, vfm_ivec b) {
  return vfm_(ivec_select)(mask, a, b);
}|>)

vfm_typed(ivec_any, <|VF_INLINE bool vfm_(ivec_any)(vfm_ivec mask) {
  vfm_int any = 0;
  for (int i = 0; i < vfm_width; i++) any |= vfm_slot(mask, i);
  return any != 0;
}|>)

<|
vfm_unary(KIND, NAME, VALUE)   a function of x, which is a vec or an ivec
vfm_binary_on(KIND, NAME, VALUE)  of a and b
vfm_test(NAME, MASK)           of the vec x
vfm_constant(KIND, NAME, VALUE)
|>
m4_define(<|vfm_unary|>, <|vfm_typed($1_$2, <|VF_INLINE vfm_$1 vfm_($1_$2)(vfm_$1 x) {
  return $3;
}|>)|>)
m4_define(<|vfm_binary_on|>, <|vfm_typed($1_$2, <|VF_INLINE vfm_$1 vfm_($1_$2)(vfm_$1 a, vfm_$1 b) {
  return $3;
}|>)|>)
m4_define(<|vfm_test|>, <|vfm_typed(vec_$1, <|VF_INLINE vfm_ivec vfm_(vec_$1)(vfm_vec x) { return $2; }|>)|>)
m4_define(<|vfm_constant|>, <|vfm_typed($1_$2, <|VF_INLINE vfm_$1 vfm_($1_$2)(void) { return vfm_($1_of)($3); }|>)|>)

m4_define(<|vfm_limit|>, <|vfm_if(vfm_number(is_unsigned), U)INT<||>vfm_number(bits)_$1|>)
vfm_constant(vec, highest, <|vfm_if_float(INFINITY, <|vfm_limit(MAX)|>)|>)
vfm_constant(vec, lowest, <|vfm_if_float(-INFINITY, <|vfm_if(vfm_number(is_unsigned), 0, <|vfm_limit(MIN)|>)|>)|>)
vfm_constant(vec, nan, <|vfm_if_float(NAN, 0)|>)
vfm_constant(ivec, highest, <|INT<||>vfm_number(bits)_MAX|>)
vfm_constant(ivec, lowest, <|INT<||>vfm_number(bits)_MIN|>)

<|
Integers wrap, so they are computed as unsigned ones.

vfm_wrapping(KIND, OPERATOR)  applies it to a and b
|>
m4_define(<|vfm_wrapping|>,
<|m4_ifelse($1<||>vfm_number(is_float), vec1, <|a $2 b|>, <|(vfm_$1)((vfm_uvec)a $2 (vfm_uvec)b)|>)|>)
m4_define(<|vfm_arithmetic|>,
<|vfm_binary_on($1, add, <|vfm_wrapping($1, +)|>)
vfm_binary_on($1, sub, <|vfm_wrapping($1, -)|>)
vfm_binary_on($1, mul, <|vfm_wrapping($1, *)|>)
vfm_unary($1, neg, <|m4_ifelse($1<||>vfm_number(is_float), vec1, -x, <|(vfm_$1)(0 - (vfm_uvec)x)|>)|>)
vfm_binary_on($1, band, a & b)
vfm_binary_on($1, bor, a | b)
vfm_binary_on($1, bxor, a ^ b)
vfm_unary($1, bnot, ~x)
vfm_binary_on($1, shl, <|vfm_($1_select)((vfm_uvec)b < vfm_number(bits), (vfm_$1)((vfm_uvec)a << (vfm_uvec)b % vfm_number(bits)), vfm_($1_of)(0))|>)
vfm_typed($1_shr, <|VF_INLINE vfm_$1 vfm_($1_shr)(vfm_$1 a, vfm_$1 b) {
  const vfm_$1 all_out = a >> vfm_top_bit >> 1;
  return vfm_($1_select)((vfm_uvec)b < vfm_number(bits), a >> (b & vfm_top_bit), all_out);
}|>)|>)
vfm_for_both(<|vfm_arithmetic|>)

vfm_test(is_nan, x != x)
vfm_test(is_finite, x - x == 0)
vfm_test(is_inf, (x == x) & (x - x != 0))

vfm_typed(vec_abs, <|VF_INLINE vfm_vec vfm_(vec_abs)(vfm_vec x) {
vfm_if_float(<|vfm_either(<|  return (vfm_vec)((vfm_ivec)x & INT<||>vfm_number(bits)_MAX);|>, <|  return fabs<||>vfm_number(math)(x);|>)|>,
  <|  return vfm_(vec_select)(x > 0, x, vfm_(vec_neg)(x));|>)
}|>)

vfm_unary(vec, sign, <|vfm_(vec_select)(x == 0, vfm_(vec_of)(0), vfm_(vec_select)(x > 0, vfm_(vec_of)(1), vfm_(vec_select)(x == x, vfm_(vec_of)((vfm_number(c))-1), vfm_(vec_of)(0))))|>)
vfm_binary_on(vec, maximum, <|vfm_(vec_select)((a > b) | (a != a), a, b)|>)
vfm_binary_on(vec, minimum, <|vfm_(vec_select)((a < b) | (a != a), a, b)|>)

vfm_typed(vec_clamp, <|VF_INLINE vfm_vec vfm_(vec_clamp)(vfm_vec x, vfm_vec low, vfm_vec high) {
  return vfm_(vec_minimum)(vfm_(vec_maximum)(x, low), high);
}|>)

vfm_typed(vec_move_ends, <|/* Integers have the ends of their type for the infinities. This makes them those of a result's. */
VF_INLINE vfm_vec vfm_(vec_move_ends)(vfm_vec x, vfm_vec low, vfm_vec high) {
vfm_if_float(<|  (void)low, (void)high;
  return x;|>, <|vfm_if(vfm_number(is_unsigned), <|  (void)low;|>, <|  x = vfm_(vec_select)(x == vfm_(vec_lowest)(), low, x);|>)
  return vfm_(vec_select)(x == vfm_(vec_highest)(), high, x);|>)
}|>)

<|
In a gradient, 0 times anything is 0.
|>
vfm_binary_on(vec, weigh, <|vfm_(vec_select)((a == 0) | (b == 0), vfm_(vec_of)(0), a * b)|>)
vfm_binary_on(vec, share, <|vfm_(vec_select)(a == 0, vfm_(vec_of)(0), a / b)|>)

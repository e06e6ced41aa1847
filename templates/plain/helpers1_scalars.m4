<|
Helpers on plain integers and doubles. <viewfold/detail/scalars.h> has the library's, with the same rules.
|>
vfm_shared(with_room, <|/* Adds a buffer to the size of a scratch, with room to align it. SIZE_MAX stands for too much. */
static size_t vf_with_room(size_t bytes, int64_t count, size_t size) {
  if (count < 0 || bytes > SIZE_MAX / 2 || (uint64_t)count > (SIZE_MAX / 2 - bytes) / size) return SIZE_MAX;
  return bytes + (size_t)count * size + 64;
}|>)

vfm_shared(take, <|/* Takes a buffer from the start of the scratch, at a multiple of 64 bytes. */
VF_INLINE void *vf_take(void **scratch, int64_t count, size_t size) {
  char *buffer = (char *)*scratch + (0 - (uintptr_t)*scratch) % 64;
  *scratch = buffer + (size_t)count * size;
  return buffer;
}|>)

vfm_shared(exceeds, <|VF_INLINE bool vf_exceeds(int64_t value, int64_t limit) { return value > limit || value < -limit; }|>)

<|
Positions.
|>
vfm_shared(at_most, <|VF_INLINE int64_t vf_at_most(int64_t value, int64_t limit) { return value < limit ? value : limit; }|>)
vfm_shared(at_least, <|VF_INLINE int64_t vf_at_least(int64_t value, int64_t limit) { return value > limit ? value : limit; }|>)
vfm_shared(within, <|VF_INLINE bool vf_within(int64_t position, int64_t n) { return (uint64_t)position < (uint64_t)n; }|>)
vfm_shared(outside, <|VF_INLINE bool vf_outside(int64_t position, int64_t n) { return position < 0 || position >= n; }|>)

vfm_shared(in_ring, <|/* Where a step lies among the latest `size`, which is a power of two. */
VF_INLINE uint64_t vf_in_ring(int64_t position, uint64_t size) { return (uint64_t)position % size; }|>)

vfm_shared(end_of_groups, <|/* Where the whole groups of `size` positions from `first` on end. */
VF_INLINE int64_t vf_end_of_groups(int64_t first, int64_t last, uint64_t size) {
  return last - (int64_t)((uint64_t)(last - first) % size);
}|>)

vfm_shared(probed, <|/* The first, the second and the last position of an axis. */
VF_INLINE int64_t vf_probed(int64_t probe, int64_t n) { return probe < 2 ? probe : n - 1; }|>)

vfm_shared(first_slots, <|/* A set of a vector's slots has a bit for each. */
VF_INLINE unsigned vf_first_slots(unsigned count) { return (1U << count) - 1; }|>)

vfm_shared(slots_within, <|/* Those of the first `count` slots whose positions are within an axis of the length n. */
VF_INLINE unsigned vf_slots_within(int64_t first, int64_t slope, int64_t n, unsigned count) {
  const uint64_t last = (uint64_t)first + (uint64_t)slope * (count - 1);
  if (slope == (int32_t)slope && vfm_(within)(first, n) && last < (uint64_t)n) return vfm_(first_slots)(count);
  unsigned slots = 0;
  for (unsigned i = 0; i < count; i++)
    slots |= (unsigned)((uint64_t)first + (uint64_t)slope * i < (uint64_t)n) << i;
  return slots;
}|>)

<|
vfm_on_ints(NAME, VALUE)  a function of the integers a and b
|>
m4_define(<|vfm_on_ints|>, <|vfm_shared(int_$1, <|VF_INLINE int64_t vf_int_$1(int64_t a, int64_t b) { return $2; }|>)|>)
vfm_on_ints(add, <|(int64_t)((uint64_t)a + (uint64_t)b)|>)
vfm_on_ints(sub, <|(int64_t)((uint64_t)a - (uint64_t)b)|>)
vfm_on_ints(mul, <|(int64_t)((uint64_t)a * (uint64_t)b)|>)
vfm_on_ints(band, a & b)
vfm_on_ints(bor, a | b)
vfm_on_ints(bxor, a ^ b)
vfm_on_ints(shl, <|(uint64_t)b < 64 ? (int64_t)((uint64_t)a << b) : 0|>)
vfm_on_ints(shr, <|a >> ((uint64_t)b < 64 ? b : 63)|>)
vfm_shared(int_neg, <|VF_INLINE int64_t vf_int_neg(int64_t a) { return (int64_t)(0 - (uint64_t)a); }|>)
vfm_shared(int_bnot, <|VF_INLINE int64_t vf_int_bnot(int64_t a) { return ~a; }|>)
vfm_shared(int_select, <|VF_INLINE int64_t vf_int_select(bool holds, int64_t a, int64_t b) { return holds ? a : b; }|>)

vfm_shared(int_floordiv, <|/* Rounds down. A divisor of 0 gives 0, and INT64_MIN over -1 wraps. */
VF_INLINE int64_t vf_int_floordiv(int64_t a, int64_t b) {
  return b == 0 || b == -1 ? vfm_(int_mul)(a, b) : a / b - (a % b != 0 && (a ^ b) < 0);
}|>)

vfm_shared(int_mod, <|VF_INLINE int64_t vf_int_mod(int64_t a, int64_t b) {
  return b == 0 || b == -1 ? 0 : a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0);
}|>)

<|
vfm_saturating(DTYPE, C_TYPE, LOWEST, HIGHEST)  from a double
|>
m4_define(<|vfm_saturating|>, <|vfm_shared(to_$1, <|VF_INLINE $2 vf_to_$1(double x) {
  return isnan(x) ? 0 : x <= (double)$3 ? $3 : x >= (double)$4 ? $4 : ($2)x;
}|>)|>)
vfm_saturating(int8, int8_t, INT8_MIN, INT8_MAX)
vfm_saturating(int16, int16_t, INT16_MIN, INT16_MAX)
vfm_saturating(int32, int32_t, INT32_MIN, INT32_MAX)
vfm_saturating(int64, int64_t, INT64_MIN, INT64_MAX)
vfm_saturating(uint8, uint8_t, 0, UINT8_MAX)
vfm_saturating(uint16, uint16_t, 0, UINT16_MAX)
vfm_saturating(uint32, uint32_t, 0, UINT32_MAX)
vfm_saturating(uint64, uint64_t, 0, UINT64_MAX)
vfm_shared(to_bool, <|VF_INLINE bool vf_to_bool(double x) { return x != 0; }|>)
vfm_shared(real_to_integer, <|VF_INLINE int64_t vf_real_to_integer(double x) { return vfm_(to_int64)(x); }|>)

<|
Floats of 16 bits.
|>
vfm_shared(float_of_bits, <|VF_INLINE float vf_float_of_bits(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}|>)

vfm_shared(from_bfloat16, <|VF_INLINE float vf_from_bfloat16(uint32_t bits) { return vfm_(float_of_bits)(bits << 16); }|>)

vfm_shared(from_float16, <|VF_INLINE float vf_from_float16(uint32_t bits) {
  const uint32_t size = bits & 0x7fff, rebiased = (size << 13) + (size < 0x7c00 ? 112U << 23 : 224U << 23);
  const float x = size < 0x400 ? (float)size / (1 << 24) : vfm_(float_of_bits)(rebiased);
  return bits >> 15 ? -x : x;
}|>)

vfm_shared(narrowed, <|/* Rounds to a float of 16 bits. A mantissa that rounds up carries into the exponent. */
static uint16_t vf_narrowed(double x, int mantissa, int bias) {
  const int sign = signbit(x) ? 0x8000 : 0, infinity = (2 * bias + 1) << mantissa;
  if (!(fabs(x) < ldexp(1, bias + 1))) return (uint16_t)(sign | infinity | (isnan(x) ? 1 << (mantissa - 1) : 0));
  const int exponent = fabs(x) < ldexp(1, 1 - bias) ? 1 - bias : ilogb(x);
  const int digits = (int)rint(ldexp(fabs(x), mantissa - exponent));
  return (uint16_t)(sign | (((exponent + bias - 1) << mantissa) + digits));
}|>)
vfm_shared(to_float16, <|VF_INLINE uint16_t vf_to_float16(double x) { return vfm_(narrowed)(x, 10, 15); }|>)
vfm_shared(to_bfloat16, <|VF_INLINE uint16_t vf_to_bfloat16(double x) { return vfm_(narrowed)(x, 7, 127); }|>)

<|
vfm_loaded(ELEMENT)        an element of vfm_item's dtype, as a number of C
vfm_stored_integer(VALUE)  the other way. An integer wraps, and a float saturates
vfm_stored_real(VALUE)
|>
m4_define(<|vfm_loaded|>, <|vfm_if(vfm_item(is_half), <|vfm_(from_<||>vfm_item(name))($1)|>, <|$1|>)|>)
m4_define(<|vfm_converted|>, <|vfm_(to_<||>vfm_item(name))((double)$1)|>)
m4_define(<|vfm_stored_integer|>, <|vfm_if(vfm_item(is_half), <|vfm_converted(<|$1|>)|>, <|(vfm_item(c))$1|>)|>)
m4_define(<|vfm_stored_real|>, <|vfm_if(vfm_item(is_float), <|vfm_stored_integer(<|$1|>)|>, <|vfm_converted(<|$1|>)|>)|>)

<|
vfm_on_real(NAME, VALUE)   a function of the double x
vfm_on_reals(NAME, VALUE)  of a and b
|>
m4_define(<|vfm_on_real|>, <|vfm_shared(real_$1, <|VF_INLINE double vf_real_$1(double x) { return $2; }|>)|>)
m4_define(<|vfm_on_reals|>, <|vfm_shared(real_$1, <|VF_INLINE double vf_real_$1(double a, double b) { return $2; }|>)|>)

<|
vfm_for_each(MACRO, WORD...)  calls the macro with each word
vfm_of_libm(MACRO)            with each function of one argument that the C library has
|>
m4_define(<|vfm_for_each|>, <|$1($2)m4_ifelse($#, 2, <||>, <|vfm_for_each(<|$1|>, m4_shift(m4_shift($@)))|>)|>)
m4_define(<|vfm_of_libm|>, <|vfm_for_each(<|$1|>, floor, ceil, trunc, sqrt, exp, exp2, expm1, log, log2, log1p, tanh, erf, erfc, sin, cos, tan)|>)

m4_define(<|vfm_real_of_libm|>, <|vfm_on_real($1, $1(x))|>)
vfm_of_libm(<|vfm_real_of_libm|>)
vfm_on_real(abs, fabs(x))
vfm_on_real(round, rint(x))
vfm_on_real(sign, (x > 0) - (x < 0))
vfm_on_real(rsqrt, 1 / sqrt(x))
vfm_on_real(sigmoid, (x < 0 ? exp(x) : 1) / (1 + exp(-fabs(x))))
vfm_on_reals(pow, <|pow(a, b)|>)
vfm_on_reals(atan2, <|atan2(a, b)|>)
vfm_on_reals(maximum, a > b || isnan(a) ? a : b)
vfm_on_reals(minimum, a < b || isnan(a) ? a : b)
vfm_on_reals(weigh, a == 0 || b == 0 ? 0 : a * b)
vfm_on_reals(share, a == 0 ? 0 : a / b)
vfm_shared(real_is_nan, <|VF_INLINE bool vf_real_is_nan(double x) { return isnan(x); }|>)
vfm_shared(real_is_inf, <|VF_INLINE bool vf_real_is_inf(double x) { return isinf(x); }|>)
vfm_shared(real_is_finite, <|VF_INLINE bool vf_real_is_finite(double x) { return isfinite(x); }|>)
vfm_shared(real_select, <|VF_INLINE double vf_real_select(bool holds, double a, double b) { return holds ? a : b; }|>)

vfm_shared(real_clamp, <|VF_INLINE double vf_real_clamp(double x, double low, double high) {
  return vfm_(real_minimum)(vfm_(real_maximum)(x, low), high);
}|>)

vfm_shared(real_mod, <|/* As in Python, a remainder has the sign of the divisor. */
vfm_static double vf_real_mod(double a, double b) {
  const double rest = fmod(a, b);
  return rest != 0 && (a < 0) != (b < 0) ? rest + b : copysign(rest, b);
}|>)

vfm_shared(real_floordiv, <|/* floor(a / b) would be 1 too large where the quotient rounds up to a whole number. */
vfm_static double vf_real_floordiv(double a, double b) {
  if (b == 0) return a / b;
  const double rest = fmod(a, b), whole = rint((a - rest) / b) - (rest != 0 && (a < 0) != (b < 0));
  return copysign(whole, a * copysign(1, b));
}|>)

vfm_shared(real_lgamma, <|/* POSIX's lgamma writes the global signgam, which threads would race for. */
#if !defined(_WIN32) && !defined(__cplusplus)
double lgamma_r(double, int *);
#endif
static double vf_real_lgamma(double x) {
#ifdef _WIN32
  return lgamma(x);
#else
  int sign;
  return lgamma_r(x, &sign);
#endif
}|>)

vfm_shared(real_digamma, <|/* Reflects a negative x, steps up to 16 by the recurrence, and ends with the asymptotic series. */
vfm_static double vf_real_digamma(double x) {
  const double pi = 3.141592653589793;
  if (x <= 0 && x == floor(x)) return x == 0 ? -1 / x : NAN;
  double sum = x < 0 ? -pi / tan(pi * (x - rint(x))) : 0;
  for (x = x < 0 ? 1 - x : x; x < 16; x += 1) sum -= 1 / x;
  const double z = 1 / (x * x), tail = 1.0 / 252 - z * (1.0 / 240 - z * (1.0 / 132 - z * (691.0 / 32760)));
  return sum + (log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z * tail)));
}|>)

vfm_shared(real_trigamma, <|/* Reflects a negative x, steps up to 16 by the recurrence, and ends with the asymptotic series. */
vfm_static double vf_real_trigamma(double x) {
  const double pi = 3.141592653589793;
  if (x <= 0 && x == floor(x)) return isinf(x) ? NAN : INFINITY;
  const double pole = x < 0 ? pi / sin(pi * (x - rint(x))) : 0, sign = x < 0 ? -1 : 1;
  double sum = 0;
  for (x = x < 0 ? 1 - x : x; x < 16; x += 1) sum += 1 / x / x;
  const double z = 1 / (x * x), tail = 1.0 / 42 - z * (1.0 / 30 - z * (5.0 / 66 - z * (691.0 / 2730)));
  return pole * pole + sign * (sum + (1 + 0.5 / x + z * (1.0 / 6 - z * (1.0 / 30 - z * tail))) / x);
}|>)

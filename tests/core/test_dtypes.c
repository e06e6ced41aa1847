/* Promotion, the casting rules, and conversion between every two dtypes. */
#include "support.h"

/* In the order of vf_dtype: bool; signed; unsigned; float16, bfloat16, float32, float64. */
static const char letters[] = " ?bhiqBHIQeyfd";

static void promotion_follows_the_table(void **state) {
  (void)state;
  static const char *const promoted[] = {
      [VF_BOOL] = " ?bhiqBHIQeyfd",     [VF_INT8] = " bbhiqhiqdeyfd",
      [VF_INT16] = " hhhiqhiqdeyfd",    [VF_INT32] = " iiiiqiiqdeyfd",
      [VF_INT64] = " qqqqqqqqdeyfd",    [VF_UINT8] = " BhhiqBHIQeyfd",
      [VF_UINT16] = " HiiiqHHIQeyfd",   [VF_UINT32] = " IqqqqIIIQeyfd",
      [VF_UINT64] = " QddddQQQQeyfd",   [VF_FLOAT16] = " eeeeeeeeeeffd",
      [VF_BFLOAT16] = " yyyyyyyyyfyfd", [VF_FLOAT32] = " ffffffffffffd",
      [VF_FLOAT64] = " ddddddddddddd"};
  FOR_EACH_DTYPE(a) {
    char row[sizeof letters] = " ";
    FOR_EACH_DTYPE(b) row[b] = letters[vf_promote_dtypes(a, b)];
    assert_string_equal(row, promoted[a]);
    assert_int_equal(vf_promote_dtypes(a, VF_AUTO), a);
    assert_int_equal(vf_promote_dtypes(VF_AUTO, a), a);
  }
}

static void assert_targets(vf_dtype from, vf_casting casting, const char *expected) {
  char targets[sizeof letters] = "", *end = targets;
  FOR_EACH_DTYPE(to) {
    if (vf_can_cast(from, to, casting)) *end++ = letters[to];
  }
  assert_string_equal(targets, expected);
}

static void the_five_casting_rules_are_numpys(void **state) {
  (void)state;
  static const char *const safe[] = {
      [VF_BOOL] = "?bhiqBHIQeyfd", [VF_INT8] = "bhiqeyfd", [VF_INT16] = "hiqfd",
      [VF_INT32] = "iqd",          [VF_INT64] = "qd",      [VF_UINT8] = "hiqBHIQeyfd",
      [VF_UINT16] = "iqHIQfd",     [VF_UINT32] = "qIQd",   [VF_UINT64] = "Qd",
      [VF_FLOAT16] = "efd",        [VF_BFLOAT16] = "yfd",  [VF_FLOAT32] = "fd",
      [VF_FLOAT64] = "d"};
  FOR_EACH_DTYPE(from) {
    const char itself[] = {letters[from], '\0'};
    const char *same_kind = from == VF_BOOL     ? "?bhiqBHIQeyfd"
                            : from <= VF_INT64  ? "bhiqeyfd"
                            : from <= VF_UINT64 ? "bhiqBHIQeyfd"
                                                : "eyfd";
    assert_targets(from, VF_CAST_NO, itself);
    assert_targets(from, VF_CAST_EQUIV, itself);
    assert_targets(from, VF_CAST_SAFE, safe[from]);
    assert_targets(from, VF_CAST_SAME_KIND, same_kind);
    assert_targets(from, VF_CAST_UNSAFE, letters + 1);
  }
  assert_targets(VF_AUTO, VF_CAST_UNSAFE, "");
}

static void names_parse_back(void **state) {
  (void)state;
  vf_dtype parsed;
  FOR_EACH_DTYPE(dtype) {
    assert_ok(vf_parse_dtype(&parsed, vf_dtype_name(dtype)));
    assert_int_equal(parsed, dtype);
  }
  assert_fails(VF_ERR_DTYPE, "\"float\", but must be one of bool, int8",
               vf_parse_dtype(&parsed, "float"));
  assert_null(vf_dtype_name(VF_AUTO));
  assert_int_equal(vf_dtype_size(VF_AUTO), 0);
}

/* The reference. A long double holds every value of every dtype on x86-64 and AArch64. */

static const struct {
  int digits, max_exponent;
} formats[] = {[VF_FLOAT16] = {11, 16},
               [VF_BFLOAT16] = {8, 128},
               [VF_FLOAT32] = {24, 128},
               [VF_FLOAT64] = {53, 1024}};

static bool is_signed(vf_dtype dtype) { return dtype >= VF_INT8 && dtype <= VF_INT64; }
static int bits_in(vf_dtype dtype) { return 8 * (int)vf_dtype_size(dtype); }

static long double decode_float(uint64_t bits, vf_dtype dtype) {
  const int places = formats[dtype].digits - 1, bias = formats[dtype].max_exponent - 1;
  const uint64_t unit = (uint64_t)1 << places, fraction = bits % unit;
  const int exponent = (int)(bits / unit) & (2 * bias + 1);
  const long double magnitude = exponent == 2 * bias + 1 ? (fraction ? NAN : INFINITY)
                                : exponent == 0          ? ldexpl(fraction, 1 - bias - places)
                                                : ldexpl(unit + fraction, exponent - bias - places);
  return bits >> (bits_in(dtype) - 1) & 1 ? -magnitude : magnitude;
}

static long double decode(uint64_t bits, vf_dtype dtype) {
  const int spare = 64 - bits_in(dtype);
  if (is_float(dtype)) return decode_float(bits, dtype);
  return is_signed(dtype) ? (long double)((int64_t)(bits << spare) >> spare)
                          : (long double)(bits << spare >> spare);
}

static long double element(const vf_tensor *x, int64_t index) {
  const void *data = vf_data(x);
  switch (vf_dtype_size(vf_dtype_of(x))) {
  case 1: return decode(((const uint8_t *)data)[index], vf_dtype_of(x));
  case 2: return decode(((const uint16_t *)data)[index], vf_dtype_of(x));
  case 4: return decode(((const uint32_t *)data)[index], vf_dtype_of(x));
  default: return decode(((const uint64_t *)data)[index], vf_dtype_of(x));
  }
}

static long double round_to(long double value, vf_dtype dtype) {
  if (!isfinite(value) || value == 0) return value;
  const int least = 2 - formats[dtype].max_exponent, own = ilogbl(value);
  const int place = (own > least ? own : least) - (formats[dtype].digits - 1);
  const long double rounded = ldexpl(nearbyintl(ldexpl(value, -place)), place);
  return fabsl(rounded) < ldexpl(1, formats[dtype].max_exponent) ? rounded : rounded * INFINITY;
}

static long double convert(long double value, vf_dtype from, vf_dtype to) {
  if (to == VF_BOOL) return value != 0;
  if (is_float(to)) return round_to(value, to);
  if (!is_float(from)) return decode(value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value, to);
  const long double beyond = ldexpl(1, bits_in(to) - is_signed(to));
  const long double lowest = is_signed(to) ? -beyond : 0;
  return isnan(value) ? 0 : fminl(fmaxl(truncl(value), lowest), beyond - 1);
}

static void assert_converts(const vf_tensor *x, vf_dtype to) {
  const vf_dtype from = vf_dtype_of(x);
  vf_tensor *y;
  assert_ok(vf_cast(&y, x, to));
  for (int64_t i = 0; i < vf_numel(x); i++) {
    const long double given = element(x, i * vf_stride(x, 0));
    const long double actual = element(y, i * vf_stride(y, 0)), wanted = convert(given, from, to);
    const bool same_sign = !is_float(to) || !signbit(actual) == !signbit(wanted);
    if (isnan(wanted) ? isnan(actual) : actual == wanted && same_sign) continue;
    fail_msg("%s %La became %s %La, not %La", vf_dtype_name(from), given, vf_dtype_name(to), actual,
             wanted);
  }
  vf_release(y);
}

/* A few runs of ones among zeros, which is what ties, near ties and extremes are made of. */
static uint64_t awkward_bits(rng *r, int width) {
  uint64_t bits = rng_between(r, 0, 3) ? 0 : rng_bits(r);
  for (int64_t edges = rng_between(r, 0, 5); edges > 0; edges--)
    bits ^= UINT64_MAX >> (64 - rng_between(r, 1, width));
  return bits;
}

static vf_tensor *tensor_of_awkward_bits(rng *r, vf_dtype dtype, int64_t count) {
  vf_tensor *x;
  assert_ok(vf_empty(&x, dtype, VF_INTS(count)));
  void *data = vf_data(x);
  for (int64_t i = 0; i < count; i++) {
    uint64_t bits = awkward_bits(r, bits_in(dtype));
    if (dtype == VF_FLOAT64 && i % 2) /* an exponent that the other dtypes can reach */
      bits = (bits & ~((uint64_t)0x7ff << 52)) | (uint64_t)(1023 + rng_between(r, -30, 66)) << 52;
    switch (vf_dtype_size(dtype)) {
    case 1: ((uint8_t *)data)[i] = (uint8_t)(dtype == VF_BOOL ? bits & 1 : bits); break;
    case 2: ((uint16_t *)data)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[i] = bits;
    }
  }
  return x;
}

static void every_pair_of_dtypes_converts(void **state) {
  (void)state;
  rng r = rng_seeded(1);
  FOR_EACH_DTYPE(from) {
    vf_tensor *x = tensor_of_awkward_bits(&r, from, 10007), *strided;
    assert_ok(vf_slice(&strided, x, VF_AXIS(0), VF_NONE, VF_NONE, -31));
    FOR_EACH_DTYPE(to) {
      assert_converts(x, to);
      assert_converts(strided, to);
    }
    release_all(x, strided);
  }
}

static void every_half_widens_exactly(void **state) {
  (void)state;
  vf_tensor *bits = counting(VF_UINT16, VF_INTS(65536));
  for (vf_dtype half = VF_FLOAT16; half <= VF_BFLOAT16; half++) {
    vf_tensor *x;
    assert_ok(vf_from_array(&x, half, vf_sizes(bits), vf_data(bits)));
    assert_converts(x, VF_FLOAT32);
    vf_release(x);
  }
  vf_release(bits);
}

/* Rounding to float32 on the way would turn each of these near ties into a tie. */
static void halves_round_once(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_FLOAT16, VF_INTS(4), 1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40,
                           0x1p-25 + 0x1p-60, 65520 - 0x1p-20);
  assert_values(x, 1, 1 + 0x1p-10, 0x1p-24, 65504);
  vf_release(x);

  const int64_t tie = ((int64_t)1 << 62) + ((int64_t)1 << 54);
  const int64_t integers[] = {tie + 1, tie, -tie - 1};
  vf_tensor *wide, *wide_unsigned, *y, *z;
  assert_ok(vf_from_array(&wide, VF_INT64, VF_INTS(3), integers));
  assert_ok(vf_from_array(&wide_unsigned, VF_UINT64, VF_INTS(2), integers));
  assert_ok(vf_cast(&y, wide, VF_BFLOAT16));
  assert_ok(vf_cast(&z, wide_unsigned, VF_BFLOAT16));
  assert_values(y, 0x1p62 + 0x1p55, 0x1p62, -0x1p62 - 0x1p55);
  assert_values(z, 0x1p62 + 0x1p55, 0x1p62);
  release_all(wide, wide_unsigned, y, z);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(promotion_follows_the_table),
      cmocka_unit_test(the_five_casting_rules_are_numpys),
      cmocka_unit_test(names_parse_back),
      cmocka_unit_test(every_pair_of_dtypes_converts),
      cmocka_unit_test(every_half_widens_exactly),
      cmocka_unit_test(halves_round_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

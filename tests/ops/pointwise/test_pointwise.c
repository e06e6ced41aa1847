/* Every stock pointwise op against a twin in long double, and the cases that chance would miss. */
#include <float.h>

#include "awkward.h"
#include "exact.h"

#define CASES_PER_OP 70

typedef struct operands {
  number x, y, z;
  bool wraps; /* the result is an integer */
} operands;

static number integer_power(number base, number exponent) {
  if (exponent < 0) return fabsl(base) == 1 ? powl(base, fmodl(exponent, 2)) : 0;
  uint64_t power = 1;
  for (int bit = 63; bit >= 0; bit--)
    power *= power * (bits_of(exponent) >> bit & 1 ? bits_of(base) : 1);
  return power;
}

static number add(operands o) { return o.wraps ? bits_of(o.x) + bits_of(o.y) : o.x + o.y; }
static number subtract(operands o) { return o.wraps ? bits_of(o.x) - bits_of(o.y) : o.x - o.y; }
static number multiply(operands o) { return o.wraps ? bits_of(o.x) * bits_of(o.y) : o.x * o.y; }
static number divide(operands o) { return o.x / o.y; }
static number negate(operands o) { return o.wraps ? -bits_of(o.x) : -o.x; }
static number magnitude(operands o) { return fabsl(o.x); }
static number power(operands o) { return o.wraps ? integer_power(o.x, o.y) : powl(o.x, o.y); }
static number larger(operands o) { return isunordered(o.x, o.y) ? NAN : fmaxl(o.x, o.y); }
static number smaller(operands o) { return isunordered(o.x, o.y) ? NAN : fminl(o.x, o.y); }
static number choose(operands o) { return o.x != 0 ? o.y : o.z; }
static number equal(operands o) { return o.x == o.y; }
static number unequal(operands o) { return o.x != o.y; }
static number below(operands o) { return o.x < o.y; }
static number at_most(operands o) { return o.x <= o.y; }
static number above(operands o) { return o.x > o.y; }
static number at_least(operands o) { return o.x >= o.y; }
static number exponential(operands o) { return expl(o.x); }
static number logarithm(operands o) { return logl(o.x); }
static number root(operands o) { return sqrtl(o.x); }
static number tangent(operands o) { return tanhl(o.x); }
static number exponential_less_1(operands o) { return expm1l(o.x); }
static number logarithm_of_1_more(operands o) { return log1pl(o.x); }
static number reciprocal_root(operands o) { return 1 / sqrtl(o.x); }
static number logistic(operands o) { return 1 / (1 + expl(-o.x)); }
static number error_function(operands o) { return erfl(o.x); }
static number sine(operands o) { return sinl(o.x); }
static number cosine(operands o) { return cosl(o.x); }
static number round_down(operands o) { return floorl(o.x); }
static number round_up(operands o) { return ceill(o.x); }
static number round_to_even(operands o) { return rintl(o.x); }
static number sign(operands o) { return (o.x > 0) - (o.x < 0); }
static number clamp(operands o) { return smaller((operands){.x = larger(o), .y = o.z}); }
static number is_nan(operands o) { return isnan(o.x) != 0; }
static number is_finite(operands o) { return isfinite(o.x) != 0; }
static number both(operands o) { return o.x != 0 && o.y != 0; }
static number either(operands o) { return o.x != 0 || o.y != 0; }
static number is_zero(operands o) { return o.x == 0; }

typedef struct twin {
  const char *name;
  number (*answer)(operands o);
  enum { PROMOTED, FLOATED, TRUTH } gives;
} twin;

static const twin twins[] = {{"add", add, PROMOTED},
                             {"sub", subtract, PROMOTED},
                             {"mul", multiply, PROMOTED},
                             {"div", divide, FLOATED},
                             {"neg", negate, PROMOTED},
                             {"abs", magnitude, PROMOTED},
                             {"pow", power, PROMOTED},
                             {"maximum", larger, PROMOTED},
                             {"minimum", smaller, PROMOTED},
                             {"where", choose, PROMOTED},
                             {"eq", equal, TRUTH},
                             {"ne", unequal, TRUTH},
                             {"lt", below, TRUTH},
                             {"le", at_most, TRUTH},
                             {"gt", above, TRUTH},
                             {"ge", at_least, TRUTH},
                             {"exp", exponential, FLOATED},
                             {"log", logarithm, FLOATED},
                             {"sqrt", root, FLOATED},
                             {"tanh", tangent, FLOATED},
                             {"expm1", exponential_less_1, FLOATED},
                             {"log1p", logarithm_of_1_more, FLOATED},
                             {"rsqrt", reciprocal_root, FLOATED},
                             {"sigmoid", logistic, FLOATED},
                             {"erf", error_function, FLOATED},
                             {"sin", sine, FLOATED},
                             {"cos", cosine, FLOATED},
                             {"floor", round_down, PROMOTED},
                             {"ceil", round_up, PROMOTED},
                             {"round", round_to_even, PROMOTED},
                             {"sign", sign, PROMOTED},
                             {"clamp", clamp, PROMOTED},
                             {"isnan", is_nan, TRUTH},
                             {"isfinite", is_finite, TRUTH},
                             {"logical_and", both, TRUTH},
                             {"logical_or", either, TRUTH},
                             {"logical_not", is_zero, TRUTH}};

typedef struct trial {
  const twin *twin;
  const vf_op *op;
  int count;
  vf_tensor *inputs[3];
  vf_shape shape;
  vf_dtype promoted, result;
  bool compares_integers; /* which is exact, even where they promote to float64 */
} trial;

static vf_ints sizes_in(const trial *t) { return vf_ints_of(t->shape.items, t->shape.rank); }

/* It may lack leading axes of the full shape, and have size 1 on others. */
static vf_tensor *broadcastable(rng *r, vf_dtype dtype, shape full) {
  const int64_t dropped = rng_between(r, 0, 3) ? 0 : rng_between(r, 0, full.rank);
  for (int axis = 0; axis < full.rank; axis++)
    if (rng_between(r, 0, 5) == 0) full.sizes[axis] = 1;
  const vf_ints sizes = vf_ints_of(full.sizes + dropped, full.rank - dropped);
  return rng_between(r, 0, 1) ? awkward_tensor(r, dtype, sizes) : awkward_values(r, dtype, sizes);
}

/* The first cases go through the dtypes in turn, and the others mix them. */
static void choose_trial(trial *t, rng *r, const twin *twin, int serial) {
  *t = (trial){.twin = twin, .compares_integers = twin->gives == TRUTH};
  assert_ok(vf_find_op(&t->op, NULL, twin->name));
  t->count = 1 + vf_op_describe(t->op)->param_count;
  const shape full = awkward_shape(r, serial % 35 == 34 ? 80000 : 2000);
  for (int i = 0; i < t->count; i++) {
    const bool condition = i == 0 && twin->answer == choose;
    const vf_dtype dtype =
        serial < 2 * VF_FLOAT64 ? (vf_dtype)(VF_BOOL + serial / 2) : awkward_dtype(r);
    t->inputs[i] = broadcastable(r, condition ? VF_BOOL : dtype, full);
    t->promoted = vf_promote_dtypes(t->promoted, vf_dtype_of(t->inputs[i]));
    t->compares_integers &= dtype < VF_FLOAT16;
    const vf_shape so_far = t->shape;
    assert_ok(vf_broadcast_shapes(&t->shape, vf_ints_of(so_far.items, so_far.rank),
                                  vf_sizes(t->inputs[i])));
  }
  t->result = twin->gives == TRUTH ? VF_BOOL : t->promoted;
  if (twin->gives == FLOATED && t->promoted < VF_FLOAT16) t->result = t->promoted = VF_FLOAT64;
}

/* An input goes straight to the kernel's dtype, which is never a 16-bit float. */
static number *spread(const trial *t, const vf_tensor *input) {
  vf_tensor *full = NULL;
  const vf_dtype kernel =
      is_float(t->promoted) ? vf_promote_dtypes(t->promoted, VF_FLOAT32) : t->promoted;
  assert_ok(vf_empty(&full, t->compares_integers ? vf_dtype_of(input) : kernel, sizes_in(t)));
  assert_ok(vf_copy_(full, input));
  number *items = numbers_of(full);
  vf_release(full);
  return items;
}

/* A scale of 0 asks for an exact result, so the division must not underflow to it. */
static number scale_of(number expected) {
  return expected == 0 ? 0 : fmaxl(fabsl(expected) / 4, LDBL_MIN);
}

static void check_result(const trial *t, const vf_tensor *result) {
  assert_int_equal(vf_dtype_of(result), t->result);
  assert_shape(result, sizes_in(t));
  const bool wraps = t->result < VF_FLOAT16;
  number *in[3], *actual = numbers_of(result), *expected = numbers_of(result);
  for (int k = 0; k < 3; k++) in[k] = spread(t, t->inputs[k % t->count]);
  for (int64_t i = 0; i < vf_numel(result); i++)
    expected[i] = t->twin->answer((operands){in[0][i], in[1][i], in[2][i], wraps});
  vf_tensor *wrapped = tensor_of_numbers(t->result, sizes_in(t), expected);
  if (wraps) assert_same(result, wrapped);
  for (int64_t i = 0; i < vf_numel(result) && !wraps; i++)
    if (!is_acceptable(actual[i], expected[i], scale_of(expected[i]), t->result))
      fail_msg("%s of %.20Lg and %.20Lg in %s is %.20Lg, not %.20Lg", t->twin->name, in[0][i],
               in[1][i], vf_dtype_name(t->result), actual[i], expected[i]);
  vf_release(wrapped);
  for (int k = 0; k < 3; k++) free(in[k]);
  free(actual);
  free(expected);
}

static void agrees_with_its_twin(void **state) {
  const twin *twin = *state;
  rng r = rng_seeded((uint64_t)(twin - twins));
  for (int serial = 0; serial < CASES_PER_OP; serial++) {
    trial t;
    choose_trial(&t, &r, twin, serial);
    const vf_value args[] = {{.tensor = t.inputs[1]}, {.tensor = t.inputs[2]}};
    vf_tensor *result = serial % 3 ? NULL : awkward_tensor(&r, t.result, sizes_in(&t));
    const vf_status status = result ? vf_op_call_out(t.op, &result, t.inputs[0], args)
                                    : vf_op_call(t.op, &result, t.inputs[0], args);
    if (t.promoted == VF_BOOL && (twin->answer == negate || twin->answer == subtract)) {
      assert_fails(VF_ERR_DTYPE, "the input is bool, but must be numbers", status);
    } else {
      assert_ok(status);
      check_result(&t, result);
    }
    release_all(result, t.inputs[0], t.inputs[1], t.inputs[2]);
  }
}

static void every_stock_pointwise_op_has_a_twin(void **state) {
  (void)state;
  int count = 0;
  for (int m = 0; vf_stock_module(m); m++)
    for (int i = 0; i < vf_stock_module(m)->op_count; i++)
      count += needs_twin(vf_stock_module(m), i, VF_OP_POINTWISE);
  assert_int_equal(count, COUNT_OF(twins));
}

static void check_sum_with(vf_dtype dtype, vf_scalar plain, vf_dtype expected, double sum) {
  vf_tensor *x = tensor_of(dtype, VF_INTS(1), 1), *other = NULL, *result = NULL;
  assert_ok(vf_from_scalar(&other, plain, x));
  assert_ok(vf_add(&result, x, other));
  assert_int_equal(vf_dtype_of(result), expected);
  assert_values(result, sum);
  release_all(x, other, result);
}

static void a_plain_number_takes_the_dtype_if_its_kind_allows(void **state) {
  (void)state;
  check_sum_with(VF_INT8, VF_SCALAR(127), VF_INT8, -128);
  check_sum_with(VF_INT8, VF_SCALAR(0.5), VF_FLOAT64, 1.5);
  check_sum_with(VF_BFLOAT16, VF_SCALAR(0.5), VF_BFLOAT16, 1.5);
  check_sum_with(VF_FLOAT32, VF_SCALAR(2), VF_FLOAT32, 3);
  check_sum_with(VF_BOOL, VF_SCALAR(2), VF_INT64, 3);
  check_sum_with(VF_BOOL, vf_scalar_bool(true), VF_BOOL, 1);
  vf_tensor *bytes = counting(VF_UINT8, VF_INTS(2)), *other = NULL;
  assert_fails(VF_ERR_DTYPE, "-1, which does not fit uint8",
               vf_from_scalar(&other, VF_SCALAR(-1), bytes));
  vf_release(bytes);
}

static void out_may_overlap_the_operands(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 2)), *turned = NULL, *row = NULL;
  assert_ok(vf_transpose_2d(&turned, x));
  assert_ok(vf_select(&row, x, VF_AXIS(0), 0));
  assert_ok(vf_mul_out(x, x, x));
  assert_values(x, 0, 1, 4, 9);
  assert_ok(vf_sub_out(x, x, turned));
  assert_values(x, 0, -3, 3, 0);
  assert_ok(vf_add_out(x, x, row));
  assert_values(x, 0, -6, 3, -3);
  release_all(x, turned, row);
}

static void a_result_wraps_in_its_own_dtype_before_it_reaches_out(void **state) {
  (void)state;
  vf_tensor *x = tensor_of(VF_INT8, VF_INTS(2), 100, -128), *out = counting(VF_FLOAT64, VF_INTS(2));
  assert_ok(vf_add_out(out, x, x));
  assert_values(out, -56, 0);
  release_all(x, out);
}

static void every_product_of_two_bytes_wraps(void **state) {
  (void)state;
  enum { PAIRS = 256 * 256 };
  static uint8_t left[PAIRS], right[PAIRS], products[PAIRS], got[PAIRS];
  for (int i = 0; i < PAIRS; i++) {
    left[i] = (uint8_t)i;
    right[i] = (uint8_t)(i + i / 256);
    products[i] = (uint8_t)(left[i] * right[i]);
  }
  const vf_dtype dtypes[] = {VF_INT8, VF_UINT8};
  for (int d = 0; d < COUNT_OF(dtypes); d++) {
    vf_tensor *x = NULL, *y = NULL, *result = NULL;
    assert_ok(vf_from_array(&x, dtypes[d], VF_INTS(PAIRS), left));
    assert_ok(vf_from_array(&y, dtypes[d], VF_INTS(PAIRS), right));
    assert_ok(vf_mul(&result, x, y));
    assert_ok(vf_to_array(result, got, sizeof got));
    assert_memory_equal(got, products, PAIRS);
    release_all(x, y, result);
  }
}

static void powers_at_the_edges(void **state) {
  (void)state;
  vf_tensor *base = tensor_of(VF_INT64, VF_INTS(6), -1, -1, 1, 0, 0, 2);
  vf_tensor *exponent = tensor_of(VF_INT64, VF_INTS(6), -0x1p63, -3, -5, -1, 0, 63);
  vf_tensor *real = tensor_of(VF_FLOAT32, VF_INTS(6), NAN, 1, -8, -INFINITY, -0.0, -3);
  vf_tensor *by = tensor_of(VF_FLOAT32, VF_INTS(6), 0, NAN, 0.5, 0.5, -1, 2);
  assert_ok(vf_pow_out(base, base, exponent));
  assert_values(base, 1, -1, 1, 0, 1, -0x1p63);
  assert_ok(vf_pow_out(real, real, by));
  assert_values(real, 1, 1, NAN, INFINITY, -INFINITY, 9);
  release_all(base, exponent, real, by);
}

/* Alone, an exponent fills its vectors. Among the others it does not, and must give the same. */
static void the_usual_exponents_agree_with_libm(void **state) {
  (void)state;
  const double bases[] = {0, -0.0, 0.3, -7, 1e-13, 1e20, 1e-20, INFINITY, -INFINITY, NAN};
  const double usual[] = {2, 3, -1, -2, 0.5, -0.5, 1.7};
  vf_tensor *all =
      tensor_from(VF_FLOAT32, VF_INTS(COUNT_OF(usual)), (numbers){usual, COUNT_OF(usual)});
  for (int i = 0; i < COUNT_OF(bases); i++) {
    vf_tensor *base = tensor_of(VF_FLOAT32, VF_NO_INTS, bases[i]), *mixed = NULL;
    assert_ok(vf_pow(&mixed, base, all));
    for (int k = 0; k < COUNT_OF(usual); k++) {
      vf_tensor *alone = tensor_of(VF_FLOAT32, VF_NO_INTS, usual[k]);
      assert_ok(vf_pow_out(alone, base, alone));
      const float actual = *(float *)vf_data(alone);
      const number expected = powl((float)bases[i], (float)usual[k]);
      assert_true(is_acceptable(actual, expected, fabsl(expected) / 4, VF_FLOAT32));
      assert_true(isnan(actual) || !signbit(actual) == !signbit(expected));
      assert_values(alone, ((float *)vf_data(mixed))[k]);
      vf_release(alone);
    }
    release_all(base, mixed);
  }
  vf_release(all);
}

static void refusals_name_the_cause(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(2, 3)), *pair = counting(VF_INT32, VF_INTS(2));
  vf_tensor *result = NULL;
  assert_fails(VF_ERR_SHAPE, "broadcast", vf_add(&result, x, pair));
  assert_fails(VF_ERR_ARGUMENT, "add: other is required", vf_add(&result, x, NULL));
  assert_fails(VF_ERR_DTYPE, "condition is int32, but must be bool", vf_where(&result, x, x, x));
  assert_fails(VF_ERR_DTYPE, "cannot take a float64 result", vf_div_out(x, x, x));
  assert_fails(VF_ERR_SHAPE, "out has shape", vf_neg_out(pair, x));
  assert_null(result);
  release_all(x, pair);
}

int main(void) {
  enum { FIXED = 8 };
  struct CMUnitTest tests[FIXED + COUNT_OF(twins)] = {
      cmocka_unit_test(every_stock_pointwise_op_has_a_twin),
      cmocka_unit_test(a_plain_number_takes_the_dtype_if_its_kind_allows),
      cmocka_unit_test(out_may_overlap_the_operands),
      cmocka_unit_test(a_result_wraps_in_its_own_dtype_before_it_reaches_out),
      cmocka_unit_test(every_product_of_two_bytes_wraps),
      cmocka_unit_test(powers_at_the_edges),
      cmocka_unit_test(the_usual_exponents_agree_with_libm),
      cmocka_unit_test(refusals_name_the_cause)};
  for (int i = 0; i < COUNT_OF(twins); i++)
    tests[FIXED + i] =
        (struct CMUnitTest){twins[i].name, agrees_with_its_twin, NULL, NULL, (void *)&twins[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

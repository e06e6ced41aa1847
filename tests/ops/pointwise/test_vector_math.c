/* The error of the vector exp, log, sqrt and tanh, in units of the last place (ulp).
 *
 * `make check` strides through every exponent and looks closely at the edges. With the argument
 * --every-float32 it tries all 2^32 values, which takes some minutes, and more of float64. A second
 * argument picks one function. */
#include <float.h>

#include "support.h"

/* No op gives vf_vec_exp_nonpositive by itself, so it is compiled here as generated code would. */
#define VF_HEADER <quick_exp.h>
#define VF_FORM VF_FORM_POINTWISE
#define VF_OPERANDS 1
#define VF_RESULTS(X) X(0, vec)
#define VF_PARAMS(X)
#define VF_INDEXED 0
#define VF_APPLY quick_exp
#define VF_KERNEL (quick_exp_float32, float, float32, float)
#include <viewfold/detail/kernel.h>
#define VF_KERNEL (quick_exp_float64, double, float64, double)
#include <viewfold/detail/kernel.h>

#define BATCH 4096

static bool exhaustive;

static vf_status quick_exp_out(vf_tensor *out, const vf_tensor *x) {
  static const vf_loops *const loops[][VF_ISA_COUNT] = {VF_PER_ISA(quick_exp_float32_loops),
                                                        VF_PER_ISA(quick_exp_float64_loops)};
  const char *name = vf_isa_name();
  const int isa = strcmp(name, "avx512") == 0 ? 2 : strcmp(name, "avx2") == 0;
  const vf_block block = {
      .operands = {vf_data(x)}, .results = {vf_data(out)}, .rows = 1, .columns = BATCH};
  loops[vf_dtype_of(x) == VF_FLOAT64][isa]->finish(NULL, &block);
  return VF_OK;
}

typedef struct function {
  const char *name;
  vf_status (*apply)(vf_tensor *out, const vf_tensor *x);
  double (*for_float32)(double x);
  long double (*for_float64)(long double x);
  double bound; /* as the function's own comment states it */
} function;

static const function functions[] = {{"exp", vf_exp_out, exp, expl, 1.5},
                                     {"exp_nonpositive", quick_exp_out, exp, expl, 1},
                                     {"log", vf_log_out, log, logl, 1.5},
                                     {"sqrt", vf_sqrt_out, sqrt, sqrtl, 0.501},
                                     {"tanh", vf_tanh_out, tanh, tanhl, 1.5}};

/* Arguments are gathered into batches, and the worst error is kept. */
typedef struct survey {
  const function *function;
  bool single;
  vf_tensor *x, *y;
  void *arguments, *results;
  int count;
  double worst, worst_at;
} survey;

/* The power of two at or below a positive number. */
static double binade_of(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  bits &= UINT64_MAX << (DBL_MANT_DIG - 1);
  memcpy(&x, &bits, sizeof bits);
  return x;
}

/* In ulp, except that the quick exp's is a share of what it is allowed: 2 + |x| epsilons. */
static double error_of(const survey *s, double x, double actual, long double exact) {
  if (isnan(exact) || isnan(actual)) return isnan(exact) && isnan(actual) ? 0 : INFINITY;
  if (!signbit(exact) != !signbit(actual)) return INFINITY;
  const double largest = s->single ? FLT_MAX : DBL_MAX, normal = s->single ? FLT_MIN : DBL_MIN;
  if (isinf(actual) || isinf(exact)) return isinf(actual) && fabsl(exact) > largest ? 0 : INFINITY;
  const double size = fmin(fmax(fabs((double)exact), normal), largest);
  const bool quick = s->function->apply == quick_exp_out;
  if (quick && actual == 0 && size == normal) return 0;
  const double error = (double)(fabsl(actual - exact) / (quick ? size : binade_of(size)));
  return error * (s->single ? 0x1p23 : 0x1p52) / (quick ? 2 - x : 1);
}

static void judge(survey *s, double x, double actual, long double exact) {
  const double error = error_of(s, x, actual, exact);
  if (error <= s->worst) return;
  s->worst = error;
  s->worst_at = x;
}

static void judge_batch(survey *s) {
  assert_ok(s->function->apply(s->y, s->x));
  for (int i = 0; i < s->count; i++) {
    const double x = s->single ? ((float *)s->arguments)[i] : ((double *)s->arguments)[i];
    if (s->single)
      judge(s, x, ((float *)s->results)[i], s->function->for_float32(x));
    else
      judge(s, x, ((double *)s->results)[i], s->function->for_float64(x));
  }
  s->count = 0;
}

static void try_value(survey *s, double x) {
  if (x > 0 && s->function->apply == quick_exp_out) return;
  if (s->single)
    ((float *)s->arguments)[s->count] = (float)x;
  else
    ((double *)s->arguments)[s->count] = x;
  if (++s->count == BATCH) judge_batch(s);
}

static void try_neighbours(survey *s, double centre) {
  for (int way = 0; way < 4; way++) {
    const float towards = way & 1 ? INFINITY : -INFINITY;
    double x = way & 2 ? -centre : centre;
    for (int i = 0; i < 300; i++) {
      try_value(s, x);
      x = s->single ? nextafterf((float)x, towards) : nextafter(x, towards);
    }
  }
}

/* Where results overflow, become subnormal or vanish, and where a formula changes. */
static void try_edges(survey *s) {
  const double largest = s->single ? FLT_MAX : DBL_MAX, normal = s->single ? FLT_MIN : DBL_MIN;
  const double vanishing = log(s->single ? FLT_TRUE_MIN : DBL_TRUE_MIN) - M_LN2;
  const double edges[] = {0,         normal,       largest,     INFINITY,  NAN,       1,   M_SQRT2,
                          M_SQRT1_2, log(largest), log(normal), vanishing, M_LN2 / 2, 0.75};
  for (int i = 0; i < COUNT_OF(edges); i++) try_neighbours(s, edges[i]);
}

static float float32_of(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static void try_some_float32(survey *s) {
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 8191)
    try_value(s, float32_of((uint32_t)bits));
}

/* The functions are monotonic, so where neighbours have one result, the outer two are the worst.
 * A result that is rounded correctly is passed over too. */
static void judge_neighbours(survey *s) {
  const float *x = s->arguments, *y = s->results;
  const bool flat =
      memcmp(s->results, (char *)s->results + sizeof *y, (BATCH - 1) * sizeof *y) == 0;
  for (int i = 0; i < BATCH; i += flat ? BATCH - 1 : 1) {
    if (i > 0 && i < BATCH - 1 && y[i - 1] == y[i] && y[i] == y[i + 1]) continue;
    const double exact = s->function->for_float32(x[i]);
    if ((float)exact != y[i] || y[i] == 0) judge(s, x[i], y[i], exact);
  }
}

static void try_every_float32(survey *s) {
  const uint32_t first = s->function->apply == quick_exp_out ? 0x80000000 : 0;
  float *x = s->arguments;
  for (uint64_t bits = first; bits <= UINT32_MAX; bits += BATCH) {
    for (uint32_t i = 0; i < BATCH; i++) x[i] = float32_of((uint32_t)bits + i);
    assert_ok(s->function->apply(s->y, s->x));
    judge_neighbours(s);
  }
}

/* Random bits reach every exponent, but seldom those where the functions are steep. */
static void try_float64(survey *s) {
  rng r = rng_seeded(64);
  for (int i = 0; i < (exhaustive ? 1000000 : 20000); i++) {
    const uint64_t bits = rng_bits(&r);
    double x;
    memcpy(&x, &bits, sizeof x);
    try_value(s, x);
    try_value(s, 1500 * rng_unit(&r) - 750);
    try_value(s, ldexp(rng_unit(&r) - 0.5, (int)rng_between(&r, -4, 6)));
  }
}

static void check_function(const function *f, vf_dtype dtype) {
  survey s = {.function = f, .single = dtype == VF_FLOAT32};
  assert_ok(vf_zeros(&s.x, dtype, VF_INTS(BATCH)));
  assert_ok(vf_zeros(&s.y, dtype, VF_INTS(BATCH)));
  s.arguments = vf_data(s.x);
  s.results = vf_data(s.y);
  try_edges(&s);
  (s.single ? try_some_float32 : try_float64)(&s);
  judge_batch(&s);
  if (s.single && exhaustive) try_every_float32(&s);
  release_all(s.x, s.y);
  print_message("%s of %s under %s: %.3f at %a\n", f->name, vf_dtype_name(dtype), vf_isa_name(),
                s.worst, s.worst_at);
  assert_true(s.worst <= f->bound);
}

static void stays_within_its_bound(void **state) {
  check_function(*state, VF_FLOAT32);
  check_function(*state, VF_FLOAT64);
}

int main(int argc, char **argv) {
  exhaustive = argc > 1 && strcmp(argv[1], "--every-float32") == 0;
  if (argc > 1 && !exhaustive) {
    print_error("usage: %s [--every-float32 [FUNCTION]]\n", argv[0]);
    return 2;
  }
  if (argc > 2) cmocka_set_test_filter(argv[2]);
  struct CMUnitTest tests[COUNT_OF(functions)];
  for (int i = 0; i < COUNT_OF(functions); i++)
    tests[i] = (struct CMUnitTest){functions[i].name, stays_within_its_bound, NULL, NULL,
                                   (void *)&functions[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

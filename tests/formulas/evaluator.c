#include "evaluator.h"

#include <fenv.h>
#include <float.h>

#define MOST_DEPTH 16

static uint64_t mix(uint64_t a, uint64_t b) {
  rng r = {a * 31 + b};
  return rng_bits(&r);
}

static uint64_t hash_of(const char *word) {
  uint64_t hash = 0;
  while (*word) hash = mix(hash, (unsigned char)*word++);
  return hash;
}

value *variable(evaluator *e, const char *name) {
  for (int i = 0; i < e->name_count; i++)
    if (strcmp(e->names[i], name) == 0) return &e->values[i];
  assert_true(e->name_count < MOST_NAMES);
  (void)snprintf(e->names[e->name_count], sizeof e->names[0], "%s", name);
  e->values[e->name_count].hash = hash_of(name);
  return &e->values[e->name_count++];
}

/* ---- Rounding and noise ---- */

/* A short binary fraction is exact if the step is. The sign of a zero is left open. */
static double disturbed(const evaluator *e, double x, uint64_t hash, bool is_exact) {
  const bool single = e->dtype == VF_FLOAT32;
  if (e->noise == 0 || e->dtype == VF_INT32) return x;
  uint64_t bits;
  const double magnitude = fabs(x);
  memcpy(&bits, &magnitude, sizeof bits);
  bits = mix(mix(hash, bits), (uint64_t)(e->noise + 1) / 2);
  const double sign = (int)(bits & 1) == e->noise % 2 ? 1 : -1;
  const bool is_limited = single && !(e->unlimited && is_exact);
  if (magnitude < 16 * (is_limited ? FLT_MIN : DBL_MIN)) return x == 0 || sign < 0 ? 0 * sign : x;
  if (is_exact && magnitude < 4096 && x * 1024 == floor(x * 1024)) return x;
  return x * (1 + sign * (double)(8 + bits / 2 % 8) * (single ? FLT_EPSILON : DBL_EPSILON));
}

static double rounded(evaluator *e, double x) {
  e->has_wrapped |= e->dtype == VF_INT32 && fabs(x) > INT32_MAX;
  if (e->dtype != VF_FLOAT32) return x;
  if (!e->unlimited) return (float)x;
  int exponent;
  const float fraction = (float)frexp(x, &exponent);
  return ldexp(fraction, exponent);
}

/* ---- Steps for each element ---- */

static double larger(double a, double b) { return a > b || isnan(a) ? a : b; }
static double smaller(double a, double b) { return a < b || isnan(a) ? a : b; }

/* The noise covers that a literal 0.5 means a square root, which differs at -0 and -inf. */
static double power(const evaluator *e, double a, double b) {
  return fabs(b) == 0.5 && e->noise % 2 ? pow(sqrt(a), 2 * b) : pow(a, b);
}

/* The word, its count of arguments, whether it is exact where it can be, and its value. */
#define EACH_STEP(X)                            \
  X("+", 2, true, a + b)                        \
  X("-", 2, true, a - b)                        \
  X("*", 2, true, (a * b))                      \
  X("/", 2, false, a / b)                       \
  X("^", 2, false, power(e, a, b))              \
  X("<", 2, true, a < b)                        \
  X("<=", 2, true, a <= b)                      \
  X(">", 2, true, a > b)                        \
  X(">=", 2, true, a >= b)                      \
  X("==", 2, true, a == b)                      \
  X("~=", 2, true, a != b)                      \
  X("and", 2, true, a != 0 && b != 0)           \
  X("or", 2, true, a != 0 || b != 0)            \
  X("not", 1, true, a == 0)                     \
  X("negate", 1, true, -a)                      \
  X("abs", 1, true, fabs(a))                    \
  X("sign", 1, true, (a > 0) - (a < 0))         \
  X("floor", 1, true, floor(a))                 \
  X("ceil", 1, true, ceil(a))                   \
  X("round", 1, true, nearbyint(a))             \
  X("isnan", 1, true, isnan(a) != 0)            \
  X("isfinite", 1, true, isfinite(a) != 0)      \
  X("sqrt", 1, false, sqrt(a))                  \
  X("rsqrt", 1, false, 1 / sqrt(a))             \
  X("exp", 1, false, exp(a))                    \
  X("expm1", 1, false, expm1(a))                \
  X("log", 1, false, log(a))                    \
  X("log1p", 1, false, log1p(a))                \
  X("tanh", 1, false, tanh(a))                  \
  X("sigmoid", 1, false, 1 / (1 + exp(-a)))     \
  X("erf", 1, false, erf(a))                    \
  X("sin", 1, false, sin(a))                    \
  X("cos", 1, false, cos(a))                    \
  X("minimum", 2, true, smaller(a, b))          \
  X("maximum", 2, true, larger(a, b))           \
  X("clamp", 3, true, smaller(larger(a, b), c)) \
  X("where", 3, true, a != 0 ? b : c)

typedef struct step {
  const char *word;
  int arity;
  bool is_exact;
} step;

#define DESCRIBE(word, arity, is_exact, result) {word, arity, is_exact},
static const step steps[] = {EACH_STEP(DESCRIBE)};

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): it is a table. */
static double compute(const evaluator *e, int which, double a, double b, double c) {
#define COMPUTE(word, arity, is_exact, result) which-- == 0 ? (double)(result):
  return EACH_STEP(COMPUTE) NAN;
}

/* ---- Derivatives ---- */

static bool is(const step *s, const char *word) { return strcmp(s->word, word) == 0; }

/* In a derivative, 0 times anything is 0. */
static double weigh(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

/* The share of the first of two values in their maximum. NaN takes all. */
static double lead(double a, double b) { return a == b ? 0.5 : a < b ? 0 : 1; }

static double slope_of_function(const step *s, double a) {
  if (is(s, "negate")) return -1;
  if (is(s, "abs")) return (a > 0) - (a < 0);
  if (is(s, "sqrt")) return 0.5 / sqrt(a);
  if (is(s, "rsqrt")) return -0.5 / sqrt(a) / a;
  if (is(s, "exp") || is(s, "expm1")) return exp(a);
  if (is(s, "log") || is(s, "log1p")) return 1 / (a + is(s, "log1p"));
  if (is(s, "tanh")) return pow(cosh(a), -2);
  if (is(s, "sigmoid")) return pow(2 * cosh(a / 2), -2);
  if (is(s, "erf")) return 2 / sqrt(M_PI) * exp(-a * a);
  return is(s, "sin") ? cos(a) : is(s, "cos") ? -sin(a) : 0;
}

/* The derivative of a step by its argument `by`. NaN stands for one that the manual leaves open. */
static double slope_of(const step *s, int by, const double *x, double y) {
  const double a = x[0], b = x[1], c = x[2];
  if (s->arity == 1) return slope_of_function(s, a);
  if (is(s, "+") || is(s, "-")) return by && is(s, "-") ? -1 : 1;
  if (is(s, "*")) return x[1 - by];
  if (is(s, "/")) return by ? -y / b : 1 / b;
  if (is(s, "^")) return fabs(b) == 0.5 && a < 0 ? NAN : weigh(b, pow(a, b - 1));
  if (is(s, "maximum")) return lead(x[by], x[1 - by]);
  if (is(s, "minimum")) return lead(x[1 - by], x[by]);
  if (is(s, "where")) return by == (a != 0 ? 1 : 2);
  if (is(s, "clamp")) return a == b || a == c || b == c || isnan(y) ? (double)NAN : x[by] == y;
  return 0;
}

/* The result takes the place of the first argument. A function may leave the range as a kernel's
 * does. If arithmetic leaves it, a kernel may differ: it fuses steps, or has a wider type. */
static void apply(evaluator *e, int which, value *arguments) {
  const step *s = &steps[which];
  const value *b = &arguments[s->arity > 1], *c = &arguments[s->arity - 1];
  const uint64_t hash = mix(mix(mix(hash_of(s->word), arguments->hash), b->hash), c->hash);
  (void)feclearexcept(FE_ALL_EXCEPT);
  for (int64_t i = 0; i < e->count; i++) {
    const double x[] = {arguments->items[i], b->items[i], c->items[i]};
    const double y = disturbed(e, compute(e, which, x[0], x[1], x[2]), hash, s->is_exact);
    double slope = 0, bound = 0;
    for (int by = 0; by < s->arity; by++) {
      if (arguments[by].bounds[i] == 0) continue;
      const double factor = disturbed(e, slope_of(s, by, x, y), mix(hash, 1), s->arity > 1);
      slope += weigh(arguments[by].slopes[i], factor);
      bound += weigh(arguments[by].bounds[i], fabs(factor));
    }
    arguments->items[i] = rounded(e, y);
    arguments->slopes[i] = slope;
    arguments->bounds[i] = bound;
  }
  arguments->hash = hash;
  e->has_wrapped |= s->arity > 1 && fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
}

/* ---- Reductions ---- */

/* All that any reduction needs to know of one lane. */
typedef struct summary {
  double sum, magnitudes, product, growth, extreme[2], position[2], nonzero, count;
  double slope, bound;
} summary;

static void absorb(summary *s, double x, double position) {
  for (int side = 0; side < 2; side++) {
    const bool passes = side ? !(x <= s->extreme[side]) : !(x >= s->extreme[side]);
    if (s->count > 0 && (isnan(s->extreme[side]) || !passes)) continue;
    s->extreme[side] = x;
    s->position[side] = position;
  }
  s->product = s->count > 0 ? s->product * x : x;
  s->growth += x != 0 && isfinite(x) ? fabs(log2(fabs(x))) : 0;
  s->magnitudes += isfinite(x) ? fabs(x) : 0;
  s->sum += x;
  s->nonzero += x != 0;
  s->count++;
}

/* In another order, a product may overflow on the way, and a sum cancel otherwise. */
static double finish(evaluator *e, const summary *s, const char *word, uint64_t hash) {
  if (strcmp(word, "prod") == 0) {
    e->has_wrapped |= s->growth > (e->dtype == VF_FLOAT64   ? 1000
                                   : e->dtype == VF_FLOAT32 ? 120
                                                            : 30);
    return disturbed(e, s->product, hash, false);
  }
  const double slack = disturbed(e, s->magnitudes + fabs(s->sum - floor(s->sum)), hash, true) -
                       (s->magnitudes + fabs(s->sum - floor(s->sum)));
  const double sum = disturbed(e, isfinite(s->sum) ? s->sum + slack : s->sum, hash, true);
  if (strcmp(word, "sum") == 0) return sum;
  if (strcmp(word, "mean") == 0) return disturbed(e, sum / s->count, hash, false);
  if (strcmp(word, "any") == 0) return s->nonzero > 0;
  if (strcmp(word, "all") == 0) return s->nonzero == s->count;
  const int side = strstr(word, "max") != NULL;
  return strstr(word, "arg") ? s->position[side] : s->extreme[side];
}

/* The derivative of a reduction of a lane by its element i. */
static double slope_in_lane(const evaluator *e, const summary *s, const char *word, const value *x,
                            int64_t i) {
  if (strcmp(word, "sum") == 0) return 1;
  if (strcmp(word, "mean") == 0) return 1 / s->count;
  const bool is_product = strcmp(word, "prod") == 0;
  if (!is_product && strcmp(word, "amax") != 0 && strcmp(word, "amin") != 0) return 0;
  const double extreme = s->extreme[strcmp(word, "amax") == 0];
  double others = 1, ties = 0;
  for (int64_t k = 0; k < e->count; k++) {
    if (e->lane_of[k] != e->lane_of[i]) continue;
    others *= !isfinite(x->items[k]) ? NAN : k == i ? 1 : x->items[k];
    ties += x->items[k] == extreme;
  }
  return is_product ? others : (x->items[i] == extreme) / ties;
}

static void reduce(evaluator *e, const char *word, value *x) {
  static summary lanes[MOST_ELEMENTS];
  memset(lanes, 0, (size_t)e->lanes * sizeof *lanes);
  x->hash = mix(hash_of(word), x->hash);
  for (int64_t i = 0; i < e->count; i++)
    absorb(&lanes[e->lane_of[i]], x->items[i], (double)e->index_of[i]);
  for (int64_t i = 0; i < e->count; i++) {
    summary *s = &lanes[e->lane_of[i]];
    const double factor = x->bounds[i] == 0 ? 0 : slope_in_lane(e, s, word, x, i);
    s->slope += weigh(x->slopes[i], factor);
    s->bound += weigh(x->bounds[i], fabs(factor));
  }
  for (int64_t i = 0; i < e->count; i++) {
    const summary *s = &lanes[e->lane_of[i]];
    x->items[i] = rounded(e, finish(e, s, word, x->hash));
    x->slopes[i] = s->slope;
    x->bounds[i] = s->bound;
  }
}

/* ---- The text ---- */

static int find_step(const char *word) {
  for (int i = 0; i < COUNT_OF(steps); i++)
    if (strcmp(steps[i].word, word) == 0) return i;
  return -1;
}

static bool is_reduction(const char *word) {
  static const char *const words[] = {"sum",    "mean",   "prod", "amax", "amin",
                                      "argmax", "argmin", "any",  "all"};
  for (int i = 0; i < COUNT_OF(words); i++)
    if (strcmp(words[i], word) == 0) return true;
  return false;
}

static void copy(const evaluator *e, value *to, const value *from) {
  to->hash = from->hash;
  memcpy(to->items, from->items, (size_t)e->count * sizeof(double));
  memcpy(to->slopes, from->slopes, (size_t)e->count * sizeof(double));
  memcpy(to->bounds, from->bounds, (size_t)e->count * sizeof(double));
}

static void push(evaluator *e, value *top, const char *word) {
  char *end;
  const double number = strtod(word, &end);
  top->hash = hash_of(word);
  for (int64_t i = 0; i < e->count; i++) {
    top->items[i] = number;
    top->slopes[i] = top->bounds[i] = 0;
  }
  if (*end) copy(e, top, variable(e, word));
}

void evaluate(evaluator *e, const char *postfix) {
  static value stack[MOST_DEPTH];
  char word[16];
  for (int used, depth = 0; sscanf(postfix, "%15s%n", word, &used) == 1; postfix += used) {
    const int which = find_step(word);
    if (which >= 0) {
      depth -= steps[which].arity;
      apply(e, which, &stack[depth++]);
    } else if (is_reduction(word)) {
      reduce(e, word, &stack[depth - 1]);
    } else if (word[0] == ':') {
      copy(e, variable(e, word + 1), &stack[--depth]);
    } else {
      assert_true(depth < MOST_DEPTH);
      push(e, &stack[depth++], word);
    }
  }
}

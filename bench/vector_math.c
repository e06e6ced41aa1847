/* The vector layer's functions against SLEEF's, under the instruction set in use. SLEEF's are those
 * of like accuracy, and run in a bare loop. Ours pay for a whole call of an op. */
#include <string.h>
#include <viewfold/isa.h>

#include "harness.h"
#include "tests/ops/pointwise/layer.h"

/* The arrays stay in cache, and are too short for a second thread. */
#define ELEMENTS 16384
#define ROUNDS 25
#define CALLS_PER_ROUND 20

typedef void loop_fn(void *out, const void *x, const void *y);

/* <sleef.h> declares a set's functions only if the whole file is compiled for that set. */
#define LOOP(loop, symbol, operands, isa, number, slots)                               \
  typedef number loop##_vector __attribute__((vector_size((slots) * sizeof(number)))); \
  VF_TARGET_##isa loop##_vector symbol(operands(loop##_vector, loop##_vector));        \
  static VF_TARGET_##isa void loop(void *out, const void *x, const void *y) {          \
    for (size_t at = 0; at < ELEMENTS * sizeof(number); at += sizeof(loop##_vector)) { \
      loop##_vector a, b;                                                              \
      memcpy(&a, (const char *)x + at, sizeof a);                                      \
      memcpy(&b, (const char *)y + at, sizeof b);                                      \
      a = symbol(operands(a, b));                                                      \
      memcpy((char *)out + at, &a, sizeof a);                                          \
    }                                                                                  \
  }
#define UNARY(a, b) a
#define BINARY(a, b) a, b

/* Defines name_ISA, the loops for float32 and float64. `suffix` ends SLEEF's names for that set. */
#define LOOPS(name, error, operands, isa, suffix, singles, doubles)                                \
  LOOP(name##_32_##isa, Sleef_##name##f##singles##_##error##suffix, operands, isa, float, singles) \
  LOOP(name##_64_##isa, Sleef_##name##d##doubles##_##error##suffix, operands, isa, double,         \
       doubles)                                                                                    \
  static loop_fn *const name##_##isa[] = {name##_32_##isa, name##_64_##isa};

#if VF_X86
#define SLEEF(...)                         \
  LOOPS(__VA_ARGS__, baseline, sse2, 4, 2) \
  LOOPS(__VA_ARGS__, avx2, avx2, 8, 4) LOOPS(__VA_ARGS__, avx512, avx512f, 16, 8)
#else
#define SLEEF(...) LOOPS(__VA_ARGS__, baseline, , 4, 2)
#endif

SLEEF(exp, u10, UNARY)
SLEEF(expm1, u10, UNARY)
SLEEF(log, u10, UNARY)
SLEEF(log1p, u10, UNARY)
SLEEF(sin, u35, UNARY)
SLEEF(cos, u35, UNARY)
SLEEF(tanh, u10, UNARY)
SLEEF(erf, u10, UNARY)
SLEEF(pow, u10, BINARY)

typedef struct contest {
  const char *name;
  bool positive;                                         /* its first argument must be */
  vf_status (*ours)(vf_tensor *out, const vf_tensor *x); /* NULL for pow */
  loop_fn *const *theirs;
} contest;

/* The thread's own time leaves out what other processes take. */
static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The two take turns, and each keeps its best round. */
static void race(const contest *c, vf_tensor *out, const vf_tensor *x, const vf_tensor *y) {
  loop_fn *theirs = c->theirs[vf_dtype_of(x) == VF_FLOAT64];
  double best[2] = {INFINITY, INFINITY};
  for (int turn = 0; turn < 2 * ROUNDS; turn++) {
    const double start = nanoseconds();
    for (int call = 0; call < CALLS_PER_ROUND; call++) {
      if (turn % 2)
        theirs(vf_data(out), vf_data(x), vf_data(y));
      else
        must(c->ours ? c->ours(out, x) : layer_pow_out(out, x, y));
    }
    best[turn % 2] = fmin(best[turn % 2], (nanoseconds() - start) / (CALLS_PER_ROUND * ELEMENTS));
  }
  printf("%-5s %-8s %8.3f %8.3f %7.2fx\n", c->name, vf_dtype_name(vf_dtype_of(x)), best[0], best[1],
         best[1] / best[0]);
}

static void run(const contest *c, vf_dtype dtype) {
  vf_tensor *y = noise(dtype, VF_INTS(ELEMENTS)), *x = NULL, *out = NULL;
  must(c->positive ? vf_exp(&x, y) : vf_clone(&x, y));
  must(vf_clone(&out, x));
  race(c, out, x, y);
  vf_release(x);
  vf_release(y);
  vf_release(out);
}

int main(void) {
  const contest contests[] = {
      {"exp", false, layer_exp_out, *VF_ISA_PICK(exp)},
      {"expm1", false, layer_expm1_out, *VF_ISA_PICK(expm1)},
      {"log", true, layer_log_out, *VF_ISA_PICK(log)},
      {"log1p", true, layer_log1p_out, *VF_ISA_PICK(log1p)},
      {"sin", false, layer_sin_out, *VF_ISA_PICK(sin)},
      {"cos", false, layer_cos_out, *VF_ISA_PICK(cos)},
      {"tanh", false, layer_tanh_out, *VF_ISA_PICK(tanh)},
      {"erf", false, layer_erf_out, *VF_ISA_PICK(erf)},
      {"pow", true, NULL, *VF_ISA_PICK(pow)},
  };
  printf("Vector math under %s, in nanoseconds per element\n", vf_isa_name());
  printf("%-14s %8s %8s %8s\n", "", "viewfold", "SLEEF", "ratio");
  for (int i = 0; i < COUNT_OF(contests); i++) {
    run(&contests[i], VF_FLOAT32);
    run(&contests[i], VF_FLOAT64);
  }
  return 0;
}

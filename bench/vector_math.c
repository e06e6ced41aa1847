/* The vector exp, log and tanh against SLEEF's, under the instruction set in use. SLEEF's are those
 * of like accuracy, 1 ulp, and run in a bare loop. Ours pay for a whole call of the op. */
#include <string.h>
#include <viewfold/detail/isa.h>

#include "harness.h"

/* The arrays stay in cache, and are too short for a second thread. */
#define ELEMENTS 16384
#define ROUNDS 25
#define CALLS_PER_ROUND 20

/* X(name, set, ...) with the end of SLEEF's names, and the lanes of float32 and of float64. */
#if VF_X86
#define EACH_WIDTH(X, name) \
  X(name, baseline, sse2, 4, 2) X(name, avx2, avx2, 8, 4) X(name, avx512, avx512f, 16, 8)
#else
#define EACH_WIDTH(X, name) X(name, baseline, , 4, 2)
#endif

typedef void loop_fn(void *out, const void *x);

/* <sleef.h> declares a set's functions only if the whole file is compiled for that set. */
#define LOOP(symbol, isa, number, lanes)                                                 \
  typedef number symbol##_vector __attribute__((vector_size((lanes) * sizeof(number)))); \
  VF_TARGET_##isa symbol##_vector symbol(symbol##_vector x);                             \
  static VF_TARGET_##isa void symbol##_loop(void *out, const void *x) {                  \
    for (size_t at = 0; at < ELEMENTS * sizeof(number); at += sizeof(symbol##_vector)) { \
      symbol##_vector v;                                                                 \
      memcpy(&v, (const char *)x + at, sizeof v);                                        \
      v = symbol(v);                                                                     \
      memcpy((char *)out + at, &v, sizeof v);                                            \
    }                                                                                    \
  }
#define LOOPS(name, isa, suffix, singles, doubles)                  \
  LOOP(Sleef_##name##f##singles##_u10##suffix, isa, float, singles) \
  LOOP(Sleef_##name##d##doubles##_u10##suffix, isa, double, doubles)
#define ENTRY(name, isa, suffix, singles, doubles) \
  {Sleef_##name##f##singles##_u10##suffix##_loop, Sleef_##name##d##doubles##_u10##suffix##_loop},

EACH_WIDTH(LOOPS, exp)
EACH_WIDTH(LOOPS, log)
EACH_WIDTH(LOOPS, tanh)

typedef struct contest {
  const char *name;
  bool positive; /* its arguments must be */
  vf_status (*ours)(vf_tensor *out, const vf_tensor *x);
  loop_fn *theirs[VF_ISA_COUNT][2];
} contest;

static const contest contests[] = {{"exp", false, vf_exp_out, {EACH_WIDTH(ENTRY, exp)}},
                                   {"log", true, vf_log_out, {EACH_WIDTH(ENTRY, log)}},
                                   {"tanh", false, vf_tanh_out, {EACH_WIDTH(ENTRY, tanh)}}};

/* The thread's own time leaves out what other processes take. */
static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The two take turns, and each keeps its best round. */
static void race(const contest *c, vf_tensor *out, const vf_tensor *x) {
  const char *isa = vf_isa_name();
  const int level = strcmp(isa, "avx512") == 0 ? 2 : strcmp(isa, "avx2") == 0;
  loop_fn *theirs = c->theirs[level][vf_dtype_of(x) == VF_FLOAT64];
  double best[2] = {INFINITY, INFINITY};
  for (int turn = 0; turn < 2 * ROUNDS; turn++) {
    const double start = nanoseconds();
    for (int call = 0; call < CALLS_PER_ROUND; call++) {
      if (turn % 2)
        theirs(vf_data(out), vf_data(x));
      else
        must(c->ours(out, x));
    }
    best[turn % 2] = fmin(best[turn % 2], (nanoseconds() - start) / (CALLS_PER_ROUND * ELEMENTS));
  }
  printf("%-5s %-8s %8.3f %8.3f %7.2fx\n", c->name, vf_dtype_name(vf_dtype_of(x)), best[0], best[1],
         best[1] / best[0]);
}

static void run(const contest *c, vf_dtype dtype) {
  vf_tensor *x = noise(dtype, VF_INTS(ELEMENTS)), *out = NULL;
  must(vf_clone(&out, x));
  if (c->positive) must(vf_exp_out(x, out));
  race(c, out, x);
  vf_release(x);
  vf_release(out);
}

int main(void) {
  printf("Vector math under %s, in nanoseconds per element\n", vf_isa_name());
  printf("%-14s %8s %8s %8s\n", "", "viewfold", "SLEEF", "ratio");
  for (int i = 0; i < COUNT_OF(contests); i++) {
    run(&contests[i], VF_FLOAT32);
    run(&contests[i], VF_FLOAT64);
  }
  return 0;
}

/* Plain kernels against the loops that a runtime would have instead. This file is built with
 * -O3 -march=native -ffast-math, and the module with CFLAGS alone. */
#include "harness.h"
#include "plain_ops.h"

#define APART static __attribute__((noinline))
#define EPS 1e-6F

enum { ROWS = 64, BATCH = 200 };

APART void loop_rms_norm(float *restrict y, const float *x, const float *weight, int64_t n) {
  float squares = 0;
  for (int64_t i = 0; i < n; i++) squares += x[i] * x[i];
  const float scale = 1 / sqrtf(squares / (float)n + EPS);
  for (int64_t i = 0; i < n; i++) y[i] = x[i] * scale * weight[i];
}

APART void loop_softmax(float *restrict y, const float *x, int64_t n) {
  float peak = x[0], total = 0;
  for (int64_t i = 0; i < n; i++) peak = fmaxf(peak, x[i]);
  for (int64_t i = 0; i < n; i++) total += y[i] = expf(x[i] - peak);
  for (int64_t i = 0; i < n; i++) y[i] /= total;
}

APART void loop_matvec(float *restrict y, const float *matrix, const float *x, int64_t n) {
  for (int64_t row = 0; row < ROWS; row++) {
    float sum = 0;
    for (int64_t i = 0; i < n; i++) sum += matrix[row * n + i] * x[i];
    y[row] = sum;
  }
}

#define COMPARE(name, kernel_call, loop_call)                                           \
  do {                                                                                  \
    double kernel, loop;                                                                \
    MEASURE(kernel, BATCH, kernel_call);                                                \
    MEASURE(loop, BATCH, loop_call);                                                    \
    printf("%-8s %5d  %10.0f  %10.0f  %5.2f\n", name, (int)n, kernel * 1e9, loop * 1e9, \
           kernel / loop);                                                              \
  } while (0)

static void compare(int64_t n) {
  vf_tensor *input = noise(VF_FLOAT32, VF_INTS(ROWS, n)), *output = noise(VF_FLOAT32, VF_INTS(n));
  const float *x = vf_data(input);
  float *y = vf_data(output);
  COMPARE("rms_norm", plain_rms_norm(y, x, x + n, EPS, n), loop_rms_norm(y, x, x + n, n));
  COMPARE("softmax", plain_softmax(y, x, n), loop_softmax(y, x, n));
  COMPARE("matvec", plain_matvec(y, x, x, ROWS, n), loop_matvec(y, x, x, n));
  vf_release(input);
  vf_release(output);
}

/* The lengths are no constants to the loops, as they would be none in a runtime. */
int main(void) {
  static volatile int64_t lengths[] = {64, 4096};
  printf("%-14s  %10s  %10s  %5s\n", "one thread", "kernel, ns", "loop, ns", "ratio");
  compare(lengths[0]);
  compare(lengths[1]);
  return 0;
}

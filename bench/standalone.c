/* rms_norm from a module that stands alone, against the loop that a runtime would have instead.
 * This file is built with -O3 -march=native -ffast-math, and the module with CFLAGS alone. */
#include <string.h>

#include "harness.h"
#include "standalone_ops.h"

#define EPS 1e-6F

static inline float from_bfloat16(uint16_t half) {
  const uint32_t bits = (uint32_t)half << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint16_t to_bfloat16(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#define PLAIN_LOOP(name, type, load, store)                                                     \
  __attribute__((noinline)) static void name(void *result, const void *self, const void *gains, \
                                             int64_t rows, int64_t n) {                         \
    typedef type element;                                                                       \
    const element *restrict x = self, *restrict weight = gains;                                 \
    element *restrict y = result;                                                               \
    for (int64_t row = 0; row < rows; row++, x += n, y += n) {                                  \
      float squares = 0;                                                                        \
      for (int64_t i = 0; i < n; i++) squares += load(x[i]) * load(x[i]);                       \
      const float scale = 1 / sqrtf(squares / (float)n + EPS);                                  \
      for (int64_t i = 0; i < n; i++) y[i] = store(load(x[i]) * scale * load(weight[i]));       \
    }                                                                                           \
  }
PLAIN_LOOP(loop_float32, float, , )
PLAIN_LOOP(loop_bfloat16, uint16_t, from_bfloat16, to_bfloat16)

static alone_tensor described(const vf_tensor *tensor) {
  const vf_ints sizes = vf_sizes(tensor);
  return alone_row_major(vf_data(tensor), (alone_dtype)vf_dtype_of(tensor),
                         alone_ints_of(sizes.items, sizes.count));
}

static void compare(vf_dtype dtype, int64_t rows, int64_t n) {
  vf_tensor *inputs[] = {noise(dtype, VF_INTS(rows, n)), noise(dtype, VF_INTS(n))};
  vf_tensor *output = noise(dtype, VF_INTS(rows, n));
  alone_tensor x = described(inputs[0]), weight = described(inputs[1]), y = described(output);
  if (alone_rms_norm(NULL, &y, &x, -1, &weight, EPS) != ALONE_OK) abort();

  const int batch = (int)(512 / rows);
  double module, loop;
  MEASURE(module, batch, alone_rms_norm(NULL, &y, &x, -1, &weight, EPS));
  MEASURE(
      loop, batch,
      (dtype == VF_FLOAT32 ? loop_float32 : loop_bfloat16)(y.data, x.data, weight.data, rows, n));
  printf("%-8s [%3d, %d]  %10.3f  %10.3f  %5.2f\n", vf_dtype_name(dtype), (int)rows, (int)n,
         module * 1e6, loop * 1e6, module / loop);
  vf_release(inputs[0]);
  vf_release(inputs[1]);
  vf_release(output);
}

/* The sizes are no constants to the loop, as they would be none in a runtime. */
int main(void) {
  static volatile int64_t many = 512, one = 1, n = 4096;
  printf("%-20s  %10s  %10s  %5s\n", "rms_norm, one thread", "module, us", "loop, us", "ratio");
  compare(VF_FLOAT32, many, n);
  compare(VF_FLOAT32, one, n);
  compare(VF_BFLOAT16, many, n);
  compare(VF_BFLOAT16, one, n);
  return 0;
}

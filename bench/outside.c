/* A user's formula against a stock fold. */
#include "harness.h"
#include "outside_ops.h"

static void compare(int64_t rows, int64_t columns) {
  vf_tensor *x = noise(VF_FLOAT32, VF_INTS(rows, columns));
  for (int axis = 1; axis >= 0; axis--) {
    double sum, rms;
    MEASURE(sum, 1, call_along(op_named(NULL, "sum"), x, axis));
    MEASURE(rms, 1, call_along(op_named(&my_outside_ops_module, "rms"), x, axis));
    printf("  float32[%4d, %4d] dim=%d %5.2f\n", (int)rows, (int)columns, axis, rms / sum);
  }
  vf_release(x);
}

int main(void) {
  must(vf_set_threads(1));
  printf("\nTime of a user's rms over that of the stock sum\n");
  compare(256, 512);
  compare(4096, 4096);
  return 0;
}

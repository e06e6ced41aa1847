/* Calls the ops of scales.lua at scales where float32 alone would overflow or underflow. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "scales.h"

static char scratch[1 << 16];
static nn_context context = {.scratch = scratch, .scratch_bytes = sizeof scratch};

static void expect_ok(nn_status status) {
  if (status == NN_OK) return;
  printf("%s\n", context.message);
  exit(EXIT_FAILURE);
}

static void expect_near(const char *op, float actual, double wanted) {
  if (fabs(actual - wanted) <= 1e-6 * fabs(wanted)) return;
  printf("%s gave %g, not %g\n", op, actual, wanted);
  exit(EXIT_FAILURE);
}

static nn_tensor square(float *items) { return nn_row_major(items, NN_FLOAT32, NN_INTS(2, 2)); }

static void check_at(float scale) {
  float items[] = {scale, 4 * scale, 7 * scale, 8 * scale}, results[4];
  nn_tensor x = square(items), y = square(results), columns;
  nn_tensor number = {results, NN_FLOAT32, 0, {0}, {0}};

  expect_ok(nn_mean(&context, &number, &x, NN_ALL_AXES, false, NN_AUTO));
  expect_near("mean", results[0], 5.0 * scale);

  expect_ok(nn_transpose(&context, &columns, &x, 0, 1));
  expect_ok(nn_rms_norm(&context, &y, &columns, -1));
  expect_near("rms_norm", results[1], 7 / 5.0);
  expect_near("rms_norm", results[2], 4 / sqrt(40));

  expect_ok(nn_distances(&context, &y, &x, &x));
  expect_near("distances", results[0], 0);
  expect_near("distances", results[1], sqrt(52) * scale);
}

int main(void) {
  check_at(1);
  check_at(0x1p124F);
  check_at(0x1p-100F);
  puts("all agree");
  return 0;
}

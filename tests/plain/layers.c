/* Calls the kernels of layers.lua. It is C99 and C++, and needs only the C library. */
#include "nn.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

enum { N = 37, ROWS = 19, BLOCKS = 5 };

static int failures;
static char scratch[4096];

static void expect(bool holds, const char *text, int line) {
  if (!holds) printf("layers.c:%d: %s\n", line, text);
  failures += !holds;
}

static bool is_near(double actual, double wanted) {
  return fabs(actual - wanted) <= 1e-5 * fabs(wanted) + 1e-7;
}

static void fill(float *items, int count) {
  for (int i = 0; i < count; i++) items[i] = (float)(i * 7 % 23 - 11) / 16;
}

static void softmax_of_a_column(void) {
  float x[2 * N], bias[N], y[N];
  fill(x, 2 * N);
  fill(bias, N);
  for (int has_bias = 0; has_bias < 2; has_bias++) {
    double total = 0;
    for (size_t i = 0; i < N; i++) total += exp(x[2 * i] + (double)bias[i] * has_bias);
    EXPECT(nn_softmax(y, x, has_bias ? bias : NULL, N, 2) == NN_OK);
    for (size_t i = 0; i < N; i++)
      EXPECT(is_near(y[i], exp(x[2 * i] + (double)bias[i] * has_bias) / total));
  }
  EXPECT(nn_softmax(y, x, NULL, 0, 1) == NN_ERR_SHAPE);
  EXPECT(nn_softmax(y, x, NULL, -1, 1) == NN_ERR_SHAPE);
}

static void norm_beyond_the_range_of_its_squares(void) {
  const float huge[] = {3e30F, 4e30F}, zeros[] = {0, 0}, one = 1;
  float norm = 0, slopes[2];
  EXPECT(nn_norm(&norm, huge, 2) == NN_OK && is_near(norm, 5e30));
  EXPECT(nn_norm_backward(slopes, huge, &one, 2) == NN_OK && is_near(slopes[1], 0.8));
  EXPECT(nn_norm_backward(slopes, zeros, &one, 2) == NN_OK && slopes[1] == 0);
}

/* A row of the cache has a key and then a value. The scratch starts at an odd address. */
static void attention_on_a_cache(void) {
  float query[N], cache[ROWS][2 * N], y[N];
  double weights[ROWS], total = 0;
  fill(query, N);
  for (int t = 0; t < ROWS; t++) {
    double score = 0;
    for (int d = 0; d < 2 * N; d++) cache[t][d] = (float)((t + 3) * d % 13 + 1) / 32;
    for (int d = 0; d < N; d++) score += (double)query[d] * cache[t][d];
    total += weights[t] = exp(score);
  }
  const size_t bytes = nn_attend_scratch(N, ROWS);
  const int64_t row = sizeof cache[0] / sizeof(float);
  EXPECT(bytes < sizeof scratch - 1);
  memset(scratch, 1, sizeof scratch);
  EXPECT(nn_attend(y, query, cache[0], cache[0] + N, N, ROWS, row, row, scratch + 1) == NN_OK);
  EXPECT(scratch[0] == 1 && scratch[bytes + 1] == 1);
  for (int d = 0; d < N; d++) {
    double sum = 0;
    for (int t = 0; t < ROWS; t++) sum += weights[t] * cache[t][N + d];
    EXPECT(is_near(y[d], sum / total));
  }
  EXPECT(nn_attend_scratch(INT64_MAX, ROWS) == SIZE_MAX);
}

static void product_of_an_array_of_blocks(void) {
  static struct {
    uint16_t scale;
    int8_t q[32];
  } blocks[ROWS][BLOCKS];
  int8_t x[BLOCKS * 32];
  float y[ROWS];
  double wanted[ROWS] = {0};
  for (int i = 0; i < BLOCKS * 32; i++) x[i] = (int8_t)(i % 3 ? i % 11 : -128);
  for (int m = 0; m < ROWS; m++)
    for (int i = 0; i < BLOCKS * 32; i++) {
      const int b = i / 32, q = (m * 31 + i * 17) % 256 - 128;
      blocks[m][b].scale = b % 2 ? 0xc000 : 0x3800; /* -2 and 0.5 */
      blocks[m][b].q[i % 32] = (int8_t)q;
      wanted[m] += (b % 2 ? -2 : 0.5) * q * x[i];
    }
  EXPECT(nn_matvec_blocks(y, blocks[0][0].q, &blocks[0][0].scale, x, ROWS, BLOCKS, 34, 17) ==
         NN_OK);
  for (int m = 0; m < ROWS; m++) EXPECT(y[m] == wanted[m]);
}

static void positions_and_windows(void) {
  const float x[] = {3, 1, 4, 1, 5};
  const int64_t good[] = {4, 0}, bad[] = {0, 5}, labels[] = {0, 9, 2, (INT64_C(1) << 32) + 3, 9};
  float y[5] = {0};
  EXPECT(nn_lookup(y, x, bad, 5, 2) == NN_ERR_INDEX && y[0] == 0);
  EXPECT(nn_lookup(y, x, good, 5, 2) == NN_OK && y[0] == 5 && y[1] == 3);
  EXPECT(nn_count_equal(y, x, labels, 5) == NN_OK && y[0] == 7);
  EXPECT(nn_move_max_scratch(2, 5) <= sizeof scratch);
  EXPECT(nn_move_max(y, x, 0, 5, scratch) == NN_ERR_ARGUMENT);
  EXPECT(nn_move_max(y, x, 2, 5, scratch) == NN_OK);
  EXPECT(y[0] == 3 && y[1] == 3 && y[2] == 4 && y[3] == 4 && y[4] == 5);
  EXPECT(nn_later(y, x, 5) == NN_ERR_UNSUPPORTED);
}

/* Ties go to even, and a double is rounded only once. */
static void narrow_results(void) {
  const double tie = 1 + 1.0 / 2048, x[] = {tie, tie + 1e-12, -65520, 1e-7, 1e39, -2.75};
  const uint16_t halves[] = {0x3c00, 0x3c01, 0xfc00, 0x0002, 0x7c00, 0xc180};
  const uint16_t brains[] = {0x3f80, 0x3f80, 0xc780, 0x33d7, 0x7f80, 0xc030};
  const int8_t bytes[] = {1, 1, -128, 0, 127, -2};
  uint16_t half[6], brain[6];
  int8_t byte[6];
  EXPECT(nn_narrow(half, brain, byte, x, 6) == NN_OK);
  for (int i = 0; i < 6; i++)
    EXPECT(half[i] == halves[i] && brain[i] == brains[i] && byte[i] == bytes[i]);
}

int main(void) {
  softmax_of_a_column();
  norm_beyond_the_range_of_its_squares();
  attention_on_a_cache();
  product_of_an_array_of_blocks();
  positions_and_windows();
  narrow_results();
  if (failures == 0) puts("all is right");
  return failures != 0;
}

/* Runs the ops of fused.lua on the rows of an .npy file of uint8 or int16, and compares them with
 * plain loops. It needs nothing but the module and libm. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fused.h"

enum { MOST = 1 << 18 };

static nn_context context;
static int64_t rows, columns, labels[MOST];
static float x[MOST], y[MOST], first[MOST], second[MOST];
static int8_t bytes[MOST];

static void require(bool condition, const char *what) {
  if (condition) return;
  (void)fprintf(stderr, "%s\n", what);
  exit(EXIT_FAILURE);
}

static void succeeds(nn_status status) { require(status == NN_OK, context.message); }

static void expect(const char *op, double actual, double expected) {
  require(fabs(actual - expected) <= 1e-4 * fmax(1, fabs(expected)), op);
}

/* The first axis counts the rows. */
static void load(const char *path) {
  static unsigned char file[2 * MOST + 256];
  FILE *stream = fopen(path, "rb");
  require(stream, path);
  const size_t size = fread(file, 1, sizeof file - 1, stream), start = 10 + file[8] + 256 * file[9];
  (void)fclose(stream);
  const char *header = (const char *)file + 10, *shape = strstr(header, "'shape': (");
  const size_t item = strstr(header, "'<i2'") ? 2 : 1;
  require(shape && start < size && (item == 2 || strstr(header, "'|u1'")), "another kind of file");
  const size_t count = (size - start) / item;
  rows = strtoll(shape + strlen("'shape': ("), NULL, 10);
  require(rows > 0 && count <= MOST, "another size of array");
  columns = (int64_t)count / rows;
  for (size_t i = 0; i < count; i++) {
    const unsigned char *at = file + start + i * item;
    x[i] = (float)(item == 1 ? at[0] : (int16_t)(at[0] | at[1] << 8));
  }
}

static nn_tensor per_element(void *data, nn_dtype dtype) {
  return nn_row_major(data, dtype, NN_INTS(rows, columns));
}

static nn_tensor per_row(void *data, nn_dtype dtype) {
  return nn_row_major(data, dtype, NN_INTS(rows, 1));
}

static void try_layer_norm(const nn_tensor *input) {
  nn_tensor result, mean, rstd;
  succeeds(
      nn_layer_norm_shape(&context, &result, &mean, &rstd, input, NULL, NULL, 1e-5, NN_INTS(1)));
  result.data = y;
  mean.data = first;
  rstd.data = second;
  succeeds(nn_layer_norm(&context, &result, &mean, &rstd, input, NULL, NULL, 1e-5, NN_INTS(1)));
  for (int64_t r = 0, i = 0; r < rows; r++) {
    const float *row = x + r * columns;
    double average = 0, variance = 0;
    for (int64_t c = 0; c < columns; c++) average += row[c] / (double)columns;
    for (int64_t c = 0; c < columns; c++) variance += pow(row[c] - average, 2) / (double)columns;
    expect("layer_norm's mean", first[r], average);
    for (int64_t c = 0; c < columns; c++)
      expect("layer_norm", y[i++], (row[c] - average) / sqrt(variance + 1e-5));
  }
}

/* These take the normalised rows. */

static void try_cross_entropy(const nn_tensor *input) {
  nn_tensor loss = per_row(first, NN_FLOAT32), target = per_row(labels, NN_INT64);
  for (int64_t r = 0; r < rows; r++) labels[r] = r % columns;
  succeeds(nn_cross_entropy(&context, &loss, input, &target, NN_INTS(-1), true));
  for (int64_t r = 0; r < rows; r++) {
    double total = 0;
    for (int64_t c = 0; c < columns; c++) total += exp((double)y[r * columns + c]);
    expect("cross_entropy", first[r], log(total) - y[r * columns + labels[r]]);
  }
}

static void try_quantize(const nn_tensor *input) {
  nn_tensor values = per_element(bytes, NN_INT8), scale = per_row(first, NN_FLOAT32);
  succeeds(nn_quantize(&context, &values, &scale, input, NN_INTS(-1)));
  for (int64_t i = 0; i < rows * columns; i++)
    require(fabsf((float)bytes[i] * first[i / columns] - y[i]) <= 0.501F * first[i / columns],
            "quantize");
}

static void try_swiglu(const nn_tensor *input, const nn_tensor *up) {
  nn_tensor result = per_element(second, NN_FLOAT32);
  for (context.part = 0, context.parts = 3; context.part < context.parts; context.part++)
    succeeds(nn_swiglu(&context, &result, input, up));
  for (int64_t i = 0; i < rows * columns; i++)
    expect("swiglu", second[i], y[i] / (1 + exp(-(double)y[i])) * x[i]);
}

int main(int argc, char **argv) {
  require(argc == 2, "usage: on_an_array FILE.npy");
  load(argv[1]);
  const nn_tensor raw = per_element(x, NN_FLOAT32), normal = per_element(y, NN_FLOAT32);
  try_layer_norm(&raw);
  try_cross_entropy(&normal);
  try_quantize(&normal);
  try_swiglu(&normal, &raw);
  printf("%s: %lld rows of %lld agree\n", argv[1], (long long)rows, (long long)columns);
  return 0;
}

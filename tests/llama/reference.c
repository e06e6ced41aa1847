#include "reference.h"

#include <math.h>
#include <string.h>

/* Uniform within `spread` of `middle`, from a linear congruential generator. */
static void fill(void *array, size_t bytes, double middle, double spread) {
  static uint64_t state;
  float *items = array;
  for (size_t i = 0; i < bytes / sizeof *items; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    items[i] = (float)(middle + spread * ((double)(state >> 11) * 0x1p-52 - 1));
  }
}

void randomize(struct checkpoint *c, bool has_classifier) {
  const int32_t sizes[] = {
      WIDTH, HIDDEN, LAYERS, HEADS, KEY_HEADS, has_classifier ? -TOKENS : TOKENS, CONTEXT};
  fill(c, sizeof *c, 0, 0.25);
  memcpy(c->sizes, sizes, sizeof sizes);
  fill(c->attention_norm, sizeof c->attention_norm, 1, 0.5);
  fill(c->feed_forward_norm, sizeof c->feed_forward_norm, 1, 0.5);
  fill(c->final_norm, sizeof c->final_norm, 1, 0.5);
  memset(c->up[0], 0, WIDTH * sizeof(float)); /* a row whose blocks have no scale */
}

static double nearest_float16(double x) {
  int exponent;
  const double fraction = frexp(x, &exponent);
  return ldexp(rint(ldexp(fraction, 11)), exponent - 11);
}

/* Replaces each number by what its block of 32 can hold of it. */
static void round_blocks(double *x, int count, int bits) {
  for (int first = 0; bits < 32 && first < count; first += 32) {
    const int end = first + 32 < count ? first + 32 : count;
    double extreme = 0;
    for (int i = first; i < end; i++) extreme = fabs(x[i]) > fabs(extreme) ? x[i] : extreme;
    const float scale = (float)(bits == 8 ? fabs(extreme) / 127 : extreme / -8);
    for (int i = first; i < end && scale != 0; i++) {
      const float steps = (float)x[i] / scale;
      x[i] = (bits == 8 ? rintf(steps) : fminf(floorf(steps + 0.5F), 7)) * nearest_float16(scale);
    }
  }
}

void slow_multiply(double *result, const float *matrix, int rows, int columns, const double *x,
                   int bits) {
  double vector[HIDDEN], row[HIDDEN];
  memcpy(vector, x, columns * sizeof *x);
  round_blocks(vector, columns, bits == 32 ? 32 : 8);
  for (int r = 0; r < rows; r++) {
    for (int i = 0; i < columns; i++) row[i] = matrix[r * columns + i];
    round_blocks(row, columns, bits);
    result[r] = 0;
    for (int i = 0; i < columns; i++) result[r] += row[i] * vector[i];
  }
}

static void normalize(double *result, const double *x, const float *weight) {
  double squares = 0;
  for (int i = 0; i < WIDTH; i++) squares += x[i] * x[i];
  for (int i = 0; i < WIDTH; i++) result[i] = x[i] / sqrt(squares / WIDTH + 1e-5) * weight[i];
}

static void rotate(double *x, int count, int position) {
  for (int i = 0; i < count; i += 2) {
    const double angle = position / pow(10000, (double)(i % HEAD_WIDTH) / HEAD_WIDTH);
    const double real = x[i], imaginary = x[i + 1];
    x[i] = real * cos(angle) - imaginary * sin(angle);
    x[i + 1] = real * sin(angle) + imaginary * cos(angle);
  }
}

static double keys[LAYERS][CONTEXT][KEY_WIDTH], values[LAYERS][CONTEXT][KEY_WIDTH];

static void attend_one_head(double *result, const double *query, int layer, int head, int last) {
  const int shared = head / (HEADS / KEY_HEADS) * HEAD_WIDTH;
  double total = 0;
  memset(result, 0, HEAD_WIDTH * sizeof *result);
  for (int t = 0; t <= last; t++) {
    double score = 0;
    for (int i = 0; i < HEAD_WIDTH; i++) score += query[i] * keys[layer][t][shared + i];
    const double weight = exp(score / sqrt(HEAD_WIDTH));
    for (int i = 0; i < HEAD_WIDTH; i++) result[i] += weight * values[layer][t][shared + i];
    total += weight;
  }
  for (int i = 0; i < HEAD_WIDTH; i++) result[i] /= total;
}

static void attend(double *x, const struct checkpoint *c, int layer, int position, int bits) {
  double normal[WIDTH], query[WIDTH], attended[WIDTH], change[WIDTH];
  normalize(normal, x, c->attention_norm[layer]);
  slow_multiply(query, c->query[layer], WIDTH, WIDTH, normal, bits);
  slow_multiply(keys[layer][position], c->key[layer], KEY_WIDTH, WIDTH, normal, bits);
  slow_multiply(values[layer][position], c->value[layer], KEY_WIDTH, WIDTH, normal, bits);
  rotate(query, WIDTH, position);
  rotate(keys[layer][position], KEY_WIDTH, position);
  for (int h = 0; h < HEADS; h++)
    attend_one_head(attended + h * HEAD_WIDTH, query + h * HEAD_WIDTH, layer, h, position);
  slow_multiply(change, c->output[layer], WIDTH, WIDTH, attended, bits);
  for (int i = 0; i < WIDTH; i++) x[i] += change[i];
}

static void feed_forward(double *x, const struct checkpoint *c, int layer, int bits) {
  double normal[WIDTH], gate[HIDDEN], hidden[HIDDEN], change[WIDTH];
  normalize(normal, x, c->feed_forward_norm[layer]);
  slow_multiply(gate, c->gate[layer], HIDDEN, WIDTH, normal, bits);
  slow_multiply(hidden, c->up[layer], HIDDEN, WIDTH, normal, bits);
  for (int i = 0; i < HIDDEN; i++) hidden[i] *= gate[i] / (1 + exp(-gate[i]));
  slow_multiply(change, c->down[layer], WIDTH, HIDDEN, hidden, bits);
  for (int i = 0; i < WIDTH; i++) x[i] += change[i];
}

void slow_logits(double *logits, const struct checkpoint *c, int token, int position, int bits) {
  double x[WIDTH];
  for (int i = 0; i < WIDTH; i++) x[i] = c->embeddings[token][i];
  for (int layer = 0; layer < LAYERS; layer++) {
    attend(x, c, layer, position, bits);
    feed_forward(x, c, layer, bits);
  }
  normalize(x, x, c->final_norm);
  const float *classifier = c->sizes[5] < 0 ? c->classifier : (const float *)c->embeddings;
  slow_multiply(logits, classifier, TOKENS, WIDTH, x, bits);
}

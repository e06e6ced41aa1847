/* The weights that a vector is multiplied by, as floats or quantised. */
#ifndef LLAMA_MATRIX_H
#define LLAMA_MATRIX_H

#include <stdint.h>

enum format { FLOAT32, Q8_0, Q4_0 };

/* A matrix for each layer, one after the other, as a checkpoint has them. */
struct matrices {
  int64_t layers, rows, columns;
  enum format format;
  const float *floats;
  uint8_t *blocks;  /* if it is quantised */
  uint16_t *scales; /* a float16 for each block */
};

/* What products need beside their operands. */
struct multiplier {
  int threads;
  int8_t *blocks; /* the vector in q8_0, for a quantised matrix */
  uint16_t *scales;
};

void quantize(struct matrices *matrices, enum format format);

struct multiplier new_multiplier(int threads, int64_t most_columns);
void multiply(const struct multiplier *by, float *result, const struct matrices *matrices,
              int64_t layer, const float *x);

#endif

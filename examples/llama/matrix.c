#include "matrix.h"

#include "ops.h"
#include "support.h"

enum { BLOCK = 32 }; /* the numbers that share a scale */

/* The rows of one call. They do not depend on the number of threads, so neither does any sum. */
enum { BAND = 64 };

static int64_t blocks_in(int64_t columns) { return (columns + BLOCK - 1) / BLOCK; }
static size_t block_bytes(enum format format) { return format == Q8_0 ? BLOCK : BLOCK / 2; }

void quantize(struct matrices *m, enum format format) {
  if (format == FLOAT32) return;
  const int64_t rows = m->layers * m->rows, blocks = blocks_in(m->columns);
  m->format = format;
  m->blocks = allocate(rows * blocks, block_bytes(format));
  m->scales = allocate(rows * blocks, sizeof *m->scales);
  for (int64_t row = 0; row < rows; row++) {
    const float *floats = m->floats + row * m->columns;
    uint8_t *q = m->blocks + row * blocks * block_bytes(format);
    uint16_t *scales = m->scales + row * blocks;
    check(format == Q8_0 ? nn_quantize_q8_0((int8_t *)q, scales, floats, m->columns)
                         : nn_quantize_q4_0(q, scales, floats, m->columns));
  }
}

struct multiplier new_multiplier(int threads, int64_t most_columns) {
  const int64_t blocks = blocks_in(most_columns);
  return (struct multiplier){threads, allocate(blocks, BLOCK), allocate(blocks, sizeof(uint16_t))};
}

static int multiply_rows(const struct multiplier *by, float *result, const struct matrices *m,
                         int64_t first, int64_t rows, const float *x) {
  if (m->format == FLOAT32)
    return nn_matvec(result, m->floats + first * m->columns, x, rows, m->columns);

  const int64_t blocks = blocks_in(m->columns);
  const uint8_t *q = m->blocks + first * blocks * block_bytes(m->format);
  const uint16_t *scales = m->scales + first * blocks;
  if (m->format == Q8_0)
    return nn_matvec_q8_0(result, (const int8_t *)q, scales, by->blocks, by->scales, rows, blocks);
  return nn_matvec_q4_0(result, q, scales, by->blocks, by->scales, rows, blocks);
}

void multiply(const struct multiplier *by, float *result, const struct matrices *m, int64_t layer,
              const float *x) {
  if (m->format != FLOAT32) check(nn_quantize_q8_0(by->blocks, by->scales, x, m->columns));
#ifdef _OPENMP
#pragma omp parallel for num_threads(by->threads) if (m->rows > BAND)
#endif
  for (int64_t row = 0; row < m->rows; row += BAND) {
    const int64_t rows = m->rows - row < BAND ? m->rows - row : BAND;
    check(multiply_rows(by, result + row, m, layer * m->rows + row, rows, x));
  }
}

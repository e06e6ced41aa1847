#include "core/strided/accumulate.h"

#include "core/dtype.h"
#include "core/strided/convert.h"

/* Loops of this fixed length become vector instructions at any compiler's -O2. */
#define BATCH 16

VF_ALWAYS_INLINE double term_at(const void *terms, int64_t i, bool narrow) {
  return narrow ? ((const float *)terms)[i] : ((const double *)terms)[i];
}

/* `count` terms, each `pitch` after the one before. */
VF_ALWAYS_INLINE double sum_terms(const void *terms, int64_t first, int64_t pitch, int64_t count,
                                  bool narrow) {
  double sum = 0;
  for (; count > 0; count--, first += pitch) sum += term_at(terms, first, narrow);
  return sum;
}

/* Adds a batch of such sums, which start at adjacent terms, to a batch of totals. `count` > 0. */
VF_ALWAYS_INLINE void add_batches(double *restrict totals, const void *restrict terms,
                                  int64_t first, int64_t pitch, int64_t count, bool narrow) {
  double sums[BATCH];
  VF_UNROLL
  for (int k = 0; k < BATCH; k++) sums[k] = term_at(terms, first + k, narrow);
  for (int64_t i = 1; i < count; i++) {
    VF_UNROLL
    for (int k = 0; k < BATCH; k++) sums[k] += term_at(terms, first + i * pitch + k, narrow);
  }
  VF_UNROLL
  for (int k = 0; k < BATCH; k++) totals[k] += sums[k];
}

VF_ALWAYS_INLINE double sum_row(const void *terms, int64_t first, int64_t columns, bool narrow) {
  const int64_t batched = columns / BATCH * BATCH;
  const double rest = sum_terms(terms, first + batched, 1, columns - batched, narrow);
  if (batched == 0) return rest;
  double partial[BATCH] = {0};
  add_batches(partial, terms, first, BATCH, batched / BATCH, narrow);
  VF_UNROLL
  for (int half = BATCH / 2; half > 0; half /= 2)
    for (int k = 0; k < half; k++) partial[k] += partial[k + half];
  return partial[0] + rest;
}

/* The terms that go to one total are summed first. Added to it one by one, each would be rounded at
 * the total's size, which shows in float64. */
VF_ALWAYS_INLINE void add_plane(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns,
                                bool narrow) {
  const int64_t stride = totals.column_stride, pitch = terms.row_stride;
  const int64_t batched = stride == 1 ? columns / BATCH * BATCH : 0;
  const int64_t together = totals.row_stride == 0 ? rows : 1;
  for (int64_t row = 0; row < rows; row += together) {
    double *to = (double *)totals.data + row * totals.row_stride;
    if (stride == 0) {
      double sum = 0;
      for (int64_t r = row; r < row + together; r++)
        sum += sum_row(terms.data, r * pitch, columns, narrow);
      *to += sum;
      continue;
    }
    for (int64_t i = 0; i < batched; i += BATCH)
      add_batches(to + i, terms.data, row * pitch + i, pitch, together, narrow);
    for (int64_t i = batched; i < columns; i++)
      to[i * stride] += sum_terms(terms.data, row * pitch + i, pitch, together, narrow);
  }
}

typedef void rows_fn(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns);

VF_ALWAYS_INLINE void add_all(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns) {
  if (terms.dtype == VF_FLOAT32)
    add_plane(totals, terms, rows, columns, true);
  else
    add_plane(totals, terms, rows, columns, false);
}

#define VF_ISA_BODY "core/strided/accumulate_loops.h"
#include <viewfold/each_isa.h>

static VF_NOINLINE void convert_and_add(rows_fn *add_rows, vf_plane totals, vf_plane terms,
                                        int64_t rows, int64_t columns) {
  double buffer[256];
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t done = 0; done < columns; done += VF_COUNT(buffer)) {
      const int64_t count = vf_lesser(VF_COUNT(buffer), columns - done);
      const int64_t from = (row * terms.row_stride + done) * vf_item_bytes(terms.dtype);
      double *to = (double *)totals.data + row * totals.row_stride + done * totals.column_stride;
      vf_convert(buffer, VF_FLOAT64, terms.data + from, terms.dtype, count);
      add_rows((vf_plane){(char *)to, VF_FLOAT64, 0, totals.column_stride},
               (vf_plane){(char *)buffer, VF_FLOAT64, 0, 1}, 1, count);
    }
  }
}

void vf_accumulate(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns) {
  if (!VF_WITH_GRADIENTS) return;
  if (terms.dtype == VF_FLOAT32 || terms.dtype == VF_FLOAT64)
    VF_ISA_PICK(add_rows)(totals, terms, rows, columns);
  else
    convert_and_add(VF_ISA_PICK(add_rows), totals, terms, rows, columns);
}

#include "core/strided/accumulate.h"

#include "core/dtype.h"
#include "core/strided/convert.h"

/* Loops of this fixed length become vector instructions at any compiler's -O2. */
#define BATCH 16

VF_ALWAYS_INLINE double term_at(const void *terms, int64_t i, bool narrow) {
  return narrow ? ((const float *)terms)[i] : ((const double *)terms)[i];
}

/* Adds `times` batches of terms, each `pitch` after the one before, to a batch in registers.
 * With memcpy, gcc would move that through the stack. */
VF_ALWAYS_INLINE void add_batches(double *restrict batch, const void *restrict terms, int64_t first,
                                  int64_t pitch, int64_t times, bool narrow) {
  double held[BATCH];
  VF_UNROLL
  for (int k = 0; k < BATCH; k++) held[k] = batch[k];
  for (; times > 0; times--, first += pitch) {
    VF_UNROLL
    for (int k = 0; k < BATCH; k++) held[k] += term_at(terms, first + k, narrow);
  }
  VF_UNROLL
  for (int k = 0; k < BATCH; k++) batch[k] = held[k];
}

VF_ALWAYS_INLINE double sum_batches(const void *terms, int64_t first, int64_t times, bool narrow) {
  double partial[BATCH] = {0};
  add_batches(partial, terms, first, BATCH, times, narrow);
  VF_UNROLL
  for (int half = BATCH / 2; half > 0; half /= 2)
    for (int k = 0; k < half; k++) partial[k] += partial[k + half];
  return partial[0];
}

/* Rows that go to the same totals are added together. */
VF_ALWAYS_INLINE void add_plane(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns,
                                bool narrow) {
  const int64_t stride = totals.column_stride, pitch = terms.row_stride;
  const int64_t batched = stride == 0 || stride == 1 ? columns / BATCH * BATCH : 0;
  const int64_t together = stride == 1 && totals.row_stride == 0 ? rows : 1;
  for (int64_t row = 0; row < rows; row++) {
    double *to = (double *)totals.data + row * totals.row_stride;
    if (stride == 0 && batched > 0)
      *to += sum_batches(terms.data, row * pitch, batched / BATCH, narrow);
    for (int64_t i = 0; stride == 1 && (row == 0 || together == 1) && i < batched; i += BATCH)
      add_batches(to + i, terms.data, row * pitch + i, pitch, together, narrow);
    for (int64_t i = batched; i < columns; i++)
      to[i * stride] += term_at(terms.data, row * pitch + i, narrow);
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
  if (terms.dtype == VF_FLOAT32 || terms.dtype == VF_FLOAT64)
    VF_ISA_PICK(add_rows)(totals, terms, rows, columns);
  else
    convert_and_add(VF_ISA_PICK(add_rows), totals, terms, rows, columns);
}

#include "core/strided/accumulate.h"

#include "core/dtype.h"
#include "core/strided/convert.h"

/* Loops of this fixed length become vector instructions at any compiler's -O2. */
#define BATCH 8

VF_ALWAYS_INLINE double term_at(const void *terms, int64_t i, bool narrow) {
  return narrow ? ((const float *)terms)[i] : ((const double *)terms)[i];
}

VF_ALWAYS_INLINE void add_row(double *restrict totals, int64_t stride, const void *restrict terms,
                              int64_t count, bool narrow) {
  int64_t i = 0;
  if (stride == 0) {
    double partial[BATCH] = {0};
    for (; i + BATCH <= count; i += BATCH)
      for (int k = 0; k < BATCH; k++) partial[k] += term_at(terms, i + k, narrow);
    for (int k = 1; k < BATCH; k++) partial[0] += partial[k];
    *totals += partial[0];
  }
  for (; stride == 1 && i + BATCH <= count; i += BATCH)
    for (int k = 0; k < BATCH; k++) totals[i + k] += term_at(terms, i + k, narrow);
  for (; i < count; i++) totals[i * stride] += term_at(terms, i, narrow);
}

typedef void rows_fn(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns);

VF_ALWAYS_INLINE void add_all(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; row++) {
    double *to = (double *)totals.data + row * totals.row_stride;
    const int64_t from = row * terms.row_stride;
    if (terms.dtype == VF_FLOAT32)
      add_row(to, totals.column_stride, (const float *)terms.data + from, columns, true);
    else
      add_row(to, totals.column_stride, (const double *)terms.data + from, columns, false);
  }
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

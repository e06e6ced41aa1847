#include "core/strided/transpose.h"

#include <string.h>
#include <viewfold/detail/isa.h>

#include "core/common.h"

#if VF_X86
#include <immintrin.h>
#endif

typedef struct job {
  char *to;
  const char *from;
  int64_t to_pitch, from_pitch, rows, columns;
} job;

VF_ALWAYS_INLINE job part_of(job whole, int64_t bytes, int64_t row, int64_t column, int64_t rows,
                             int64_t columns) {
  whole.to += (row * whole.to_pitch + column) * bytes;
  whole.from += (column * whole.from_pitch + row) * bytes;
  whole.rows = rows;
  whole.columns = columns;
  return whole;
}

VF_ALWAYS_INLINE void cell_by_cell(job j, int64_t bytes) {
  for (int64_t r = 0; r < j.rows; r++)
    for (int64_t c = 0; c < j.columns; c++)
      memcpy(j.to + (r * j.to_pitch + c) * bytes, j.from + (c * j.from_pitch + r) * bytes,
             (size_t)bytes);
}

#ifdef __GNUC__
#define VF_ISA_BODY "core/strided/transpose_loops.h"
#include <viewfold/each_isa.h>

#ifndef VF_WIDE_TRANSPOSES
#define VF_WIDE_TRANSPOSES 1 /* a module that stands alone saves room with 0 */
#endif

static bool with_vectors(job j, int64_t bytes) {
  /* The baseline's tiles are the narrowest. */
  return (VF_WIDE_TRANSPOSES && VF_ISA_PICK(transpose)(&j, bytes)) || transpose_baseline(&j, bytes);
}
#else
#define with_vectors(j, bytes) false
#endif

void vf_transpose_cells(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                        int64_t rows, int64_t columns, int64_t bytes) {
  const job j = {to, from, to_pitch, from_pitch, rows, columns};
  if (with_vectors(j, bytes)) return;
  switch (bytes) {
  case 1: cell_by_cell(j, 1); break;
  case 2: cell_by_cell(j, 2); break;
  case 4: cell_by_cell(j, 4); break;
  default: cell_by_cell(j, 8);
  }
}

#include "core/strided/move.h"

#include <string.h>

#include "core/dtype.h"
#include "core/strided/convert.h"
#include "core/strided/tiling.h"
#include "core/strided/transpose.h"

/* Runs shorter than this are not worth a call each. */
#define SHORT_RUN 16

static vf_plane transposed(vf_plane plane) {
  return (vf_plane){plane.data, plane.dtype, plane.column_stride, plane.row_stride};
}

static vf_plane from_cell(vf_plane plane, int64_t row, int64_t column) {
  const int64_t offset = row * plane.row_stride + column * plane.column_stride;
  plane.data += offset * vf_item_bytes(plane.dtype);
  return plane;
}

static vf_plane upside_down(vf_plane plane, int64_t rows) {
  plane = from_cell(plane, rows - 1, 0);
  plane.row_stride = -plane.row_stride;
  return plane;
}

static inline void copy_cells_of(int64_t bytes, vf_plane to, vf_plane from, int64_t rows,
                                 int64_t columns) {
  for (int64_t r = 0; r < rows; r++) {
    char *restrict target = to.data + r * to.row_stride * bytes;
    const char *restrict source = from.data + r * from.row_stride * bytes;
    if (to.column_stride == 1 && from.column_stride == 0) {
      for (int64_t c = 0; c < columns; c++) memcpy(target + c * bytes, source, (size_t)bytes);
      continue;
    }
    if (to.column_stride == 1 && from.column_stride == -1) {
      for (int64_t c = 0; c < columns; c++)
        memcpy(target + c * bytes, source - c * bytes, (size_t)bytes);
      continue;
    }
    for (int64_t c = 0; c < columns; c++)
      memcpy(target + c * to.column_stride * bytes, source + c * from.column_stride * bytes,
             (size_t)bytes);
  }
}

static void copy_cells(vf_plane to, vf_plane from, int64_t rows, int64_t columns) {
  switch (vf_item_bytes(to.dtype)) {
  case 1: copy_cells_of(1, to, from, rows, columns); break;
  case 2: copy_cells_of(2, to, from, rows, columns); break;
  case 4: copy_cells_of(4, to, from, rows, columns); break;
  default: copy_cells_of(8, to, from, rows, columns);
  }
}

/* Goes through a dense buffer of the dtype `via`, a tile at a time, and cuts no run short. Each
 * half is a simpler move than the whole, so the recursion ends within two levels. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static VF_NOINLINE void move_buffered(vf_plane to, vf_dtype via, vf_plane from, int64_t rows,
                                      int64_t columns) {
  _Alignas(64) char buffer[4096];
  const int64_t capacity = (int64_t)sizeof buffer / vf_item_bytes(via);
  const int64_t width = vf_lesser(columns, capacity / vf_lesser(rows, 16));
  const int64_t height = capacity / width;
  for (int64_t r = 0; r < rows; r += height) {
    for (int64_t piece = 1, c = 0, w; c < columns; piece++, c += w) {
      const int64_t h = vf_lesser(height, rows - r);
      w = vf_boundary(columns, width, SHORT_RUN, piece) - c;
      const vf_plane tile = {buffer, via, w, 1};
      vf_move(tile, from_cell(from, r, c), h, w);
      vf_move(from_cell(to, r, c), tile, h, w);
    }
  }
}

static bool is_dense(vf_plane plane, int64_t rows, int64_t columns) {
  return (columns == 1 || plane.column_stride == 1) && (rows == 1 || plane.row_stride == columns);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void move_oriented(vf_plane to, vf_plane from, int64_t rows, int64_t columns) {
  if (from.row_stride == -1 && rows > 1) { /* read backwards, this may be a transposition */
    to = upside_down(to, rows);
    from = upside_down(from, rows);
  }
  const bool adjacent = to.column_stride == 1 && from.column_stride == 1;
  if (is_dense(to, rows, columns) && is_dense(from, rows, columns)) {
    vf_convert(to.data, to.dtype, from.data, from.dtype, rows * columns);
  } else if (adjacent && columns >= SHORT_RUN) {
    for (int64_t r = 0; r < rows; r++)
      vf_convert(from_cell(to, r, 0).data, to.dtype, from_cell(from, r, 0).data, from.dtype,
                 columns);
  } else if (to.dtype != from.dtype && from.row_stride == 1 &&
             rows > vf_greater(columns, SHORT_RUN)) {
    /* A transposition converts on the side that has the longer runs. */
    move_buffered(transposed(to), to.dtype, transposed(from), columns, rows);
  } else if (to.dtype != from.dtype) {
    move_buffered(to, is_dense(from, rows, columns) ? to.dtype : from.dtype, from, rows, columns);
  } else if (to.column_stride == 1 && from.row_stride == 1 && rows > 1) {
    vf_transpose_cells(to.data, to.row_stride, from.data, from.column_stride, rows, columns,
                       vf_item_bytes(to.dtype));
  } else if (columns < SHORT_RUN && rows > columns) {
    copy_cells(transposed(to), transposed(from), columns, rows);
  } else {
    copy_cells(to, from, rows, columns);
  }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void vf_move(vf_plane to, vf_plane from, int64_t rows, int64_t columns) {
  if (rows == 0 || columns == 0) return;
  const bool turn = rows > 1 && (columns == 1 || (to.row_stride == 1 && to.column_stride != 1));
  if (turn)
    move_oriented(transposed(to), transposed(from), columns, rows);
  else
    move_oriented(to, from, rows, columns);
}

void vf_move_via(vf_plane to, vf_dtype via, vf_plane from, int64_t rows, int64_t columns) {
  if (via == from.dtype || via == to.dtype)
    vf_move(to, from, rows, columns);
  else if (rows > 0 && columns > 0)
    move_buffered(to, via, from, rows, columns);
}

/* The vector loops of transpose.c, which includes this once per instruction set.
 *
 * Shuffles are cheapest within 16 bytes, so a vector is treated as quads of that size, each of
 * which transposes a square of its own: from 16 by 16 cells of one byte to 2 by 2 of eight. */

#define LOCAL(name) VF_JOIN(name, VF_ISA)
#define QUADS (VF_ISA_BYTES > 16 ? 2 : 1)

typedef uint8_t LOCAL(quad) __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint8_t LOCAL(quads) __attribute__((vector_size(16 * QUADS), aligned(1), may_alias));

/* Takes cells from a and b in turn, starting at the byte `from` of each quad. */
#define SOURCE(bytes, from, i)                                                                    \
  ((i) / (bytes) % 2 * 16 * QUADS + (i) / 16 * 16 + (from) + (i) % 16 / (2 * (bytes)) * (bytes) + \
   (i) % (bytes))
#define FOUR_SOURCES(bytes, from, i)                                                  \
  SOURCE(bytes, from, i), SOURCE(bytes, from, (i) + 1), SOURCE(bytes, from, (i) + 2), \
      SOURCE(bytes, from, (i) + 3)
#define QUAD_SOURCES(bytes, from, i)                                \
  FOUR_SOURCES(bytes, from, i), FOUR_SOURCES(bytes, from, (i) + 4), \
      FOUR_SOURCES(bytes, from, (i) + 8), FOUR_SOURCES(bytes, from, (i) + 12)
#if VF_ISA_BYTES > 16
#define ZIP_BY(bytes, a, b, from) \
  VF_SHUFFLE(LOCAL(quads), a, b, QUAD_SOURCES(bytes, from, 0), QUAD_SOURCES(bytes, from, 16))
#else
#define ZIP_BY(bytes, a, b, from) VF_SHUFFLE(LOCAL(quads), a, b, QUAD_SOURCES(bytes, from, 0))
#endif
#define ZIP(bytes, ...)                    \
  ((bytes) == 1   ? ZIP_BY(1, __VA_ARGS__) \
   : (bytes) == 2 ? ZIP_BY(2, __VA_ARGS__) \
   : (bytes) == 4 ? ZIP_BY(4, __VA_ARGS__) \
                  : ZIP_BY(8, __VA_ARGS__))

/* The quads of one vector lie `gap` bytes apart. */
VF_ALWAYS_INLINE VF_TARGET LOCAL(quads) LOCAL(load_quads)(const char *from, int64_t gap) {
#if VF_ISA_BYTES > 16
  return (LOCAL(quads))_mm256_loadu2_m128((const float *)(from + gap), (const float *)from);
#else
  (void)gap;
  return *(const LOCAL(quad) *)from;
#endif
}

/* Transposes each quad's square in place, by as many perfect shuffles as its side has bits. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(turn)(LOCAL(quads) * v, int64_t bytes) {
  const int64_t side = 16 / bytes;
  VF_UNROLL
  for (int round = __builtin_ctzll((uint64_t)side); round > 0; round--) {
    LOCAL(quads) zipped[16];
    VF_UNROLL
    for (int64_t i = 0; i < side / 2; i++) {
      zipped[2 * i] = ZIP(bytes, v[i], v[i + side / 2], 0);
      zipped[2 * i + 1] = ZIP(bytes, v[i], v[i + side / 2], 8);
    }
    VF_UNROLL
    for (int64_t i = 0; i < side; i++) v[i] = zipped[i];
  }
}

/* A tile of `rows` rows, at most a square's, and QUADS squares' columns. It reads whole squares. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(wide_tile)(job j, int64_t bytes, int64_t rows) {
  const int64_t side = 16 / bytes, pitch = j.from_pitch * bytes;
  LOCAL(quads) v[16];
  VF_UNROLL
  for (int64_t i = 0; i < side; i++) v[i] = LOCAL(load_quads)(j.from + i * pitch, side * pitch);
  LOCAL(turn)(v, bytes);
  VF_UNROLL
  for (int64_t i = 0; i < rows; i++) *(LOCAL(quads) *)(j.to + i * j.to_pitch * bytes) = v[i];
}

/* A tile of `columns` columns, at most a square's, and QUADS squares' rows. It writes whole
 * squares, from the first row on, so that each row repairs what the one before spilled into it. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(tall_tile)(job j, int64_t bytes, int64_t columns) {
  const int64_t side = 16 / bytes, pitch = j.to_pitch * bytes;
  LOCAL(quads) v[16];
  VF_UNROLL
  for (int64_t i = 0; i < side; i++)
    v[i] = *(const LOCAL(quads) *)(j.from + (i < columns ? i : 0) * j.from_pitch * bytes);
  LOCAL(turn)(v, bytes);
  VF_UNROLL
  for (int64_t i = 0; i < side * QUADS; i++)
    memcpy(j.to + i * pitch, (const char *)&v[i % side] + 16 * (i / side), 16);
}

VF_ALWAYS_INLINE VF_TARGET void LOCAL(read_ahead)(const char *from, int64_t distance,
                                                  int64_t bytes) {
  VF_UNROLL
  for (int64_t line = 0; line < bytes; line += 64)
    VF_PREFETCH((uintptr_t)from + (uintptr_t)(distance + line));
}

/* Points such as [n, 3], to and from their coordinates. A square is one cell wider than a point,
 * and so touches the next one; the last point is therefore left to the scalar loop. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(split_points)(job j, int64_t rows) {
  int64_t c = 0;
  for (; c + 4 * QUADS + 1 < j.columns; c += 4 * QUADS) {
    const job tile = part_of(j, 4, 0, c, 0, 0);
    LOCAL(read_ahead)(tile.from, VF_AHEAD, 16 * QUADS * rows);
    LOCAL(wide_tile)(tile, 4, rows);
  }
  cell_by_cell(part_of(j, 4, 0, c, rows, j.columns - c), 4);
}

VF_ALWAYS_INLINE VF_TARGET void LOCAL(join_points)(job j, int64_t columns) {
  int64_t r = 0;
  for (; r + 4 * QUADS + 1 < j.rows; r += 4 * QUADS)
    LOCAL(tall_tile)(part_of(j, 4, r, 0, 0, 0), 4, columns);
  cell_by_cell(part_of(j, 4, r, 0, j.rows - r, columns), 4);
}

/* One square's rows, from the first column to the last. Each strip of a dense source asks for its
 * share of the source that follows it. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(strip)(job j, int64_t bytes, int64_t row) {
  const int64_t side = 16 / bytes, width = side * QUADS;
  const int64_t ahead = (j.columns * j.from_pitch + row * (width - 1)) * bytes;
  job tile = part_of(j, bytes, row, 0, 0, 0);
  for (int64_t left = j.columns; left > width; left -= width) {
    LOCAL(read_ahead)(tile.from, ahead, side * width * bytes);
    LOCAL(wide_tile)(tile, bytes, side);
    tile = part_of(tile, bytes, 0, width, 0, 0);
  }
  LOCAL(wide_tile)(part_of(j, bytes, row, j.columns - width, 0, 0), bytes, side);
}

/* The last tile in each direction moves back to fit, and rewrites a few cells. A small, dense
 * source stays in cache from strip to strip. Otherwise tiles go a cache line's worth of rows at a
 * time, so each line is used up before another can evict it, or many more if the rows are short and
 * dense. */
VF_ALWAYS_INLINE VF_TARGET bool LOCAL(by_tiles)(job j, int64_t bytes) {
  const int64_t side = 16 / bytes, width = side * QUADS, line = 64 / bytes;
  if (j.rows < side || j.columns < width) return false;
  if (j.from_pitch == j.rows && j.rows * j.columns * bytes <= 32768) {
    for (int64_t r = 0; r < j.rows; r += side) LOCAL(strip)(j, bytes, vf_lesser(r, j.rows - side));
    return true;
  }
  const int64_t band = j.columns <= 4 * line && j.to_pitch == j.columns ? 16 * line : line;
  for (int64_t top = 0; top < j.rows; top += band) {
    const int64_t last = vf_lesser(top + band, j.rows) - side;
    for (int64_t c = 0; c < j.columns; c += width) {
      const int64_t column = vf_lesser(c, j.columns - width);
      for (int64_t r = top; r < last; r += side)
        LOCAL(wide_tile)(part_of(j, bytes, r, column, 0, 0), bytes, side);
      LOCAL(wide_tile)(part_of(j, bytes, last, column, 0, 0), bytes, side);
    }
  }
  return true;
}

static VF_TARGET bool LOCAL(transpose)(const job *whole, int64_t bytes) {
  const job j = *whole;
  if (bytes == 1) return LOCAL(by_tiles)(j, 1);
  if (bytes == 2) return LOCAL(by_tiles)(j, 2);
  if (bytes == 8) return LOCAL(by_tiles)(j, 8);
  if (j.rows == 2 && j.from_pitch == 2)
    LOCAL(split_points)(j, 2);
  else if (j.rows == 3 && j.from_pitch == 3)
    LOCAL(split_points)(j, 3);
  else if (j.columns == 2 && j.to_pitch == 2)
    LOCAL(join_points)(j, 2);
  else if (j.columns == 3 && j.to_pitch == 3)
    LOCAL(join_points)(j, 3);
  else if (j.columns == 4 && j.to_pitch == 4)
    LOCAL(join_points)(j, 4);
  else
    return LOCAL(by_tiles)(j, 4);
  return true;
}

#undef LOCAL
#undef QUADS
#undef SOURCE
#undef FOUR_SOURCES
#undef QUAD_SOURCES
#undef ZIP_BY
#undef ZIP

/* The vector loops of transpose.c, which includes this once per instruction set.
 *
 * Shuffles are cheapest within 16 bytes, so a vector is treated as quads of that size, each of
 * which transposes a square of its own: 4 by 4 cells of four bytes, or 2 by 2 of eight. */

#define LOCAL(name) VF_JOIN(name, VF_ISA)
#define QUADS (VF_ISA_BYTES > 16 ? 2 : 1)

typedef uint32_t LOCAL(quad) __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t LOCAL(words) __attribute__((vector_size(16 * QUADS), aligned(1), may_alias));

/* Picks four of the eight words in each pair of quads. */
#if VF_ISA_BYTES > 16
#define SPREAD(i) ((i) < 4 ? (i) : (i) + 4)
#define PICK(a, b, i, j, k, l)                                                              \
  VF_SHUFFLE(LOCAL(words), a, b, SPREAD(i), SPREAD(j), SPREAD(k), SPREAD(l), SPREAD(i) + 4, \
             SPREAD(j) + 4, SPREAD(k) + 4, SPREAD(l) + 4)
#else
#define PICK(a, b, i, j, k, l) VF_SHUFFLE(LOCAL(words), a, b, i, j, k, l)
#endif

/* The quads of one vector lie `gap` bytes apart. */
VF_ALWAYS_INLINE VF_TARGET LOCAL(words) LOCAL(load_quads)(const char *from, int64_t gap) {
#if VF_ISA_BYTES > 16
  return (LOCAL(words))_mm256_loadu2_m128((const float *)(from + gap), (const float *)from);
#else
  (void)gap;
  return *(const LOCAL(quad) *)from;
#endif
}

/* Transposes each quad's square in place. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(turn)(LOCAL(words) * v, int64_t bytes) {
  if (bytes == 8) {
    const LOCAL(words) low = PICK(v[0], v[1], 0, 1, 4, 5);
    v[1] = PICK(v[0], v[1], 2, 3, 6, 7);
    v[0] = low;
    return;
  }
  const LOCAL(words) a = PICK(v[0], v[1], 0, 4, 1, 5), b = PICK(v[0], v[1], 2, 6, 3, 7);
  const LOCAL(words) c = PICK(v[2], v[3], 0, 4, 1, 5), d = PICK(v[2], v[3], 2, 6, 3, 7);
  v[0] = PICK(a, c, 0, 1, 4, 5);
  v[1] = PICK(a, c, 2, 3, 6, 7);
  v[2] = PICK(b, d, 0, 1, 4, 5);
  v[3] = PICK(b, d, 2, 3, 6, 7);
}

/* A tile of `rows` rows, at most a square's, and QUADS squares' columns. It reads whole squares. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(wide_tile)(job j, int64_t bytes, int64_t rows) {
  const int64_t side = 16 / bytes, pitch = j.from_pitch * bytes;
  LOCAL(words) v[4];
  VF_UNROLL
  for (int64_t i = 0; i < side; i++) v[i] = LOCAL(load_quads)(j.from + i * pitch, side * pitch);
  LOCAL(turn)(v, bytes);
  VF_UNROLL
  for (int64_t i = 0; i < rows; i++) *(LOCAL(words) *)(j.to + i * j.to_pitch * bytes) = v[i];
}

/* A tile of `columns` columns, at most a square's, and QUADS squares' rows. It writes whole
 * squares, from the first row on, so that each row repairs what the one before spilled into it. */
VF_ALWAYS_INLINE VF_TARGET void LOCAL(tall_tile)(job j, int64_t bytes, int64_t columns) {
  const int64_t side = 16 / bytes, pitch = j.to_pitch * bytes;
  LOCAL(words) v[4];
  VF_UNROLL
  for (int64_t i = 0; i < side; i++)
    v[i] = *(const LOCAL(words) *)(j.from + (i < columns ? i : 0) * j.from_pitch * bytes);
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
  if (bytes != 4) return bytes == 8 && LOCAL(by_tiles)(j, 8);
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
#undef SPREAD
#undef PICK

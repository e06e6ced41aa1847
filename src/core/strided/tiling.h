/* The one way in which strided operands are walked: two loop nests, each cut into pieces along its
 * innermost loop. A piece of one and a piece of the other make a window.
 *
 *              `right`, in pieces
 *             +--------+--------+----+
 *    `down`,  | window |        |    |     and all this again for each round
 *   in pieces +--------+--------+----+     of the nests' outer loops
 *             |        |        |    |
 *             +--------+--------+----+
 *
 * Cuts depend on sizes and strides alone, never on the number of threads. */
#ifndef VF_CORE_STRIDED_TILING_H
#define VF_CORE_STRIDED_TILING_H

#include "core/dtype.h"
#include "core/strided/walk.h"

typedef struct vf_cut {
  vf_extent loop; /* the innermost one */
  int64_t piece;  /* the size of each piece but the last */
  int64_t least;  /* the last piece borrows from the one before it rather than be shorter */
  int64_t pieces; /* in one round of the outer loops */
  vf_walk outer;
} vf_cut;

/* Cuts `loop`, which may be empty. `piece` is at least twice `least`, or else the whole loop. */
static inline void vf_cut_loop(vf_cut *cut, int64_t piece, int64_t least) {
  cut->piece = vf_clamped(cut->loop.size, 1, piece);
  cut->least = least;
  cut->pieces = vf_divide_up(cut->loop.size, cut->piece);
}

static inline int64_t vf_count_pieces_of(const vf_cut *cut) {
  return cut->pieces * vf_walk_length(&cut->outer);
}

/* Where the i-th piece begins, if `size` elements are cut as a vf_cut says. */
static inline int64_t vf_boundary(int64_t size, int64_t piece, int64_t least, int64_t i) {
  if (i == 0) return 0;
  return (i - 1) * piece >= size - piece ? size : vf_lesser(i * piece, size - least);
}

/* Adds to each stream's offset that of one piece in one round, and gives the piece's size. */
static inline int64_t vf_seek_piece(const vf_cut *cut, int64_t round, int64_t piece,
                                    int64_t *offsets) {
  const int64_t first = vf_boundary(cut->loop.size, cut->piece, cut->least, piece);
  vf_walk_seek(&cut->outer, round, offsets);
  for (int s = 0; first > 0 && s < cut->outer.streams; s++)
    offsets[s] += first * cut->loop.strides[s];
  return vf_boundary(cut->loop.size, cut->piece, cut->least, piece + 1) - first;
}

/* The same, where the pieces of all rounds are numbered in order. */
static inline int64_t vf_seek_nth_piece(const vf_cut *cut, int64_t index, int64_t *offsets) {
  const int64_t round = index < cut->pieces ? 0 : index / cut->pieces;
  return vf_seek_piece(cut, round, index - round * cut->pieces, offsets);
}

typedef struct vf_window {
  int64_t rows, columns;
  int64_t offsets[VF_MAX_STREAMS]; /* of its first element */
} vf_window;

/* Where the order of the elements is free, the windows form a grid. `down` is then one more loop
 * from the nest of `right`, and its own outer loops are left to the caller. */
static inline int64_t vf_count_windows(const vf_cut *down, const vf_cut *right) {
  return down->pieces * vf_count_pieces_of(right);
}

static inline void vf_find_window(vf_window *window, const vf_cut *down, const vf_cut *right,
                                  int64_t index) {
  const int64_t band = index < right->pieces ? 0 : index / right->pieces;
  const int64_t round = band < down->pieces ? 0 : band / down->pieces;
  for (int s = 0; s < right->outer.streams; s++) window->offsets[s] = 0;
  window->columns = vf_seek_piece(right, round, index - band * right->pieces, window->offsets);
  window->rows = vf_seek_piece(down, 0, band - round * down->pieces, window->offsets);
}

/* Takes `down` from the nest of `right`, whose own loop is taken already, and cuts both into
 * windows of about `elements`. A window that is `crossed` has a stream that runs down it, and so
 * gets enough rows to use whole cache lines. Columns come in multiples of `unit`, which is a power
 * of two. */
VF_INTERNAL void vf_cut_grid(vf_cut *down, vf_cut *right, int64_t elements, bool crossed,
                             int64_t unit);

#endif

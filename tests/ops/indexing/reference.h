/* Slow and obvious twins of the whole-tensor ops, renorm and diff. */
#ifndef VF_TESTS_INDEXING_REFERENCE_H
#define VF_TESTS_INDEXING_REFERENCE_H

#include "awkward.h"
#include "exact.h"

/* Row-major numbers. Beyond its rank, a shape's sizes read as 1. */
typedef struct grid {
  shape shape;
  int64_t count;
  number *items;
} grid;

grid grid_of(const vf_tensor *tensor);

/* One call. Each op reads the members that it has parameters for. */
typedef struct question {
  vf_dtype dtype;
  grid self, index, source;
  int64_t dim, other_dim;       /* canonical */
  int64_t amount, other_amount; /* shifts, k, n, offset, alpha or value */
  double p, maxnorm;
  const char *reduce;
  bool include_self;
} question;

/* Rounding may move each value by a few epsilons of its scale. The caller frees both grids. */
typedef struct answer {
  grid values, scales;
} answer;

typedef answer twin_fn(const question *q);

twin_fn slow_index_select, slow_gather, slow_index_add, slow_index_copy, slow_index_fill,
    slow_scatter, slow_scatter_add, slow_scatter_reduce, slow_cross, slow_renorm, slow_diff,
    slow_roll, slow_rot90, slow_diag_embed, slow_diagonal_scatter;

/* The shape of the view `diagonal`. */
shape diagonal_shape(const shape *s, int64_t offset, int64_t dim1, int64_t dim2);

#endif

/* Seeded tensors in the shapes, layouts and values that go wrong. */
#ifndef VF_TESTS_AWKWARD_H
#define VF_TESTS_AWKWARD_H

#include "support.h"

#define AWKWARD_MAX_RANK 5

typedef struct shape {
  int rank;
  int64_t sizes[AWKWARD_MAX_RANK];
} shape;

static inline vf_ints sizes_of(const shape *s) { return vf_ints_of(s->sizes, s->rank); }

/* At most `most` elements. Sizes favour 0, 1 and those just off a vector's width. */
shape awkward_shape(rng *r, int64_t most);

vf_dtype awkward_dtype(rng *r);

/* Row-major. Some tensors are full of ties, some hold an integer dtype's extremes, and some hold
 * NaN and infinities. Finite floats stay below 100 in magnitude. */
vf_tensor *awkward_values(rng *r, vf_dtype dtype, vf_ints sizes);

/* A writable copy of `source` whose axes lie in memory in any order, with gaps, or backwards. */
vf_tensor *awkward_layout(rng *r, const vf_tensor *source);

/* Awkward values in an awkward layout. */
vf_tensor *awkward_tensor(rng *r, vf_dtype dtype, vf_ints sizes);

#endif

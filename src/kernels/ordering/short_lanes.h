/* Lanes of a few elements, such as the coordinates of a point, for one dtype. Comparing every pair
 * costs less than making keys does, and needs no branch. */

#define TINY_LANE 4

/* These take a constant `n`, so that their loops unroll. NaN is left to the general routines. */

VF_ALWAYS_INLINE bool TYPED(has_nan)(const ELEMENT *x, int n) {
  bool found = false;
  VF_UNROLL
  for (int i = 0; i < n; i += 2)
    found |= IS_FLOAT && isunordered((double)x[i], (double)x[i + (i + 1 < n)]);
  return found;
}

VF_ALWAYS_INLINE bool TYPED(sort_exactly)(int64_t *order, const ELEMENT *x, int n,
                                          bool descending) {
  if (TYPED(has_nan)(x, n)) return false;
  int64_t ranks[TINY_LANE] = {0, 1, 2, 3};
  VF_UNROLL
  for (int i = 1; i < n; i++) {
    VF_UNROLL
    for (int j = 0; j < i; j++) {
      const bool swapped = descending ? x[i] > x[j] : x[j] > x[i];
      ranks[j] += swapped;
      ranks[i] -= swapped;
    }
  }
  VF_UNROLL
  for (int i = 0; i < n; i++) order[ranks[i]] = i;
  return true;
}

VF_ALWAYS_INLINE bool TYPED(select_exactly)(int64_t *index, const ELEMENT *x, int n, int64_t rank) {
  int64_t order[TINY_LANE];
  if (!TYPED(sort_exactly)(order, x, n, false)) return false;
  /* A stable sort leaves the first of equal elements in front. */
  while (rank > 0 && x[order[rank]] <= x[order[rank - 1]]) rank--;
  *index = order[rank];
  return true;
}

/* These return false for a lane that is not theirs. */

VF_ALWAYS_INLINE bool TYPED(sort_tiny)(int64_t *order, const ELEMENT *x, int64_t n,
                                       bool descending) {
  switch (n) {
  case 0: return true;
  case 1: return TYPED(sort_exactly)(order, x, 1, descending);
  case 2: return TYPED(sort_exactly)(order, x, 2, descending);
  case 3: return TYPED(sort_exactly)(order, x, 3, descending);
  case 4: return TYPED(sort_exactly)(order, x, 4, descending);
  default: return false;
  }
}

VF_ALWAYS_INLINE bool TYPED(select_tiny)(int64_t *index, const ELEMENT *x, int64_t n,
                                         int64_t rank) {
  switch (n) {
  case 1: return TYPED(select_exactly)(index, x, 1, rank);
  case 2: return TYPED(select_exactly)(index, x, 2, rank);
  case 3: return TYPED(select_exactly)(index, x, 3, rank);
  case 4: return TYPED(select_exactly)(index, x, 4, rank);
  default: return false;
  }
}

/* Lanes of a few elements, such as the coordinates of a point, for one dtype. Comparing every pair
 * costs less than making keys does, and needs no branch.
 *
 * Each function returns false for a lane that it leaves to the general routines: a longer one, or
 * one with a NaN. */

#define TINY_LANE 8

/* The next three take a constant `n`, so that their loops unroll. */

VF_ALWAYS_INLINE bool TYPED(has_nan)(const ELEMENT *x, int n) {
  VF_UNROLL
  for (int i = 0; i < n; i += 2)
    if (IS_FLOAT && isunordered((double)x[i], (double)x[i + 1 < n ? i + 1 : i])) return true;
  return false;
}

VF_ALWAYS_INLINE bool TYPED(sort_n)(int n, int64_t *order, const ELEMENT *x, bool descending) {
  if (TYPED(has_nan)(x, n)) return false;
  ELEMENT keys[TINY_LANE];
  int64_t ranks[TINY_LANE];
  VF_UNROLL
  for (int i = 0; i < n; i++) {
    keys[i] = !descending ? x[i] : IS_FLOAT ? -x[i] : (ELEMENT)-1 - x[i];
    ranks[i] = i;
    VF_UNROLL
    for (int j = 0; j < i; j++) {
      ranks[j] += keys[j] > keys[i];
      ranks[i] -= keys[j] > keys[i];
    }
  }
  VF_UNROLL
  for (int i = 0; i < n; i++) order[ranks[i]] = i;
  return true;
}

VF_ALWAYS_INLINE bool TYPED(select_n)(int n, int64_t *index, const ELEMENT *x, int64_t rank) {
  if (TYPED(has_nan)(x, n)) return false;
  ELEMENT sorted[TINY_LANE];
  VF_UNROLL
  for (int i = 0; i < n; i++) {
    ELEMENT rising = x[i];
    VF_UNROLL
    for (int j = 0; j < i; j++) {
      const ELEMENT other = sorted[j];
      sorted[j] = other < rising ? other : rising;
      rising = other > rising ? other : rising;
    }
    sorted[i] = rising;
  }
  int64_t first = 0, before_first = 1;
  VF_UNROLL
  for (int i = 0; i < n - 1; i++) {
    before_first &=
        IS_FLOAT ? islessgreater((double)x[i], (double)sorted[rank]) : x[i] != sorted[rank];
    first += before_first;
  }
  *index = first;
  return true;
}

/* Calls f with `n` as a constant, if it is one of the four after `base`. */
#define FOR_FOUR_LENGTHS(base, f, ...)            \
  (n == (base) + 3   ? f((base) + 3, __VA_ARGS__) \
   : n == (base) + 2 ? f((base) + 2, __VA_ARGS__) \
   : n == (base) + 4 ? f((base) + 4, __VA_ARGS__) \
                     : n == (base) + 1 && f((base) + 1, __VA_ARGS__))

/* The shortest lanes are handled inline. The code for 5 to 8 elements is not, since its many
 * registers would have to be saved on every call. */

VF_ALWAYS_INLINE bool TYPED(sort_up_to_4)(int64_t *order, const ELEMENT *x, int64_t n,
                                          bool descending) {
  return FOR_FOUR_LENGTHS(0, TYPED(sort_n), order, x, descending);
}

VF_ALWAYS_INLINE bool TYPED(select_up_to_4)(int64_t *index, const ELEMENT *x, int64_t n,
                                            int64_t rank) {
  return FOR_FOUR_LENGTHS(0, TYPED(select_n), index, x, rank);
}

static bool TYPED(sort_5_to_8)(int64_t *order, const ELEMENT *x, int64_t n, bool descending) {
  return FOR_FOUR_LENGTHS(4, TYPED(sort_n), order, x, descending);
}

static bool TYPED(select_5_to_8)(int64_t *index, const ELEMENT *x, int64_t n, int64_t rank) {
  return FOR_FOUR_LENGTHS(4, TYPED(select_n), index, x, rank);
}

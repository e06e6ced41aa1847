/* The kernels for one dtype. kernels.c includes this once for each. */

#include "ordering/tiny_lanes.h"

static inline vf_keyed_lane TYPED(keyed)(const ELEMENT *x, int64_t n, bool descending) {
  return (vf_keyed_lane){x, n, IS_FLOAT, descending ? ~(int64_t)FLIP : FLIP};
}

static int64_t TYPED(count_numbers)(const ELEMENT *x, int64_t n) {
  const vf_keyed_lane lane = TYPED(keyed)(x, n, false);
  return IS_FLOAT ? n - ROUTINES->count_nans(&lane) : n;
}

/* ---- Selection ---- */

static VF_NOINLINE vf_status TYPED(select_longer)(vf_call *call, ELEMENT *value, int64_t *index,
                                                  const ELEMENT *x, int64_t n, int64_t rank,
                                                  bool nan_wins) {
  const vf_keyed_lane lane = TYPED(keyed)(x, n, false);
  if (!TYPED(select_5_to_8)(index, x, n, rank))
    VF_TRY(ROUTINES->select(call, index, &lane, rank, nan_wins));
  *value = x[*index];
  return VF_OK;
}

VF_ALWAYS_INLINE vf_status TYPED(select)(vf_call *call, ELEMENT *value, int64_t *index,
                                         const ELEMENT *x, int64_t n, int64_t rank, bool nan_wins) {
  if (!TYPED(select_up_to_4)(index, x, n, rank))
    return TYPED(select_longer)(call, value, index, x, n, rank, nan_wins);
  *value = x[*index];
  return VF_OK;
}

vf_status TYPED(vf_kthvalue)(vf_call *call, ELEMENT *values, int64_t *indices, const ELEMENT *x,
                             int64_t n, int64_t k) {
  return TYPED(select)(call, values, indices, x, n, k - 1, false);
}

vf_status TYPED(vf_median)(vf_call *call, ELEMENT *values, int64_t *indices, const ELEMENT *x,
                           int64_t n) {
  return TYPED(select)(call, values, indices, x, n, (n - 1) / 2, true);
}

vf_status TYPED(vf_nanmedian)(vf_call *call, ELEMENT *values, int64_t *indices, const ELEMENT *x,
                              int64_t n) {
  const int64_t numbers = TYPED(count_numbers)(x, n);
  return TYPED(vf_kthvalue)(call, values, indices, x, n, max64((numbers + 1) / 2, 1));
}

#if IS_FLOAT
/* The quantile of the `count` smallest elements. If `count` is `n`, any NaN makes the result NaN.
 */
static vf_status TYPED(quantile_among)(vf_call *call, ELEMENT *result, const ELEMENT *x, int64_t n,
                                       int64_t count, double q, int64_t interpolation) {
  const vf_sorted_position at = vf_locate_quantile(count, q, interpolation);
  int64_t index;
  VF_TRY(TYPED(select)(call, result, &index, x, n, at.rank, count == n));
  if (at.fraction == 0) return VF_OK;
  const vf_keyed_lane lane = TYPED(keyed)(x, n, false);
  const vf_key_rank found = ROUTINES->rank_of(&lane, index);
  if (at.rank + 1 != found.before + found.equal) return VF_OK;
  *result = (ELEMENT)(interpolation == VF_QUANTILE_INTERPOLATION_MIDPOINT
                          ? midpoint(x[index], x[found.next])
                          : interpolate(x[index], x[found.next], at.fraction));
  return VF_OK;
}

vf_status TYPED(vf_quantile)(vf_call *call, ELEMENT *result, const ELEMENT *x, int64_t n, double q,
                             int64_t interpolation) {
  return TYPED(quantile_among)(call, result, x, n, n, q, interpolation);
}

vf_status TYPED(vf_nanquantile)(vf_call *call, ELEMENT *result, const ELEMENT *x, int64_t n,
                                double q, int64_t interpolation) {
  const int64_t count = max64(TYPED(count_numbers)(x, n), 1);
  return TYPED(quantile_among)(call, result, x, n, count, q, interpolation);
}
#endif

/* ---- Sorting ---- */

static VF_NOINLINE vf_status TYPED(sort_longer)(vf_call *call, int64_t *order, const ELEMENT *x,
                                                int64_t n, bool descending) {
  if (n == 0 || TYPED(sort_5_to_8)(order, x, n, descending)) return VF_OK;
  const vf_keyed_lane lane = TYPED(keyed)(x, n, descending);
  return ROUTINES->sort(call, order, &lane);
}

vf_status TYPED(vf_argsort)(vf_call *call, int64_t *indices, const ELEMENT *x, int64_t n,
                            bool descending) {
  if (TYPED(sort_up_to_4)(indices, x, n, descending)) return VF_OK;
  return TYPED(sort_longer)(call, indices, x, n, descending);
}

vf_status TYPED(vf_sort)(vf_call *call, ELEMENT *values, int64_t *indices, const ELEMENT *x,
                         int64_t n, bool descending) {
  VF_TRY(TYPED(vf_argsort)(call, indices, x, n, descending));
  for (int64_t i = 0; i < n; i++) values[i] = x[indices[i]];
  return VF_OK;
}

/* Picks the k elements in linear time, and sorts only those. */
vf_status TYPED(vf_topk)(vf_call *call, ELEMENT *values, int64_t *indices, const ELEMENT *x,
                         int64_t n, int64_t k, bool largest) {
  if (k == 0) return VF_OK;
  int64_t *picked = vf_scratch(call, (size_t)k * sizeof *picked), last;
  if (!picked) return VF_ERR_NOMEM;
  const vf_keyed_lane lane = TYPED(keyed)(x, n, largest);
  VF_TRY(ROUTINES->select(call, &last, &lane, k - 1, false));
  ROUTINES->smallest(picked, &lane, k, last);
  for (int64_t i = 0; i < k; i++) values[i] = x[picked[i]];
  VF_TRY(TYPED(vf_argsort)(call, indices, values, k, largest));
  for (int64_t i = 0; i < k; i++) {
    indices[i] = picked[indices[i]];
    values[i] = x[indices[i]];
  }
  return VF_OK;
}

vf_status TYPED(vf_mode)(vf_call *call, ELEMENT *values, int64_t *indices, const ELEMENT *x,
                         int64_t n) {
  int64_t *order = vf_scratch(call, (size_t)n * sizeof *order);
  if (!order) return VF_ERR_NOMEM;
  VF_TRY(TYPED(vf_argsort)(call, order, x, n, false));
  int64_t best = 0, longest = 1;
  for (int64_t i = 1, start = 0; i < n; i++) {
    if (x[order[i]] != x[order[i - 1]]) start = i;
    if (i + 1 - start > longest) {
      best = start;
      longest++;
    }
  }
  *indices = order[best];
  *values = x[*indices];
  return VF_OK;
}

#undef DTYPE
#undef ELEMENT
#undef IS_FLOAT
#undef FLIP

/* The kernels for one dtype. ordering.c includes this once for each. */

/* Gives grad[k] to the element at chosen[k], and 0 to those that are not chosen. */
static vf_status TYPED(credit)(ELEMENT *grad_self, int64_t n, const int64_t *chosen,
                               const ELEMENT *grad, int64_t count) {
  for (int64_t i = 0; i < n; i++) grad_self[i] = 0;
  for (int64_t k = 0; k < count; k++) grad_self[chosen[k]] = grad[k];
  return VF_OK;
}

/* ---- Selection ---- */

typedef vf_status TYPED(selection)(vf_call *call, ELEMENT *value, int64_t *index, const ELEMENT *x,
                                   int64_t n);

static vf_status TYPED(credit_selected)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x,
                                        int64_t n, ELEMENT grad, TYPED(selection) * select) {
  ELEMENT value;
  int64_t index;
  VF_TRY(select(call, &value, &index, x, n));
  return TYPED(credit)(grad_self, n, &index, &grad, 1);
}

vf_status TYPED(vf_median_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x, int64_t n,
                                    ELEMENT grad) {
  return TYPED(credit_selected)(call, grad_self, x, n, grad, TYPED(vf_median));
}

vf_status TYPED(vf_nanmedian_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x,
                                       int64_t n, ELEMENT grad) {
  return TYPED(credit_selected)(call, grad_self, x, n, grad, TYPED(vf_nanmedian));
}

vf_status TYPED(vf_mode_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x, int64_t n,
                                  ELEMENT grad) {
  return TYPED(credit_selected)(call, grad_self, x, n, grad, TYPED(vf_mode));
}

vf_status TYPED(vf_kthvalue_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x,
                                      int64_t n, ELEMENT grad, int64_t k) {
  ELEMENT value;
  int64_t index;
  VF_TRY(TYPED(vf_kthvalue)(call, &value, &index, x, n, k));
  return TYPED(credit)(grad_self, n, &index, &grad, 1);
}

/* ---- Quantiles ---- */

/* The index of the element that a stable sort puts at `rank`. kthvalue gives the first of those
 * that equal it. */
static vf_status TYPED(find_rank)(vf_call *call, int64_t *index, const ELEMENT *x, int64_t n,
                                  int64_t rank) {
  ELEMENT value;
  VF_TRY(TYPED(vf_kthvalue)(call, &value, index, x, n, rank + 1));
  int64_t reached = 0;
  for (int64_t i = 0; i < n; i++) reached += sorts_before(x[i], value);
  while (reached < rank) {
    const ELEMENT next = x[++*index];
    reached += !sorts_before(next, value) && !sorts_before(value, next);
  }
  return VF_OK;
}

static vf_status TYPED(credit_quantile)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x,
                                        int64_t n, ELEMENT grad, vf_sorted_position at) {
  const ELEMENT shares[] = {(ELEMENT)(grad * (1 - at.fraction)), (ELEMENT)(grad * at.fraction)};
  const int count = at.fraction > 0 ? 2 : 1;
  int64_t chosen[2];
  for (int k = 0; k < count; k++) VF_TRY(TYPED(find_rank)(call, &chosen[k], x, n, at.rank + k));
  return TYPED(credit)(grad_self, n, chosen, shares, count);
}

static int64_t TYPED(count_non_nans)(const ELEMENT *x, int64_t n) {
  int64_t count = 0;
  for (int64_t i = 0; i < n; i++) count += !isnan(x[i]);
  return count;
}

/* As in PyTorch, a quantile that is NaN came from the last NaN. */
vf_status TYPED(vf_quantile_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x,
                                      int64_t n, ELEMENT grad, double q, int64_t interpolation) {
  const bool has_nan = TYPED(count_non_nans)(x, n) < n;
  return TYPED(credit_quantile)(call, grad_self, x, n, grad,
                                vf_locate_quantile(n, has_nan ? 1 : q, interpolation));
}

vf_status TYPED(vf_nanquantile_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x,
                                         int64_t n, ELEMENT grad, double q, int64_t interpolation) {
  const int64_t count = max64(TYPED(count_non_nans)(x, n), 1);
  return TYPED(credit_quantile)(call, grad_self, x, n, grad,
                                vf_locate_quantile(count, q, interpolation));
}

/* ---- Sorting ---- */

vf_status TYPED(vf_sort_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x, int64_t n,
                                  const ELEMENT *grad, bool descending) {
  int64_t *order = vf_scratch(call, (size_t)n * sizeof *order);
  if (!order) return VF_ERR_NOMEM;
  VF_TRY(TYPED(vf_argsort)(call, order, x, n, descending));
  return TYPED(credit)(grad_self, n, order, grad, n);
}

/* The op's values are not needed, so they go to grad_self, which has room for them. */
vf_status TYPED(vf_topk_backward)(vf_call *call, ELEMENT *grad_self, const ELEMENT *x, int64_t n,
                                  const ELEMENT *grad, int64_t grad_n, int64_t k, bool largest) {
  int64_t *chosen = vf_scratch(call, (size_t)k * sizeof *chosen);
  if (!chosen) return VF_ERR_NOMEM;
  VF_TRY(TYPED(vf_topk)(call, grad_self, chosen, x, n, k, largest));
  return TYPED(credit)(grad_self, n, chosen, grad, grad_n);
}

#undef DTYPE
#undef ELEMENT

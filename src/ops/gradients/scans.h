/* The lane kernels of the gradients of diff, and of the scans but cumsum. Like those ops' running
 * values, the arithmetic has the precision of float64 for both dtypes. */
#include "unbounded.h"

/* An element gets the gradient that arrives at its running product, times the product of the
 * elements before it. That needs no division, so zeros are no special case. */
VF_INLINE vf_status VF_FN(cumprod_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                            int64_t n, const vf_number *grad) {
  vf_unbounded *before = vf_scratch(call, (size_t)n * sizeof *before);
  if (!before) return VF_ERR_NOMEM;
  vf_unbounded product = vf_unbounded_of(1), arriving = vf_unbounded_of(0);
  for (int64_t i = 0; i < n; i++) {
    before[i] = product;
    product = vf_unbounded_weigh(product, vf_unbounded_of(x[i]));
  }
  for (int64_t i = n - 1; i >= 0; i--) {
    arriving = vf_unbounded_plus(arriving, grad[i]);
    grad_self[i] = (vf_number)vf_unbounded_value(vf_unbounded_weigh(arriving, before[i]));
    arriving = vf_unbounded_weigh(arriving, vf_unbounded_of(x[i]));
  }
  return VF_OK;
}

/* An element gets the sum of grad over the positions at which it is the running extreme. As in the
 * op, the last of equal elements wins, and NaN is the most extreme. */
VF_INLINE vf_status VF_FN(credit_leaders)(vf_number *grad_self, const vf_number *x, int64_t n,
                                          const vf_number *grad, bool largest) {
  vf_unbounded total = vf_unbounded_of(0);
  for (int64_t i = 0, leader = 0; i < n; i++) {
    if ((largest ? x[i] >= x[leader] : x[i] <= x[leader]) || isnan(x[i])) {
      leader = i;
      total = vf_unbounded_of(0);
    }
    grad_self[i] = 0;
    total = vf_unbounded_plus(total, grad[i]);
    grad_self[leader] = (vf_number)vf_unbounded_value(total);
  }
  return VF_OK;
}

VF_INLINE vf_status VF_FN(cummax_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                           int64_t n, const vf_number *grad) {
  return VF_FN(credit_leaders)(grad_self, x, n, grad, true);
}

VF_INLINE vf_status VF_FN(cummin_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                           int64_t n, const vf_number *grad) {
  return VF_FN(credit_leaders)(grad_self, x, n, grad, false);
}

/* The running sum of exponentials at i has two parts: element i, and all before it. A gradient that
 * arrives there is divided between them in proportion. The sum is kept relative to the largest
 * element so far, so that nothing overflows. An element of -inf has no share, and those of +inf
 * count as equal numbers. */
VF_INLINE vf_status VF_FN(logcumsumexp_backward)(vf_call *call, vf_number *grad_self,
                                                 const vf_number *x, int64_t n,
                                                 const vf_number *grad) {
  struct {
    vf_unbounded own, earlier;
  } *shares = vf_scratch(call, (size_t)n * sizeof *shares);
  if (!shares) return VF_ERR_NOMEM;
  double peak = -INFINITY;
  vf_unbounded sum = vf_unbounded_of(0), arriving = vf_unbounded_of(0);
  for (int64_t i = 0; i < n; i++) {
    const bool rises = x[i] > peak;
    const vf_unbounded ratio =
        x[i] == peak ? vf_unbounded_of(peak > -INFINITY) : vf_unbounded_exp(-fabs(x[i] - peak));
    const vf_unbounded own = rises ? vf_unbounded_of(1) : ratio;
    const vf_unbounded earlier = rises ? vf_unbounded_multiply(sum, ratio) : sum;
    if (rises) peak = x[i];
    sum = vf_unbounded_add(own, earlier);
    const vf_unbounded inverse = vf_unbounded_divide(vf_unbounded_of(1), sum);
    shares[i].own = vf_unbounded_weigh(own, inverse);
    shares[i].earlier = vf_unbounded_weigh(earlier, inverse);
  }
  for (int64_t i = n - 1; i >= 0; i--) {
    arriving = vf_unbounded_plus(arriving, grad[i]);
    grad_self[i] = (vf_number)vf_unbounded_value(vf_unbounded_weigh(arriving, shares[i].own));
    arriving = vf_unbounded_weigh(arriving, shares[i].earlier);
  }
  return VF_OK;
}

/* Each round pads grad with a zero at both ends and takes its negated differences, which makes it
 * one longer. */
VF_INLINE vf_status VF_FN(diff_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                         int64_t n, const vf_number *grad, int64_t grad_n,
                                         int64_t times) {
  double *values = vf_scratch(call, (size_t)n * sizeof *values);
  if (!values) return VF_ERR_NOMEM;
  for (int64_t i = 0; i < n; i++) values[i] = i < grad_n ? grad[i] : 0;
  for (int64_t length = grad_n; grad_n > 0 && length < n; length++) {
    for (int64_t i = length; i > 0; i--) values[i] = values[i - 1] - values[i];
    values[0] = -values[0];
  }
  for (int64_t i = 0; i < n; i++) grad_self[i] = (vf_number)values[i];
  return VF_OK;
}

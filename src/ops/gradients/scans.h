/* The lane kernels of the gradients of the scans and of diff. Like those ops' running values, the
 * arithmetic is float64 for both dtypes. */

VF_INLINE double *VF_FN(scratch)(vf_call *call, int64_t count) {
  return vf_scratch(call, (size_t)count * sizeof(double));
}

VF_INLINE vf_status VF_FN(cumsum_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                           int64_t n, const vf_number *grad) {
  double total = 0;
  for (int64_t i = n - 1; i >= 0; i--) grad_self[i] = (vf_number)(total += grad[i]);
  return VF_OK;
}

/* Before the first zero, an element can be divided out of the products that follow it. After it,
 * every product has another factor of 0. The zero itself needs the products without it. */
VF_INLINE vf_status VF_FN(cumprod_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                            int64_t n, const vf_number *grad) {
  double *before = VF_FN(scratch)(call, n + 1); /* the product of the first i elements */
  if (!before) return VF_ERR_NOMEM;
  int64_t zero = 0;
  for (before[0] = 1; zero < n && x[zero] != 0; zero++) before[zero + 1] = before[zero] * x[zero];

  double later = 0;
  for (int64_t i = zero - 1; i >= 0; i--) {
    grad_self[i] = (vf_number)(grad[i] * before[i] + later / x[i]);
    later += grad[i] * before[i + 1];
  }
  if (zero == n) return VF_OK;

  double product = before[zero], total = grad[zero] * product;
  for (int64_t i = zero + 1; i < n; i++) {
    product *= x[i];
    total += grad[i] * product;
    grad_self[i] = 0;
  }
  grad_self[zero] = (vf_number)total;
  return VF_OK;
}

/* An element gets the sum of grad for as long as it leads. As in the op, the last of equal elements
 * leads, and NaN is the most extreme. */
VF_INLINE vf_status VF_FN(credit_leaders)(vf_number *grad_self, const vf_number *x, int64_t n,
                                          const vf_number *grad, bool largest) {
  double total = 0;
  for (int64_t i = 0, leader = 0; i < n; i++) {
    if ((largest ? x[i] >= x[leader] : x[i] <= x[leader]) || isnan(x[i])) {
      leader = i;
      total = 0;
    }
    grad_self[i] = 0;
    grad_self[leader] = (vf_number)(total += grad[i]);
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
 * element so far, so that nothing overflows. Equal infinities count as equal numbers. */
VF_INLINE vf_status VF_FN(logcumsumexp_backward)(vf_call *call, vf_number *grad_self,
                                                 const vf_number *x, int64_t n,
                                                 const vf_number *grad) {
  double *own_share = VF_FN(scratch)(call, 2 * n);
  if (!own_share) return VF_ERR_NOMEM;
  double *earlier_share = own_share + n, peak = -INFINITY, sum = 0;
  for (int64_t i = 0; i < n; i++) {
    const bool rises = x[i] > peak;
    const double ratio = x[i] == peak ? 1 : exp(-fabs(x[i] - peak));
    const double own = rises ? 1 : ratio, earlier = rises ? sum * ratio : sum;
    if (rises) peak = x[i];
    sum = own + earlier;
    own_share[i] = own / sum;
    earlier_share[i] = earlier / sum;
  }
  double arriving = 0;
  for (int64_t i = n - 1; i >= 0; i--) {
    arriving += grad[i];
    grad_self[i] = (vf_number)(arriving * own_share[i]);
    arriving *= earlier_share[i];
  }
  return VF_OK;
}

/* Each round pads grad with a zero at both ends and takes its negated differences, which makes it
 * one longer. */
VF_INLINE vf_status VF_FN(diff_backward)(vf_call *call, vf_number *grad_self, const vf_number *x,
                                         int64_t n, const vf_number *grad, int64_t grad_n,
                                         int64_t times) {
  double *values = VF_FN(scratch)(call, n);
  if (!values) return VF_ERR_NOMEM;
  for (int64_t i = 0; i < n; i++) values[i] = i < grad_n ? grad[i] : 0;
  for (int64_t length = grad_n; grad_n > 0 && length < n; length++) {
    for (int64_t i = length; i > 0; i--) values[i] = values[i - 1] - values[i];
    values[0] = -values[0];
  }
  for (int64_t i = 0; i < n; i++) grad_self[i] = (vf_number)values[i];
  return VF_OK;
}

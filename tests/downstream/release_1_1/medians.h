VF_INLINE vf_status VF_FN(weighted_median)(vf_call *call, vf_number *result, const vf_number *x,
                                           int64_t n, const double *weight) {
  bool found = false;
  for (int64_t i = 0; i < n; i++) {
    double balance = 0;
    for (int64_t k = 0; k < n; k++) balance += x[k] <= x[i] ? weight[k] : -weight[k];
    if (balance >= 0 && (!found || x[i] < *result)) *result = x[i];
    found |= balance >= 0;
  }
  return found ? VF_OK : vf_fail(call, VF_ERR_ARGUMENT, "no element has half of the weight");
}

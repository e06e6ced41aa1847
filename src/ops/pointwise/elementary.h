/* exp, log, sqrt and tanh. */

VF_INLINE vf_vec VF_FN(exp)(vf_vec x, vf_context c) { return vf_vec_exp(x); }
VF_INLINE vf_vec VF_FN(log)(vf_vec x, vf_context c) { return vf_vec_log(x); }
VF_INLINE vf_vec VF_FN(sqrt)(vf_vec x, vf_context c) { return vf_vec_sqrt(x); }

/* For a = |x|, tanh a is an exact term less a small quotient, so one division serves both ranges:
 *   far from 0   1 - 2 e / (1 + e), where e = exp(-2 a)
 *   near 0       a - a p / (p + q), where p / q = a^2 / (3 + a^2 / (5 + ...)) is Lambert's fraction
 * It errs by at most 1.5 ulp: 1.26 over every float32 with FMA, and 1.31 in samples of the rest. */
VF_INLINE vf_vec VF_FN(tanh)(vf_vec x, vf_context c) {
  const int depth = sizeof(vf_number) == 4 ? 4 : 8;
  const vf_vec a = vf_vec_abs(x), square = a * a, e = vf_vec_exp(-2 * vf_vec_min(a, vf_vec_of(20)));
  vf_vec p = square, q = vf_vec_of(2 * depth + 1);
  VF_UNROLL
  for (int level = depth - 1; level > 0; level--) {
    const vf_vec below = p;
    p = square * q;
    q = q * (vf_number)(2 * level + 1) + below;
  }
  const vf_ivec near = a < vf_vec_of(0.75);
  const vf_vec quotient = vf_vec_select(near, a * p, 2 * e) / vf_vec_select(near, p + q, 1 + e);
  const vf_vec magnitude = vf_vec_select(near, a, vf_vec_of(1)) - quotient;
  return vf_vec_select(x > 0, magnitude, vf_vec_select(x < 0, -magnitude, x));
}

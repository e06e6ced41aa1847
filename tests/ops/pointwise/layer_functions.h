/* The kernels of layer.lua. */

#if VF_IS_FLOAT
#define PASS_ON(name) \
  VF_INLINE vf_vec VF_FN(name)(vf_vec x, vf_context c) { return vf_vec_##name(x); }
PASS_ON(sqrt)
PASS_ON(rsqrt)
PASS_ON(exp)
PASS_ON(exp_nonpositive)
PASS_ON(expm1)
PASS_ON(log)
PASS_ON(log1p)
PASS_ON(sin)
PASS_ON(cos)
PASS_ON(tanh)
PASS_ON(sigmoid)
PASS_ON(erf)
PASS_ON(floor)
PASS_ON(ceil)
PASS_ON(trunc)
PASS_ON(round)
PASS_ON(exp2)
PASS_ON(log2)
PASS_ON(erfc)
PASS_ON(tan)

VF_INLINE vf_vec VF_FN(pow)(vf_vec x, vf_vec y, vf_context c) { return vf_vec_pow(x, y); }
VF_INLINE vf_vec VF_FN(atan2)(vf_vec x, vf_vec y, vf_context c) { return vf_vec_atan2(x, y); }
VF_INLINE vf_ivec VF_FN(to_integer)(vf_vec x, vf_context c) { return vf_ivec_from_vec(x); }
#endif

VF_INLINE vf_vec VF_FN(sign)(vf_vec x, vf_context c) { return vf_vec_sign(x); }

VF_INLINE vf_ivec VF_FN(is_finite)(vf_vec x, vf_context c) {
  return vf_ivec_from_mask(vf_vec_is_finite(x));
}

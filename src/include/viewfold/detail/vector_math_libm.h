/* Part of vector_math.h: the elementary functions from the C library, one slot at a time. */

VF_INLINE vf_vec vf_vec_exp(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(exp), x); }
VF_INLINE vf_vec vf_vec_exp_nonpositive(vf_vec x) { return vf_vec_exp(x); }
VF_INLINE vf_vec vf_vec_expm1(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(expm1), x); }
VF_INLINE vf_vec vf_vec_erf(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(erf), x); }
VF_INLINE vf_vec vf_vec_erf_beside_one(vf_vec x) { return vf_vec_erf(x); }
VF_INLINE vf_vec vf_vec_log(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(log), x); }
VF_INLINE vf_vec vf_vec_log1p(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(log1p), x); }
VF_INLINE vf_vec vf_vec_sin(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(sin), x); }
VF_INLINE vf_vec vf_vec_cos(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(cos), x); }
VF_INLINE vf_vec vf_vec_tan(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(tan), x); }
VF_INLINE vf_vec vf_vec_exp2(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(exp2), x); }
VF_INLINE vf_vec vf_vec_log2(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(log2), x); }
VF_INLINE vf_vec vf_vec_erfc(vf_vec x) { return VF_VEC(each_slot)(VF_LIBM(erfc), x); }

VF_INLINE vf_vec vf_vec_atan2(vf_vec y, vf_vec x) {
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(y, i) = VF_LIBM(atan2)(VF_LANE(y, i), VF_LANE(x, i));
  return y;
}

/* The C library's tanh errs by 2 ulp, so this takes the widest. */
VF_INLINE vf_vec vf_vec_tanh(vf_vec x) {
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(x, i) = (vf_number)tanhl(VF_LANE(x, i));
  return x;
}

/* From 80 up the result is 1 in every type, and exp(-80) underflows in none. */
VF_INLINE vf_vec vf_vec_sigmoid(vf_vec x) {
  const vf_vec small = vf_vec_exp(-vf_vec_abs(vf_vec_min(vf_vec_of(80), x)));
  return vf_vec_select(x < 0, small, vf_vec_of(1)) / (1 + small);
}

/* Part of vector_math.h: signs, square roots, and calls of the C library. */

/* Gives the sign of `x` to a magnitude. */
VF_INLINE vf_vec VF_VEC(copy_sign)(vf_vec magnitude, vf_vec x) {
#if VF_WIDTH > 1
  return (vf_vec)((vf_uvec)vf_vec_abs(magnitude) | ((vf_uvec)x & (vf_uvec)vf_vec_of(-0.0)));
#else
  return VF_LIBM(copysign)(magnitude, x);
#endif
}

VF_INLINE vf_vec VF_VEC(each_slot)(vf_number (*function)(vf_number), vf_vec x) {
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(x, i) = function(VF_LANE(x, i));
  return x;
}

VF_INLINE vf_vec vf_vec_sqrt(vf_vec x) {
#ifdef VF_NATIVE
  return VF_NATIVE(sqrt, x);
#elif defined(__aarch64__) && VF_WIDTH > 1
  return VF_NEON(vsqrtq, x);
#else
  return VF_VEC(each_slot)(VF_LIBM(sqrt), x);
#endif
}

VF_INLINE vf_vec vf_vec_rsqrt(vf_vec x) { return 1 / vf_vec_sqrt(x); }

/* The gamma functions compute in double, one slot at a time. */
VF_OUT_OF_LINE vf_vec VF_VEC(each_double)(double (*function)(double), vf_vec x) {
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(x, i) = (vf_number)function((double)VF_LANE(x, i));
  return x;
}

VF_INLINE vf_vec vf_vec_lgamma(vf_vec x) { return VF_VEC(each_double)(vf_real_lgamma, x); }
VF_INLINE vf_vec vf_vec_digamma(vf_vec x) { return VF_VEC(each_double)(vf_real_digamma, x); }
VF_INLINE vf_vec vf_vec_trigamma(vf_vec x) { return VF_VEC(each_double)(vf_real_trigamma, x); }

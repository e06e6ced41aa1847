/* What generated code needs beyond <viewfold/vector.h>, for one instance. */

#if VF_IS_FLOAT || VF_NUMBER_IS(uint64)
typedef vf_number VF_WIDENED;
#else
typedef int64_t VF_WIDENED;
#endif

/* Where a maximum or a minimum starts. */
VF_INLINE vf_ivec vf_ivec_highest(void) {
  return vf_ivec_of(INT64_MAX >> (64 - 8 * VF_NUMBER_BYTES));
}
VF_INLINE vf_ivec vf_ivec_lowest(void) { return ~vf_ivec_highest(); }

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_highest(void) { return vf_vec_of(INFINITY); }
VF_INLINE vf_vec vf_vec_lowest(void) { return vf_vec_of(-INFINITY); }
#else
VF_INLINE vf_vec vf_vec_lowest(void) {
  return (vf_number)-1 < 1 ? (vf_vec)vf_ivec_lowest() : vf_vec_of(0);
}
VF_INLINE vf_vec vf_vec_highest(void) { return ~vf_vec_lowest(); }
#endif

#if VF_IS_FLOAT
VF_INLINE vf_vec vf_vec_nan(void) { return vf_vec_of(NAN); }
#else
VF_INLINE vf_vec vf_vec_nan(void) { return vf_vec_of(0); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return x; }
#endif

/* Keeps a product from being fused into an addition. A formula needs that where it uses the product
 * twice, since x - amax(x) must be exactly 0 at the largest x. */
VF_INLINE vf_vec vf_vec_rounded(vf_vec x) {
#if defined(__GNUC__) && !defined(__clang__) && VF_IS_FLOAT && VF_WIDTH > 1
#if defined(__x86_64__)
  __asm__("" : "+v"(x));
#elif defined(__aarch64__)
  __asm__("" : "+w"(x));
#else
  __asm__("" : "+m"(x));
#endif
#endif
  return x;
}

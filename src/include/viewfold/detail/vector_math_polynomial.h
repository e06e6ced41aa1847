/* Part of vector_math.h: evaluating polynomials without a needless underflow. */

/* x, or 0 if it is too small to matter beside 1. */
VF_INLINE vf_vec VF_VEC(unless_negligible)(vf_vec x) {
  const vf_vec negligible = vf_vec_of(VF_NUMBER_BYTES == 4 ? 0x1p-30 : 0x1p-60);
  x = vf_vec_select(vf_vec_abs(x) < negligible, vf_vec_of(0), x);
#if defined(__clang__) && defined(__x86_64__)
  /* clang would move a product with a constant ahead of the choice, where it underflows. */
  __asm__("" : "+v"(x));
#endif
  return x;
}

/* Prepares a factor of a product that will be added to something near 1. A product that is not
 * fused could underflow, so then a factor too small to matter becomes 0. */
VF_INLINE vf_vec VF_VEC(safe_factor)(vf_vec x) {
#if VF_FUSED
  return x;
#else
  return VF_VEC(unless_negligible)(x);
#endif
}

/* a * b, for a sum with something near 1. It does not underflow when `a` is tiny. */
VF_INLINE vf_vec VF_VEC(safe_product)(vf_vec a, vf_vec b) {
#if VF_FUSED
  return vf_vec_fma(a, b, vf_vec_of(0x1p-80));
#else
  return VF_VEC(safe_factor)(a) * b;
#endif
}

/* Horner's rule over terms[first], terms[first + step] and so on. */
VF_INLINE vf_vec VF_VEC(horner)(vf_vec x, const vf_number *terms, int count, int first, int step) {
  const int last = first + (count - 1 - first) / step * step;
  vf_vec sum = vf_vec_of(terms[last]);
  VF_UNROLL
  for (int i = last - step; i >= first; i -= step) sum = vf_vec_fma(sum, x, vf_vec_of(terms[i]));
  return sum;
}

/* The even and the odd powers are summed apart, which halves the chain of dependent steps. */
VF_INLINE vf_vec VF_VEC(polynomial)(vf_vec x, const vf_number *terms, int count) {
  const vf_vec square = VF_VEC(safe_product)(x, x);
  return vf_vec_fma(VF_VEC(horner)(square, terms, count, 1, 2), VF_VEC(safe_factor)(x),
                    VF_VEC(horner)(square, terms, count, 0, 2));
}

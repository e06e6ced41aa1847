/* The `instance` of test_operators.c for one VF_NUMBER and VF_ISA. Each function puts its arguments
 * in the last slot and ordinary numbers in the others, and returns the last slot. */
#include <viewfold/detail/begin_kernels.h>

#define LAST(vector) VF_LANE(vector, VF_WIDTH - 1)

static VF_TARGET int64_t VF_INSTANCE(on_integers)(operation which, int64_t first, int64_t second) {
  vf_ivec a = vf_ivec_of(7), b = vf_ivec_of(2);
  LAST(a) = (VF_VEC(int))first, LAST(b) = (VF_VEC(int))second;
  vf_ivec results[] = {INTEGER_OPERATIONS(vf_ivec, a, b)};
  return LAST(results[which]);
}

static VF_FORMULA_TARGET long double VF_INSTANCE(on_numbers)(operation which, long double first,
                                                             long double second) {
  vf_vec a = vf_vec_of(7), b = vf_vec_of(2);
  LAST(a) = (vf_number)first, LAST(b) = (vf_number)second;
  switch (which) {
  case TO_INTEGER: {
    vf_ivec integers = vf_vec_to_integer(a);
    return LAST(integers);
  }
  case IS_INF: a = vf_vec_from_ivec(vf_ivec_from_mask(vf_vec_is_inf(a))); break;
  case TRUNC: a = vf_vec_trunc(a); break;
#if VF_IS_FLOAT
  case FLOORDIV: a = vf_vec_floordiv(a, b); break;
  case MOD: a = vf_vec_mod(a, b); break;
  case LGAMMA: a = vf_vec_lgamma(a); break;
  case DIGAMMA: a = vf_vec_digamma(a); break;
  default: a = vf_vec_trigamma(a);
#else
  default: a = (vf_vec[]){INTEGER_OPERATIONS(vf_vec, a, b)}[which];
#endif
  }
  return LAST(a);
}

static const instance VF_INSTANCE(instance) = {VF_INSTANCE(on_integers), VF_INSTANCE(on_numbers),
                                               VF_NUMBER_BITS, (vf_number)-1 < 1};

#undef LAST
#include <viewfold/detail/end_kernels.h>

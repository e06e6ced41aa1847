/* What the header of a fold, a pointwise op or a lane kernel is written with. Generated code
 * includes this, and then that header once per dtype and instruction set, so the header has no
 * include guard.
 *
 * A vf_vec holds VF_WIDTH independent values. C's operators work on it, slot by slot, also between
 * a vector and a constant that a slot holds exactly, such as 2. A comparison gives a mask, a
 * vf_ivec: combine masks with & and |, negate one with `== 0`, and use it through vf_vec_select.
 * Some builds have a width of 1 and plain numbers for vectors, so assume nothing else about a mask.
 *
 * While the header defines VF_UNWRITTEN, as a skeleton does, its ops give VF_ERR_UNSUPPORTED. */
#ifndef VIEWFOLD_VECTOR_H
#define VIEWFOLD_VECTOR_H

#include <float.h>
#include <math.h>
#include <viewfold/detail/instance.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
#error "viewfold's kernels need IEEE arithmetic: compile this file with -fno-fast-math"
#endif

/* clang has no macro for its other unsafe flags, but refuses this pragma under any of them. */
#if defined(__clang__) && __clang_major__ >= 12
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(except, on, push) /* compile this file with -fno-fast-math */
#pragma float_control(pop)
#pragma clang diagnostic pop
#endif

/* Starts each function of the header, whose name is then VF_FN(name). */
#define VF_INLINE VF_ALWAYS_INLINE VF_TARGET
#define VF_FN(name) VF_OWN(VF_JOIN(header, name))

/* Both work in #if. */
#define VF_WIDTH (VF_ISA_BYTES > 0 ? VF_ISA_BYTES / VF_NUMBER_BYTES : 1)
#define VF_IS_FLOAT VF_NUMBER_IS_FLOAT

#define vf_number VF_VEC(number) /* one slot of a vf_vec */
#define vf_vec VF_VEC(vector)
#define vf_ivec VF_VEC(signed)   /* integers as wide as a vf_number */
#define vf_uvec VF_VEC(unsigned) /* the same, for arithmetic that wraps */

/* The struct of vectors that a fold's header defines. */
#define vf_state VF_FN(vec_state)

/* The last argument of every function. It has the op's parameters by name and, in a fold:
 *   n      the length of the lane
 *   seen   in step, how many elements this state has absorbed
 *   index  in an `indexed` fold, a vf_ivec of the elements' positions */
#define vf_context VF_OWN(vec_context)

/* One slot of a vector, to read or to assign. */
#define VF_LANE(vector, i) VF_JOIN(VF_SLOT_IF, VF_ISA_BYTES)(vector, i)

/* The same number in every slot. */
#define vf_vec_of(number) VF_VEC(of)((vf_number)(number))
#define vf_ivec_of(integer) VF_VEC(signed_of)((int64_t)(integer))

/* VF_WIDTH adjacent numbers, at any alignment, for the header of a lane kernel. */
#define vf_vec_load VF_VEC(load)   /* (const vf_number *) */
#define vf_vec_store VF_VEC(store) /* (vf_number *, x) */

#define vf_vec_from_ivec VF_VEC(from_signed) /* (integers) */
#define vf_ivec_from_mask VF_VEC(from_mask)  /* (mask): 1 or 0 */
#define vf_ivec_any VF_VEC(any)              /* (mask): a C bool, true if it holds in any slot */
#define vf_vec_select VF_VEC(select)         /* (mask, a, b): a where the mask holds, else b */
#define vf_ivec_select VF_VEC(signed_select) /* (mask, a, b) */
#define vf_vec_is_nan VF_VEC(is_nan)         /* (x): a mask */
#define vf_vec_is_finite VF_VEC(is_finite)   /* (x): a mask */
#define vf_vec_max VF_VEC(max)               /* (a, b): a > b ? a : b, so b if either is NaN */
#define vf_vec_min VF_VEC(min)               /* (a, b): a < b ? a : b */
#define vf_vec_maximum VF_VEC(maximum)       /* (a, b): the larger, or NaN if either is NaN */
#define vf_vec_minimum VF_VEC(minimum)       /* (a, b): the smaller, or NaN if either is NaN */
#define vf_vec_abs VF_VEC(abs)               /* (x) */
#define vf_vec_sign VF_VEC(sign)             /* (x): 1, -1, or 0 for a zero and for NaN */

/* The operators + - * for integers, which wrap. C's own leave an overflow undefined. */
#define vf_vec_add VF_VEC(add)
#define vf_vec_sub VF_VEC(sub)
#define vf_vec_mul VF_VEC(mul)
#define vf_vec_neg VF_VEC(neg)
#define vf_ivec_add VF_VEC(signed_add)
#define vf_ivec_sub VF_VEC(signed_sub)
#define vf_ivec_mul VF_VEC(signed_mul)
#define vf_ivec_neg VF_VEC(signed_neg)

/* (x, y): as C's pow. A power of integers wraps, and a negative one is 0 unless x is 1 or -1. */
#define vf_vec_pow VF_VEC(pow)

/* The rest are for floating-point dtypes, and take one vector. docs/kernels.md has their errors. */
#define vf_vec_sqrt VF_VEC(sqrt)
#define vf_vec_rsqrt VF_VEC(rsqrt) /* 1 / sqrt(x) */
#define vf_vec_exp VF_VEC(exp)
#define vf_vec_expm1 VF_VEC(expm1)
#define vf_vec_log VF_VEC(log)
#define vf_vec_log1p VF_VEC(log1p)
#define vf_vec_sin VF_VEC(sin)
#define vf_vec_cos VF_VEC(cos)
#define vf_vec_tanh VF_VEC(tanh)
#define vf_vec_sigmoid VF_VEC(sigmoid) /* 1 / (1 + exp(-x)) */
#define vf_vec_erf VF_VEC(erf)
#define vf_vec_floor VF_VEC(floor)
#define vf_vec_ceil VF_VEC(ceil)
#define vf_vec_trunc VF_VEC(trunc)
#define vf_vec_round VF_VEC(round) /* ties go to even, whatever the rounding mode */

/* Truncates and saturates, and NaN gives 0. */
#define vf_ivec_from_vec VF_VEC(to_signed)

/* A quicker exp for x <= 0. Its relative error is up to 2 + |x| epsilons, and its subnormal results
 * may be 0. */
#define vf_vec_exp_nonpositive VF_VEC(exp_nonpositive)

#endif

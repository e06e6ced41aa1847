/* The floating-point functions of <viewfold/vector.h>, for one number type and instruction set.
 * They are written out here because a call into a library would spill every state that a loop keeps
 * in registers. docs/kernels.md lists their errors.
 *
 * Each function keeps three rules:
 *   - A slot's result depends on that slot's arguments alone.
 *   - It is right in every rounding mode.
 *   - It raises the overflow or underflow flag only if its result is out of range or nearly so,
 *     because the engine answers those flags by computing again in a wider type.
 *
 * Polynomials list their constant term first. tools/fit_polynomials.py derives them. */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is pasted. */
#define VF_LIBM(name) _Generic((vf_number)0, float : name##f, double : name, long double : name##l)

#if VF_NUMBER_BYTES == 4
#define VF_MANTISSA 23
#define VF_BIAS 127
#else
#define VF_MANTISSA 52
#define VF_BIAS 1023
#endif

/* ln 2 = VF_LN2_HIGH + VF_LN2_LOW. The first has so few bits that its product with any exponent is
 * exact. */
#define VF_LN2 0.6931471805599453
#define VF_LN2_HIGH (VF_NUMBER_BYTES == 4 ? 0x1.62e4p-1 : 0x1.62e42feep-1)
#define VF_LN2_LOW (VF_NUMBER_BYTES == 4 ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33)

/* The algorithms need each step rounded to its type, which the x87 unit of 32-bit x86 does not do.
 * There, and where vectors are plain numbers, the C library does the work. */
#if VF_WIDTH > 1 && (FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16)
#define VF_OWN_MATH 1
#else
#define VF_OWN_MATH 0
#endif

/* Whether the instruction set has a fused multiply-add. */
#if VF_OWN_MATH && ((VF_X86 && VF_ISA_BYTES > 16) || defined(__aarch64__))
#define VF_FUSED 1
#else
#define VF_FUSED 0
#endif

/* These start a function that is not inlined, and one that is seldom called besides. */
#ifdef __GNUC__
#define VF_OUT_OF_LINE static __attribute__((noinline, unused)) VF_TARGET
#define VF_RARE __attribute__((cold)) VF_OUT_OF_LINE
#else
#define VF_OUT_OF_LINE static
#define VF_RARE static
#endif

#define VF_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define VF_HORNER(x, terms) VF_VEC(horner)(x, terms, VF_LENGTH(terms), 0, 1)
#define VF_POLYNOMIAL(x, terms) VF_VEC(polynomial)(x, terms, VF_LENGTH(terms))

#include <viewfold/detail/vector_math_basic.h>
#include <viewfold/detail/vector_math_rounding.h>
#if VF_OWN_MATH
#include <viewfold/detail/vector_math_polynomial.h>

#include <viewfold/detail/vector_math_exp.h>
#include <viewfold/detail/vector_math_log.h>
#include <viewfold/detail/vector_math_trig.h>
#else
#include <viewfold/detail/vector_math_libm.h>
#endif
#include <viewfold/detail/vector_math_pow.h>

#undef VF_LIBM
#undef VF_MANTISSA
#undef VF_BIAS
#undef VF_LN2
#undef VF_LN2_HIGH
#undef VF_LN2_LOW
#undef VF_OWN_MATH
#undef VF_FUSED
#undef VF_OUT_OF_LINE
#undef VF_RARE
#undef VF_LENGTH
#undef VF_HORNER
#undef VF_POLYNOMIAL

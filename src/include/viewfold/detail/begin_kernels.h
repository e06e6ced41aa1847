/* Opens the kernels of a module for one VF_NUMBER and VF_ISA, which "instance.h" explains. It has
 * no include guard. */
#include <viewfold/vector.h>

#define VF_ISA_BYTES VF_JOIN(VF_BYTES, VF_ISA)

#if VF_IS_FLOAT
#define VF_TARGET VF_JOIN(VF_TARGET, VF_ISA)
#define VF_FORMULA_TARGET VF_TARGET VF_AS_WRITTEN
#else
#define VF_TARGET VF_JOIN(VF_TARGET, VF_ISA) VF_WRAPS
#define VF_FORMULA_TARGET VF_TARGET
#endif

#if VF_WIDTH <= 1
#define VF_EACH_SLOT VF_SLOTS_1
#elif VF_WIDTH == 2
#define VF_EACH_SLOT VF_SLOTS_2
#elif VF_WIDTH == 4
#define VF_EACH_SLOT VF_SLOTS_4
#elif VF_WIDTH == 8
#define VF_EACH_SLOT VF_SLOTS_8
#elif VF_WIDTH == 16
#define VF_EACH_SLOT VF_SLOTS_16
#elif VF_WIDTH == 32
#define VF_EACH_SLOT VF_SLOTS_32
#else
#define VF_EACH_SLOT VF_SLOTS_64
#endif

#if VF_ISA_BYTES >= 0
#include <viewfold/detail/vector_ops.h>

#include <viewfold/detail/vector_access.h>
#include <viewfold/detail/vector_formula.h>
#include <viewfold/detail/vector_loops.h>
#if VF_IS_FLOAT
#include <viewfold/detail/vector_math.h>
#endif
#ifdef VF_HAS_NESTS
#include <viewfold/detail/vector_nests.h>

#include <viewfold/detail/vector_dots.h>
#endif
#endif

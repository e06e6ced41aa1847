/* Fits the functions of a handwritten header to the loops, which call them as they do a formula's.
 * It has no include guard, and forgets these macros afterwards:
 *   VF_OPERANDS(X), VF_RESULTS(X)  the two halves of VF_STREAMS(X)
 *   VF_POINTWISE                   the name of a pointwise op's function
 *   VF_RETURNS                     defined if that returns its one result
 *   VF_MAP, VF_SCAN                one is defined for a fold with results per element */

#undef VF_PART

/* The name of a function that the op's header has defined. */
#define VF_FROM_HEADER(name) VF_OF_PART(header, name)
#define VF_PARAMETER(i, kind) vf_##kind stream##i,
#define VF_RESULT_PARAMETER(i, kind) vf_##kind *stream##i,
#define VF_ARGUMENT(i, kind) stream##i,

#ifndef VF_POINTWISE
#define VF_PART fold
#define VF_PEEKS
#define VF_READS VF_OPERANDS
#define VF_GROUP VF_LARGEST_GROUP
typedef VF_FROM_HEADER(vec_state) vf_state;

VF_INLINE vf_state VF_FN(start)(vf_vec first, vf_context c) {
  vf_state state = {0};
  VF_FROM_HEADER(init)(&state, first, c);
  return state;
}

#ifdef VF_MAP
/* The finished state is what the pass keeps about a lane. */
#define VF_KEEPS_LANES
typedef vf_state vf_lane;

VF_INLINE void VF_FN(step)(vf_state *s, VF_OPERANDS(VF_PARAMETER) const vf_lane *lane,
                           vf_context c) {
#else
VF_INLINE void VF_FN(step)(vf_state *s, VF_OPERANDS(VF_PARAMETER) vf_context c) {
#endif
  VF_FROM_HEADER(step)(s, VF_OPERANDS(VF_ARGUMENT) c);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  VF_FROM_HEADER(merge)(s, other, c);
}
#endif

/* The results of each kind of op. The last kind is a reduction. */
#if defined(VF_SCAN)
#define VF_WRITES VF_RESULTS
VF_INLINE void VF_FN(emit)(VF_RESULTS(VF_RESULT_PARAMETER) const vf_state *s, vf_context c) {
  VF_FROM_HEADER(finish)(VF_RESULTS(VF_ARGUMENT) s, c);
}

#elif defined(VF_MAP)
VF_INLINE void VF_FN(finish)(vf_lane *lane, const vf_state *s, vf_context c) { *lane = *s; }
#include <viewfold/detail/pass.h>
#define VF_PASSES(X) X(fold)

#define VF_PART elements
#define VF_READS VF_OPERANDS
#define VF_WRITES VF_RESULTS
#define VF_GROUP 2
/* clang-format off */
VF_INLINE void VF_FN(emit)(VF_RESULTS(VF_RESULT_PARAMETER) VF_OPERANDS(VF_PARAMETER)
                           const vf_lane *lane, vf_context c) {
  /* clang-format on */
  VF_FROM_HEADER(finish)(VF_RESULTS(VF_ARGUMENT) lane, VF_OPERANDS(VF_ARGUMENT) c);
}

#elif defined(VF_POINTWISE)
#define VF_PART elements
#define VF_READS VF_OPERANDS
#define VF_WRITES VF_RESULTS
#define VF_GROUP 2
VF_INLINE void VF_FN(emit)(VF_RESULTS(VF_RESULT_PARAMETER) VF_OPERANDS(VF_PARAMETER) vf_context c) {
#ifdef VF_RETURNS
#define VF_ASSIGN(i, kind) *stream##i =
  VF_RESULTS(VF_ASSIGN) VF_FROM_HEADER(VF_POINTWISE)(VF_OPERANDS(VF_ARGUMENT) c);
#undef VF_ASSIGN
#else
  VF_FROM_HEADER(VF_POINTWISE)(VF_RESULTS(VF_ARGUMENT) VF_OPERANDS(VF_ARGUMENT) c);
#endif
}

#else
#define VF_LANE_WRITES VF_RESULTS
VF_INLINE void VF_FN(finish)(VF_RESULTS(VF_RESULT_PARAMETER) const vf_state *s, vf_context c) {
  VF_FROM_HEADER(finish)(VF_RESULTS(VF_ARGUMENT) s, c);
}
#include <viewfold/detail/pass.h>
#define VF_PASSES(X) X(fold)
#endif

#define VF_STREAMS(X) VF_OPERANDS(X) VF_RESULTS(X)
#include <viewfold/detail/end_op.h>

#undef VF_FROM_HEADER
#undef VF_PARAMETER
#undef VF_RESULT_PARAMETER
#undef VF_ARGUMENT
#undef VF_OPERANDS
#undef VF_RESULTS
#undef VF_POINTWISE
#undef VF_RETURNS
#undef VF_MAP

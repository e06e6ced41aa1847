/* One kernel for one instruction set: its vector layer, the handwritten header, and the loops that
 * the header is inlined into. It has no include guard. */

#if VF_WIDTH == 1
#define VF_EACH_LANE VF_LANES_1
#elif VF_WIDTH == 2
#define VF_EACH_LANE VF_LANES_2
#elif VF_WIDTH == 4
#define VF_EACH_LANE VF_LANES_4
#elif VF_WIDTH == 8
#define VF_EACH_LANE VF_LANES_8
#else
#define VF_EACH_LANE VF_LANES_16
#endif

#include <viewfold/detail/vector_ops.h>
#if VF_IS_FLOAT
#include <viewfold/detail/vector_math.h>
#endif

#define VF_DECLARE_PARAM(type, name, value) type name;
typedef struct {
  int64_t n, seen;
#if VF_INDEXED
  vf_ivec index;
#endif
  VF_PARAMS(VF_DECLARE_PARAM)
} vf_context;
#undef VF_DECLARE_PARAM

/* Every function takes the context, and few need it. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
#include VF_HEADER
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#include <viewfold/detail/block_access.h>
#ifdef VF_UNWRITTEN
#undef VF_UNWRITTEN
static const vf_loops VF_FN(loops) = {.width = 0}; /* which the engine refuses to run */
#elif VF_FORM == VF_FORM_POINTWISE
#include <viewfold/detail/pointwise_loops.h>
#else
#include <viewfold/detail/fold_loops.h>
#endif

#undef VF_EACH_LANE

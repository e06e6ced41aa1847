vfm_banner(NAME.c.m4)
vfm_c_comment(<|This file needs vfm_module(name).h, vfm_module(name)_kernels.h and libm. First comes viewfold's engine, of which the compiler keeps what the module uses, then what joins that to the caller, and last the module's own ops and views.|>)

/* The engine calls each kind of function with the same arguments, needed or not, and a module calls
 * only some of its functions. A formula may test x ~= x, which is pointless only
 * in its kernels of integers. The last two are on in many projects, and are matters of style. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#endif
vfm_quiet_masks

/* What this module's ops need of the engine. */
#define VF_WITH_VECTOR_KERNELS vfm_if(vfm_alone(has_vectors), 1, 0)
#define VF_WITH_LANE_KERNELS vfm_if(vfm_alone(has_lanes), 1, 0)
#define VF_WITH_TENSOR_KERNELS 0
#define VF_WITH_NESTS vfm_if(vfm_alone(has_nests), 1, 0)
#define VF_WITH_GRADIENTS vfm_if(vfm_alone(has_gradients), 1, 0)
#define VF_WITH_KEPT_VALUES vfm_if(vfm_alone(has_kept_values), 1, 0)
#define VF_WITH_SETTLING vfm_if(vfm_alone(has_settling), 1, 0)
#define VF_WITH_WATCHED_RANGE vfm_if(vfm_alone(watches_range), 1, 0)
#define VF_WITH_SEVERAL_RESULTS vfm_if(vfm_alone(has_several_results), 1, 0)
#define VF_WITH_INTEGER_CHECKS vfm_if(vfm_alone(reads_integers), 1, 0)
#define VF_WITH_PLAIN_NUMBERS 0
#define VF_WITH_SMALL_CALLS 0
#define VF_WITH_VIEW_SLOTS 0
#define VF_WITH_RETRIES 1
#define VF_MOST_TENSORS vfm_alone(most_tensors)

/* The loops that move and convert elements wait for memory, so a few copies of them will do. */
#define VF_DETAIL_PICKS_AVX512 0
#define VF_WIDE_TRANSPOSES 0
#define VF_TUNED_DTYPES (vfm_each(tuned, vfm_alone(dtypes), <|1U << vfm_tuned(enumerator)|>, <| | |>))

/* The library's functions are static here. As in the library, those that its files share are not
 * inlined: their large frames would add up. */
#define VF_STANDALONE
#define VF_API static
#define VF_INTERNAL static VF_NOINLINE

#include "vfm_module(name)_kernels.h"

#pragma viewfold join core core/axes core/strided core/tensor engine engine/vector engine/nests views

#undef VF_DETAIL_PICKS_AVX512
#define VF_DETAIL_PICKS_AVX512 1
vfm_if(vfm_alone(has_stock_views), <|
#pragma viewfold join ops/views
|>)vfm_if(vfm_alone(has_stock_lanes), <|
#pragma viewfold join ops/ordering
#include <ops/gradients/ordering.c>
|>)
#include "vfm_module(name).h"
vfm_if(vfm_alone(adapter), <|
#define VF_OWN_TENSOR vfm_alone(tensor)
|>)
#pragma viewfold join standalone

vfm_compile_sections

vfm_each(op, vfm_module(ops), <|
/* ==== vfm_op(name) ==== */

vfm_if(vfm_op(is_view), <|vfm_view_plan

vfm_view_entry

vfm_view_wrappers|>, <|vfm_op_plan

vfm_op_entry

vfm_op_wrappers|>)
|>)

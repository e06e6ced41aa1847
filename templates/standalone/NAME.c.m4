vfm_banner(NAME.c.m4)
vfm_c_comment(<|This file needs vfm_module(name).h, vfm_module(name)_kernels.h and libm. First comes as much of viewfold's engine as the module uses, then what joins that to the caller, and last the module's own ops and views.|>)
#include "vfm_module(name)_kernels.h"

/* The engine calls each kind of function with the same arguments, needed or not, and which of its
 * functions are called depends on the processor. A formula may test x ~= x, which is pointless only
 * in its kernels of integers. The last two are on in many projects, and are matters of style. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#endif

/* No op of this module gets to these. */
#define vf_recall_number(...) VF_NONE
#define vf_run_whole(...) VF_ERR_UNSUPPORTED
vfm_if(vfm_alone(has_lanes), <||>, <|#define vf_run_lanes(...) VF_ERR_UNSUPPORTED
|>)vfm_if(vfm_alone(has_vectors), <||>, <|#define vf_run_vectors(...) true
|>)vfm_if(vfm_alone(has_gradients), <||>, <|#define vf_run_summed(...) VF_ERR_UNSUPPORTED
#define vf_summed_results(...) 0U
#define vf_accumulate(...) (void)0
|>)vfm_if(vfm_alone(reads_integers), <||>, <|#define vf_check_integers(chosen, plan) (*(chosen) = (plan)->kernel, VF_OK)
|>)vfm_if(vfm_alone(has_several_results), <||>, <|#define vf_overlaps_other(...) VF_OK
|>)
/* The loops that move and convert elements wait for memory, so a few copies of them will do. */
#define VF_DETAIL_PICKS_AVX512 0
#define VF_WIDE_TRANSPOSES 0
#define VF_TUNED_DTYPES (vfm_each(tuned, vfm_alone(dtypes), <|1U << vfm_tuned(enumerator)|>, <| | |>))

#define VF_HOST (vf_current_call()->host)

#include <math.h>

#pragma viewfold link core engine views
vfm_if(vfm_alone(has_stock), <|
#undef VF_DETAIL_PICKS_AVX512
#define VF_DETAIL_PICKS_AVX512 1

#pragma viewfold link ops
|>)
#include "vfm_module(name).h"
vfm_if(vfm_alone(adapter), <|
#define VF_OWN_TENSOR vfm_alone(tensor)
|>)
#pragma viewfold link standalone

vfm_compile_sections

vfm_each(op, vfm_module(ops), <|
/* ==== vfm_op(name) ==== */

vfm_if(vfm_op(is_view), <|vfm_view_plan

vfm_view_entry

vfm_view_wrappers|>, <|vfm_op_plan

vfm_op_entry

vfm_op_wrappers|>)
|>)

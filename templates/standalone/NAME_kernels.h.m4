vfm_banner(NAME_kernels.h.m4)
#ifndef vfm_module(kernels_guard)
#define vfm_module(kernels_guard)
vfm_if(vfm_alone(exports), <|
vfm_c_comment(<|What handwritten kernels may call. vfm_module(name).c exports it under the module's names.|>)
vfm_each(export, vfm_alone(exports), <|#define vfm_export(name) vfm_export(symbol)
|>)|>)
#ifdef __cplusplus
extern "C" {
#endif

#include <viewfold/kernel.h>

vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(is_stock), <||>, <|
vfm_choice_enums<||>vfm_kernel_declarations|>)|>)

#ifdef __cplusplus
}
#endif

/* After any #line, gcc does not look at indentation. It would otherwise print a note that it cannot,
 * once it has read this file some hundred times. */
#line __LINE__
#endif
vfm_sections

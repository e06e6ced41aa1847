vfm_banner(NAME_kernels.h.m4)
#ifndef vfm_module(kernels_guard)
#define vfm_module(kernels_guard)

/* There is no library to hold the copy that a call needs when it is not inlined. */
#define VF_API_INLINE static inline

#include <viewfold/engine.h>
vfm_if(vfm_alone(exports), <|
#define VF_EXPORTS vfm_alone(exports)
#include <standalone/exports.h>
|>)
VF_BEGIN_DECLS

vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(is_stock), <||>, <|
vfm_choice_enums<||>vfm_kernel_declarations|>)|>)

VF_END_DECLS

/* After any #line, gcc does not look at indentation. It would otherwise print a note that it cannot,
 * once it has read some hundred thousand lines. */
#line __LINE__
#endif
vfm_sections

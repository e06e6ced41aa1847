vfm_banner(NAME_kernels.h.m4)
#ifndef vfm_module(kernels_guard)
#define vfm_module(kernels_guard)

#include <viewfold/kernel.h>

vfm_if(vfm_module(stock), <|#ifdef VF_STANDALONE /* which has no use for the library's wrappers */
vfm_each(op, vfm_module(ops), <|vfm_choice_enums|>)#else
#include "vfm_module(name).h"
#endif|>, <|#include "vfm_module(name).h"|>)

VF_BEGIN_DECLS

vfm_each(op, vfm_module(ops), <|
vfm_kernel_declarations|>)

VF_END_DECLS

#endif
vfm_if(vfm_module(stock), <|vfm_stock_files|>, <|vfm_sections|>)

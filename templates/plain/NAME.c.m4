m4_divert(1)m4_dnl
vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(plain, kernels), <|vfm_kernel_definitions|>, <|vfm_view_or_op(<|vfm_view_definitions|>, <|vfm_wrapper_definition|>)|>)
|>)
vfm_if(vfm_plain(views), <|vfm_chain_definitions|>)
m4_divert(0)m4_dnl
vfm_banner(NAME.c.m4)
#include "vfm_module(name).h"

#include <math.h>
vfm_if(vfm_plain(views), <|#include <stdarg.h>
#include <stdio.h>
|>)#include <string.h>

vfm_if(vfm_plain(has_kernels), <|vfm_compiler_settings|>)

vfm_used_helpers

m4_undivert(1)

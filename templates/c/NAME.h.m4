vfm_banner(NAME.h.m4)
vfm_if(vfm_module(system_header), <|/* This file has the name of one of the system's headers, and must not hide that. */
#ifdef __has_include_next
#pragma GCC system_header
#if __has_include_next(<<||>vfm_module(name).h>)
#include_next <<||>vfm_module(name).h>
#endif
#endif

|>)m4_dnl
#ifndef vfm_module(guard)
#define vfm_module(guard)

#include <viewfold/vfm_if(vfm_module(stock), core, viewfold).h>

VF_BEGIN_DECLS

vfm_each(op, vfm_module(ops), <|
vfm_c_comment(<|vfm_op(signature)

vfm_op(doc)|>)
VF_API vfm_wrapper_signature;
vfm_if(vfm_op(is_view), <||>, <|VF_API vfm_out_signature;
|>)vfm_if(vfm_op(inplace), <|VF_API vfm_inplace_signature;
|>)|>)

/* The table of all the above, for calls by name. */
VF_API extern const vf_module vfm_module(symbol);

/* ---- For kernels and back ends ---- */

struct vf_buffer;

vfm_each(op, vfm_module(ops), <|
vfm_choice_enums<||>vfm_native_type
vfm_setter
|>)

VF_END_DECLS

#endif

vfm_banner(NAME.h.m4)
#ifndef vfm_plain(guard)
#define vfm_plain(guard)

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

vfm_statuses

vfm_if(vfm_plain(has_wrappers), <|vfm_geometry_types|>)

#ifdef __cplusplus
extern "C" {
#endif

vfm_if(vfm_plain(views), <|vfm_closure_declarations|>)

vfm_if(vfm_plain(has_kernels), <|/* A kernel's tensors are row-major, and any strides count elements. A result must not overlap any
 * other tensor, except where a comment says so. */
|>)
vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(plain, kernels), <|vfm_kernel_prototypes|>, <|vfm_view_or_op(<|vfm_view_prototypes|>, <|vfm_wrapper_prototypes|>)|>)
|>)

#ifdef __cplusplus
}
#endif

#endif

vfm_banner(NAME.h.m4)
#ifndef vfm_plain(guard)
#define vfm_plain(guard)

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call returns one of these. After an error, it has written nothing. */
#ifndef vfm_status(STATUSES)
#define vfm_status(STATUSES)
enum {
  vfm_status(OK) = 0,
  vfm_status(ERR_AXIS) = 1,         /* a dim is out of range, or is given twice */
  vfm_status(ERR_INDEX) = 2,        /* a position is outside its axis */
  vfm_status(ERR_SHAPE) = 3,        /* the lengths do not suit the op */
  vfm_status(ERR_DTYPE) = 4,        /* a dtype does not suit it, or cannot hold a value */
  vfm_status(ERR_OVERLAP) = 8,      /* a write through a view would reach an element twice */
  vfm_status(ERR_ARGUMENT) = 10,    /* a parameter is out of range */
  vfm_status(ERR_UNSUPPORTED) = 11  /* a view needs a copy, or an op is unconfirmed */
};
#endif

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

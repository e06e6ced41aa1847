vfm_banner(NAME.h.m4)
#ifndef vfm_alone(guard)
#define vfm_alone(guard)

#ifndef vfm_alone(upper)_SHARED_TYPES
#define vfm_alone(upper)_SHARED_TYPES
#include <standalone/interface.h>
#endif
vfm_if(vfm_alone(adapter), <|
vfm_c_comment(<|This defines vfm_alone(tensor), and two functions that give false for what they cannot describe:
  bool vfm_public(tensor_from_own)(vfm_public(tensor) *to, const vfm_alone(tensor) *from)
  bool vfm_public(tensor_to_own)(vfm_alone(tensor) *to, const vfm_public(tensor) *from)|>)
#include "vfm_alone(adapter)"
|>)
#ifdef __cplusplus
extern "C" {
#endif

/* An op writes into the results that it is given. Its function that ends in _shape describes them
 * instead, as row-major tensors without memory.
 *
 * A view describes a part of its input. Its closure holds the same arguments: _replay gives that
 * view of any base, and _inverse a copy of the base in which the view's elements are `values`. */

vfm_each(op, vfm_module(ops), <|
vfm_c_comment(<|vfm_op(signature)

vfm_op(doc)|>)
vfm_if(vfm_op(is_view), <|vfm_view_declarations|>, <|vfm_run_signature;
vfm_shapes_signature;|>)
|>)

#ifdef __cplusplus
}
#endif

#endif

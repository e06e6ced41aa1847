vfm_banner(NAME.h.m4)
#ifndef vfm_alone(guard)
#define vfm_alone(guard)

#include <standalone/interface.h>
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
vfm_if(vfm_op(is_view), <|vfm_view_declarations|>, <|vfm_signature(wrapper, <|vfm_op_parameters|>);
vfm_signature(shape, <|vfm_op_parameters|>);|>)
|>)

#ifdef __cplusplus
}
#endif

#endif

<|
An op's section among the vector kernels. <viewfold/detail/instance.h> explains its macros.

vfm_compile(ISA)           compiles all the sections for one instruction set
vfm_flag(CONDITION, NAME)  defines the C macro NAME, if the condition holds
|>
m4_define(<|vfm_compile|>, <|#define VF_ISA $1
#include "vfm_module(name)_kernels.h"
|>)

m4_define(<|vfm_flag|>, <|vfm_if(<|$1|>, <|#define $2
|>)|>)

<|
What goes around a handwritten header, here and in the text for devices.

vfm_with_defines(TEXT)  TEXT, with the op's defines in force
|>
m4_define(<|vfm_with_defines|>,
<|vfm_each(define, vfm_op(defines), <|#define vfm_define(name) vfm_define(value)
|>)$1<||>vfm_each(define, vfm_op(defines), <|#undef vfm_define(name)
|>)|>)

m4_define(<|vfm_handwritten_streams|>,
<|#define VF_OPERANDS(X)vfm_each(operand, vfm_op(operands), <| X(vfm_operand(index), vec)|>)
#define VF_RESULTS(X)vfm_each(result, vfm_op(results), <| X(vfm_result(stream), vfm_if(vfm_result(integers), ivec, vec))|>)
|>)

m4_define(<|vfm_pointwise_macros|>,
<|#define VF_POINTWISE vfm_op(id)
vfm_if(vfm_op(several_results), <||>, <|#define VF_RETURNS
|>)|>)

m4_define(<|vfm_argument_members|>,
<|vfm_each(param, vfm_op(kernel_params), <|  vfm_param(resolved, c)vfm_param(c_name);
|>)|>)

m4_define(<|vfm_included_header|>, <|vfm_with_defines(<|#include <<||>vfm_op(header)>
|>)|>)

m4_define(<|vfm_lane_section|>,
<|#include <viewfold/detail/begin_op.h>

vfm_included_header

vfm_lane_adapter(<|static VF_TARGET vf_status VF_FN(lane_adapter)|>, <|VF_FN(vfm_op(id))|>, vf_number)
#include <viewfold/detail/end_op.h>|>)

m4_define(<|vfm_handwritten_section|>,
<|vfm_handwritten_streams<||>m4_dnl
vfm_case(vfm_op(form), REDUCE, <||>, POINTWISE, <|vfm_pointwise_macros|>, <|#define VF_<||>vfm_op(form)
|>)vfm_flag(vfm_op(indexed), VF_INDEXED)vfm_flag(vfm_op(regroups), VF_REGROUPS)#include <viewfold/detail/begin_op.h>

typedef struct {
  int64_t n, seen;
vfm_if(vfm_op(indexed), <|  vf_ivec index;
|>)vfm_argument_members} vf_context;

VF_INLINE vf_context VF_OF_OP(context)(int64_t n, const vf_value *args) {
  return (vf_context){.n = n<||>vfm_each(param, vfm_op(kernel_params), <|, .vfm_param(c_name) = vfm_resolved|>)};
}

vfm_included_header<||>#include <viewfold/detail/handwritten.h>|>)

m4_define(<|vfm_section|>,
<|/* ---- vfm_op(name) ---- */

vfm_if(vfm_op(formula), <|vfm_formula_comment
|>)#if vfm_each(number, vfm_op(numbers), <|VF_NUMBER_IS(vfm_number(name))|>, <| || |>)
#define VF_OP vfm_op(id)_kernel
vfm_flag(vfm_op(is_wide), VF_WIDE)m4_dnl
vfm_if(vfm_op(formula), <|vfm_formula_section|>,
  <|vfm_case(vfm_op(kernel), lane, <|vfm_lane_section|>, <|vfm_handwritten_section|>)|>)
#endif
|>)

<|
The parts of an op's entry in the reference. All of them read vfm_op.

vfm_note(CONDITION, TEXT)  a sentence in a table's cell, if the condition holds
vfm_fact(CONDITION, TEXT)  the same as an item of a list
|>
m4_define(<|vfm_note|>, <|vfm_if(<|$1|>, <| $2|>)|>)
m4_define(<|vfm_fact|>, <|vfm_if(<|$1|>, <|- $2
|>)|>)

m4_define(<|vfm_param_notes|>,
<|vfm_case(vfm_param(role),
  axes, <|vfm_if(vfm_op(single_dim), <| One axis<||>vfm_if(vfm_op(self, brackets), <|, where each tensor has the entry in its brackets.|>, <|. None flattens the tensor.|>)|>,
    <| Any axes. None is all of them.|>)|>,
  keepdim, <| Keeps the reduced axes, with size 1.|>,
  dtype, <| What the input is converted to, and the result has.|>)m4_dnl
vfm_note(vfm_param(min), <|At least vfm_param(min, literal).|>)m4_dnl
vfm_note(vfm_param(max), <|At most vfm_param(max, literal).|>)m4_dnl
vfm_note(vfm_param(max_text),
  <|At most vfm_if(vfm_param(max_is_size), <|the size of the axis|>, <|vfm_markdown(vfm_param(max_text))|>).|>)m4_dnl
vfm_note(vfm_param(brackets), <|Has the axes `vfm_param(brackets)`.|>)m4_dnl
vfm_note(vfm_param(per_lane), <|One value per lane.|>)m4_dnl
vfm_note(vfm_param(own_length), <|Has a length of its own along the axis.|>)m4_dnl
vfm_note(vfm_param(absent), <|Acts as vfm_param(absent, literal) if it is left out.|>)m4_dnl
vfm_note(vfm_param(dtype), <|Converted to vfm_param(dtype).|>)m4_dnl
vfm_note(vfm_param(added_axes), <|Counts among the axes of the result.|>)m4_dnl
vfm_note(vfm_param(repeats), <|May name an axis twice.|>)m4_dnl
vfm_note(vfm_param(choices),
  <|One of vfm_each(choice, vfm_param(choices), <|"vfm_markdown(vfm_choice(text))"|>, <|, |>).|>)|>)

m4_define(<|vfm_param_table|>,
<|| parameter | type | default | notes |
|---|---|---|---|
vfm_each(param, vfm_op(params),
<|| `vfm_param(name)` | `vfm_param(type)vfm_if(vfm_param(optional), ?)` | m4_dnl
vfm_if(vfm_param(default), <|vfm_markdown(vfm_param(default_text))|>, required) |vfm_param_notes |
|>)|>)

<|
No line of a formula can close the fence, since a backquote can only stand in a comment.
|>
m4_define(<|vfm_formula_block|>,
<|vfm_if(vfm_op(derived), <|It is derived from the formula of `vfm_op(gradient_of)`:|>, <|Its formula:|>)

```text
vfm_each(source, vfm_op(formula_lines), <|vfm_source(text)
|>)```|>)

m4_define(<|vfm_axes_facts|>,
<|vfm_fact(vfm_op(self, brackets), <|vfm_if(vfm_op(single_dim), <|Brackets name the axis at `dim`. The other axes|>,
  <|Brackets name a tensor's last axes. The axes before them|>) vfm_if(vfm_op(is_view), <|stay as they are|>, <|are broadcast|>).|>)m4_dnl
vfm_each(axis, vfm_op(axes), <|- The axis `vfm_axis(name)` has the length vfm_markdown(vfm_axis(length)).
|>)|>)

m4_define(<|vfm_op_facts|>,
<|- Kernels: vfm_each(kernel, vfm_op(kernels), <|vfm_kernel(dtype)|>, <|, |>).
vfm_fact(vfm_op(refusal), <|Its description is unconfirmed, so every call is an error.|>)m4_dnl
vfm_axes_facts<||>m4_dnl
vfm_fact(vfm_op(self, dtype), <|`vfm_op(self, name)` is converted to vfm_op(self, dtype).|>)m4_dnl
vfm_fact(vfm_op(integers), <|Integers give int64, or uint64 from uint64, and wrap.|>)m4_dnl
vfm_fact(vfm_op(length), <|The result's length along the axis is vfm_markdown(vfm_op(length)).|>)m4_dnl
vfm_fact(vfm_if(vfm_op(allow_empty), <||>, 1), <|An empty axis is an error.|>)m4_dnl
vfm_fact(vfm_if(vfm_op(allow_bool), <||>, 1), <|Input that is all `bool` is an error.|>)m4_dnl
vfm_fact(vfm_op(extended_range), <|A step that overflows or underflows is computed again in a wider type.|>)m4_dnl
vfm_fact(vfm_op(inplace), <|It has an in-place form.|>)m4_dnl
vfm_fact(vfm_op(gradient_of), <|It is the backward op of `vfm_op(gradient_of)`.|>)m4_dnl
vfm_fact(vfm_op(backward), <|Its backward op is `vfm_op(backward)`.|>)m4_dnl
vfm_fact(vfm_op(backward_all), <|`vfm_op(backward_all)` takes a gradient for each float result.|>)m4_dnl
vfm_fact(vfm_op(stock_backward),
  <|Its backward op is [`vfm_op(stock_backward)`](gradients.md#vfm_op(stock_backward)).|>)m4_dnl
vfm_fact(vfm_op(stock_backward_all),
  <|[`vfm_op(stock_backward_all)`](gradients.md#vfm_op(stock_backward_all)) takes a gradient for each float result.|>)|>)

m4_define(<|vfm_view_facts|>,
<|- It is a view, which shares its input's elements<||>vfm_if(vfm_op(may_copy), <| where it can|>).
vfm_axes_facts<||>m4_dnl
vfm_fact(vfm_op(list), <|It returns a list, and each piece has a closure of its own.|>)m4_dnl
vfm_fact(vfm_op(relative_to_storage), <|It is relative to the storage, not to its input.|>)m4_dnl
vfm_fact(vfm_if(vfm_op(geometry), <||>, 1), <|Only a back end that provides it has it.|>)|>)

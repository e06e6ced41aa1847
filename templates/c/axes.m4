<|
The named axes of an op or a view: their table, and the steps of a plan that find their lengths.
All of them read vfm_op, and are empty if it has none.

vfm_axes(FIELD...)  reads those axes
|>
m4_define(<|vfm_axes|>, <|vfm_op(named_axes, $@)|>)
m4_define(<|vfm_if_axes|>, <|vfm_if(vfm_op(named_axes), <|$1|>)|>)

m4_define(<|vfm_brackets_entry|>,
<|        {.text = "vfm_tensor(text)", .rank = vfm_tensor(rank), .count = vfm_tensor(axis_count)m4_dnl
vfm_if(vfm_tensor(numbers), <|, .axes = {vfm_tensor(numbers)}, .entries = {vfm_tensor(entries)}|>)m4_dnl
vfm_if(vfm_tensor(like_result), <|, .like_result = true|>)}, /* vfm_tensor(name) */
|>)

m4_define(<|vfm_axes_table|>,
<|vfm_if_axes(<|static const vf_named_axes vfm_op(names, axes) = {
vfm_member(count, <|vfm_if(vfm_axes(names), <|vfm_axes(names, count)|>, 0)|>)
vfm_member_if(vfm_axes(names), names, <|{vfm_each(axis, vfm_axes(names), <|"vfm_axis(name)"|>, <|, |>)}|>)
vfm_member_if(vfm_axes(tensors), tensors, <|(const vf_brackets[]){
vfm_each(tensor, vfm_axes(tensors), <|vfm_brackets_entry|>)    }|>)
vfm_member_if(vfm_if(vfm_axes(tensors), <|vfm_op(single_dim)|>), at_dim, true)
};
|>)|>)

m4_define(<|vfm_length_rule|>,
<|vfm_if(vfm_step(amount), <|vfm_try(<|vf_check_range("vfm_step(amount, name)", vf_scalar_int(vfm_step(amount, c_name)), vf_scalar_int(0), VF_NONE)|>)|>)m4_dnl
vfm_try(<|vf_set_length(&vfm_plan->lengths, vfm_step(axis, number), vfm_integer(vfm_step(rule)), vfm_c_string(vfm_step(text)))|>, <|vfm_step(axis, name)|>)|>)

<|
vfm_find_lengths(START, ENTRY)  the calls that start, and that take the entry of vfm_step
|>
m4_define(<|vfm_find_lengths|>,
<|vfm_if_axes(<|vfm_try(<|$1(vfm_plan)|>)m4_dnl
vfm_each(step, vfm_axes(steps), <|vfm_if(vfm_step(rule), <|vfm_length_rule|>, <|vfm_try(<|$2|>, <|vfm_step(text)|>)|>)|>)m4_dnl
vfm_each(axis, vfm_axes(not_empty), <|vfm_try(<|vf_plan_refuse_empty_axis(vfm_plan, vfm_axis(number))|>, <|vfm_axis(name)|>)|>)|>)|>)

m4_define(<|vfm_exact_lengths|>,
<|vfm_if_axes(<|vfm_each(length, vfm_axes(exact_lengths),
  <|vfm_try(<|vf_plan_exact(vfm_plan, "vfm_length(text)", vfm_integer(vfm_length(value)))|>)|>)|>)|>)

m4_define(<|vfm_linear_position|>,
<|{.axis = vfm_spot(number), .start = vfm_integer(vfm_spot(start))m4_dnl
vfm_each(slope, vfm_spot(slopes), <|, .slopes[vfm_slope(number)] = vfm_integer(vfm_slope(value))|>)}|>)

m4_define(<|vfm_view_at|>,
<|vf_view_at(vfm_plan, vfm_if(vfm_axes(spots),
  <|(const vf_linear_position[]){vfm_each(spot, vfm_axes(spots), <|vfm_linear_position|>, <|, |>)}, vfm_axes(spots, count)|>,
  <|NULL, 0|>))|>)

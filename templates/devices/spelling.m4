<|
What the targets cuda and opencl share: how the loop IR is spelled for a device, where a vec is one
number. They have the helpers of the target plain. Each defines:

vfm_dialect          its name
vfm_restrict         its keyword for that
vfm_kernel_opening   what a kernel begins with
vfm_shared_memory    and for an array that a group shares
vfm_global           what a pointer to the device's memory begins with
vfm_form_NAME(CALL)  how it spells the call of a helper, if not as such
|>
m4_define(<|vfm_plain|>, <|vfm_module(for_devices, $@)|>)

m4_define(<|vfm_type|>,
<|vfm_case($1, int, int64_t, offset, int64_t, real, double, bool, bool, vec, <|vfm_number(c)|>, total, <|vfm_(sum)|>,
  <|vfm_plain(dtypes_by_name, $1, c)|>)|>)
m4_define(<|vfm_declared|>,
<|vfm_if($1(pointer), <|vfm_global<||>m4_ifelse($1(type), bool, uint8_t, <|vfm_type($1(type))|>) *|>, <|vfm_type($1(type)) |>)$1(name)|>)

m4_define(<|vfm_do_for|>,
<|vfm_case(vfm_statement(kind), unrolled, <|#pragma unroll
vfm_indent<||>for (int|>, <|for (vfm_if(vfm_statement(doubles), int, int64_t)|>) vfm_statement(name) = vfm_part(first); m4_dnl
vfm_statement(name) < vfm_part(bound); m4_dnl
vfm_statement(name)vfm_if(vfm_statement(step), <| += vfm_part(step)|>, <|vfm_if(vfm_statement(doubles), <| *= 2|>, ++)|>)) vfm_body|>)

m4_define(<|vfm_do_buffer|>,
<|vfm_if(vfm_statement(shared), <|vfm_shared_memory |>)vfm_declared(<|vfm_statement|>)[vfm_part(count)];|>)

m4_define(<|vfm_spell_name|>, <|m4_indir($1.text)|>)
m4_define(<|vfm_spell_broadcast|>, <|(vfm_number(c))vfm_a($1)|>)
vfm_operator(and, &&)
vfm_operator(or, ||)
m4_define(<|vfm_spell_not|>, <|!vfm_a($1)|>)
m4_define(<|vfm_spell_checked|>, <|vfm_a($1)|>)
m4_define(<|vfm_spell_pointing|>, <|(vfm_global<||>vfm_type(m4_indir($1.type)) *)vfm_a($1)|>)
m4_define(<|vfm_spell_kernel|>, <|"vfm_with(kernel, vfm_launch(kernels, m4_indir($1.number)), <|vfm_kernel_name|>)"|>)

<|
Both dialects have these functions for float and for double, under one name.

vfm_built_in(NAME, FUNCTION)
|>
m4_define(<|vfm_built_in|>, <|m4_define(<|vfm_built_in.$1|>, m4_ifelse($2, <||>, $1, $2))|>)
vfm_of_libm(<|vfm_built_in|>)
vfm_for_each(<|vfm_built_in|>, rsqrt, lgamma, atan2, pow, fma)
vfm_built_in(abs, fabs)
vfm_built_in(round, rint)
vfm_built_in(exp_nonpositive, exp)
vfm_built_in(erf_beside_one, erf)
vfm_built_in(is_nan, isnan)
vfm_built_in(is_inf, isinf)
vfm_built_in(is_finite, isfinite)

m4_define(<|vfm_function|>,
<|m4_ifelse($1, vec, <|vfm_if_float(<|m4_ifdef(<|vfm_built_in.$2|>, <|m4_indir(<|vfm_built_in.$2|>)|>, <|vfm_(one_$2)|>)|>, <|vfm_(one_$2)|>)|>,
  $1, real, <|m4_ifdef(<|vfm_built_in.$2|>, <|m4_indir(<|vfm_built_in.$2|>)|>, <|vfm_($1_$2)|>)|>, <|vfm_($1_$2)|>)|>)
m4_define(<|vfm_call|>,
<|vfm_function(m4_indir($1.of), $2)(vfm_a($1)vfm_if(m4_indir($1.b),<|, vfm_b($1)|>)vfm_if(m4_indir($1.c),<|, vfm_c($1)|>))|>)

m4_define(<|vfm_spell_runtime|>, <|vfm_spell_helper(m4_patsubst(m4_indir($1.text), <|[^A-Za-z0-9_]5f|>, _), $1)|>)
m4_define(<|vfm_spell_helper|>,
<|m4_ifdef(<|vfm_form_$1|>, <|vfm_form_$1($2)|>, <|vfm_($1)(vfm_values(m4_indir($2.arguments)))|>)|>)

<|
Elements. The pointer of a tensor that may be absent has the fields given and absent.
|>
m4_define(<|vfm_as_dtype|>, <|m4_ifdef($1.dtype, <|vfm_as_item(m4_indir($1.dtype), <|$2|>)|>, <|$3|>)|>)
m4_define(<|vfm_load|>, <|vfm_as_dtype($1, <|vfm_if(vfm_item(is_half), <|vfm_(of_<||>vfm_item(name))(vfm_element($1))|>, <|vfm_element($1)|>)|>, <|vfm_element($1)|>)|>)
m4_define(<|vfm_load_or|>,
<|m4_ifdef($2.given, <|(m4_indir($2.given) ? vfm_load($1) : vfm_value(m4_indir($2.absent)))|>, <|vfm_load($1)|>)|>)
m4_define(<|vfm_form_at|>, <|vfm_load_or($1, m4_indir($1.arguments, 1))|>)

m4_define(<|vfm_stored_bits|>,
<|vfm_if(vfm_item(is_half), <|vfm_(as_<||>vfm_item(name))((vfm_number(c))($1))|>,
  <|m4_ifelse(vfm_item(name), bool, <|($1) != 0|>, vfm_item(name), int64, <|$1|>, <|(vfm_item(c))($1)|>)|>)|>)
m4_define(<|vfm_stored_number|>,
<|m4_ifelse(vfm_item(is_float)vfm_number(is_float), 11, <|vfm_if(vfm_item(is_half), <|vfm_(as_<||>vfm_item(name))($1)|>, <|vfm_stored_bits(<|$1|>)|>)|>,
  vfm_number(is_float), 1, <|vfm_(to_<||>vfm_item(name))($1)|>, <|vfm_stored_bits(<|$1|>)|>)|>)
m4_define(<|vfm_form_put_one|>, <|vfm_element($1) = vfm_as_dtype($1, <|vfm_stored_number(<|vfm_argument($1, 3)|>)|>, <|vfm_argument($1, 3)|>)|>)
m4_define(<|vfm_form_put_int|>, <|vfm_element($1) = vfm_as_dtype($1, <|vfm_stored_bits(<|vfm_argument($1, 3)|>)|>, <|vfm_argument($1, 3)|>)|>)

m4_define(<|vfm_form_vec_of|>, <|(vfm_number(c))vfm_argument($1, 1)|>)
m4_define(<|vfm_form_vec_nan|>, <|vfm_if_float((vfm_number(c))NAN, (vfm_number(c))0)|>)
m4_define(<|vfm_form_vec_highest|>, <|(vfm_number(c))vfm_if_float(INFINITY, <|vfm_if(vfm_number(is_unsigned), -1, <|vfm_limit(MAX)|>)|>)|>)
m4_define(<|vfm_form_vec_lowest|>, <|(vfm_number(c))vfm_if_float(-INFINITY, <|vfm_if(vfm_number(is_unsigned), 0, <|vfm_limit(MIN)|>)|>)|>)
m4_define(<|vfm_form_first_integer|>, <|vfm_if_float(<|vfm_(to_int64)|>, (int64_t))(vfm_argument($1, 1))|>)
m4_define(<|vfm_form_lesser|>, <|min(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_form_no_terms|>, <|{0, 0}|>)

<|
vfm_on_device(BODY)  expands BODY, in which lengths need no checks: the plan has made those
|>
m4_define(<|vfm_between|>, <|vfm_argument($1, 1) $2 vfm_argument($1, 2)|>)
m4_define(<|vfm_form_sum_of_two|>, <|vfm_between($1, +)|>)
m4_define(<|vfm_form_difference|>, <|vfm_between($1, -)|>)
m4_define(<|vfm_form_product|>, <|vfm_between($1, *)|>)
m4_define(<|vfm_form_quotient|>, <|vfm_(int_floordiv)(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_form_remainder|>, <|vfm_(int_mod)(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_form_not_below_0|>, <|vfm_(at_least)(vfm_argument($1, 1), 0)|>)
m4_define(<|vfm_on_device|>,
<|m4_pushdef(<|vfm_form_integer_plus|>, m4_defn(<|vfm_form_sum_of_two|>))m4_dnl
m4_pushdef(<|vfm_form_integer_minus|>, m4_defn(<|vfm_form_difference|>))m4_dnl
m4_pushdef(<|vfm_form_integer_times|>, m4_defn(<|vfm_form_product|>))m4_dnl
m4_pushdef(<|vfm_form_integer_over|>, m4_defn(<|vfm_form_quotient|>))m4_dnl
m4_pushdef(<|vfm_form_integer_modulo|>, m4_defn(<|vfm_form_remainder|>))m4_dnl
m4_pushdef(<|vfm_form_length_of|>, m4_defn(<|vfm_form_not_below_0|>))m4_dnl
$1<||>m4_popdef(<|vfm_form_integer_plus|>, <|vfm_form_integer_minus|>, <|vfm_form_integer_times|>,
  <|vfm_form_integer_over|>, <|vfm_form_integer_modulo|>, <|vfm_form_length_of|>)|>)

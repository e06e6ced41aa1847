<|
The expressions of the loop IR.

vfm_value(EXPRESSION)          spells it in C, by the macro vfm_spell_OP for its field op. An operation
                               without such a macro is a function of that name
vfm_a(EXPRESSION)              spells its first argument; vfm_b and vfm_c spell the others
vfm_call(EXPRESSION, NAME)     a call of the function NAME for the kind of its last argument
vfm_values(LIST)               each of a list, with commas between them
|>
m4_define(<|vfm_value|>, <|vfm_spell(m4_indir($1.op),$1)<||>|>)
m4_define(<|vfm_spell|>, <|m4_ifdef(<|vfm_spell_$1|>,<|vfm_spell_$1($2)|>,<|vfm_call($2,$1)|>)|>)

m4_define(<|vfm_a|>, <|vfm_value(m4_indir($1.a))|>)
m4_define(<|vfm_b|>, <|vfm_value(m4_indir($1.b))|>)
m4_define(<|vfm_c|>, <|vfm_value(m4_indir($1.c))|>)
m4_define(<|vfm_call|>,
<|vf_<||>m4_indir($1.of)_$2(vfm_a($1)vfm_if(m4_indir($1.b),<|, vfm_b($1)|>)vfm_if(m4_indir($1.c),<|, vfm_c($1)|>))|>)
m4_define(<|vfm_values|>, <|m4_ifelse($1,,,<|vfm_values_from($1,1,m4_indir($1.count))|>)|>)
m4_define(<|vfm_values_from|>, <|vfm_value(m4_indir($1.$2))m4_ifelse($2,$3,,<|, vfm_values_from($1,m4_incr($2),$3)|>)|>)

<|
Variables, and functions that are not the language's.
|>
m4_define(<|vfm_spell_name|>, <|m4_indir($1.text)|>)
m4_define(<|vfm_spell_number|>, <|m4_indir($1.text)|>)
m4_define(<|vfm_spell_text|>, <|"m4_indir($1.text)"|>)
m4_define(<|vfm_spell_item|>, <|vfm_a($1)[vfm_b($1)]|>)
m4_define(<|vfm_spell_member|>, <|vfm_a($1).m4_indir($1.text)|>)
m4_define(<|vfm_spell_field|>, <|vfm_a($1)->m4_indir($1.text)|>)
m4_define(<|vfm_spell_address|>, <|&vfm_a($1)|>)
m4_define(<|vfm_spell_pointee|>, <|*vfm_a($1)|>)
m4_define(<|vfm_spell_size|>, <|sizeof vfm_a($1)|>)
m4_define(<|vfm_spell_zeros|>, <|{0}|>)
m4_define(<|vfm_spell_runtime|>, <|vf_<||>m4_indir($1.text)(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_spell_own|>, <|VF_OWN(m4_indir($1.text))(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_spell_header|>, <|VF_FN(m4_indir($1.text))(vfm_values(m4_indir($1.arguments)))|>)

<|
vfm_infix(EXPRESSION, TEXT)      TEXT, which has an operator of C. Devices redefine this
vfm_operator(OPERATION, SYMBOL)  defines vfm_spell_OPERATION. It splits the $1 of that macro with quotes,
                                 so that its own argument is not put there
|>
m4_define(<|vfm_infix|>, <|$2|>)
m4_define(<|vfm_binary|>, <|vfm_infix($1,<|vfm_a($1) $2 vfm_b($1)|>)|>)
m4_define(<|vfm_operator|>, <|m4_define(<|vfm_spell_$1|>, <|vfm_binary($|><|1,$2)|>)|>)

vfm_operator(add, +)
vfm_operator(sub, -)
vfm_operator(mul, *)
vfm_operator(square, *)
vfm_operator(div, /)
vfm_operator(rem, %)
vfm_operator(lt, <)
vfm_operator(le, <=)
vfm_operator(gt, >)
vfm_operator(ge, >=)
vfm_operator(eq, ==)
vfm_operator(ne, !=)
vfm_operator(and, &)
vfm_operator(or, |)
vfm_operator(both, &&)
vfm_operator(either, ||)

m4_define(<|vfm_spell_neg|>, <|vfm_infix($1,<|-vfm_a($1)|>)|>)
m4_define(<|vfm_spell_not|>, <|vfm_a($1) == 0|>)
m4_define(<|vfm_spell_wrapping|>, <|vfm_call($1,m4_indir($1.name))|>)
m4_define(<|vfm_spell_brackets|>, <|(vfm_a($1))|>)
m4_define(<|vfm_spell_where|>, <|vfm_call($1,select)|>)
m4_define(<|vfm_spell_branch|>, <|(vfm_a($1) ? vfm_b($1) : vfm_c($1))|>)
m4_define(<|vfm_spell_isnan|>, <|vfm_call($1,is_nan)|>)
m4_define(<|vfm_spell_isinf|>, <|vfm_call($1,is_inf)|>)
m4_define(<|vfm_spell_int|>, <|vfm_call($1,to_integer)|>)
m4_define(<|vfm_spell_isfinite|>, <|vfm_call($1,is_finite)|>)
m4_define(<|vfm_spell_decay|>, <|vfm_call($1,exp_nonpositive)|>)
m4_define(<|vfm_spell_quickerf|>, <|vfm_call($1,erf_beside_one)|>)
m4_define(<|vfm_spell_weighadd|>, <|vfm_call($1,weigh_add)|>)
m4_define(<|vfm_spell_ends|>, <|vfm_call($1,move_ends)|>)
m4_define(<|vfm_spell_count|>, <|vfm_case(m4_indir($1.of),bool,<|(int64_t)|>,vf_ivec_from_mask)(vfm_a($1))|>)
m4_define(<|vfm_spell_convert|>, <|vfm_case(m4_indir($1.of),int,<|(double)vfm_a($1)|>,<|vf_vec_from_ivec(vfm_a($1))|>)|>)
m4_define(<|vfm_spell_broadcast|>, <|vf_<||>m4_indir($1.of)_of(vfm_a($1))|>)

<|
A formula's kernel: a few short functions for each pass, and one for the results per element.

vfm_value(EXPRESSION)          spells it in C, by the macro vfm_spell_OP for its field op. An operation
                               without such a macro is the vector layer's function vf_vec_OP.
vfm_a(EXPRESSION)              spells its first argument; vfm_b and vfm_c spell the others
vfm_call(EXPRESSION, NAME)     a call of the function NAME for the kind of its last argument
|>
m4_define(<|vfm_value|>, <|vfm_spell(vfm_get($1,op),$1)<||>|>)
m4_define(<|vfm_spell|>, <|m4_ifdef(<|vfm_spell_$1|>,<|vfm_spell_$1($2)|>,<|vfm_call($2,$1)|>)|>)

m4_define(<|vfm_a|>, <|vfm_value(vfm_get($1,a))|>)
m4_define(<|vfm_b|>, <|vfm_value(vfm_get($1,b))|>)
m4_define(<|vfm_c|>, <|vfm_value(vfm_get($1,c))|>)
m4_define(<|vfm_call|>,
<|vf_<||>vfm_get($1,of)_$2(vfm_a($1)vfm_if(vfm_get($1,b),<|, vfm_b($1)|>)vfm_if(vfm_get($1,c),<|, vfm_c($1)|>))|>)

<|
vfm_of_kind(EXPRESSION, NAME)       the function NAME for its kind of vector
vfm_infix(EXPRESSION, TEXT)         TEXT, which has an operator of C. Devices have a function for it.
vfm_operator(OPERATION, SYMBOL)     defines vfm_spell_OPERATION. It splits each $1 of that macro with
                                    quotes, so that its own argument is not put there.
|>
m4_define(<|vfm_of_kind|>, <|vfm_case(vfm_get($1,kind),vec,vf_vec_$2,vf_ivec_$2)|>)
m4_define(<|vfm_infix|>, <|$2|>)
m4_define(<|vfm_binary|>, <|vfm_infix($1,<|vfm_a($1) $2 vfm_b($1)|>)|>)
m4_define(<|vfm_operator|>, <|m4_define(<|vfm_spell_$1|>, <|vfm_binary($|><|1,$2)|>)|>)

vfm_operator(add, +)
vfm_operator(sub, -)
vfm_operator(mul, *)
vfm_operator(square, *)
vfm_operator(div, /)
vfm_operator(lt, <)
vfm_operator(le, <=)
vfm_operator(gt, >)
vfm_operator(ge, >=)
vfm_operator(eq, ==)
vfm_operator(ne, !=)
vfm_operator(and, &)
vfm_operator(or, |)

m4_define(<|vfm_spell_neg|>, <|vfm_infix($1,<|-vfm_a($1)|>)|>)
m4_define(<|vfm_spell_not|>, <|vfm_a($1) == 0|>)
m4_define(<|vfm_spell_wrapping|>, <|vfm_call($1,vfm_get($1,name))|>)
m4_define(<|vfm_spell_brackets|>, <|(vfm_a($1))|>)
m4_define(<|vfm_spell_where|>, <|vfm_call($1,select)|>)
m4_define(<|vfm_spell_branch|>, <|(VF_LANE(vfm_a($1), 0) ? vfm_b($1) : vfm_c($1))|>)
m4_define(<|vfm_spell_isnan|>, <|vfm_call($1,is_nan)|>)
m4_define(<|vfm_spell_isfinite|>, <|vfm_call($1,is_finite)|>)
m4_define(<|vfm_spell_decay|>, <|vfm_call($1,exp_nonpositive)|>)
m4_define(<|vfm_spell_quickerf|>, <|vfm_call($1,erf_beside_one)|>)
m4_define(<|vfm_spell_weighadd|>, <|vfm_call($1,weigh_add)|>)
m4_define(<|vfm_spell_ends|>, <|vfm_call($1,move_ends)|>)
m4_define(<|vfm_spell_count|>, <|vfm_case(vfm_get($1,of),bool,<|(int64_t)|>,vf_ivec_from_mask)(vfm_a($1))|>)
m4_define(<|vfm_spell_convert|>, <|vfm_case(vfm_get($1,of),int,<|(double)vfm_a($1)|>,<|vf_vec_from_ivec(vfm_a($1))|>)|>)
m4_define(<|vfm_spell_broadcast|>, <|vfm_of_kind($1,of)(vfm_a($1))vfm_case(vfm_get($1,kind),mask,<| != 0|>)|>)

m4_define(<|vfm_spell_name|>, <|vfm_get($1,name)|>)
m4_define(<|vfm_spell_context|>, <|c.vfm_get($1,name)|>)
m4_define(<|vfm_spell_lane|>, <|lane->vfm_get($1,name)|>)
m4_define(<|vfm_spell_state|>, <|s->vfm_get($1,name)|>)
m4_define(<|vfm_spell_other|>, <|other->vfm_get($1,name)|>)
m4_define(<|vfm_spell_index|>, <|c.<||>index|>)
m4_define(<|vfm_spell_literal|>, <|vfm_of_kind($1,of)(vfm_get($1,literal))|>)
m4_define(<|vfm_spell_lowest|>, <|vfm_of_kind($1,lowest)()|>)
m4_define(<|vfm_spell_highest|>, <|vfm_of_kind($1,highest)()|>)
m4_define(<|vfm_spell_nan|>, <|vf_vec_nan()|>)
m4_define(<|vfm_spell_seen|>, <|vf_vec_of(c.<||>seen)|>)
m4_define(<|vfm_spell_optional|>, <|vf_real_or_nan(args[vfm_get($1,index)].scalar)|>)
m4_define(<|vfm_spell_param|>, <|args[vfm_get($1,index)].vfm_get($1,member)|>)

<|
The parts of a function, which read vfm_body.

vfm_assign(LIST, BEFORE)  a statement for each of a list; BEFORE goes before its name
vfm_members(LIST)         a member of a struct for each
vfm_lane(QUALIFIER)       the parameter for the values per lane, if any are kept
vfm_streams(NAME, LIST)   an X macro with the position and the kind of each tensor
|>
m4_define(<|vfm_statements|>,
<|vfm_each(item, vfm_body(statements), <|  const vfm_case(vfm_item(kind), real, double, int, int64_t, bool, bool, <|vf_<||>vfm_item(kind)|>) vfm_item(name) = vfm_value(vfm_item(value));
|>)|>)
m4_define(<|vfm_assign|>, <|vfm_each(item, $1, <|  $2<||>vfm_item(name) = vfm_value(vfm_item(value));
|>)|>)
m4_define(<|vfm_members|>, <|vfm_each(item, $1, <|  vf_<||>vfm_item(kind) vfm_item(name);
|>)|>)
m4_define(<|vfm_reads|>, <|vfm_each(item, vfm_body(reads), <|vf_<||>vfm_item(kind) vfm_item(name), |>)|>)
m4_define(<|vfm_writes|>, <|vfm_each(item, vfm_body(writes), <|vf_<||>vfm_item(kind) *vfm_item(name), |>)|>)
m4_define(<|vfm_lane|>, <|vfm_if(vfm_code(kept), <|$1<||>vf_lane *lane, |>)|>)
m4_define(<|vfm_streams|>, <|#define $1(X)vfm_each(item, $2, <| X(vfm_item(stream), vfm_item(kind))|>)
|>)

m4_define(<|vfm_fill_context|>, <|vfm_with(body, vfm_code(context), <|vfm_statements<||>vfm_assign(vfm_body(members), c.)|>)|>)

m4_define(<|vfm_absorbing|>,
<|typedef struct {
vfm_members(vfm_pass(step, fields))} vf_state;

vfm_with(body, vfm_pass(start), <|VF_INLINE vf_state VF_FN(start)(vf_context c) {
  return (vf_state){vfm_each(item, vfm_body(fields), <|vfm_value(vfm_item(value))|>, <|, |>)};
}|>)

vfm_with(body, vfm_pass(step), <|VF_INLINE void VF_FN(step)(vf_state *s, vfm_reads<||>vfm_lane(<|const |>)vf_context c) {
vfm_statements<||>vfm_assign(vfm_body(fields), s->)}|>)

vfm_with(body, vfm_pass(merge), <|VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
vfm_statements<||>vfm_assign(vfm_body(fields), s->)}|>)|>)

m4_define(<|vfm_one_pass|>,
<|#define VF_PART pass<||>vfm_pass(number)
vfm_if(vfm_pass(absorbs), <|vfm_streams(VF_READS, vfm_pass(step, reads))#define VF_GROUP vfm_pass(group)
|>)vfm_with(body, vfm_pass(finish), <|m4_dnl
vfm_if(vfm_body(reads), <|vfm_streams(VF_LANE_READS, vfm_body(reads))|>)m4_dnl
vfm_if(vfm_body(writes), <|vfm_streams(VF_LANE_WRITES, vfm_body(writes))|>)
vfm_if(vfm_pass(absorbs), <|vfm_absorbing|>)

VF_INLINE void VF_FN(finish)(vfm_writes<||>vfm_lane<||>vfm_if(vfm_pass(absorbs), <|const vf_state *s, |>)vfm_reads<||>vf_context c) {
vfm_statements<||>vfm_assign(vfm_body(kept), lane->)vfm_assign(vfm_body(writes), *)}|>)

#include <viewfold/detail/pass.h>
|>)

m4_define(<|vfm_emitting|>,
<|#define VF_PART elements
vfm_streams(VF_READS, vfm_body(reads))vfm_streams(VF_WRITES, vfm_body(writes))#define VF_GROUP vfm_body(group)

VF_INLINE void VF_FN(emit)(vfm_writes<||>vfm_reads<||>vfm_lane(<|const |>)vf_context c) {
vfm_statements<||>vfm_assign(vfm_body(writes), *)}|>)

m4_define(<|vfm_formula_comment|>,
<|vfm_c_comment(<|vfm_if(vfm_op(derived), <|The gradient of:
|>)vfm_each(source, vfm_op(formula_lines), <|vfm_source(text)|>, <|
|>)|>)|>)

m4_define(<|vfm_formula_section|>,
<|vfm_with(code, vfm_op(code), <|#define VF_FORMULA
vfm_streams(VF_STREAMS, vfm_code(streams))m4_dnl
vfm_if(vfm_code(passes), <|#define VF_PASSES(X)vfm_each(pass, vfm_code(passes), <| X(pass<||>vfm_pass(number))|>)
|>)vfm_flag(vfm_code(indexed), VF_INDEXED)vfm_flag(vfm_code(kept), VF_KEEPS_LANES)#include <viewfold/detail/begin_op.h>

typedef struct {
  int64_t seen;
vfm_if(vfm_code(indexed), <|  vf_ivec index;
|>)vfm_members(vfm_code(context, members))} vf_context;

VF_INLINE vf_context VF_OF_OP(context)(int64_t n, const vf_value *args) {
  vf_context c = {0};
vfm_fill_context<||>  return c;
}

vfm_if(vfm_code(kept), <|typedef struct {
vfm_members(vfm_code(kept))} vf_lane;|>)

vfm_each(pass, vfm_code(passes), <|vfm_one_pass
|>)
vfm_if(vfm_code(emit), <|vfm_with(body, vfm_code(emit), <|vfm_emitting|>)|>)

#include <viewfold/detail/end_op.h>|>)|>)

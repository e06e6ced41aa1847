<|
A parameter's default and its bounds, as initialisers in the table.

vfm_scalar(CONSTANT)  the initialiser of a vf_scalar
|>
m4_define(<|vfm_scalar|>,
<|vfm_case(vfm_get($1, kind),
  none, <|{.kind = VF_SCALAR_NONE}|>,
  float, <|{VF_SCALAR_FLOAT, .real = vfm_get($1, literal)}|>,
  bool, <|{VF_SCALAR_BOOL, .integer = vfm_get($1, literal)}|>,
  <|{VF_SCALAR_INT, .integer = vfm_get($1, literal)}|>)|>)

<|
vfm_list(TYPE, ITEM)  the initialiser of a default list; ITEM may read vfm_item
|>
m4_define(<|vfm_list|>,
<|vfm_if_none(<|{NULL, -1}|>,
  <|vfm_if(vfm_param(default, items),
    <|{(const $1[]){vfm_each(item, vfm_param(default, items), <|$2|>, <|, |>)}, vfm_param(default, count)}|>,
    <|{NULL, 0}|>)|>)|>)

<|
vfm_if_none(THEN, ELSE)  whether the default of vfm_param is None
vfm_default              that default, as the initialiser of a vf_value
|>
m4_define(<|vfm_if_none|>, <|vfm_case(vfm_param(default, kind), none, <|$1|>, <|$2|>)|>)

m4_define(<|vfm_default|>,
<|{.vfm_param(given, member) = vfm_case(vfm_param(given, member),
  scalar, <|vfm_scalar(vfm_param(default))|>,
  ints, <|vfm_list(int64_t, <|vfm_item(literal)|>)|>,
  floats, <|vfm_list(double, <|vfm_item(literal)|>)|>,
  axes, <|vfm_list(vf_axis, <|{.position = vfm_item(literal)}|>)|>,
  axis, <|vfm_if_none(<|{.kind = VF_AXIS_FLATTEN}|>, <|{.position = vfm_param(default, literal)}|>)|>,
  text, <|vfm_if_none(NULL, <|vfm_c_string(vfm_param(default, literal))|>)|>,
  dtype, <|vfm_if_none(VF_AUTO, <|vfm_param(default, literal)|>)|>,
  <|vfm_if_none(NULL, <|vfm_param(default, literal)|>)|>)}|>)

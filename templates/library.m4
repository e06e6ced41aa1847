m4_divert(-1)
m4_changequote(`<|', `|>')
m4_changecom()

<|
The macros that every template may rely on. Outside quotes, text here is expanded and thrown away,
so comments are quoted.

A value is text, a record or a list. Text is encoded while it is in m4, so it is safe anywhere and
needs no quotes. True is 1. False and an empty list are empty.

m4's time goes with the characters that it reads, so the busiest macros have no spaces to spare.

vfm_get(RECORD, FIELD, FIELD...)
  A field, or a field of a field. A list has the fields count, 1, 2 and so on.
|>
m4_define(<|vfm_get|>, <|m4_indir($1.$2,$3,$4,$5,$6)|>)

<|
The generator defines a field that holds a record or a list as vfm_within(RECORD, FIELD...).
|>
m4_define(<|vfm_within|>, <|m4_ifelse($2,,$1,<|m4_indir($1.$2,$3,$4,$5)|>)|>)

<|
vfm_fail(MESSAGE)
|>
m4_define(<|vfm_fail|>, <|m4_errprint(m4___file__:m4___line__<|: $1
|>)m4_m4exit(1)|>)

<|
vfm_if(VALUE, THEN, ELSE)
vfm_case(VALUE, WORD, THEN, WORD, THEN..., ELSE)
  The words are letters and digits. Both end in empty quotes, so that a word at the end of a branch
  cannot join the text after the call.
|>
m4_define(<|vfm_if|>, <|m4_ifelse(<|$1|>,,<|$3|>,<|$2|>)<||>|>)
m4_define(<|vfm_case|>,
<|m4_ifelse(<|$#|>, 1, <||>, <|$#|>, 2, <|$2|>, <|$1|>, <|$2|>, <|$3|>, <|$#|>, 3, <||>,
  <|vfm_case(<|$1|>, m4_shift(m4_shift(m4_shift($@))))|>)<||>|>)

<|
vfm_with(NAME, RECORD, BODY)
  Expands BODY, in which vfm_NAME(FIELD...) reads the record.
|>
m4_define(<|vfm_with|>,
<|m4_pushdef(<|vfm_$1|>, <|m4_indir($2.$|><|@)|>)$3<||>m4_popdef(<|vfm_$1|>)|>)

<|
vfm_each(NAME, LIST, BODY, SEPARATOR)
  The same for each record of a list.
|>
m4_define(<|vfm_each|>, <|m4_ifelse($2,,,<|vfm_each_from(1,$@)|>)<||>|>)
m4_define(<|vfm_each_from|>,
<|vfm_with(<|$2|>,m4_indir($3.$1),<|$4|>)m4_ifelse($1,m4_indir($3.count),,
<|$5<||>vfm_each_from(m4_incr($1),<|$2|>,$3,<|$4|>,<|$5|>)|>)|>)

<|
vfm_module(FIELD...)
  Reads the module, which is the model's root.
|>
m4_define(<|vfm_module|>, <|vfm_get(1, $@)|>)

<|
vfm_c_string(TEXT)   a C string literal
vfm_c_comment(TEXT)  a whole C comment
vfm_markdown(TEXT)   Markdown text on one line
  The generator does the escaping after m4 has run. They do not nest.
|>
m4_define(<|vfm_escape|>, <|$1:<||>$2<||>|>)
m4_define(<|vfm_c_string|>, <|vfm_escape(<|c_string|>, <|$1|>)|>)
m4_define(<|vfm_c_comment|>, <|vfm_escape(<|c_comment|>, <|$1|>)|>)
m4_define(<|vfm_markdown|>, <|vfm_escape(<|markdown|>, <|$1|>)|>)

vfm_each(op, vfm_module(ops), <|
## vfm_markdown(vfm_op(signature))

vfm_c_comment(vfm_op(doc)) vfm_c_string(vfm_op(symbols, wrapper)) vfm_case(vfm_op(kernel), fold, folds, view, views, <|computes|>)
vfm_wrapper_signature
vfm_if(vfm_op(is_view), <||>, <|vfm_out_signature
|>)vfm_if(vfm_op(inplace), <|vfm_inplace_signature
|>)vfm_each(param, vfm_op(params), <|vfm_param(name) is vfm_param(given, c)|>, <|; |>)
|>)
vfm_with(first, vfm_get(vfm_module(ops), 1), <|The first is vfm_first(name).|>)

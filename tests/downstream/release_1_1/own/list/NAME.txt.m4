vfm_each(op, vfm_module(ops),
<|vfm_if(vfm_op(gradient_of), , <|vfm_op(name), a vfm_op(kernel), takes vfm_each(param, vfm_op(params), <|vfm_param(name)|>, <|, |>).
vfm_c_comment(vfm_op(doc))
vfm_if(vfm_op(backward), <|Its gradient is vfm_op(backward).
|>)vfm_wrapper_signature;
|>)|>)

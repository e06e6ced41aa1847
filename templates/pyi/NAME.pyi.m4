vfm_stub_head(NAME.pyi.m4)

vfm_stubs(tensor)
vfm_if(vfm_module(stock), <|class _Methods:
vfm_each(function, vfm_module(stubs, tensor, functions), <|vfm_stub(<|    |>, self)|>)|>)

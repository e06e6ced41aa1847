vfm_with(header, vfm_module(header), <|vfm_header_skeleton|>)

vfm_banner(NAME_opencl.h.m4)
vfm_header(<||>, <|
/* vfm_module(name).cl has the kernels, and their parameters. */
|>)

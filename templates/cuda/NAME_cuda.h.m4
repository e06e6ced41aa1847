vfm_banner(NAME_cuda.h.m4)
vfm_header(<|vfm_launcher_signature;
|>, <|
/* NAME_cuda queues the launches of NAME_cuda_plan on a cudaStream_t. */
struct CUstream_st;
|>)

#define OP_COUNT vfm_module(ops, count)

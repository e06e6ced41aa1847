vfm_banner(NAME.c.m4)
#include <math.h>
#include <viewfold/backend.h>
#include <viewfold/engine.h>

#include "vfm_module(name)_kernels.h"

#if VF_ENGINE_VERSION != 1
#error "This file was generated for another release of viewfold. Generate it again."
#endif

/* The engine calls each kind of function with the same arguments, needed or not. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

vfm_each(op, vfm_module(ops), <|
/* ---- vfm_op(name) ---- */

vfm_kernels

vfm_native_caller

vfm_table_entry

vfm_wrappers

vfm_setter
|>)

/* ---- The module ---- */

const vf_module vfm_module(symbol) = {
    .name = vfm_c_string(vfm_module(name)),
    .prefix = "vfm_module(prefix)",
    .symbol = "vfm_module(symbol)",vfm_if(vfm_module(ops), <|
    .op_count = vfm_module(ops, count),
    .ops = (const vf_op *const[]){vfm_each(op, vfm_module(ops), <|&vfm_op(id)_op|>, <|, |>)},|>)
};

VF_REGISTER_MODULE(vfm_module(symbol))

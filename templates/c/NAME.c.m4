vfm_banner(NAME.c.m4)
#include <math.h>
#include <viewfold/backend.h>
#include <viewfold/engine.h>

#include "vfm_module(name)_kernels.h"

#if VF_ENGINE_VERSION != 3
#error "This file was generated for another release of viewfold. Generate it again."
#endif

vfm_quiet_warnings
vfm_each(op, vfm_module(ops), <|
/* ---- vfm_op(name) ---- */

static const vf_op vfm_op(id)_op;

vfm_if(vfm_op(is_view), <|vfm_view_plan

vfm_view_wrapper

vfm_closure|>, <|vfm_op_plan

vfm_op_wrappers|>)
|>)

vfm_if(vfm_module(stock), <||>, <|vfm_compile_sections|>)

/* ==== The tables, for calls by name, for names and dims, and for back ends ==== */

vfm_each(op, vfm_module(ops), <|
/* ---- vfm_op(name) ---- */

vfm_adapters

vfm_native_caller

vfm_graph_table

vfm_table_entry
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

vfm_if(vfm_module(has_device_code), <|vfm_if(vfm_module(stock), <||>,
<|/* ==== The kernels again, as text that a device compiles when an op first runs there ==== */

vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(device), <|vfm_device_code
|>)
|>)|>)|>)

/* What the lazy device's machine can compute. */
#ifndef LAZY_ARITHMETIC_H
#define LAZY_ARITHMETIC_H

#include "program.h"

bool machine_has(vf_function function);

/* The device converts as the library does. `to` is the dtype of an instruction. */
cell convert(const void *value, vf_dtype from, vf_dtype to);

/* Applies a function of one or two arguments, which are of `dtype`. */
cell apply(vf_function function, vf_dtype dtype, cell a, cell b);

/* What a reduction gives for no elements. */
cell identity_of(vf_function function, vf_dtype dtype);

#endif

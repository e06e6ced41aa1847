/* Elements as numbers that hold any dtype exactly, for references to compute with. */
#ifndef VF_TESTS_EXACT_H
#define VF_TESTS_EXACT_H

#include "support.h"

typedef long double number;

/* An integer in two's complement, for arithmetic that wraps. */
uint64_t bits_of(number integer);

/* The elements in row-major order, for the caller to free. */
number *numbers_of(const vf_tensor *tensor);

/* Floats are rounded, and integers wrap. */
vf_tensor *tensor_of_numbers(vf_dtype dtype, vf_ints sizes, const number *items);

/* The arithmetic may err by 16 of its epsilons at `scale`, and the result is then rounded once. */
bool is_acceptable(number actual, number expected, number scale, vf_dtype dtype);

/* Whether a stock op is of this kind, and no backward op: finite differences check those. */
bool needs_twin(const vf_module *module, int index, vf_op_kind kind);

#endif

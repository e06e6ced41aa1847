/* How generated code describes a fold or a pointwise op to the headers in this folder.
 *
 * Per op, until "end_op.h":
 *   VF_HEADER        the handwritten header
 *   VF_FORM          one of the forms below
 *   VF_OPERANDS      how many tensors it reads
 *   VF_RESULTS(X)    X(index, vec or ivec) for each result
 *   VF_PARAMS(X)     X(C type, name, value) for each parameter that the kernel sees
 *   VF_INDEXED       1 if the context has `index`
 *   VF_APPLY         a pointwise op's function
 * Per kernel, until the end of "kernel.h" or "extended_kernel.h":
 *   VF_KERNEL        (name, C type of the elements, dtype of the arithmetic, C type of a result) */
#ifndef VIEWFOLD_DETAIL_INSTANCE_H
#define VIEWFOLD_DETAIL_INSTANCE_H

#include <string.h>
#include <viewfold/engine.h>

#if VF_X86
#include <immintrin.h>
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#endif

#define VF_FORM_REDUCE 1
#define VF_FORM_MAP 2 /* reduces, then gives a result for each element */
#define VF_FORM_SCAN 3
#define VF_FORM_POINTWISE 4

#define VF_CALL(macro, arguments) macro arguments
#define VF_KERNEL_1ST(name, element, number, result) name
#define VF_KERNEL_2ND(name, element, number, result) element
#define VF_KERNEL_3RD(name, element, number, result) number
#define VF_KERNEL_4TH(name, element, number, result) result
#define VF_KERNEL_NAME VF_CALL(VF_KERNEL_1ST, VF_KERNEL)
#define VF_ELEMENT_TYPE VF_CALL(VF_KERNEL_2ND, VF_KERNEL)
#define VF_NUMBER VF_CALL(VF_KERNEL_3RD, VF_KERNEL)
#define VF_RESULT_TYPE VF_CALL(VF_KERNEL_4TH, VF_KERNEL)

/* "extended" is long double, whose integers have eight bytes. */
#define VF_NUMBER_TYPE VF_JOIN(VF_TYPE_OF, VF_NUMBER)
#define VF_TYPE_OF_int32 int32_t
#define VF_TYPE_OF_int64 int64_t
#define VF_TYPE_OF_uint32 uint32_t
#define VF_TYPE_OF_uint64 uint64_t
#define VF_TYPE_OF_float32 float
#define VF_TYPE_OF_float64 double
#define VF_TYPE_OF_extended long double

#define VF_NUMBER_BYTES VF_JOIN(VF_BYTES_OF, VF_NUMBER)
#define VF_BYTES_OF_int32 4
#define VF_BYTES_OF_int64 8
#define VF_BYTES_OF_uint32 4
#define VF_BYTES_OF_uint64 8
#define VF_BYTES_OF_float32 4
#define VF_BYTES_OF_float64 8
#define VF_BYTES_OF_extended 8

#define VF_IS_FLOAT_int32 0
#define VF_IS_FLOAT_int64 0
#define VF_IS_FLOAT_uint32 0
#define VF_IS_FLOAT_uint64 0
#define VF_IS_FLOAT_float32 1
#define VF_IS_FLOAT_float64 1
#define VF_IS_FLOAT_extended 1

/* Vectors of 0 bytes are plain numbers. */
#define VF_LANE_IF_0(vector, i) (*((void)(i), &(vector)))
#define VF_LANE_IF_16(vector, i) ((vector)[i])
#define VF_LANE_IF_32(vector, i) ((vector)[i])
#define VF_LANE_IF_64(vector, i) ((vector)[i])

/* VF_EACH_LANE(f, a) is f(a, 0), f(a, 1) and so on, for the width that is in force. */
#define VF_LANES_1(f, a) f(a, 0)
#define VF_LANES_2(f, a) f(a, 0), f(a, 1)
#define VF_LANES_4(f, a) VF_LANES_2(f, a), f(a, 2), f(a, 3)
#define VF_LANES_8(f, a) VF_LANES_4(f, a), f(a, 4), f(a, 5), f(a, 6), f(a, 7)
#define VF_LANES_16(f, a) \
  VF_LANES_8(f, a), f(a, 8), f(a, 9), f(a, 10), f(a, 11), f(a, 12), f(a, 13), f(a, 14), f(a, 15)
#define VF_LANE_SAME(value, i) value
#define VF_LANE_NUMBER(first, i) ((first) + (i))
#define VF_LANE_ALTERNATE(first, i) ((first) + 2 * (i))
#define VF_LANE_ITEM(items, i) (vf_number)(items)[i]

/* The operands as arguments, each loaded by f(index). */
#define VF_EACH_OPERAND(f) VF_JOIN(VF_OPERAND_LIST, VF_OPERANDS)(f)
#define VF_OPERAND_LIST_1(f) f(0)
#define VF_OPERAND_LIST_2(f) f(0), f(1)
#define VF_OPERAND_LIST_3(f) f(0), f(1), f(2)
#define VF_OPERAND_LIST_4(f) f(0), f(1), f(2), f(3)

#endif

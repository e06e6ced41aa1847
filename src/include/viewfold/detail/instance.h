/* C has no templates, so a module's vector kernels are compiled by including them once for each
 * instance: a type of number, VF_NUMBER, and an instruction set, VF_ISA. This header defines what
 * follows from those two, and names that differ from one instance to the next.
 *
 * Each file below includes those that are indented under it, again for every instance.
 *
 *   NAME.c                   for each instance, defines VF_NUMBER and VF_ISA
 *     NAME_kernels.h
 *       begin_kernels.h      vf_vec and its functions, from vector_*.h
 *       a section for each op, of one of the three kinds below
 *       end_kernels.h
 *
 *   a formula                a handwritten fold or pointwise op    a lane kernel
 *     begin_op.h               begin_op.h                            begin_op.h
 *     pass.h, for each pass    the op's header                       the op's header
 *       strips.h               handwritten.h                         end_op.h
 *     end_op.h                   pass.h, as for a formula
 *       strips.h                 end_op.h
 *                                  strips.h or scan.h
 *
 * A section defines small inline functions, such as `step`. pass.h, strips.h and scan.h wrap loops
 * around them, and end_op.h collects those in a vf_loops. "loops.h" defines the words they use.
 *
 * A section describes its op with these macros, which end_op.h undefines:
 *   VF_OP            the stem of its names
 *   VF_FORMULA       defined if the generator wrote its functions
 *   VF_SCAN          defined if it is a scan
 *   VF_STREAMS(X)    X(index, kind) for each operand and result; a kind is vec, ivec or mask
 *   VF_INDEXED       defined if its context has `index`
 *   VF_WIDE          defined if its elements may be half as wide as its numbers
 *   VF_KEEPS_LANES   defined if its passes keep values per lane, in the struct vf_lane
 *   VF_PEEKS         defined if `start` takes the first elements that its state will absorb
 *   VF_PART          the pass, or other part of the op, whose functions are being defined */
#ifndef VIEWFOLD_DETAIL_INSTANCE_H
#define VIEWFOLD_DETAIL_INSTANCE_H

#include <float.h>
#include <math.h>
#include <string.h>
#include <viewfold/detail/isa.h>
#include <viewfold/detail/loops.h>
#include <viewfold/detail/scalars.h>

#if VF_X86
#include <immintrin.h>
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#endif

/* ---- Types of number ---- */

/* The facts about each type, which VF_FACT picks by their index:
 *   0     a code that #if can compare
 *   1     the C type of a slot
 *   2, 3  the C type and the dtype of an element in memory, in the plain format
 *   4     the bytes of such an element
 *   5     whether it is a float
 *   6, 7  the C type and the dtype of half that width; the dtype is VF_AUTO if loops take none
 * "extended" is long double, which has no vectors. */
#define VF_FACTS_int32 (1, int32_t, int32_t, VF_INT32, 4, 0, int32_t, VF_AUTO)
#define VF_FACTS_int64 (2, int64_t, int64_t, VF_INT64, 8, 0, int32_t, VF_INT32)
#define VF_FACTS_uint32 (3, uint32_t, uint32_t, VF_UINT32, 4, 0, uint32_t, VF_AUTO)
#define VF_FACTS_uint64 (4, uint64_t, uint64_t, VF_UINT64, 8, 0, uint32_t, VF_UINT32)
#define VF_FACTS_float32 (5, float, float, VF_FLOAT32, 4, 1, float, VF_AUTO)
#define VF_FACTS_float64 (6, double, double, VF_FLOAT64, 8, 1, float, VF_FLOAT32)
#define VF_FACTS_extended (7, long double, double, VF_FLOAT64, 8, 1, double, VF_AUTO)
#define VF_FACTS_int8 (8, int8_t, int8_t, VF_INT8, 1, 0, int8_t, VF_AUTO)
#define VF_FACTS_uint8 (9, uint8_t, uint8_t, VF_UINT8, 1, 0, uint8_t, VF_AUTO)
#define VF_FACTS_int16 (10, int16_t, int16_t, VF_INT16, 2, 0, int16_t, VF_AUTO)

#define VF_APPLY_TO(macro, arguments) macro arguments
#define VF_FACT(index, number) VF_APPLY_TO(VF_ITEM_##index, VF_JOIN(VF_FACTS, number))
#define VF_ITEM_0(a, b, c, d, e, f, g, h) a
#define VF_ITEM_1(a, b, c, d, e, f, g, h) b
#define VF_ITEM_2(a, b, c, d, e, f, g, h) c
#define VF_ITEM_3(a, b, c, d, e, f, g, h) d
#define VF_ITEM_4(a, b, c, d, e, f, g, h) e
#define VF_ITEM_5(a, b, c, d, e, f, g, h) f
#define VF_ITEM_6(a, b, c, d, e, f, g, h) g
#define VF_ITEM_7(a, b, c, d, e, f, g, h) h

#define VF_NUMBER_TYPE VF_FACT(1, VF_NUMBER)
#define VF_PLAIN_TYPE VF_FACT(2, VF_NUMBER)
#define VF_PLAIN_DTYPE VF_FACT(3, VF_NUMBER)
#define VF_NUMBER_BYTES VF_FACT(4, VF_NUMBER)
#define VF_NUMBER_IS_FLOAT VF_FACT(5, VF_NUMBER)
#define VF_HALF_WIDTH_TYPE VF_FACT(6, VF_NUMBER)
#define VF_HALF_WIDTH_DTYPE VF_FACT(7, VF_NUMBER)

/* The bits of a slot, for pasting into a name. */
#define VF_NUMBER_BITS VF_JOIN(VF_BITS_IN, VF_NUMBER_BYTES)
#define VF_BITS_IN_1 8
#define VF_BITS_IN_2 16
#define VF_BITS_IN_4 32
#define VF_BITS_IN_8 64
#define VF_PASTE(a, b, c) VF_PASTE_EXPANDED(a, b, c)
#define VF_PASTE_EXPANDED(a, b, c) a##b##c

/* ---- Instruction sets ---- */

/* The bytes of a vector. With 0, vectors are plain numbers; -1 is a set that this build lacks. */
#define VF_BYTES_scalar 0
#ifdef __GNUC__
#define VF_BYTES_baseline 16
#else
#define VF_BYTES_baseline 0
#endif
#if VF_X86
#define VF_BYTES_avx2 32
#define VF_BYTES_avx512 64
#else
#define VF_BYTES_avx2 (-1)
#define VF_BYTES_avx512 (-1)
#endif
#define VF_TARGET_scalar

/* The condition of an op's section. */
#define VF_NUMBER_IS(number) (VF_ISA_BYTES >= 0 && VF_FACT(0, VF_NUMBER) == VF_FACT(0, number))

/* gcc must be told that a handwritten header's signed integers wrap, as clang's vectors do.
 *
 * A formula says where it fuses a product into an addition, and the compiler must fuse no other:
 * it would round one value differently in two passes. gcc must also be told to interleave the
 * vectors of a group, or a long step waits on its own latency. */
#if defined(__GNUC__) && !defined(__clang__)
#define VF_WRAPS __attribute__((optimize("wrapv")))
#define VF_AS_WRITTEN __attribute__((optimize("fp-contract=off", "schedule-insns", "sched-pressure")))
#else
#define VF_WRAPS
#define VF_AS_WRITTEN
#endif

#ifdef __GNUC__
#define VF_LIKELY(condition) __builtin_expect(condition, 1)
#else
#define VF_LIKELY(condition) (condition)
#endif

/* ---- Names ---- */

/* Each of these makes a name unique: to the instance, to its vector functions, to the op in that
 * instance, and to one part of the op. */
#define VF_INSTANCE(name) VF_JOIN(VF_JOIN(name, VF_NUMBER), VF_ISA)
#define VF_VEC(name) VF_INSTANCE(vf_vec_##name##_for)
#define VF_OF_OP(name) VF_INSTANCE(VF_JOIN(VF_OP, name))
#define VF_OF_PART(part, name) VF_OF_OP(VF_JOIN(part, name))

#define vf_lane VF_OF_OP(lane)
#define vf_mask vf_ivec

/* The type of a lane kernel's result, if the op widens integers. */
#define VF_WIDENED VF_VEC(widened)

/* What only formulas use. */
#define vf_vec_lowest VF_VEC(lowest)
#define vf_vec_highest VF_VEC(highest)
#define vf_ivec_lowest VF_VEC(signed_lowest)
#define vf_ivec_highest VF_VEC(signed_highest)
#define vf_vec_nan VF_VEC(nan)
#define vf_vec_erf_beside_one VF_VEC(erf_beside_one)
#define vf_vec_fma VF_VEC(fma)
#define vf_vec_clamp VF_VEC(clamp)
#define vf_vec_move_ends VF_VEC(move_ends)
#define vf_vec_weigh VF_VEC(weigh)
#define vf_vec_weigh_add VF_VEC(weigh_add)
#define vf_vec_share VF_VEC(share)
#define vf_vec_checked VF_VEC(checked)

/* ---- Slots ---- */

/* VF_LANE picks one of these by VF_ISA_BYTES. */
#define VF_SLOT_IF_0(vector, i) (*((void)(i), &(vector)))
#define VF_SLOT_IF_16(vector, i) ((vector)[i])
#define VF_SLOT_IF_32(vector, i) ((vector)[i])
#define VF_SLOT_IF_64(vector, i) ((vector)[i])

/* VF_EACH_SLOT(f, a) is f(a, 0), f(a, 1) and so on, for the width that is in force. */
#define VF_SLOTS_1(f, a) f(a, 0)
#define VF_SLOTS_2(f, a) f(a, 0), f(a, 1)
#define VF_SLOTS_4(f, a) VF_FOUR_SLOTS(f, a, 0)
#define VF_SLOTS_8(f, a) VF_EIGHT_SLOTS(f, a, 0)
#define VF_SLOTS_16(f, a) VF_SLOTS_8(f, a), VF_EIGHT_SLOTS(f, a, 8)
#define VF_SLOTS_32(f, a) VF_SLOTS_16(f, a), VF_EIGHT_SLOTS(f, a, 16), VF_EIGHT_SLOTS(f, a, 24)
#define VF_SLOTS_64(f, a)                                                                          \
  VF_SLOTS_32(f, a), VF_EIGHT_SLOTS(f, a, 32), VF_EIGHT_SLOTS(f, a, 40), VF_EIGHT_SLOTS(f, a, 48), \
      VF_EIGHT_SLOTS(f, a, 56)
#define VF_FOUR_SLOTS(f, a, i) f(a, i), f(a, (i) + 1), f(a, (i) + 2), f(a, (i) + 3)
#define VF_EIGHT_SLOTS(f, a, i) VF_FOUR_SLOTS(f, a, i), VF_FOUR_SLOTS(f, a, (i) + 4)

/* Each of these is an f for VF_EACH_SLOT. ALTERNATE and BEFORE are indices for VF_SHUFFLE: every
 * second slot of two vectors, and the first vector moved up, with the second filling the gap. */
#define VF_SLOT_SAME(value, i) value
#define VF_SLOT_NUMBER(first, i) ((first) + (i))
#define VF_SLOT_ALTERNATE(first, i) ((first) + 2 * (i))
#define VF_SLOT_BEFORE(distance, i) ((i) < (distance) ? VF_WIDTH + (i) : (i) - (distance))
#define VF_SLOT_ITEM(items, i) (items)[i]

/* ---- Streams ---- */

/* A place in a block. Only the items of the streams in use are ever touched, and by constant
 * indices, so the compiler keeps them in registers. */
typedef struct vf_cursor {
  char *data[VF_MAX_PORTS];
  int64_t step[VF_MAX_PORTS]; /* bytes from one step of a loop to the next */
  uint64_t formats;
} vf_cursor;

VF_ALWAYS_INLINE char *vf_port_at(const vf_port *port, int64_t row, int64_t column) {
  return port->data + row * port->down + column * port->right;
}

/* Each of these is an X for a list of streams: `0 VF_READS(VF_BIT)` is the set of those read. */
#define VF_BIT(i, kind) | 1U << (i)
#define VF_INTEGER_BIT(i, kind) | (unsigned)VF_IS_INTEGER_##kind << (i)
#define VF_MASK_BIT(i, kind) | (unsigned)VF_IS_MASK_##kind << (i)
#define VF_IS_INTEGER_vec 0
#define VF_IS_INTEGER_ivec 1
#define VF_IS_INTEGER_mask 0
#define VF_IS_MASK_vec 0
#define VF_IS_MASK_ivec 0
#define VF_IS_MASK_mask 1

/* These give a statement or an argument for each stream, and use the caller's local variables:
 *   at     a pointer to its vf_cursor
 *   block  its vf_block, in which VF_SEEK goes to `row` and `column`
 *   count  the vectors in a group, which VF_DECLARE makes room for in stream0, stream1, ...
 *   k      one of those vectors */
#define VF_FORMAT_OF(i) ((unsigned)(at->formats >> 4 * (i)) & 15)
#define VF_SEEK(i, kind) at->data[i] = vf_port_at(&block->ports[i], row, column);
#define VF_DECLARE(i, kind) vf_##kind stream##i[VF_LARGEST_GROUP];
#define VF_LOAD(i, kind) \
  VF_VEC(load_##kind)(stream##i, count, at->data[i], VF_FORMAT_OF(i), VF_CONVERTS);
#define VF_STORE(i, kind) \
  VF_VEC(store_##kind)(at->data[i], stream##i, count, VF_FORMAT_OF(i), VF_CONVERTS);
#define VF_VALUE(i, kind) stream##i[k],
#define VF_ADDRESS(i, kind) &stream##i[k],

#endif

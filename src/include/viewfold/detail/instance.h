/* C has no templates, so a module's vector kernels are compiled by including them once for each
 * instance: a type of number, VF_NUMBER, and an instruction set, VF_ISA. This header defines what
 * follows from those two, and names that differ from one instance to the next.
 *
 * NAME.c defines the two macros and includes NAME_kernels.h, again for every instance. That file
 * has "begin_kernels.h", which brings vf_vec and its functions, then a section with the loops of
 * each op, and last "end_kernels.h". A section defines these for as long as it lasts:
 *   VF_OP        the stem of its names
 *   VF_CONVERTS  the dtypes that its loops convert as they load and store, as in vf_loops */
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
#define VF_INTEGERS_DTYPE VF_PASTE(VF_INT, VF_NUMBER_BITS, )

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
 * vectors of a group, or a long step waits on its own latency.
 *
 * If gcc moves a loop's test to its end, each state takes two registers.
 *
 * A formula's step on 16-bit floats jumps to its conversions and back, and a short one is up to a
 * quarter slower if those pieces straddle cache lines. A module that stands alone saves the
 * padding. */
#if defined(__GNUC__) && !defined(__clang__)
#define VF_COMPACT "no-tree-ch", "align-jumps=1", "align-functions=1"
#if VF_X86 && !defined(VF_STANDALONE)
#define VF_LAYOUT "no-tree-ch", "align-jumps=64"
#else
#define VF_LAYOUT VF_COMPACT
#endif
#define VF_WRAPS __attribute__((optimize("wrapv", VF_COMPACT)))
#define VF_AS_WRITTEN \
  __attribute__((optimize("fp-contract=off", "schedule-insns", "sched-pressure", VF_LAYOUT)))
#else
#define VF_WRAPS
#define VF_AS_WRITTEN
#endif

#ifdef __clang__
#define VF_BEGIN_FORMULA _Pragma("STDC FP_CONTRACT OFF")
#define VF_END_FORMULA _Pragma("STDC FP_CONTRACT DEFAULT")
#else
#define VF_BEGIN_FORMULA
#define VF_END_FORMULA
#endif

/* These start a loop. One around a handwritten header is compiled with the user's own flags. */
#define VF_LOOP static VF_TARGET
#define VF_FORMULA_LOOP static VF_FORMULA_TARGET

#define VF_CHECK_STATE(type)                                                                      \
  _Static_assert(VF_WIDTH == 1 ||                                                                 \
                     (sizeof(type) % sizeof(vf_vec) == 0 && sizeof(type) <= 16 * sizeof(vf_vec)), \
                 "a vf_state is a struct of 1 to 16 vectors")

#ifdef __GNUC__
#define VF_LIKELY(condition) __builtin_expect(condition, 1)
#else
#define VF_LIKELY(condition) (condition)
#endif

/* ---- Names ---- */

/* Each of these makes a name unique: to the instance, to its vector functions, and to the op in
 * that instance. */
#define VF_INSTANCE(name) VF_JOIN(VF_JOIN(name, VF_NUMBER), VF_ISA)
#define VF_VEC(name) VF_INSTANCE(vf_vec_##name##_for)
#define VF_OWN(name) VF_INSTANCE(VF_JOIN(VF_OP, name))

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
#define vf_check_vecs VF_VEC(check_vecs)
#define vf_vec_is_inf VF_VEC(is_inf)
#define vf_vec_to_integer VF_VEC(to_integer)
#define vf_vec_exp2 VF_VEC(exp2)
#define vf_vec_log2 VF_VEC(log2)
#define vf_vec_erfc VF_VEC(erfc)
#define vf_vec_tan VF_VEC(tan)
#define vf_vec_atan2 VF_VEC(atan2)
#define vf_vec_lgamma VF_VEC(lgamma)
#define vf_vec_digamma VF_VEC(digamma)
#define vf_vec_trigamma VF_VEC(trigamma)
#define vf_vec_floordiv VF_VEC(floordiv)
#define vf_vec_mod VF_VEC(mod)
#define vf_vec_band VF_VEC(band)
#define vf_vec_bor VF_VEC(bor)
#define vf_vec_bxor VF_VEC(bxor)
#define vf_vec_bnot VF_VEC(bnot)
#define vf_vec_shl VF_VEC(shl)
#define vf_vec_shr VF_VEC(shr)
#define vf_ivec_floordiv VF_VEC(signed_floordiv)
#define vf_ivec_mod VF_VEC(signed_mod)
#define vf_ivec_band VF_VEC(signed_band)
#define vf_ivec_bor VF_VEC(signed_bor)
#define vf_ivec_bxor VF_VEC(signed_bxor)
#define vf_ivec_bnot VF_VEC(signed_bnot)
#define vf_ivec_shl VF_VEC(signed_shl)
#define vf_ivec_shr VF_VEC(signed_shr)
#define vf_mask_of(holds) (vf_ivec_of(holds) != 0)

/* What the loops use. "vector_access.h" and "vector_loops.h" explain them. */
#define vf_load_vecs(...) VF_VEC(load_vecs)(__VA_ARGS__, VF_CONVERTS)
#define vf_load_vec(...) VF_VEC(load_vec)(__VA_ARGS__, VF_CONVERTS)
#define vf_store_vecs(...) VF_VEC(store_vecs)(__VA_ARGS__, VF_CONVERTS)
#define vf_store_vec(...) VF_VEC(store_vec)(__VA_ARGS__, VF_CONVERTS)
#define vf_load_vec_elements(...) VF_VEC(load_elements)(__VA_ARGS__, VF_CONVERTS)
#define vf_store_vec_elements(...) VF_VEC(store_elements)(__VA_ARGS__, VF_CONVERTS)
#define vf_load_vec_element(...) VF_VEC(load_element)(__VA_ARGS__, VF_CONVERTS)
#define vf_store_vec_element(...) VF_VEC(store_element)(__VA_ARGS__, VF_CONVERTS)
#define vf_load_kept_vecs VF_VEC(load_kept_vecs)
#define vf_load_kept_vec VF_VEC(load_kept_vec)
#define vf_store_kept_vecs VF_VEC(store_kept_vecs)
#define vf_store_kept_vec VF_VEC(store_kept_vec)
#define vf_load_ivecs VF_VEC(load_ivecs)
#define vf_load_ivec VF_VEC(load_ivec)
#define vf_store_ivecs VF_VEC(store_ivecs)
#define vf_store_ivec VF_VEC(store_ivec)
#define vf_store_ivec_elements VF_VEC(store_ivec_elements)
#define vf_store_ivec_element VF_VEC(store_ivec_element)
#define vf_load_masks VF_VEC(load_masks)
#define vf_load_mask VF_VEC(load_mask)
#define vf_whole_groups VF_VEC(whole_groups)
#define vf_end_of_pairs VF_VEC(end_of_pairs)
#define vf_fit VF_VEC(fit)
#define vf_is_long VF_VEC(is_long)
#define vf_vector_at VF_VEC(vector_at)
#define vf_positions VF_VEC(positions)
#define vf_restore_slots VF_VEC(restore_slots)
#define vf_unzip_slots VF_VEC(unzip_slots)
#define vf_shift_slots VF_VEC(shift_slots)
#define vf_stretch VF_VEC(stretch)
#define vf_end_of_stretch VF_VEC(end_of_stretch)
#define vf_spread_slot VF_VEC(spread_slot)
#define vf_spread_last_slot VF_VEC(spread_last_slot)
#define vf_positions_on VF_VEC(positions_on)
#define vf_spread_lane VF_VEC(spread_lane)
#define vf_whole_vectors VF_VEC(whole_vectors)
#define vf_rows_together VF_VEC(rows_together)

/* An x86 without AVX2 is rare, so its loops are small rather than quick. */
#define vf_group(wanted) (VF_WIDTH == 1 || (VF_X86 && VF_ISA_BYTES <= 16) ? 1 : (wanted))

/* A scan of integers is exact in any grouping. */
#define vf_regroups(allowed) (VF_WIDTH > 1 && (!VF_IS_FLOAT || (allowed)))

VF_ALWAYS_INLINE int64_t vf_half_of(int64_t count) { return (count + 1) >> 1; }

/* The next of `count` items, or the same if it is the last. */
VF_ALWAYS_INLINE int64_t vf_partner(int64_t i, int64_t count) { return i + (i + 1 < count); }

/* With one distance to prefetch for all ports, a loop holds that in one register. */
VF_ALWAYS_INLINE vf_port vf_port_of(const vf_block *block, int stream) {
  vf_port port = block->ports[stream];
  port.ahead = block->ahead;
  return port;
}

VF_ALWAYS_INLINE int64_t vf_strip_ahead(const vf_block *block, int64_t column) {
  return column < block->turn ? VF_STRIP_AHEAD : block->ahead_at_turn;
}

/* The position in its lane of a block's i-th element. */
VF_ALWAYS_INLINE int64_t vf_position(const vf_block *block, int64_t i) {
  return block->index + i * block->index_step;
}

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

/* Two more, for vectors in pieces of 16 bytes: every second slot of the same piece of two vectors,
 * and every second piece of them. */
#define VF_PIECE (16 / VF_NUMBER_BYTES)
#define VF_SLOT_IN_PIECE(first, i)                                                           \
  ((i) % VF_PIECE * 2 / VF_PIECE * VF_WIDTH + (i) / VF_PIECE * VF_PIECE + (i)*2 % VF_PIECE + \
   (first))
#define VF_SLOT_OF_PIECES(first, i) (((i) / VF_PIECE * 2 + (first)) * VF_PIECE + (i) % VF_PIECE)

#endif

/* Compiles the routines of routines.h once per instruction set and size of key:
 *
 *   routines.c -> each_isa.h -> each_width.h -> one_width.h -> the algorithms
 *
 * This file holds the helpers that all those copies share. */
#include "ordering/routines.h"

#include <string.h>
#include <viewfold/isa.h>
#if VF_X86
#include <immintrin.h>
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "integers.h"

/* The keys in the widest vector. Buffers have this many extra, so that whole vectors can be stored.
 */
#define PADDING 16

/* How many bits it takes to write `value`. */
static inline int bit_length(uint64_t value) {
#ifdef __GNUC__
  return value ? 64 - __builtin_clzll(value) : 0;
#else
  int length = 0;
  for (; value; value >>= 1) length++;
  return length;
#endif
}

static inline int lowest_bit(unsigned bits) { return bit_length(bits & -bits) - 1; }

/* A radix pass writes to hundreds of buckets at once, which is more than the processor's own
 * prefetcher can follow. */
#ifdef __GNUC__
#define PREFETCH_NEXT_LINE(address) __builtin_prefetch((const char *)(address) + 64, 1)
#else
#define PREFETCH_NEXT_LINE(address)
#endif

/* SLOTS_4(f, a) is f(a, 0), f(a, 1), f(a, 2), f(a, 3), and likewise for the other widths. */
#define SLOTS_1(f, a) f(a, 0)
#define SLOTS_4(f, a) f(a, 0), f(a, 1), f(a, 2), f(a, 3)
#define SLOTS_8(f, a) SLOTS_4(f, a), f(a, 4), f(a, 5), f(a, 6), f(a, 7)
#define SLOTS_16(f, a) \
  SLOTS_8(f, a), f(a, 8), f(a, 9), f(a, 10), f(a, 11), f(a, 12), f(a, 13), f(a, 14), f(a, 15)
#define SLOT_SAME(value, i) value
#define SLOT_NUMBER(first, i) ((first) + (i))

/* How many of four bits are set: each nibble of the constant is one answer. */
#define POPCOUNT_4(s) (0x4332322132212110 >> 4 * (s)&15)

#if VF_X86
/* AVX2 has no instruction that moves chosen slots to the front, so that is done by a permutation
 * from this table. The index is a mask of eight slots. The entry lists the numbers of the chosen
 * slots, one per nibble from the lowest up: 0x29 chooses slots 0, 3 and 5, so its entry ends in
 * 0x530. MEMBERS builds an entry from the lists for the two halves of its mask. */
#define WITH_SLOT(set, slot, rest) ((set) >> (slot)&1 ? (rest) << 4 | (slot) : (rest))
#define MEMBERS_OF_4(s) WITH_SLOT(s, 0, WITH_SLOT(s, 1, WITH_SLOT(s, 2, WITH_SLOT(s, 3, 0U))))
#define MEMBERS(high, low) \
  (MEMBERS_OF_4(low) | (MEMBERS_OF_4(high) + 0x4444) << 4 * POPCOUNT_4(low))
#define MEMBERS_4(h, l) MEMBERS(h, l), MEMBERS(h, (l) + 1), MEMBERS(h, (l) + 2), MEMBERS(h, (l) + 3)
#define MEMBERS_16(h) MEMBERS_4(h, 0), MEMBERS_4(h, 4), MEMBERS_4(h, 8), MEMBERS_4(h, 12)
#define MEMBERS_64(h) MEMBERS_16(h), MEMBERS_16((h) + 1), MEMBERS_16((h) + 2), MEMBERS_16((h) + 3)
static const uint32_t compress_table[256] = {MEMBERS_64(0), MEMBERS_64(4), MEMBERS_64(8),
                                             MEMBERS_64(12)};
#endif

#define VF_ISA_BODY "ordering/each_width.h"
#include <viewfold/each_isa.h>

const vf_key_routines *vf_key_routines_for(size_t element_bytes) {
  return element_bytes == 4 ? VF_ISA_PICK(routines_32) : VF_ISA_PICK(routines_64);
}

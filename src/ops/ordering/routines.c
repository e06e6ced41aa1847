/* Compiles the routines once per instruction set and size of key. */
#include "ordering/routines.h"

#include <string.h>
#include <viewfold/detail/instance.h>

#include "core/common.h"
#include "core/isa.h"

/* The keys in the widest vector. A buffer has this many to spare, for stores of whole vectors. */
#define SLACK 16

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

/* The hardware follows only a few streams of writes, and a deal has hundreds. */
#ifdef __GNUC__
#define PREFETCH_NEXT_LINE(address) __builtin_prefetch((const char *)(address) + 64, 1)
#else
#define PREFETCH_NEXT_LINE(address)
#endif

/* How many of four bits are set. */
#define SIZE_OF_4(s) (0x4332322132212110 >> 4 * (s)&15)

#if VF_X86
/* AVX2 cannot compress a vector, so it permutes one. For each set of lanes, this table lists the
 * members from the lowest nibble up. */
#define WITH_LANE(set, lane, rest) ((set) >> (lane)&1 ? (rest) << 4 | (lane) : (rest))
#define MEMBERS_OF_4(s) WITH_LANE(s, 0, WITH_LANE(s, 1, WITH_LANE(s, 2, WITH_LANE(s, 3, 0U))))
#define MEMBERS(high, low) (MEMBERS_OF_4(low) | (MEMBERS_OF_4(high) + 0x4444) << 4 * SIZE_OF_4(low))
#define MEMBERS_4(h, l) MEMBERS(h, l), MEMBERS(h, (l) + 1), MEMBERS(h, (l) + 2), MEMBERS(h, (l) + 3)
#define MEMBERS_16(h) MEMBERS_4(h, 0), MEMBERS_4(h, 4), MEMBERS_4(h, 8), MEMBERS_4(h, 12)
#define MEMBERS_64(h) MEMBERS_16(h), MEMBERS_16((h) + 1), MEMBERS_16((h) + 2), MEMBERS_16((h) + 3)
static const uint32_t members[256] = {MEMBERS_64(0), MEMBERS_64(4), MEMBERS_64(8), MEMBERS_64(12)};
#endif

#define VF_ISA_BODY "ordering/each_width.h"
#include <viewfold/detail/each_isa.h>

const vf_key_routines *vf_key_routines_for(size_t element_bytes) {
  static const vf_key_routines *const narrow[VF_ISA_COUNT] = VF_PER_ISA(routines_32);
  static const vf_key_routines *const wide[VF_ISA_COUNT] = VF_PER_ISA(routines_64);
  return (element_bytes == 4 ? narrow : wide)[vf_isa()];
}

/* The loops of convert.c, which includes this once per instruction set. */

#define LOOP(to, from) VF_JOIN(to##_from_##from, VF_ISA)

#define PAIR(to, to_type, to_read, write, from, from_type, read, from_write)               \
  static VF_TARGET VF_JOIN(TUNING, VF_ISA) void LOOP(to, from)(                            \
      void *restrict target, const void *restrict source, int64_t count) {                 \
    const int64_t head = VF_JOIN(HEAD, VF_ISA)(target, VF_##to, source, VF_##from, count); \
    for (int64_t i = head; i < count; i++) {                                               \
      const from_type stored = ((const from_type *)source)[i];                             \
      ((to_type *)target)[i] = WRITE_##write(to, to_type, READ_##read(stored));            \
    }                                                                                      \
  }
EACH_PAIR
#undef PAIR

#define PAIR(to, to_type, to_read, write, from, from_type, read, from_write) \
  [VF_##to][VF_##from] =                                                     \
      IS_TUNED(VF_##to, VF_##from) ? LOOP(to, from) : to##_from_##from##_baseline,
/* NOLINTNEXTLINE(bugprone-branch-clone): for the baseline, the two loops are one. */
static const loop_table VF_JOIN(loops, VF_ISA) = {EACH_PAIR};
#undef PAIR

#undef LOOP

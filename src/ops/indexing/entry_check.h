/* The loop that checks adjacent entries. entries.c includes this once per instruction set. */

static VF_TARGET uint64_t VF_ISA_NAME(joint_excess)(const int64_t *entries, int64_t count,
                                                    int64_t size) {
  uint64_t joint = 0;
  for (int64_t i = 0; i < count; i++) joint |= excess(entries[i], size);
  return joint;
}

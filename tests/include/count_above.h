/* The loop of test_each_isa.c, which includes this once per instruction set. */

static const int VF_ISA_NAME(vector_bytes) = VF_ISA_BYTES;

static VF_TARGET int64_t VF_ISA_NAME(count_above)(const float *x, int64_t n, float limit) {
  int64_t count = 0, i = 0;
#if VF_ISA_BYTES > 0
  enum { WIDTH = VF_ISA_BYTES / sizeof *x };
  for (; i + WIDTH <= n; i += WIDTH) {
    float vector __attribute__((vector_size(VF_ISA_BYTES)));
    memcpy(&vector, x + i, sizeof vector);
    for (int slot = 0; slot < WIDTH; slot++) count -= (vector > limit)[slot];
  }
#endif
  for (; i < n; i++) count += x[i] > limit;
  return count;
}

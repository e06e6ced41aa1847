/* The yardstick of bandwidth.c and costs.c, which include this once per instruction set. */

static VF_TARGET float VF_JOIN(plain_read, VF_ISA)(const float *items, int64_t count) {
  typedef float vector __attribute__((vector_size(VF_ISA_BYTES)));
  const vector *vectors = (const vector *)items;
  vector a = {0}, b = {0}, c = {0}, d = {0};
  for (int64_t i = 0; i < count * 4 / VF_ISA_BYTES; i += 4) {
    a += vectors[i];
    b += vectors[i + 1];
    c += vectors[i + 2];
    d += vectors[i + 3];
  }
  return (a + b + c + d)[0];
}

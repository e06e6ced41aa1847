/* The loop that adds one run of elements to another. entry_loops.c includes this once per
 * instruction set. */

#define ADD_AS(type) \
  for (int64_t i = 0; i < count; i++) ((type *)to)[i] += ((const type *)from)[i]

static VF_TARGET void VF_ISA_NAME(add_run)(void *restrict to, const void *restrict from,
                                           vf_dtype dtype, int64_t count) {
  switch (dtype) {
  case VF_FLOAT32: ADD_AS(float); break;
  case VF_FLOAT64: ADD_AS(double); break;
  case VF_INT32:
  case VF_UINT32: ADD_AS(uint32_t); break;
  default: ADD_AS(uint64_t);
  }
}

#undef ADD_AS

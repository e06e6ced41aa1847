/* Small integer functions that the stock kernels share. */
#ifndef VF_OPS_INTEGERS_H
#define VF_OPS_INTEGERS_H

#include <stdint.h>

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline uint64_t abs64(int64_t value) {
  return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* The lower bound wins if the two cross. */
static inline int64_t clamp64(int64_t value, int64_t low, int64_t high) {
  return max64(low, min64(value, high));
}

/* For value >= 0 and unit > 0. It cannot overflow. */
static inline int64_t divide_up(int64_t value, int64_t unit) {
  return value <= unit ? value > 0 : (value - 1) / unit + 1;
}

#endif

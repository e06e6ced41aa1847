/* Small things that every part of the runtime uses. */
#ifndef VF_CORE_COMMON_H
#define VF_CORE_COMMON_H

#include <viewfold/isa.h>
#include <viewfold/kernel.h>

#include "core/optional_parts.h"

#define VF_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#ifdef __GNUC__
#define VF_COLD __attribute__((cold))
#else
#define VF_COLD
#endif

static inline int64_t vf_lesser(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t vf_greater(int64_t a, int64_t b) { return a > b ? a : b; }

/* The lower bound wins if the two cross. */
static inline int64_t vf_clamped(int64_t value, int64_t low, int64_t high) {
  return vf_greater(low, vf_lesser(value, high));
}

static inline uint64_t vf_magnitude(int64_t value) {
  return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* For value >= 0 and unit > 0. It cannot overflow. */
static inline int64_t vf_divide_up(int64_t value, int64_t unit) {
  return value <= unit ? value > 0 : (value - 1) / unit + 1;
}

/* For a `unit` that is a power of two. */
static inline int64_t vf_align_down(int64_t value, int64_t unit) { return value & -unit; }
static inline int64_t vf_align_up(int64_t value, int64_t unit) {
  return (value + unit - 1) & -unit;
}

#endif

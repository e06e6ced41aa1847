/* Seeded random numbers (SplitMix64), for the checks alone. */
#ifndef VF_TESTKIT_RANDOM_H
#define VF_TESTKIT_RANDOM_H

#include "core/common.h"

typedef struct vf_random {
  uint64_t state;
} vf_random;

/* Both ends are included, and an empty range gives `low`. */
static inline int64_t vf_random_between(vf_random *r, int64_t low, int64_t high) {
  uint64_t bits = r->state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  bits ^= bits >> 31;
  return high <= low ? low : low + (int64_t)(bits % (uint64_t)(high - low + 1));
}

static inline int vf_random_below(vf_random *r, int count) {
  return (int)vf_random_between(r, 0, count - 1);
}

static inline bool vf_one_in(vf_random *r, int count) { return vf_random_below(r, count) == 0; }

/* In [0, 1), with every bit of a double in use. */
static inline double vf_random_unit(vf_random *r) {
  return (double)vf_random_between(r, 0, (INT64_C(1) << 53) - 1) * 0x1p-53;
}

/* The numbers below `count`, in any order. */
static inline void vf_random_order(vf_random *r, int *order, int count) {
  for (int i = 0; i < count; i++) {
    const int other = vf_random_below(r, i + 1);
    order[i] = other < i ? order[other] : i;
    order[other] = i;
  }
}

#endif

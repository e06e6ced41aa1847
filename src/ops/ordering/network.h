/* A bitonic sorting network: no branch depends on a key, and every step fills whole vectors. Its
 * cost grows as n log^2 n, so callers give it a bounded number of keys. */

#define SLOT_XOR(flip, i) ((i) ^ (flip))
#define SLOT_OF_EITHER(bit, i) ((i) & (bit) ? WIDTH + (i) : (i))

/* Slot i takes slot i ^ flip. */
#undef PARTNERS
#if WIDTH > 1
#define PARTNERS(v, flip) VF_SHUFFLE(vec, v, v, EACH_SLOT(SLOT_XOR, flip))
#else
#define PARTNERS(v, flip) (v)
#endif

/* Puts each slot and its partner in order. `bit` is the highest of `flip`. */
#define EXCHANGE(v, flip, bit)                                                    \
  VF_SHUFFLE(vec, OWN(min)(v, PARTNERS(v, flip)), OWN(max)(v, PARTNERS(v, flip)), \
             EACH_SLOT(SLOT_OF_EITHER, bit))

INLINE vec OWN(sort_slots)(vec v) {
#if WIDTH >= 4
  v = EXCHANGE(v, 1, 1);
  v = EXCHANGE(v, 3, 2);
  v = EXCHANGE(v, 1, 1);
#endif
#if WIDTH >= 8
  v = EXCHANGE(v, 7, 4);
  v = EXCHANGE(v, 2, 2);
  v = EXCHANGE(v, 1, 1);
#endif
#if WIDTH >= 16
  v = EXCHANGE(v, 15, 8);
  v = EXCHANGE(v, 4, 4);
  v = EXCHANGE(v, 2, 2);
  v = EXCHANGE(v, 1, 1);
#endif
  return v;
}

/* Sorts slots that rise and then fall, or a rotation of such. */
INLINE vec OWN(sort_bitonic_slots)(vec v) {
#if WIDTH >= 16
  v = EXCHANGE(v, 8, 8);
#endif
#if WIDTH >= 8
  v = EXCHANGE(v, 4, 4);
#endif
#if WIDTH >= 4
  v = EXCHANGE(v, 2, 2);
  v = EXCHANGE(v, 1, 1);
#endif
  return v;
}

INLINE key OWN(least_slot)(vec v) {
#if WIDTH >= 16
  v = OWN(min)(v, PARTNERS(v, 8));
#endif
#if WIDTH >= 8
  v = OWN(min)(v, PARTNERS(v, 4));
#endif
  v = OWN(min)(v, PARTNERS(v, 2));
  v = OWN(min)(v, PARTNERS(v, 1));
  return SLOT(v, 0);
}

INLINE key OWN(greatest_slot)(vec v) { return ~OWN(least_slot)(~v); }

INLINE void OWN(store_in_order)(key *low, key *high, vec a, vec b) {
  OWN(store)(low, OWN(min)(a, b));
  OWN(store)(high, OWN(max)(a, b));
}

/* Merges each two sorted runs of `run` keys. Every exchange moves the greater key up, so those
 * with a vector past the end, which would hold only KEY_MAX, can be left out. The upper run's slots
 * stay reversed after the first step, since they are bitonic either way. */
INLINE void OWN(merge_runs)(key *keys, int64_t n, int64_t run) {
  for (int64_t i = run; i < n; i = (i + WIDTH) | run) {
    key *mirror = keys + (i ^ (2 * run - WIDTH));
    const vec upper = OWN(load)(keys + i);
    OWN(store_in_order)(mirror, keys + i, OWN(load)(mirror), PARTNERS(upper, WIDTH - 1));
  }
  for (int64_t gap = run / 2; gap >= WIDTH; gap /= 2)
    for (int64_t i = gap; i < n; i = (i + WIDTH) | gap)
      OWN(store_in_order)(keys + i - gap, keys + i, OWN(load)(keys + i - gap), OWN(load)(keys + i));
  for (int64_t i = 0; WIDTH > 1 && i < n; i += WIDTH)
    OWN(store)(keys + i, OWN(sort_bitonic_slots)(OWN(load)(keys + i)));
}

/* Writes the lane's keys in order, and KEY_MAX in the rest of the last vector. `sorted` may be
 * where the elements are. */
static VF_TARGET void OWN(sort_by_network)(key *sorted, const vf_keyed_lane *source) {
  const vf_keyed_lane lane = *source;
  for (int64_t i = 0; i < lane.n; i += WIDTH) {
    vec keys = OWN(keys_at)(lane, i);
    if (lane.n - i < WIDTH)
      keys =
          OWN(blend)(WHERE(OWN(slot_numbers)() < (key)(lane.n - i)), keys, OWN(broadcast)(KEY_MAX));
    OWN(store)(sorted + i, OWN(sort_slots)(keys));
  }
  for (int64_t run = WIDTH; run < lane.n; run *= 2) OWN(merge_runs)(sorted, lane.n, run);
}

/* The values that a lane's keys take, and their mapping to numbers of fewer bits. */

/* Both ends are included. */
#define key_range OWN(key_range)
typedef struct key_range {
  key low, high;
} key_range;

INLINE unsigned_key OWN(span)(key_range range) {
  return (unsigned_key)range.high - (unsigned_key)range.low;
}

#define spread OWN(spread)
typedef struct spread {
  key_range range;
  key hole; /* no key but 0 is this close to 0 */
} spread;

/* It also copies the keys, unless `copy` is NULL. */
INLINE spread OWN(survey)(key *copy, vf_keyed_lane lane) {
  vec least = OWN(repeat)(KEY_MAX), greatest = OWN(repeat)(KEY_MIN), hole = least;
  for (int64_t i = 0; i < lane.n; i += WIDTH) {
    const vec keys = OWN(keys_at)(lane, i);
    if (copy) OWN(store)(copy + i, keys);
    least = OWN(lesser)(least, keys);
    greatest = OWN(greater)(greatest, keys);
    /* One less than the magnitude, and KEY_MAX for 0. */
    if (lane.is_float)
      hole = OWN(lesser)(hole, ((keys + WHERE(keys > 0)) ^ WHERE(keys <= 0)) & KEY_MAX);
  }
  const key_range range = {OWN(least_slot)(least), OWN(greatest_slot)(greatest)};
  return (spread){range, lane.is_float ? OWN(least_slot)(hole) : 0};
}

/* Maps keys to numbers from 0 to `top`, in order. It loses nothing if `shift` is 0. */
#define scale OWN(scale)
typedef struct scale {
  key hole, low;
  int shift;
  uint32_t top;
} scale;

/* Floats of both signs are far apart as keys, with all the tiny magnitudes between them. Closing
 * that hole leaves more bits to tell them apart. */
INLINE key OWN(close_hole)(key k, key hole) {
  const key capped = k < hole ? k : hole;
  return k - (capped > -hole ? capped : -hole);
}

INLINE scale OWN(scale_to)(int bits, spread s) {
  const key_range range = {OWN(close_hole)(s.range.low, s.hole),
                           OWN(close_hole)(s.range.high, s.hole)};
  const int shift = (int)max64(bit_length(OWN(span)(range)) - bits, 0);
  return (scale){s.hole, range.low, shift, (uint32_t)(OWN(span)(range) >> shift)};
}

INLINE uint32_t OWN(scaled)(key k, scale s) {
  return (uint32_t)(((unsigned_key)OWN(close_hole)(k, s.hole) - (unsigned_key)s.low) >> s.shift);
}

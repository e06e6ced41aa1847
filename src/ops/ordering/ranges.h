/* Finding the range of a lane's keys, and quantizing them: mapping them, in order, to numbers of
 * fewer bits. A radix pass uses those numbers as bins, and sort_short packs them with an index. */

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
  key gap; /* no key but 0 is this close to 0 */
} spread;

/* One pass over the lane, which also stores its keys in `copy` unless that is NULL. */
INLINE spread OWN(find_spread)(key *copy, vf_keyed_lane lane) {
  vec least = OWN(broadcast)(KEY_MAX), greatest = OWN(broadcast)(KEY_MIN), gap = least;
  for (int64_t i = 0; i < lane.n; i += WIDTH) {
    const vec keys = OWN(keys_at)(lane, i);
    if (copy) OWN(store)(copy + i, keys);
    least = OWN(min)(least, keys);
    greatest = OWN(max)(greatest, keys);
    /* One less than the magnitude, and KEY_MAX for 0. */
    if (lane.is_float) gap = OWN(min)(gap, ((keys + WHERE(keys > 0)) ^ WHERE(keys <= 0)) & KEY_MAX);
  }
  const key_range range = {OWN(least_slot)(least), OWN(greatest_slot)(greatest)};
  return (spread){range, lane.is_float ? OWN(least_slot)(gap) : 0};
}

/* Maps keys to numbers from 0 to `top`, in order. It loses nothing if `shift` is 0. */
#define quantizer OWN(quantizer)
typedef struct quantizer {
  key gap, low;
  int shift;
  uint32_t top;
} quantizer;

/* As keys, -1.0 and 1.0 are far apart, because all the tiny magnitudes lie between them. Moving the
 * keys towards 0 by the unused gap narrows their range, so that fewer bits are shifted out. */
INLINE key OWN(close_gap)(key k, key gap) {
  const key capped = k < gap ? k : gap;
  return k - (capped > -gap ? capped : -gap);
}

INLINE quantizer OWN(make_quantizer)(int bits, spread s) {
  const key_range range = {OWN(close_gap)(s.range.low, s.gap), OWN(close_gap)(s.range.high, s.gap)};
  const int shift = (int)max64(bit_length(OWN(span)(range)) - bits, 0);
  return (quantizer){s.gap, range.low, shift, (uint32_t)(OWN(span)(range) >> shift)};
}

INLINE uint32_t OWN(quantize)(key k, quantizer s) {
  return (uint32_t)(((unsigned_key)OWN(close_gap)(k, s.gap) - (unsigned_key)s.low) >> s.shift);
}

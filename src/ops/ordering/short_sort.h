/* Stable sorting of a short lane.
 *
 * The leading bits of each key and its index are packed into a word of 32 bits, and the network
 * sorts the words. The index makes that stable. Words whose leading bits tie are sorted again by
 * the bits that follow. */

#define SHORT_LANE 2048
#define INSERTION_LIMIT 8

#define packing OWN(packing)
typedef struct packing {
  const key *keys;
  int index_bits;
} packing;

INLINE int32_t OWN(index_in)(int32_t word, packing p) { return word & ((1 << p.index_bits) - 1); }

INLINE int32_t OWN(pack)(int32_t index, quantizer s, packing p) {
  return (int32_t)(OWN(quantize)(p.keys[index], s) << p.index_bits ^ 0x80000000U) | index;
}

/* The first word from `first` on that has the leading bits of the next, or at least n - 1. */
INLINE int64_t OWN(next_tie)(const int32_t *words, int64_t first, int64_t n, packing p) {
  const int64_t width = sizeof(narrow_vec) / (sizeof *words);
  for (; first < n - 1; first += width) {
    const narrow_vec change = NARROW(load)(words + first) ^ NARROW(load)(words + first + 1);
    const unsigned tied =
        NARROW(less)(change ^ INT32_MIN, NARROW(broadcast)(INT32_MIN + (1 << p.index_bits)));
    if (tied) return first + lowest_bit(tied);
  }
  return first;
}

INLINE void OWN(sort_by_insertion)(int32_t *words, int64_t n, packing p) {
  for (int64_t i = 1; i < n; i++) {
    const int32_t word = words[i];
    const key own = p.keys[OWN(index_in)(word, p)];
    int64_t j = i;
    for (; j > 0 && p.keys[OWN(index_in)(words[j - 1], p)] > own; j--) words[j] = words[j - 1];
    words[j] = word;
  }
}

static VF_TARGET void OWN(sort_words)(int32_t *words, int64_t n, quantizer s, packing p);

/* Sorts words that have the same leading bits. The words after them are left as they are. */
static VF_TARGET void OWN(break_tie)(int32_t *words, int64_t n, packing p) {
  key_range range = {KEY_MAX, KEY_MIN};
  for (int64_t i = 0; i < n; i++) {
    const key own = p.keys[OWN(index_in)(words[i], p)];
    range = (key_range){own < range.low ? own : range.low, own > range.high ? own : range.high};
  }
  if (range.low == range.high) return;
  const quantizer s = OWN(make_quantizer)(32 - p.index_bits, (spread){range, 0});
  for (int64_t i = 0; i < n; i++) words[i] = OWN(pack)(OWN(index_in)(words[i], p), s, p);
  const narrow_vec after = NARROW(load)(words + n);
  OWN(sort_words)(words, n, s, p);
  NARROW(store)(words + n, after);
}

static VF_TARGET void OWN(sort_words)(int32_t *words, int64_t n, quantizer s, packing p) {
  const vf_keyed_lane lane = NARROW(lane_of_keys)(words, n);
  NARROW(sort_by_network)(words, &lane);
  if (s.shift == 0) return;
  for (int64_t first = 0, end; (first = OWN(next_tie)(words, first, n, p)) < n - 1; first = end) {
    for (end = first + 2; end < n && (words[end] ^ words[first]) >> p.index_bits == 0;) end++;
    if (end - first <= INSERTION_LIMIT)
      OWN(sort_by_insertion)(words + first, end - first, p);
    else
      OWN(break_tie)(words + first, end - first, p);
  }
}

/* Fills `order` with the sorted elements' entries of `indices`, or with their positions in the lane
 * if that is NULL. */
static VF_NOINLINE VF_TARGET void OWN(sort_short)(int64_t *restrict order,
                                                  const vf_keyed_lane *lane,
                                                  const int64_t *restrict indices) {
  _Alignas(64) key keys[SHORT_LANE];
  _Alignas(64) int32_t words[SHORT_LANE + PADDING];
  const int32_t n = (int32_t)lane->n;
  const packing p = {keys, bit_length((uint64_t)n - 1)};
  const quantizer s = OWN(make_quantizer)(32 - p.index_bits, OWN(find_spread)(keys, *lane));
  for (int32_t i = 0; i < n; i++) words[i] = OWN(pack)(i, s, p);
  memset(words + n, 0, PADDING * sizeof *words); /* next_tie reads whole vectors */
  OWN(sort_words)(words, n, s, p);
  if (indices)
    for (int32_t i = 0; i < n; i++) order[i] = indices[OWN(index_in)(words[i], p)];
  else
    for (int32_t i = 0; i < n; i++) order[i] = OWN(index_in)(words[i], p);
}

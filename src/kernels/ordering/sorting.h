/* Stable sorting.
 *
 * In a short lane, the leading bits of each key and its index are packed into a word of 32 bits,
 * and the network sorts the words. The index makes that stable. Words whose leading bits tie are
 * sorted again by the bits that follow.
 *
 * A long lane is first dealt into buckets by the leading bits. Each bucket either is a small
 * fraction of the lane or has eight fewer bits to tell apart, so the time is linear. */

#define SHORT_LANE 2048
#define INSERTION_LIMIT 8
#define BUCKET_SIZE 512
#define FAN_OUT 256
#define MOST_BUCKETS (2 * FAN_OUT + 2)
#define MOST_BIN_BITS 14
#define BLOCK 256

/* Maps keys to numbers from 0 to `top`, in order. It loses nothing if `shift` is 0. */
#define scale OWN(scale)
typedef struct scale {
  key hole; /* no key but 0 is this close to 0 */
  key low;
  int shift;
  uint32_t top;
} scale;

/* Floats of both signs are far apart as keys, with all the tiny magnitudes between them. Closing
 * that hole leaves more bits to tell them apart. */
INLINE key OWN(close_hole)(key k, key hole) {
  const key capped = k < hole ? k : hole;
  return k - (capped > -hole ? capped : -hole);
}

INLINE scale OWN(scale_to)(int bits, key_range range, key hole) {
  range = (key_range){OWN(close_hole)(range.low, hole), OWN(close_hole)(range.high, hole)};
  const int shift = (int)vf_greater(bit_length(OWN(span)(range)) - bits, 0);
  return (scale){hole, range.low, shift, (uint32_t)(OWN(span)(range) >> shift)};
}

INLINE uint32_t OWN(scaled)(key k, scale s) {
  return (uint32_t)(((unsigned_key)OWN(close_hole)(k, s.hole) - (unsigned_key)s.low) >> s.shift);
}

/* Returns a scale of the lane's keys to so many bits, and copies them unless `copy` is NULL. */
INLINE scale OWN(survey)(key *copy, vf_keyed_lane lane, int bits) {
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
  const key_range range = {OWN(least_lane)(least), OWN(greatest_lane)(greatest)};
  return OWN(scale_to)(bits, range, lane.is_float ? OWN(least_lane)(hole) : 0);
}

/* ---- Short lanes ---- */

#define packing OWN(packing)
typedef struct packing {
  const key *keys;
  int index_bits;
} packing;

INLINE int32_t OWN(index_in)(int32_t word, packing p) { return word & ((1 << p.index_bits) - 1); }

INLINE int32_t OWN(pack)(int32_t index, scale s, packing p) {
  return (int32_t)(OWN(scaled)(p.keys[index], s) << p.index_bits ^ 0x80000000U) | index;
}

/* The first word from `first` on that has the leading bits of the next, or at least n - 1. */
INLINE int64_t OWN(next_tie)(const int32_t *words, int64_t first, int64_t n, packing p) {
  const int64_t width = sizeof(narrow_vec) / (sizeof *words);
  for (; first < n - 1; first += width) {
    const narrow_vec change = NARROW(load)(words + first) ^ NARROW(load)(words + first + 1);
    const unsigned tied =
        NARROW(less)(change ^ INT32_MIN, NARROW(repeat)(INT32_MIN + (1 << p.index_bits)));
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

static VF_TARGET void OWN(sort_words)(int32_t *words, int64_t n, scale s, packing p);

/* Sorts words that have the same leading bits. The words after them are left as they are. */
static VF_TARGET void OWN(break_tie)(int32_t *words, int64_t n, packing p) {
  key_range range = {KEY_MAX, KEY_MIN};
  for (int64_t i = 0; i < n; i++) {
    const key own = p.keys[OWN(index_in)(words[i], p)];
    range = (key_range){own < range.low ? own : range.low, own > range.high ? own : range.high};
  }
  if (range.low == range.high) return;
  const scale s = OWN(scale_to)(32 - p.index_bits, range, 0);
  for (int64_t i = 0; i < n; i++) words[i] = OWN(pack)(OWN(index_in)(words[i], p), s, p);
  const narrow_vec after = NARROW(load)(words + n);
  OWN(sort_words)(words, n, s, p);
  NARROW(store)(words + n, after);
}

static VF_TARGET void OWN(sort_words)(int32_t *words, int64_t n, scale s, packing p) {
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

/* `indices` are what to call the lane's elements in `order`. NULL stands for 0, 1, 2 and so on. */
static VF_TARGET void OWN(sort_short)(int64_t *restrict order, const vf_keyed_lane *lane,
                                      const int64_t *restrict indices) {
  _Alignas(64) key keys[SHORT_LANE];
  _Alignas(64) int32_t words[SHORT_LANE + SLACK];
  const int32_t n = (int32_t)lane->n;
  const packing p = {keys, bit_length((uint64_t)n - 1)};
  const scale s = OWN(survey)(keys, *lane, 32 - p.index_bits);
  for (int32_t i = 0; i < n; i++) words[i] = OWN(pack)(i, s, p);
  memset(words + n, 0, SLACK * sizeof *words);
  OWN(sort_words)(words, n, s, p);
  if (indices)
    for (int32_t i = 0; i < n; i++) order[i] = indices[OWN(index_in)(words[i], p)];
  else
    for (int32_t i = 0; i < n; i++) order[i] = OWN(index_in)(words[i], p);
}

/* ---- Long lanes ---- */

/* Keys beside the indices that they came from. */
#define pile OWN(pile)
typedef struct pile {
  key *keys;
  int64_t *indices;
} pile;

#define buckets OWN(buckets)
typedef struct buckets {
  int count;
  bool sorted; /* each holds one value */
  int64_t ends[MOST_BUCKETS];

} buckets;

INLINE int OWN(bin_bits)(int64_t n) {
  return (int)vf_clamp(bit_length((uint64_t)n) - 3, 8, MOST_BIN_BITS);
}

/* Each bucket is a stream of writes, and many streams are slow. So if the buckets must be dealt
 * again in any case, there are fewer of them. */
INLINE int64_t OWN(bucket_capacity)(int64_t n) {
  const int64_t share = vf_divide_up(n, FAN_OUT);
  return share <= SHORT_LANE ? vf_greater(share, BUCKET_SIZE) : 8 * share;
}

/* Reads up to BLOCK keys from `first` on, finds their bins, and returns how many there are. */
static VF_TARGET int64_t OWN(read_block)(key *restrict keys, uint32_t *restrict bins,
                                         const vf_keyed_lane *source, int64_t first, scale s) {
  const vf_keyed_lane lane = *source;
  const int64_t count = vf_lesser(BLOCK, lane.n - first);
  for (int64_t i = 0; i < count; i += WIDTH) OWN(store)(keys + i, OWN(keys_at)(lane, first + i));
  for (int64_t i = 0; i < count; i++) bins[i] = OWN(scaled)(keys[i], s);
  return count;
}

/* Joins neighbouring bins into buckets of at most `capacity` keys, unless one bin has more. Any two
 * neighbours among them have more than that together, which bounds their number. Each bin's count
 * is replaced by its bucket, and each bucket's end is set to its start. */
INLINE void OWN(plan_buckets)(buckets *b, int64_t *bins, int64_t bin_count, int64_t capacity) {
  int64_t total = 0, start = 0;
  int last = 0;
  b->ends[0] = 0;
  for (int64_t bin = 0; bin < bin_count; bin++) {
    const int64_t size = bins[bin];
    if (total + size - start > capacity && size > 0 && total > start)
      b->ends[++last] = start = total;
    total += size;
    bins[bin] = last;
  }
  b->count = last + 1;
}

/* Deals the lane into buckets, stably. `indices` is as for sort_short. `bins` is room to count. */
static VF_NOINLINE VF_TARGET void OWN(deal)(pile to, buckets *b, const vf_keyed_lane *lane,
                                            const int64_t *indices, scale s, int64_t *bins) {
  _Alignas(64) key keys[BLOCK];
  _Alignas(64) uint32_t bin_of[BLOCK];
  const int64_t n = lane->n;
  const int64_t bin_count = s.top + 1;
  memset(bins, 0, (size_t)bin_count * sizeof *bins);
  for (int64_t first = 0; first < n; first += BLOCK) {
    const int64_t count = OWN(read_block)(keys, bin_of, lane, first, s);
    for (int64_t i = 0; i < count; i++) bins[bin_of[i]]++;
  }
  /* Few enough values can have a bucket each. */
  b->sorted = s.shift == 0 && bin_count <= MOST_BUCKETS;
  const int64_t capacity = b->sorted ? 0 : OWN(bucket_capacity)(n);
  OWN(plan_buckets)(b, bins, bin_count, capacity);
  for (int64_t first = 0; first < n; first += BLOCK) {
    const int64_t count = OWN(read_block)(keys, bin_of, lane, first, s);
    for (int64_t i = 0; i < count; i++) {
      const int64_t place = b->ends[bins[bin_of[i]]]++;
      PREFETCH_NEXT_LINE(to.keys + place);
      PREFETCH_NEXT_LINE(to.indices + place);
      to.keys[place] = keys[i];
      to.indices[place] = indices ? indices[first + i] : first + i;
    }
  }
}

/* Sorts the indices of each bucket. `spare` has room for the largest. */
static VF_TARGET void OWN(sort_buckets)(pile all, const buckets *b, pile spare, int64_t *bins) {
  for (int64_t i = 0, start = 0; i < b->count && !b->sorted; start = b->ends[i++]) {
    const pile own = {all.keys + start, all.indices + start};
    const int64_t n = b->ends[i] - start;
    vf_keyed_lane lane = OWN(lane_of_keys)(own.keys, n);
    memcpy(spare.indices, own.indices, (size_t)n * sizeof *own.indices);
    if (n <= SHORT_LANE) {
      OWN(sort_short)(own.indices, &lane, spare.indices);
      continue;
    }
    const scale s = OWN(survey)(spare.keys, lane, OWN(bin_bits)(n));
    if (s.top == 0) continue;
    buckets inner;
    lane.elements = spare.keys;
    OWN(deal)(own, &inner, &lane, spare.indices, s, bins);
    OWN(sort_buckets)(own, &inner, spare, bins);
  }
}

static VF_NOINLINE VF_TARGET vf_status OWN(sort_long)(vf_call *call, int64_t *order,
                                                      const vf_keyed_lane *lane) {
  int64_t *bins = vf_scratch(call, (sizeof *bins) << OWN(bin_bits)(lane->n));
  const pile all = {bins ? vf_scratch(call, (size_t)lane->n * sizeof(key)) : NULL, order};
  if (!all.keys) return VF_ERR_NOMEM;
  buckets b;
  OWN(deal)(all, &b, lane, NULL, OWN(survey)(NULL, *lane, OWN(bin_bits)(lane->n)), bins);
  if (b.sorted) return VF_OK;

  int64_t largest = b.ends[0];
  for (int i = 1; i < b.count; i++) largest = vf_greater(largest, b.ends[i] - b.ends[i - 1]);
  const size_t room = (size_t)vf_align_up(largest, SLACK);
  int64_t *spare = vf_scratch(call, room * (sizeof *spare + sizeof(key)));
  if (!spare) return VF_ERR_NOMEM;
  OWN(sort_buckets)(all, &b, (pile){(key *)(spare + room), spare}, bins);
  return VF_OK;
}

/* This gives up within a vector or two on most lanes. */
INLINE bool OWN(is_sorted)(vf_keyed_lane lane) {
  for (int64_t i = 1; i < lane.n; i += WIDTH)
    if (OWN(less)(OWN(keys_at)(lane, i), OWN(keys_at)(lane, i - 1)) & OWN(first_lanes)(lane.n - i))
      return false;
  return true;
}

static VF_TARGET vf_status OWN(sort)(vf_call *call, int64_t *order, const vf_keyed_lane *lane) {
  const int64_t n = lane->n;
  if (OWN(is_sorted)(*lane)) {
    for (int64_t i = 0; i < n; i++) order[i] = i;
    return VF_OK;
  }
  if (n > SHORT_LANE) return OWN(sort_long)(call, order, lane);
  OWN(sort_short)(order, lane, NULL);
  return VF_OK;
}

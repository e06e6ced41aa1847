/* Stable sorting of a lane of any length.
 *
 * A long lane takes a most-significant-digit radix sort. One radix pass has three steps:
 *
 *   1. Count the keys by their leading bits. Each value of those bits is a bin of this histogram.
 *   2. Join neighbouring bins into buckets of similar size, however skewed the keys are.
 *   3. Move each key, with its index, to its bucket.
 *
 * A short bucket then goes to sort_short, and a long one takes another pass. Each bucket is either
 * a small fraction of its lane or has at least eight fewer bits to tell apart, so the time is
 * linear.
 */

#define BUCKET_SIZE 512 /* the least capacity of a bucket */
#define FAN_OUT 256     /* the number of buckets that a pass aims at */
#define MOST_BUCKETS (2 * FAN_OUT + 2)
#define MOST_BIN_BITS 14
#define BLOCK 256 /* keys whose bins are found in one go */

/* Keys beside the indices that they came from. */
#define indexed_keys OWN(indexed_keys)
typedef struct indexed_keys {
  key *keys;
  int64_t *indices;
} indexed_keys;

#define buckets OWN(buckets)
typedef struct buckets {
  int count;
  bool sorted; /* each bucket holds copies of one key, so none needs sorting */
  int64_t ends[MOST_BUCKETS];
} buckets;

/* About one bin per eight keys. */
INLINE int OWN(bin_bits)(int64_t n) {
  return (int)clamp64(bit_length((uint64_t)n) - 3, 8, MOST_BIN_BITS);
}

/* Writing to many buckets at once is slow. So if the buckets will need another pass in any case,
 * they are made larger and fewer. */
INLINE int64_t OWN(bucket_capacity)(int64_t n) {
  const int64_t share = divide_up(n, FAN_OUT);
  return share <= SHORT_LANE ? max64(share, BUCKET_SIZE) : 8 * share;
}

/* Reads up to BLOCK keys from `first` on, finds their bins, and returns how many there are. */
static VF_TARGET int64_t OWN(read_block)(key *restrict keys, uint32_t *restrict bins,
                                         const vf_keyed_lane *source, int64_t first, quantizer s) {
  const vf_keyed_lane lane = *source;
  const int64_t count = min64(BLOCK, lane.n - first);
  for (int64_t i = 0; i < count; i += WIDTH) OWN(store)(keys + i, OWN(keys_at)(lane, first + i));
  for (int64_t i = 0; i < count; i++) bins[i] = OWN(quantize)(keys[i], s);
  return count;
}

/* Joins neighbouring bins into buckets of at most `capacity` keys, unless one bin has more. Any two
 * neighbouring buckets have more than that together, so there are at most MOST_BUCKETS. Each bin's
 * count is replaced by the number of its bucket. ends[] gets each bucket's start, which the radix
 * pass then advances to its end. */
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

/* Moves the keys into buckets, and keeps their order within each. `indices` is as for sort_short.
 * `bins` has room for the histogram. */
static VF_NOINLINE VF_TARGET void OWN(radix_pass)(indexed_keys to, buckets *b,
                                                  const vf_keyed_lane *lane, const int64_t *indices,
                                                  quantizer s, int64_t *bins) {
  _Alignas(64) key keys[BLOCK];
  _Alignas(64) uint32_t bin_of[BLOCK];
  const int64_t n = lane->n;
  const int64_t bin_count = s.top + 1;
  memset(bins, 0, (size_t)bin_count * sizeof *bins);
  for (int64_t first = 0; first < n; first += BLOCK) {
    const int64_t count = OWN(read_block)(keys, bin_of, lane, first, s);
    for (int64_t i = 0; i < count; i++) bins[bin_of[i]]++;
  }
  /* If the keys take few enough values, each value gets a bucket. */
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
static VF_TARGET void OWN(sort_buckets)(indexed_keys all, const buckets *b, indexed_keys spare,
                                        int64_t *bins) {
  for (int64_t i = 0, start = 0; i < b->count && !b->sorted; start = b->ends[i++]) {
    const indexed_keys own = {all.keys + start, all.indices + start};
    const int64_t n = b->ends[i] - start;
    vf_keyed_lane lane = OWN(lane_of_keys)(own.keys, n);
    memcpy(spare.indices, own.indices, (size_t)n * sizeof *own.indices);
    if (n <= SHORT_LANE) {
      OWN(sort_short)(own.indices, &lane, spare.indices);
      continue;
    }
    const quantizer s = OWN(make_quantizer)(OWN(bin_bits)(n), OWN(find_spread)(spare.keys, lane));
    if (s.top == 0) continue;
    buckets inner;
    lane.elements = spare.keys;
    OWN(radix_pass)(own, &inner, &lane, spare.indices, s, bins);
    OWN(sort_buckets)(own, &inner, spare, bins);
  }
}

static VF_NOINLINE VF_TARGET vf_status OWN(sort_long)(vf_call *call, int64_t *order,
                                                      const vf_keyed_lane *lane) {
  const int bits = OWN(bin_bits)(lane->n);
  int64_t *bins = vf_scratch(call, (sizeof *bins) << bits);
  if (!bins) return VF_ERR_NOMEM;
  indexed_keys all;
  all.indices = order;
  all.keys = vf_scratch(call, (size_t)lane->n * sizeof(key));
  if (!all.keys) return VF_ERR_NOMEM;
  buckets b;
  OWN(radix_pass)
  (all, &b, lane, NULL, OWN(make_quantizer)(bits, OWN(find_spread)(NULL, *lane)), bins);
  if (b.sorted) return VF_OK;

  int64_t largest = b.ends[0];
  for (int i = 1; i < b.count; i++) largest = max64(largest, b.ends[i] - b.ends[i - 1]);
  const size_t room = (size_t)divide_up(largest, PADDING) * PADDING;
  int64_t *spare = vf_scratch(call, room * (sizeof *spare + sizeof(key)));
  if (!spare) return VF_ERR_NOMEM;
  OWN(sort_buckets)(all, &b, (indexed_keys){(key *)(spare + room), spare}, bins);
  return VF_OK;
}

/* Whether the keys strictly decrease or, without `falling`, never decrease. For most lanes the
 * first vector or two show that they do not. */
INLINE bool OWN(is_monotonic)(vf_keyed_lane lane, bool falling) {
  for (int64_t i = 1; i < lane.n; i += WIDTH) {
    const unsigned falls = OWN(less)(OWN(keys_at)(lane, i), OWN(keys_at)(lane, i - 1));
    if ((falling ? ~falls : falls) & OWN(first_slots)(lane.n - i)) return false;
  }
  return true;
}

static VF_TARGET vf_status OWN(sort)(vf_call *call, int64_t *order, const vf_keyed_lane *lane) {
  const int64_t n = lane->n;
  const bool falling = OWN(less)(OWN(key_of)(*lane, n - 1), OWN(key_of)(*lane, 0));
  if (OWN(is_monotonic)(*lane, falling)) {
    for (int64_t i = 0; i < n; i++) order[i] = falling ? n - 1 - i : i;
    return VF_OK;
  }
  if (n > SHORT_LANE) return OWN(sort_long)(call, order, lane);
  OWN(sort_short)(order, lane, NULL);
  return VF_OK;
}

/* Selection in linear time, after Floyd and Rivest.
 *
 * A sorted sample suggests two keys that closely bracket the wanted one. One pass counts the keys
 * below the bracket and keeps those inside it, and the search goes on among them until they are
 * few enough for the network. A round that keeps most of its keys is followed by one that halves
 * the range of their values, which can happen only once per bit of a key. */

#define FEW_KEYS (WIDTH > 1 ? 6 * WIDTH : 8)
#define FEWEST_SAMPLE_BITS (WIDTH > 4 ? 4 : 3)
#define MOST_SAMPLE_BITS 10

/* The first index of a key that the lane has. */
static VF_TARGET int64_t OWN(find)(const vf_keyed_lane *source, key wanted) {
  const vf_keyed_lane lane = *source;
  for (int64_t i = 0; i < lane.n; i += WIDTH) {
    const unsigned found = OWN(equal)(OWN(keys_at)(lane, i), OWN(broadcast)(wanted));
    if (found) return i + lowest_bit(found);
  }
  return 0;
}

/* One element from each of `size` equal stretches. The place within a stretch follows the golden
 * ratio, so that periodic data does not fool the sample. */
INLINE void OWN(sort_sample)(key *sample, int64_t size, int64_t stretch, vf_keyed_lane lane) {
  for (int64_t i = 0; i < size; i++) {
    const int64_t index = i * stretch + ((uint16_t)(i * 40503) * stretch >> 16);
    memcpy(sample + i, OWN(element_at)(lane, index), sizeof(key));
  }
  lane.elements = sample;
  lane.n = size;
  OWN(sort_by_network)(sample, &lane);
}

/* The bracket reaches a margin to each side of the wanted rank's place in the sample. That margin
 * is about one standard deviation for a small sample, where a miss costs little, and
 * nearly three for the largest. */
INLINE key_range OWN(guess_bracket)(vf_keyed_lane lane, int64_t rank, key_range known) {
  _Alignas(64) key sample[1 << MOST_SAMPLE_BITS];
  const int size_bits =
      (int)clamp64(bit_length((uint64_t)lane.n / 48), FEWEST_SAMPLE_BITS, MOST_SAMPLE_BITS);
  const int64_t size = (int64_t)1 << size_bits;
  OWN(sort_sample)(sample, size, lane.n >> size_bits, lane);
  const int64_t centre = (int64_t)((float)rank / (float)lane.n * (float)size);
  const int64_t margin = size / 24 + (size > 8 ? 2 : 1);
  return (key_range){centre - margin >= 0 ? sample[centre - margin] : known.low,
                     centre + margin < size ? sample[centre + margin] : known.high};
}

/* The lower half of the range from the least key to the greatest. Measuring that range anew means
 * that a lane of a few repeated values needs only a few rounds. */
INLINE key_range OWN(lower_half)(vf_keyed_lane lane) {
  const key_range all = OWN(find_spread)(NULL, lane).range;
  return (key_range){all.low, all.low + (key)(OWN(span)(all) / 2)};
}

#define filter_counts OWN(filter_counts)
typedef struct filter_counts {
  int64_t below, inside;
  bool has_nan;
} filter_counts;

INLINE void OWN(filter_vector)(filter_counts *counts, key *kept, vec keys, unsigned present,
                               key_range bracket) {
  const unsigned below = OWN(less)(keys, OWN(broadcast)(bracket.low)) & present;
  const unsigned inside = present & ~(below | OWN(less)(OWN(broadcast)(bracket.high), keys));
  OWN(compress_store)(kept + counts->inside, keys, inside);
  counts->below += OWN(count_slots)(below);
  counts->inside += OWN(count_slots)(inside);
}

INLINE filter_counts OWN(filter_lane)(key *kept, vf_keyed_lane lane, bool is_float,
                                      key_range bracket) {
  lane.is_float = is_float;
  filter_counts counts = {0, 0, false};
  vec greatest = OWN(broadcast)(KEY_MIN);
  int64_t i = 0;
  for (; lane.n - i > WIDTH; i += WIDTH) {
    const vec keys = OWN(to_keys)(OWN(load)(OWN(element_at)(lane, i)), lane);
    OWN(filter_vector)(&counts, kept, keys, ALL_SLOTS, bracket);
    greatest = OWN(max)(greatest, keys);
  }
  const vec last = OWN(keys_at)(lane, i);
  OWN(filter_vector)(&counts, kept, last, OWN(first_slots)(lane.n - i), bracket);
  counts.has_nan = is_float && OWN(equal)(OWN(max)(greatest, last), OWN(broadcast)(KEY_MAX));
  return counts;
}

/* Copies the keys that are inside the bracket. Selection spends most of its time here, so floats
 * and integers get a loop each. `has_nan` is for a lane that is not descending. */
static VF_TARGET filter_counts OWN(filter)(key *kept, const vf_keyed_lane *lane,
                                           key_range bracket) {
  return lane->is_float ? OWN(filter_lane)(kept, *lane, true, bracket)
                        : OWN(filter_lane)(kept, *lane, false, bracket);
}

/* `kept` and `spare` each have room for the lane's keys. With `nan_wins`, a NaN gives KEY_MAX. */
INLINE key OWN(select_key)(const vf_keyed_lane *lane, int64_t rank, bool nan_wins, key *kept,
                           key *spare) {
  vf_keyed_lane rest;
  key_range known = {KEY_MIN, KEY_MAX};
  for (bool stalled = false; lane->n > FEW_KEYS;) {
    key_range bracket = stalled ? OWN(lower_half)(*lane) : OWN(guess_bracket)(*lane, rank, known);
    filter_counts counts = OWN(filter)(kept, lane, bracket);
    if (nan_wins && counts.has_nan) return KEY_MAX;
    if (rank < counts.below || rank >= counts.below + counts.inside) {
      bracket = rank < counts.below ? (key_range){known.low, bracket.low - 1}
                                    : (key_range){bracket.high + 1, known.high};
      counts = OWN(filter)(kept, lane, bracket);
    }
    if (bracket.low == bracket.high) return bracket.low;
    stalled = !stalled && counts.inside > lane->n - lane->n / 4;
    known = bracket;
    rank -= counts.below;
    rest = OWN(lane_of_keys)(kept, counts.inside);
    lane = &rest;
    key *const filled = kept;
    kept = spare;
    spare = filled;
  }
  OWN(sort_by_network)(kept, lane);
  return nan_wins && kept[lane->n - 1] == KEY_MAX ? KEY_MAX : kept[rank];
}

static VF_TARGET vf_status OWN(select)(vf_call *call, int64_t *index, const vf_keyed_lane *lane,
                                       int64_t rank, bool nan_wins) {
  _Alignas(64) key on_stack[2 * (256 + PADDING)];
  const int64_t room = divide_up(lane->n, PADDING) * PADDING + PADDING;
  const size_t bytes = 2 * (size_t)room * sizeof(key);
  key *keys = bytes <= sizeof on_stack ? on_stack : vf_scratch(call, bytes);
  if (!keys) return VF_ERR_NOMEM;
  nan_wins = nan_wins && lane->is_float;
  *index = OWN(find)(lane, OWN(select_key)(lane, rank, nan_wins, keys, keys + room));
  return VF_OK;
}

static VF_TARGET int64_t OWN(count_nans)(const vf_keyed_lane *source) {
  const vf_keyed_lane lane = *source;
  int64_t count = 0;
  for (int64_t i = 0; lane.is_float && i < lane.n; i += WIDTH) {
    const unsigned nans =
        OWN(equal)(OWN(keys_at)(lane, i), OWN(broadcast)(KEY_MAX ^ (key)lane.flip));
    count += OWN(count_slots)(nans & OWN(first_slots)(lane.n - i));
  }
  return count;
}

static VF_TARGET vf_key_rank OWN(rank_of)(const vf_keyed_lane *source, int64_t index) {
  const vf_keyed_lane lane = *source;
  const vec own = OWN(key_of)(lane, index), none = OWN(broadcast)(KEY_MAX);
  vec next = none;
  vf_key_rank rank = {0, 0, index};
  for (int64_t i = 0; i < lane.n; i += WIDTH) {
    const vec keys = OWN(keys_at)(lane, i);
    const unsigned present = OWN(first_slots)(lane.n - i);
    rank.before += OWN(count_slots)(OWN(less)(keys, own) & present);
    rank.equal += OWN(count_slots)(OWN(equal)(keys, own) & present);
    next = OWN(min)(next, OWN(blend)(WHERE(keys > own), keys, none));
  }
  if (rank.before + rank.equal < lane.n) rank.next = OWN(find)(source, OWN(least_slot)(next));
  return rank;
}

static VF_TARGET void OWN(smallest)(int64_t *indices, const vf_keyed_lane *source, int64_t count,
                                    int64_t last) {
  const vf_keyed_lane lane = *source;
  const vec limit = OWN(key_of)(lane, last);
  int64_t ties = count - OWN(rank_of)(source, last).before;
  for (int64_t i = 0; i < lane.n; i += WIDTH) {
    const vec keys = OWN(keys_at)(lane, i);
    const unsigned present = OWN(first_slots)(lane.n - i);
    unsigned taken = OWN(less)(keys, limit) & present, tied = OWN(equal)(keys, limit) & present;
    for (; tied && ties > 0; tied &= tied - 1, ties--) taken |= tied & -tied;
    for (; taken; taken &= taken - 1) *indices++ = i + lowest_bit(taken);
  }
}

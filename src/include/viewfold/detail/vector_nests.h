/* What the loops of "nests.h" call, for one instance.
 *
 * A vector's elements start at the offset `at`, and lie `step` apart. Only its first `count` slots
 * are within their axis. A load fills the others with copies of the first, so they raise no flag
 * that it does not. The usual cases are inline, and the others are not, to keep the loops small. */

#ifndef VF_NEST_NAMES
#define VF_NEST_NAMES
#define vf_element VF_PLAIN_TYPE
#define vf_total VF_VEC(total)
#define vf_first_integer VF_VEC(first_integer)
#define vf_slots_before VF_VEC(slots_before)
#define vf_spaced_slots_before VF_VEC(spaced_slots_before)
#define vf_positions_from VF_VEC(positions_from)
#define vf_mask_of_slots VF_VEC(mask_of_slots)
#define vf_vec_up_to VF_VEC(up_to)
#define vf_ivec_up_to VF_VEC(signed_up_to)
#define vf_vec_swap_slots VF_VEC(swap_slots)
#define vf_ivec_swap_slots VF_VEC(signed_swap_slots)
#define vf_get_loose_vec VF_VEC(get_loose_vec)
#define vf_get_ivec VF_VEC(get_ivec)
#define vf_get_ivec_or VF_VEC(get_ivec_or)
#define vf_put_ivec VF_VEC(put_ivec)
#define vf_with_carry VF_VEC(with_carry)
#define vf_count_step VF_VEC(count_step)
#define vf_strip_width VF_VEC(strip_width)
#define vf_vectors_in(count) (((count) + VF_WIDTH - 1) / VF_WIDTH)
#define vf_clear_sums(sums, cells) memset(sums, 0, (size_t)(cells) * sizeof *(sums))
#define vf_count_strip VF_VEC(count_strip)
#define vf_settle_sums VF_VEC(settle_sums)
#define vf_sum_of_vecs VF_VEC(sum_of_vecs)
#define vf_add_up_slots VF_VEC(add_up_slots)

/* These take the elements of a tensor, or the numbers of a buffer. The two differ for long double.
 */
#define VF_NUMBERS(items) (void *)(items), sizeof *(items)
#define vf_get_vec(items, ...) VF_VEC(get_vec)(VF_NUMBERS(items), __VA_ARGS__)
#define vf_get_vec_or(items, ...) VF_VEC(get_vec_or)(VF_NUMBERS(items), __VA_ARGS__)
#define vf_put_vec(items, ...) VF_VEC(put_vec)(VF_NUMBERS(items), __VA_ARGS__)
#define vf_put_one(items, at, x) VF_VEC(put_vec)(VF_NUMBERS(items), at, 0, 1, x)
#define vf_add_vec(items, ...) VF_VEC(add_vec)(VF_NUMBERS(items), __VA_ARGS__)
#define vf_give_vec(items, ...) VF_VEC(give_vec)(VF_NUMBERS(items), __VA_ARGS__)

/* Whether a vector whose elements are apart is moved inline. A wide one has the time for a call. */
#define VF_SPACED_INLINE (VF_WIDTH <= 8 && vf_group(2) > 1)

/* The accumulators of the largest tile. */
#define VF_MOST_CELLS 8

/* Those of a strip, which stay in the first cache. */
#define VF_STRIP_CELLS ((int64_t)(16384 / sizeof(vf_vec)))

#define vf_first_slot(vector) VF_JOIN(VF_FIRST_SLOT_IF, VF_ISA_BYTES)(vector)
#define VF_FIRST_SLOT_IF_0(vector) (vector)
#define VF_FIRST_SLOT_IF_16(vector) (vector)[0]
#define VF_FIRST_SLOT_IF_32(vector) (vector)[0]
#define VF_FIRST_SLOT_IF_64(vector) (vector)[0]

#ifdef __GNUC__
#define VF_SELDOM static __attribute__((noinline, unused)) VF_FORMULA_TARGET
/* Asks for an element, as far as the second cache. It may lie outside the tensor, so its offset is
 * added as an integer. */
#define vf_prefetch(items, at) \
  __builtin_prefetch((const void *)((uintptr_t)(items) + (uintptr_t)(at) * sizeof *(items)), 0, 2)
#else
#define VF_SELDOM static
#define vf_prefetch(items, at) (void)(at)
#endif
#endif

/* ---- Slots ---- */

VF_INLINE unsigned vf_slots_before(int64_t last, int64_t position) {
  return (unsigned)vf_at_most(last - position, VF_WIDTH);
}

/* The same for slots whose positions are `pace` apart. */
VF_INLINE unsigned vf_spaced_slots_before(int64_t last, int64_t position, int64_t pace) {
  if (VF_LIKELY(position + (VF_WIDTH - 1) * pace < last)) return VF_WIDTH;
  unsigned count = 1;
  while (position + count * pace < last) count++;
  return count;
}

VF_INLINE vf_ivec VF_VEC(slot_numbers)(void) { return (vf_ivec){VF_EACH_SLOT(VF_SLOT_NUMBER, 0)}; }

VF_INLINE vf_ivec vf_ivec_up_to(unsigned count, vf_ivec x, vf_ivec rest) {
  if (VF_LIKELY(count == VF_WIDTH)) return x;
  return vf_ivec_select(VF_VEC(slot_numbers)() < vf_ivec_of(count), x, rest);
}

VF_INLINE vf_vec vf_vec_up_to(unsigned count, vf_vec x, vf_vec rest) {
  if (VF_LIKELY(count == VF_WIDTH)) return x;
  return vf_vec_select(VF_VEC(slot_numbers)() < vf_ivec_of(count), x, rest);
}

VF_INLINE vf_ivec vf_positions_from(int64_t first, unsigned count) {
  return vf_ivec_add(vf_ivec_of(first),
                     vf_ivec_up_to(count, VF_VEC(slot_numbers)(), vf_ivec_of(0)));
}

VF_INLINE vf_ivec vf_mask_of_slots(unsigned slots) {
  return (vf_ivec_of(slots) >> VF_VEC(slot_numbers)() & 1) != 0;
}

/* Picks slots by their numbers, in which those of b follow those of a. */
VF_INLINE vf_ivec VF_VEC(pick_slots)(vf_ivec a, vf_ivec b, vf_ivec numbers) {
#if VF_WIDTH > 1 && !defined(__clang__)
  return __builtin_shuffle(a, b, numbers);
#else
  vf_ivec picked = a;
  for (int i = 0; i < VF_WIDTH; i++) {
    const int from = (int)VF_LANE(numbers, i);
    VF_LANE(picked, i) = from < VF_WIDTH ? VF_LANE(a, from) : VF_LANE(b, from - VF_WIDTH);
  }
  return picked;
#endif
}

/* Each slot gets the value of the one whose number differs from its own in one bit. */
VF_INLINE vf_ivec vf_ivec_swap_slots(vf_ivec x, int bit) {
  return VF_VEC(pick_slots)(x, x, VF_VEC(slot_numbers)() ^ vf_ivec_of(bit));
}

VF_INLINE vf_vec vf_vec_swap_slots(vf_vec x, int bit) {
  return VF_WIDTH > 1 ? (vf_vec)vf_ivec_swap_slots((vf_ivec)x, bit) : x;
}

VF_INLINE int64_t vf_first_integer(vf_vec x) {
  return VF_IS_FLOAT ? vf_real_to_integer((double)vf_first_slot(x)) : (int64_t)vf_first_slot(x);
}

/* ---- Numbers ---- */

VF_INLINE vf_number VF_VEC(get_number)(const void *items, size_t bytes, vf_offset at) {
  if (bytes == sizeof(vf_number)) return vf_at((const vf_number *)items, at);
  return vf_at((const vf_element *)items, at);
}

VF_INLINE void VF_VEC(put_number)(void *items, size_t bytes, vf_offset at, vf_number x) {
  if (bytes == sizeof(vf_number))
    vf_at((vf_number *)items, at) = x;
  else
    vf_at((vf_element *)items, at) = (vf_element)x;
}

VF_SELDOM vf_vec VF_VEC(gather_or)(const void *items, size_t bytes, vf_offset at, vf_offset step,
                                   unsigned count, unsigned slots, vf_vec x) {
#define VF_GATHERED(unused, i)                                                           \
  (slots >> (i)&1                      ? VF_VEC(get_number)(items, bytes, at + (i)*step) \
   : (i) >= (int)count && (slots & 1U) ? VF_VEC(get_number)(items, bytes, at)            \
                                       : VF_LANE(x, i))
  return (vf_vec){VF_EACH_SLOT(VF_GATHERED, 0)};
#undef VF_GATHERED
}

VF_INLINE vf_vec VF_VEC(load_spaced)(const vf_number *items, vf_offset step) {
#define VF_SPACED(unused, i) vf_at(items, (i)*step)
  return (vf_vec){VF_EACH_SLOT(VF_SPACED, 0)};
#undef VF_SPACED
}

VF_SELDOM vf_vec VF_VEC(gather)(const vf_number *items, vf_offset step, unsigned count) {
  if (count == VF_WIDTH) return VF_VEC(load_spaced)(items, step);
  return VF_VEC(gather_or)(items, sizeof *items, 0, step, count, vf_first_slots(count),
                           vf_vec_of(0));
}

/* Fewer elements than slots. If they are known to be adjacent, a masked load takes them. */
VF_INLINE vf_vec VF_VEC(load_some)(const vf_number *items, vf_offset step, unsigned count) {
#if defined(VF_NATIVE) && VF_ISA_BYTES == 64
  if (__builtin_constant_p(step) && step == 1)
    return VF_NATIVE(mask_loadu, vf_vec_of(*items), vf_first_slots(count), items);
#elif defined(VF_NATIVE) && VF_ISA_BYTES == 32
  const vf_ivec mask = VF_VEC(slot_numbers)() < vf_ivec_of(count);
  if (__builtin_constant_p(step) && step == 1)
    return VF_NATIVE(blendv, vf_vec_of(*items), VF_NATIVE(maskload, items, (__m256i)mask),
                     (vf_vec)mask);
#endif
  return VF_VEC(gather)(items, step, count);
}

/* Every second element. The two loads overlap, so as not to pass the last. */
VF_INLINE vf_vec VF_VEC(load_alternate)(const vf_number *items) {
  const vf_ivec even = VF_VEC(slot_numbers)() * 2;
  return (vf_vec)VF_VEC(pick_slots)((vf_ivec)vf_vec_load(items),
                                    (vf_ivec)vf_vec_load(items + VF_WIDTH - 1),
                                    even + vf_ivec_from_mask(even >= VF_WIDTH));
}

VF_INLINE vf_vec VF_VEC(get_vec)(const void *items, size_t bytes, vf_offset at, vf_offset step,
                                 unsigned count) {
  if (VF_WIDTH == 1) return vf_vec_of(VF_VEC(get_number)(items, bytes, at));
  const vf_number *first = &vf_at((const vf_number *)items, at);
  if (!VF_LIKELY(count == VF_WIDTH)) return VF_VEC(load_some)(first, step, count);
  if (step == 1) return vf_vec_load(first);
  if (VF_WIDTH > 4 && step == 2) return VF_VEC(load_alternate)(first);
  return VF_SPACED_INLINE ? VF_VEC(load_spaced)(first, step) : VF_VEC(gather)(first, step, count);
}

/* The elements of a loose operand are numbers, or have one of VF_SHORT_FLOATS. */
VF_INLINE vf_vec vf_get_loose_vec(const void *items, vf_dtype dtype, vf_offset at, vf_offset step,
                                  unsigned count) {
#if VF_HAS_BFLOAT16
  if (dtype != VF_PLAIN_DTYPE) {
    const uint16_t *first = &vf_at((const uint16_t *)items, at);
#define VF_SPACED(unused, i) vf_at(first, (i) < (int)count ? (i)*step : 0)
    const VF_VEC(halves) halves = {VF_EACH_SLOT(VF_SPACED, 0)};
#undef VF_SPACED
#if VF_HAS_FLOAT16
    if (dtype == VF_FLOAT16) return VF_VEC(load_float16)(&halves);
#endif
    return VF_VEC(load_bfloat16)(&halves);
  }
#endif
  return VF_VEC(get_vec)(items, sizeof(vf_element), at, step, count);
}

/* Reads only `slots`, and takes the others from `outside`. */
VF_INLINE vf_vec VF_VEC(get_vec_or)(const void *items, size_t bytes, vf_offset at, vf_offset step,
                                    unsigned count, unsigned slots, vf_vec outside) {
  if (VF_LIKELY(slots == vf_first_slots(count)))
    return VF_VEC(get_vec)(items, bytes, at, step, count);
  return VF_VEC(gather_or)(items, bytes, at, step, count, slots, outside);
}

VF_SELDOM void VF_VEC(scatter)(vf_number *items, vf_offset at, vf_offset step, unsigned count,
                               vf_vec x) {
  for (unsigned i = 0; i < count; i++) vf_at(items, at + i * step) = VF_LANE(x, i);
}

VF_INLINE void VF_VEC(put_vec)(void *items, size_t bytes, vf_offset at, vf_offset step,
                               unsigned count, vf_vec x) {
  if (VF_WIDTH == 1 || count == 1) {
    VF_VEC(put_number)(items, bytes, at, vf_first_slot(x));
  } else if (!VF_LIKELY(count == VF_WIDTH && (step == 1 || VF_SPACED_INLINE))) {
    VF_VEC(scatter)(items, at, step, count, x);
  } else if (step == 1) {
    vf_vec_store(&vf_at((vf_number *)items, at), x);
  } else {
    VF_UNROLL
    for (int i = 0; i < VF_WIDTH; i++) vf_at((vf_number *)items, at + i * step) = VF_LANE(x, i);
  }
}

/* ---- Integers ---- */

VF_INLINE int64_t VF_VEC(get_integer)(const void *items, vf_dtype dtype, vf_offset at) {
  switch (dtype) {
  case VF_INT8: return vf_at((const int8_t *)items, at); /* NOLINT(bugprone-signed-char-misuse) */
  case VF_UINT8: return vf_at((const uint8_t *)items, at);
  case VF_INT16: return vf_at((const int16_t *)items, at);
  case VF_UINT16: return vf_at((const uint16_t *)items, at);
  case VF_INT32: return vf_at((const int32_t *)items, at);
  case VF_UINT32: return vf_at((const uint32_t *)items, at);
  default: return vf_at((const int64_t *)items, at);
  }
}

VF_SELDOM vf_ivec VF_VEC(gather_integers)(const void *items, vf_dtype dtype, vf_offset at,
                                          vf_offset step, unsigned count, unsigned slots,
                                          vf_ivec x) {
  for (unsigned i = 0; i < VF_WIDTH; i++) {
    const unsigned from = i < count ? i : 0;
    if (slots >> from & 1)
      VF_LANE(x, i) = (VF_VEC(int))VF_VEC(get_integer)(items, dtype, at + from * step);
  }
  return x;
}

VF_INLINE vf_ivec VF_VEC(load_integers)(const void *items, vf_dtype dtype, vf_offset at) {
  if (dtype == VF_INTEGERS_DTYPE) {
    vf_ivec x;
    memcpy(&x, &vf_at((const VF_VEC(int) *)items, at), sizeof x);
    return x;
  }
#if VF_X86 && VF_ISA_BYTES > 16 && VF_NUMBER_BYTES == 4
  const void *bytes = (const char *)items + (int64_t)at;
#if VF_ISA_BYTES == 64
  if (dtype == VF_INT8) return (vf_ivec)_mm512_cvtepi8_epi32(_mm_loadu_si128(bytes));
  if (dtype == VF_UINT8) return (vf_ivec)_mm512_cvtepu8_epi32(_mm_loadu_si128(bytes));
#else
  if (dtype == VF_INT8) return (vf_ivec)_mm256_cvtepi8_epi32(_mm_loadl_epi64(bytes));
  if (dtype == VF_UINT8) return (vf_ivec)_mm256_cvtepu8_epi32(_mm_loadl_epi64(bytes));
#endif
#endif
#define VF_LOADED(unused, i) (VF_VEC(int)) VF_VEC(get_integer)(items, dtype, at + (i))
  return (vf_ivec){VF_EACH_SLOT(VF_LOADED, 0)};
#undef VF_LOADED
}

VF_INLINE vf_ivec vf_get_ivec_or(const void *items, vf_dtype dtype, vf_offset at, vf_offset step,
                                 unsigned count, unsigned slots, vf_ivec outside) {
  if (VF_LIKELY(slots == vf_first_slots(VF_WIDTH) && step == 1))
    return VF_VEC(load_integers)(items, dtype, at);
  return VF_VEC(gather_integers)(items, dtype, at, step, count, slots, outside);
}

VF_INLINE vf_ivec vf_get_ivec(const void *items, vf_dtype dtype, vf_offset at, vf_offset step,
                              unsigned count) {
  return vf_get_ivec_or(items, dtype, at, step, count, vf_first_slots(count), vf_ivec_of(0));
}

#define vf_put_int(items, at, x) (vf_at(items, at) = (x))

/* An integer is stored as int64 or, if it always fits, as int32. */
VF_INLINE void vf_put_ivec(void *items, vf_dtype dtype, vf_offset at, vf_offset step,
                           unsigned count, vf_ivec x) {
  if (dtype == VF_INTEGERS_DTYPE && VF_LIKELY(count == VF_WIDTH && step == 1)) {
    memcpy(&vf_at((VF_VEC(int) *)items, at), &x, sizeof x);
    return;
  }
  for (unsigned i = 0; i < count; i++)
    if (dtype == VF_INT32)
      vf_at((int32_t *)items, at + i * step) = (int32_t)VF_LANE(x, i);
    else
      vf_at((int64_t *)items, at + i * step) = VF_LANE(x, i);
}

/* ---- Sums ----
 * A carry collects what the additions to its sum have rounded away. Beside an infinite sum it is
 * NaN, and is then left out. Integers lose nothing. */

typedef struct {
  vf_vec sum, carry;
} vf_total;

VF_INLINE vf_vec vf_with_carry(vf_vec sum, vf_vec carry) {
  return vf_vec_select(vf_vec_is_finite(sum), vf_vec_add(sum, carry), sum);
}

/* Knuth's two-sum. The sum then takes what it can of the carry, which would otherwise grow until it
 * drifted like any plain sum. */
VF_INLINE vf_total VF_VEC(total_plus)(vf_total total, vf_vec x) {
  const vf_vec sum = vf_vec_add(total.sum, x);
  if (!VF_IS_FLOAT) return (vf_total){sum, total.carry};
  const vf_vec taken = sum - total.sum;
  const vf_vec carry = total.carry + ((total.sum - (sum - taken)) + (x - taken));
  total.sum = vf_with_carry(sum, carry);
  total.carry = carry - (total.sum - sum);
  return total;
}

/* One slot at a time, since several may have the same place. */
VF_INLINE void VF_VEC(add_number)(void *items, size_t bytes, void *carries, vf_offset at,
                                  vf_number x) {
  vf_total total = {vf_vec_of(VF_VEC(get_number)(items, bytes, at)),
                    vf_vec_of(VF_VEC(get_number)(carries, bytes, at))};
  total = VF_VEC(total_plus)(total, vf_vec_of(x));
  VF_VEC(put_number)(items, bytes, at, vf_first_slot(total.sum));
  VF_VEC(put_number)(carries, bytes, at, vf_first_slot(total.carry));
}

VF_SELDOM void VF_VEC(add_slots)(void *items, size_t bytes, void *carries, vf_offset at,
                                 vf_offset step, unsigned slots, vf_vec x) {
  for (unsigned i = 0; i < VF_WIDTH; i++)
    if (slots >> i & 1) VF_VEC(add_number)(items, bytes, carries, at + i * step, VF_LANE(x, i));
}

VF_INLINE void VF_VEC(add_vec)(void *items, size_t bytes, void *carries, vf_offset at,
                               vf_offset step, unsigned slots, vf_vec x) {
  if (VF_WIDTH > 1 && VF_LIKELY(slots == vf_first_slots(VF_WIDTH) && step == 1)) {
    vf_number *sum = &vf_at((vf_number *)items, at), *carry = &vf_at((vf_number *)carries, at);
    const vf_total total = VF_VEC(total_plus)((vf_total){vf_vec_load(sum), vf_vec_load(carry)}, x);
    vf_vec_store(sum, total.sum);
    vf_vec_store(carry, total.carry);
  } else if (slots == 1) {
    VF_VEC(add_number)(items, bytes, carries, at, vf_first_slot(x));
  } else {
    VF_VEC(add_slots)(items, bytes, carries, at, step, slots, x);
  }
}

/* Stores a gradient or, if the call sums it, adds it. */
VF_INLINE void VF_VEC(give_vec)(void *items, size_t bytes, void *carries, vf_offset at,
                                vf_offset step, unsigned count, vf_vec x) {
  if (carries)
    VF_VEC(add_vec)(items, bytes, carries, at, step, vf_first_slots(count), x);
  else
    VF_VEC(put_vec)(items, bytes, at, step, count, x);
}

/* The first run starts the totals, so a short sum never touches them. */
VF_SELDOM void VF_VEC(end_run)(vf_total *totals, const vf_vec *sums, int cells, bool is_first) {
  for (int i = 0; i < cells; i++)
    totals[i] =
        is_first ? (vf_total){sums[i], vf_vec_of(0)} : VF_VEC(total_plus)(totals[i], sums[i]);
}

/* At the end of each run of steps, moves a tile's accumulators to their totals. They go through a
 * copy, since they could not stay in registers if a call had their address. */
VF_INLINE void vf_count_step(int64_t *steps, vf_vec *sums, vf_total *totals, int cells) {
  if (VF_LIKELY(++*steps % VF_STEPS_PER_RUN != 0)) return;
  vf_vec copies[VF_MOST_CELLS];
  VF_UNROLL
  for (int i = 0; i < cells; i++) {
    copies[i] = sums[i];
    sums[i] = vf_vec_of(0);
  }
  VF_VEC(end_run)(totals, copies, cells, *steps == VF_STEPS_PER_RUN);
}

/* The columns of a strip, or 0 if tiles are quicker: for many rows, for narrow ones, and for a
 * matrix that is small enough for the second cache. */
VF_INLINE int64_t vf_strip_width(int64_t rows, int64_t columns, int64_t steps) {
  const bool is_large =
      (double)columns * (double)steps * sizeof(vf_number) >= (double)rows * 0x1p18;
  if (rows < 1 || rows > 4 || columns < 8 * VF_WIDTH * rows || !is_large) return 0;
  return VF_STRIP_CELLS / rows * VF_WIDTH;
}

/* vf_count_step, for accumulators in memory. */
VF_INLINE void vf_count_strip(int64_t *steps, vf_vec *sums, vf_total *totals, int64_t cells) {
  if (VF_LIKELY(++*steps % VF_STEPS_PER_RUN != 0)) return;
  VF_VEC(end_run)(totals, sums, (int)cells, *steps == VF_STEPS_PER_RUN);
  vf_clear_sums(sums, cells);
}

/* Brings the totals back. */
VF_INLINE void vf_settle_sums(int64_t steps, vf_vec *sums, const vf_total *totals, int cells) {
  if (steps < VF_STEPS_PER_RUN) return;
  VF_UNROLL
  for (int i = 0; i < cells; i++)
    sums[i] = vf_vec_add(vf_with_carry(totals[i].sum, totals[i].carry), sums[i]);
}

VF_INLINE vf_vec vf_sum_of_vecs(const vf_vec *x, int count) {
  vf_vec sum = x[0];
  VF_UNROLL
  for (int i = 1; i < count; i++) sum = vf_vec_add(sum, x[i]);
  return sum;
}

/* One level of vf_add_up_slots, which adds each slot to the one whose number differs from its own
 * in `bit`. The slots that lack the bit keep the sums of a, and the others take those of b. */
VF_INLINE void VF_VEC(add_partners)(vf_vec *x, int cells, int bit) {
  if (bit >= VF_WIDTH) return;
  const int half = cells * bit / VF_WIDTH;
  const vf_ivec slots = VF_VEC(slot_numbers)();
  const vf_ivec own = slots + vf_ivec_from_mask((slots & vf_ivec_of(bit)) != 0) * VF_WIDTH;
  VF_UNROLL
  for (int i = 0; i < (half > 0 ? half : 1); i++) {
    const vf_ivec a = (vf_ivec)x[i], b = (vf_ivec)x[i + half];
    x[i] = vf_vec_add((vf_vec)VF_VEC(pick_slots)(a, b, own),
                      (vf_vec)VF_VEC(pick_slots)(a, b, own ^ vf_ivec_of(bit)));
  }
}

/* Fills each of `cells` vectors, a power of two, with the sum of its slots. At each level two
 * vectors become one, which is half the work of summing each by itself. With a loop over the
 * levels, gcc would keep the vectors in memory. */
VF_INLINE void vf_add_up_slots(vf_vec *x, int cells) {
  VF_VEC(add_partners)(x, cells, 8);
  VF_VEC(add_partners)(x, cells, 4);
  VF_VEC(add_partners)(x, cells, 2);
  VF_VEC(add_partners)(x, cells, 1);
  const int left = (cells + VF_WIDTH - 1) / VF_WIDTH;
  VF_UNROLL
  for (int i = cells - 1; i >= 0; i--)
    x[i] = vf_vec_of(VF_LANE(x[i % left], i / left * (VF_WIDTH * left / cells)));
}

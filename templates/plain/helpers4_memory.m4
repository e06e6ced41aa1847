<|
Loads and stores. A vector's elements start at the offset `at`, and lie `step` apart. Only its first
`count` slots are within their axis.

vfm_is_native(KIND)     whether a slot has vfm_item's type, so that memcpy moves a vector
vfm_stored(KIND, SLOT)  as an element of vfm_item's dtype
|>
m4_define(<|vfm_is_native|>, <|m4_ifelse(vfm_item(name), m4_ifelse($1, vec, <|vfm_number(name)|>, <|int<||>vfm_number(bits)|>), 1)|>)
m4_define(<|vfm_stored|>,
<|vfm_if(vfm_is_native($1), <|$2|>, <|m4_ifelse($1<||>vfm_number(is_float), vec1, <|vfm_stored_real(<|$2|>)|>, <|vfm_stored_integer(<|$2|>)|>)|>)|>)
m4_define(<|vfm_fetched|>, <|vfm_if(vfm_is_native($1), <||>, <|(vfm_slot_type($1))|>)vfm_loaded(<|items[$2]|>)|>)
m4_define(<|vfm_run|>, <|vfm_item(c) *items, uint64_t at, uint64_t step, unsigned count|>)

vfm_typed(slots_before, <|VF_INLINE unsigned vfm_(slots_before)(int64_t last, int64_t position) {
  return (unsigned)vfm_(at_most)(last - position, vfm_width);
}|>)

vfm_typed(spaced_slots_before, <|/* The same for slots whose positions are `pace` apart. */
VF_INLINE unsigned vfm_(spaced_slots_before)(int64_t last, int64_t position, int64_t pace) {
  unsigned count = vfm_width;
  while (position + (count - 1) * pace >= last) count--;
  return count;
}|>)

vfm_typed(slot_numbers, <|VF_INLINE vfm_ivec vfm_(slot_numbers)(void) {
  static const vfm_int numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return vfm_(ivec_at)(numbers);
}|>)

vfm_typed(positions_from, <|VF_INLINE vfm_ivec vfm_(positions_from)(int64_t first, unsigned count) {
  (void)count;
  return vfm_(ivec_add)(vfm_(ivec_of)(first), vfm_(slot_numbers)());
}|>)

vfm_typed(mask_of_slots, <|VF_INLINE vfm_ivec vfm_(mask_of_slots)(unsigned slots) {
  return (vfm_(ivec_of)(slots) >> vfm_(slot_numbers)() & 1) != 0;
}|>)

<|
vfm_spaced(KIND)  lines that return a whole vector of elements that lie `step` apart
|>
vfm_typed(vec_from_float16, <|VF_INLINE vfm_vec vfm_(vec_from_float16)(vfm_ivec bits) {
vfm_either(<|  const vfm_ivec size = bits & 0x7fff, bias = (112 << 23) + ((size >= 0x7c00) & 112 << 23);
  const vfm_vec x = vfm_(vec_select)(size < 0x400, vfm_(vec_from_ivec)(size) / (1 << 24), (vfm_vec)((size << 13) + bias));
  return (vfm_vec)((vfm_uvec)x | (vfm_uvec)(bits ^ size) << 16);|>, <|  return vfm_(from_float16)((uint32_t)bits);|>)
}|>)
m4_define(<|vfm_spaced|>, <|m4_ifelse($1.vfm_item(name).vfm_number(name), vec.float16.float32,
<|  vfm_int slots[vfm_width];
  VF_UNROLL for (int i = 0; i < vfm_width; i++) slots[i] = items[at + i * step];
  return vfm_(vec_from_float16)(vfm_(ivec_at)(slots));|>, <|vfm_of_slots($1, <|vfm_fetched($1, at + i * step)|>)|>)|>)

m4_define(<|vfm_moves|>,
<|vfm_typed($1_up_to, <|/* The first `count` slots of x, and the others of `rest`. */
VF_INLINE vfm_$1 vfm_($1_up_to)(unsigned count, vfm_$1 x, vfm_$1 rest) {
  if (VF_LIKELY(count == vfm_width)) return x;
  return vfm_($1_select)((vfm_(slot_numbers)() - vfm_(ivec_of)(count)) >> vfm_top_bit, x, rest);
}|>)

vfm_typed($1_swap_slots, <|/* Each slot gets the value of the one whose number differs from its own in one bit. */
VF_INLINE vfm_$1 vfm_($1_swap_slots)(vfm_$1 x, int bit) {
  vfm_$1 swapped = x;
  VF_UNROLL for (int i = 0; i < vfm_width; i++) vfm_slot(swapped, i) = vfm_slot(x, i ^ bit);
  (void)bit; /* A plain number has no other slot. */
  return swapped;
}|>)

vfm_moving(gather_$1, <|VF_OUT_OF_LINE void vfm_(gather_$1)(vfm_$1 *x, const vfm_item(c) *items, uint64_t at, uint64_t step, unsigned slots) {
  for (int i = 0; slots != 0; i++, slots /= 2)
    if (slots % 2) vfm_slot(*x, i) = vfm_fetched($1, at + i * step);
}|>)

vfm_moving(get_$1, <|/* Loads `count` elements that lie `step` apart, from the offset `at` on. */
VF_INLINE vfm_$1 vfm_(get_$1)(const vfm_run) {
  if (!VF_LIKELY(count == vfm_width)) {
    vfm_$1 some = vfm_($1_of)(vfm_fetched($1, at));
    if (step != 0) vfm_(gather_$1)(&some, items, at, step, vfm_(first_slots)(count));
    return some;
  }
vfm_if(vfm_is_native($1), <|  if (step == 1) return vfm_($1_at)(&items[at]);
|>)vfm_spaced($1)
}|>)

vfm_moving(get_$1_or, <|/* Loads only `slots`, and takes the others from `outside`. */
VF_INLINE vfm_$1 vfm_(get_$1_or)(const vfm_run, unsigned slots, vfm_$1 outside) {
  if (VF_LIKELY(slots == vfm_(first_slots)(count))) return vfm_(get_$1)(items, at, step, count);
  vfm_$1 some = outside;
  vfm_(gather_$1)(&some, items, at, step, slots);
  return some;
}|>)

vfm_moving(scatter_$1, <|VF_OUT_OF_LINE void vfm_(scatter_$1)(vfm_run, const vfm_$1 *x) {
  for (unsigned i = 0; i < count; i++) items[at + i * step] = vfm_stored($1, <|vfm_slot(*x, i)|>);
}|>)

vfm_moving(put_$1, <|VF_INLINE void vfm_(put_$1)(vfm_run, vfm_$1 x) {
  if (VF_LIKELY(count == vfm_width && step == 1)) {
vfm_if(vfm_is_native($1), <|    memcpy(&items[at], &x, sizeof x);|>,
  <|    VF_UNROLL for (int i = 0; i < vfm_width; i++) items[at + i] = vfm_stored($1, <|vfm_slot(x, i)|>);|>)
  } else {
    const vfm_$1 some = x;
    vfm_(scatter_$1)(items, at, step, count, &some);
  }
}|>)|>)
vfm_for_both(<|vfm_moves|>)

vfm_moving(prefetch, <|/* The offset may lie outside the tensor, so it is added as an integer. */
VF_INLINE void vfm_(prefetch)(const vfm_item(c) *items, uint64_t at) {
#if VF_BYTES
  __builtin_prefetch((const void *)((uintptr_t)items + (uintptr_t)at * sizeof *items), 0, 2);
#endif
  (void)items, (void)at;
}|>)

vfm_moving(put_one, <|VF_INLINE void vfm_(put_one)(vfm_item(c) *items, uint64_t at, vfm_vec x) { items[at] = vfm_stored(vec, <|vfm_slot(x, 0)|>); }|>)
vfm_moving(put_int, <|VF_INLINE void vfm_(put_int)(vfm_item(c) *items, uint64_t at, int64_t x) { items[at] = vfm_stored_integer(x); }|>)

#include "engine/nests/lengths.h"

#include <inttypes.h>

#include "core/text.h"

vf_status vf_set_length(vf_lengths *lengths, int axis, int64_t length, const char *spelling) {
  const char *name = lengths->axes->names[axis];
  if (length == VF_NO_INTEGER)
    return vf_error(VF_ERR_ARGUMENT, "the length of the axis %s, %s, overflows or divides by zero",
                    name, spelling);
  length = vf_greater(length, 0);
  if (lengths->items[axis] >= 0 && lengths->items[axis] != length)
    return vf_error(VF_ERR_SHAPE,
                    "the axis %s has length %" PRId64 " in %s, but must have %s, which is %" PRId64,
                    name, lengths->items[axis], lengths->sources[axis], spelling, length);
  lengths->items[axis] = length;
  lengths->sources[axis] = spelling;
  return VF_OK;
}

vf_status vf_check_entries(const char *name, const vf_brackets *brackets, vf_ints sizes) {
  if (sizes.count >= brackets->rank) return VF_OK;
  return vf_error(VF_ERR_SHAPE, "%s has shape %s, which has too few axes for %s", name,
                  vf_show_ints(sizes).text, brackets->text);
}

/* An axis whose length is not known yet counts as 1. */
int64_t vf_entry_size(const vf_lengths *lengths, const vf_brackets *brackets, int entry) {
  int64_t size = 1;
  for (int i = 0; i < brackets->count; i++) {
    const int64_t length = lengths->items[brackets->axes[i]];
    if (brackets->entries[i] == entry && length >= 0) size = vf_integer_times(size, length);
  }
  return size;
}

/* Gives the named axes of an entry, and returns their count. */
static int axes_in_entry(const uint8_t **axes, const vf_brackets *brackets, int entry) {
  int first = 0, count = 0;
  for (int i = 0; i < brackets->count; i++) {
    first += brackets->entries[i] < entry;
    count += brackets->entries[i] == entry;
  }
  *axes = brackets->axes + first;
  return count;
}

bool vf_same_entry(const vf_brackets *a, int entry_of_a, const vf_brackets *b, int entry_of_b) {
  const uint8_t *in_a, *in_b;
  const int count = axes_in_entry(&in_a, a, entry_of_a);
  return count == axes_in_entry(&in_b, b, entry_of_b) && memcmp(in_a, in_b, (size_t)count) == 0;
}

vf_shown vf_show_entry(const vf_named_axes *axes, const vf_brackets *brackets, int entry) {
  vf_shown shown;
  vf_text text = vf_text_in(shown.text, sizeof shown.text);
  int count = 0, listed = 0;
  for (int i = 0; i < brackets->count; i++) count += brackets->entries[i] == entry;
  for (int i = 0; i < brackets->count; i++) {
    if (brackets->entries[i] != entry) continue;
    const char *before = listed++ ? ", " : count > 1 ? "(" : "";
    vf_text_add(&text, "%s%s%s", before, axes->names[brackets->axes[i]],
                count > 1 && listed == count ? ")" : "");
  }
  return shown;
}

static VF_COLD vf_status refuse_entry(const vf_lengths *lengths, const char *name,
                                      const vf_brackets *brackets, int entry, int64_t size) {
  vf_shown known;
  vf_text text = vf_text_in(known.text, sizeof known.text);
  bool is_split = false;
  for (int i = 0, listed = 0; i < brackets->count; i++) {
    const int axis = brackets->axes[i];
    if (brackets->entries[i] != entry) continue;
    is_split |= lengths->items[axis] < 0;
    if (lengths->items[axis] >= 0)
      vf_text_add(&text, "%s%s is %" PRId64 " (from %s)", listed++ ? " and " : "",
                  lengths->axes->names[axis], lengths->items[axis], lengths->sources[axis]);
  }
  return vf_error(VF_ERR_SHAPE, "%s has size %" PRId64 " along %s, %s %s", name, size,
                  vf_show_entry(lengths->axes, brackets, entry).text,
                  is_split ? "which does not divide, since" : "but", known.text);
}

vf_status vf_take_entry(vf_lengths *lengths, const char *name, const vf_brackets *brackets,
                        int entry, int64_t size) {
  const int64_t known = vf_entry_size(lengths, brackets, entry);
  for (int i = 0; i < brackets->count; i++) {
    const int axis = brackets->axes[i];
    if (brackets->entries[i] != entry || lengths->items[axis] >= 0) continue;
    if (size != 0 && (known <= 0 || size % known != 0)) break;
    lengths->items[axis] = size == 0 || known == 1 ? size : size / known;
    lengths->sources[axis] = name;
    return VF_OK;
  }
  return size == known ? VF_OK : refuse_entry(lengths, name, brackets, entry, size);
}

void vf_split_strides(uint64_t *strides, const vf_lengths *lengths, const vf_brackets *brackets,
                      const int64_t *of_entries) {
  uint64_t stride = 0;
  for (int i = brackets->count - 1; i >= 0; i--) {
    const int axis = brackets->axes[i], entry = brackets->entries[i];
    if (i == brackets->count - 1 || brackets->entries[i + 1] != entry)
      stride = (uint64_t)of_entries[entry];
    strides[axis] = stride;
    stride *= (uint64_t)lengths->items[axis];
  }
}

double vf_multiply_lengths(const int64_t *lengths, uint32_t axes) {
  double count = 1;
  for (int axis = 0; axes >> axis; axis++)
    if (axes >> axis & 1) count *= (double)lengths[axis];
  return count;
}

vf_status vf_check_steps(double steps) {
  if (steps > 0x1p50)
    return vf_error(VF_ERR_SHAPE, "these lengths need %.3g steps, but the limit is 2^50", steps);
  return VF_OK;
}

/* Exact overlap of strided layouts is a subset-sum problem. The usual layouts are settled from
 * their strides alone. For the others, each element sets its bit in a bitmap of the memory, and a
 * bit that is set twice shows an overlap. */
#include "core/tensor/overlap.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/strided/walk.h"
#include "core/text.h"

/* Bytes [begin, end). On the host these are addresses, since two storages may wrap the same memory.
 * On another back end they count from the start of the buffer. */
typedef struct span {
  uint64_t begin, end;
} span;

static uint64_t first_byte(const vf_tensor *tensor) {
  const uint64_t origin = tensor->storage->backend ? 0 : (uintptr_t)tensor->storage->data;
  return origin + (uint64_t)(tensor->offset * vf_item_bytes(tensor->dtype));
}

static span span_of(const vf_tensor *tensor) {
  int64_t lowest = 0, highest = 0;
  const int64_t bytes = vf_item_bytes(tensor->dtype);
  (void)vf_reach(&lowest, &highest, vf_all_sizes(tensor), tensor->strides);
  return (span){first_byte(tensor) + (uint64_t)(lowest * bytes),
                first_byte(tensor) + (uint64_t)((highest + 1) * bytes)};
}

bool vf_may_overlap(const vf_tensor *a, const vf_tensor *b) {
  if (a->numel == 0 || b->numel == 0) return false;
  if (a->storage != b->storage && (a->storage->backend || b->storage->backend)) return false;
  const span first = span_of(a), second = span_of(b);
  return first.begin < second.end && second.begin < first.end;
}

bool vf_same_elements(const vf_tensor *a, const vf_tensor *b) {
  if (a->dtype != b->dtype || !vf_same_ints(vf_all_sizes(a), vf_all_sizes(b))) return false;
  if (!vf_may_overlap(a, b) || first_byte(a) != first_byte(b)) return false;
  for (int i = 0; i < a->rank; i++)
    if (a->sizes[i] > 1 && a->strides[i] != b->strides[i]) return false;
  return true;
}

/* Visits the same elements with every stride made positive and multiplied by `scale`, and the axes
 * sorted from the largest stride to the smallest. */
static void start_ascending_walk(vf_walk *walk, vf_extent *room, vf_ints sizes,
                                 const int64_t *strides, int64_t scale) {
  vf_walk_start(walk, room, 1);
  for (int64_t i = 0; i < sizes.count; i++)
    if (sizes.items[i] > 1)
      vf_walk_add(walk, &(vf_extent){sizes.items[i], {(int64_t)vf_magnitude(strides[i]) * scale}});
  vf_walk_sort(walk, 0);
}

/* Sets `width` bits per element, and returns true as soon as one was set already. */
static bool mark_elements(uint8_t *bits, vf_walk *walk, int64_t start, int64_t width) {
  const vf_extent inner = vf_walk_take_inner(walk, 1);
  const int64_t rows = vf_walk_length(walk);
  for (int64_t row = 0; row < rows; row++) {
    int64_t at[VF_MAX_STREAMS] = {start};
    vf_walk_seek(walk, row, at);
    for (int64_t i = 0; i < inner.size; i++, at[0] += inner.strides[0]) {
      for (int64_t bit = at[0]; bit < at[0] + width; bit++) {
        if (bits[bit / 8] >> bit % 8 & 1) return true;
        bits[bit / 8] |= (uint8_t)(1 << bit % 8);
      }
    }
  }
  return false;
}

static int64_t gcd(int64_t a, int64_t b) {
  while (b != 0) {
    const int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* Shrinks the problem. An outer axis whose stride exceeds the whole reach of the axes inside it
 * cannot cause an overlap, and is dropped. The other strides are divided by their greatest common
 * divisor. Returns the number of places from the first element to the last. */
static int64_t reduce_to_interleaved_axes(vf_walk *walk) {
  int first_interleaved = walk->count;
  int64_t reach = 0;
  for (int i = walk->count - 1; i >= 0; i--) {
    if (walk->extents[i].strides[0] <= reach) first_interleaved = i;
    reach += (walk->extents[i].size - 1) * walk->extents[i].strides[0];
  }
  while (first_interleaved-- > 0) (void)vf_walk_take(walk, 0);
  int64_t unit = 0, places = 1;
  for (int i = 0; i < walk->count; i++) unit = gcd(unit, walk->extents[i].strides[0]);
  for (int i = 0; i < walk->count && unit > 0; i++) {
    walk->extents[i].strides[0] /= unit;
    places += (walk->extents[i].size - 1) * walk->extents[i].strides[0];
  }
  return places;
}

vf_status vf_overlaps_itself(bool *overlaps, vf_ints sizes, const int64_t *strides) {
  bool repeats = false, empty = false;
  for (int64_t i = 0; i < sizes.count; i++) {
    empty |= sizes.items[i] == 0;
    repeats |= sizes.items[i] > 1 && strides[i] == 0;
  }
  *overlaps = repeats && !empty;
  if (repeats || empty) return VF_OK;

  vf_extent room[VF_MAX_RANK];
  vf_walk walk;
  start_ascending_walk(&walk, room, sizes, strides, 1);
  const int64_t places = reduce_to_interleaved_axes(&walk);
  *overlaps = vf_walk_length(&walk) > places; /* more elements than places */
  if (*overlaps || walk.count == 0) return VF_OK;
  uint8_t *bits = vf_allocate_zeroed(places / 8 + 1, 1);
  if (!bits) return VF_ERR_NOMEM;
  *overlaps = mark_elements(bits, &walk, 0, 1);
  vf_free(bits);
  return VF_OK;
}

static uint64_t stride_bytes(const vf_tensor *tensor, int axis) {
  return vf_magnitude(tensor->strides[axis]) * (uint64_t)vf_item_bytes(tensor->dtype);
}

/* With memory cut into records of `period` bytes, how far a tensor reaches from its lowest byte.
 * Steps of whole records do not count. */
static uint64_t reach_in_record(const vf_tensor *tensor, uint64_t period) {
  uint64_t reach = (uint64_t)vf_item_bytes(tensor->dtype);
  for (int axis = 0; axis < tensor->rank; axis++)
    if (stride_bytes(tensor, axis) % period != 0)
      reach += (uint64_t)(tensor->sizes[axis] - 1) * stride_bytes(tensor, axis);
  return reach;
}

/* Whether the two are different members of an array of structs, which takes no memory to see. */
static bool are_members(const vf_tensor *a, const vf_tensor *b) {
  const uint64_t first = span_of(a).begin, second = span_of(b).begin;
  for (int axis = 0; axis < a->rank; axis++) {
    const uint64_t period = stride_bytes(a, axis);
    if (a->sizes[axis] == 1 || period == 0) continue;
    const uint64_t lead = (second % period + period - first % period) % period;
    if (reach_in_record(a, period) <= lead && reach_in_record(b, period) <= period - lead)
      return true;
  }
  return false;
}

vf_status vf_overlaps_other(bool *overlaps, const vf_tensor *a, const vf_tensor *b) {
  *overlaps = false;
  if (!vf_may_overlap(a, b) || are_members(a, b)) return VF_OK;
  const vf_tensor *const both[] = {a, b};
  const span spans[] = {span_of(a), span_of(b)};
  const uint64_t begin = spans[spans[1].begin < spans[0].begin].begin;
  const uint64_t end = spans[spans[1].end > spans[0].end].end;
  const int64_t unit = vf_lesser(vf_item_bytes(a->dtype), vf_item_bytes(b->dtype));
  uint8_t *bits = vf_allocate_zeroed((int64_t)(end - begin) / unit / 8 + 1, 1);
  if (!bits) return VF_ERR_NOMEM;
  for (int i = 0; i < 2; i++) {
    vf_extent room[VF_MAX_RANK];
    vf_walk walk;
    const int64_t width = vf_item_bytes(both[i]->dtype) / unit;
    start_ascending_walk(&walk, room, vf_all_sizes(both[i]), both[i]->strides, width);
    *overlaps = mark_elements(bits, &walk, (int64_t)(spans[i].begin - begin) / unit, width);
  }
  vf_free(bits);
  return VF_OK;
}

vf_status vf_check_mutable(const vf_tensor *tensor, const char *what) {
  if (tensor->storage->holds_number) tensor->storage->holds_number = false;
  return tensor->storage->readonly ? vf_error(VF_ERR_READONLY, "%s is read-only", what) : VF_OK;
}

vf_status vf_check_writable(const vf_tensor *tensor, const char *what) {
  bool overlaps = false;
  VF_TRY(vf_check_mutable(tensor, what));
  if (vf_is_contiguous(tensor)) return VF_OK;
  VF_TRY(vf_overlaps_itself(&overlaps, vf_all_sizes(tensor), tensor->strides));
  if (!overlaps) return VF_OK;
  return vf_error(VF_ERR_OVERLAP,
                  "%s overlaps itself (sizes %s, strides %s), so a write to it is ambiguous", what,
                  vf_show_ints(vf_all_sizes(tensor)).text,
                  vf_show_ints(vf_ints_of(tensor->strides, tensor->rank)).text);
}
